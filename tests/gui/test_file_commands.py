import errno
import gc
import json
import os
import subprocess
import sys
import time

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QPushButton

from kbedit.gui.app.preferences import recovery_folder
from kbedit.gui.launch import ExceptionReporter
from kbedit.gui.panels.statements.listing import WORDING
from kbedit.language import edits
from tests.gui.driving import (
    LEFT,
    answer_next_question,
    believed,
    click,
    click_cell,
    dismiss_message,
    in_next_dialog,
    name_next_file,
    press,
    retype,
)

TEXT = "# mine\r\nrain\r\n"
EDITED = TEXT + "wind\r\n"


@pytest.fixture(autouse=True)
def quick_timers(monkeypatch):
    monkeypatch.setattr("kbedit.gui.app.disk_watch._MILLISECONDS_BETWEEN_LOOKS", 10)
    monkeypatch.setattr("kbedit.gui.app.recovery._MILLISECONDS_AT_RISK", 10)


@pytest.fixture
def edited(open_window):
    window = open_window(TEXT)
    window.session.edit(edits.add(window.session.document, "wind"), "Add wind")
    return window


def on_disk(window):
    return window.session.path.read_bytes().decode()


def start_button(window, name):
    buttons = window.start_page.findChildren(QPushButton)
    return next(button for button in buttons if name in button.accessibleName() + button.text())


def test_saving_clears_the_modified_mark_and_keeps_line_endings(edited):
    assert edited.isWindowModified()
    press(edited, "Ctrl+S")
    assert on_disk(edited) == EDITED
    assert not edited.isWindowModified()


@pytest.mark.parametrize(
    ("button", "closes", "kept"),
    [("Save", True, EDITED), ("Discard", True, TEXT), ("Cancel", False, TEXT)],
)
def test_closing_asks_first(edited, button, closes, kept):
    answer_next_question(button)
    assert edited.close() == closes
    assert on_disk(edited) == kept


def test_new_asks_first_and_says_what_to_do_next(edited):
    answer_next_question("Cancel")
    press(edited, "Ctrl+N")
    assert edited.session.document.text == EDITED
    answer_next_question("Discard")
    press(edited, "Ctrl+N")
    assert (edited.session.document.text, edited.session.path) == ("", None)
    assert "+ Fact" in edited.show_panel("rules").hint.text()


def test_a_sample_opens_in_one_click_as_a_copy(open_window, tmp_path, qtbot):
    window = open_window()
    with qtbot.waitSignal(window.session.document_replaced):
        click(start_button(window, "Tweety flies"))
    assert window.desk.isVisible()
    name_next_file(tmp_path / "mine")
    press(window, "Ctrl+S")
    assert "bird(Tweety)" in (tmp_path / "mine.kb").read_text()


def test_a_recent_file_opens_in_one_click(open_window, qtbot):
    open_window(TEXT).close()
    window = open_window()
    with qtbot.waitSignal(window.session.document_replaced):
        click(start_button(window, "base.kb"))
    assert window.session.document.text == TEXT


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older Qt has only this constructor
def test_a_dropped_file_opens(open_window, tmp_path, qtbot):
    window, data = open_window(), QMimeData()
    (tmp_path / "dropped.kb").write_bytes(b"sun\n")
    data.setUrls([QUrl.fromLocalFile(tmp_path / "dropped.kb")])
    details = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    with qtbot.waitSignal(window.session.document_replaced):
        QApplication.sendEvent(window, QDragEnterEvent(window.rect().center(), *details))
        QApplication.sendEvent(window, QDropEvent(QPointF(window.rect().center()), *details))
    assert window.session.document.text == "sun\n"


def test_another_tools_file_opens_as_an_unsaved_base(open_window, tmp_path, settle, qtbot):
    window = open_window()
    (tmp_path / "alarm.pl").write_text("0.3::rain.\nwet :- rain.\n")
    with qtbot.waitSignal(window.session.document_replaced):
        window.files.open(tmp_path / "alarm.pl")
    settle(window.session)
    assert believed(window.session, "wet")[0] == pytest.approx(0.3)
    assert (window.session.path, window.files.name) == (None, "alarm.kb")
    assert window.isWindowModified()


