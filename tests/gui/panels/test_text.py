import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QToolTip

from kbedit.gui.text.rename_dialog import RenameDialog
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from kbedit.language.parsing.parser import parse_literal

BIRDS = (
    "bird(Tweety)  # a bird\n"
    "birds_fly: bird(?x) -> flies(?x) [0.9, 0.98]\n"
    "flies(?x) -> nests(?x) 8 of 10\n"
    "trial birds_fly success\n"
)
CTRL = Qt.ControlModifier


@pytest.fixture
def open_text(open_window):
    def open_(text=BIRDS):
        window = open_window(text)
        window.pages.focus_panel("text")
        panel = window.show_panel("text")
        return window, panel, panel.view

    return open_


def looks(view, line):
    """The formats of a line as painted, by the text that each covers."""
    view.viewport().repaint()
    block = view.document().findBlockByNumber(line - 1)
    utf16 = block.text().encode("utf-16-le")
    return {
        utf16[2 * span.start : 2 * (span.start + span.length)].decode("utf-16-le"): QTextCharFormat(
            span.format
        )
        for span in block.layout().formats()
    }


def test_typing_reaches_the_tables_and_a_line_is_one_undo_step(open_text, qtbot, settle):
    window, _, view = open_text()
    session, facts = window.session, window.desk.panel("facts")
    view.go_to(5)
    for line in ("bird(Sam)", "bird(Bo)"):
        qtbot.keyClicks(view, line)
        qtbot.keyClick(view, Qt.Key_Return)
    settle(session)
    assert facts.listing.rowCount() == 3
    assert session.belief(parse_literal("flies(Sam)").atom).low > 0.9
    qtbot.keyClick(view, Qt.Key_Z, CTRL)
    assert view.toPlainText() == session.document.text == BIRDS + "bird(Sam)\n"
    qtbot.keyClick(view, Qt.Key_Z, CTRL)
    assert view.toPlainText() == BIRDS
    assert not session.modified


def test_a_slider_writes_to_the_text_without_moving_the_cursor(open_text, qtbot):
    window, _, view = open_text()
    view.go_to(2, 5)
    slider = window.settings_bar.fractions["g"].slider
    slider.setFocus()
    qtbot.keyClick(slider, Qt.Key_Right)
    assert view.toPlainText() == BIRDS + "set g = 0.06\n"
    assert view.place == (2, 5)


def test_colours_follow_the_tokens_and_the_theme(open_text):
    _, _, view = open_text('r: p("😀", ?x) -> not q(?x) 3 of 4 # why\n')
    for name in ("light", "dark"):
        theme.apply(name)
        colours = {text: look.foreground().color().name() for text, look in looks(view, 1).items()}
        assert colours["?x"] == theme.colours.variable
        assert colours["not"] == colours["of"] == theme.colours.text
        assert colours['"😀"'] == theme.colours.literal
        assert colours["# why"] == theme.colours.muted


def test_tab_completes_and_enter_does_not(open_text, qtbot):
    window, panel, view = open_text()
    view.go_to(5)
    qtbot.keyClicks(view, "fl")
    qtbot.keyClick(view, Qt.Key_Tab)
    qtbot.keyClicks(view, "tw")
    qtbot.keyClick(view, Qt.Key_Tab)
    qtbot.keyClicks(view, ") & fl")
    assert panel.completion.isVisible()
    qtbot.keyClick(view, Qt.Key_Return)
    assert window.session.document.text == BIRDS + "flies(Tweety) & fl\n"


def test_a_bracket_typed_after_a_completion_is_not_doubled(open_text, qtbot):
    window, _, view = open_text()
    view.go_to(5)
    qtbot.keyClicks(view, "fl\t(Sam) # ((")
    assert window.session.document.text == BIRDS + "flies(Sam) # (("


def test_completions_on_the_last_line_keep_clear_of_the_scroll_bar(open_text, qtbot):
    _, panel, view = open_text(f"# {'wide ' * 60}\n" * 60 + BIRDS)
    window_heights = range(700, 720, 3)  # the last line leaves a different gap at each
    for height in window_heights:
        view.window().resize(1280, height)
        qtbot.wait(1)
        qtbot.keyClick(view, Qt.Key_End, CTRL)
        qtbot.keyClicks(view, " fl")
        assert panel.completion.isVisible()
        assert panel.completion.geometry().bottom() <= view.viewport().geometry().bottom()


