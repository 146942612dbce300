import csv
import datetime
import io
import json
from decimal import Decimal

import openpyxl
import pytest

import kbedit as library
from kbedit.consulting import advising
from kbedit.formats import delimited
from kbedit.progress import Cancelled
from kbedit.resources import SAMPLES

CLAIMS = SAMPLES / "claims.kb"
HEADER = "claim,event,days late,insured,storm,price\n"
ROWS = "A1,late,5,,no,80\nA2,late,2,,,80\nA3,lost,,yes,,900\nA4,late,4,,,60\nA5,lost,,,,40\n"


@pytest.fixture
def advise(kbedit, write):
    def run(text, *options, base=CLAIMS):
        result = kbedit("advise", base, write("new.csv", text), "--json", *options)
        return result, result.json if result.out else None

    return run


def column(rows, name):
    return [row[name] for row in rows]


def test_each_claim_gets_its_advice_and_what_that_assumes(advise):
    result, rows = advise(HEADER + ROWS)
    assert (result.status, result.err) == (0, "")
    added = [f"{g}_{part}" for g in ("owed", "refund") for part in ("advice", "low", "high", "why")]
    assert list(rows[0]) == [*HEADER.strip().split(","), *added, "open_questions", "problem"]
    assert column(rows, "owed_advice") == ["yes", "no", "yes", "yes", "undecided"]
    assert column(rows, "refund_advice") == ["80", "0", "500", "60", "undecided"]
    assert column(rows, "owed_high") == [1, 0, 1, 1, 1]
    assert column(rows, "open_questions") == ["", "", "", "storm", "insured"]
    assert "storm" in rows[3]["owed_why"] and "certain" not in rows[3]["owed_why"]
    brief = [{k: v for k, v in r.items() if not k.endswith(("why", "questions"))} for r in rows]
    assert advise(HEADER + ROWS, "--brief")[1] == brief


@pytest.mark.parametrize("brief", [(), ("--brief",)])
def test_a_bad_row_costs_only_itself(advise, brief):
    bad = "B1,stolen,401,,,1\nB2,late,5,,no,1,200\nB3,late,#DIV/0!\nB4,late,2.5\nB5,late,n/a\n"
    result, rows = advise(HEADER + bad + ROWS, *brief)
    assert rows[5:] == advise(HEADER + ROWS, *brief)[1]
    named = ["'stolen'; days_late runs from 0 to 400", "'200'", "#DIV/0!", "whole number"]
    assert all(words in row["problem"] for words, row in zip(named, rows, strict=False))
    assert column(rows[:5], "owed_advice") == [None] * 4 + ["undecided"]
    assert result.status == 1
    assert "new.csv:2:1: error" in result.err and "10 rows; 4 with a problem" in result.err


@pytest.mark.parametrize("brief", [(), ("--brief",)])
def test_a_contradiction_is_named_with_the_rows_own_values(advise, write, brief):
    text = "input t(?p, number)\ngoal ill(?p)\nt(?p, ?t) & ?t > 38 -> ill(?p)\n"
    base = write("a.kb", text + "t(?p, ?t) & ?t > 40 -> not ill(?p)")
    result, rows = advise("t,ill\n41,no\n39,no\n42,\n", *brief, base=base)
    assert (result.status, column(rows, "ill_advice")) == (1, [None, "yes", None])
    assert "contradiction" in rows[0]["problem"] and "41" not in rows[2]["problem"]


def test_the_sheet_settles_how_numbers_and_dates_are_written(kbedit, advise, write):
    text = "input n(?p, number)\ninput d(?p, date)\ngoal m(?p, number)\ngoal e(?p, date)\n"
    base = write("a.kb", text + "n(?p, ?n) -> m(?p, ?n)\nd(?p, ?d) -> e(?p, ?d)")
    _, rows = advise("n;d\n1.200;01/02/2026\n0,5;25/02/2026\n", base=base)
    assert (rows[0]["m_advice"], rows[0]["e_advice"]) == ("1200", "2026-02-01")
    assert "0,5;25/02/2026;0,5;1,0;1,0;" in kbedit("advise", base, "new.csv").out
    both = write("b.kb", base.read_text() + "\ninput c(?p, date)")
    assert advise("d,c\n3/1/2024,2/13/2026\n", base=both)[1][0]["e_advice"] == "2024-03-01"
    problem = advise("n;d\n1.200;01/02/2026\n", base=base)[1][0]["problem"]
    assert "--decimal" in problem and "write the year first" in problem
    assert advise("n,d\n1.200,\n", base=base)[1][0]["m_advice"] == "1.2"


def test_a_list_of_signs_and_a_score(advise, write):
    text = "input sign_cough(?p)\ninput sign_rash(?p)\n"
    base = write("a.kb", text + "score s(?p) {\n1: sign_cough(?p)\n2: sign_rash(?p)\n}")
    _, rows = advise('who,sign\na,"Rash, cough"\nb,itch\nc,\n', "--brief", base=base)
    assert column(rows, "s_advice") == ["3", "0", "undecided"]
    assert (rows[2]["s_low"], rows[2]["s_high"]) == (0, 3)


