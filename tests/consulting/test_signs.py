"""Consult and What matters, where rules are written from cause to sign. The figures are made up."""

import numpy as np
import pytest

import kbedit
from kbedit.explain.what_matters import what_matters
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Atom, Literal
from tests.consulting.bases import SCREENING
from tests.reasoning.laws.networks import SUBJECT, AsRules, random_network

COUNTED = """
prior: base cancer(?p) 10 of 100
hits: cancer(?p) -> positive(?p) 16 of 20
alarms: not cancer(?p) -> positive(?p) 4 of 40
positive(Ann)
"""
CANCER = Atom("cancer", ("Ann",))


def names(case):
    return [each.name for each in case.questions()]


@pytest.mark.parametrize(
    "declared", ["", "goal cancer(?p)", "input positive(?p)", "goal cancer(?p)\ninput positive(?p)"]
)
def test_it_asks_about_the_sign_and_tells_of_the_cause(declared):
    case = kbedit.loads(declared + SCREENING).case("Ann")
    [question] = case.questions()
    assert question.name == "positive"
    assert question.outcomes[0].chance == pytest.approx(0.008 + 0.99 * 0.096)
    case.answer("positive", True)
    [(goal, belief)] = case.goals()
    assert goal == CANCER and belief.low == pytest.approx(0.008 / (0.008 + 0.99 * 0.096))
    assert case.questions() == [] and case.view().is_complete


def test_rules_from_sign_to_cause_keep_their_inputs_and_goals():
    case = kbedit.loads(
        "base flu(?p) 10 of 100\nbase fever(?p) 20 of 100\nfever(?p) -> flu(?p) 8 of 20\n"
        "not fever(?p) -> flu(?p) 2 of 80"
    ).case("Ann")
    assert names(case) == ["fever"]
    assert [str(goal) for goal, _ in case.goals()] == ["flu(Ann)"]


def test_a_sign_of_another_cause_is_asked_once_it_could_explain_the_first_away():
    case = kbedit.loads(
        "goal thief(?p)\ninput bell(?p)\ninput radio(?p)\n"
        "base thief(?p) [0.1]\nbase quake(?p) [0.2]\n"
        "thief(?p) | quake(?p) -> bell(?p)\nnot thief(?p) & not quake(?p) -> bell(?p) [0.05]\n"
        "quake(?p) -> radio(?p) [0.9]\nnot quake(?p) -> radio(?p) [0.01]"
    ).case("Ann")
    assert names(case)[0] == "bell"
    case.answer("bell", True)
    assert names(case) == ["radio"]


@pytest.mark.parametrize("seed", range(3))
def test_the_effects_of_many_answers_are_the_true_posteriors(seed):
    rules = AsRules(random_network(seed, size=14))
    goal, *_ = (name for name in rules.names if rules.network.children(name))
    lines = rules.lines(purpose=lambda name: "goal" if name == goal else "input")
    case = kbedit.loads("\n".join([*lines, "set signs = independent"])).case(SUBJECT)
    evidence = {}
    for _ in range(2):
        questions = case.questions()
        for question in questions:
            name = question.name.removeprefix("x_")
            chances = rules.inference(evidence).posterior(name).toarray()
            assert [each.chance for each in question.outcomes] == pytest.approx(chances)
            for value, outcome in enumerate(question.outcomes):
                truths = rules.posteriors(evidence | {name: value})
                for atom, belief in outcome.beliefs.items():
                    assert belief.range == pytest.approx((truths[atom],) * 2)
        now = rules.inference(evidence).posterior(goal).toarray()
        for name in set(rules.names).difference([goal], evidence):
            then = rules.inference(evidence | {name: 0}).posterior(goal).toarray()
            assert np.allclose(now, then) or f"x_{name}" in names(case)
        case.answer(questions[-1], questions[-1].values[0])
        evidence[questions[-1].name.removeprefix("x_")] = 0


def test_a_forecast_from_counts_is_marked_and_near_what_the_answer_gives():
    reasoner = kbedit.loads(COUNTED.replace("positive(Ann)", "")).reasoner.branch()
    reasoner.open_case([Subject("Ann")])
    finding = Literal(Atom("positive", ("Ann",)))
    belief = reasoner.forecasts([finding], [CANCER])[finding][CANCER]
    assert belief.status == "estimate"
    assert belief.low < 0.08 / (0.08 + 0.09) < belief.high


def test_removing_a_sign_or_a_row_is_deleting_its_line():
    found = what_matters(kbedit.loads(COUNTED).reasoner, CANCER)
    assert len(found.removals) == 4
    for statement, without, _ in found.removals:
        left = kbedit.loads(COUNTED.replace(str(statement), ""))
        assert without.range == pytest.approx(left.reasoner.belief(CANCER).range)


def test_further_trials_narrow_it_as_counting_them_does():
    found = what_matters(kbedit.loads(COUNTED).reasoner, CANCER)
    counts = {"prior": "12 of 120", "hits": "32 of 40", "alarms": "6 of 60"}
    assert len(found.trials) == 3
    widths = [each.then.range.width for each in found.trials]
    assert widths == sorted(widths)
    for statement, then, _ in found.trials:
        text = COUNTED.replace(str(statement.strength), counts[statement.name])
        assert then.range == pytest.approx(kbedit.loads(text).reasoner.belief(CANCER).range)


def test_a_sign_that_certain_rules_give_is_worth_finding_out():
    text = "input wet\nrain [0.2]\nhose [0.5]\nrain | hose -> wet\nnot rain & not hose -> not wet"
    found = what_matters(kbedit.loads(text).reasoner, Atom("rain"))
    [wet] = found.questions
    assert wet.if_true.low == pytest.approx(0.2 / 0.6) and wet.if_false.high == 0
