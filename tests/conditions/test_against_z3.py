"""The logic's answers on seeded random premises, beside those of the z3 solver."""

import datetime
import operator
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import z3

from kbedit.conditions.domains import Domains
from kbedit.conditions.logic import ConditionLogic
from kbedit.conditions.scores import ScoreBounds
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.terms import Variable

DECLARATIONS = [
    parse_statement(line)
    for line in (
        "input colour(?p, {red, green, blue})",
        "input grade(?p, {1, 2, 5})",
        "input temp(?p, 0 to 10)",
        "input load(?p, number)",
        "input born(?p, date)",
        "input seen(?p, date)",
    )
]
LOGIC, SUBJECTS = ConditionLogic(DECLARATIONS), [Variable("p")]
COLOURS = ("red", "green", "blue")
COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}

# A world: each atom may be true, false or neither, and each reading may be missing.
TRUE = {name: z3.Bool(name) for name in ("fever", "cough", *COLOURS)}
FALSE = {name: z3.Bool(f"not {name}") for name in TRUE}
VALUE = {name: z3.Real(name) for name in ("temp", "load")}
VALUE |= {name: z3.Int(name) for name in ("grade", "born", "seen")}
HAS = {name: z3.Bool(f"has {name}") for name in VALUE}
WORLD = z3.And(
    *(z3.Not(z3.And(TRUE[name], FALSE[name])) for name in TRUE),
    *(TRUE[c] == z3.And(*(FALSE[other] for other in COLOURS if other != c)) for c in COLOURS),
    z3.Or(*(VALUE["grade"] == each for each in (1, 2, 5))),
    VALUE["temp"] >= 0,
    VALUE["temp"] <= 10,
)
ANSWERED = z3.And(*HAS.values(), *(z3.Or(TRUE[name], FALSE[name]) for name in TRUE))


class Writer:
    """Each method returns some conditions as text, and as a z3 formula."""

    def __init__(self, seed, is_linear=True):
        self._random, self._is_linear, self._count = Random(seed), is_linear, 0
        kinds = [self._sign, self._colour, self._threshold, self._threshold, self._sum, self._dates]
        self._kinds = self._random.sample(kinds, 2) if is_linear else [self._product, self._sum]

    def premise(self, depth=1):
        parts = [self._part(depth) for _ in range(self._random.choice([1, 1, 2, 2, 3]))]
        return " & ".join(text for text, _ in parts), z3.And(*(formula for _, formula in parts))

    def _part(self, depth):
        if not depth or self._random.random() < 0.7:
            return self._random.choice(self._kinds)()
        options = [self.premise(depth - 1) for _ in range(self._random.choice([2, 2, 3]))]
        count = self._random.randint(1, len(options) - 1)
        text = f"at least {count} of ({', '.join(text for text, _ in options)})"
        return text, z3.AtLeast(*(formula for _, formula in options), count)

    def _literal(self, name, atom):
        forms = {"": TRUE[name], "not ": FALSE[name], "known ": z3.Or(TRUE[name], FALSE[name])}
        form = self._random.choice(["", "", "not ", "not ", "known "][: 4 + (name not in COLOURS)])
        return form + atom, forms[form]

    def _sign(self):
        name = self._random.choice(["fever", "cough"])
        return self._literal(name, f"{name}(?p)")

    def _colour(self):
        name = self._random.choice(COLOURS)
        return self._literal(name, f"colour(?p, {name})")

    def _compared(self, names, left, left_value, right, right_value, defined=True):
        self._count += 1
        own = [f"?{name}{self._count}" for name in names]
        sign = self._random.choice(list(COMPARE))
        parts = [f"{name}(?p, {variable})" for name, variable in zip(names, own, strict=True)]
        left = left.format(*own)
        if self._random.random() < 0.2:
            parts.append(f"?x{self._count} = {left}")
            left = f"?x{self._count}"
        text = " & ".join([*parts, f"{left} {sign} {right}"])
        passes = COMPARE[sign](left_value, right_value)
        return text, z3.And(*(HAS[name] for name in names), defined, passes)

    def _threshold(self):
        name = self._random.choice(["temp", "temp", "load", "grade"])
        bound = self._random.choice([0, 2, 2.5, 5, 10])
        return self._compared([name], "{}", VALUE[name], bound, z3.RealVal(str(bound)))

    def _sum(self):
        names = self._random.sample(["temp", "load", "grade"], 2)
        a, b, bound = (self._random.choice([1, 1, 2, 4]) for _ in range(3))
        sign = self._random.choice("+-")
        total = a * VALUE[names[0]] + int(f"{sign}1") * z3.Q(1, b) * VALUE[names[1]]
        return self._compared(names, f"{a} * {{}} {sign} {{}} / {b}", total, bound, bound)

    def _dates(self):
        days = self._random.randint(0, 3)
        if self._random.random() < 0.4:
            gap = VALUE["seen"] - VALUE["born"]
            return self._compared(["seen", "born"], "{} - {}", gap, days, days)
        name, day = self._random.choice(["seen", "born"]), datetime.date(2026, 3, 1 + days)
        return self._compared([name], "{}", VALUE[name], f'"{day}"', day.toordinal())

    def _product(self):
        temp, load, bound = VALUE["temp"], VALUE["load"], self._random.choice([0, 1, 4, 100])
        names, text, value, defined = self._random.choice(
            [
                (["temp"], "({0} - 5) * ({0} - 5)", (temp - 5) * (temp - 5), True),
                (["temp", "load"], "{} * {}", temp * load, True),
                (["load", "temp"], "{} / {}", load / temp, temp != 0),
            ]
        )
        return self._compared(names, text, value, bound, bound, defined)


