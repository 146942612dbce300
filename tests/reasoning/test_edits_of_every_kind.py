"""Telling or retracting a statement of any kind ends where a fresh load would."""

from random import Random
from typing import get_args

import pytest

from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.statements import Statement, Subject
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse
from tests.reasoning.test_incremental import differing, problems

# Each of these changes some belief when it is taken from the rest, or else from some of the rest.
EFFECTIVE = [
    "old: wet(Ann) [0.2, 0.4]",
    "new: wet(Ann) 8 of 10",
    "cold(Ann)",
    "chill: cold(?p) -> ill(?p) 6 of 20",
    "damp: wet(?p) -> ill(?p) [0.7, 1]",
    "told: not ill(Ann) [0.5, 1]",
    "ill(?p) -> home(?p) | doctor(?p) [0.9, 1]",
    "not home(Ann) [0.6, 1]",
    "storm -> wet(Ann) [0.8, 1]",
    "new overrides old",
    "damp overrides chill",
    "told overrides damp",
    "trial new failure",
    "trial chill success",
    "set g = 0.3",
    "goal dx(?p, {flu, cold, none})",
    "wet(?p) -> dx(?p, flu) 30 of 100",
    "wet(?p) -> dx(?p, cold) 50 of 100",
    "base ill(?p) 10 of 100",
]
# A model is whole only with all its parts, so these come and go together.
MODEL = ["variable storm", "variable wind", "P(wind) {\n0.4 0.6\n}"]
MODEL += ["P(storm | wind) {\ntrue: 0.7 0.3\nfalse: 0.1 0.9\n}"]
OBSERVATION = "observe wind"
INERT = [
    "expect ill(Ann) [0, 1]",
    "expect t ill(Ann) > 0.1",
    "expect ill(Ann) contradiction",
    "expect best ill(Ann)",
    "expect P(storm) = 0.34",
    'include "other.kb"',
    "case Bo {\ncold(Bo)\n}",
    "input cold(?p)",
    "counted ill(Bo)",
    'counted ill "B-mpaWVX"',
    "score risk(?p) {\n1: cold(?p)\n}",
]
UNITS = [
    *([parse_statement(line)] for line in EFFECTIVE),
    [Subject("Bo")],
    [*map(parse_statement, MODEL)],
    [*map(parse_statement, [*MODEL, OBSERVATION])],
]
OTHERS = [[parse_statement(line)] for line in INERT]


def test_every_kind_of_statement_is_among_those_edited():
    kinds = {type(statement) for unit in UNITS + OTHERS for statement in unit}
    assert kinds == {*get_args(Statement), Subject}


@pytest.mark.parametrize("options", [{}, {"budget": 0}], ids=["exact", "sampled"])
@pytest.mark.sweep
def test_telling_and_retracting_equals_a_fresh_load(options):
    units, random = UNITS + OTHERS, Random(0)
    reasoner, held, moved = Reasoner([], **options), set(), set()
    for _ in range(600):
        absent = sorted(set(range(len(units))) - held)
        index = random.choice(absent if len(absent) > 0.3 * len(units) else range(len(units)))
        edit = (units[index], []) if index in held else ([], units[index])
        held ^= {index}
        if reasoner.update(*edit):
            moved.add(index)
        fresh = Reasoner([each for number in held for each in units[number]], **options)
        assert not differing(reasoner.beliefs(), fresh.beliefs()), edit
        assert problems(reasoner) == problems(fresh), edit
    assert moved == set(range(len(UNITS)))


def test_one_fact_overrides_another_as_soon_as_that_is_told():
    priority = parse(["new overrides old"])
    reasoner = Reasoner(parse(["old: open [0.9, 1]", "new: not open [0.8, 1]"]))
    clash = reasoner.belief(atom("open"))
    (change,) = reasoner.update([], priority)
    assert change.after.range == pytest.approx((0, 0.2))
    assert reasoner.update(priority, []) == [(atom("open"), change.after, clash)]
