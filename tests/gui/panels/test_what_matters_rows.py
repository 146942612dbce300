import pytest
from PySide6.QtTest import QTest

from tests.explain.bases import TWEETY
from tests.gui.driving import LEFT, atom, cell_centre, click_cell, column


@pytest.mark.parametrize("name", ["sources", "trials", "questions"])
def test_a_double_click_shows_the_rule_and_keeps_the_list(open_window, settle, qtbot, name):
    window = open_window(TWEETY + "bird(Robin)")
    session = window.session
    session.choose_atom(atom("flies(Robin)"))
    table = getattr(window.show_panel("what_matters"), name).table
    settle(session)
    rows = column(table, 0)
    click_cell(table, 0, 0)
    with qtbot.waitSignal(session.entry_revealed):
        QTest.mouseDClick(table.viewport(), LEFT, pos=cell_centre(table, 0, 0))
    settle(session)
    assert table.isVisible()
    assert (session.chosen_atom, column(table, 0)) == (atom("flies(Robin)"), rows)
