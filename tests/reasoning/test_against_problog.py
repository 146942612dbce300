"""With no evidence against and `combine = dempster`, low is ProbLog's probability."""

import pytest
from problog import get_evaluatable
from problog.program import PrologString

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle import programs
from tests.oracle.checks import atom, differences, parse

SEEDS = range(8)


def problog_probabilities(program):
    results = get_evaluatable().create_from(PrologString(program)).evaluate()
    return {atom(str(term)): (p, 1) for term, p in results.items() if term.is_ground()}


@pytest.mark.parametrize(
    "generate",
    [programs.propositional, pytest.param(programs.first_order, marks=pytest.mark.sweep)],
)
def test_recursive_programs_with_stratified_negation(generate):
    uncertain = 0
    for seed in SEEDS:
        lines, program = generate(seed)
        expected = problog_probabilities(program)
        queried = {goal.predicate for goal in expected}
        beliefs = Reasoner(parse(lines)).beliefs()
        forward = {goal: b.range for goal, b in beliefs.items() if goal.predicate in queried}
        reasoner = Reasoner(parse(lines))
        backward = {goal: reasoner.ask(Literal(goal))[0].belief.range for goal in expected}
        assert not differences(forward, expected, (0, 1)), "\n".join(lines)
        assert not differences(backward, expected, (0, 1)), "\n".join(lines)
        uncertain += sum(0 < p < 1 for p, _ in expected.values())
    assert uncertain > 5 * len(SEEDS)
