from threading import Event

import pytest
from PySide6.QtCore import Qt

from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.resolution.deriving import derive_rules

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


def test_leaving_the_panel_stops_its_search_and_coming_back_starts_it(
    open_window, qtbot, settle, monkeypatch
):
    begun, left, outcome = Event(), Event(), []

    def slow(reasoner):
        begun.set()
        left.wait(10)
        outcome.append("stopped")
        reasoner.progress("Resolving", 0, 0)
        outcome[-1] = "finished"
        return derive_rules(reasoner)

    monkeypatch.setattr("kbedit.gui.panels.derived.derive_rules", slow)
    window = open_window(BY_CASES)
    panel = window.show_panel("derived")
    qtbot.waitUntil(begun.is_set)
    panel.hide()
    left.set()
    settle(window.session)
    assert outcome == ["stopped"]

    panel.show()
    settle(window.session)
    assert len(panel.rows.items) == 3


def test_deleting_a_parent_of_a_derived_rule_is_refused_with_the_reason(open_window, qtbot):
    text = "r: a -> b [0.9, 1]\ns: b -> c [0.8, 1]\na -> c from r & s\n"
    window = open_window(text)
    panel = window.show_panel("rules")
    window.session.choose_entry(window.session.document.named("r"))
    with qtbot.waitSignal(window.session.announced) as said:
        panel.delete_button.click()
    assert "derives from it" in said.args[0]
    assert window.session.document.text == text
