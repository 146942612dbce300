import threading
from itertools import combinations
from math import inf

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QToolTip

from kbedit.explain.graphs.colour_scale import ramp
from kbedit.gui.graph import arrangement
from kbedit.gui.graph.legend import Legend
from kbedit.gui.graph.nodes import handle_centre, switch_centre
from kbedit.gui.panels.graph import GraphPanel
from kbedit.gui.widgets.theme import LIGHT
from kbedit.language import edits
from kbedit.language.syntax.statements import Fact
from kbedit.resources import SAMPLES
from kbedit.workspace.cases import OpenCase
from tests.explain.bases import AWKWARD, BEACH_PARTY, DIAMONDS, TWEETY, WIDE
from tests.gui.driving import LEFT, atom, click, name_next_file, press

CAR = "".join(
    (SAMPLES / name).read_text("utf-8").replace("include", "# include")
    for name in ("car_faults/vocabulary.kb", "car_faults.kb")
)


class Driver:
    def __init__(self, panel, settle):
        self.panel, self.view, self.session = panel, panel.view, panel.session
        self._settle = settle

    def settle(self):
        self._settle(self.session)
        self.view.glide.setCurrentTime(self.view.glide.duration())
        self.view.playback.finish()

    def places(self):
        return {
            key: self.view.place_of(box.center()) for key, box in self.view.picture.boxes.items()
        }

    def order(self):
        shown = self.view.picture
        return [{shown.nodes[key].title for key in step.keys} for step in shown.wave.steps]

    def earlier(self):
        shown = self.view.picture
        return {node.title: was.figures for k, node in shown.nodes.items() if (was := shown.was(k))}

    def titles(self):
        return {node.title for node in self.view.picture.nodes.values()}

    def kinds(self):
        return [link.kind for link in self.view.picture.links.values()]

    def box(self, title):
        shown = self.view.picture
        return next(shown.boxes[k] for k, node in shown.nodes.items() if node.title == title)

    def place(self, title):
        return self.view.place_of(self.box(title).center())

    def colour(self, title):
        box = self.box(title)
        place = self.view.place_of(QPointF(box.left() + 6, box.center().y() + 4))
        return self.view.viewport().grab().toImage().pixelColor(place)

    def click(self, place):
        QTest.mouseClick(self.view.viewport(), LEFT, pos=place)
        self.settle()

    def double_click(self, title):
        place = self.place(title)
        QTest.mouseClick(self.view.viewport(), LEFT, pos=place)
        QTest.mouseDClick(self.view.viewport(), LEFT, pos=place)
        self.settle()

    def click_handle(self, title):
        self.click(self.view.place_of(handle_centre(self.box(title))))

    def button(self, text):
        toolbar = self.panel.toolbar
        click(toolbar.widgetForAction(next(a for a in toolbar.actions() if a.text() == text)))
        self.settle()

    def keys(self, *sequence):
        self.view.setFocus()
        for keys in sequence:
            press(self.view, keys)
            self.settle()

    def set(self, **values):
        self.session.edit(edits.set_values(self.session.document, **values), "Set")
        self.settle()


@pytest.fixture
def graph(qtbot, open_session, settle):
    panels = []  # or the collector could free one while it paints, once the test has returned

    def open_(text, goal=None):
        panels.append(panel := GraphPanel(open_session(text)))
        qtbot.addWidget(panel)
        panel.resize(900, 500)
        panel.session.choose_atom(goal and atom(goal))
        with qtbot.waitExposed(panel):
            panel.show()
        qtbot.wait(200)  # it is drawn again once its size has settled
        driver = Driver(panel, settle)
        driver.settle()
        return driver

    return open_


def test_an_empty_base_has_a_hint_until_it_has_a_fact(graph):
    g = graph("")
    assert "Double-click" in g.view.empty_hint and not g.panel.save.isEnabled()
    g.session.edit(edits.add(g.session.document, "rain"), "Add")
    g.settle()
    assert g.view.isVisible()
    assert g.titles() == {"rain"}


@pytest.mark.parametrize(
    ("tag", "value"),
    [("t", 0.1), ("nil", 0.2), ("unc", 0.7), ("mass", 0.3), ("poss", 0.8), ("poss-not", 0.9)],
)
def test_the_fill_and_the_legend_follow_the_tag(graph, tag, value):
    g = graph("a [0.1, 0.8]", "a")
    g.set(tag=tag)
    start, end = (QColor(colour).getRgb() for colour in ramp(tag, LIGHT))
    wanted = [a + (b - a) * value for a, b in zip(start, end, strict=True)]
    assert g.colour("a").getRgb() == pytest.approx(wanted, abs=1)
    assert g.panel.legend.legend.rows[0][0].startswith(f"{tag}: ")