def test_wrapping_has_a_key_and_is_remembered(open_text, qtbot):
    text = f"# {'wide ' * 60}\n"
    _, _, view = open_text(text)
    assert view.horizontalScrollBar().maximum() == 0
    qtbot.keyClick(view, Qt.Key_Z, Qt.AltModifier)
    assert view.horizontalScrollBar().maximum() > 0
    assert open_text(text)[2].horizontalScrollBar().maximum() > 0


def test_a_mistake_is_underlined_and_fixed_after_its_line_has_moved(open_text, qtbot, settle):
    window, panel, view = open_text("a\na -> b 0.9\n")
    assert looks(view, 2)["0.9"].underlineStyle() == QTextCharFormat.WaveUnderline
    qtbot.keyClick(view, Qt.Key_Return)
    view.go_to(3)
    assert "bare number" in panel.message.text()
    qtbot.keyClick(view, Qt.Key_Return, Qt.AltModifier)
    qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key_Return)
    settle(window.session)
    assert window.session.document.text == "\na\na -> b [0.9, 1]\n"
    assert panel.message.text() == ""


@pytest.mark.parametrize(
    ("line", "column", "expected"),
    [
        (1, 8, "bird(Tweety) is certainly true: [1, 1]."),
        (2, 3, "birds_fly is stated: [0.9, 0.98]."),
        (2, 26, "flies(Tweety) is probably true: [0.9, 0.98]."),
        (3, 3, "p(&quot;&lt;b&gt;&quot;) is certainly true"),
    ],
)
def test_hovering_tells_the_belief(open_text, settle, line, column, expected):
    window, _, view = open_text("".join(BIRDS.splitlines(True)[:2]) + 'p("<b>")\n')
    view.go_to(line, column)
    point = view.cursorRect().center()
    event = QHelpEvent(QEvent.ToolTip, point, view.viewport().mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    settle(window.session)
    assert expected in QToolTip.text()


def test_find_steps_through_the_matches_and_wraps(open_text, qtbot):
    _, panel, view = open_text('p("😀", Bird)\n' + BIRDS)
    qtbot.keyClick(view, Qt.Key_F, CTRL)
    bar = panel.find_bar
    qtbot.keyClicks(bar.sought, "bird")
    assert (view.textCursor().selectedText(), bar.count.text()) == ("Bird", "1 of 6")
    qtbot.keyClick(bar.sought, Qt.Key_Return, Qt.ShiftModifier)
    assert (view.place[0], bar.count.text()) == (5, "6 of 6")
    qtbot.keyClick(bar.sought, Qt.Key_Return)
    bar.match_case.trigger()
    bar.whole_words.trigger()
    assert (view.place[0], bar.count.text()) == (2, "1 of 3")
    qtbot.keyClick(bar.sought, Qt.Key_Escape)
    assert view.hasFocus() and not bar.isVisible()


def test_replacing_is_literal_and_keeps_line_endings(open_text, qtbot):
    window, panel, view = open_text("p(a)\r\nq(a)\nr(a)\r\n")
    qtbot.keyClick(view, Qt.Key_H, CTRL)
    bar, session = panel.find_bar, window.session
    qtbot.keyClicks(bar.sought, "(a)")
    qtbot.keyClicks(bar.replacement, r" # \1")
    qtbot.keyClick(bar.replacement, Qt.Key_Return)
    bar.replace_all.trigger()
    assert session.document.text == "p # \\1\r\nq # \\1\nr # \\1\r\n"
    assert bar.count.text() == "2 replaced"
    session.undo()
    assert session.document.text == "p # \\1\r\nq(a)\nr(a)\r\n"


@pytest.mark.parametrize(("start", "end"), [((3, 2), (2, 24)), ((4, 9), (2, 1)), ((2, 13), (1, 1))])
def test_go_to_definition(open_text, qtbot, start, end):
    _, _, view = open_text()
    view.go_to(*start)
    qtbot.keyClick(view, Qt.Key_F12)
    assert view.place == end


@pytest.mark.parametrize("padding", [0, 3100])
def test_rename_keeps_comments_and_trials(open_text, qtbot, settle, padding):
    rest = "\n" * padding
    window, panel, view = open_text(BIRDS + rest)
    qtbot.waitUntil(lambda: view.mirror.is_in_step)
    for place, name in (((1, 2), "fowl"), ((2, 2), "fowl_fly")):
        view.go_to(*place)
        window.menus.named["Rename everywhere"].trigger()
        dialog = next(each for each in panel.findChildren(RenameDialog) if each.isVisible())
        qtbot.keyClicks(dialog.name, name)
        qtbot.keyClick(dialog.name, Qt.Key_Return)
        settle(window.session)
    expected = BIRDS.replace("bird(", "fowl(").replace("birds_fly", "fowl_fly") + rest
    assert view.toPlainText() == window.session.document.text == expected


def test_rename_warns_of_a_merger_and_refuses_an_empty_name(open_text, qtbot):
    window, panel, view = open_text()
    qtbot.keyClick(view, Qt.Key_F2)
    dialog = panel.findChild(RenameDialog)
    qtbot.keyClicks(dialog.name, "nests")
    assert "become one" in dialog.note.text()
    dialog.name.clear()
    qtbot.keyClick(dialog.name, Qt.Key_Return)
    assert "cannot be empty" in dialog.note.text()
    assert window.session.document.text == BIRDS
    dialog.reject()


def test_a_large_rename_that_an_edit_overtakes_changes_nothing(open_text, qtbot, settle):
    text = BIRDS + "\n" * 3100
    window, panel, view = open_text(text)
    session = window.session
    qtbot.waitUntil(lambda: view.mirror.is_in_step)
    panel.rename()
    dialog = panel.findChild(RenameDialog)
    dialog.name.setText("fowl")
    dialog.findChild(QDialogButtonBox).accepted.emit()
    session.edit(edits.add(session.document, "bird(Sam)"), "Add")
    settle(session)
    assert session.document.text == text + "bird(Sam)\n"
    dialog.reject()


def test_selected_statements_are_switched_off_and_on(open_text, qtbot):
    window, _, view = open_text("a\n# note\nb\nc\n")
    for _ in range(3):
        qtbot.keyClick(view, Qt.Key_Down, Qt.ShiftModifier)
    qtbot.keyClick(view, Qt.Key_Slash, CTRL)
    assert window.session.document.text == "#off: a\n# note\n#off: b\nc\n"
    view.go_to(1)
    qtbot.keyClick(view, Qt.Key_Slash, CTRL)
    assert window.session.document.text == "a\n# note\n#off: b\nc\n"


@pytest.mark.parametrize(
    ("place", "chosen"),
    [((1, 7), "flies(new)"), ((3, 1), "new(Tweety)"), ((1, 1), "flies(Tweety)")],
)
def test_the_chosen_belief_follows_a_rename(open_text, qtbot, place, chosen):
    window, panel, view = open_text()
    window.session.choose_atom(parse_literal("flies(Tweety)").atom)
    view.go_to(*place)
    qtbot.keyClick(view, Qt.Key_F2)
    qtbot.keyClicks(name := panel.findChild(RenameDialog).name, "new")
    qtbot.keyClick(name, Qt.Key_Return)
    assert str(window.session.chosen_atom) == chosen


def test_declarations_are_drafted_shown_on_hover_and_undone_in_one_step(open_text, settle):
    window, _, view = open_text()
    draft = window.menus.named["Draft declarations"]
    draft.trigger()
    settle(window.session)
    drafts = 'input bird(?x) "Bird"\n\ngoal nests(?x) "Nests"\n\nterm flies(?x) "Flies"\n\n'
    assert (view.toPlainText(), view.place) == (drafts + BIRDS, (1, 1))
    view.go_to(7, 2)
    point = view.cursorRect().center()
    event = QHelpEvent(QEvent.ToolTip, point, view.viewport().mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    settle(window.session)
    assert "input bird(?x)" in QToolTip.text()
    assert "bird(Tweety)" in QToolTip.text()
    draft.trigger()
    window.session.undo()
    assert view.toPlainText() == BIRDS