def test_a_file_that_cannot_be_opened_leaves_the_open_one(open_window, tmp_path):
    window = open_window(TEXT)
    window.files.open(tmp_path / "missing.kb")
    assert "Could not open missing.kb" in dismiss_message(window)
    assert window.session.document.text == TEXT


def test_a_slow_open_shows_progress_and_can_be_cancelled(open_window, qtbot, monkeypatch, tmp_path):
    def endless(path, encoding, progress):
        while True:
            progress("reading", 0, 0)
            time.sleep(0.002)

    window = open_window(TEXT)
    monkeypatch.setattr("kbedit.gui.views.file_commands._read_base", endless)
    window.files.open(tmp_path / "huge.kb")
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None)
    click(QApplication.activeModalWidget().findChild(QPushButton))
    qtbot.waitUntil(gc.isenabled)
    assert QApplication.activeModalWidget() is None
    assert window.session.document.text == TEXT


def test_a_read_only_file_is_left_alone(edited):
    edited.session.path.chmod(0o444)
    press(edited, "Ctrl+S")
    assert "read-only" in dismiss_message(edited)
    assert on_disk(edited) == TEXT
    assert edited.isWindowModified()


def test_a_full_disk_stops_the_window_closing(edited, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_room)
    answer_next_question("Save")
    assert not edited.close()
    assert "No space left" in dismiss_message(edited)
    assert on_disk(edited) == TEXT


def test_a_change_on_disk_is_noticed_and_can_be_reloaded(open_window, qtbot):
    window = open_window(TEXT)
    window.session.path.write_bytes(b"snow\n")
    qtbot.waitUntil(window.files.disk_banner.isVisible)
    with qtbot.waitSignal(window.session.document_edited):
        click(window.files.disk_banner.buttons["Reload"])
    assert window.session.document.text == "snow\n"
    assert not window.files.disk_banner.isVisible()
    assert not window.isWindowModified()


@pytest.mark.parametrize("padding", [0, 4_000])
def test_a_reload_keeps_the_place_shows_what_moved_and_can_be_undone(
    open_window, qtbot, settle, padding
):
    before = "rain [0.5, 1]\nrain -> wet\n" + "# more\n" * padding
    window = open_window(before)
    view = window.show_panel("text").view
    view.go_to(2, 4)
    window.session.path.write_bytes(before.replace("0.5", "0.75").encode())
    qtbot.waitUntil(window.files.disk_banner.isVisible)
    with qtbot.waitSignal(window.session.document_edited):
        click(window.files.disk_banner.buttons["Reload"])
    settle(window.session)
    assert window.status_bar.currentMessage() == "Reload base.kb — 2 beliefs moved"
    assert (view.place, believed(window.session, "wet")) == ((2, 4), (0.75, 1))
    press(window, "Ctrl+Z")
    assert (window.session.document.text, window.isWindowModified()) == (before, True)


def test_a_reload_ends_a_presentation_of_the_old_text(open_window, qtbot):
    window = open_window(TEXT)
    press(window, "F5")
    window.session.path.write_bytes(b"snow\n")
    qtbot.waitUntil(window.files.disk_banner.isVisible)
    with qtbot.waitSignal(window.session.document_edited):
        click(window.files.disk_banner.buttons["Reload"])
    assert window.desk.isVisible()


def start_typing_in_a_cell(window):
    table = window.show_panel("facts").table
    click_cell(table, 0, WORDING)
    press(table, "F2")
    retype(editor := QApplication.focusWidget(), "snow")
    return editor


def test_save_takes_what_is_still_being_typed(open_window):
    window = open_window(TEXT)
    press(start_typing_in_a_cell(window), "Ctrl+S")
    assert on_disk(window) == "# mine\r\nsnow\r\n"
    retype(number := window.settings_bar.fractions["c1"].number, "0.25")
    press(number, "Ctrl+S")
    assert on_disk(window) == "# mine\r\nsnow\r\nset c1 = 0.25\r\n"


