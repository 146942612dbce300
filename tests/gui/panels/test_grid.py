"""The grid, used as a newcomer would. All the figures are made up."""

from math import prod

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QPushButton

from kbedit.resources import SAMPLES
from kbedit.workspace import commands
from kbedit.workspace.cases import case_named, opened
from tests.gui.driving import atom, believed, click, click_cell, column, press
from tests.gui.panels.test_consult import Clinician

SHEET = """Symptom|Flu|Common cold|Hay fever|Strep throat|Glandular fever
Prevalence|20%|50%|15%|10%|5%
High temperature|85%|10 %|2%|80%|0,75
Runny nose|40%|90%|95%|10%|15%
Sore throat|50%|60%|10%|97,5%|90%
Itchy eyes|2%|5%|85%||1%
Dry cough|32/40|45/100|6/30|2/20|1/10
Aching muscles|34 of 40|15 of 100|1 of 30|5 of 20|5 of 10
Swollen glands|8/40|10/100|1/30|16/20|9/10
Sneezing fits|20%|70%|90%|5%|
Tired for weeks|25%|3%|10%|5%|85%
White patches|1%|1%|0,5%|65%|50%
"""
POLICY = """input kind(?p, {Business, Private})
input size(?p, 0 to 1000)
goal discount(?p, {None, Low, High})
a: kind(?p, Business) & size(?p, ?n) & ?n < 10 -> discount(?p, Low)
b: kind(?p, Business) & size(?p, ?n) & ?n >= 10 -> discount(?p, High)
c: kind(?p, Private) & size(?p, ?n) & ?n < 5 -> discount(?p, None)
"""


class Expert:
    def __init__(self, window, settle):
        self.window, self.session = window, window.session
        self.settle = lambda: settle(window.session)
        self.panel = window.show_panel("grid")
        self.table = self.panel.table
        self.settle()

    @property
    def text(self):
        return self.session.document.text

    @property
    def message(self):
        return self.panel.banner.label.text() if self.panel.banner.isVisible() else ""

    @property
    def cells(self):
        columns = (column(self.table, at) for at in range(self.table.model().columnCount()))
        return ["|".join(row) for row in zip(*columns, strict=True)]

    @property
    def labels(self):
        return [row.label for row in self.panel.grid.rows]

    @property
    def lit(self):
        self.settle()
        return [
            name for at, name in enumerate(column(self.table, 0)) if self.table.cells.is_lit(at)
        ]

    def row(self, name):
        return column(self.table, 0).index(name)

    def press(self, keys):
        press(QApplication.focusWidget() or self.window, keys)
        self.settle()

    def paste(self, text):
        QApplication.clipboard().setText(text.replace("|", "\t"))
        self.press("Ctrl+V")

    def type(self, text, at=None):
        if at:
            click_cell(self.table, *at)
            self.table.setFocus()
        keys = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab}
        for key in text:
            QTest.keyClick(QApplication.focusWidget(), keys.get(key, key))
            if key in keys:
                self.settle()

    def fill_in(self, *texts):
        (dialog,) = [each for each in self.panel.findChildren(QDialog) if each.isVisible()]
        fields = dialog.findChildren(QLineEdit)
        for field, text in zip(fields, texts, strict=True):
            QTest.keyClicks(field, text)
        QTest.keyClick(fields[-1], Qt.Key.Key_Return)
        self.window.activateWindow()
        self.settle()


