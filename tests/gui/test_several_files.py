"""A base of three files, in the window."""

import errno
import os
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from kbedit.gui.app.preferences import recovery_folder
from kbedit.gui.text.rename_dialog import RenameDialog
from kbedit.language import edits
from kbedit.language.parsing.parser import parse_statement
from kbedit.workspace import commands
from tests.gui.driving import (
    LEFT,
    answer_next_question,
    believed,
    click,
    click_cell,
    dismiss_message,
    in_next_dialog,
    press,
)

MAIN = 'include "rules.kb"\nbird(Bo)\n'
RULES = 'include "words.kb"\nr: bird(?x) -> flies(?x) [0.9, 1]\n'
WORDS = "robin(?x) -> bird(?x)\n"


@pytest.fixture
def window(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr("kbedit.gui.app.disk_watch._MILLISECONDS_BETWEEN_LOOKS", 10)
    monkeypatch.setattr("kbedit.gui.app.recovery._MILLISECONDS_AT_RISK", 10)
    (tmp_path / "rules.kb").write_bytes(RULES.encode())
    (tmp_path / "words.kb").write_bytes(WORDS.encode())
    window = open_window(MAIN)
    window.pages.focus_panel("text")
    return window


def titles(window):
    tabs = window.show_panel("text").tabs
    return [tabs.tabText(index) for index in range(tabs.count())] if tabs.isVisible() else []


def type_in(qtbot, window, tab, line, text):
    panel = window.show_panel("text")
    qtbot.mouseClick(panel.tabs, LEFT, pos=panel.tabs.tabRect(tab).center())
    panel.view.go_to(line)
    qtbot.keyClicks(panel.view, text)


def texts(folder):
    return [(folder / name).read_text() for name in ("base.kb", "words.kb", "rules.kb")]


def test_each_file_has_a_tab_and_they_share_one_undo_and_one_save(window, qtbot, settle, tmp_path):
    session, view = window.session, window.show_panel("text").view
    assert titles(window) == ["base.kb", "words.kb", "rules.kb"]
    type_in(qtbot, window, 2, 3, "flies(?x) -> high(?x)")
    type_in(qtbot, window, 0, 3, "robin(Cy)")
    settle(session)
    assert believed(session, "high(Cy)") == (0.9, 1)
    assert titles(window) == ["base.kb*", "words.kb", "rules.kb*"]
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert (view.toPlainText(), window.isWindowModified()) == (RULES, False)
    session.go_to(2)
    press(window, "Ctrl+S")
    assert texts(tmp_path) == [MAIN + "robin(Cy)", WORDS, RULES + "flies(?x) -> high(?x)"]
    assert titles(window) == ["base.kb", "words.kb", "rules.kb"]


def test_go_to_definition_and_rename_cross_files(window, qtbot, settle, tmp_path):
    panel = window.show_panel("text")
    press(window, "F12")
    assert window.session.shown.name == "rules.kb"
    panel.view.go_to(2, 5)
    press(window, "F12")
    press(window, "F12")
    assert (window.session.shown.name, panel.view.place) == ("words.kb", (1, 14))
    panel.rename()
    dialog = panel.findChild(RenameDialog)
    qtbot.keyClicks(dialog.name, "fowl")
    qtbot.keyClick(dialog.name, Qt.Key_Return)
    assert panel.view.toPlainText() == WORDS.replace("bird", "fowl")
    assert window.files.save()
    assert texts(tmp_path) == [text.replace("bird", "fowl") for text in (MAIN, WORDS, RULES)]


def test_a_new_rule_goes_to_a_file_of_rules_and_a_fact_to_the_main_one(window):
    for text in ("a -> b", "a"):
        window.session.do(commands.state, parse_statement(text))
    found = [file.document.text for file in window.session.files.members]
    assert found == [MAIN + "a\n", WORDS + "a -> b\n", RULES]


def test_a_problem_leads_to_its_file_and_is_fixed_there(window, qtbot, settle):
    type_in(qtbot, window, 2, 3, "a -> b 0.9")
    type_in(qtbot, window, 0, 1, "")
    settle(window.session)
    problems = window.show_panel("problems")
    row = next(n for n, found in enumerate(problems.rows.items) if found.severity == "error")
    assert problems.rows.index(row, 0).data() == "3"
    assert problems.rows.index(row, 1).data().startswith("rules.kb: ")
    click_cell(problems.rows.table, row, 1)
    view = window.show_panel("text").view
    assert (view.place, len(view.diagnostics.on_shown_line(3))) == ((3, 8), 1)
    click(problems.fix_buttons[1])
    assert view.toPlainText() == RULES + "a -> b [0.9]"


def test_edits_outlast_the_retyping_of_their_include_line(window, qtbot, settle, tmp_path):
    session = window.session
    type_in(qtbot, window, 1, 2, "robin(Cy)")
    type_in(qtbot, window, 0, 1, "#")
    settle(session)
    assert (titles(window), believed(session, "flies(Bo)")) == ([], (0, 1))
    qtbot.keyClick(window.show_panel("text").view, Qt.Key_Backspace)
    settle(session)
    assert believed(session, "flies(Cy)") == (0.9, 1)
    type_in(qtbot, window, 0, 1, "#")
    assert window.files.save()
    assert texts(tmp_path) == ["#" + MAIN, WORDS + "robin(Cy)", RULES]


def test_a_missing_file_is_a_problem_until_it_comes(window, qtbot, settle, tmp_path):
    session = window.session
    session.edit(edits.add(session.document, 'include "late.kb"'), "Add")
    settle(session)
    assert [(d.line, d.column) for d in session.diagnostics if "late.kb" in d.cause] == [(3, 9)]
    (tmp_path / "late.kb").write_text("robin(Di)\n")
    qtbot.waitUntil(lambda: believed(session, "flies(Di)") == (0.9, 1))
    settle(session)
    assert not session.diagnostics


def test_every_file_is_watched_and_reloaded_by_itself(window, qtbot, settle, tmp_path):
    banner, reloaded = window.files.disk_banner, set()
    (tmp_path / "rules.kb").write_text(RULES.replace("0.9", "0.75"))
    (tmp_path / "words.kb").write_text(WORDS + "robin(Cy)\n")
    for _ in range(2):
        qtbot.waitUntil(banner.isVisible)
        reloaded.add(banner.label.text().split()[0])
        with qtbot.waitSignal(window.session.document_edited):
            click(banner.buttons["Reload"])
    settle(window.session)
    assert reloaded == {"rules.kb", "words.kb"}
    assert (believed(window.session, "flies(Cy)"), window.session.modified) == ((0.75, 1), False)


def test_unsaved_work_in_an_included_file_is_recovered(window, open_window, qtbot, tmp_path):
    session = window.session
    words = session.files.members[1]
    session.edit(edits.add(words.document, "robin(Cy)"), "Add", file=words)
    qtbot.waitUntil(lambda: any(recovery_folder().glob("*.json")))
    shutil.copy(next(recovery_folder().glob("*.json")), recovery_folder() / "crashed.json")
    second = open_window()
    with qtbot.waitSignal(second.session.document_replaced):
        click(second.files.recovery_banner.buttons["Restore"])
    assert titles(second) == ["base.kb", "words.kb*", "rules.kb"]
    assert second.files.save()
    assert texts(tmp_path) == [MAIN, WORDS + "robin(Cy)\n", RULES]


def test_a_sample_is_saved_whole_and_stays_as_it_came(window, qtbot, tmp_path, monkeypatch):
    with qtbot.waitSignal(window.session.document_replaced):
        window.files.open_sample(tmp_path / "base.kb")
    type_in(qtbot, window, 1, 2, "robin(Cy)")
    (mine := tmp_path / "mine").mkdir()
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_target", lambda *_: mine / "base.kb")
    assert window.files.save()
    assert texts(mine) == [MAIN, WORDS + "robin(Cy)", RULES]
    assert texts(tmp_path) == [MAIN, WORDS, RULES]
    assert [file.path.parent for file in window.session.files.members] == [mine] * 3
    assert not window.session.modified


def test_a_refusal_saves_no_file_and_save_as_keeps_both_versions(window, tmp_path, monkeypatch):
    window.session.do(commands.rename, "predicate", "bird", "fowl")
    (tmp_path / "rules.kb").write_bytes(f"{RULES}theirs\n".encode())
    answer_next_question("Cancel")
    assert not window.files.save()
    assert texts(tmp_path) == [MAIN, WORDS, RULES + "theirs\n"]
    (mine := tmp_path / "mine").mkdir()
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_target", lambda *_: mine / "base.kb")
    assert window.files.save_as()
    assert texts(mine) == [text.replace("bird", "fowl") for text in (MAIN, WORDS, RULES)]
    assert texts(tmp_path) == [MAIN, WORDS, RULES + "theirs\n"]
    assert not (window.session.modified or window.files.disk_banner.isVisible())


def test_save_as_leaves_the_original_whole(window, tmp_path, monkeypatch):
    window.session.do(commands.rename, "predicate", "robin", "wren")
    copy = tmp_path / "copy.kb"
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_target", lambda *_: copy)
    assert window.files.save_as()
    assert texts(tmp_path) == [MAIN, WORDS, RULES]
    assert titles(window) == ["copy.kb", "copy-words.kb", "copy-rules.kb"]
    assert (tmp_path / "copy-words.kb").read_text() == "wren(?x) -> bird(?x)\n"
    assert not window.session.modified


def test_undo_after_save_as_takes_back_the_users_edit_in_the_copy(window, tmp_path, monkeypatch):
    session, copy = window.session, tmp_path / "copy.kb"
    session.edit(edits.replace_lines(session.document, 1, 1, 'include "rules.kb" # ours\n'), "Type")
    session.do(commands.rename, "predicate", "bird", "fowl")
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_target", lambda *_: copy)
    assert window.files.save_as()
    session.undo()
    assert (
        window.show_panel("text").view.toPlainText() == 'include "copy-rules.kb" # ours\nbird(Bo)\n'
    )
    assert window.files.save()
    assert (tmp_path / "copy-words.kb").read_text() == WORDS
    session.undo()
    assert session.files.main.document.text == MAIN
    session.go_to(2)
    assert session.files.main.document.text == 'include "copy-rules.kb" # ours\nfowl(Bo)\n'


def test_a_save_that_fails_half_way_changes_nothing_and_can_be_repeated(
    window, tmp_path, monkeypatch
):
    def refuse_rules(source, target):
        if os.fspath(target).endswith("rules.kb"):
            raise OSError(errno.EIO, "Input/output error")
        replace(source, target)

    replace = os.replace
    window.session.do(commands.rename, "predicate", "bird", "fowl")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse_rules)
        assert not window.files.save()
    assert "Could not save rules.kb" in dismiss_message(window)
    assert texts(tmp_path) == [MAIN, WORDS, RULES]
    assert window.files.save()
    assert texts(tmp_path) == [text.replace("bird", "fowl") for text in (MAIN, WORDS, RULES)]


