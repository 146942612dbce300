import re

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from kbedit.explain.graphs.lecture_graph import subject_keys
from kbedit.gui.graph.nodes import switch_centre
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.reasoning.reasoner import Reasoner
from kbedit.resources import SAMPLES
from kbedit.workspace.cases import OpenCase, opened
from kbedit.workspace.slides import diagrams_of, slides_of
from tests.gui.driving import LEFT, atom, believed, click, enter, name_next_file

FLIES = "flies(Tweety)"
RUMOUR, KEEPER, C1, C2, G, DEMPSTER = 5, 6, 10, 11, 12, 13


def near(*ends):
    return pytest.approx(ends, abs=5e-4)


class Lecturer:
    def __init__(self, window, settle):
        self.window, self._settle = window, settle
        QTest.keyClick(window, Qt.Key_F5)
        self.panel = window.show_panel("present")
        self.stage, self.view = self.panel.stage, self.panel.graph.view
        QTest.qWait(200)  # it is drawn again once its size has settled
        self.settle()

    def settle(self):
        self._settle(self.stage)
        self.view.glide.setCurrentTime(self.view.glide.duration())
        self.view.playback.finish()

    def press(self, *keys, modifier=Qt.NoModifier):
        for key in keys:
            QTest.keyClick(QApplication.focusWidget(), key, modifier)
        self.settle()

    def click(self, action):
        click(self.panel.controls.buttons[action])
        self.settle()

    def go_to(self, number):
        click(self.panel.place)
        menu = QApplication.activePopupWidget()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[number - 1]).center())
        self.window.activateWindow()
        self.settle()

    def key(self, title):
        return next(key for key, node in self.view.picture.nodes.items() if node.title == title)

    def node(self, title):
        return self.view.picture.nodes[self.key(title)]

    def marks(self, title):
        return [mark.text for mark in self.node(title).marks]

    def tick(self, title):
        place = self.view.place_of(switch_centre(self.view.picture.boxes[self.key(title)]))
        QTest.mouseClick(self.view.viewport(), LEFT, pos=place)
        self.settle()

    def drag(self, title, *shares):
        bar, viewport = self.view.picture.bar(self.key(title)), self.view.viewport()
        points = (QPointF(bar.left() + share * bar.width(), bar.center().y()) for share in shares)
        first, *rest = map(self.view.place_of, points)
        QTest.mousePress(viewport, LEFT, pos=first)
        for place in rest:
            QTest.mouseMove(viewport, place)
            self._settle(self.stage)
        QTest.mouseRelease(viewport, LEFT, pos=rest[-1])
        self.settle()

    def places(self):
        boxes = self.view.picture.boxes
        return {key: self.view.place_of(box.center()) for key, box in boxes.items()}


@pytest.fixture
def present(open_window, settle):
    def start(text=None, size=None):
        window = open_window(text, sample="tweety_lecture.kb" if text is None else None)
        if size:
            window.resize(*size)
        return Lecturer(window, settle)

    return start


def test_arrow_keys_bring_slides_in_and_out(present):
    p = present()
    assert p.panel.heading.slide.caption.startswith("Tweety, the lecture")
    assert all(node.is_outline for node in p.view.picture.nodes.values())
    p.press(Qt.Key_Right)
    assert p.node(FLIES).figures == "90 to 98%" and p.node("nests").is_outline
    p.press(*[Qt.Key_Right] * 4)
    assert believed(p.stage, FLIES) == near(0, 0.1611)
    p.press(Qt.Key_Left)
    assert p.stage.belief(atom(FLIES)).low == pytest.approx(0.4 * 0.9)
    p.press(*[Qt.Key_Right] * 12)
    assert believed(p.stage, FLIES) == pytest.approx(believed(p.window.session, FLIES))
    p.press(Qt.Key_Escape)
    assert p.window.desk.isVisible() and not p.panel.isVisible()


@pytest.mark.parametrize(("size", "smallest_type"), [((850, 480), 10), ((1920, 1080), 20)])
def test_nothing_moves_and_every_caption_s_subject_is_on_screen(present, size, smallest_type):
    p = present(size=size)
    places = p.places()
    assert 14 * p.view.zoom >= smallest_type
    assert all(p.view.box.viewRect().contains(box) for box in p.view.picture.boxes.values())
    for slide in p.panel.lecture.slides[1:]:
        p.press(Qt.Key_Right)
        shown = p.view.picture
        assert p.places() == places and shown.wave
        subject = subject_keys(shown.diagram, slide.statements)
        assert bool(subject) == bool(slide.entries)
        assert not any(shown.nodes[key].is_outline for key in subject)
    for control in (*p.panel.controls.buttons.values(), *p.panel.settings_bar.fractions.values()):
        assert control.visibleRegion().boundingRect().width() >= control.minimumSizeHint().width()


