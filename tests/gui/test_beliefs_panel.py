import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from kbedit.gui.panels.beliefs.listing import ATOM, NOTE, RANGE, TAG, WAS
from kbedit.gui.panels.statements.listing import WORDING
from kbedit.gui.widgets.folded_text import GROUP_ROLE
from kbedit.language import edits
from tests.gui.driving import atom, click, click_cell, click_heading, column


def add(window, settle, text):
    window.session.edit(edits.add(window.session.document, text), "Add")
    settle(window.session)


def test_what_the_last_edit_moved_stands_out_with_its_old_range(open_window, settle):
    window = open_window("rain [0.5, 1]\nrain -> wet\nsun\n")
    panel = window.show_panel("beliefs")
    add(window, settle, "again: rain [0.5, 1]")
    assert column(panel.table, ATOM) == ["wet", "rain", "sun"]
    assert column(panel.table, WAS) == ["at least 50%", "at least 50%", ""]
    assert column(panel.table, TAG) == ["75% ▲", "75% ▲", "100%"]
    QTest.keyClicks(panel.scope, "Moved")
    assert column(panel.table, ATOM) == ["wet", "rain"]


def test_conflict_and_contradiction_are_marked(open_window):
    panel = open_window("a [0.9, 1]\nnot a [0.9, 1]\nb\nnot b\nc\n").show_panel("beliefs")
    QTest.keyClicks(panel.scope, "Marked")
    assert column(panel.table, NOTE) == ["conflict 81%", "contradiction"]


def test_rows_sort_by_the_tag_and_a_click_chooses_one(open_window):
    window = open_window("a [0.7, 1]\nb [0.2, 1]\nc [0.5, 1]\n")
    panel = window.show_panel("beliefs")
    click_heading(panel.table, TAG)
    assert column(panel.table, ATOM) == ["b", "c", "a"]
    click_heading(panel.table, TAG)
    click_cell(panel.table, 2, ATOM)
    assert window.session.chosen_atom == atom("b")
    window.session.choose_atom(atom("c"))
    assert panel.table.currentIndex().row() == 1


def test_markup_in_a_name_stays_text_in_the_tooltip(open_window):
    table = open_window('"<b>x</b>"\n').show_panel("beliefs").table
    assert "&lt;b&gt;x" in table.model().index(0, ATOM).data(Qt.ItemDataRole.ToolTipRole)


@pytest.mark.parametrize("rows_at_once", [4, 1000], ids=["on a thread", "at once"])
@pytest.mark.parametrize("order", list(Qt.SortOrder))
def test_patched_tables_equal_a_plain_sort(
    open_window, settle, qtbot, monkeypatch, rows_at_once, order
):
    monkeypatch.setattr("kbedit.gui.widgets.listing._ROWS_AT_ONCE", rows_at_once)
    chance = random.Random(1)
    numbers = chance.sample(range(100, 1000), 60)
    window = open_window("".join(f"p(n{number})\n" for number in numbers[:30]))
    session, panels = window.session, [window.show_panel(key) for key in ("beliefs", "facts")]
    for panel, sorted_column in zip(panels, (ATOM, WORDING), strict=True):
        panel.table.sortByColumn(sorted_column, order)
        panel.filter.setText("1")
    for number in numbers[30:]:
        session.edit(edits.add(session.document, f"p(n{number})"), "Add")
        session.edit(edits.remove(session.document, [chance.choice(list(session.document))]), "Cut")
    settle(session)
    qtbot.waitUntil(lambda: not any(panel.listing.working for panel in panels))
    lines = [line for line in session.document.text.splitlines() if "1" in line]
    expected = sorted(lines, reverse=order == Qt.SortOrder.DescendingOrder)
    assert column(panels[0].table, ATOM) == column(panels[1].table, WORDING) == expected


WARD = """\
goal dx(?p, {Flu, Cold}) "Diagnosis"
fever(Eve); cough(Eve); fever(Evelyn)
fever(?p) -> ill(?p)
ill(?p) -> dx(?p, Flu) [0.5, 1]
cough(?p) -> dx(?p, Cold) [0.5, 1]
""".replace("; ", "\n")


def outline(panel):
    cells = [panel.listing.index(row, ATOM) for row in range(panel.listing.rowCount())]
    return [text for cell in cells for text in (cell.data(GROUP_ROLE), cell.data()) if text]


def test_conclusions_come_first_grouped_by_individual_or_by_attribute(open_window, settle):
    window = open_window(WARD)
    panel = window.show_panel("beliefs")
    panel.filter.setText("eve")
    assert outline(panel) == [
        *("Eve: conclusions", "Diagnosis (Eve): Cold", "Diagnosis (Eve): Flu", "ill(Eve)"),
        *("Eve: inputs", "cough(Eve)", "fever(Eve)"),
    ]
    add(window, settle, "ill(?p) -> cough(?p)")
    assert outline(panel)[3:] == ["cough(Eve)", "ill(Eve)", "Eve: inputs", "fever(Eve)"]
    panel.filter.setText("flu")
    click(panel.group_button)
    assert outline(panel) == ["Diagnosis", "Diagnosis (Eve): Flu", "Diagnosis (Evelyn): Flu"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Eve", ["high_fever(Eve)"]),
        ("Ev", ["high_fever(Eve)", "high_fever(Evelyn)"]),
        ("ever ann", ["fever(Ann)"]),
        ("fever", ["fever(Ann)", "high_fever(Eve)", "high_fever(Evelyn)"]),
        ("(", ["fever(Ann)", "feverish(Bo)", "high_fever(Eve)", "high_fever(Evelyn)"]),
    ],
)
def test_the_filter_prefers_whole_words_and_then_their_starts(open_window, typed, found):
    text = "fever(Ann)\nfeverish(Bo)\nhigh_fever(Eve)\nhigh_fever(Evelyn)\n"
    panel = open_window(text).show_panel("beliefs")
    panel.filter.setText(typed)
    assert column(panel.table, ATOM) == found


def test_a_score_shows_its_totals_and_how_they_moved(open_window, settle):
    window = open_window("score risk(?p) {\n  2: a(?p)\n  1: b(?p)\n}\na(Al)\n")
    panel = window.show_panel("beliefs")
    settle(window.session)
    assert column(panel.table, ATOM) == ["risk(Al)", "a(Al)"]
    assert (column(panel.table, RANGE)[0], column(panel.table, WAS)[0]) == ("2 to 3", "")
    add(window, settle, "not b(Al)")
    assert (column(panel.table, RANGE)[0], column(panel.table, WAS)[0]) == ("2", "2 to 3")
    QTest.keyClicks(panel.scope, "Moved")
    assert column(panel.table, ATOM) == ["risk(Al)", "b(Al)"]
    click_cell(panel.table, 0, ATOM)
    assert window.session.chosen_atom == atom("risk(Al)")
