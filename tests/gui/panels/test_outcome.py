from PySide6.QtWidgets import QApplication

from tests.gui.driving import answer_next_question, click, column
from tests.gui.panels.test_consult import Clinician
from tests.gui.test_cases import drive  # noqa: F401
from tests.tables.test_outcomes import THROAT


def test_an_outcome_shows_its_ranges_and_is_one_step_to_undo(open_window, settle):
    user = Clinician(open_window(THROAT), settle)
    user.click("pus", "Yes")

    def choose(value):
        click(user.panel.bar.buttons[user.panel.bar.outcome])
        dialog = QApplication.activeModalWidget()
        dialog.boxes["strep"].setCurrentText(value)
        user.settle()
        changes = column(dialog.gains, 1)
        click(dialog.count) if dialog.count.isEnabled() else dialog.reject()
        user.settle()
        return changes

    assert choose("yes") == ["20 of 100 → 21 of 101", "11 of 20 → 12 of 21"]
    text = user.session.document.text
    assert text.endswith("case Case1 {\n  pus(Case1)\n  counted strep(Case1)\n}\n")
    assert choose("yes") == []
    assert choose("no") == ["21 of 101 → 20 of 101", "12 of 21 → 11 of 20", "21 of 80 → 22 of 81"]
    user.session.undo()
    assert user.session.document.text == text
    user.session.undo()
    assert user.session.document.text == THROAT


def test_the_count_page_adds_a_table_once(drive, tmp_path):  # noqa: F811
    user, path = drive(THROAT), tmp_path / "log.csv"
    path.write_text("case_id,pus,swab,strep\nA,yes,no,yes\nB,no,no,\n")
    user.click(user.open(path).use)
    user.click(user.panel.bar.buttons["Count"])
    answer_next_question("Yes")
    user.click(user.panel.counts.add)
    text = user.session.document.text
    assert "base strep(?p) 21 of 101\n" in text
    user.click(user.panel.counts.add)
    assert user.session.document.text == text
    user.session.undo()
    assert user.session.document.text == THROAT
