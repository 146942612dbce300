"""Many thresholds for one conclusion are ranked without comparing every pair."""

import operator
from itertools import product
from random import Random

import pytest

from kbedit import loads
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.specificity import Specificity

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
TURNED = str.maketrans("<>", "><")


def random_class(random):
    """Its premises, and the readings that it admits, with and without a leak."""
    text, admitted = "level(?x, ?v)", set(product([n / 2 for n in range(-2, 24)], [False, True]))
    for signs, bounds in random.sample([((">", ">="), range(5)), (("<", "<="), range(6, 11))], 2):
        sign, bound = random.choice(signs), random.choice(bounds)
        text += random.choice([f" & ?v {sign} {bound}", f" & {bound} {sign.translate(TURNED)} ?v"])
        admitted = {(v, leaks) for v, leaks in admitted if OPERATORS[sign](v, bound)}
        if random.random() < 0.6:
            break
    if random.random() < 0.3:
        text, admitted = text + " & leaks(?x)", {each for each in admitted if each[1]}
    return text, admitted


@pytest.mark.parametrize("seed", range(10))
def test_a_class_is_narrower_exactly_if_it_admits_fewer_readings(seed):
    random = Random(seed)
    classes = {f"r{n}": random_class(random) for n in range(40)}
    lines = (f"{name}: {text} -> alarm(?x) [0.8, 1]" for name, (text, _) in classes.items())
    reasoner = loads("\n".join(lines)).reasoner
    pairs = reasoner.precedence.specificity.narrower_pairs(reasoner.rulebook.directed_rules)
    assert {(a.compiled.name, b.compiled.name) for a, b in pairs} == {
        (a, b) for a, b in product(classes, classes) if classes[a][1] < classes[b][1]
    }


def test_the_latest_date_passed_is_the_most_specific():
    rule = 'sold(?x, ?d) & ?d >= "{}" -> covered(?x) [{}, 1]\n'
    lows = {"2019-12-01": 0.9, "2021-03-01": 0.6, "2020-11-15": 0.7, "2030-01-01": 0.2}
    base = loads("".join(map(rule.format, lows, lows.values())) + 'sold(Van, "2024-05-05")')
    assert base.belief("covered(Van)").low == pytest.approx(0.6)


def test_comparisons_grow_with_the_thresholds_and_an_unrelated_rule_repeats_none(monkeypatch):
    compared, implies = [], Specificity._implies
    monkeypatch.setattr(Specificity, "_implies", lambda *a: compared.append(a) or implies(*a))
    rules = (f"level(?x, ?v) & ?v > {n} -> alarm(?x) [{0.6 + n / 1000}, 1]" for n in range(200))
    base = loads("\n".join(["level(Tank, 150.5)", *rules]))
    assert base.belief("alarm(Tank)").low == pytest.approx(0.75)
    assert 0 < len(compared) < 400
    compared.clear()
    base.tell("level(?x, ?v) -> gauged(?x) [0.9, 1]")
    assert not compared


def test_a_rule_two_steps_beneath_the_premises_ranks_them_again():
    base = loads(
        "a(X)\nc(X)\nb(?x) -> c(?x)\na(?x) -> goal_(?x) [0.6, 1]\nc(?x) -> goal_(?x) [0.5, 1]"
    )
    assert base.belief("goal_(X)").low == pytest.approx(0.8)
    base.tell("a(?x) -> b(?x)")
    assert base.belief("goal_(X)").low == pytest.approx(0.6)
    base.retract("a(?x) -> b(?x)")
    assert base.belief("goal_(X)").low == pytest.approx(0.8)


def test_asking_judges_each_threshold_only_a_few_times(monkeypatch):
    judged, cause = [], Ranking.cause
    monkeypatch.setattr(Ranking, "cause", lambda *a: judged.append(a) or cause(*a))
    rules = (f"level(?x, ?v) & ?v > {n} -> alarm(?x) [{0.6 + n / 1000}, 1]" for n in range(200))
    [answer] = loads("\n".join(["level(Tank, 500)", *rules])).ask("alarm(Tank)")
    assert answer.belief.low == pytest.approx(0.799)
    assert 0 < len(judged) < 2000