def test_the_keeper_s_word_travels_to_the_nest_at_half_a_second_a_step(present):
    p = present()
    p.go_to(RUMOUR)
    p.press(Qt.Key_Right)
    shown = p.view.picture
    assert [{shown.nodes[key].title for key in step.keys} for step in shown.wave.steps] == [
        {"keeper"},
        {"ostrich(Tweety)"},
        {"kinds", "ostriches"},
        {"birds_fly"},
        {FLIES},
        {"nests"},
        {"nests_high(Tweety)"},
    ]
    assert p.view.playback.clock.duration() == 7 * 500
    for _ in range(4):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_S)
    assert p.panel.graph.line.text == "Step 4 of 7: birds_fly is overridden"
    QTest.keyClick(QApplication.focusWidget(), Qt.Key_Right)
    assert p.panel.place.text() == "7 of 14"


def test_what_if_one_ostrich_flies(present):
    p = present()
    p.go_to(KEEPER)
    p.click(p.panel.trial.success)
    assert p.node("ostriches").counts == "1 of 21"
    assert tuple(p.node(FLIES).range) == near(0.0085, 0.2267)  # Wilson's interval
    p.click(p.panel.undo)
    assert p.node("ostriches").counts == "0 of 20" and not p.panel.undo.isEnabled()


def test_what_if_he_is_only_perhaps_an_ostrich(present):
    p = present()
    p.go_to(KEEPER)
    places = p.places()
    p.tick("keeper")
    assert p.marks("birds_fly") == ["overridden 60%"]
    p.drag("rumour", 0.6, 0.5, 0.3)
    assert tuple(p.node(FLIES).range) == near(0.7 * 0.9, 0.7 * 0.98 + 0.3 * 0.1611)
    assert p.places() == places
    p.click(p.panel.undo)
    assert p.marks("birds_fly") == ["overridden 60%"]
    p.tick("keeper")
    assert p.marks("birds_fly") == ["overridden"]


def test_a_bar_with_no_evidence_can_be_dragged_before_its_slide_comes(present):
    p = present()
    p.go_to(RUMOUR - 1)
    boxes = dict(p.view.picture.boxes)
    p.drag("ostrich(Tweety)", 0, 0.2, 0.5)
    assert p.marks("birds_fly") == ["overridden 50%"]
    assert {key: p.view.picture.boxes[key] for key in boxes} == boxes


def test_what_do_c1_and_c2_do(present):
    p = present()
    p.stage.choose_atom(atom("bird(Tweety)"))  # as after an earlier question
    p.go_to(C1)
    assert p.marks("moult") == ["cut by c1"] and not p.stage.backward
    p.click(p.panel.forward)
    assert p.marks("moult") == ["cut by c2"] and p.stage.backward
    assert p.node("nests").figures == "not asked"
    assert re.search(r"saved .* shortened and .* in full", p.panel.graph.line.text)
    enter(p.panel.settings_bar.fractions["c2"].number, "0.9")
    p.settle()
    assert p.marks("moult") == []
    p.click(p.panel.forward)
    settings = p.stage.settings
    assert (settings.c1, settings.c2, settings.tag, settings.g) == (0, 1, "t", 0.5)
    assert not p.stage.backward and p.node("ostriches").range.width < 0.06


def test_what_does_the_paper_s_own_rule_give(present):
    p = present()
    p.go_to(KEEPER)
    QTest.keyClick(p.panel.settings_bar.choices["combine"].box, Qt.Key_Down)
    p.settle()
    kept = 1 - 0.9 * 0.8389  # what the conflict leaves
    assert tuple(p.node(FLIES).range) == near(1 - 0.1 / kept, 0.98 * 0.1611 / kept)
    p.click(p.panel.reset)
    assert tuple(p.node(FLIES).range) == near(0, 0.1611)
    p.go_to(DEMPSTER)
    assert p.node(FLIES).range.low > 0.6 and p.marks("birds_fly") == []


