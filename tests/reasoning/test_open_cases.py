"""A case that is opened gives the beliefs of a fresh load, whatever cases came before it."""

from contextlib import suppress
from random import Random

import pytest

from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Fact
from kbedit.progress import Cancelled, quietly
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse
from tests.reasoning.test_incremental import differing, each_kind


@each_kind
@pytest.mark.parametrize("c1", [0, 0.2])
@pytest.mark.sweep
def test_cases_never_meet_and_a_branch_leaves_its_trunk_alone(generate, c1):
    for seed in range(3):
        chance = Random(seed)
        statements = parse(generate(seed))
        findings = [each for each in statements if isinstance(each, Fact | Observation)]
        base = [each for each in statements if each not in findings[1:]]
        trunk = Reasoner(base, {"c1": c1}, case=findings)
        before, branch = trunk.beliefs(), trunk.branch()
        for _ in range(4):
            case = [each for each in findings if chance.random() < 0.5]
            branch.open_case(case)
            assert not differing(branch.beliefs(), Reasoner(base + case, {"c1": c1}).beliefs())
        assert trunk.beliefs() == before
        trunk.open_case([])
        assert not differing(trunk.beliefs(), Reasoner(base, {"c1": c1}).beliefs())


def test_a_case_is_open_even_if_opening_it_was_cancelled():
    def cancel(*_):
        raise Cancelled

    reasoner = Reasoner(parse("p(?x) -> q(?x) [0.5, 1]"), case=parse("p(a)"), progress=cancel)
    with suppress(Cancelled):
        reasoner.open_case(parse("p(b)"))
    reasoner.progress = quietly
    assert set(reasoner.beliefs()) == {atom("p(b)"), atom("q(b)")}
