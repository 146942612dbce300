"""Forecasts of answers pass through tests of tags, and agree with giving each answer."""

from random import Random

import pytest

import kbedit
from kbedit.belief.ranges import UNKNOWN
from kbedit.explain.questions import effects
from kbedit.reasoning.reasoner import Reasoner
from tests.consulting.bases import tags_on_signs
from tests.consulting.test_advising_agrees import loaded, seeds


def check_against_answering(case, view):
    """Return how many of the beliefs that were compared lie behind a tag, and moved."""
    now, moved = dict(case.goals()), 0
    for question in view.questions:
        for value, _, beliefs in question.outcomes:
            if any(each.status == "estimate" for each in beliefs.values()):
                continue
            then = case.consultation.answered(case.adviser.questionnaire, question.topic, value)
            for atom in (each for each in now if each in beliefs or each.predicate != "ill"):
                given = case.adviser.reasoner(then).belief(atom).range
                assert (now | beliefs).get(atom, UNKNOWN).range == pytest.approx(given, abs=1e-8)
                moved += atom.predicate == "treat" and atom in beliefs
    return moved


@pytest.mark.parametrize("seed", seeds(2, 60))
def test_an_exact_effect_is_what_giving_the_answer_does(monkeypatch, seed):
    monkeypatch.setattr(effects, "_MOST_TRIED_IN_FULL", 0)
    chance = Random(seed)
    case = loaded(tags_on_signs, chance).case()
    for name in ["adult", *chance.sample(["s0", "s1", "s2", "s3", "s4"], 2)]:
        case.answer(name, chance.random() < 0.7)
        check_against_answering(case, case.view())


def many_signs(high, low):
    lines = ["goal strep(?p)", "goal treat(?p)", "base strep(?p) 300 of 1000"]
    for n in range(12):
        lines += [f"input s{n}(?p)", f"strep(?p) -> s{n}(?p) {high}"]
        lines += [f"not strep(?p) -> s{n}(?p) {low if n < 4 else '150 of 300'}"]
    lines += ["t strep(?p) > 0.6 -> treat(?p)", "otherwise not treat(?p)"]
    return kbedit.loads("\n".join(lines)).case()


def test_answers_that_turn_the_same_test_are_tried_once(monkeypatch):
    case, cases, own = many_signs("240 of 300", "30 of 700"), [], Reasoner.open_case
    monkeypatch.setattr(Reasoner, "open_case", lambda r, s: cases.append(tuple(s)) or own(r, s))
    view = case.view()
    assert len(set(cases)) == 2
    assert check_against_answering(case, view) == 4  # yes to a strong sign


def test_advice_behind_an_estimated_test_is_provisional(monkeypatch):
    monkeypatch.setattr(effects, "_MOST_WORK_FOR_TESTS", 0)
    view = many_signs("[0.75, 0.85]", "[0.03, 0.05]").view()
    treat = next(each for each in view.goals if each.name == "treat")
    assert treat.advice == "no" and len(treat.provisional) == 12
    assert {each.name for each in view.questions[:4]} == {"s0", "s1", "s2", "s3"}
    assert view.questions[0].outcomes[0].beliefs[treat.topic].status == "estimate"
