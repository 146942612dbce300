import random
from itertools import product
from math import prod

import pytest

import kbedit
from kbedit.language.parsing.parser import parse_literal
from kbedit.reasoning.resolution.answering import ask_by_resolution, resolution_would_help

BY_CASES = "p\np -> q | r [0.9, 1]\nq -> t [0.8, 1]\nr -> t [0.7, 1]\n"


def answers(text, goal, **cutoffs):
    return ask_by_resolution(kbedit.loads(text).reasoner, parse_literal(goal), **cutoffs)


@pytest.mark.parametrize(
    ("text", "goal", "expected"),
    [
        (BY_CASES, "t", (0.504, 1)),
        (BY_CASES, "not t", (0, 0.496)),
        # The proof by cases lies inside the worlds where chaining succeeds.
        (BY_CASES + "q", "t", (0.8, 1)),
        (BY_CASES + "t -> u [0.5, 1]", "u", (0.252, 1)),
        (BY_CASES + "t -> u\nnot t", "u", (0, 1)),
        # Contraposition, through two rules.
        ("a -> b [0.9, 1]\nb -> c [0.8, 1]\nnot c", "a", (0, 0.28)),
        # For 0.5 and against 0.9, by Dempster's rule: 0.05 / 0.55 and 1 - 0.45 / 0.55.
        ("a [0.5, 1]\na -> c\nnot c [0.9, 1]", "a", (1 / 11, 2 / 11)),
        ("rain -> wet [0.9, 1]\nnot rain -> wet [0.5, 1]", "wet", (0.45, 1)),
        # An exception, and a rule that silences, stop a clause as they stop its rule.
        ("a -> b unless e [0.9, 1]\nnot b [0.5, 1]\ne [0.6, 1]", "a", (0, 1 - 0.9 * 0.5 * 0.4)),
        ("a -> b [0.9, 1]\nz -> not b\nz", "a", (0, 1)),
        ("wet\nnot wet\nrain -> wet", "rain", (0, 1)),
        ("parent(?x, ?y) & baby(?x) -> false\nbaby(Bo)", "parent(Bo, Al)", (0, 0)),
        ("hot(?x, ?t) & ?t > 5 -> m(?x) [0.9, 1]\nnot m(a)", "hot(a, 7)", (0, 0.1)),
        ("hot(?x, ?t) & ?t > 5 -> m(?x) [0.9, 1]\nnot m(a)", "hot(a, 3)", (0, 1)),
    ],
)
def test_worked_answers(text, goal, expected):
    [answer] = answers(text, goal)
    assert answer.belief.range == pytest.approx(expected)
    assert answer.belief.status == "exact"


def test_a_goal_with_variables_uses_one_rule_twice():
    text = """
        on(A, B)\non(B, C)\ngreen(A)\nnot green(C)
        on(?x, ?y) & green(?x) & not green(?y) -> boundary(?x, stack)
        boundary(?x, ?s) -> mixed(?s)
    """
    [answer] = answers(text, "mixed(?s)")
    assert (str(answer.literal), answer.belief.low) == ("mixed(stack)", 1)


def test_cutoffs_bound_the_search_and_mark_the_answer():
    [answer] = answers(BY_CASES, "t", c1=0.6)
    assert (answer.belief.low, answer.belief.status) == (0, "cutoff")
    [answer] = answers(BY_CASES + "p -> t [0.6, 1]", "t", c2=0.5)
    assert (answer.belief.low, answer.belief.status) == (0.6, "cutoff")


def test_an_endless_search_stops_and_says_so():
    text = "e(a, b)\nnot r(c, d)\ne(?x, ?y) -> r(?x, ?y)\nr(?x, ?y) & r(?y, ?z) -> r(?x, ?z)"
    [answer] = answers(text, "e(b, a)")
    assert answer.belief.status == "cutoff"


def test_it_tells_when_it_would_help():
    kb = kbedit.loads(BY_CASES)
    helps = {g: resolution_would_help(kb.reasoner, parse_literal(g), kb.ask(g)) for g in "tqp"}
    assert helps == {"t": True, "q": False, "p": False}


@pytest.mark.parametrize("seed", range(60))
def test_low_is_the_chance_that_the_clauses_heard_entail_the_goal(seed):
    """Every rule has a positive conclusion, so no world is inconsistent."""
    rng = random.Random(seed)
    atoms = "abcde"
    clauses = {((), ("a",)): 0.9}
    while len(clauses) < 7:
        premise, *conclusions = rng.sample(atoms, rng.choice([2, 2, 3]))
        clauses[(premise,), tuple(sorted(conclusions))] = rng.choice([0.5, 0.8, 1])
    text = "set combine = dempster\n" + "\n".join(
        f"{f'{p[0]} -> ' if p else ''}{' | '.join(c)} [{low}, 1]" for (p, c), low in clauses.items()
    )
    models = [
        {a for a, on in zip(atoms, bits, strict=True) if on} for bits in product((0, 1), repeat=5)
    ]
    expected = 0
    for heard in product((False, True), repeat=len(clauses)):
        active = [clause for clause, on in zip(clauses, heard, strict=True) if on]
        fitting = [m for m in models if all(not m.issuperset(p) or m & set(c) for p, c in active)]
        if all("e" in model for model in fitting):
            expected += prod(
                p if on else 1 - p for p, on in zip(clauses.values(), heard, strict=True)
            )
    [answer] = answers(text, "e")
    assert answer.belief.low == pytest.approx(expected, abs=1e-9)


def test_each_rule_of_a_proof_is_listed_once():
    [answer] = answers(BY_CASES, "t")
    assert sorted(str(step.statement) for step in answer.steps) == BY_CASES.splitlines()[1:]


EITHER_WAY = "p\np -> q | r{0}\nq -> {1}\nr -> {1}\n"
WITH_RATES = {
    "two instances": ("f(2)", "f(1)\nf(?x) -> t 8 of 10", "t"),
    "two instances, further down": ("f(2)", "f(1)\nf(?x) -> t 8 of 10\nt -> u", "u"),
    "alternatives": ("b", "a\nc\na | b -> t 8 of 10\nc -> t 7 of 10", "t"),
    "a base rate": ("b", "base t 5 of 1000\nb -> t 80 of 100", "t"),
    "pooled": ("b", "base t 100 of 1000\na [0.5, 1]\na -> t 30 of 100\nb -> t 40 of 100", "t"),
    "an exception": ("b", "base t [0.1]\nz [0.4, 1]\nb -> t unless z 80 of 100", "t"),
    "an attribute": (
        "b",
        "goal v({x, y, z})\nbase v(x) 50 of 1000\nb -> v(x) 70 of 100\nb -> v(y) 20 of 100",
        "v(x)",
    ),
}


@pytest.mark.parametrize("strength", ["", " [0.6, 1]"])
@pytest.mark.parametrize("kind", WITH_RATES)
def test_a_rate_whose_premise_is_proved_counts_as_if_that_were_stated(kind, strength):
    premise, rules, goal = WITH_RATES[kind]
    expected = kbedit.loads(f"{premise}{strength}\n{rules}").belief(goal)
    [answer] = answers(EITHER_WAY.format(strength, premise) + rules, goal)
    assert answer.belief.range == pytest.approx(expected.range)


def test_a_rate_that_applies_in_each_case_counts_once():
    [answer] = answers("p\np -> f(1) | f(2)\nf(?x) -> t [0.7, 0.9]", "t")
    assert answer.belief.range == pytest.approx((0.7, 0.9))