def test_may_we_have_the_slides(present, tmp_path):
    p = present()
    name_next_file(tmp_path / "slides")
    p.click(p.panel.save)
    data = (tmp_path / "slides.pdf").read_bytes()
    assert data.count(b"/Type /Page\n") == 14 and b"/ToUnicode" in data
    assert p.panel.graph.line.text == "Exported slides.pdf"


def test_the_exported_slides_have_the_numbers_of_the_stage(present):
    p = present()
    for diagram, settings in diagrams_of(p.panel.lecture.slides, atom(FLIES), Reasoner()):
        shown = p.view.picture
        assert settings.tag == shown.tag
        assert {key: (n.figures, n.marks) for key, n in diagram.nodes().items()} == {
            key: (n.figures, n.marks) for key, n in shown.nodes.items()
        }
        p.press(Qt.Key_Right)


def test_a_fact_is_added_and_why_is_asked(present):
    p = present()
    p.go_to(3)
    boxes = dict(p.view.picture.boxes)
    p.click(p.panel.add_fact)
    enter(QApplication.activeModalWidget().fact, "bird(Robin)")
    p.settle()
    assert p.node("nests_high(Robin)").figures == "at least 72%"
    assert {key: p.view.picture.boxes[key] for key in boxes} == boxes
    place = p.view.place_of(p.view.picture.boxes[p.key("flies(Robin)")].center())
    QTest.mouseClick(p.view.viewport(), LEFT, pos=place)
    QTest.mouseDClick(p.view.viewport(), LEFT, pos=place)
    p.settle()
    assert p.panel.why.isVisible() and "Robin" in p.panel.why.text.toPlainText().splitlines()[0]


def test_dragging_the_bar_of_a_denied_fact_moves_it_as_it_is_seen(present):
    p = present("not a")
    p.drag("a", 0, 0.1, 0.3)
    assert p.stage.document.text == "not a [0.7, 1]\n"


def test_nothing_done_on_stage_changes_the_file(present):
    p = present("a\nr: a -> b 0 of 0\n")
    session = p.window.session
    p.press(Qt.Key_Escape)
    session.edit(edits.add(session.document, "c"), "Add")
    QTest.keyClick(p.window, Qt.Key_F5)
    p.press(Qt.Key_Plus)
    assert believed(p.stage, "b") == near(0.2065, 1)
    for _ in range(3):
        p.press(Qt.Key_Z, modifier=Qt.ControlModifier)
    assert believed(p.stage, "b") == (0, 1) and believed(p.stage, "c") == (1, 1)
    assert session.document.text == "a\nr: a -> b 0 of 0\nc\n"


def test_sliders_stay_put_but_a_slide_takes_its_own_settings_with_it(present):
    p = present("a\n\nset c1 = 0.3\nset g = 0.5\n\nb")
    p.press(Qt.Key_Right, Qt.Key_Right)
    p.panel.settings_bar.fractions["g"].number.setValue(0.2)
    p.press(Qt.Key_Left, Qt.Key_Left)
    assert (p.stage.settings.g, p.stage.settings.c1) == (0.2, 0)
    p.press(Qt.Key_Right)
    assert (p.stage.settings.g, p.stage.settings.c1) == (0.2, 0.3)


def test_a_slide_s_setting_wins_over_a_slider_that_was_moved_before_it(present):
    p = present("a\n\nset g = 0.5\nb\n\n#off: set g = 0.3\nc\n\nd")
    g = p.panel.settings_bar.fractions["g"].number
    g.setValue(0.2)
    p.press(Qt.Key_Right, Qt.Key_Right)
    assert p.stage.settings.g == 0.3
    g.setValue(0.4)
    found = []
    for key in (Qt.Key_Right, Qt.Key_Left, Qt.Key_Left, Qt.Key_Left):
        p.press(key)
        found.append(p.stage.settings.g)
    assert found == [0.5, 0.4, 0.5, 0.2]


THREE_SLIDES = "a\nr: a -> b 1 of 2\n\ns: b -> c 3 of 4\n\nd\n"
EDITED = ["#off: a", "r: a -> b 1 of 2", "s: b -> c 3 of 4", "trial s success", "e"]


def lines(p):
    """The text on stage, without the dates of trials."""
    return [line.split(" on 2")[0] for line in p.stage.document.text.splitlines() if line]


