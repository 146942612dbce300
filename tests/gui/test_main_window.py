from dataclasses import asdict

import pytest
from PySide6.QtGui import QAction, QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextBrowser

from kbedit.belief.ranges import TAGS
from kbedit.gui.app.preferences import chosen_theme
from kbedit.gui.widgets.theme import DARK, LIGHT
from tests.gui.driving import believed, drag_slider, enter, press


def test_no_two_menu_items_share_a_shortcut(open_window):
    actions = open_window().menuBar().findChildren(QAction)
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 15


def test_the_theme_changes_at_once_and_is_remembered(open_window):
    window = open_window("rain\n")
    window.menus.named["Dark"].trigger()
    QApplication.processEvents()
    assert window.status_bar.grab().toImage().pixelColor(600, 10).name() == DARK.window
    assert chosen_theme() == "dark"


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = QColor(colour).getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_text_colours_meet_wcag_aa(colours):
    inks = ["text", "muted", "accent", "error", "warning"]
    for ink in [*inks, "variable", "literal"]:
        for paper in (colours.base, colours.window):
            darker, lighter = sorted([luminance(asdict(colours)[ink]), luminance(paper)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, ink


def test_help_explains_the_settings_and_every_tag(open_window):
    window = open_window()
    press(window, "F1")
    lines = window.findChild(QTextBrowser).toPlainText().splitlines()
    assert {"g", "c1", "c2", *TAGS} <= set(lines)


def test_a_drag_is_one_undo_step_and_the_next_drag_another(open_window, settle):
    window = open_window("heads 3 of 4\n")
    g = window.settings_bar.fractions["g"]
    drag_slider(g.slider, 0.5, 0.7, 1)
    drag_slider(g.slider, 0.5, 0)
    settle(window.session)
    assert believed(window.session, "heads") == (0, 1)
    press(window, "Ctrl+Z")
    settle(window.session)
    assert (g.number.text(), believed(window.session, "heads")) == ("1", (0.75, 0.75))
    press(window, "Ctrl+Z")
    assert (g.number.text(), window.session.document.text) == ("0.05", "heads 3 of 4\n")


def test_settings_are_typed_or_chosen_and_undone_from_the_same_box(open_window):
    window = open_window("rain\n")
    QTest.keyClicks(window.settings_bar.choices["method"].box, "c")
    number = window.settings_bar.fractions["c1"].number
    enter(number, "0.125")
    assert window.session.document.text == "rain\nset method = chebyshev\nset c1 = 0.125\n"
    press(number, "Ctrl+Z")
    assert window.session.settings.c1 == 0
    enter(number, "1")
    assert window.menus.named["Undo"].text() == "&Undo: Set c1 to 1"


def test_no_key_changes_the_document_while_presenting(open_window):
    window = open_window("rain\n")
    enter(window.settings_bar.fractions["g"].number, "0.5")
    press(window, "F5")
    press(QApplication.focusWidget(), "Ctrl+Z")
    assert window.session.settings.g == 0.5
    press(QApplication.focusWidget(), "Esc")
    press(window, "Ctrl+Z")
    assert window.session.settings.g == 0.05


def test_the_status_bar_counts_errors_and_leads_to_them(open_window):
    window = open_window("rain\nbird(\n")
    assert window.status_bar.problems.text() == "1 error"
    window.show_panel("why")
    window.status_bar.problems.click()
    assert window.desk.in_sight("problems")


def test_problems_comes_forward_for_errors_in_a_file_but_not_while_typing(open_window, settle):
    assert open_window("rain\nbird(\n").desk.in_sight("problems")
    window = open_window("rain\n")
    QTest.keyClicks(window.show_panel("text").view, "bird(")
    settle(window.session)
    assert window.status_bar.problems.text() == "1 error"
    assert not window.desk.in_sight("problems")
