import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

import kbedit
from kbedit.gui.app.preferences import recovery_folder
from kbedit.gui.widgets.folded_text import MARGIN
from kbedit.language import edits
from kbedit.resources import SAMPLES
from kbedit.workspace import commands
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from tests.consulting.bases import ALLERGY, CLINIC, DENTIST, SCREENING
from tests.gui.driving import (
    LEFT,
    answer_next_question,
    atom,
    click,
    click_cell,
    column,
    in_next_dialog,
    press,
)


class Clinician:
    def __init__(self, window, settle):
        self.window, self.session = window, window.session
        self.settle = lambda: settle(window.session)
        self.press("F7")
        self.panel = window.desk.panel("consult")

    def press(self, keys):
        press(QApplication.focusWidget() or self.window, keys)
        self.settle()

    def type(self, text):
        for key in text:
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return if key == "\n" else key)
            self.settle()

    def click(self, question, button):
        card = next(c for c in self.panel.questions.cards if c.question.name == question)
        click(card.buttons[button])
        self.settle()

    @property
    def questions(self):
        return [card.question.name for card in self.panel.questions.cards]

    @property
    def results(self):
        return column(self.panel.results.table, 0)

    @property
    def answers(self):
        table = self.panel.answers.table
        return dict(zip(column(table, 0), column(table, 1), strict=True))


@pytest.fixture
def consult(open_window, settle):
    return lambda text=CLINIC: Clinician(open_window(text), settle)


@pytest.fixture
def no_dialogs(monkeypatch):
    for way in ("exec", "open", "show"):
        monkeypatch.setattr(QDialog, way, lambda *_: pytest.fail("a dialog opened"))


def test_from_a_new_case_to_the_cause_of_its_failed_expectation(consult, no_dialogs):
    user = consult()
    panel, session = user.panel, user.session
    assert user.window.menus.named["Consult"].isChecked()
    user.press("Alt+C")
    user.type("Ann\n")
    assert panel.questions.cards[0].hasFocus()
    assert (user.questions[0], user.results) == ("fever", ["COPD", "Pneumonia", "Admit", "CURB"])

    user.click("fever", "Yes")
    assert (user.questions[0], user.results[0]) == ("crackles", "Pneumonia")
    assert column(panel.results.table, 2) == ["▲", "▼", "", ""]
    user.type("n3y")
    user.type("900\n")
    assert "runs from 0 to 100" in panel.questions.cards[0].note.text()
    user.type("9\n")
    assert list(user.answers.values()) == ["yes", "no", "green", "yes", "9"]
    assert column(panel.results.table, 1)[2:] == ["100%", "2"]
    assert panel.questions.note.text() == "No answer could change the result."

    click_cell(panel.answers.table, 1, 1)
    user.click("crackles", "Yes")
    assert user.answers["Crackles"] == "yes"
    assert "Pneumonia" in panel.results.opening.text()
    user.press("Alt+W")
    assert "Pneumonia" in user.window.desk.panel("why").text.toPlainText()
    assert session.document.text == CLINIC

    click(panel.bar.buttons[panel.bar.keep])
    user.settle()
    assert "  expect best dx(Ann, Pneumonia)  # kept\n" in session.document.text
    assert (session.unkept, session.diagnostics) == ({}, [])

    user.press("Ctrl+Shift+N")
    rule = session.document.named("hot")
    weaker = "hot: fever(?p) -> dx(?p, Pneumonia) 10 of 320"
    session.edit(edits.replace(session.document, rule, weaker), "Edit")
    user.settle()
    kept = user.window.desk.panel("kept")
    assert "expected dx(Ann, Pneumonia) to be best" in column(kept.table, 0)[0]
    click_cell(kept.table, 0, 0)
    user.settle()
    assert (session.chosen_atom, user.results[0]) == (atom("dx(Ann, Pneumonia)"), "COPD")
    assert "fever" in panel.results.opening.text().lower()
    assert user.window.desk.in_sight("why")


def test_five_cases_by_keys_alone_need_no_dialog_and_leave_the_rules(consult, no_dialogs):
    user = consult()
    for keys in ("yy3", "nn1", "py?", "?n2n", "yn3y?"):
        user.press("Ctrl+Shift+N")
        user.type(keys)
        assert len(user.answers) == len(keys)
        user.press("Ctrl+Shift+K")
    assert user.session.document.text.startswith(CLINIC + "\ncase Case1 {")
    assert user.window.desk.panel("kept").names == [f"Case{n}" for n in range(1, 6)]
    assert user.session.diagnostics == []


