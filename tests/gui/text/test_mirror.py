"""Typing changes what was typed in and nothing else, and edits from elsewhere show at once."""

import random
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from kbedit.gui.text.shown import to_real
from kbedit.gui.text.view import TextView
from kbedit.language import edits
from kbedit.language.document.document import Document

AWKWARD = (
    'a("no\u00a0break")\r\n# line\u2028separator, paragraph\u2029separator, \ufdd0\n'
    'b("😀") # 😀\r\n\r\nc &\n  d -> e\r\nlast'
)


@pytest.fixture
def edit_text(open_session, qtbot):
    def open_(text):
        session = open_session(text)
        qtbot.addWidget(view := TextView(session))
        view.show()
        return session, view

    return open_


def shown(view):
    return to_real(view.document().toRawText())


def with_line_feeds(text):
    return re.sub(r"\r\n?", "\n", text)


@pytest.mark.parametrize(
    ("line", "column", "before", "after"),
    [
        (1, 4, '"no', '"Xno'),
        (2, 3, "# line", "# Xline"),
        (3, 5, '"😀"', '"😀X"'),
        (6, 3, "  d", "  Xd"),
        (7, 5, "last", "lastX"),
    ],
)
def test_a_key_changes_one_character(edit_text, qtbot, line, column, before, after):
    session, view = edit_text(AWKWARD)
    view.go_to(line, column)
    assert view.place == (line, column)
    qtbot.keyClicks(view, "X")
    assert session.document.text == AWKWARD.replace(before, after)


@pytest.mark.parametrize("modifier", [Qt.NoModifier, Qt.ShiftModifier])
def test_a_new_line_ends_like_the_one_it_splits(edit_text, qtbot, modifier):
    session, view = edit_text("a\nbc\r\nd\n")
    view.go_to(2, 2)
    qtbot.keyClick(view, Qt.Key_Return, modifier)
    assert session.document.text == "a\nb\r\nc\r\nd\n"
    qtbot.keyClick(view, Qt.Key_Backspace)
    assert session.document.text == "a\nbc\r\nd\n"


def test_cut_and_paste_keep_every_character(edit_text):
    text = 'a("x\u00a0y\u2028z\u2029")\r\nb\r\n'
    session, view = edit_text(text)
    view.selectAll()
    view.cut()
    assert session.document.text == ""
    assert QApplication.clipboard().text() == with_line_feeds(text)
    session.undo()
    view.go_to(3)
    view.paste()
    assert session.document.text == text + text


def test_text_from_an_input_method_arrives_only_when_committed(edit_text):
    session, view = edit_text("bird()\n")
    view.go_to(1, 6)
    QApplication.sendEvent(view, QInputMethodEvent("ma", []))
    assert session.document.text == "bird()\n"
    commit = QInputMethodEvent()
    commit.setCommitString("麻雀")
    QApplication.sendEvent(view, commit)
    assert session.document.text == "bird(麻雀)\n"


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_edits_keeps_both_in_step_and_can_be_undone(edit_text, qtbot, seed):
    choose = random.Random(seed)
    original = AWKWARD.replace("\r\n", "\r", seed % 3)
    session, view = edit_text(original)
    for _ in range(40):
        document, move = session.document, choose.random()
        if move < 0.7:
            cursor = QTextCursor(view.document())
            cursor.movePosition(QTextCursor.NextCharacter, n=choose.randrange(90))
            cursor.movePosition(
                QTextCursor.NextCharacter, QTextCursor.KeepAnchor, choose.choice([0, 1, 9])
            )
            cursor.insertText(choose.choice(["", "x", "\n", " &", "😀", "f(a)\ng\n"]))
        elif move < 0.8:
            session.edit(edits.add(document, "p(😀)"), "Add")
        elif move < 0.9 and len(document):
            session.edit(edits.remove(document, [choose.choice(list(document))]), "Remove")
        else:
            session.undo()
        qtbot.waitUntil(lambda: view.mirror.is_in_step)
        view.repaint()
        assert shown(view) == with_line_feeds(document.text)
    session.go_to(0)
    assert session.document.text == original
    assert shown(view) == with_line_feeds(original)


def test_a_long_text_loads_in_pieces_and_follows_edits_made_meanwhile(edit_text, qtbot):
    session, view = edit_text("old\n")
    session.set_document(Document("".join(f"p({n})\n" for n in range(5000))))
    assert view.isReadOnly()
    view.go_to(4500, 3)
    session.edit(edits.add(session.document, "q"), "Add")
    qtbot.waitUntil(lambda: not view.isReadOnly())
    assert shown(view) == session.document.text
    assert view.place == (4500, 3)
    view.repaint()
    assert view.textCursor().block().layout().formats()
    assert not view.document().findBlockByNumber(3000).layout().formats()