WITH_NEST = TWEETY.replace("ostrich(Tweety)", "#off: ostrich(Tweety)") + (
    "nests: flies(?x) -> nests_high(?x) [0.8, 1]"
)


def test_a_revision_travels_in_the_order_of_inference_and_nothing_moves(graph):
    g = graph(WITH_NEST, "flies(Tweety)")
    places = g.places()
    g.click(g.view.place_of(switch_centre(g.box("ostrich(Tweety)"))))
    assert "#off" not in g.session.document.text
    assert g.order() == [
        {"ostrich(Tweety)"},
        {"kinds", "ostriches"},
        {"birds"},
        {"flies(Tweety)"},
        {"nests"},
        {"nests_high(Tweety)"},
    ]
    assert g.places() == places
    assert g.earlier() == {
        "ostrich(Tweety)": "off",
        "flies(Tweety)": "90 to 98%",
        "nests_high(Tweety)": "at least 72%",
    }
    assert 0 < g.view.playback.clock.duration() < 500
    g.session.undo()
    g.settle()
    assert g.places() == places and g.earlier()["flies(Tweety)"] == "at most 16%"


def test_a_new_rule_finds_room_among_the_nodes_that_were_there(graph):
    g = graph("a\nb\nfirst: a -> c [0.5, 1]\nthen: c -> d", "c")
    boxes = dict(g.view.picture.boxes)
    g.session.edit(edits.add(g.session.document, "second: b -> c [0.5, 1]"), "Add")
    g.settle()
    assert g.order() == [{"b"}, {"second"}, {"c"}, {"then"}, {"d"}]
    now = g.view.picture.boxes
    assert {key: now[key] for key in boxes} == boxes
    assert not any(now[a].intersects(now[b]) for a, b in combinations(now, 2))


def test_no_old_number_shows_as_current_at_any_moment(graph):
    g = graph("a\nr: a -> b 9 of 10\nb -> c", "b")
    entry = g.session.document.named("r")
    g.session.edit(edits.replace(g.session.document, entry, "r: a -> b 1 of 10"), "Edit")
    g.settle()
    shown, reached = g.view.picture, []
    for tenths in range(10 * len(shown.wave.steps) + 1):
        for key, current in shown.nodes.items():
            node, look = shown.shown(key, tenths / 10)
            assert node.figures == current.figures or (look.is_stale and look.was)
            if look.was and not look.is_stale and node.title not in reached:
                reached.append(node.title)
    assert reached == ["r", "b", "c"]


def test_a_drag_is_one_revision_from_where_it_began(graph, settle):
    g = graph("a\nr: a -> b 0 of 20", "b")
    for value in (0.1, 0.2, 0.3):
        g.session.edit(edits.set_values(g.session.document, g=value), "Drag", merge_key="slider")
        settle(g.session)
    assert g.view.playback.time == inf
    assert g.earlier() == {"r": "at most 16%", "b": "at most 16%"}


def test_a_revision_is_stepped_replayed_or_turned_off(graph):
    g = graph("a\nr: a -> b 0 of 20", "b")
    assert not g.panel.replay.isEnabled()
    g.set(g=0.5)
    playback, told = g.view.playback, []
    for _ in range(3):
        press(g.view, "S")
        playback.clock.setCurrentTime(playback.clock.duration())
        told.append(g.panel.title.text())
    assert told == [
        "Step 1 of 2: r is now at most 2%",
        "Step 2 of 2: b is now at most 2%",
        "Support of b",
    ]
    g.panel.animate.trigger()
    g.session.undo()
    g._settle(g.session)
    assert playback.time == inf and g.earlier()["b"] == "at most 2%"
    press(g.view, "R")
    assert playback.time < 2


def test_a_belief_chosen_after_an_edit_still_shows_what_it_was(graph):
    g = graph("a\nr: a -> b 0 of 20\nother", "other")
    g.set(g=0.5)
    g.session.choose_atom(atom("b"))
    g.settle()
    assert g.earlier() == {"b": "at most 16%"}


def test_an_open_case_s_fact_has_no_tick(graph):
    g = graph("a\na & b -> c", "c")
    g.session.open_case(OpenCase("Answers", (Fact(atom("b")),)))
    g.settle()
    ticked = [name for name in "ab" if g.view.picture.switch_at(switch_centre(g.box(name)))]
    assert ticked == ["a"]


