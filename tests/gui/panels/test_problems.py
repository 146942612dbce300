from PySide6.QtCore import Qt

from kbedit.language import edits
from kbedit.language.parsing.parser import parse_statement
from kbedit.workspace.cases import OpenCase
from tests.gui.driving import atom, believed


def test_a_click_goes_to_the_place_and_a_button_fixes_it(open_window, qtbot, settle):
    window = open_window("a\nc\nc\na -> b 0.9  # roughly\n")
    panel = window.show_panel("problems")
    assert panel.summary.text() == "1 error, 1 warning."
    table = panel.rows.table
    cell = table.visualRect(panel.rows.index(1, 1))
    qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=cell.center())
    assert window.desk.panel("text").view.place == (4, 8)
    qtbot.mouseClick(panel.fix_buttons[1], Qt.LeftButton)
    settle(window.session)
    assert window.session.document.text == "a\nc\nc\na -> b [0.9]  # roughly\n"
    assert panel.summary.text() == "0 errors, 1 warning."


def test_what_only_reasoning_finds_is_listed(open_window):
    panel = open_window("a\nnot a\nexpect b [1, 1]\n").show_panel("problems")
    causes = " ".join(found.cause for found in panel.rows.items)
    assert "contradict" in causes
    assert panel.rows.items[-1].line == 3


def test_a_fix_is_withdrawn_as_soon_as_its_line_is_edited(open_window, qtbot):
    window = open_window("a -> b 0.9\n")
    panel, view = window.show_panel("problems"), window.show_panel("text").view
    assert panel.fix_buttons
    view.insertPlainText("c & ")
    assert not panel.fix_buttons


def test_a_sound_base_says_so(open_window):
    panel = open_window("a\n").show_panel("problems")
    assert panel.hint.isVisible() and panel.hint.text().startswith("No problems")


CASE = "fever(?p) -> flu(?p) [0.7, 1]\ncase Ann {\n  fever(Ann)\n  expect flu(Ann) [0.7, 1]\n}\n"


def retype(session, line, text):
    session.edit(edits.replace_lines(session.document, line, 1, text + "\n"), "Type")


def test_a_case_that_a_rule_breaks_leads_to_the_case_and_the_cause(open_window, qtbot, settle):
    window = open_window(CASE)
    session, panel = window.session, window.show_panel("problems")
    assert not session.diagnostics
    retype(session, 1, "fever(?p) -> flu(?p) [0.5, 1]")
    settle(session)
    table = panel.rows.table
    cell = table.visualRect(panel.rows.index(0, 1))
    qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=cell.center())
    settle(session)
    assert window.desk.panel("text").view.place == (4, 3)
    assert (session.case.kept.name, session.chosen_atom) == ("Ann", atom("flu(Ann)"))
    assert believed(session, "flu(Ann)") == (0.5, 1)
    qtbot.mouseClick(panel.fix_buttons[0], Qt.LeftButton)
    settle(session)
    assert session.document.text == CASE.replace("0.7", "0.5")
    assert not session.diagnostics


def test_an_open_case_follows_its_text(open_session, settle):
    session = open_session(CASE)
    session.explain(atom("flu(Ann)"), session.document.entry_at(2))
    retype(session, 3, "  fever(Ann) [0.5,")
    retype(session, 3, "  fever(Ann) [0.5, 1]")
    settle(session)
    assert believed(session, "flu(Ann)") == (0.35, 1)
    session.edit(edits.remove(session.document, [session.document.entry_at(2)]), "Delete")
    settle(session)
    assert (session.case, session.beliefs) == (None, {})


def test_an_open_case_neither_hides_nor_mends_a_failing_line(open_session, settle):
    session = open_session("rain -> wet\nexpect wet [1, 1]\n")
    for alone in (False, True):
        session.edit(edits.add(session.document, "# a check is now due"), "Type")
        session.open_case(OpenCase("row", (parse_statement("rain"),), alone))
        settle(session)
        assert [found.line for found in session.diagnostics if found.severity == "error"] == [2]


def test_a_hint_offers_the_subtracted_line_and_marks_nothing(open_window, qtbot, settle):
    window = open_window("base flu 250 of 1000\nfever -> flu 200 of 303\nnot fever\n")
    panel, view = window.show_panel("problems"), window.desk.panel("text").view
    assert panel.summary.text() == "0 errors, 0 warnings, 1 hint."
    assert not view.diagnostics.marks_on(2)
    qtbot.mouseClick(panel.fix_buttons[0], Qt.LeftButton)
    settle(window.session)
    assert "\nnot fever -> flu 50 of 697\n" in window.session.document.text
    assert not panel.rows.items