@pytest.fixture
def edited(present):
    """On the second slide, with a change to it, a change to the first, and a new fact."""
    p = present(THREE_SLIDES)
    p.press(Qt.Key_Right, Qt.Key_Plus)
    p.tick("a")
    p.click(p.panel.add_fact)
    enter(QApplication.activeModalWidget().fact, "e")
    p.window.activateWindow()
    p.settle()
    p.panel.setFocus()
    assert sorted(lines(p)) == sorted(EDITED)
    return p


def test_live_edits_last_through_going_back_and_editing_there(edited):
    p = edited
    p.press(Qt.Key_Left)
    assert believed(p.stage, "a") == (0, 1) and believed(p.stage, "e") == (1, 1)
    assert p.node("s").is_outline
    p.press(Qt.Key_Minus)
    p.go_to(3)
    assert sorted(lines(p)) == sorted([*EDITED, "d", "trial r failure"])
    assert (p.node("r").counts, p.node("s").counts) == ("1 of 3", "4 of 5")


def test_a_changed_statement_leaves_with_its_slide_and_comes_back_changed(present):
    p = present("a\n\nb [0.6, 1]\nc\n")
    p.press(Qt.Key_Right)
    p.drag("b", 0.6, 0.5, 0.3)
    p.press(Qt.Key_Left)
    assert lines(p) == ["a"]
    p.press(Qt.Key_Right)
    assert lines(p) == ["a", "b [0.3, 1]", "c"]


def test_undo_reaches_an_edit_of_another_slide_and_shows_it(edited):
    p = edited
    p.press(Qt.Key_Left)
    p.press(*[Qt.Key_Z] * 3, modifier=Qt.ControlModifier)
    assert p.panel.place.text() == "2 of 3" and not p.panel.undo.isEnabled()
    assert lines(p) == ["a", "r: a -> b 1 of 2", "s: b -> c 3 of 4"]
    p.press(*[Qt.Key_Y] * 3, modifier=Qt.ControlModifier)
    p.go_to(2)
    assert sorted(lines(p)) == sorted(EDITED)


def test_a_reset_can_be_undone(edited):
    p = edited
    p.press(Qt.Key_Backspace, Qt.Key_Right)
    assert lines(p) == ["a", "r: a -> b 1 of 2", "s: b -> c 3 of 4", "d"]
    p.click(p.panel.undo)
    assert sorted(lines(p)) == sorted(EDITED)


def test_live_edits_last_through_leaving_to_edit_the_file_or_open_a_case(edited):
    p, session = edited, edited.window.session
    p.press(Qt.Key_Escape)
    session.edit(edits.replace_lines(session.document, 1, 0, "z\n"), "Add")
    session.open_case(OpenCase("A case", ()))
    QTest.keyClick(p.window, Qt.Key_F5)
    p.settle()
    assert p.panel.place.text() == "2 of 3" and sorted(lines(p)) == sorted([*EDITED, "z"])
    p.press(Qt.Key_Escape)
    session.set_document(Document(THREE_SLIDES))
    QTest.keyClick(p.window, Qt.Key_F5)
    assert lines(p) == ["a", "r: a -> b 1 of 2"] and not p.panel.undo.isEnabled()


def test_unnamed_facts_about_one_atom_arrive_one_at_a_time(present):
    p = present("a [0.6, 1]\n\na")
    facts = [node for node in p.view.picture.nodes.values() if node.kind == "fact"]
    assert sorted(node.figures for node in facts) == ["", "at least 60%"]


def test_in_a_large_lecture_the_view_goes_to_each_slide_s_subject(present):
    p = present("\n\n".join(f"p{n}\nr{n}: p{n} -> q{n}" for n in range(60)), (850, 480))
    for number in (2, 60):
        p.panel.lecture.go_to(number)
        p.panel.graph.turn()
        p.settle()
        assert p.view.box.viewRect().contains(p.view.picture.boxes[p.key(f"p{number - 1}")])
        assert p.view.zoom > 0.9 * p.view.natural_zoom


def test_the_arrow_keys_work_again_after_a_number_is_typed(present):
    p = present("a\n\nb")
    p.panel.settings_bar.fractions["c1"].number.setFocus()
    p.press(Qt.Key_Return, Qt.Key_Right)
    assert p.panel.place.text() == "2 of 2"


