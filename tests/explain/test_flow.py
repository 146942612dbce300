"""Why, for evidence that flows back. The figures are a textbook's, or made up."""

import re
from collections import Counter

import numpy as np
import pytest

import kbedit
from kbedit.explain.text.opening import opening
from kbedit.explain.text.why import why
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.terms import Literal
from tests.explain.bases import BURGLARY, SCREENING, reasoner_for
from tests.explain.test_why import EQUATION, NUMBER, told, worked_out
from tests.reasoning.laws.networks import AsRules, random_network

CAVITY = """
base cavity [0.2]
cavity -> toothache [0.6]
not cavity -> toothache [0.1]
cavity -> catch [0.9]
not cavity -> catch [0.2]
toothache
catch
"""
DIFFERENTIAL = """
goal dx({flu, cold, none}) "Diagnosis"
input cough({dry, wet, absent}) "Cough"
base dx(flu) [0.1]
base dx(cold) [0.3]
base dx(none) [0.6]
dx(flu) -> cough(dry) [0.8]
dx(cold) -> cough(dry) [0.2]
dx(none) -> cough(dry) [0.05]
cough(dry)
"""


def opened(text, goal):
    return opening(reasoner_for(text), parse_literal(goal))


def test_a_test_result_is_told_in_natural_frequencies():
    assert opened(SCREENING + "positive(Ann)", "cancer(Ann)") == (
        "Cancer (Ann): probably not (8%). It is 1% in general; “positive” raises it."
        " Of 10,000 cases, 80 with it and 950 without would show “positive”:"
        " a likelihood ratio of 8.3."
    )


def test_a_negative_result_has_a_ratio_of_its_own():
    explanation = why(reasoner_for(SCREENING + "not positive(Ann)"), parse_literal("cancer(Ann)"))
    [pull] = explanation.pulls.signs
    assert (pull.label, pull.figure) == ("positive: no", "odds × 0.22")
    assert str(pull.rule) == "cancer(?p) -> positive(?p) [0.8, 0.8]"
    assert "Its likelihood ratio is 0.2 / 0.904 = 0.2212." in str(explanation)


@pytest.mark.parametrize(
    ("text", "goal", "sentence"),
    [
        (BURGLARY + "calls", "burglary", "“calls” bears on it by way of “alarm”."),
        (
            BURGLARY + "calls\nnews",
            "burglary",
            "“news” bears on “quake”, another cause of “alarm”, and so explains that away.",
        ),
        (BURGLARY + "calls\nquake", "burglary", "allows for “quake”, which also bears on “alarm”."),
        (CAVITY, "cavity", "signs that overlap; if independent they give 87%."),
        (
            "base ill [0.1]\nill -> rash [0.9]\nrash",
            "ill",
            "“rash” moves nothing: no rule says how often it holds otherwise.",
        ),
        ("base ill [0.1]\nill -> rash [0.9]\nrash", "rash", "It says nothing of “ill”"),
        (
            "base a [0.1]\nbase b [0.2]\na -> s [0.9]\nb & not a -> s [0.5]\ns",
            "a",
            "Where no rule gives a rate for “s”, it takes the average.",
        ),
        (SCREENING + "positive(Ann) [0.5]", "cancer(Ann)", "“positive” (50% sure) raises it."),
        (
            SCREENING + "positive(Ann)",
            "positive(Ann)",
            "stated as a fact. It is a sign of “cancer”",
        ),
        (BURGLARY + "calls", "news", "Before the signs of its causes were known, it was 0.3%."),
        (
            "base a [0.3]\na -> b [0.9]\nnot a -> b [0.2]",
            "b",
            "It is 20% given “a: no” (70% likely), and 90% given “a” (30% likely).",
        ),
        # 0.3 × 0.2 + 0.6 × 0.05 = 0.09
        (DIFFERENTIAL, "dx(flu)", "800 with it and 900 without would show “Cough: dry”"),
        ("base a [0.3]\na -> s [0.9]\notherwise not s\ns", "a", "which nothing else could give."),
        ("base a [0.3]\nnot a -> s [0.5]\notherwise not s\ns", "a", "which it rules out."),
        (
            "base a [0.3]\nbase b [0.5]\nnear -> a [0.6]\nnear\na -> s [0.9]\nnot a -> s [0.1]\ns",
            "a",
            "It is 60% given “near”; “s” raises it.",
        ),
    ],
)
def test_the_opening_says_how_the_evidence_gets_there(text, goal, sentence):
    assert sentence in opened(text, goal)