def test_keys_reach_any_question_and_correct_or_take_back_an_answer(consult):
    user = consult()
    user.press("Down")
    user.type("[0.6, 0.9]\n/last\n2026-03-01\n")
    assert user.answers == {"Crackles": "[0.6, 0.9]", "Last seen": "2026-03-01"}
    user.press("Alt+A")
    user.type("\nn")
    assert user.answers["Crackles"] == "no"
    user.press("Alt+A")
    user.press("Del")
    assert list(user.answers) == ["Last seen"]
    user.press("Alt+Left")
    assert user.answers["Crackles"] == "no"


def test_a_search_starts_from_a_numbers_box_and_prefers_whole_words(consult):
    user = consult("damage(?p, ?n) & ?n > 1 -> a(?p)\nage(?p, ?n) & ?n > 1 -> b(?p)")
    user.type("/age\n78\n?")
    assert user.answers == {"Age": "78", "Damage": "not known"}


def test_a_long_list_of_values_leaves_the_other_goals_in_sight(consult):
    user = consult("goal f(?c, {A, B, C, D, E, F})\ngoal tow(?c)\nx(?c) -> f(?c, E) [0.9, 1]")
    user.type("y")
    assert user.results == [*"EABC", "Tow", *"DF"]


def test_provisional_advice_says_so_until_its_question_is_answered(consult):
    user = consult((SAMPLES / "claims.kb").read_text("utf-8"))
    user.panel.new_case()
    user.panel.current.choose("Slow")
    user.settle()
    results, card = user.panel.results, user.panel.questions.cards[0]
    assert results.verdict.text() == "Refund in euros: 500, assuming “No storm warning”."
    assert column(results.table, 3) == ["best so far", "yes so far"]
    assert "certainly" not in user.window.desk.panel("why").text.toPlainText()
    assert card.help.text() == "A warning for any place on the route counts."
    user.click("storm", "Yes")
    assert results.verdict.text() == "Refund in euros: 0."
    assert column(results.table, 3) == ["best", "no"]


def test_an_interview_goes_on_past_a_cutoff_when_asked_to(consult):
    user = consult("set c2 = 0.8\na(?p) -> g(?p) [0.9, 1]\nb(?p) -> g(?p) [0.5, 1]")
    assert not user.panel.questions.go_on.isVisible()
    user.click("a", "Yes")
    assert (user.questions, user.panel.questions.note.text()[:13]) == ([], "Stopped by c2")
    click(user.panel.questions.go_on)
    user.settle()
    assert user.questions == ["b"]


def test_a_goal_that_is_left_unknown_brings_the_offer_of_an_otherwise(consult):
    user = consult("late(?c) -> owed(?c)\n")
    user.type("n")
    click(user.panel.questions.offer)
    user.settle()
    assert user.session.document.text.endswith("otherwise not owed(?c)\n")
    assert user.panel.results.verdict.text() == "Owed: No."


def test_a_double_click_answers_one_question(consult):
    user = consult()
    user.click("fever", "Yes")
    QTest.mouseDClick(user.panel.questions.cards[0].buttons["Yes"], LEFT)
    user.settle()
    assert len(user.answers) == 1


def test_answers_that_are_not_kept_outlast_new_and_stop_the_window_closing(consult):
    user = consult()
    user.type("y")
    user.press("Ctrl+Shift+N")
    assert user.answers == {}
    answer_next_question("Cancel")
    assert not user.window.close()
    user.settle()
    assert user.answers == {"Is there a fever?": "yes"}


def test_undoing_keep_leaves_the_answers(consult):
    user = consult()
    user.type("y")
    user.press("Ctrl+Shift+K")
    user.session.undo()
    user.settle()
    assert user.session.document.text == CLINIC
    assert (list(user.session.unkept), len(user.answers)) == (["Case1"], 1)


def test_one_result_can_be_pursued(consult):
    user = consult()
    click_cell(user.panel.results.table, 2, 0)
    user.panel.pursue.click()
    user.settle()
    assert user.questions == ["confused", "urea"]


def test_a_model_is_consulted_and_refuses_the_impossible(consult):
    user = consult(DENTIST.replace("0.1 0.9", "0 1"))
    user.press("Return")  # what is sought
    user.click("toothache", "Yes")
    assert column(user.panel.results.table, 1) == ["100%"]
    user.type("/cavity\nn")
    assert user.answers == {"Toothache": "yes"}


def test_a_base_learnt_in_data_is_consulted(open_window, settle, tmp_path):
    rows = [f"{'yes' if n % 2 else 'no'},{'flu' if n % 2 else 'cold'}" for n in range(40)]
    (table := tmp_path / "visits.csv").write_text("\n".join(["fever,illness", *rows]))
    user = Clinician(open_window(kbedit.learn(table, "illness", keep="fever").text), settle)
    user.type("y")
    assert (user.answers, user.results) == ({"Fever": "yes"}, ["flu", "cold"])


def test_looking_at_consult_opens_no_case(consult):
    assert consult().session.case is None
    assert "nothing to consult" in consult("").panel.hint.text()


