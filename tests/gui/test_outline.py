"""Rules as an outline, and the one selection that runs through it and the text."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from kbedit.gui.panels.statements.listing import RANGE, WORDING
from kbedit.gui.widgets.folded_text import TITLE_ROLE
from kbedit.language import edits
from tests.gui.driving import click, click_cell, column, press

TEXT = """\
input wet(?p) "Wet soil" else "Dry soil"
goal cause(?p, {rot, thirst}) "Cause"
## Roots
wet(?p) -> cause(?p, rot) [0.6, 1]
wet(?p) -> gnats(?p)
#off: not wet(?p) -> cause(?p, thirst) [0.7, 1]
## Advice
cause(?p, thirst) -> water(?p)
"""
MANY = "goal cause(?p, {rot, thirst})\n" + "".join(
    f"sign{n}(?p) -> cause(?p, {value}) 1 of 2\n" for n in range(20) for value in ("rot", "thirst")
)


def rows(panel):
    cells = (panel.listing.index(row, WORDING) for row in range(panel.listing.rowCount()))
    return [cell.data() or cell.data(TITLE_ROLE) for cell in cells]


def test_rules_are_sentences_under_headings_and_conclusions(open_window, settle):
    window = open_window(TEXT)
    rules, session = window.show_panel("rules"), window.session
    assert rows(rules) == [
        *(
            "Roots",
            "Cause",
            "If “Wet soil” then “Cause: rot”",
            "If “Dry soil” then “Cause: thirst”",
        ),
        *("Gnats", "If “Wet soil” then “gnats”", "Advice", "If “Cause: thirst” then “water”"),
    ]
    click(rules.source_button)
    assert rows(rules)[-1] == "cause(?p, thirst) -> water(?p)"
    window.show_panel("text")
    session.edit(edits.replace(session.document, session.document.entry_at(7), "## Care"), "Edit")
    window.show_panel("rules")
    assert rows(rules)[-2] == "Care"
    QTest.keyClicks(rules.filter, "soil thirst")
    assert rows(rules) == ["not wet(?p) -> cause(?p, thirst)"]


def test_a_large_base_starts_folded_and_opens_by_mouse_keys_or_choice(open_window):
    window = open_window(MANY)
    rules, session = window.show_panel("rules"), window.session
    assert rows(rules) == ["Cause: rot", "Cause: thirst"]
    assert column(rules.table, RANGE) == ["20 rules"] * 2
    click_cell(rules.table, 1, WORDING)
    assert len(rows(rules)) == 22 and session.chosen_entry is session.document.entry_at(3)
    press(rules.table, "Del")
    assert session.document.text == MANY
    QTest.keyClick(rules.table, Qt.Key.Key_Left)
    assert len(rows(rules)) == 2
    session.choose_entry(session.document.entry_at(40))
    assert rules.selected() == [session.document.entry_at(40)]


def test_the_text_and_the_outline_follow_each_other(open_window):
    window = open_window(TEXT)
    rules = window.show_panel("rules")
    click_cell(rules.table, 5, WORDING)
    press(window, "Ctrl+3")
    view = window.desk.panel("text").view
    assert view.place == (5, 1)
    press(view, "Up")
    press(window, "Ctrl+1")
    QTest.qWait(10)
    assert rules.table.currentIndex().row() == 2


def test_find_goes_to_the_filter_of_the_panel_in_use(open_window):
    window = open_window(TEXT)
    press(window, "Ctrl+1")
    press(window.focusWidget(), "Ctrl+F")
    assert window.desk.panel("rules").filter.hasFocus()
    press(window, "Ctrl+5")
    press(window.focusWidget(), "Ctrl+F")
    assert window.desk.in_sight("text")


def test_yes_and_no_stay_buttons_whatever_they_have_counted(open_window, settle):
    window = open_window("a -> b 660 of 2000\n")
    rules = window.show_panel("rules")
    click_cell(rules.table, 0, WORDING)
    click(rules.success_button)
    settle(window.session)
    assert rows(rules) == ["If “a” then “b” (661 of 2001)"]
    assert (rules.success_button.text(), rules.failure_button.text()) == ("Yes", "No")
