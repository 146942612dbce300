import pytest

import kbedit
from kbedit.language.parsing.parser import parse_literal
from kbedit.reasoning.resolution.answering import ask_by_resolution, resolution_would_help
from kbedit.reasoning.resolution.deriving import derive_rules

TEST = "cancer -> positive [0.8]\nnot cancer -> positive [0.096]\n"
CASES = "p\np -> q | r\nq -> s\nr -> s\n"
LIKELY_CASES = CASES.replace("q | r", "q | r [0.6, 1]")


def resolved(text, goal):
    [answer] = ask_by_resolution(kbedit.loads(text).reasoner, parse_literal(goal))
    return answer


def chained(text, goal):
    return kbedit.loads(text).reasoner.belief(parse_literal(goal).atom).range


@pytest.mark.parametrize(
    "text",
    [
        TEST + "positive",
        TEST + "not positive",
        TEST + "positive -> alarm\nnot alarm",
        TEST + "positive & calm -> false\ncalm",
        "cancer -> positive 80 of 100\npositive -> cancer 8 of 100",
    ],
)
def test_a_rate_is_not_turned_round(text):
    assert resolved(text, "cancer").belief.range == (0, 1)
    assert not resolution_would_help(kbedit.loads(text).reasoner, parse_literal("cancer"), [])


def test_under_dempster_a_two_sided_rule_still_runs_backwards():
    found = resolved(TEST + "positive\nset combine = dempster", "cancer").belief.range
    # For 0.904 and against 0.2, by Dempster's rule.
    assert found == pytest.approx((0.904 * 0.8 / 0.8192, 0.8 / 0.8192))


def test_what_flows_back_is_not_counted_again():
    found = resolved("base cancer [0.01]\n" + TEST + "positive", "cancer").belief.range
    assert found == pytest.approx((0.008 / 0.10304,) * 2)
    counted = "base a 3 of 10\na -> b 8 of 10\nnot a -> b 2 of 10\na -> c\nnot a -> c 1 of 9\n"
    for facts in "", "b", "not c [0.5, 1]", "b [0.5, 0.7]\nc":
        for goal in "abc":
            found = resolved(counted + facts, goal).belief.range
            assert found == pytest.approx(chained(counted + facts, goal))


def test_rates_still_take_part_in_a_proof_by_cases():
    text = "p\np -> q | r\nq -> a [0.8]\nr -> b [0.5]\na -> t\nb -> t"
    assert resolved(text, "t").belief.range == pytest.approx((0.4, 1))


@pytest.mark.parametrize("cases, fact", [(CASES, "s"), (LIKELY_CASES, "s [0.6, 1]")])
@pytest.mark.parametrize(
    "rules",
    [
        "base t 100 of 1000\ns -> t 80 of 100\nt -> u",
        "base t 500 of 1000\ns -> t 0 of 100\nt -> u",
        "base t 100 of 1000\ns -> t 80 of 100\nt -> u 9 of 10\nnot t -> u 1 of 10",
        "base u [0.1]\ns -> u [0.5]\nu -> sign [0.9]\nnot u -> sign [0.2]\nsign",
        "base u [0.1]\nu & s -> sign [0.9]\nnot u & s -> sign [0.2]\nsign",
    ],
)
def test_what_rests_on_a_proved_rate_is_as_if_its_premise_were_stated(cases, fact, rules):
    answer = resolved(cases + rules, "u")
    assert answer.belief.range == pytest.approx(chained(f"{fact}\n{rules}", "u"))
    assert answer.belief.status == "exact"
    assert fact not in {str(step.statement) for step in answer.steps}


def test_the_steps_of_a_lemma_are_listed_and_its_fact_is_not_kept():
    text = "p(A)\np(?x) -> q(?x) | r(?x)\nq(?x) -> s(?x)\nr(?x) -> s(?x)\nt(?x) -> u(?x)\n"
    reasoner = kbedit.loads(text + "base t(?x) [0.1]\ns(?x) -> t(?x) [0.8]").reasoner
    [answer] = ask_by_resolution(reasoner, parse_literal("u(?who)"))
    assert answer.belief.range == pytest.approx((0.8, 1))
    assert "r(?x) -> s(?x)" in {str(step.statement) for step in answer.steps}
    assert reasoner.belief(answer.literal.atom).low == pytest.approx(0.1)


def test_a_lemma_that_shares_evidence_with_the_goal_is_not_called_exact():
    text = CASES.replace("p\n", "p [0.5, 1]\n", 1) + "s -> t [0.8]\nt -> u\np -> u [0.5, 1]"
    assert resolved(text, "u").belief.status == "cutoff"


@pytest.mark.parametrize(
    "text, expected",
    [
        (TEST + "healthy -> not positive", []),
        (TEST + "positive & calm -> false", []),
        ("a -> t 8 of 10\nb -> t 2 of 10", []),
        ("cancer -> positive 80 of 100\npositive -> cancer 8 of 100", []),
        ("p -> q | r\nq -> t [0.8]\nr -> t [0.7]", ["p -> not t", "p -> t"]),
    ],
)
def test_no_derived_rule_turns_a_rate_round(text, expected):
    found = derive_rules(kbedit.loads(text).reasoner).rules
    assert sorted(str(each.rule).partition(" unless")[0] for each in found) == expected
