"""Powers, functions and the calendar, against Python's own libraries and working by hand."""

import datetime
import decimal
import math
import random
from itertools import product

import pytest
from dateutil.relativedelta import relativedelta

import kbedit
from kbedit.conditions.arithmetic import NoValue, calculator, exact, value_of
from kbedit.conditions.domains import NUMBER, Values
from kbedit.conditions.expressions import image, is_defined, is_undefined
from kbedit.conditions.intervals import Interval
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.terms import Variable


def formula(text):
    return parse_statement(f"v(?a, ?b) & ?x = {text} -> w(?x)").premises[1].expression


def value(text, a=0, b=0):
    return value_of(formula(text), {Variable("a"): a, Variable("b"): b})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 ^ 3 ^ 2", 512),
        ("-2 ^ 2", -4),
        ("(-2) ^ 2", 4),
        ("(-2) ^ 1001 / 2 ^ 1000", -2),
        ("2 ^ -1 * 6", 3),
        ("0 ^ 0", 1),
        ("1.1 ^ 2", 1.21),
        ("floor(8 ^ (1 / 3))", 2),
        ("floor(ln(1000) / ln(10))", 3),
        ("floor(4.35 * 100)", 435),
        ("floor(-0.5)", -1),
        ("round(2.5)", 3),
        ("round(-2.5)", -3),
        ("round(2.675, 2)", 2.68),
        ("round(1250, -2)", 1300),
        ("min(3, -1, 2) + max(3, -1, 2) + abs(-0.1)", 2.1),
        ('max("2026-03-01", "2025-12-31")', "2026-03-01"),
        ("1 / (1 + exp(-5000))", 1),
        ("1 ^ 1e100 + 0.5 ^ 1e100", 1),
    ],
)
def test_a_formula_has_the_value_worked_by_hand(text, expected):
    assert value(text) == expected


def test_roots_and_logarithms_undo_powers_in_a_comparison():
    kb = kbedit.loads("v(7)\nv(?a) & sqrt(?a) ^ 2 = ?a & ln(exp(?a)) = ?a -> yes")
    assert kb.belief("yes").low == 1


def test_functions_agree_with_math_and_decimal():
    chance = random.Random(1)
    for _ in range(300):
        a, b = chance.randrange(1, 10**5) / 1000, chance.randrange(-3000, 3000) / 1000
        peers = {
            "?a ^ ?b": a**b,
            "sqrt(?a)": math.sqrt(a),
            "exp(?b)": math.exp(b),
            "ln(?a)": math.log(a),
        }
        for text, expected in peers.items():
            assert value(text, a, b) == pytest.approx(expected, rel=1e-12)
        rounded = decimal.Decimal(str(b)).quantize(decimal.Decimal("0.01"), decimal.ROUND_HALF_UP)
        assert value("round(?b, 2)", a, b) == float(rounded)
        assert value("floor(?b)", a, b) == math.floor(b)


def test_years_and_months_agree_with_dateutil():
    chance = random.Random(1)
    firsts = [datetime.date(y, m, 1) for y in (2000, 2001, 2004, 2018) for m in (1, 2, 3, 4, 12)]
    days = [first + datetime.timedelta(shift) for first in firsts for shift in range(-4, 2)]
    years, months = formula("years(?a, ?b)"), formula("months(?a, ?b)")
    for start, end in (chance.choices(days, k=2) for _ in range(5000)):
        span, dates = (
            relativedelta(end, start),
            {Variable("a"): str(start), Variable("b"): str(end)},
        )
        assert value_of(years, dates) == span.years
        assert value_of(months, dates) == 12 * span.years + span.months


def test_the_ckd_epi_2021_equation_gives_the_rate_worked_by_hand():
    # A woman of 60 with creatinine 1.2: 142 × (1.2 / 0.7)^-1.2 × 0.9938^60 × 1.012
    # = 142 × 0.52372 × 0.68856 × 1.012 = 51.8 (Inker et al., N Engl J Med 385, 2021).
    rate = "142 * min(?a / 0.7, 1) ^ -0.241 * max(?a / 0.7, 1) ^ -1.2 * 0.9938 ^ ?b * 1.012"
    assert value(f"round({rate}, 1)", 1.2, 60) == 51.8


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9 ^ 9 ^ 9 ^ 9", "too large"),
        ("1e100 ^ 1e100", "too large"),
        ("1e100 ^ 3 * 1e100", "too large"),
        ("0.5 ^ -1e100", "too large"),
        ("exp(exp(exp(9)))", "too large"),
        ("0 ^ -1", "divides by zero"),
        ("(-8) ^ 0.5", "-8 is negative"),
        ("sqrt(-1)", "no square root"),
        ("ln(0)", "no logarithm"),
        ("round(1, 1e100)", "whole number of places"),
        ("abs(Ann)", "Ann is a name"),
        ('min(1, "2026-03-01")', "is a date, not a number"),
        ('years("2026-02-30", "2027-01-01")', "not a date"),
        ('"2026-03-01" + 1e9', "outside the years"),
    ],
)
def test_a_formula_with_no_value_says_why(text, cause):
    with pytest.raises(NoValue, match=cause):
        value(text)


def test_a_formula_lies_in_its_image_and_has_a_value_where_the_logic_says_so():
    chance, a, b = random.Random(1), Variable("a"), Variable("b")
    texts = ["?a ^ ?b", "?a ^ 2", "?a ^ 3", "?a ^ -1", "?a ^ 0.5", "2 ^ ?a", "min(?a, ?b, 1)"]
    texts += ["max(?a, ?b)", "round(?a, 1)", "round(?a, ?b)", "floor(sqrt(?a))"]
    texts += [f"{name}(?a)" for name in ("abs", "floor", "round", "sqrt", "exp", "ln")]
    ends = [-800, -3, -2.5, -1, -0.25, 0, 0.5, 1, 2, 2.5, 4, 800]
    for expression, _ in product(map(formula, texts), range(60)):
        scope, row = {}, {}
        for variable in (a, b):
            low, high = sorted(chance.choices(ends, k=2))
            is_open = low < high and chance.random() < 0.5
            inside = [low + 1e-9, high - 1e-9, chance.uniform(low, high)] * (low < high)
            row[variable] = chance.choice(inside + [low, high] * (not is_open))
            span = Interval((exact(low), int(is_open)), (exact(high), -int(is_open)))
            scope[variable] = Values(NUMBER, span)
        found = calculator(expression, {a: 0, b: 1})([row[a], row[b]])
        if found is None:
            assert not is_defined(expression, scope), (expression, row)
        else:
            assert not is_undefined(expression, scope), (expression, row)
            assert found in image(expression, scope), (expression, row)