def test_backward_chaining_has_no_consequences(graph):
    g = graph(WITH_NEST, "flies(Tweety)")
    assert "nests" in g.titles()
    g.session.set_backward(True)
    g.settle()
    assert "nests" not in g.titles()


def test_a_large_base_is_a_legible_map_that_leads_to_the_grid(graph, qtbot):
    g = graph(CAR)
    assert {"Key lamp flashing", "immobiliser"} < g.titles()
    assert g.view.zoom > 0.7 * g.view.natural_zoom
    with qtbot.waitSignal(g.session.panel_requested) as asked:
        g.double_click("immobiliser")
    assert asked.args == ["grid"]
    assert str(g.session.chosen_statement) == "base fault(?c, immobiliser) 100 of 2000"


def test_a_rule_chosen_elsewhere_is_brought_into_the_map_and_marked(graph):
    g = graph(CAR)
    weak = next(e for e in g.session.document if 'flat battery") 33 of 343' in e.text)
    assert weak.statement not in {node.statement for node in g.view.picture.nodes.values()}
    g.session.choose_entry(weak)
    g.settle()
    assert (g.view.selected.title, g.view.selected.statement) == ("Battery not low", weak.statement)


def test_a_chosen_rule_that_has_no_part_in_the_conclusion_is_shown_in_the_whole_base(graph):
    g = graph(TWEETY + "swimmers: fish(?x) -> swims(?x)", "flies(Tweety)")
    for name, title in [("kinds", "Support of flies(Tweety)"), ("swimmers", "The whole base")]:
        g.session.choose_entry(g.session.document.named(name))
        g.settle()
        assert (g.view.selected.title, g.panel.title.text()) == (name, title)
    g.button("Back")
    assert "flies(Tweety)" in g.titles()


def test_handles_collapse_and_expand(graph):
    g = graph(TWEETY, "flies(Tweety)")
    assert "kinds" in g.titles()
    g.click_handle("bird(Tweety)")
    assert "kinds" not in g.titles()
    g.click_handle("bird(Tweety)")
    assert "kinds" in g.titles()


def test_it_opens_only_as_deep_as_is_legible(graph):
    g = graph(DIAMONDS, "d40")
    assert "l39" in g.titles()
    assert g.view.zoom >= 0.65 * g.view.natural_zoom
    assert all(g.view.box.viewRect().contains(box) for box in g.view.picture.boxes.values())


def test_a_group_opens_a_page_at_a_time(graph):
    g = graph(WIDE[: WIDE.index("s(40)")], "goal")
    g.double_click("36 more")
    assert "24 more" in g.titles()


def test_a_click_chooses_a_rule(graph):
    g = graph(TWEETY, "flies(Tweety)")
    g.click(g.place("ostriches"))
    assert g.session.chosen_statement.name == "ostriches"


def test_the_keys_walk_open_and_go_back(graph):
    g = graph("a\nfirst: a -> b\nsecond: b -> c", "c")
    g.keys("Left", "Left", "Left")
    assert g.view.selected.title == "b"
    g.keys("Space")
    assert g.titles() == {"b", "second", "c"}
    g.keys("Return")
    assert g.session.chosen_atom == atom("b")
    g.keys("Backspace")
    assert g.session.chosen_atom == atom("c")


