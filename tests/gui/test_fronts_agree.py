"""Consult, Python, `advise`, the page, the JSON, the log and the report give the same advice."""

import csv
import html
import random
import re

import httpx
import pytest

import kbedit
from kbedit.consulting.answers import topic_named
from kbedit.resources import SAMPLES
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from tests.serving.visiting import Visitor

SWEEP = [
    pytest.param(name, seed, marks=pytest.mark.sweep)
    for name in ("claims.kb", "car_faults.kb", "breathlessness.kb")
    for seed in (1, 2)
]


def random_answers(inputs, chance):
    """Any inputs may be answered, whether or not they would have been asked."""
    answers = {}
    for each in chance.sample(inputs, chance.randint(1, len(inputs))):
        if each.kind == "number":
            low, high = each.limits or (0, 100)
            near = [round(edge) + step for edge in each.thresholds for step in (-1, 0, 1)]
            answers[each.name] = min(max(chance.choice([*near, low, high]), low), high)
        else:
            answers[each.name] = chance.choice(each.values or ("yes", "no"))
    return answers


def in_the_panel(panel, settle, questionnaire, answers):
    subject = panel.current.consultation.subject
    topics = [topic_named(questionnaire, name, subject) for name in answers]
    for topic, value in zip(topics, answers.values(), strict=True):
        panel.questions.answered.emit(topic, value)
        settle(panel.session)
    shown = set()
    for result in list(panel.results.results):
        panel.results.picked.emit(result.atom)
        shown.add(panel.results.verdict.text())
    for topic in topics:
        panel.answers.taken_back.emit(topic)
        settle(panel.session)
    return shown


def in_the_report(kb, case, path):
    case.keep()
    kb.report(path, case.name)
    table = path.read_text("utf-8").partition("<h3>Advice</h3>")[2].partition("</table>")[0]
    rows = re.findall('"cell">(.*?)</td><td class="cell"><b>(.*?)</b>', table)
    return {html.unescape(goal): html.unescape(verdict) for goal, verdict in rows}


@pytest.mark.parametrize(("name", "seed"), [("claims.kb", 0), *SWEEP])
def test_every_front_gives_the_same_advice(name, seed, open_window, settle, tmp_path):
    path, log, chance = tmp_path / "base.kb", tmp_path / "log.csv", random.Random(seed)
    window = open_window(Files(File.read(SAMPLES / name)).as_one().text)
    panel, kb, advised = window.show_panel("consult"), kbedit.load(path), []
    settle(window.session)
    panel.new_case()
    settle(window.session)
    with (
        kbedit.serve(path, log=log) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        for number in range(4):
            case = kb.case(f"Drawn{number}")
            answers = random_answers(case.adviser.questionnaire.vocabulary.inputs, chance)
            for each in answers.items():
                case.answer(*each)
            goals = case.view().goals
            verdicts = {goal.text: goal.verdict for goal in goals}

            shown = in_the_panel(panel, settle, case.adviser.questionnaire, answers)
            assert shown == {goal.sentence for goal in goals if goal.results}

            given = client.post("/consult", json={"answers": answers, "case_id": case.name}).json()
            assert {each["text"]: each["verdict"] for each in given["goals"]} == verdicts
            assert [(g["low"], g["high"]) for g in given["goals"]] == [
                pytest.approx(goal.belief.range) for goal in goals
            ]

            visitor = Visitor(client).answer(**answers).press(do="record")
            on_page = {text: v for text, v in visitor.verdicts.items() if text in verdicts}
            assert on_page == {
                goal.text: goal.verdict
                for goal in goals
                if goal.name.isidentifier() or goal.advice == "yes"
            }

            (row,) = kb.advise([answers])
            for goal in goals:
                if goal.name.isidentifier():
                    assert row[f"{goal.name}_advice"] == goal.advice
                    assert row[f"{goal.name}_why"] == goal.why
            advised.append((visitor.texts("as case <b>(.*?)</b>")[0], row))

            assert in_the_report(kb, case, tmp_path / "report.html") == verdicts
    with log.open(encoding="utf-8-sig") as file:
        logged = {row["case_id"]: row for row in csv.DictReader(file)}
    for case_id, row in advised:
        advice = {key: cell for key, cell in logged[case_id].items() if key.endswith("_advice")}
        assert advice
        assert advice.items() <= row.items()