def test_a_pasted_table_is_consulted_and_gives_what_bayes_does(open_window, settle):
    window = open_window()
    click(next(b for b in window.findChildren(QPushButton) if "Paste or type" in b.text()))
    expert = Expert(window, settle)
    expert.paste(SHEET)
    assert expert.message.startswith("Read 5 values of Diagnosis and 10 signs.")
    assert expert.cells[expert.row("Dry cough")] == "Dry cough|80%|45%|20%|10%|10%"
    tip = expert.table.model().index(expert.row("High temperature"), 1).data(Qt.ToolTipRole)
    assert "Likelihood ratio 4:" in tip  # 0.85 against (0.05 + 0.003 + 0.08 + 0.0375) / 0.8
    assert expert.session.diagnostics == []

    clinician = Clinician(window, settle)
    priors = [0.2, 0.5, 0.15, 0.1, 0.05]
    answers = [
        ("high_temperature", "Yes", [0.85, 0.1, 0.02, 0.8, 0.75]),
        ("white_patches", "No", [0.99, 0.99, 0.995, 0.35, 0.5]),
        ("aching_muscles", "Yes", [34 / 40, 15 / 100, 1 / 30, 5 / 20, 5 / 10]),
    ]
    for given in range(1, 4):
        clinician.click(*answers[given - 1][:2])
        joint = [prod(each) for each in zip(priors, *(a[2] for a in answers[:given]), strict=True)]
        subject = expert.session.case.statements[0].individual
        low, high = believed(expert.session, f'diagnosis("{subject}", Flu)')
        assert low - 1e-9 <= joint[0] / sum(joint) <= high + 1e-9
        assert high - low < (1e-9 if given == 1 else 0.35)
    assert "Flu" in clinician.results[0]


def test_a_missing_row_is_completed(open_window, settle):
    expert = Expert(open_window(POLICY), settle)
    assert expert.labels == ["1", "2", "3", "missing", "otherwise", ""]
    assert expert.cells[3] == "Private|5 to 1000||"
    expert.type("low\n", at=(3, 2))
    line = "kind(?p, Private) & size(?p, ?size) & ?size >= 5 & ?size <= 1000 -> discount(?p, Low)"
    assert expert.text == f"{POLICY}{line}\n"
    assert "missing" not in expert.labels
    expert.type("under 20\n", at=(0, 1))
    assert [bool(expert.panel.grid.clash(r)) for r in expert.panel.grid.rows[:3]] == [1, 1, 0]
    expert.press("Ctrl+Z")
    expert.press("Ctrl+Z")
    assert expert.text == POLICY


@pytest.mark.parametrize(
    ("first", "missing"), [("0 to 17", ["over 64"]), ("5 to 17", ["under 5", "over 64"])]
)
def test_a_pasted_table_lacks_what_lies_past_its_bands(open_window, settle, first, missing):
    expert = Expert(open_window(""), settle)
    expert.paste(f"Age|Fare\n{first}|Child\nover 17 to 64|Adult")
    rows = zip(expert.labels, column(expert.table, 0), strict=True)
    assert [band for label, band in rows if label == "missing"] == missing


def test_it_says_when_there_are_too_many_rules_to_review(open_window, settle, monkeypatch):
    monkeypatch.setattr("kbedit.gui.panels.grid.view._MOST_RULES_REVIEWED", 2)
    expert = Expert(open_window(POLICY), settle)
    assert "missing" not in expert.labels
    assert "Review finds them" in expert.panel.legend.text()


def test_the_names_stay_in_sight_when_a_wide_grid_scrolls(open_window, settle):
    expert = Expert(open_window(""), settle)
    values = "|".join(f"Fault {n}" for n in range(50))
    expert.paste(f"Sign|{values}\nNoise{'|10%' * 50}\nSmoke{'|20%' * 50}")
    table, row = expert.table, expert.row("Smoke")
    name = table.visualRect(table.cells.index(row, 0))
    before = table.viewport().grab(name).toImage()
    table.go_to(0, 50)
    assert table.horizontalScrollBar().value() > name.width()
    assert table.viewport().grab(name).toImage() == before
    assert table.indexAt(name.center()).data() == "Smoke"
    table.go_to(0, 2)
    assert table.visualRect(table.currentIndex()).left() >= name.right()


def test_one_long_figure_widens_only_its_own_column(open_window, settle):
    expert = Expert(open_window(""), settle)
    values = "|".join(f"Fault {n}" for n in range(50))
    expert.paste(f"Sign|{values}\nNoise{'|10%' * 50}\nSmoke|20 to 40%{'|20%' * 49}")
    assert expert.table.columnWidth(1) > 1.5 * expert.table.columnWidth(2)


