from dataclasses import asdict

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabBar, QTextBrowser

from kbedit.belief.ranges import TAGS
from kbedit.gui.app.preferences import chosen_theme
from kbedit.gui.views.registry import PANELS
from kbedit.gui.widgets.theme import DARK, LIGHT
from tests.gui.driving import LEFT, believed, drag_slider, enter, press

DOCKED = [spec.key for spec in PANELS if spec.place != "stage"]


@pytest.mark.parametrize("sample", ["car_faults.kb", "sky_and_wind.kb"])
def test_every_panel_fits_1280_by_720(open_window, settle, sample):
    window = open_window(sample=sample)
    for key in DOCKED:
        assert window.show_panel(key).isVisible()
        settle(window.session)
    assert window.size().toTuple() == (1280, 720)
    assert window.settings_bar.isVisible()


def test_a_covered_panel_is_not_built_until_its_shortcut_is_pressed(open_window):
    window = open_window("rain\n")
    holder = window.workspace.docks["facts"].widget()
    assert holder.layout().isEmpty()
    press(window, "Ctrl+2")
    assert QApplication.focusWidget().accessibleName() == "Facts"


def tab_bars(window):
    bars = [bar for bar in window.workspace.findChildren(QTabBar) if bar.isVisible()]
    return sorted(bar.tabText(0) for bar in bars if bar.count())


def test_the_layout_is_remembered_and_can_be_reset(open_window):
    first = open_window("rain\n")
    first.workspace.docks["beliefs"].close()
    first.close()
    second = open_window("rain\n")
    assert not second.workspace.docks["beliefs"].isVisible()
    assert tab_bars(second) == ["Rules", "Support graph", "Why"]
    second.menus.named["Reset layout"].trigger()
    QApplication.processEvents()
    assert second.workspace.docks["beliefs"].isVisible()
    assert tab_bars(second) == ["Rules", "Support graph", "Why"]


def test_resetting_the_layout_starts_no_work_in_covered_panels(open_window):
    window = open_window("rain\n")
    window.menus.named["Reset layout"].trigger()
    QApplication.processEvents()
    assert window.workspace.docks["derived"].widget().layout().isEmpty()


def test_a_floating_panel_is_remembered_and_keeps_off_the_other_pages(open_window):
    first = open_window("rain\n")
    beliefs = first.workspace.docks["beliefs"]
    beliefs.setFloating(True)
    press(first, "F5")
    assert not beliefs.isVisible()
    press(first.show_panel("present"), "Esc")
    assert beliefs.isVisible()
    press(first, "F5")
    first.close()
    second = open_window()
    beliefs = second.workspace.docks["beliefs"]
    assert not beliefs.isVisible()
    press(second, "Ctrl+N")
    assert beliefs.isVisible() and beliefs.isFloating() and beliefs.panel.updatesEnabled()
    assert beliefs.windowHandle().transientParent() is second.windowHandle()


def drag_across_the_screen(handle, start, goal):
    start = handle.mapToGlobal(start)
    QTest.mousePress(handle, LEFT, pos=handle.mapFromGlobal(start))
    for step in range(1, 11):
        QTest.mouseMove(handle, handle.mapFromGlobal(start + (goal - start) * step / 10))
        QTest.qWait(5)
    QTest.mouseRelease(handle, LEFT, pos=handle.mapFromGlobal(goal))
    QTest.qWait(20)


def test_a_tab_tears_off_and_a_floating_panel_dropped_on_it_stays_apart(open_window):
    window = open_window("rain\n")
    rules, beliefs = window.workspace.docks["rules"], window.workspace.docks["beliefs"]
    bars = window.workspace.findChildren(QTabBar)
    (bar,) = [bar for bar in bars if bar.isVisible() and bar.tabText(0) == "Rules"]
    drag_across_the_screen(bar, bar.tabRect(0).center(), window.mapToGlobal(QPoint(200, 900)))
    assert rules.isWindow()
    beliefs.setFloating(True)
    drag_across_the_screen(beliefs, QPoint(100, 10), rules.geometry().center())
    assert rules.isWindow() and beliefs.isWindow()
    assert beliefs.geometry().intersects(rules.geometry())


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
    inks = ["text", "muted", "accent", "error", "warning", "success"]
    for ink in [*inks, "keyword", "variable", "number", "string"]:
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
    assert window.workspace.docks["problems"].in_sight


def test_problems_comes_forward_for_errors_in_a_file_but_not_while_typing(open_window, settle):
    assert open_window("rain\nbird(\n").workspace.docks["problems"].in_sight
    window = open_window("rain\n")
    QTest.keyClicks(window.show_panel("text").view, "bird(")
    settle(window.session)
    assert window.status_bar.problems.text() == "1 error"
    assert not window.workspace.docks["problems"].in_sight
