import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from kbedit.language import edits
from tests.gui.driving import LEFT, click, press


def in_sight(window):
    return {key for key in window.desk.specs if window.desk.in_sight(key)}


def tabs(window, area):
    return window.desk.page.areas[area].keys


def sizes(window):
    QTest.qWait(10)
    return {name: area.size().toTuple() for name, area in window.desk.page.areas.items()}


def drag_tab(window, area, goal):
    bar = window.desk.page.areas[area].tabs
    QTest.mousePress(bar, LEFT, pos=bar.tabRect(bar.currentIndex()).center())
    QTest.mouseRelease(bar, LEFT, pos=bar.mapFromGlobal(goal))


def test_each_view_is_a_key_away_and_shares_its_panels(open_window):
    window = open_window("rain\n")
    why = window.desk.panel("why")
    assert in_sight(window) == {"rules", "beliefs", "graph", "why"}
    press(window, "F8")
    assert in_sight(window) >= {"cases", "beliefs", "why"} and "graph" not in in_sight(window)
    assert window.menus.named["Data"].isChecked() and window.show_panel("why") is why
    assert not window.toolbar.isAncestorOf(QApplication.focusWidget())
    press(window, "F7")
    assert in_sight(window) == {"consult", "kept", "why"}
    press(window, "Ctrl+3")
    assert in_sight(window) == {"text", "beliefs", "graph", "why"}
    assert window.menus.named["Edit"].isChecked()


def test_consult_has_the_graph_below_only_where_it_can_be_read(open_window):
    window = open_window("rain\n")
    press(window, "F7")
    assert tabs(window, "main") == ["consult", "graph"]
    window.resize(1920, 1080)
    assert sizes(window)["lower"][1] > 400 and {"consult", "graph"} <= in_sight(window)


def test_the_graph_has_most_of_the_room(open_window):
    window = open_window("rain\n")
    (width, height), desk = sizes(window)["main"], window.desk
    assert width * height > 0.5 * desk.width() * desk.height()


def test_a_covered_panel_is_not_built_until_its_shortcut_is_pressed(open_window):
    window = open_window("rain\n")
    window.menus.named["Reset layout"].trigger()
    assert set(window.desk.panels) == {"rules", "beliefs", "graph", "why"}
    press(window, "Ctrl+2")
    assert QApplication.focusWidget().accessibleName() == "Facts"


def test_any_panel_fills_the_window_and_comes_back(open_window):
    window = open_window("rain\n")
    before = sizes(window)
    press(window, "Ctrl+7")
    press(window, "F11")
    assert in_sight(window) == {"why"} and sizes(window)["lower"][0] == window.width()
    click(window.desk.page.areas["lower"].fill)
    assert sizes(window) == before
    click(window.desk.page.areas["side"].fill)
    press(window, "Ctrl+6")
    assert sizes(window) == before and "beliefs" in in_sight(window)


def test_the_panels_keep_their_sizes_through_a_full_screen(open_window):
    window = open_window("rain\n")
    before = sizes(window)
    for key in ("F5", "F11", "Esc"):
        press(QApplication.focusWidget(), key)
    window.resize(900, 500)
    assert sizes(window) != before
    window.resize(1280, 720)
    assert sizes(window) == before


def test_each_view_remembers_its_own_layout_and_can_be_reset(open_window):
    first = open_window("rain\n")
    standard = sizes(first)
    first.desk.page.findChild(QSplitter).moveSplitter(600, 1)
    first.show_panel("why")
    side = first.desk.page.areas["side"]
    drag_tab(first, "lower", side.mapToGlobal(side.rect().center()))
    changed = sizes(first)
    first.close()
    second = open_window("rain\n")
    assert sizes(second) == changed != standard and "why" in tabs(second, "side")
    press(second, "F8")
    assert tabs(second, "lower side") == ["why"]
    press(second, "F6")
    second.menus.named["Reset layout"].trigger()
    assert sizes(second) == standard and "why" in tabs(second, "lower")


@pytest.mark.parametrize("typed", [False, True])
def test_model_has_a_tab_only_in_a_base_with_one(open_window, settle, typed):
    window = open_window(sample="sky_and_wind.kb")
    assert "model" in in_sight(window)
    press(window, "Ctrl+N")
    settle(window.session)
    assert tabs(window, "main") == ["graph", "grid"]
    if typed:
        window.session.edit(edits.add(window.session.document, "variable sky in {a, b}"), "Add")
    else:
        window.menus.named["Model"].trigger()
    assert tabs(window, "main") == ["graph", "grid", "model"]


def test_the_graph_dragged_out_leaves_the_rest_in_order_and_goes_back_when_closed(open_window):
    window = open_window("rain\n")
    before = sizes(window)
    drag_tab(window, "main", window.mapToGlobal(QPoint(200, 900)))
    floating = window.desk.panel("graph").window()
    assert floating is not window and in_sight(window) == {
        "rules",
        "beliefs",
        "graph",
        "grid",
        "why",
    }
    assert sizes(window)["lower side"] == before["lower side"]
    floating.close()
    assert window.desk.panel("graph").window() is window and sizes(window) == before


def test_a_floating_panel_is_remembered_and_keeps_off_the_other_pages(open_window):
    first = open_window("rain\n")
    beliefs = first.desk.float_panel("beliefs")
    press(first, "F5")
    assert not beliefs.isVisible()
    press(first.show_panel("present"), "Esc")
    assert beliefs.isVisible()
    press(first, "F5")
    first.close()
    second = open_window()
    beliefs = second.desk.floating["beliefs"]
    assert not beliefs.isVisible()
    press(second, "Ctrl+N")
    assert beliefs.isVisible() and second.desk.panel("beliefs").window() is beliefs
    assert beliefs.windowHandle().transientParent() is second.windowHandle()


def test_an_empty_area_never_fills_the_window(open_window):
    window = open_window("rain\n")
    window.desk.float_panel("beliefs")
    window.desk.toggle_filling("lower side")
    assert in_sight(window) == {"rules", "beliefs", "graph", "why"}


def test_one_key_goes_to_the_settings_and_tab_reaches_them_all(open_window):
    window = open_window("rain\n")
    press(window, "Ctrl+,")
    reached = []
    for _ in range(10):
        reached.append(QApplication.focusWidget().accessibleName())
        press(QApplication.focusWidget(), "Tab")
    assert [name for name in reached if "slider" not in name] == [
        *("g", "c1", "c2", "tag", "combine", "signs", "method")
    ]


def test_signs_can_be_made_independent_from_the_toolbar(open_window):
    window = open_window("rain\n")
    box = window.settings_bar.choices["signs"].box
    assert "overlapping" in box.accessibleDescription()
    press(box, "Down")
    assert "set signs = independent" in window.session.document.text