def test_a_choice_made_elsewhere_leaves_typing_alone(open_window, settle):
    expert = Expert(open_window(POLICY), settle)
    expert.type("Hi", at=(0, 2))
    expert.session.choose_atom(atom("discount(Ann, Low)"))
    expert.type("gh\n")
    assert expert.cells[0] == "Business|under 10|High|always"


def test_a_bad_table_changes_nothing_and_names_its_cell(open_window, settle):
    expert = Expert(open_window(""), settle)
    for good, bad, message in (
        ("32/40", "Dec-40", "Cell B7 (Dry cough, Flu): “Dec-40” is no chance"),
        ("9/10", "11/10", "Cell F9 (Swollen glands, Glandular fever): 11 of 10 is more than all"),
        ("Sneezing fits", "Runny nose", "Cell A10: “Runny nose” is there twice"),
        ("20%|50%", "60%|50%", "Cell B2 (Prevalence, Flu): "),
    ):
        expert.paste(SHEET.replace(good, bad))
        assert message in expert.message
        assert (expert.text, expert.session.history.position) == ("", 0)


def test_cells_are_pasted_where_the_cursor_is_or_not_at_all(open_window, settle):
    expert = Expert(open_window(POLICY), settle)
    click_cell(expert.table, 0, 1)
    expert.paste("under 8|None\nlots|Low")
    assert "Cell A2" in expert.message
    assert expert.text == POLICY
    expert.paste("under 8|None\n8+|Low")
    assert expert.cells[:2] == ["Business|under 8|None|always", "Business|at least 8|Low|always"]
    assert expert.session.history.position == 1
    expert.press("Ctrl+A")
    expert.press("Ctrl+C")
    assert QApplication.clipboard().text().startswith("Kind\tSize\tDiscount\tHow sure\nBusiness")


def test_a_table_that_was_read_the_wrong_way_round_is_swapped(open_window, settle):
    expert = Expert(open_window(""), settle)
    expert.paste("|Flu|Cold|Gout\nFever|80%|10%|5%\nCough|60%|50%|1%")
    click(expert.panel.banner.buttons["Swap rows and columns"])
    assert "Fever|80%|10%|5%" in expert.cells
    assert expert.session.history.position == 1


def test_a_new_grid_is_typed_with_the_keys(open_window, settle):
    expert = Expert(open_window(""), settle)
    click(expert.panel.buttons[expert.panel.new])
    expert.fill_in("Illness", "Flu, Common cold")
    expert.type("30\t70\tFever\t12 of 40\t5\n")
    assert [each for each in expert.text.splitlines() if each] == [
        'goal illness(?x, {Flu, "Common cold"}) "Illness"',
        'input fever(?x) "Fever"',
        "base illness(?x, Flu) [0.3, 0.3]",
        'base illness(?x, "Common cold") [0.7, 0.7]',
        "illness(?x, Flu) -> fever(?x) 12 of 40",
        'illness(?x, "Common cold") -> fever(?x) [0.05, 0.05]',
    ]


def test_a_column_and_a_row_are_added_to_a_decision_table_and_deleted(open_window, settle):
    expert = Expert(open_window(POLICY), settle)
    click(expert.panel.buttons[expert.panel.add_column])
    expert.fill_in("Loyal member")
    expert.type("Private\t\tyes\tHigh\n", at=(5, 0))
    assert expert.text.endswith("kind(?p, Private) & loyal_member(?p) -> discount(?p, High)\n")
    click_cell(expert.table, 3, 2)
    expert.panel.remove_column.trigger()
    assert expert.text.endswith("\nkind(?p, Private) -> discount(?p, High)\n")
    click(expert.panel.buttons[expert.panel.remove_rows])
    assert expert.text.endswith(POLICY.splitlines()[-1] + "\n")


def test_a_refused_cell_stays_open_with_its_text(open_window, settle):
    expert = Expert(open_window(POLICY), settle)
    expert.type("Hgih\n", at=(0, 2))
    assert "Row “1”, column “Discount”: did you mean “High”?" in expert.message
    assert (QApplication.focusWidget().text(), expert.text) == ("Hgih", POLICY)