def test_leaving_gives_back_the_screen_and_the_panels_as_they_were(open_window, settle):
    window = open_window("a")
    sizes = [splitter.sizes() for splitter in window.desk.findChildren(QSplitter)]
    p = Lecturer(window, settle)
    p.press(Qt.Key_F11)
    assert window.isFullScreen() and not window.menuBar().isVisible()
    p.press(Qt.Key_Escape)
    assert not window.isFullScreen() and window.menuBar().isVisible()
    assert [splitter.sizes() for splitter in window.desk.findChildren(QSplitter)] == sizes


def test_tests_and_mistakes_stay_off_stage():
    text = "# Title\n\n \n# One\n# two\na\n#off: b\nbad(\n\n# Checks\nexpect a [1, 1]\n"
    found = [(s.caption, [e.text for e in s.entries]) for s in slides_of(Document(text))]
    assert found == [("Title", []), ("One\ntwo", ["a\n", "#off: b\n"])]


def test_a_model_s_variables_come_on_stage_and_a_counted_fact_takes_trials(present):
    p = present("variable rain\nP(rain) { 0.2 0.8 }\nheads 0 of 0\n\nobserve rain")
    assert p.node("rain").figures == "20%"
    p.press(Qt.Key_Right, Qt.Key_Plus)
    assert (p.node("rain").figures, p.node("heads").counts) == ("100%", "1 of 1")


def test_an_override_is_switched_from_the_menu(present):
    p = present("a\nb\nr: a -> c [0.9, 1]\ns: b -> not c [0.9, 1]\n#off: s overrides r")
    p.view.menu_wanted.emit(None, QPoint())
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == "s overrides r")
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    p.settle()
    assert p.marks("r") == ["overridden"]


def test_a_score_is_an_outline_until_its_slide_and_then_moves(present):
    p = present("# Title\n\na\n\nscore s {\n  1: a\n  1: b\n}\n\nb")
    assert all(node.is_outline for node in p.view.picture.nodes.values())
    places = p.places()
    p.press(Qt.Key_Right, Qt.Key_Right)
    p.press(Qt.Key_Right)
    assert (p.node("s").figures, p.view.picture.was(p.key("s")).figures) == ("2", "1 to 2")
    assert p.places() == places


def test_a_heading_is_the_caption_of_the_paragraph_under_it():
    text = "# Title\n\n# ---- Oil\n\na\n\n## Brakes\n# -1 is cold\nb\n"
    found = [(slide.caption, len(slide.entries)) for slide in slides_of(Document(text))]
    assert found == [("Title", 0), ("Oil", 1), ("Brakes:\n-1 is cold", 1)]


def test_included_files_are_there_from_the_first_slide(present, tmp_path):
    (tmp_path / "rules.kb").write_text("# Rules\na -> b")
    p = present('include "rules.kb"\na\n\nc')
    assert p.panel.place.text() == "1 of 2" and believed(p.stage, "b") == (1, 1)


def test_the_type_stays_large_when_the_theme_changes(present):
    p = present(size=(1920, 1080))
    p.window.menus.named["Dark"].trigger()
    for widget in (p.view, p.panel.place):
        assert widget.font().pointSizeF() > 1.5 * QApplication.font().pointSizeF()


@pytest.mark.parametrize("case", [None, "Taxi"])
def test_each_slide_of_a_large_base_can_be_read(qtbot, open_window, settle, case):
    window = open_window("")
    window.files.open_sample(SAMPLES / "car_faults.kb")
    qtbot.waitUntil(lambda: bool(window.session.document.case("Taxi")), timeout=30_000)
    if case:
        window.session.open_case(opened(window.session.document.case(case).statement))
    lecturer = Lecturer(window, settle)
    for slide in lecturer.panel.lecture.slides:
        diagram = lecturer.view.picture.diagram
        assert diagram.graph and lecturer.view.legibility(diagram) > 0.7, slide.caption
        assert subject_keys(diagram, slide.statements) or not slide.statements, slide.caption
        lecturer.press(Qt.Key_Right)


def test_a_cutoff_that_cuts_nothing_says_so(open_window, settle):
    lecturer = Lecturer(open_window(sample="tweety_lecture.kb"), settle)
    lecturer.go_to(KEEPER)
    enter(lecturer.panel.settings_bar.fractions["c2"].number, "0.6")
    lecturer.settle()
    assert "t of flies(Tweety) is above 0.6. Nothing is cut" in lecturer.panel.graph.line.text
