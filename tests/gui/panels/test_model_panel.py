import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from kbedit.formats.importing import import_file
from kbedit.gui.panels.model.panel import ModelPanel
from kbedit.resources import SAMPLES
from tests.bayes.random_models import model_of
from tests.gui.driving import LEFT, believed, click, column, dismiss_message, edit_cell, enter

DENTIST = (SAMPLES / "dentist.kb").read_text()
Key = Qt.Key


def place_of(view, name, row):
    card = view.cards[name]
    return view.mapFromScene(card.mapToScene(card.row_box(row).center()))


@pytest.fixture
def open_panel(qtbot, open_session, settle):
    def open_(text=DENTIST):
        qtbot.addWidget(panel := ModelPanel(open_session(text)))
        panel.resize(900, 500)
        with qtbot.waitActive(panel):
            panel.show()
            panel.activateWindow()
        settle(panel.session)
        return panel

    return open_


@pytest.fixture
def use(settle):
    def use_tool(panel, title):
        click(panel.toolbar.widgetForAction(panel.tools[title]))
        settle(panel.session)

    return use_tool


@pytest.fixture
def click_value(settle):
    def click_(panel, name, row):
        QTest.mouseClick(panel.view.viewport(), LEFT, pos=place_of(panel.view, name, row))
        settle(panel.session)

    return click_


def chance(panel, name, row=0):
    return pytest.approx(panel.view.cards[name].chances[row])


def tick(checklist, name):
    checklist.setCurrentItem(checklist.findItems(name, Qt.MatchFlag.MatchExactly)[0])
    QTest.keyClick(checklist, Key.Key_Space)


def test_a_click_observes_and_a_second_takes_it_back(open_panel, click_value):
    panel = open_panel()
    assert chance(panel, "cavity") == 0.6
    click_value(panel, "catch", 0)
    assert panel.session.document.text == DENTIST + "observe catch\n"
    assert chance(panel, "cavity") == 0.108 / 0.124
    assert believed(panel.session, "needs_filling")[0] == pytest.approx(0.9 * 0.108 / 0.124)
    click_value(panel, "catch", 1)
    assert panel.session.document.text == DENTIST + "observe not catch\n"
    click_value(panel, "catch", 1)
    assert panel.session.document.text == DENTIST


def test_a_drag_observes_nothing(open_panel):
    panel = open_panel()
    start = place_of(panel.view, "catch", 0)
    QTest.mousePress(panel.view.viewport(), LEFT, pos=start)
    QTest.mouseRelease(panel.view.viewport(), LEFT, pos=start + QPoint(30, 0))
    assert panel.session.document.text == DENTIST


def test_keys_move_observe_and_open_the_table(open_panel, settle):
    panel = open_panel()
    for key in (Key.Key_Down, Key.Key_Space):
        QTest.keyClick(panel.view, key)
    settle(panel.session)
    assert panel.view.accessibleDescription() == "cavity = false: 1, observed"
    for key in (Key.Key_Delete, Key.Key_Right, Key.Key_Return):
        QTest.keyClick(panel.view, key)
    assert panel.session.document.text == DENTIST
    assert panel.table.heading.text() == f"P({panel.view.current} | cavity)"
    assert panel.table.grid.hasFocus()


def test_clearing_is_one_undo_step(open_panel, use, settle):
    panel = open_panel(DENTIST + "observe catch\n")
    use(panel, "Clear observations")
    assert chance(panel, "cavity") == 0.2
    panel.session.undo()
    settle(panel.session)
    assert chance(panel, "cavity") == 0.108 / 0.124


def test_a_cell_edits_its_table_and_nothing_else(open_panel, use, settle):
    panel = open_panel()
    use(panel, "Table")
    edit_cell(panel.table.grid, 0, 0, "50%")
    settle(panel.session)
    assert panel.session.document.text == DENTIST.replace("{ 0.2 0.8 }", "{ 0.5 0.5 }")
    assert chance(panel, "cavity") == 6 / 7
    panel.session.undo()
    settle(panel.session)
    assert column(panel.table.grid, 1) == ["0.8"]


def test_typing_in_the_next_cell_survives_the_answer_to_the_last(open_panel, use, settle):
    panel = open_panel()
    use(panel, "Table")
    grid = panel.table.grid
    edit_cell(grid, 0, 0, "0.5")
    QTest.keyClick(grid, Key.Key_Right)
    QTest.keyClick(grid, Key.Key_1)
    panel.refresh()
    settle(panel.session)
    assert grid.indexWidget(grid.currentIndex()).text() == "1"


@pytest.mark.parametrize("typed", ["1.5", "0,5", "often", "", "1 } # "])
def test_a_bad_cell_says_why_and_changes_nothing(open_panel, use, typed):
    panel = open_panel()
    use(panel, "Table")
    edit_cell(panel.table.grid, 0, 0, typed)
    assert panel.table.complaint.isVisible()
    assert panel.session.document.text == DENTIST


