import pytest
from PySide6.QtCore import Qt

from kbedit.language.syntax.terms import Atom

BY_CASES = "p\np -> q | r [0.9, 1]\nq -> t [0.8, 1]\nr -> t [0.7, 1]\n"


def test_adopting_a_derived_rule_is_one_undo_step(open_window, qtbot, settle):
    window = open_window(BY_CASES)
    session, panel = window.session, window.show_panel("derived")
    settle(session)
    table = panel.rows.table
    row = [str(each.rule) for each in panel.rows.items].index("p -> t")
    cell = table.visualRect(panel.rows.index(row, 0))
    qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=cell.center())
    assert "= 0.504" in panel.derivation.toPlainText()

    qtbot.mouseClick(panel.adopt_button, Qt.LeftButton)
    settle(session)
    assert session.belief(Atom("t")).low == pytest.approx(0.504)
    assert not panel.adopt.isEnabled()

    session.undo()
    settle(session)
    assert session.document.text == BY_CASES
    assert panel.adopt.isEnabled()


def test_with_nothing_to_derive_it_says_what_would_appear(open_window, settle):
    window = open_window("p\n")
    panel = window.show_panel("derived")
    settle(window.session)
    assert panel.hint.isVisible()
