"""However a sheet's rows are grouped or solved together, each gets what Consult gives it alone."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import kbedit
from kbedit.consulting import advising
from kbedit.consulting.adviser import BadAnswer
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.model_statements import Observation
from tests.consulting.bases import tags_on_signs
from tests.consulting.random_interviews import random_base
from tests.reasoning.laws.networks import AsRules, random_network

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRUTHS = ["yes", "no"]
DAYS = [f"2026-03-0{day}" for day in range(1, 8)]
COLUMNS = """\
input odour(?x, {none, foul, sweet})
input size(?x, 0 to 9)
input due(?x, date)
input wet(?x)
input hot(?x)
"""
PREMISES = [
    *(f"odour(?x, {value})" for value in ("none", "foul", "sweet")),
    *(f"size(?x, ?s) & ?s {test}" for test in ("> 2", "<= 2", "> 5", "< 7.5", "= 4", "in {1, 8}")),
    'due(?x, ?d) & ?d < "2026-03-04"',
    *(f"{form}{name}(?x)" for name in ("wet", "hot") for form in ("", "not ")),
]
ODD_PREMISES = ["unknown wet(?x)", "not odour(?x, foul)", "(hot(?x) | size(?x, 3))"]


def seeds(quick, sweep):
    return [n if n < quick else pytest.param(n, marks=pytest.mark.sweep) for n in range(sweep)]


def decision_table(chance):
    heads = ["ok(?x)", "not ok(?x)", "fee(?x, 1)", "fee(?x, 2)", "band(?x, a)", "band(?x, b)"]
    lines = [COLUMNS, "goal ok(?x)\ngoal fee(?x, number)\ngoal band(?x, {a, b, c})"]
    for _ in range(chance.randint(3, 8)):
        premises = chance.sample(PREMISES + ODD_PREMISES * (chance.random() < 0.15), 3)
        strength = chance.choice(["", "", " [0.8, 1]", " [0.3, 1]"])
        lines.append(f"{' & '.join(premises)} -> {chance.choice(heads)}{strength}")
    extras = ["otherwise not ok(?x)", "otherwise fee(?x, 0)", "otherwise band(?x, c)"]
    extras += ["ok(?x) & wet(?x) -> band(?x, a)", "hot(?x) & odour(?x, foul) -> false"]
    extras += ["ok(?x) & size(?x, ?s) & ?f = 9 / ?s -> fee(?x, ?f)"]
    return "\n".join(lines + chance.sample(extras, 3))


def pooled_rates(chance):
    heads = chance.choice([["ok(?x)"], [f"band(?x, {value})" for value in "abc"]])
    lines = [COLUMNS, "goal band(?x, {a, b, c})" if heads[1:] else "goal ok(?x)"]
    starts = [f"{each} ->" for each in chance.sample(PREMISES, 7)]
    starts += [f"{' & '.join(chance.sample(PREMISES, 2))} ->"] * (chance.random() < 0.4)
    for start in starts + ["base"] * (chance.random() < 0.9):
        trials = chance.choice([0, 3, 40, 90, 600, 600])
        for head in heads if chance.random() < 0.9 else heads[:2]:
            counts = f"{chance.randint(0, trials // len(heads))} of {trials}"
            lines.append(f"{start} {head} {'[0.1, 0.3]' if chance.random() < 0.05 else counts}")
    return "\n".join([*lines, f"set signs = {chance.choice(['independent', 'overlapping'])}"])


def counted_network(chance):
    seed = chance.randrange(10**6)
    rules = AsRules(random_network(seed, 7, most_parents=2))
    inner = [name for name in rules.names if rules.network.children(name)]
    goal, *others = chance.sample(inner, len(inner))
    hidden = others[chance.random() < 0.3 :]
    rows = rules.sample(chance.choice([30, 2000]), np.random.default_rng(seed))
    lines = rules.lines(rows, lambda n: "goal" if n == goal else "term" if n in hidden else "input")
    return "\n".join([*lines, f"set signs = {chance.choice(['independent', 'overlapping'])}"])


def signs_and_readings(chance):
    lines = [COLUMNS, "goal ok(?x)\nterm big(?x)\nbase ok(?x) 30 of 100"]
    lines += ["size(?x, ?s) & ?s > 5 -> big(?x)", "size(?x, ?s) & ?s < 3 -> not big(?x)"]
    for start in ("ok(?x)", "not ok(?x)"):
        for sign in ("big(?x)", "wet(?x)", "hot(?x)", "odour(?x, none)", "odour(?x, foul)"):
            lines.append(f"{start} -> {sign} {chance.randint(0, 20)} of 45")
    if chance.random() < 0.3:
        lines += ["goal act(?x)", "base act(?x) 5 of 50", "t ok(?x) > 0.3 -> act(?x) 40 of 50"]
    return "\n".join(lines)


def model(chance):
    def row():
        return " ".join(str(each / 10) for each in chance.sample([0, 1, 9, 3, 3, 4][at:][:3], 3))

    at, lines = 0, ["goal v0"]
    for n in range(5):
        at, parent = chance.choice([0, 3, 3]), f"v{chance.randrange(n)}" if n else None
        rows = [f"{value}: {row()}" for value in "abc"] if parent else [row()]
        lines += [f"variable v{n} in {{a, b, c}}", f"P(v{n}{f' | {parent}' * bool(n)}) {{"]
        lines += [*rows, "}"]
    return "\n".join(lines)


def any_base(chance):
    return random_base(chance, chance.random() < 0.5)[0].replace("(Ann)", "(Bo)")


def random_rows(kb, chance, count):
    def cell(predicate):
        if (odd := chance.random()) < 0.15:
            return chance.choice(["perhaps", "17", "blue"]) if odd < 0.015 else None
        usual = {"number": [n / 2 for n in range(19)], "date": DAYS, "yes/no": TRUTHS}
        return chance.choice(usual.get(predicate.kind) or [*predicate.values] or ["Zinc", "no"])

    questionnaire = kb.case().adviser.questionnaire
    inputs = [each for each in questionnaire.vocabulary.inputs if each not in questionnaire.goals]
    inputs = [each for each in inputs if len(each.subjects) < 2]
    return [{each.name: cell(each) for each in inputs} for _ in range(count)]


def check_against_consult(kb, rows, advised, with_reasons=False):
    """Return how many goals were compared."""
    adviser, compared = kb.case().adviser, 0
    for row, found in zip(rows, advised, strict=True):
        try:
            given = {name: value for name, value in row.items() if value is not None}
            case = adviser.consultation_of(given, "Row")
        except BadAnswer:
            assert found["problem"]
            continue
        view = adviser.whole_view(case, {}) if with_reasons else adviser.view(case)
        if errors_among(adviser.reasoner(case).problems()):  # one that even a blank case has
            assert found["problem"]
            continue
        if any(b.status == "contradiction" for b in adviser.reasoner(case).beliefs().values()):
            assert "contradiction" in found["problem"]
            continue
        assert found["problem"] == "; ".join(view.warnings)
        for goal in (each for each in view.goals if f"{each.name}_advice" in found):
            ends = found[f"{goal.name}_low"], found[f"{goal.name}_high"]
            assert found[f"{goal.name}_advice"] == goal.advice, row
            assert ends == pytest.approx(tuple(goal.belief.range), abs=1e-9), row
            assert not with_reasons or found[f"{goal.name}_why"] == goal.why
            compared += 1
        if with_reasons:
            assert found["open_questions"] == "; ".join(each.name for each in view.questions)
    return compared


def loaded(make, chance):
    """A random base may have an error, such as a loop through an `otherwise`."""
    while True:
        try:
            return kbedit.loads(make(chance))
        except kbedit.KBError:
            assert make in (any_base, decision_table, tags_on_signs)


@pytest.fixture
def consulted(monkeypatch):
    """The cases that were reasoned on one by one."""
    views, own = [], advising.Advising._consulted
    monkeypatch.setattr(advising.Advising, "_consulted", lambda *a: views.append(a) or own(*a))
    monkeypatch.setattr(advising, "_FEWEST_FOR_ARRAYS", 1)
    monkeypatch.setattr(advising, "_CASES_FOR_ONE_REASONER", 25)
    return views


@pytest.mark.parametrize("seed", seeds(1, 40))
@pytest.mark.parametrize(
    "make",
    [
        decision_table,
        pooled_rates,
        counted_network,
        signs_and_readings,
        tags_on_signs,
        model,
        any_base,
    ],
)
def test_brief_advice_is_that_of_consult(consulted, make, seed):
    chance = Random(seed)
    kb = loaded(make, chance)
    rows = random_rows(kb, chance, 40 if make in (counted_network, tags_on_signs) else 100)
    check_against_consult(kb, rows, kb.advise(rows, brief=True))


@pytest.mark.parametrize("seed", seeds(1, 20))
@pytest.mark.parametrize("make", [decision_table, any_base])
def test_reasons_and_questions_are_those_of_consult(make, seed):
    chance = Random(seed)
    kb = loaded(make, chance)
    rows = random_rows(kb, chance, 10)
    check_against_consult(kb, rows, kb.advise(rows), with_reasons=True)


@pytest.mark.parametrize("make", [pooled_rates, counted_network, signs_and_readings, model])
def test_most_rows_are_solved_together(consulted, make):
    chance = Random(4 if make in (counted_network, signs_and_readings) else 2)
    kb = loaded(make, chance)
    rows = random_rows(kb, chance, 60)
    assert check_against_consult(kb, rows, kb.advise(rows, brief=True)) > 30
    assert len(consulted) < 12


def test_rules_on_a_tag_are_consulted_once_for_each_way_that_it_goes(consulted):
    kb = kbedit.loads(tags_on_signs(chance := Random(1), oddities=0))
    rows = random_rows(kb, chance, 60)
    assert check_against_consult(kb, rows, kb.advise(rows, brief=True)) > 30
    assert len(consulted) < 12


@pytest.mark.parametrize("seed", range(3))
def test_a_models_forecast_of_an_answer_is_what_giving_it_does(seed):
    kb = kbedit.loads(model(Random(seed)))
    case = kb.case()
    case.answer("v4", max("abc", key=lambda value: kb.belief(f"v4 = {value}").low))
    adviser, given = case.adviser, case.consultation
    goals = [parse_literal(f"v0 = {value}").atom for value in "abc"]
    findings = [parse_literal(f"v{n} = {value}") for n in (1, 2, 3) for value in "abc"]
    forecasts = adviser.reasoner(given).forecasts(findings, goals)
    for finding in findings:
        then = replace(given, findings=(*given.findings, Observation(finding)))
        assert (finding in forecasts) == (adviser.impossibility(then) is None)
        for goal, belief in forecasts.get(finding, {}).items():
            assert belief.range == pytest.approx(adviser.reasoner(then).belief(goal).range)


def test_cases_that_share_an_adviser_keep_their_own_answers_and_follow_edits():
    kb = kbedit.loads("input a(?p)\ngoal g(?p)\na(?p) -> g(?p)")
    first, second = kb.case(), kb.case()
    first.answer("a", True)
    second.answer("a", False)
    assert (first.advice(), second.advice()) == ({"g": "yes"}, {"g": "undecided"})
    kb.tell("otherwise not g(?p)")
    assert (first.advice(), second.advice()) == ({"g": "yes"}, {"g": "no"})