def test_answers_that_were_not_kept_outlive_a_crash(
    consult, open_window, settle, qtbot, monkeypatch
):
    monkeypatch.setattr("kbedit.gui.app.recovery._MILLISECONDS_AT_RISK", 10)
    user = consult("input fever(?p)\nfever(?p) -> flu(?p) [0.8, 1]\n")
    user.click("fever", "Yes")
    qtbot.waitUntil(lambda: any(recovery_folder().glob("*.json")))
    # A copy with no lock is what a crash leaves.
    [copy] = recovery_folder().glob("*.json")
    copy.with_stem("crashed").write_bytes(copy.read_bytes())

    window = open_window()
    with qtbot.waitSignal(window.session.document_replaced):
        click(window.files.recovery_banner.buttons["Restore"])
    later = Clinician(window, settle)
    later.panel.current.choose("Case1")
    later.settle()
    assert list(later.answers.values()) == ["yes"]
    assert window.session.belief(atom("flu(Case1)")).low == 0.8
    assert not window.session.modified


def test_a_rename_and_its_undo_carry_the_answers_of_every_unkept_case(consult):
    user = consult()
    session = user.session
    user.type("y")
    user.press("Ctrl+Shift+N")
    user.type("ny")
    before = session.belief(atom("dx(Case2, COPD)"))
    user.press("F6")  # Consult is out of sight, and its case is still open

    def answers():
        user.settle()
        assert session.belief(atom("dx(Case2, COPD)")) == before
        return [str(each.consultation.findings[0]) for each in session.unkept.values()]

    session.do(commands.rename, "predicate", "fever", "hot")
    assert answers() == ["hot(Case1)", "not hot(Case2)"]
    session.undo()
    assert answers() == ["fever(Case1)", "not fever(Case2)"]
    session.redo()
    user.press("F7")
    user.panel.bar.back.trigger()
    user.press("Ctrl+Shift+K")
    assert "case Case2 {\n  not hot(Case2)\n  expect" in session.document.text
    assert session.diagnostics == []


def test_undoing_a_rename_across_files_keeps_a_changed_answer(open_window, settle, tmp_path):
    (tmp_path / "cases.kb").write_text("case Ann {\n  fever(Ann)\n  crackles(Ann)\n}\n")
    (tmp_path / "main.kb").write_text('include "cases.kb"\n' + CLINIC)
    user = Clinician(open_window(), settle)
    user.session.open(Files(File.read(tmp_path / "main.kb")))
    user.settle()
    user.press("F7")
    user.panel.current.choose("Ann")
    user.settle()
    user.panel.questions.setFocus()
    user.type("/fever\nn")
    for renaming in ("predicate", "fever", "hot"), ("individual", "Ann", "Anne"):
        user.session.do(commands.rename, *renaming)
    user.settle()
    assert (list(user.session.unkept), user.panel.bar.name.currentText()) == (["Anne"], "Anne")
    user.session.go_to(0)
    user.settle()
    assert (list(user.session.unkept), list(user.answers.values())) == (["Ann"], ["no", "yes"])


def test_keep_writes_no_answer_that_the_base_no_longer_takes(consult, no_dialogs):
    user = consult("input age(?p, 0 to 120)\nage(?p, ?a) & ?a > 40 -> old(?p)\n")
    session = user.session
    user.type("90\n")
    first = next(iter(session.document))
    session.edit(edits.replace(session.document, first, "input age(?p, 0 to 50)"), "Edit")
    told = []
    session.announced.connect(told.append)
    user.press("Ctrl+Shift+K")
    assert "case" not in session.document.text
    assert "90" in told[-1]


@pytest.mark.parametrize(
    ("button", "lines"),
    [
        ("Cancel", "  expect admit(Ann) [0, 1]  # kept\n  expect old(Ann) [1, 1]\n"),
        ("Ok", "  expect admit(Ann) [0.8, 1]  # kept\n  expect old(Ann) [1, 1]\n"),
        ("YesToAll", "  expect admit(Ann) [0.8, 1]  # kept\n  expect old(Ann) [0, 1]  # kept\n"),
    ],
)
def test_keep_shows_what_it_would_change_and_leaves_the_rest(consult, button, lines):
    base = "goal admit(?p)\nfever(?p) -> admit(?p) [0.8, 1]\ngrey(?p) -> old(?p)\n"
    user = consult(
        base + "case Ann {\n  expect admit(Ann) [0, 1]  # kept\n  expect old(Ann) [1, 1]\n}\n"
    )
    user.type("y")
    shown = []

    def read(box):
        shown.append(box.text())
        click(box.button(QMessageBox.StandardButton[button]))

    in_next_dialog(read)
    user.press("Ctrl+Shift+K")
    assert "expect admit(Ann) [0, 1] becomes expect admit(Ann) [0.8, 1]" in shown[0]
    assert "expected old(Ann) to be [1, 1]" in shown[0]
    assert user.session.document.text.endswith(lines + "}\n")