def test_closing_asks_about_a_cell_that_is_still_being_typed(open_window):
    window = open_window(TEXT)
    start_typing_in_a_cell(window)
    answer_next_question("Save")
    window.close()
    assert on_disk(window) == "# mine\r\nsnow\r\n"


def test_saving_over_a_change_on_disk_asks_first(edited):
    edited.session.path.write_bytes(b"snow\n")
    answer_next_question("Cancel")
    edited.files.save()
    assert on_disk(edited) == "snow\n"
    answer_next_question("Save")
    edited.files.save()
    assert on_disk(edited) == EDITED


def test_a_deleted_file_counts_as_unsaved(open_window, qtbot):
    window = open_window(TEXT)
    window.session.path.unlink()
    qtbot.waitUntil(window.isWindowModified)
    click(window.files.disk_banner.buttons["Save"])
    assert on_disk(window) == TEXT


CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from kbedit.gui.app import recovery
from kbedit.gui.views.main_window import MainWindow
from kbedit.language import edits

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, sys.argv[1])
recovery._MILLISECONDS_AT_RISK = 10
application = QApplication([])
window = MainWindow()
window.files.open(Path(sys.argv[2]))
while not window.session.document.text:
    application.processEvents()
window.session.edit(edits.add(window.session.document, "wind"), "Add wind")
while not any(recovery.recovery_folder().glob("*.json")):
    application.processEvents()