def test_a_file_outside_the_folder_is_saved_only_once_the_user_agrees(window, qtbot, tmp_path):
    def cancel(box):
        asked.append(box.text())
        click(box.button(QMessageBox.StandardButton.Cancel))

    asked, words = [], tmp_path / "words.kb"
    (sent := tmp_path / "sent").mkdir()
    (sent / "sent.kb").write_text('include "../words.kb"\n')
    with qtbot.waitSignal(window.session.document_replaced):
        window.files.open(sent / "sent.kb")
    window.session.do(commands.rename, "predicate", "robin", "wren")
    in_next_dialog(cancel)
    assert (window.files.save(), words.read_text()) == (False, WORDS)
    assert f"This would change {words}." in asked[0]
    answer_next_question("Save")
    assert window.files.save()
    window.session.do(commands.rename, "predicate", "wren", "tit")
    assert window.files.save()  # with no second question
    assert words.read_text() == "tit(?x) -> bird(?x)\n"


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_an_export_follows_a_link_out_of_its_folder_only_if_asked(window, tmp_path, monkeypatch):
    (tmp_path / "sent").mkdir()
    (link := tmp_path / "sent/trials.csv").symlink_to("../words.kb")
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_target", lambda *_: link)
    for answer in ("Cancel", "Save"):
        answer_next_question(answer)
        window.files.export_trials()
        assert (link.read_text() == WORDS) == (answer == "Cancel")