def parsed(text):
    return parse_statement(f"known who(?p) & {text} -> result(?p)").premises[1:]


def is_satisfiable(*formulas):
    solver = z3.Solver()
    solver.add(WORLD, *formulas)
    outcome = solver.check()
    assert outcome != z3.unknown
    return outcome == z3.sat


def answers(seed, is_linear):
    """Yield each question's name, the logic's answer, z3's answer, and the premises."""
    writer = Writer(seed, is_linear)
    (a, first), (b, second), (c, third) = (writer.premise(int(is_linear)) for _ in range(3))
    one, two, three = map(parsed, (a, b, c))
    yield "hold", LOGIC.can_hold(one), is_satisfiable(first), a
    yield "exclude", LOGIC.exclude(one, two, SUBJECTS), not is_satisfiable(first, second), (a, b)
    follows = not is_satisfiable(first, z3.Not(second))
    yield "imply", LOGIC.implies(one, two, SUBJECTS), follows, (a, b)
    covered = not is_satisfiable(ANSWERED, first, z3.Not(z3.Or(second, third)))
    yield "cover", LOGIC.cover([two, three], SUBJECTS, one), covered, (a, b, c)


def check_linear(seeds):
    seen = Counter()
    for seed in seeds:
        for question, found, expected, premises in answers(seed, True):
            assert found in (expected, None), (seed, question, premises)
            seen[question, found] += 1
    for question in ("hold", "exclude", "imply", "cover"):
        assert min(seen[question, True], seen[question, False]) > len(seeds) / 50
        assert seen[question, None] <= len(seeds) / 20  # such as where the only value is 1/3


def check_nonlinear(seeds):
    decided = 0
    for seed in seeds:
        for question, found, expected, premises in answers(seed, False):
            is_unproved = found is None or (question == "imply" and not found)
            assert is_unproved or found == expected, (seed, question, premises)
            decided += found == expected
    assert decided > 0.85 * 4 * len(seeds)


def test_linear_premises_are_decided_as_z3_decides_them():
    check_linear(range(150))


def test_nonlinear_premises_are_decided_rightly_or_not_at_all():
    check_nonlinear(range(40))


@pytest.mark.sweep
def test_many_more_premises():
    check_linear(range(150, 1500))
    check_nonlinear(range(40, 400))


@pytest.mark.parametrize("seed", range(25))
def test_a_scores_totals_are_those_that_some_case_has_and_its_bounds_hold_them(seed):
    writer, random = Writer(seed), Random(seed)
    rows = [(random.choice([1, 2, 3, -1]), *writer.premise(0)) for _ in range(4)]
    lines = "".join(f"  {points}: {text}\n" for points, text, _ in rows)
    score = parse_statement(f"score risk(?p) {{\n{lines}}}")
    expected = {
        sum(Fraction(row[0]) for row, is_met in zip(rows, met, strict=True) if is_met)
        for met in product([True, False], repeat=4)
        if is_satisfiable(ANSWERED, *(row[2] == m for row, m in zip(rows, met, strict=True)))
    }
    found = ConditionLogic([*DECLARATIONS, score]).totals(score.head)
    assert set(found) >= expected if "known" in lines else set(found) == expected
    least, greatest = ScoreBounds(score, Domains(DECLARATIONS)).totals([False] * 4, [False] * 4)
    assert least <= min(expected) and max(expected) <= greatest