os._exit(9)
"""


def crash_while_editing(path):
    command = [sys.executable, "-c", CRASH, path.parent / "preferences", path]
    assert subprocess.run(command, timeout=120).returncode == 9


def test_work_that_was_never_saved_is_recovered_under_its_name(open_window, tmp_path):
    (tmp_path / "alarm.pl").write_text("0.3::rain.\n")
    crash_while_editing(tmp_path / "alarm.pl")
    assert "alarm.kb" in open_window().files.recovery_banner.label.text()


@pytest.mark.parametrize("mark", ["", "\N{BYTE ORDER MARK}"])
def test_work_is_recovered_after_a_crash(open_window, tmp_path, qtbot, mark):
    (tmp_path / "crashed.kb").write_bytes((mark + TEXT).encode())
    crash_while_editing(tmp_path / "crashed.kb")
    window = open_window()
    assert "crashed.kb" in window.files.recovery_banner.label.text()
    with qtbot.waitSignal(window.session.document_replaced):
        click(window.files.recovery_banner.buttons["Restore"])
    assert (window.session.document.text, on_disk(window)) == (EDITED, mark + TEXT)
    press(window, "Ctrl+S")
    assert on_disk(window) == mark + EDITED
    assert not any(recovery_folder().iterdir())


def test_a_live_windows_copy_is_not_offered_to_another(edited, open_window, qtbot):
    qtbot.waitUntil(lambda: any(recovery_folder().glob("*.json")))
    assert not open_window().files.recovery_banner.isVisible()


def test_an_unexpected_exception_is_shown_and_the_document_still_saves(edited):
    error = ZeroDivisionError("a bug")
    ExceptionReporter(edited)(ZeroDivisionError, error, None)
    assert "ZeroDivisionError: a bug" in dismiss_message(edited)
    press(edited, "Ctrl+S")
    assert on_disk(edited) == EDITED


def test_beliefs_and_trials_export(open_window, tmp_path, settle):
    window = open_window('heads: coin 1 of 2\ntrial heads success "first toss"\n')
    for action, name in (("Export beliefs as CSV", "b.csv"), ("Export trial log as CSV", "t.csv")):
        name_next_file(tmp_path / name)
        window.menus.named[action].trigger()
    settle(window.session)
    assert "coin" in (tmp_path / "b.csv").read_text()
    assert "first toss" in (tmp_path / "t.csv").read_text()


RUSSIAN = "# Птицы\nbird(Иван)\n".encode("cp1251")


def opened(window, path, data, qtbot):
    path.write_bytes(data)
    with qtbot.waitSignal(window.session.document_replaced):
        window.files.open(path)
    return window


def choose_reading(window, label, qtbot):
    def choose(dialog):
        dialog.setTextValue(next(item for item in dialog.comboBoxItems() if label in item))
        dialog.accept()

    in_next_dialog(choose)
    with qtbot.waitSignal(window.session.document_replaced):
        click(window.files.disk_banner.buttons["Choose encoding…"])


def test_the_encoding_is_named_and_kept_until_a_character_does_not_fit(
    open_window, tmp_path, qtbot
):
    window = opened(open_window(), path := tmp_path / "a.kb", RUSSIAN, qtbot)
    assert "windows-1251, which gives “Птицы”" in window.files.disk_banner.label.text()
    window.session.edit(edits.add(window.session.document, "bird(Яна)"), "Add")
    assert window.files.save()
    assert path.read_bytes() == (saved := RUSSIAN + "bird(Яна)\n".encode("cp1251"))
    window.session.edit(edits.add(window.session.document, "bird(Zoë)"), "Add")
    answer_next_question("Cancel")
    assert (window.files.save(), path.read_bytes()) == (False, saved)
    answer_next_question("Save")
    assert window.files.save()
    assert path.read_bytes().decode() == "# Птицы\nbird(Иван)\nbird(Яна)\nbird(Zoë)\n"


def test_another_encoding_is_chosen_by_how_a_word_looks(open_window, tmp_path, qtbot, settle):
    data = "bird(Zoë)\n".encode() + b"# caf\xe9\n"
    window = opened(open_window(), path := tmp_path / "a.kb", data, qtbot)
    choose_reading(window, "Zoë ", qtbot)
    view = window.show_panel("text").view
    view.go_to(2, 2)
    view.insertPlainText(" a")
    assert window.files.save()
    settle(window.session)
    assert believed(window.session, "bird(Zoë)") == (1, 1)
    assert path.read_bytes() == data.replace(b"#", b"# a")


def test_an_import_can_be_read_again_in_another_encoding(open_window, tmp_path, qtbot):
    window = opened(open_window(), tmp_path / "a.pl", "bird('Zoë').".encode("cp850"), qtbot)
    choose_reading(window, "Zoë    (cp850)", qtbot)
    assert "Zoë" in window.session.document.text


def test_a_name_that_is_no_file_yet_starts_one(open_window, tmp_path):
    window = open_window()
    window.files.open_or_start(path := tmp_path / "new.kb")
    assert (window.files.name, window.isWindowModified(), path.exists()) == ("new.kb", False, False)
    window.session.edit(edits.add(window.session.document, "wind"), "Add wind")
    assert window.files.save()
    assert path.read_bytes() == b"wind\n"


def test_a_recovered_draft_is_saved_in_its_files_encoding(open_window, tmp_path, qtbot):
    (path := tmp_path / "a.kb").write_bytes(RUSSIAN)
    crash_while_editing(path)
    window = open_window()
    with qtbot.waitSignal(window.session.document_replaced):
        click(window.files.recovery_banner.buttons["Restore"])
    assert window.files.save()
    assert path.read_bytes() == RUSSIAN + b"wind\n"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_recovery_copy_is_private(edited, qtbot):
    qtbot.waitUntil(lambda: any(recovery_folder().glob("*.json")))
    for path in (recovery_folder(), *recovery_folder().glob("*.json")):
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("lock", [b"", b"4321\npython\nanother-host\n", b"\0\0\0"])
def test_a_lock_that_nobody_holds_does_not_hide_a_draft(open_window, lock):
    recovery_folder().mkdir(parents=True)
    draft = {"text": "rain", "name": "lost.kb", "path": None, "stamp": None}
    (recovery_folder() / "a.json").write_text(json.dumps(draft))
    (recovery_folder() / "a.lock").write_bytes(lock)
    assert "lost.kb" in open_window().files.recovery_banner.label.text()
