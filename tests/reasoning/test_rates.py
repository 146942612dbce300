"""Pooled rates and base rates, beyond the worked cases. Expected values are worked by hand."""

from math import log, sqrt
from pathlib import Path

import pytest

from kbedit.belief.ranges import UNKNOWN
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.deriving import derive_rules
from kbedit.reasoning.what_if import WhatIf
from tests.oracle.checks import atom, parse

SIGNS = (Path(__file__).parents[1] / "cases/rates/signs_add_up.kb").read_text(encoding="utf-8")
EMBOLISM = ["base clot(?p) [0.05]", "blood(?p) -> clot(?p) [0.2]", "racing(?p) -> clot(?p) [0.15]"]
BOTH = ["blood(Ann)", "racing(Ann)"]
POOLED = pytest.approx((0.2747, 0.456), abs=1e-4)


def test_the_trace_holds_every_figure_of_a_weighing():
    (pool,) = Reasoner(parse(EMBOLISM + BOTH)).trace(atom("clot(Ann)")).pools
    assert (pool.method, pool.chance, pool.range) == ("weights", 1, POOLED)
    assert pool.reference.rule.is_base_rate
    assert pool.reference.centre == pytest.approx(0.05)
    assert [each.weight for each in pool.classes] == pytest.approx([log(4), log(3)])
    independent, overlapping = pool.totals
    assert independent[:4] == pytest.approx((log(12), 0.6, 0.8 * 0.85 / 0.95, 0.456), abs=1e-4)
    assert overlapping.weight == pytest.approx(sqrt(log(4) ** 2 + log(3) ** 2))
    assert overlapping.error_scale == pytest.approx(1 / sqrt(2))


def test_the_trace_says_what_was_dropped_and_how_likely_each_set_of_classes_is():
    reasoner = Reasoner(parse(SIGNS))
    (pool,) = reasoner.trace(atom("pneumonia(Cy)")).pools
    ((rule, beside),) = pool.dropped
    assert (pool.method, str(rule.strength), str(beside.strength)) == (
        "one class",
        "1 of 3",
        "250 of 1000",
    )
    (fever,) = pool.classes
    assert fever.centre == pytest.approx((200 + 3.8415 * fever.prior) / (303 + 3.8415), abs=1e-5)
    pools = reasoner.trace(atom("pneumonia(Di)")).pools
    assert [(each.method, round(each.chance, 9)) for each in pools] == [
        ("weights", 0.6),
        ("one class", 0.4),
    ]


def test_a_base_rate_holds_of_a_subject_and_of_whoever_a_rule_would_look_at():
    reasoner = Reasoner(parse([*EMBOLISM, "sputum(?p, green) -> clot(?p) [0.1]"]))
    for case in parse(["not blood(Bo)"]), parse(["sputum(Bo, clear)"]), [Subject("Bo")]:
        reasoner.open_case(case)
        assert reasoner.belief(atom("clot(Bo)")).range == pytest.approx((0.05, 0.05))
        assert reasoner.ask(Literal(atom("clot(Bo)")))[0].belief.low == pytest.approx(0.05)
        assert WhatIf(reasoner, atom("clot(Bo)")).belief().low == pytest.approx(0.05)
    assert (list(reasoner.beliefs()), reasoner.facts()) == ([atom("clot(Bo)")], [])
    reasoner.open_case(parse(["tall(Bo)"]))
    assert reasoner.belief(atom("clot(Bo)")) == UNKNOWN


def test_a_cover_of_several_classes_is_offered_a_base_rate():
    reasoner = Reasoner(parse(EMBOLISM[1:] + BOTH[:1]))
    assert reasoner.problems() == []
    reasoner.update([], parse(BOTH[1:]))
    (problem,) = reasoner.problems()
    base, rule = problem.fixes[0].replacement.splitlines()
    assert (base, rule) == ("base clot(?p) 0 of 0", str(problem.statement))
    reasoner.update([], parse([base]))
    assert [str(each.statement) for each in reasoner.problems()] == [base]
    reasoner.update(parse([base]), parse(EMBOLISM[:1]))
    assert (reasoner.problems(), reasoner.belief(atom("clot(Ann)")).range) == ([], POOLED)


@pytest.mark.parametrize("cutoffs", [{"c1": 0.5}, {"c2": 0}])
def test_a_cutoff_never_takes_some_of_the_pooled_rates_without_the_rest(cutoffs):
    (answer,) = Reasoner(parse(EMBOLISM + BOTH)).ask(Literal(atom("clot(Ann)")), **cutoffs)
    assert answer.belief.range == POOLED


def test_a_base_rate_is_no_exception_to_a_derived_rule():
    rules = ["base b(?x) [0.1]", "a(?x) -> b(?x) [0.8, 0.9]", "b(?x) -> c(?x)"]
    assert "a(?x) -> c(?x) [0.8, 1]" in map(str, derive_rules(Reasoner(parse(rules))).rules)


def test_many_uncertain_classes_are_estimated():
    lines = ["base ill [0.5]"]
    for n in range(14):
        lines += [f"s{n} [0.5, 1]", f"s{n} -> ill [{0.7 if n % 2 else 0.3}]"]
    belief = Reasoner(parse(lines)).belief(atom("ill"))
    assert belief.status == "estimate"
    assert belief.range.middle == pytest.approx(0.5, abs=4 * belief.error)  # by symmetry


def test_mirror_images_stay_two_sources_under_dempster_as_in_problog():
    lines = ["used(Oslo)", "used(Lima)", "used(?a) & used(?b) & ?a != ?b -> stolen [0.6, 1]"]
    reasoner = Reasoner(parse(lines))
    assert reasoner.belief(atom("stolen")).low == pytest.approx(0.6)
    reasoner.update([], parse(["set combine = dempster"]))
    assert reasoner.belief(atom("stolen")).low == pytest.approx(0.84)


def test_a_base_rate_holds_wherever_a_rule_for_its_predicate_looks():
    lines = ["base advise(?p, rest) [0.3]", "cough(?p) -> advise(?p, syrup)", "cough(Ann)"]
    reasoner, rest = Reasoner(parse(lines)), atom("advise(Ann, rest)")
    assert (reasoner.belief(rest).low, WhatIf(reasoner, rest).belief().low) == (0.3, 0.3)