@pytest.mark.parametrize("is_typed", [True, False])
def test_no_is_not_stored_as_a_name(consult, is_typed):
    user = consult(ALLERGY)
    if is_typed:
        user.type("no\n")
    else:
        user.click(user.questions[0], "No")
    assert list(user.answers.values()) == ["no"]
    assert (user.questions, column(user.panel.results.table, 1)) == (
        [],
        ["anything from 0 to 100%"],
    )


def test_a_search_that_was_cut_short_gives_no_assurance(consult, cut_short):
    user = consult("a(?p) -> q(?p)")
    user.type("y")
    assert "search" in user.panel.questions.note.text()


def test_an_answer_for_which_a_formula_has_no_value_brings_a_warning(consult):
    user = consult("input v(?p, number)\ngoal q(?p)\nv(?p, ?v) & ln(?v) > 1 -> q(?p)\n")
    warnings = user.panel.results.warnings
    assert not warnings.isVisible()
    user.type("0\n")
    assert warnings.isVisible() and "no logarithm" in warnings.text()


def test_a_test_written_from_cause_to_sign_is_asked_about(consult, no_dialogs):
    user = consult(SCREENING)
    user.press("Alt+C")
    user.type("Ann\n")
    assert (user.questions, user.results) == (["positive"], ["Cancer"])
    user.click("positive", "Yes")
    assert user.questions == []
    assert list(user.answers.values()) == ["yes"]


def test_a_date_and_the_hint_for_a_whole_number_have_room(consult):
    user = consult(
        "input born(?p, date)\ninput pain(?p, whole 0 to 3)\npain(?p, ?n) & ?n > 1 -> treat(?p)\n"
    )
    user.window.resize(1280, 720)
    user.settle()
    box, table = user.panel.questions.cards[0].box, user.panel.answers.table
    width_of = table.fontMetrics().horizontalAdvance
    assert box.width() > width_of(box.placeholderText()) > width_of("0" * 15)
    assert table.columnWidth(1) >= width_of("1946-02-28") + 2 * MARGIN


def test_a_long_range_keeps_its_numbers_in_a_narrow_column(consult, monkeypatch):
    user = consult("input cough(?p)\ngoal rare(?p)\nbase rare(?p) [0.0001, 0.0004]\n")
    table, drawn = user.panel.results.table, []
    table.setColumnWidth(1, table.fontMetrics().horizontalAdvance("0.01 to 0.04%"))
    monkeypatch.setattr(QPainter, "drawText", lambda *arguments: drawn.append(arguments[-1]))
    table.viewport().repaint()
    assert "0.01 to 0.04%" in drawn


def test_a_base_opens_on_its_declared_goal(open_window, settle):
    window = open_window((SAMPLES / "screening.kb").read_text("utf-8"))
    settle(window.session)
    assert window.session.chosen_atom.predicate == "cancer"


def test_undo_takes_back_an_answer_while_a_number_has_the_focus(consult):
    user = consult(
        "input a(?p, 0 to 9)\ninput b(?p, 0 to 9)\na(?p, ?x) & b(?p, ?y) & ?x > ?y -> c(?p)\n"
    )
    user.type("5\n")
    assert len(user.answers) == 1 and user.panel.questions.cards[0].box.hasFocus()
    user.press("Ctrl+Z")
    assert not user.answers


@pytest.mark.parametrize("name", ["Fern", "Nancy"])
def test_typing_a_name_at_once_names_the_case_and_answers_nothing(consult, name):
    user = consult("dry(?p) -> water(?p)\n")
    user.press(f"Shift+{name[0]}")
    user.type(f"{name[1:]}\n")
    assert user.panel.current.consultation.name.title() == name and not user.answers


def test_a_new_consultation_explains_nothing_that_was_chosen_in_the_base(consult):
    user = consult("bird(Tweety)\nbird(?x) -> flies(?x)\n")
    assert user.session.chosen_atom is None
    user.press("F6")
    assert user.session.chosen_atom == atom("flies(Tweety)")


def test_a_model_with_no_goal_first_asks_what_is_sought(consult):
    model = "variable rain\nP(rain) { 0.2 0.8 }\nvariable wet\n"
    model += "P(wet | rain) {\n  true: 0.9 0.1\n  false: 0.1 0.9\n}\n"
    user = consult(model)
    assert user.panel.sought.choices.hasFocus() and not user.questions
    for key in ("Space", "Down", "Space", "Return"):
        user.press(key)
    assert user.session.document.text == model + "goal wet\n"
    user.type("y")
    assert list(user.answers.values()) == ["yes"] and user.results == ["Wet"]
