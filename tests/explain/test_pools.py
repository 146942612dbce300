"""The pooling of rates and the weighing of values, redone from nothing but the printed page."""

import re
from collections import Counter, defaultdict
from math import exp, hypot, inf, log, sqrt

import pytest

from kbedit.explain.text.why import why
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.explain.bases import reasoner_for
from tests.explain.test_why import check_by_hand
from tests.oracle import random_advice, random_bases
from tests.oracle.checks import parse

N = r"[+−]?(?:∞|\d+(?:\.\d+)?(?:e[-+]\d+)?)"
RATE = re.compile(rf"(?:, (?P<s>\d+) of (?P<t>\d+), is)? \[(?P<low>{N}), (?P<high>{N})\]")
FIGURES = re.compile(
    rf"centre (?P<centre>{N})(?: \(p is (?P<p>{N})\))?(?:, weight (?P<weight>{N}))?"
    rf"(?: \((?P<no>{N}) for no\))?, error (?P<down>{N}) down and (?P<up>{N}) up"
)


WEIGHING = (
    r"(?:The|A) reference, .*?"
    r"(?:spans both is|widens them to(?![^\n]*\n *(?:If they|The range))) \[.*?\]"
)


def number(text):
    return text and (inf if text == "∞" else float(text.replace("−", "-")))


def log_odds(p):
    return log(p / (1 - p)) if 0 < p < 1 else inf if p else -inf


def both_totals(weights):
    return sum(weights), hypot(*(w for w in weights if w > 0)) - hypot(
        *(w for w in weights if w < 0)
    )


def figures_in(text, total):
    """Each row's figures for the first or the second total. Only a group has two sets."""
    for line in text.splitlines():
        if found := [each.groupdict() for each in FIGURES.finditer(line)]:
            rate = RATE.search(line)
            own = (found * 2)[total] | (rate.groupdict() if rate else {})
            yield defaultdict(lambda: None, {name: number(value) for name, value in own.items()})


def redo_row(row, reference, k, is_yes_no):
    if row["t"] and is_yes_no and (p := row["p"] or (reference and reference["centre"])):
        assert row["centre"] == pytest.approx((row["s"] + k * p) / (row["t"] + k), abs=2e-4)
    if reference:
        assert row["weight"] == pytest.approx(log(row["centre"] / reference["centre"]), abs=2e-3)
    if row["low"] and row["low"] > 0.01 and row["high"] < 0.99:
        low, centre, high = (log_odds(row[name]) for name in ("low", "centre", "high"))
        errors = max(centre - low, 0), max(high - centre, 0)
        assert (row["down"], row["up"]) == pytest.approx(errors, abs=0.01)


def redo_pool(text, k):
    """Each row from its counts, and then the range from the rows."""
    others = [float(each) for each in re.findall(rf"other values score ({N})", text)]
    centres = [float(each) for each in re.findall(rf"It scores ({N})", text)]
    support, ends = re.search(rf"Both ends of \[({N}), ({N})\]", text), []
    for n, centre in enumerate(centres):
        every = list(figures_in(text, n))
        rows = [row for row in every if row["weight"] is not None]
        for row in rows:
            redo_row(row, None if ", against " in text else every[0], k, not others)
        down, up = (hypot(*(row[way] for row in every)) for way in ("down", "up"))
        total, against = (both_totals([r[side] or 0 for r in rows])[n] for side in ("weight", "no"))
        other = others[n] if others else (1 - centre) * exp(against)
        low = high = log(centre * exp(total) / other)
        if support:
            low, high = (log_odds(float(end)) + low - log_odds(centre) for end in support.groups())
        scale = 1 / sqrt(len(rows)) ** n
        ends += [1 / (1 + exp(-end)) for end in (low - scale * down, high + scale * up)]
    shown = re.search(rf"\[({N}), ({N})\]$", text).groups()
    assert (min(ends), max(ends)) == pytest.approx(tuple(map(float, shown)), abs=2e-3), text


def redo_odds(text, belief):
    """An attribute's values, or rivals under constraints."""
    odds = [
        float(each) for each in re.findall(rf"odds (?:[^=\n]* = |of )?({N})(?:\.\n|,| in)", text)
    ]
    odds += map(float, re.findall(rf"({N}) more for being", text))
    unnamed, total = map(float, re.search(rf"With ({N}) for no.*add up to ({N})", text).groups())
    assert sum(odds) + unnamed == pytest.approx(total, rel=1e-3), text
    if "more for being" not in text:
        assert odds[0] / total == pytest.approx(belief.low, abs=1e-3), text


def redo(reasoner, atom):
    check_by_hand(reasoner, atom)
    text, done = str(why(reasoner, Literal(atom), length=1)), Counter()
    for pool in re.findall(WEIGHING, text, re.DOTALL):
        redo_pool(pool, float(re.search(rf"k = ({N})", text)[1]))
        done["pool"] += 1
        done["nested"] += "group 1" in pool
        done["support"] += "Both ends of" in pool
    own = re.sub(r"(?s)take the place of.*?(?=\n  \S)", "", text)
    if "the odds add up to" in own:
        redo_odds(own, reasoner.belief(atom))
        done["odds"] += 1
    done["group"] += "comes out both ways with chance" in text
    return done


@pytest.mark.parametrize(
    ("family", "seeds", "least"),
    [
        (random_advice.rates, 120, {"pool": 20}),
        (random_advice.hierarchies, 40, {"nested": 5, "support": 3}),
        (random_advice.attributes, 120, {"pool": 10, "odds": 20}),
        (random_advice.groups, 30, {"group": 5}),
        (random_advice.scores, 20, {}),
        (random_advice.choices, 20, {}),
        (random_advice.computed, 20, {}),
        (random_bases.taxonomy, 20, {}),
        (random_bases.clauses, 20, {}),
        (random_bases.loops, 20, {}),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
@pytest.mark.sweep
def test_random_bases_can_be_checked_by_hand(family, seeds, least):
    done = Counter()
    for seed in range(seeds):
        reasoner = Reasoner(parse(family(seed)))
        for atom in reasoner.beliefs():
            done += redo(reasoner, atom)
    assert all(done[kind] >= count for kind, count in least.items()), done


def test_a_large_differential_is_one_row_for_each_sign():
    values, signs = range(19), range(35)
    lines = [f"goal dx({{{', '.join(f'd{v}' for v in values)}}})"]
    lines += [f"base dx(d{v}) 50 of 950" for v in values]
    for s in signs:
        counts = [(s * v + s) % 7 + 1 for v in values]
        lines += [
            f"s{s}",
            *(f"s{s} -> dx(d{v}) {9 * counts[v]} of {9 * sum(counts)}" for v in values),
        ]
    reasoner, goal = reasoner_for("\n".join(lines)), parse_literal("dx(d0)")
    assert redo(reasoner, goal.atom)["pool"] == 1
    explanation = why(reasoner, goal)
    assert len(explanation.lines) < len(signs) + 30
    assert len(explanation.opening[1].text) < 250


@pytest.mark.parametrize(
    ("more", "is_offered"),
    [("", True), ("base c [0.5]", False), ("set combine = dempster", False)],
)
def test_a_heavy_clash_of_a_rate_with_a_reason_brings_the_offer_of_a_base_rate(more, is_offered):
    reasoner = reasoner_for(f"a\nb\na -> c [0.9]\nb -> not c [0.9, 1]\n{more}")
    text = str(why(reasoner, parse_literal("c")))
    assert ("Add a base rate" in text, "With a base rate" in text) == (is_offered, is_offered)
