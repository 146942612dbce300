import csv
import os
import re

import pytest

import kbedit
from kbedit.serving.log import CaseLog
from tests.serving.visiting import PUMPS, Visitor


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.csv"


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(path, name="case_id"):
    return [row[name] for row in rows(path)]


def add(log, case, **cells):
    is_recorded = log.record(case, cells or {"heat": 1}, ["worn"])
    log.write()
    return is_recorded


def save_as_spreadsheet(path, data):
    path.write_bytes(data)
    os.utime(path, (path.stat().st_mtime - 5,) * 2)  # the log waits for a save to finish


def test_a_finished_case_is_one_row_however_it_is_reloaded_or_corrected(serve, path):
    client = serve(log=path)
    Visitor(client).answer(noisy="yes")
    Visitor(client).press(do="skip").press(do="skip")
    Visitor(client).answer(noisy="no").press(do="record")
    visitor = Visitor(client).answer(noisy="yes", heat="20").reload()
    visitor.press(do="back").answer(heat="130").answer(noisy="no")
    first = client.post("/consult", json={"answers": {"heat": 140}}).json()
    client.post("/consult", json={"answers": {"heat": 141}, "case_id": first["case_id"]})
    assert client.post("/consult", json={"answers": {"noisy": True}}).json()["case_id"] is None
    client.server.stop()
    header, *cases = path.read_text("utf-8-sig").splitlines()
    assert header == "case_id,answered_at,base_version,noisy,heat,worn_advice,worn"
    assert [each.split(",", 3)[3] for each in cases] == ["no,,no,", "no,130,yes,", ",141,yes,"]
    assert column(path)[1:] == [*visitor.texts("as case <b>(.*?)</b>"), first["case_id"]]
    assert column(path, "base_version")[0].lstrip("'") == first["base_version"]


def test_formulas_stay_text_and_answers_that_fit_no_cell_are_kept(serve, path):
    client = serve(PUMPS + "input site(?p, {Dock, ...})\ninput tilt(?p, number)\n", log=path)
    answers = {"heat": 130, "site": "=1+1", "tilt": -2.5, "noisy": [0.6, 0.9]}
    client.post("/consult", json={"answers": answers})
    client.server.stop()
    (row,) = rows(path)
    assert (row["site"], row["tilt"], row["noisy"]) == ("'=1+1", "-2.5", "")
    assert row["other_answers"] == "noisy(Case1) [0.6, 0.9]"


def test_a_spreadsheets_layout_is_kept_and_a_new_input_gets_a_column(path):
    text = "Pumps;;;;\r\nremark;Case ID;answered_at;Heat;worn\r\nGöran, später;A;then;7,5;yes\r\n"
    save_as_spreadsheet(path, text.encode("utf-16"))
    add(CaseLog(path), "B", heat=8.25, wet="no")
    assert re.sub("B;.*?;", "B;now;", path.read_text("utf-8-sig")).splitlines() == [
        "Pumps;;;;;",
        "remark;Case ID;answered_at;Heat;worn;wet",
        "Göran, später;A;then;7,5;yes;",
        ";B;now;8,25;;no",
    ]


def test_cases_wait_while_the_table_is_locked_even_over_a_restart(path):
    add(log := CaseLog(path), "A")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        add(log, "B")
    path.chmod(0o644)
    CaseLog(path).write()
    assert column(path) == ["A", "B"]


def test_saving_a_copy_that_was_opened_earlier_loses_no_case(path):
    add(log := CaseLog(path), "A")
    opened = path.read_bytes().replace(b",1,", b",1,yes")
    add(log, "B")
    for _ in range(2):
        save_as_spreadsheet(path, opened)
        log.write()
        assert (column(path), column(path, "worn")) == (["A", "B"], ["yes", ""])
    assert not add(log, "A", heat=2)
    assert column(path, "heat") == ["1", "1"]


def test_what_the_owner_deletes_or_moves_away_does_not_come_back(path):
    log = CaseLog(path)
    for case in "ABC":
        add(log, case)
    header, _, _, last = path.read_bytes().splitlines(keepends=True)
    save_as_spreadsheet(path, header + last)
    add(log, "D")
    assert column(path) == ["C", "D"]
    path.unlink()
    add(log, "E")
    assert column(path) == ["E"]


def test_another_table_is_not_written_to(path):
    path.write_text("name,age\nAnn,7\n")
    with pytest.raises(kbedit.KBError, match="a log has the columns case_id"):
        CaseLog(path)