def test_a_rest_is_grey_until_it_is_filled_and_a_trial_counts_for_its_row(open_window, settle):
    text = "base flu(?p) 250 of 1000\nfever(?p) -> flu(?p) 200 of 300\n"
    expert = Expert(open_window(text), settle)
    assert expert.cells[3] == "Fever: no|7%|93%"
    assert expert.panel.grid.rows[3].is_grey
    click_cell(expert.table, 3, 1)
    expert.type("\n\n")
    assert expert.text == f"{text}\nnot fever(?p) -> flu(?p) 50 of 700\n"
    click_cell(expert.table, 2, 0)
    click(expert.panel.buttons[expert.panel.log_trial])
    menu = QApplication.activePopupWidget()
    next(each for each in menu.actions() if each.text() == "no").trigger()
    menu.close()
    assert "fever(?p) -> flu(?p) 200 of 301" in expert.text


def test_it_follows_the_selection_and_lights_the_open_case(open_window, settle, qtbot):
    window = open_window()
    with qtbot.waitSignal(window.session.document_replaced, timeout=30_000):
        window.files.open_sample(SAMPLES / "car_faults.kb")
    settle(window.session)
    expert = Expert(window, settle)
    session = expert.session
    session.open_case(opened(case_named(session.document, "Van")))
    session.choose_atom(atom("tow(Van)"))
    assert expert.panel.grid.title == "Needs a tow"
    line = 'complaint(?c, "no start") & key_lamp(?c) -> fault(?c, immobiliser) 92 of 101'
    session.choose_entry(next(each for each in session.document if each.text.startswith(line)))
    expert.settle()
    assert expert.table.currentIndex().data() == "91%"
    assert expert.lit == [
        "In general",
        "Complaint: no crank",
        "Low battery",
        "Dim headlights when the key is turned",
        "Battery terminals clean and tight",
    ]
    click_cell(expert.table, expert.row("Low battery"), 2)
    assert str(session.chosen_statement).endswith('fault(?c, "bad connection") 14 of 657')
    expert.panel.strongest.click()
    assert "Complaint: overheating and Thick white exhaust smoke" in column(expert.table, 0)
    assert len(expert.cells) <= 2 + 11


def test_the_criteria_that_are_met_and_the_signs_that_are_stated_are_lit(open_window, settle):
    expert = Expert(open_window(""), settle)
    expert.paste("Sign|Flu|Cold\nFever|80%|10%\nCough|60%|50%\nRash|5%|1%")
    expert.paste("Risk|Points\nFever|1\nCough|2")
    expert.session.do(commands.tell, "case Ann {\nfever(Ann)\nnot cough(Ann)\n}")
    expert.session.open_case(opened(case_named(expert.session.document, "Ann")))
    expert.session.choose_atom(atom("risk(Ann)"))
    assert expert.lit == ["Fever"]
    expert.session.choose_atom(atom("diagnosis(Ann, Flu)"))
    assert expert.lit == ["In general", "Fever", "Cough (not in this case)"]


def test_a_rule_that_fits_no_grid_is_listed_beneath(open_window, settle):
    text = "old(?p) -> admit(?p)\npulse(?p, ?r) & sbp(?p, ?s) & ?r > ?s -> admit(?p) [0.9, 1]\n"
    expert = Expert(open_window(text), settle)
    assert expert.panel.others.table.isVisible()
    assert column(expert.panel.others.table, 0) == [
        "If “pulse: over sbp” then “admit” (at least 90%)"
    ]


def test_figures_shrink_a_little_to_bring_every_value_onto_the_screen(open_window):
    values = [f"v{n}" for n in range(19)]
    lines = [f"goal dx(?p, {{{', '.join(values)}}})"]
    lines += [f"base dx(?p, {v}) 1 of 19\ndx(?p, {v}) -> sign(?p) 9 of 9" for v in values]
    window = open_window("\n".join(lines))
    window.resize(1366, 768)
    table = window.show_panel("grid").table
    QTest.qWait(10)
    assert table.model().columnCount() == 20 and not table.horizontalScrollBar().maximum()
