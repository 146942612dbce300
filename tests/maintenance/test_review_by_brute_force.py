"""The review's claims against the reasoner, run on every case that a small vocabulary allows."""

import random
from collections import defaultdict
from itertools import combinations, product

import pytest

from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Fact, Rule, Subject
from kbedit.language.syntax.terms import Atom
from kbedit.maintenance.review.review import review
from kbedit.reasoning.reasoner import Reasoner

VOCABULARY = """\
input a(?p)
input b(?p)
input x(?p, 0 to 3)
input k(?p, {red, green, blue})
term m(?p)
goal g(?p)
goal v(?p, {A, B})
"""
HALVES = [0, 0.5, 1, 1.5, 2, 2.5, 3]
CONCLUDED = [Atom("m", ("P",)), Atom("g", ("P",)), Atom("v", ("P", "A")), Atom("v", ("P", "B"))]


def fact(name, *value, positive=True):
    return Fact(Atom(name, ("P", *value)), positive)


ANSWERS = [
    *([None, fact(name), fact(name, positive=False)] for name in "ab"),
    [None, *(fact("k", c, positive=p) for c in ("red", "green", "blue") for p in (True, False))],
    [None, *(fact("x", value) for value in HALVES)],
]
CASES = [[Subject("P"), *filter(None, answers)] for answers in product(*ANSWERS)]


def statements_of(text):
    document = Document(text)
    assert not document.errors(), text
    return document.statements()


def condition(rng, number, terms):
    kind, sign = rng.random(), rng.choice(["", "", "not "])
    if kind < 0.35:
        operator = rng.choice(["<", "<=", ">", ">=", "=", "!="])
        return f"x(?p, ?x{number}) & ?x{number} {operator} {rng.randrange(4)}"
    if kind < 0.5:
        return f"{sign}k(?p, {rng.choice(['red', 'green', 'blue'])})"
    return f"{sign}{rng.choice('ab' + terms)}(?p)"


def random_base(seed, rich):
    rng, lines = random.Random(seed), []
    for number in range(6):
        head = rng.choice(["m(?p)", "g(?p)", "g(?p)", "v(?p, A)", "v(?p, B)"])
        terms = "" if head.startswith("m") else "m"
        parts = [condition(rng, n, terms) for n in range(rng.choice([1, 1, 2, 2, 3]))]
        if rich and rng.random() < 0.3:
            parts.append(f"({condition(rng, 4, terms)} | {condition(rng, 5, terms)})")
        exception = f" unless {condition(rng, 6, terms)}" * (rich and rng.random() < 0.3)
        strength = " [0.8, 1]" * (rich and rng.random() < 0.2)
        sign = rng.choice(["", "", "not "])
        lines.append(f"r{number}: {' & '.join(parts)} -> {sign}{head}{exception}{strength}\n")
    return VOCABULARY + "".join(lines)


def run_every_case(statements):
    """Where each rule applies, which rules meet in a contradiction, and each case's beliefs."""
    reasoner = Reasoner(statements)
    applies, clashes, beliefs = defaultdict(set), [], []
    for number, case in enumerate(CASES):
        reasoner.open_case(case)
        beliefs.append([reasoner.belief(atom) for atom in CONCLUDED])
        for atom, belief in zip(CONCLUDED, beliefs[-1], strict=True):
            supports = [each for each in reasoner.trace(atom).supports if each.applies]
            for support in supports:
                applies[support.statement].add(number)
            if belief.status == "contradiction":
                clashes.append({support.statement for support in supports})
    return applies, clashes, beliefs


def of_kind(result, kind):
    return [each for each in result.findings if each.kind == kind]


def are_opposed(first, second):
    (one, other) = first.conclusions[0], second.conclusions[0]
    if one.atom == other.atom:
        return one.form != other.form
    return one.atom.predicate == other.atom.predicate and one.form == other.form