def test_the_allowance_for_overlap_is_worked_out():
    # ln 6 and ln 4.5, each over the root of the sum of their squares.
    text = told(CAVITY, "cavity")
    assert "6 to the power 0.7659 is 3.945" in text
    assert "4.5 to the power 0.6429 is 2.63" in text
    assert "0.25 × 3.945 × 2.63 = 2.594" in text
    assert "overlap" not in told(CAVITY + "set signs = independent", "cavity")


def test_otherwise_is_the_row_for_the_states_that_have_no_other():
    text = "base a [0.01]\nbase b [0.02]\na -> s [0.9]\nb -> s [0.6]\notherwise not s\ns"
    # Without a, only b gives the sign: 10,000 × 0.99 × 0.02 × 0.6 = 119.
    assert "and 119 without" in opened(text, "a")
    assert "average" not in told(text, "a")
    assert re.findall(r"Given (.*), it is 0\.$", told(text, "s"), re.MULTILINE) == ["not a & not b"]


def test_a_row_that_comes_from_the_signs_overall_rate_is_named_as_the_rest():
    text = "base a [0.1]\nbase s [0.15]\na -> s [0.9]\ns"
    assert "not a -> s, the rest of `base s" in told(text, "a")
    assert "900 with it and 600 without" in opened(text, "a")  # 1,500 in all have the sign
    assert "Dempster" not in told(text, "s")


def test_an_uncertain_sign_mixes_the_answers():
    text = told(SCREENING + "positive(Ann) [0.5]", "cancer(Ann)")
    assert "0.5 × 0.07764 + 0.5 × 0.00223 = 0.03993" in text


def test_the_other_values_of_an_attribute_share_the_case_against():
    assert "0.3333 × 0.2 + 0.6667 × 0.05 = 0.1." in told(DIFFERENTIAL, "dx(flu)")


def figures(pattern, text):
    return [
        float(each.rstrip(".")) for each in re.findall(pattern.replace("#", f"({NUMBER})"), text)
    ]


def check_steps(text):
    """Each step starts where the last one ended, and its counts agree with its rates."""
    start, *steps = text.split("Sign: ")
    for step in steps:
        before = figures(r"A chance of # is odds", step)
        [after] = figures(r"\(1 \+ \S+\) = #", step)
        assert before == pytest.approx(figures(r"(?:starts at|\(1 \+ \S+\) =) #", start)[-1:], 1e-2)
        cases, with_it, without = (
            int(count.replace(",", ""))
            for count in re.search(r"Of (\S+) .*?, (\S+) with it and (\S+) ", step).groups()
        )
        assert with_it / (with_it + without) == pytest.approx(after, abs=0.03)
        assert with_it / cases == pytest.approx(
            before[0] * figures(r"likelihood ratio is # /", step)[0], rel=0.06
        )
        start = step
    return len(steps)


@pytest.mark.sweep
def test_the_working_of_random_networks_leads_by_hand_to_the_true_posterior():
    done = Counter()
    for seed in range(20):
        rules, random = AsRules(random_network(seed)), np.random.default_rng(seed)
        reasoner, evidence = rules.reasoner(), rules.random_evidence(random, 4)
        reasoner.open_case(rules.case(evidence))
        for atom, truth in rules.posteriors(evidence).items():
            text = str(why(reasoner, Literal(atom), length=1)).partition("\n\n")[2]
            equations = EQUATION.findall(text)
            for working, result in equations:
                assert worked_out(working) == pytest.approx(worked_out(result), 3e-3, 1e-4), text
            if reasoner.trace(atom).network and equations:
                assert worked_out(equations[-1][1]) == pytest.approx(truth, abs=1e-4), text
                done["steps"] += check_steps(text)
                done["tables"] += "In all, its chance" in text
                done["hidden"] += "by way of" in text
                done["rivals"] += "another cause of" in text
    assert min(done.values()) >= 5, done


def test_a_route_through_alternatives_names_no_hidden_atom():
    text = """base theft [0.1]
    base quake [0.1]
    theft | quake -> alarm [0.9]
    not theft & not quake -> alarm [0.01]
    quake -> radio [0.9]
    not quake -> radio [0.01]
    alarm
    radio"""
    told = kbedit.loads(text).why("theft")
    assert "bears on quake, another cause of alarm" in told
    assert "enough" not in told
