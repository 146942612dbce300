"""Writing in the graph, with the pointer and the keys, in the real window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kbedit.gui.forms.rule_form import RuleForm
from kbedit.gui.graph.line_editor import LineEditor
from tests.gui.driving import LEFT, atom, believed, enter, press


class Hand:
    def __init__(self, window, settle):
        self.window, self.session = window, window.session
        self.view, self._settle = window.show_panel("graph").view, settle
        self.settle()

    def settle(self):
        self._settle(self.session)
        self.view.glide.setCurrentTime(self.view.glide.duration())
        self.view.playback.finish()

    @property
    def lines(self):
        return self.session.document.text.splitlines()

    @property
    def editor(self):
        return next((e for e in self.view.findChildren(LineEditor) if e.isVisible()), None)

    def place(self, title):
        """Of the node with that title, or with None of the background."""
        picture = self.view.picture
        if title is None:
            return QPoint(4, 4)
        key = next(key for key, node in picture.nodes.items() if node.title == title)
        return self.view.place_of(picture.boxes[key].center())

    def click(self, title):
        QTest.mouseClick(self.view.viewport(), LEFT, pos=self.place(title))
        self.settle()

    def double_click(self, title):
        self.click(title)
        QTest.mouseDClick(self.view.viewport(), LEFT, pos=self.place(title))

    def type(self, text):
        enter(self.editor.line, text)
        self.settle()

    def write(self, title, text):
        self.double_click(title)
        self.type(text)

    def drag(self, source, target):
        start, end, viewport = self.place(source), self.place(target), self.view.viewport()
        QTest.mousePress(viewport, LEFT, pos=start)
        QTest.mouseMove(viewport, (start + end) / 2)
        QTest.mouseMove(viewport, end)
        QTest.mouseRelease(viewport, LEFT, pos=end)
        self.settle()

    def choose(self, words):
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text().split(":")[0] == words)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.settle()

    def link(self, source, target, words):
        self.drag(source, target)
        self.choose(words)

    def right_click(self, title):
        place = self.place(title)
        event = QContextMenuEvent(QContextMenuEvent.Mouse, place, self.view.mapToGlobal(place))
        QApplication.sendEvent(self.view.viewport(), event)

    def key(self, keys):
        self.view.setFocus()
        press(self.view, keys)
        self.settle()


@pytest.fixture
def hand(open_window, settle):
    return lambda text: Hand(open_window(text), settle)


def test_tweety_s_base_is_drawn_in_an_empty_window(hand):
    h = hand("")
    for text in (
        "Tweety is a bird",
        "flies",
        "ostrich",
        "moulting(Tweety) [0.05, 1]",
        "bird(Robin)",
    ):
        h.write(None, text)
    h.link("bird", "flies", "Usually")
    h.write("bird → flies", "bird(?x) -> flies(?x) [0.9, 0.98]")
    h.link("ostrich", "bird", "Always")
    h.link("ostrich", "flies", "Usually not")
    h.write("ostrich → not flies", "ostrich(?x) -> flies(?x) 0 of 20")
    h.link("moulting", "flies", "Usually not")
    for premise, conclusion in [("flies", "nests_high"), ("bird", "sings")]:
        h.drag(premise, None)
        h.type(conclusion)
        h.choose("Usually")
    assert believed(h.session, "flies(Robin)") == pytest.approx((0.9, 0.98))
    h.double_click("ostrich")
    QTest.keyClicks(h.editor.line, "Tweety)")
    h.type(h.editor.line.text())
    assert h.lines == [
        "bird(Tweety)",
        "moulting(Tweety) [0.05, 1]",
        "bird(Robin)",
        "bird(?x) -> flies(?x) [0.9, 0.98]",
        "ostrich(?x) -> bird(?x)",
        "ostrich(?x) -> flies(?x) 0 of 20",
        "moulting(?x) -> not flies(?x) [0.9, 1]",
        "flies(?x) -> nests_high(?x) [0.9, 1]",
        "bird(?x) -> sings(?x) [0.9, 1]",
        "ostrich(Tweety)",
    ]
    assert believed(h.session, "flies(Tweety)")[1] < 0.17
    assert not any(node.is_outline for node in h.view.picture.nodes.values())


NIXON = """quaker(Nixon)
republican(Nixon)
drafted(Nixon)
quaker(?p) -> pacifist(?p) [0.9, 1]  # as a rule
hawk: republican(?x) -> not pacifist(?x) [0.9, 1]
"""


def test_a_rule_overrides_another_and_takes_an_exception_each_in_one_step(hand):
    h = hand(NIXON)
    h.session.choose_atom(atom("pacifist(Nixon)"))
    h.settle()
    h.drag("hawk", "quaker → pacifist")
    assert believed(h.session, "pacifist(Nixon)") == pytest.approx((0, 0.1))
    assert not h.view.picture.diagram.is_map
    h.drag("quaker_pacifist", "hawk")
    h.link("republican(Nixon)", "quaker_pacifist", "Unless")
    assert h.lines[3:] == [
        "quaker_pacifist: quaker(?p) -> pacifist(?p) unless republican(?p) [0.9, 1]  # as a rule",
        "hawk: republican(?x) -> not pacifist(?x) [0.9, 1]",
        "quaker_pacifist overrides hawk",
    ]
    for _ in range(3):
        h.session.undo()
    assert h.session.document.text == NIXON


def test_the_keys_and_the_menu_log_a_trial_edit_and_delete(hand):
    h = hand(NIXON)
    h.click("hawk")
    h.key("N")
    assert h.lines[-1].startswith("trial hawk failure")
    h.key("Del")
    assert h.lines == NIXON.splitlines()[:-1]
    h.right_click("quaker → pacifist")
    h.choose("Edit in a Form…")
    assert h.window.findChild(RuleForm).premises.text() == "quaker(?p)"


def test_a_faulty_line_stays_open_with_its_fault_and_changes_nothing(hand):
    h = hand(NIXON)
    h.write("hawk", "republican(?x) -> pacifist(?y)")
    assert "?y" in h.editor.fault.text()
    QTest.keyClick(h.editor.line, Qt.Key.Key_Escape)
    assert h.editor is None and h.session.document.text == NIXON


def test_a_link_to_an_attribute_opens_the_form_and_a_name_in_no_rule_can_be_rubbed_out(hand):
    h = hand(base := "goal fault(?c, {battery, fuel})\nlow(?c) -> fault(?c, battery)\n")
    h.write(None, "dim")
    h.drag("dim", "Fault")
    form = h.window.findChild(RuleForm)
    assert (form.premises.text(), form.conclusions.text()) == ("dim(?c)", "fault(?c, ?value)")
    form.reject()
    h.click("dim")
    h.key("Del")
    assert {node.title for node in h.view.picture.nodes.values() if node.kind != "rule"} == {
        "low",
        "Fault",
    }
    assert h.session.document.text == base
