"""Tweety stops flying, live: the whole product, by clicks and keys alone."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.panels.beliefs.listing import ATOM, RANGE, TAG, WAS
from kbedit.gui.panels.statements.listing import NAME, ON, WORDING
from kbedit.gui.panels.statements.listing import RANGE as RULE_RANGE
from tests.gui.driving import (
    atom,
    believed,
    click,
    click_cell,
    column,
    drag_slider,
    enter,
    name_next_file,
    press,
)


def near(low, high):
    return pytest.approx((low, high), abs=0.0005)


class Tour:
    def __init__(self, window, settle):
        self.window, self.session = window, window.session
        self.beliefs, self.rules, self.graph = map(window.show_panel, ("beliefs", "rules", "graph"))
        self.wait = lambda: settle(window.session)

    def listed(self, name, heading=RANGE):
        table = self.beliefs.table
        return column(table, heading)[column(table, ATOM).index(name)]

    def click_tool(self, name):
        action = self.window.menus.named[name]
        buttons = self.window.toolbar.findChildren(QToolButton)
        click(next(button for button in buttons if button.defaultAction() is action))
        self.wait()

    def type_setting(self, key, text):
        enter(self.window.settings_bar.fractions[key].number, text)
        self.wait()

    def edges(self, kind):
        picture = self.graph.view.picture
        return {
            (picture.nodes[source].title, picture.nodes[target].title)
            for (source, target), link in picture.links.items()
            if link.kind == kind
        }

    def goal_colour(self):
        picture = self.graph.view.picture
        return picture.shown(picture.diagram.goal)[1].fill


def test_the_ostrich_fact_is_one_click_away(open_window, settle):
    window = open_window(sample="tweety.kb")
    assert window.desk.in_sight("facts")
    facts = window.desk.panel("facts").table
    assert facts.isVisible()
    row = column(facts, WORDING).index("ostrich(Tweety)")
    click_cell(facts, row, ON)
    settle(window.session)
    assert believed(window.session, "flies(Tweety)") == near(0, 0.1611 * 0.97)


def test_tweety_stops_flying(open_window, settle, tmp_path, qtbot):
    tour = Tour(open_window(sample="tweety.kb"), settle)
    window, session = tour.window, tour.session
    text_at_start, beliefs_at_start = session.document.text, dict(session.beliefs)

    # [0.9, 0.98] meets 0.05 × 0.6 against, with conflict 0.027.
    assert session.chosen_atom == atom("flies(Tweety)")
    assert believed(session, "flies(Tweety)") == near(1 - 0.1 / 0.973, 0.98 * 0.97 / 0.973)

    tour.click_tool("Add fact")
    enter(window.findChild(FactForm).fact, "ostrich(Tweety)")
    tour.wait()
    # The Wilson interval of 0 of 20 ends at 0.1611.
    assert believed(session, "flies(Tweety)") == near(0, 0.1611 * 0.97)
    assert tour.listed("nests_high(Tweety)") == "unknown"
    assert tour.listed("nests_high(Tweety)", WAS) == "at least 72%"
    assert tour.listed("flies(Robin)") == "90 to 98%"
    assert tour.edges("overrides") == {("ostriches", "birds_fly")}
    assert tour.edges("overridden") == {("birds_fly", "flies(Tweety)")}

    song = column(tour.rules.table, NAME).index("song")
    assert tour.listed("sings(Robin)") == "48 to 85%"
    click_cell(tour.rules.table, song, WORDING)
    click(tour.rules.failure_button)
    tour.wait()
    assert believed(session, "sings(Robin)") == near(0.4537, 0.8281)  # Wilson, 14 of 21
    assert column(tour.rules.table, RULE_RANGE)[song] == "45 to 83%"

    drag_slider(window.settings_bar.fractions["g"].slider, 0.15, 0.1, 0.05)
    tour.wait()
    low, high = believed(session, "sings(Robin)")
    assert low < 0.4 < 0.87 < high

    tour.graph.back.trigger()  # choosing `song` showed it in the whole base
    tour.wait()
    colour = tour.goal_colour()
    QTest.keyClick(window.settings_bar.choices["tag"].box, Qt.Key.Key_Down)
    tour.wait()
    assert tour.beliefs.listing.headerData(TAG, Qt.Orientation.Horizontal) == "nil"
    assert tour.goal_colour() != colour

    assert not tour.edges("cut")
    tour.type_setting("c1", "0.05")
    assert tour.edges("cut") == {("moult", "flies(Tweety)")}
    tour.type_setting("c1", "0")
    assert not tour.edges("cut")
    tour.type_setting("c2", "0.5")
    press(window, "Ctrl+K")
    enter(window.focusWidget(), "flies(Tweety)")
    tour.wait()
    assert tour.edges("cut") == {("moult", "flies(Tweety)")}

    beliefs_at_end, steps = dict(session.beliefs), 7
    for _ in range(steps):
        tour.click_tool("Undo")
    assert (session.document.text, dict(session.beliefs)) == (text_at_start, beliefs_at_start)
    assert not window.isWindowModified()
    for _ in range(steps):
        tour.click_tool("Redo")

    press(window, "Ctrl+S")
    press(window, "Ctrl+N")
    tour.wait()
    assert not session.beliefs
    name_next_file(tmp_path / "tweety.kb")
    with qtbot.waitSignal(session.document_replaced):
        press(window, "Ctrl+O")
    tour.wait()
    assert dict(session.beliefs) == beliefs_at_end