def test_a_goal_with_several_answers_lists_those_that_are_advised(advise, write):
    text = "input hot(?p)\ngoal step(?p, ?s)\nhot(?p) -> step(?p, rest)\n"
    base = write("a.kb", text + "hot(?p) -> step(?p, drink)\nhot(?p) -> step(?p, run) [0.1]")
    _, rows = advise("hot\nyes\nno\n", base=base)
    assert column(rows, "step_advice") == ["drink; rest", "undecided"]


def test_columns_that_answer_nothing_are_pointed_out(advise):
    result, _ = advise("event,stormy\nlate,yes\n")
    assert result.status == 0 and "insured, price; the base does not ask for stormy" in result.err
    assert "'Total' counts as a case" in advise(f"{HEADER}{ROWS}Total,,,,,1160\n")[0].err
    assert advise("a,b\n1,2\n")[0].status == 1
    assert "two columns answer storm" in advise("storm,Storm\nno,yes\n")[0].err


def test_cells_come_back_as_they_were_but_never_as_formulas(kbedit, write, tmp_path):
    notes = ["007", "-5", "+ve", "+44 20 7946", 'a; "b"\nc', "é ", "=1+1", "@SUM(A1)", "-2+3"]
    out = io.StringIO()
    csv.writer(out, delimiter=";").writerows([["problem", "event"], *([n, "lost"] for n in notes)])
    cases = write("new.csv", out.getvalue())
    for name in ("out.csv", "out.xlsx"):
        assert kbedit("advise", CLAIMS, cases, "-o", name, "--brief").status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    assert column(rows, "problem") == notes[:6] + [f"'{each}" for each in notes[6:]]
    assert (rows[0]["owed_high"], rows[0]["problem_2"]) == ("1,0", "")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(n, "s") for n in notes]
    assert sheet["E2"].value == 1
    assert kbedit("advise", CLAIMS, "out.xlsx", "--json").json[6]["problem"] == "=1+1"


def test_a_workbook_keeps_its_numbers_dates_and_truths(kbedit, tmp_path):
    cells = ["lost", True, 1.125, datetime.datetime(2026, 3, 1), datetime.datetime(2026, 3, 1, 9)]
    book = openpyxl.Workbook()
    book.active.append(["event", "insured", "price", "day", "time"])
    book.active.append(cells)
    book.save(tmp_path / "new.xlsx")
    assert kbedit("advise", CLAIMS, "new.xlsx", "-o", "out.xlsx", "--brief").status == 0
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert row == (*cells, "yes", 1, 1, 1.125, 1, 1, None) and row[1] is True


def test_nothing_is_overwritten_by_accident(kbedit, write):
    cases, old = write("new.csv", HEADER + ROWS), write("old.csv", "keep me")
    base = write("base.kb", CLAIMS.read_text())
    assert "being read" in kbedit("advise", base, cases, "-o", cases, "--force").err
    assert kbedit("advise", base, cases, "-o", base, "--force").status == 2
    assert "--force" in kbedit("advise", base, cases, "-o", old).err
    broken = write("broken.csv", HEADER + ROWS * 30 + 'A6,"late')
    assert "quotation mark" in kbedit("advise", base, broken, "-o", old, "--force").err
    assert (cases.read_text(), old.read_text()) == (HEADER + ROWS, "keep me")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_long_file_is_read_in_blocks(kbedit, tmp_path, monkeypatch, encoding):
    text = HEADER + ROWS * 20 + "Société Générale à Orléans,lost,,no,,1\n"
    (tmp_path / "new.csv").write_bytes(text.encode(encoding))
    arguments = "advise", CLAIMS, "new.csv", "--json", "--brief"
    whole = kbedit(*arguments).out
    monkeypatch.setattr(delimited, "_SAMPLE_BYTES", 100)
    monkeypatch.setattr(advising, "_CELLS_AT_ONCE", 300)
    assert kbedit(*arguments).out == whole
    assert json.loads(whole)[-1]["claim"] == "Société Générale à Orléans"


def test_python_takes_a_path_or_dicts(write):
    kb = library.load(CLAIMS)
    assert column(kb.advise(write("new.csv", HEADER + ROWS)), "refund_advice")[2] == "500"
    day = datetime.date(2026, 3, 1)
    cases = [{"event": "lost", "insured": "WAHR", "price": Decimal("1.125"), "day": day}]
    cases += [{"days_late": 7}, {}]
    with pytest.warns(UserWarning, match="no column answers storm"):
        rows = kb.advise(cases, brief=True)
    assert column(rows, "refund_advice") == ["1.125", "undecided", "undecided"]
    assert rows[0]["day"] is day and kb.advise([]) == []


def test_a_data_frame_comes_back_as_one():
    pd = pytest.importorskip("pandas")
    frame = pd.read_csv(io.StringIO(HEADER + ROWS), index_col="claim")
    for given in (frame, frame.convert_dtypes()):
        found = library.load(CLAIMS).advise(given)
        assert found[given.columns].equals(given)
        assert list(found.owed_advice) == ["yes", "no", "yes", "yes", "undecided"]


def test_it_can_be_cancelled():
    def progress(stage, done, total):
        if stage == advising.STAGE and done > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.load(CLAIMS, progress).advise([{"price": n} for n in range(4)])
