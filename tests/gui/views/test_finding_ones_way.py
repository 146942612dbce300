import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from kbedit.belief.ranges import Range
from kbedit.gui.panels.beliefs.listing import ATOM
from kbedit.gui.widgets.range_bar import cell_range
from kbedit.language import edits
from tests.gui.driving import atom, click, column, enter, press

WARD = """\
goal dx(?p, {Cold, Flu}) "Diagnosis"
fever(?p) -> dx(?p, Flu) [0.7, 1]
sneezing(?p) -> dx(?p, Cold) [0.99, 1]
case Ann {
  fever(Ann)
}
"""


def test_a_base_opens_on_a_kept_case_and_lists_its_values_best_first(open_window, settle):
    window = open_window(WARD)
    session, table = window.session, window.desk.panel("beliefs").table
    assert session.chosen_atom == atom("dx(Ann, Flu)") and not session.modified
    assert column(table, ATOM)[:2] == ["Diagnosis (Ann): Flu", "Diagnosis (Ann): Cold"]
    session.edit(edits.add(session.document, "sneezing(Ann)"), "Add")
    settle(session)
    assert column(table, ATOM)[:2] == ["Diagnosis (Ann): Cold", "Diagnosis (Ann): Flu"]


def test_the_settings_fold_away_outside_edit_until_they_are_asked_for(open_window):
    window = open_window(WARD)
    controls = [window.settings_bar.fractions["g"], *window.settings_bar.choices.values()]
    for key, is_shown in [("F7", False), ("Ctrl+,", True), ("F6", True), ("F8", False)]:
        press(window, key)
        assert {each.isVisible() for each in controls} == {is_shown}, key


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("g", "0.2", "acts only on trials"),
        ("c1", "0.01", "passed no step's weight"),
        ("c2", "0.95", "backward chaining and interviews"),
        ("c2", "0.5", "a cutoff shortens party to at least 80%"),
    ],
)
def test_the_status_bar_says_why_a_setting_moved_nothing(open_window, settle, key, value, said):
    window = open_window("sunny\nhot\nsunny -> party [0.8, 1]\nhot -> party [0.1, 1]\n")
    enter(window.settings_bar.fractions[key].number, value)
    settle(window.session)
    assert said in window.status_bar.currentMessage()


def test_edit_is_painted_after_a_picture_of_the_start_page(open_window):
    window = open_window()
    window.grab()
    press(window, "Ctrl+N")
    assert window.desk.panel("rules").updatesEnabled()


def test_the_view_menu_is_short(open_window):
    (view,) = (each for each in open_window().menuBar().actions() if each.text() == "&View")
    assert sum(not each.isSeparator() for each in view.menu().actions()) <= 13


def test_a_long_range_is_shortened_and_never_reads_as_certain():
    assert cell_range(Range(0.97, 0.999999)) == "97 to 99.9999%"
    assert cell_range(Range(0.97, 1 - 1e-12)) == "97 to >99%"
    assert cell_range(Range(1e-9, 1e-8)) == "<1%"


def test_the_success_button_stays_under_the_pointer(open_window, settle):
    window = open_window("a_long_premise(?x) & another(?x) -> a_conclusion(?x) [0.9, 0.98]\n")
    window.resize(1366, 768)
    panel = window.show_panel("trials")
    (button,) = (each for each in panel.findChildren(QToolButton) if each.text() == "Success")
    settle(window.session)
    QTest.qWait(10)
    place = button.mapTo(window, QPoint())
    click(button)
    settle(window.session)
    assert "1 of 1" in panel.summary.text() and button.mapTo(window, QPoint()) == place
