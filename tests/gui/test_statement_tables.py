import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kbedit.gui.panels.statements.listing import NAME, ON, RANGE, TRIALS, WORDING
from tests.gui.driving import (
    believed,
    click,
    click_cell,
    click_heading,
    column,
    edit_cell,
    filling,
    press,
)

TEXT = """\
bird(Tweety)  # the famous one
animal(Rex) [0.5, 1]
song: bird(?x) -> sings(?x) 14 of 20
flight: bird(?x) -> flies(?x) unless hurt(?x) [0.9, 0.98]
trial song success
"""


@pytest.fixture
def window(open_window):
    return open_window(TEXT)


def test_a_click_on_a_heading_sorts_and_the_filter_narrows(window):
    rules = filling(window, "rules")
    assert column(rules.table, NAME) == ["song", "flight"]
    click_heading(rules.table, NAME)
    assert column(rules.table, NAME) == ["flight", "song"]
    QTest.keyClicks(rules.filter, "SINGS bird")
    assert column(rules.table, NAME) == ["song"]
    QTest.keyClicks(rules.filter, "zzz")
    assert rules.hint.text() == "No rules match the filter."


def test_sorting_by_trials_counts_the_logged_ones_of_rows_out_of_sight(open_window, settle):
    text = "".join(f"r{n}: a -> b{n} 1 of 2\n" for n in range(60)) + "trial r40 success\n"
    window = open_window(text)
    table = window.show_panel("rules").table
    table.sortByColumn(TRIALS, Qt.SortOrder.DescendingOrder)
    settle(window.session)
    assert column(table, NAME)[:2] == ["r40", "r59"]


def test_editing_in_place_keeps_the_comment_and_the_strength(window):
    facts = window.show_panel("facts")
    edit_cell(facts.table, 0, WORDING, "bird(Sam)")
    edit_cell(facts.table, 1, WORDING, "not animal(Rex)")
    edit_cell(facts.table, 0, RANGE, "3 of 4")
    assert window.session.document.text.splitlines()[:2] == [
        "bird(Sam) 3 of 4  # the famous one",
        "not animal(Rex) [0.5, 1]",
    ]


def test_a_bad_cell_stays_open_with_its_error(window, qtbot):
    facts = window.show_panel("facts")
    edit_cell(facts.table, 1, RANGE, "[0.9, 0.2]")
    qtbot.waitUntil(facts.error.isVisible)
    editor = facts.table.indexWidget(facts.table.currentIndex())
    assert (editor.text(), window.session.document.text) == ("[0.9, 0.2]", TEXT)
    QTest.keyClick(editor, Qt.Key.Key_Escape)
    assert not facts.error.isVisible()


def test_renaming_a_rule_takes_its_trials_along_in_one_step(window):
    edit_cell(filling(window, "rules").table, 0, NAME, "dawn chorus")
    assert window.session.document.text == TEXT.replace("song", '"dawn chorus"')
    press(window, "Ctrl+Z")
    assert window.session.document.text == TEXT


def test_the_checkbox_and_space_switch_a_fact_off_and_on(window, settle):
    facts = window.show_panel("facts")
    click_cell(facts.table, 0, ON)
    settle(window.session)
    assert window.session.document.text == f"#off: {TEXT}"
    assert believed(window.session, "flies(Tweety)") == (0, 1)
    press(facts.table, "Space")
    assert window.session.document.text == TEXT


def test_space_switches_every_selected_row_in_one_step(window):
    rules = window.show_panel("rules")
    click_cell(rules.table, 0, WORDING)
    press(rules.table, "Ctrl+A")
    press(rules.table, "Space")
    assert column(rules.table, RANGE) == ["switched off"] * 2
    press(window, "Ctrl+Z")
    assert window.session.document.text == TEXT


def test_delete_removes_every_selected_row(window):
    facts = window.show_panel("facts")
    click_cell(facts.table, 0, WORDING)
    click_cell(facts.table, 1, WORDING, Qt.KeyboardModifier.ShiftModifier)
    press(facts.table, "Del")
    assert window.session.document.text == TEXT.split("\n", 2)[2]
    assert "No facts yet" in facts.hint.text()
    press(window, "Ctrl+Z")
    assert column(facts.table, WORDING) == ["bird(Tweety)", "animal(Rex)"]


def test_a_click_or_a_key_logs_a_trial(window, settle):
    rules = window.show_panel("rules")
    click_cell(rules.table, 0, WORDING)
    click(rules.failure_button)
    press(rules.table, "+")
    settle(window.session)
    assert column(rules.table, TRIALS)[0] == "16 of 23"


@pytest.mark.parametrize(
    ("namesake", "left"),
    [("", ""), ("#off: song: a -> c\n", "trial song success\nsong overrides other\n")],
)
def test_deleting_a_rule_takes_its_trials_unless_a_namesake_stays(open_window, namesake, left):
    others = f"other: a -> not b\ntrial other failure\n{namesake}"
    text = f"song: a -> b 1 of 2\n{others}trial song success\nsong overrides other\n"
    window = open_window(text)
    table = window.show_panel("rules").table
    click_cell(table, column(table, NAME).index("song"), WORDING)
    press(table, "Del")
    assert window.session.document.text == others + left
    assert ("and 1 trial and 1 override" in window.session.history.to_undo.label) == (not left)
    press(window, "Ctrl+Z")
    assert window.session.document.text == text


def test_f2_edits_the_wording_of_a_row_reached_by_the_keys(window):
    press(window, "Ctrl+2")
    table = window.show_panel("facts").table
    press(table, "Down")
    press(table, "F2")
    assert table.indexWidget(table.currentIndex()).text() == "animal(Rex)"


def test_the_error_of_a_cell_in_the_last_row_does_not_hide_it(open_window, qtbot):
    facts = open_window("".join(f"fact{n}\n" for n in range(40))).show_panel("facts")
    edit_cell(facts.table, 39, RANGE, "5 of 3")
    qtbot.waitUntil(facts.error.isVisible)
    editor = facts.table.indexWidget(facts.table.currentIndex())
    assert facts.table.viewport().rect().contains(editor.geometry())


def test_the_table_keeps_the_focus_after_a_cell_is_edited(window):
    facts = window.show_panel("facts")
    edit_cell(facts.table, 0, WORDING, "bird(Sam)")
    press(QApplication.focusWidget(), "Space")
    assert window.session.document.text.startswith("#off: bird(Sam)")


def test_a_cell_shows_and_takes_a_count_with_the_log_in_it(open_window, settle, qtbot):
    log = "trial r success\n" * 7 + "trial r failure\n"
    window = open_window(f"r: a -> b 0 of 0\n{log}")
    rules = window.show_panel("rules")
    cells = [rules.listing.index(0, number) for number in range(RANGE + 1)]
    settle(window.session)
    assert cells[WORDING].data() == "If “a” then “b” (7 of 8)"
    assert cells[RANGE].data(Qt.EditRole) == "7 of 8"
    roles = (Qt.DisplayRole, Qt.EditRole, Qt.ToolTipRole)
    assert not any("0 of 0" in str(cell.data(role)) for cell in cells for role in roles)
    edit_cell(rules.table, 0, RANGE, "9 of 11")
    assert window.session.document.text == f"r: a -> b 2 of 3\n{log}"
    edit_cell(rules.table, 0, RANGE, "8 of 8")
    qtbot.waitUntil(rules.error.isVisible)
    assert "log alone holds 7 of 8" in rules.error.text()