def test_a_model_is_built_from_nothing(open_panel, use, settle):
    panel = open_panel("")
    assert "no probability model" in panel.hint.text()
    for name, values in (("sky", "sunny, rain"), ("wet grass", "")):
        use(panel, "Add variable")
        dialog = QApplication.activeModalWidget()
        QTest.keyClicks(dialog.values, values)
        enter(dialog.name, name)
        settle(panel.session)
    assert panel.table.heading.text() == 'P("wet grass")'
    click(panel.table.parents)
    dialog = QApplication.activeModalWidget()
    tick(dialog.parents, "sky")
    QTest.keyClick(dialog, Key.Key_Return)
    settle(panel.session)
    assert column(panel.table.grid, 0) == ["sunny", "rain"]
    edit_cell(panel.table.grid, 1, 1, "9/10")
    settle(panel.session)
    assert chance(panel, "wet grass") == 0.7
    click(panel.table.delete)
    settle(panel.session)
    assert list(panel.view.cards) == ["sky"]
    panel.session.go_to(0)
    assert panel.session.document.text == ""


def test_a_taken_name_keeps_the_dialog_open(open_panel, use):
    panel = open_panel()
    use(panel, "Add variable")
    dialog = QApplication.activeModalWidget()
    enter(dialog.name, "catch")
    assert "already a variable called catch" in dialog.complaint.text()
    dialog.reject()


def test_a_query_shows_its_steps_and_follows_edits(open_panel, use, settle, click_value):
    panel = open_panel()
    use(panel, "Query")
    enter(panel.query_pane.query, "P(cavity | catch)")
    settle(panel.session)
    assert "= 0.108 / 0.124 = 0.871" in panel.query_pane.answer.toPlainText()
    click_value(panel, "toothache", 0)
    assert "= 0.18 / 0.34 = 0.5294" in panel.query_pane.answer.toPlainText()
    enter(panel.query_pane.query, "P(cavty)")
    settle(panel.session)
    assert panel.query_pane.answer.toPlainText().endswith("did you mean cavity?")


def test_independence_follows_what_is_given(open_panel, use, settle):
    panel = open_panel()
    use(panel, "Independence")
    assert "catch and toothache are not independent" in panel.independence.answer.toPlainText()
    tick(panel.independence.given, "cavity")
    settle(panel.session)
    assert "are independent given cavity" in panel.independence.answer.toPlainText()


def test_an_unsound_table_is_named_and_the_rest_is_drawn(open_panel, use):
    panel = open_panel(DENTIST.replace("0.9 0.1", "0.9 0.3"))
    assert "sums to 1.2" in panel.problem.text()
    assert (panel.view.cards["catch"].chances, chance(panel, "cavity")) == (None, 0.6)
    use(panel, "Export")
    assert "leave variables out" in dismiss_message(panel)


def test_export_writes_bif(open_panel, use, tmp_path):
    panel = open_panel()
    use(panel, "Export")
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "out"))
    dialog.accept()
    again = model_of(import_file(tmp_path / "out.bif"))
    assert again.marginal("catch")["true"] == pytest.approx(0.34)


def test_the_window_opens_a_network_on_the_model_panel(open_window, qtbot, settle, tmp_path):
    path = tmp_path / "coin.bif"
    path.write_text("variable c { type discrete [2] { h, t }; } probability (c) { table .4, .6; }")
    window = open_window()
    with qtbot.waitSignal(window.session.document_replaced, timeout=30_000):
        window.files.open(path)
    settle(window.session)
    settle(window.session)
    panel = window.findChild(ModelPanel)
    assert panel.isVisible()
    assert chance(panel, "c") == 0.4


def test_leaving_the_panel_stops_its_question_and_coming_back_asks_it(
    open_panel, use, settle, held_job
):
    panel = open_panel()
    use(panel, "Query")
    job = held_job("kbedit.gui.panels.model.question_panes.explain_query")
    enter(panel.query_pane.query, "P(cavity | catch)")
    assert job.is_stopped_by(panel.hide, panel.session)
    panel.show()
    settle(panel.session)
    assert panel.query_pane.answer.toPlainText().startswith("P(cavity | catch) = 0.871")


def test_leaving_the_panel_stops_its_layout(open_panel, settle, held_job):
    panel = open_panel()
    job = held_job("kbedit.gui.panels.model.panel.take_snapshot")
    QTest.mouseClick(panel.view.viewport(), LEFT, pos=place_of(panel.view, "catch", 0))
    assert job.is_stopped_by(panel.hide, panel.session)
    panel.show()
    settle(panel.session)
    assert chance(panel, "cavity") == 0.108 / 0.124
