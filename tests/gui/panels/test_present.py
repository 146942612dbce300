import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from kbedit.gui.panels.present.lecture import paragraphs
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.syntax.terms import Atom

FLIES = Atom("flies", ("Tweety",))


@pytest.fixture
def present(open_window, qtbot, settle):
    """Gives the window, the panel, and a function that presses keys as the lecturer would."""

    def start(text=None):
        window = open_window(text, sample="tweety_lecture.kb" if text is None else None)
        qtbot.keyClick(window, Qt.Key_F5)
        panel = window.show_panel("present")

        def press(*keys, modifier=Qt.NoModifier):
            for key in keys:
                qtbot.keyClick(QApplication.focusWidget(), key, modifier)
            settle(panel.stage)

        return window, panel, press

    return start


def test_arrow_keys_bring_paragraphs_in_and_out(present):
    window, panel, press = present()
    assert panel.caption.text().startswith("Tweety, the lecture")
    assert panel.caption.font().pointSizeF() > 1.5 * window.font().pointSizeF()
    press(Qt.Key_Right)
    assert panel.caption.text().startswith("Tweety is a bird")
    assert panel.stage.belief(FLIES).range == pytest.approx((0.9, 0.98))
    press(*[Qt.Key_Right] * 4)
    assert panel.stage.belief(FLIES).range == pytest.approx((0, 0.1611), abs=5e-4)
    press(Qt.Key_Left)
    assert panel.stage.belief(FLIES).low == pytest.approx(0.4 * 0.9)
    press(*[Qt.Key_Right] * 9)
    assert panel.stage.belief(FLIES) == window.session.belief(FLIES)
    press(Qt.Key_Escape)
    assert window.desk.isVisible() and not panel.isVisible()


def test_nothing_done_on_stage_changes_the_file(present, qtbot):
    window, panel, press = present("a\nr: a -> b 0 of 0\n")
    session = window.session
    press(Qt.Key_Escape)
    session.edit(edits.add(session.document, "c"), "Add")
    qtbot.keyClick(window, Qt.Key_F5)
    press(Qt.Key_Plus)
    assert panel.stage.belief(Atom("b")).low == pytest.approx(0.2065, abs=5e-4)
    qtbot.keyClick(panel.settings_bar.fractions["g"].slider, Qt.Key_End)
    press(Qt.Key_Z, modifier=Qt.ControlModifier)
    assert panel.stage.belief(Atom("b")).low == 1
    assert session.document.text == "a\nr: a -> b 0 of 0\nc\n"
    assert session.belief(Atom("b")).low == 0


def test_sliders_stay_put_but_a_paragraph_takes_its_own_settings_with_it(present):
    _, panel, press = present("a\n\nset c1 = 0.3\nset g = 0.5\n\nb")
    press(Qt.Key_Right, Qt.Key_Right)
    panel.settings_bar.fractions["g"].number.setValue(0.2)
    press(Qt.Key_Left, Qt.Key_Left)
    assert (panel.stage.settings.g, panel.stage.settings.c1) == (0.2, 0)
    press(Qt.Key_Right)
    assert (panel.stage.settings.g, panel.stage.settings.c1) == (0.5, 0.3)


def test_the_graph_keeps_its_place_and_a_title_has_the_whole_width(present):
    _, panel, press = present("# Title\n\n# One\na\n\n# Four\nb\nc\nd\ne\n")
    press()
    assert panel.caption.width() > 0.9 * panel.width()
    place = panel.graph.geometry()
    for _ in range(2):
        press(Qt.Key_Right)
        assert panel.graph.geometry() == place


def test_the_arrow_keys_work_again_after_a_number_is_typed(present):
    _, panel, press = present("a\n\nb")
    panel.settings_bar.fractions["c1"].number.setFocus()
    press(Qt.Key_Return, Qt.Key_Right)
    assert panel.place.text() == "2 of 2"


def test_leaving_gives_the_screen_back(present):
    window, _, press = present("a")
    press(Qt.Key_F11)
    assert window.isFullScreen()
    press(Qt.Key_Escape)
    assert not window.isFullScreen()


def test_an_empty_base_says_so_and_can_be_left(present):
    window, panel, press = present("")
    assert "nothing to present" in panel.hint.text()
    press(Qt.Key_Right, Qt.Key_Escape)
    assert window.desk.isVisible()


def test_tests_mistakes_and_switched_off_lines_stay_off_stage():
    text = "# Title\n\n \n# One\n# two\na\n#off: b\nbad(\n\n# Checks\nexpect a [1, 1]\n"
    found = [(p.caption, [e.text for e in p.entries]) for p in paragraphs(Document(text))]
    assert found == [("Title", []), ("One\ntwo", ["a\n"])]


def test_the_type_stays_large_when_the_theme_changes(present):
    window, panel, _ = present()
    window.menus.named["Dark"].trigger()
    for widget in (panel.caption, panel.beliefs.table):
        assert widget.font().pointSizeF() > 1.3 * QApplication.font().pointSizeF()
