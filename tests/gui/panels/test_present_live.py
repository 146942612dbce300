"""The lecture as the back row sees it, and as questions from the floor change it."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import kbedit
from kbedit.gui.views.start_page import sample_titles
from kbedit.language.document.document import Document
from kbedit.resources import SAMPLES
from tests.gui.driving import (
    LEFT,
    answer_next_question,
    believed,
    click,
    dismiss_message,
    in_next_dialog,
    name_next_file,
    press,
)
from tests.gui.graph.test_writing import Hand
from tests.gui.panels.test_present import DEMPSTER, FLIES, RUMOUR, Lecturer, near, present

__all__ = ["present"]


class HandOnStage(Hand):
    def __init__(self, p):
        self.window, self.session, self.view, self._settle = p.window, p.stage, p.view, p._settle


def verdict(p):
    return p.panel.graph.verdict.accessibleDescription().split(" | ")


def pixels(p):
    return p.panel.heading.grab().toImage(), p.panel.graph.grab().toImage()


def save_copy(p, path):
    name_next_file(path)
    p.click(p.panel.keep)
    return path.read_bytes().decode()


def test_the_verdict_follows_the_ring_and_was_compares_like_with_like(present):
    p = present()
    p.go_to(RUMOUR)
    p.press(Qt.Key_Right)
    assert verdict(p) == [FLIES, "at most 16%", "probably not", "was 36 to 49%"]
    assert p.marks("ostriches") == ["wins"]
    p.go_to(9)
    for _ in range(9, DEMPSTER):  # c1, c2, g and Dempster's rule, each for its own slide
        p.press(Qt.Key_Right)
        assert verdict(p)[-1] == "was 1 to 18%"
    p.press(Qt.Key_Right)
    assert verdict(p) == [FLIES, "1 to 18%", "probably not"]
    HandOnStage(p).click("bird(Tweety)")
    assert verdict(p) == ["bird(Tweety)", "100%", "certainly"]


def test_a_fact_and_a_rule_from_the_floor_are_drawn_and_reset_restores_every_pixel(present):
    p = present()
    h = HandOnStage(p)
    p.go_to(RUMOUR)
    p.press(Qt.Key_Right)
    written, width = pixels(p), p.view.picture.bounds.width()
    QTest.mouseClick(p.panel.settings_bar.chaining.buttons["Backward"], LEFT)
    p.settle()
    p.click(p.panel.reset)
    assert pixels(p) == written
    h.write(None, "bird(Robin)")
    assert p.node(
        "flies(Robin)"
    ).figures == "90 to 98%" and p.view.picture.bounds.width() == pytest.approx(width)
    p.click(p.panel.add_rule)
    form = QApplication.activeModalWidget()
    form.fill_in(*Document("penguin(?x) -> not flies(?x)").statements())
    form.accept()
    p.window.activateWindow()
    p.settle()
    rule, links = p.key("penguin → not flies"), p.view.picture.links
    assert (p.key("penguin(Tweety)"), rule) in links and (rule, p.key(FLIES)) in links
    h.write(None, "swims")
    h.click("flies(Robin)")
    p.view.zoom_in()
    assert pixels(p) != written
    p.click(p.panel.reset)
    assert pixels(p) == written


def test_tweety_s_base_is_drawn_on_a_blank_slide_and_saved(present, tmp_path):
    p = present("")
    h = HandOnStage(p)
    h.write(None, "bird(Tweety)")
    h.drag("bird(Tweety)", None)
    h.type("flies")
    h.choose("Usually")
    h.write("bird → flies", "bird(?x) -> flies(?x) [0.9, 0.98]")
    assert verdict(p)[:3] == [FLIES, "90 to 98%", "probably"]
    h.write(None, "ostrich")
    h.link("ostrich", "bird(Tweety)", "Always")
    h.link("ostrich(Tweety)", FLIES, "Usually not")
    h.write("ostrich → not flies", "ostrich(?x) -> flies(?x) 0 of 20")
    h.drag(FLIES, None)
    h.type("nests_high")
    h.choose("Usually")
    h.write(None, "ostrich(Tweety)")
    assert verdict(p)[:3] == [FLIES, "at most 16%", "probably not"]
    assert save_copy(p, tmp_path / "drawn.kb").splitlines() == [
        "# From the floor.",
        "bird(Tweety)",
        "bird(?x) -> flies(?x) [0.9, 0.98]",
        "ostrich(?x) -> bird(?x)",
        "ostrich(?x) -> flies(?x) 0 of 20",
        "flies(?x) -> nests_high(?x) [0.9, 1]",
        "ostrich(Tweety)",
    ]
    assert p.window.session.document.text == ""


def test_a_copy_keeps_every_other_line_as_it_was(present, tmp_path):
    text = "# One\r\na  # seen\r\nb [0.6, 1]\r\n\r\n#off: set g = 0.5\r\nc\r\nexpect c [1, 1]"
    p = present(text)
    h = HandOnStage(p)
    p.tick("a")
    h.write("b", "b [0.3, 1]")
    h.write(None, "d")
    h.write(None, "e [0.5, 1]")
    p.panel.settings_bar.fractions["c1"].number.setValue(0.1)
    p.go_to(2)
    p.panel.settings_bar.fractions["g"].number.setValue(0.2)
    changed = text.replace("a  #", "#off: a  #").replace("0.6", "0.3")
    floor = "\r\n\r\n# From the floor.\r\ne [0.5, 1]\r\nset c1 = 0.1"
    assert save_copy(p, tmp_path / "copy.kb") == changed + floor


def test_the_copy_of_several_files_stands_alone_and_replaces_none(present, tmp_path, monkeypatch):
    (tmp_path / "rules.kb").write_text("# Rules\nset g = 0.2\nr: a -> b [0.9, 1]")
    p = present('include "rules.kb"\na\n')
    HandOnStage(p).write("r", "r: a -> b [0.7, 1]")
    (tmp_path / "away").mkdir()
    save_copy(p, tmp_path / "away" / "copy.kb")
    copy = kbedit.load(tmp_path / "away" / "copy.kb")
    assert copy.belief("b").range == near(0.7, 1) and copy.document.settings.g == 0.2
    rules = tmp_path / "rules.kb"
    monkeypatch.setattr("kbedit.gui.panels.present.panel.ask_where", lambda *_: rules)
    p.click(p.panel.keep)
    assert "was not written" in dismiss_message(p.window) and "0.9" in rules.read_text()


def test_live_changes_are_not_lost_without_a_question(present, tmp_path):
    p = present("a\n")
    HandOnStage(p).write(None, "bird(Robin)")
    answer_next_question("Cancel")
    assert not p.window.close()
    p.press(Qt.Key_Escape)
    answer_next_question("Cancel")
    p.window.files.new()
    assert p.window.session.document.text == "a\n"

    def save(box):
        name_next_file(tmp_path / "copy.kb")
        click(box.button(QMessageBox.StandardButton.Save))

    in_next_dialog(save)
    p.window.files.new()
    assert (tmp_path / "copy.kb").read_text() == "a\n\n# From the floor.\nbird(Robin)\n"
    assert p.window.session.document.text == "" and p.window.close()


def test_there_is_no_question_when_no_statement_would_be_lost(present, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("kbedit.gui.panels.present.panel.ask", lambda *_: asked.append(1))
    p = present("a\n")
    p.panel.settings_bar.fractions["g"].number.setValue(0.2)
    p.tick("a")
    assert not p.window.files.may_discard()
    p.tick("a")
    assert p.window.files.may_discard()
    HandOnStage(p).write(None, "bird(Robin)")
    save_copy(p, tmp_path / "copy.kb")
    assert p.window.files.may_discard() and len(asked) == 1


@pytest.mark.parametrize(("key", "view"), [("F6", "edit"), ("F7", "consult"), ("F8", "data")])
def test_the_key_of_a_view_leaves_the_lecture_even_in_full_screen(present, key, view):
    p = present("a\n")
    p.press(Qt.Key_F11)
    press(p.window, key)
    assert p.window.desk.isVisible() and p.window.desk.view == view
    assert not p.window.isFullScreen() and p.window.menuBar().isVisible()


def test_a_line_that_comes_in_switched_off_has_its_switch(open_window, settle):
    p = Lecturer(open_window(sample="nixon.kb"), settle)
    switch = p.panel.heading.switches[0]
    assert not switch.isVisible()
    p.go_to(5)
    assert switch.text() == "republicans overrides quakers" and not switch.isChecked()
    QTest.mouseClick(switch, LEFT, pos=QPoint(5, switch.height() // 2))
    p.settle()
    assert believed(p.stage, "pacifist(Nixon)") == near(0, 0.1)
    p.press(Qt.Key_Backspace)
    assert verdict(p)[1:] == ["47 to 53%", "in dispute"] and not switch.isChecked()


def test_in_full_screen_the_controls_fade_until_the_pointer_moves(present, qtbot):
    p = present("a\n\nb")
    fader, faded = p.panel.fader, (p.panel.controls, p.panel.settings_bar, p.panel.graph.legend)
    fader.rest.setInterval(1)
    fader.fading.setDuration(1)

    def colours():
        image = p.window.grab().toImage()
        rows = [(w, w.mapTo(p.window, QPoint(0, w.height() // 2))) for w in faded]
        return [len({image.pixel(x, at.y()) for x in range(9, w.width())}) for w, at in rows]

    QTest.qWait(30)
    assert min(colours()) > 1
    p.press(Qt.Key_F11)
    qtbot.waitUntil(lambda: colours() == [1, 1, 1])
    fader.rest.setInterval(10_000)
    p.press(Qt.Key_Right)
    assert colours() == [1, 1, 1]
    QTest.mouseMove(p.window.windowHandle(), QPoint(200, 200))
    assert min(colours()) > 1


def test_each_slide_on_bayes_rule_shows_what_counting_people_gives(open_window, settle):
    assert SAMPLES / "bayes_lecture.kb" in sample_titles()
    p = Lecturer(open_window(sample="bayes_lecture.kb"), settle)
    # Of 10,000 people, 100 are ill and 9,900 are well.
    one_test = 90 / (90 + 495)
    two_tests = 72 / (72 + 9.9)
    after_a_jab = 72 / (72 + 9_900 * 0.9 * 0.02)
    assert after_a_jab == pytest.approx(80 / (80 + 198))  # as if there had been no blood test
    for chance in (0.01, 0.01, one_test, one_test, two_tests, two_tests, after_a_jab):
        p.press(Qt.Key_Right)
        assert believed(p.stage, "disease") == pytest.approx((chance, chance))
    assert verdict(p) == ["Ann is ill", "29%", "probably not", "was 88%"]
    assert p.node("Ann is well → Scan positive").figures == "2%"
