import pytest
from PySide6.QtCore import Qt

from kbedit.belief.ranges import FALSE, TRUE, UNKNOWN
from kbedit.gui.panels.changes import beliefs_across
from kbedit.language import edits
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.history import History, UndoStep

B = Atom("b")


@pytest.fixture
def edited(open_window, settle):
    window = open_window("a -> b [0.8, 0.9]\n")
    session = window.session
    for statement in ("a", "unrelated", "not b"):
        session.edit(edits.add(session.document, statement), f"Add {statement}")
    session.choose_atom(B)
    settle(session)
    return session, window.show_panel("changes")


def cells(rows):
    columns = range(rows.columnCount())
    return [[rows.index(row, at).data() for at in columns] for row in range(rows.rowCount())]


def test_each_edit_lists_its_beliefs_before_and_after(edited, qtbot):
    session, panel = edited
    assert cells(panel.steps)[1:] == [
        ["1. Add a", "2"],
        ["2. Add unrelated", "1"],
        ["3. Add not b", "1"],
    ]
    assert cells(panel.changes) == [["b", "80 to 90%", "0%"]]
    for _ in range(2):
        qtbot.keyClick(panel.steps.table, Qt.Key_Up)
    assert cells(panel.changes) == [["a", "unknown", "100%"], ["b", "unknown", "80 to 90%"]]
    assert session.history.position == 3
    qtbot.keyClick(panel.steps.table, Qt.Key_Return)
    assert session.document.text == "a -> b [0.8, 0.9]\na\n"


def test_the_plot_stays_whole_while_stepping_back_and_forth(edited, qtbot, settle):
    session, panel = edited
    expected = [(0, 1), pytest.approx((0.8, 0.9)), pytest.approx((0.8, 0.9)), (0, 0)]
    panel.setFocus()
    for key, position in ((Qt.Key_Left, 2), (Qt.Key_Left, 1), (Qt.Key_Right, 2)):
        qtbot.keyClick(panel.steps.table, key, Qt.AltModifier)
        settle(session)
        assert [shown for _, shown in panel.plot.bands[0]] == expected
        assert panel.plot.marked[0] == session.history.position == position


def test_a_belief_that_was_not_kept_leaves_a_gap_rather_than_a_guess():
    history = History()
    history.steps = [
        UndoStep("kept", [], {B: Change(B, UNKNOWN, TRUE)}, moved=1),
        UndoStep("huge", [], moved=50_000),
        UndoStep("huge", [], moved=50_000),
        UndoStep("idle", []),
    ]
    history.position = 4
    assert beliefs_across(history, B, FALSE) == [UNKNOWN, TRUE, None, FALSE, FALSE]


def test_it_opens_with_the_latest_edit_in_view(open_window, settle):
    window = open_window("a\n")
    for number in range(12):
        window.session.edit(edits.add(window.session.document, f"b({number})"), "Add")
    settle(window.session)
    table = window.show_panel("changes").steps.table
    settle(window.session)
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()).center())