@pytest.mark.parametrize("rich", [False, True])
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.sweep
def test_every_claim_holds_in_every_case_and_no_fault_is_missed(seed, rich):
    statements = statements_of(text := random_base(seed, rich))
    rules = [each for each in statements if isinstance(each, Rule)]
    result = review(statements)
    applies, clashes, beliefs = run_every_case(statements)

    dead = {each.rules[0] for each in of_kind(result, "never applies")}
    assert not any(applies[rule] for rule in dead), text
    if not (rich or clashes):
        assert dead == {rule for rule in rules if not applies[rule]}, text

    shown = of_kind(result, "contradiction")
    for finding in shown:
        alone = Reasoner([*statements, *finding.case.statements])
        assert alone.belief(finding.atom).status == "contradiction", text
    for met in clashes:
        sure = [rule for rule in rules if rule in met and rule.strength.is_certain]
        for pair in (each for each in combinations(sure, 2) if are_opposed(*each)):
            assert any(set(pair) <= set(finding.rules) for finding in shown), (text, pair)

    redundant = {each.rules[0] for each in of_kind(result, "redundant")}
    if redundant:
        without = run_every_case([each for each in statements if each not in redundant])[2]
        for before, after in zip(beliefs, without, strict=True):
            if all(each.status == "exact" for each in before):
                assert [b.range for b in after] == [pytest.approx(b.range) for b in before], text
    for narrow, wide in product(rules, rules) if not rich else ():
        reads_inputs = not any(a.predicate == "m" for r in (narrow, wide) for a in r.atoms()[:-1])
        if reads_inputs and narrow.conclusions == wide.conclusions and applies[narrow]:
            assert narrow in redundant or not applies[narrow] < applies[wide], (text, narrow)


@pytest.mark.parametrize("seed", range(40))
def test_the_gaps_are_just_the_values_that_get_no_band(seed):
    rng, lines = random.Random(seed), []
    cuts = sorted(rng.choices(range(7), k=6))
    for name, low, high in zip("ABC", cuts[::2], cuts[1::2], strict=True):
        tests = f"?x {rng.choice(['>', '>='])} {low} & ?x {rng.choice(['<', '<='])} {high + 0.5}"
        lines.append(f"x(?p, ?x) & {tests} -> band(?p, {name})\n")
    statements = statements_of("input x(?p, 0 to 7)\ngoal band(?p, {A, B, C})\n" + "".join(lines))
    told = [f.message.split("covers ")[1].split(",")[0] for f in of_kind(review(statements), "gap")]
    for x in (quarter / 4 for quarter in range(29)):
        reasoner = Reasoner([*statements, fact("x", x)])
        has_band = any(atom.predicate == "band" for atom in reasoner.beliefs())
        assert any(eval(each.replace(" = ", " == "), {"x": x}) for each in told) != has_band, lines


@pytest.mark.parametrize("seed", range(30))
def test_rates_counted_from_one_population_are_never_called_impossible(seed):
    rng = random.Random(seed)
    cells = list(product([0, 1], [0, 1], [0, 1, 2], [0, 1]))
    sizes = {cell: int(10 ** rng.uniform(2, 6)) for cell in cells}
    tests = {
        "a(?p)": lambda c: c[0],
        "not a(?p)": lambda c: not c[0],
        "b(?p)": lambda c: c[1],
        "not b(?p)": lambda c: not c[1],
        "x(?p, ?x) & ?x < 1": lambda c: c[2] < 1,
        "x(?p, ?y) & ?y < 2": lambda c: c[2] < 2,
        "x(?p, ?z) & ?z >= 1": lambda c: c[2] >= 1,
        "x(?p, ?w) & ?w >= 2": lambda c: c[2] >= 2,
    }
    lines = ["input a(?p)", "input b(?p)", "input x(?p, 0 to 3)"]
    for size in (0, 1, 2):
        for premises in combinations(tests, size):
            members = [c for c in cells if all(tests[each](c) for each in premises)]
            for head, holds in (("g(?p)", lambda c: c[3]), ("b(?p)", tests["b(?p)"])):
                if members and "b(" not in (head == "b(?p)") * "".join(premises):
                    counts = (sum(sizes[c] for c in members if f(c)) for f in (holds, lambda c: 1))
                    rule = f"{' & '.join(premises)} -> {head}" if premises else f"base {head}"
                    lines.append("{} {} of {}".format(rule, *counts))
    assert of_kind(review(statements_of("\n".join(lines))), "impossible rates") == []
