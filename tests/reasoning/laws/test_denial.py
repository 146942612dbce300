"""Law 7: a certain rule whose conclusion is certainly false denies the premise left in doubt."""

from itertools import product
from math import prod
from random import Random

import pytest

import kbedit
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse

NAMES = ["a", "b", "c", "d", "e"]
VALUES = ["x(u)", "x(v)", "x(w)"]
ATOMS = NAMES + VALUES
WORLDS = [
    dict(zip(NAMES, truths, strict=True)) | {each: each == value for each in VALUES}
    for truths in product([False, True], repeat=len(NAMES))
    for value in VALUES
]
ONE_VALUE = [
    [(each, True) for each in VALUES],
    *([(one, False), (other, False)] for one in VALUES for other in VALUES if one < other),
]


def written(literal):
    return "not " * (not literal[1]) + literal[0]


def line(statement):
    *premises, conclusion = map(written, statement)
    return f"{' & '.join(premises)} -> {conclusion}" if premises else conclusion


def as_clause(statement):
    return [*((name, not value) for name, value in statement[:-1]), statement[-1]]


def random_statement(random, size):
    """Return premises and then a conclusion, of which at most one is a value of the attribute."""
    names = random.sample([*NAMES, random.choice(VALUES)], size)
    return tuple((name, random.random() < 0.6) for name in names)


def holds_in(world, statement):
    return any(world[name] == value for name, value in as_clause(statement))


def propagated(statements):
    """Return the literals that unit propagation finds."""
    clauses, known = [*map(as_clause, statements), *ONE_VALUE], set()
    for _ in ATOMS:
        for clause in clauses:
            left = [(name, value) for name, value in clause if (name, not value) not in known]
            if len(left) == 1:
                known.update(left)
    return known


def certain(belief_of):
    ranges = {name: belief_of(atom(name)).range for name in ATOMS}
    return {(name, bool(low)) for name, (low, high) in ranges.items() if low == high}


@pytest.mark.parametrize(
    "seed", [*range(40), *(pytest.param(n, marks=pytest.mark.sweep) for n in range(40, 400))]
)
def test_what_is_denied_is_entailed_and_unit_propagation_finds_no_more(seed):
    random, statements = Random(seed), []
    reasoner = Reasoner(parse(["term x({u, v, w})"]))
    for _ in range(14):
        new = random_statement(random, random.choice([1, 1, 2, 2, 2, 3]))
        removed = random.sample(statements, len(statements) > 5 and random.random() < 0.5)
        after = [*(each for each in statements if each not in removed), new]
        worlds = [world for world in WORLDS if all(holds_in(world, each) for each in after)]
        if not worlds or any(set(new) == set(each) for each in statements):
            continue
        statements = after
        reasoner.update(parse(map(line, removed)), parse([line(new)]))
        entailed = set.intersection(*(set(world.items()) for world in worlds))
        found, lines = certain(reasoner.belief), list(map(line, statements))
        assert propagated(statements) <= found <= entailed, lines
        assert certain(lambda each: reasoner.ask(Literal(each))[0].belief) == found, lines


@pytest.mark.parametrize(
    "lines",
    [
        "p -> q unless z\nnot q",
        "p & unknown z -> q\nnot q",
        "p -> q [0.99, 1]\nnot q",
        "p -> q\nnot q [0.99, 1]",
        "p & r -> q\nnot q\nr [0.99, 1]",
        "p -> q\nr\nr -> not q unless z",
        "p -> q\nunknown z -> not q",
        "p & r -> q\nnot q\ns\ns -> r unless z",
        "p & r -> q\nnot q\notherwise r",
        "p -> r\nr -> q unless z\nnot q",
        "weak: p -> q\nstrong: r -> not q\nstrong overrides weak\nr",
        "goal q\np -> q\nnot q",
        "set combine = dempster\np -> q\nnot q",
    ],
)
def test_nothing_is_denied_through_what_is_less_than_certain(lines):
    reasoner = Reasoner(parse(lines))
    assert reasoner.belief(atom("p")).range == (0, 1)
    assert reasoner.ask(Literal(atom("p")))[0].belief.range == (0, 1)


@pytest.mark.parametrize(
    "lines",
    [
        "p -> q unless z",
        "p & unknown z -> q",
        "p & r -> q\ns\ns -> r unless z",
        "weak: p -> q\nstrong: r -> not q\nstrong overrides weak",
    ],
)
def test_a_lone_default_is_not_turned_round_by_the_flow_back_either(lines):
    kb = kbedit.loads(f"base p [0.3]\nnot q\n{lines}")
    assert kb.belief("p").range == pytest.approx((0.3, 0.3))


def test_where_every_premise_is_certain_the_contradiction_stays_at_the_conclusion():
    kb = kbedit.loads("p & r -> q\np\nr\nnot q")
    assert kb.belief("q").status == "contradiction"
    assert kb.belief("p").range == kb.belief("r").range == (1, 1)


@pytest.mark.parametrize("seed", range(30))
def test_evidence_for_some_values_combines_as_focal_sets_do(seed):
    random, values = Random(seed), frozenset("abcd")
    lines, sources = ["term dx({a, b, c, d})"], []
    for number in range(3):
        named = frozenset(random.sample(sorted(values), random.choice([2, 2, 3])))
        premise, low = random.choice([1, 0.7]), round(random.uniform(0.1, 0.6), 2)
        high = random.choice([1, round(random.uniform(0.7, 0.95), 2)])
        heads = " | ".join(f"dx({value})" for value in sorted(named))
        lines += [f"p{number} [{premise}, 1]", f"p{number} -> {heads} [{low}, {high}]"]
        masses = {named: premise * low, values - named: premise * (1 - high)}
        sources.append([*masses.items(), (values, 1 - sum(masses.values()))])
    met = [
        (values.intersection(*(focal for focal, _ in chosen)), prod(mass for _, mass in chosen))
        for chosen in product(*sources)
    ]
    total, kb = sum(mass for focal, mass in met if focal), kbedit.loads("\n".join(lines))
    for value in values:
        low = sum(mass for focal, mass in met if focal == {value}) / total
        high = sum(mass for focal, mass in met if value in focal) / total
        assert kb.belief(f"dx({value})").range == pytest.approx((low, high)), (value, lines)


def test_rows_of_one_table_deny_only_once_something_else_can_refute_them():
    rows = ["x(u) & a -> y(low)", "x(v) & a -> y(high)", "not a -> y(high)"]
    reasoner = Reasoner(parse(["term x({u, v, w})", "term y({low, high})", *rows, "a"]))
    assert not reasoner.rulebook.denials.directed_rules
    reasoner.update([], parse(["b -> y(high)", "b"]))
    assert reasoner.belief(atom("x(u)")).range == (0, 0)