def test_a_file_included_later_has_its_encoding_named_and_the_choice_lasts(
    window, qtbot, settle, tmp_path, monkeypatch
):
    session, banner = window.session, window.files.disk_banner
    (tmp_path / "old.kb").write_bytes("robin(Zoë)\n".encode("cp850"))
    session.edit(edits.add(session.document, 'include "old.kb"'), "Add")
    assert banner.label.text().startswith("old.kb, line 1: read as ")
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_encoding", lambda *_: "cp850")
    with qtbot.waitSignal(session.document_edited):
        click(banner.buttons["Choose encoding…"])
    (tmp_path / "old.kb").write_bytes("robin(Zoë)\nrobin(Noël)\n".encode("cp850"))
    qtbot.waitUntil(lambda: "Reload" in banner.buttons)
    with qtbot.waitSignal(session.document_edited):
        click(banner.buttons["Reload"])
    settle(session)
    assert believed(session, "flies(Noël)") == (0.9, 1)


def test_a_chosen_encoding_is_no_difference_from_the_saved_files(
    open_window, qtbot, tmp_path, monkeypatch
):
    (tmp_path / "old.kb").write_bytes("robin(Zoë)\n".encode("cp850"))
    window = open_window('include "old.kb"\n')
    monkeypatch.setattr("kbedit.gui.views.file_commands.choose_encoding", lambda *_: "cp850")
    with qtbot.waitSignal(window.session.document_edited):
        click(window.files.disk_banner.buttons["Choose encoding…"])
    summary = window.show_panel("compare").summary
    qtbot.waitUntil(lambda: summary.text().startswith("Since"))
    assert summary.text() == "Since base.kb: no differences."
