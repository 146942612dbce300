import csv

import pytest

from tests.cli.test_advise import HEADER, ROWS
from tests.gui.driving import dismiss_message, name_next_file
from tests.gui.test_cases import Driver, row


@pytest.fixture
def user(qtbot, settle, open_window):
    return Driver(qtbot, settle, open_window(sample="claims.kb"))


def test_new_cases_get_advice_and_a_row_opens_in_consult(user, tmp_path):
    (tmp_path / "new.csv").write_text(HEADER + ROWS)
    user.click(user.open(tmp_path / "new.csv").use)
    page = user.panel.advise
    assert row(page.rows, 3)[:8] == ["A4", "yes", "1", "1", "60", "1", "1", "storm"]
    assert user.panel.bar.target.currentData() is None  # or Rows would hide one of the inputs
    user.pick(page.rows, 3)
    assert "assuming" in page.reasons.toPlainText()
    user.click(page.consult)
    assert "days_late(A4, 4)" in map(str, user.session.case.statements)
    user.window.show_panel("cases")
    user.pick(page.rows, 0)
    user.click(page.consult)
    assert list(user.session.unkept) == ["A1"] and not user.session.modified


def test_a_table_with_a_bad_cell_is_advised_on_and_exported(user, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text(text := "claim,event,days late\nA1,stolen,\nA2,late,2\n")
    user.click(user.open(path).advise)
    page = user.panel.advise
    user.pick(page.rows, 0)
    assert "'stolen'" in page.reasons.toPlainText() and "1 with a problem" in page.caption.text()
    name_next_file(tmp_path / "out.csv")
    user.click(page.export)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [each["owed_advice"] for each in csv.DictReader(file)] == ["", "no"]
    page._export(path)
    assert "table itself" in dismiss_message(user.window) and path.read_text() == text


def test_a_row_with_an_id_opens_as_the_case_of_that_name(user, tmp_path):
    (path := tmp_path / "log.csv").write_text("case_id,event,days late\nC-1,late,4\nSlow,late,5\n")
    user.click(user.open(path).advise)
    page = user.panel.advise
    user.pick(page.rows, 0)
    user.click(page.consult)
    assert list(user.session.unkept) == ["C-1"]
    user.window.show_panel("cases")
    user.pick(page.rows, 1)
    user.click(page.consult)  # it is kept already, with a price
    assert not user.session.unkept
    assert any(str(each).startswith("price(Slow") for each in user.session.case.statements)