def test_a_pan_or_zoom_survives_an_edit_until_fit(graph):
    g = graph(TWEETY, "flies(Tweety)")
    fitted, zoom, viewport = g.place("birds"), g.view.zoom, g.view.viewport()
    QTest.mousePress(viewport, LEFT, pos=QPoint(10, 10))
    for step in (30, 70):
        QTest.qWait(20)  # pyqtgraph drops moves that come faster than this
        QTest.mouseMove(viewport, QPoint(step, 10))
    QTest.mouseRelease(viewport, LEFT, pos=QPoint(70, 10))
    assert g.place("birds").x() - fitted.x() == pytest.approx(60, abs=2)
    spot, turn = QPointF(200, 200), QPoint(0, 240)
    wheel = QWheelEvent(
        spot,
        viewport.mapToGlobal(spot),
        QPoint(),
        turn,
        Qt.NoButton,
        Qt.NoModifier,
        Qt.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(viewport, wheel)
    assert g.view.zoom > 1.2 * zoom
    moved = g.place("birds")
    g.set(g=0.2)
    assert g.place("birds") == moved
    g.button("Fit")
    assert g.place("birds") == fitted


def test_cuts_show_when_c2_is_lowered_and_follow_the_chaining(graph):
    g = graph(BEACH_PARTY, "success")
    assert not g.panel.note.isVisible()
    g.session.set_backward(True)
    g.set(c2=0)
    assert g.kinds().count("cut") == 2
    assert "backward chaining" in g.panel.note.text()
    assert "cut off" in g.panel.legend.accessibleDescription()
    g.session.set_backward(False)
    g.settle()
    assert (g.kinds().count("cut"), g.panel.note.isVisible()) == (0, False)
    g.set(c2=1, c1=0.05)
    assert g.kinds().count("cut") == 1 and "forward chaining" in g.panel.note.text()


def test_the_whole_base_leads_back_to_a_conclusion(graph):
    g = graph(TWEETY, "flies(Tweety)")
    g.button("Whole base")
    assert {"bird", "flies", "injured", "ostriches"} < g.titles()
    g.double_click("flies")
    assert "flies(Tweety)" in g.titles()


def test_a_click_on_a_node_too_small_to_read_zooms_in(graph):
    g = graph(DIAMONDS[: DIAMONDS.index("d9 ->")])
    g.panel.every_rule.trigger()
    g.settle()
    assert "zoom in" in g.panel.note.text()
    g.click(g.place("d5"))
    assert g.view.zoom > 0.7 * g.view.natural_zoom
    assert g.view.box.viewRect().contains(g.box("d5"))


def test_a_large_graph_is_laid_out_off_the_windows_thread(graph, monkeypatch):
    threads, lay_out = {}, arrangement.layered_layout

    def watched(nodes, *args, **options):
        threads[len(nodes)] = threading.current_thread()
        return lay_out(nodes, *args, **options)

    monkeypatch.setattr(arrangement, "layered_layout", watched)
    g = graph("".join(f"step{n} -> step{n + 1}\n" for n in range(45)))
    g.panel.every_rule.trigger()
    g.settle()
    assert len(g.view.picture.nodes) == 91
    assert threads[91] is not threading.main_thread()


def test_the_legend_leaves_no_entry_alone_on_a_row(graph):
    shown = graph(TWEETY, "flies(Tweety)").view.picture
    for width in range(400, 900, 20):
        assert min(map(len, Legend(shown, width).rows)) > 1


def test_a_tooltip_gives_the_working_as_plain_text(graph):
    g = graph(AWKWARD, "goal")
    place = g.place(next(title for title in g.titles() if "→" in title))
    viewport = g.view.viewport()
    QApplication.sendEvent(viewport, QHelpEvent(QEvent.ToolTip, place, viewport.mapToGlobal(place)))
    assert "Evidence for: 0.5." in QToolTip.text()
    assert "&lt;b&gt;a" in QToolTip.text()
    assert "<b>" not in QToolTip.text()


def test_the_menu_switches_a_rule_off(graph):
    g = graph(TWEETY, "flies(Tweety)")
    place = g.place("ostriches")
    QApplication.sendEvent(
        g.view.viewport(), QContextMenuEvent(QContextMenuEvent.Mouse, place, place)
    )
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == "Switch Off")
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    g.settle()
    assert "#off: ostriches" in g.session.document.text
    assert "overrides" not in g.kinds()


def test_a_larger_font_gives_larger_type(graph):
    g = graph("a", "a")
    zoom, font = g.view.zoom, g.panel.font()
    font.setPointSizeF(2 * font.pointSizeF())
    g.panel.setFont(font)
    g.settle()
    assert g.view.zoom == pytest.approx(2 * zoom, rel=0.1)


def export_as(g, path):
    name_next_file(path)
    g.button("Export")


@pytest.mark.parametrize(
    ("name", "written", "start"), [("a", "a.svg", b"<svg"), ("a.pdf", "a.pdf", b"%PDF")]
)
def test_export(graph, tmp_path, name, written, start):
    export_as(graph(TWEETY, "flies(Tweety)"), tmp_path / name)
    assert (tmp_path / written).read_bytes().startswith(start)


def test_export_refuses_an_unknown_kind_of_file(graph, tmp_path):
    g = graph(TWEETY, "flies(Tweety)")
    export_as(g, tmp_path / "a.jpg")
    assert "must end in one of" in g.panel.findChild(QMessageBox).text()
    assert not (tmp_path / "a.jpg").exists()
