"""A closed form for rules that read different values of one attribute: such routes add."""

from collections import defaultdict
from collections.abc import Callable
from math import exp, inf

from kbedit.belief.dempster import log_chances
from kbedit.belief.ranges import ROUNDING_SLACK, Belief
from kbedit.belief.values import Masses, beliefs, mixture
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.grounding.relations import Node


def by_exclusive_routes(
    evaluation: Evaluation, evaluation_of: Callable[[Node], Evaluation]
) -> Belief | None:
    """None unless all that is uncertain in each rule is that one value of one holder is true."""
    active = evaluation.active
    if (
        active.contested
        or active.pooled
        or evaluation.common_sources()
        or active.mirrored_sources()
    ):
        return None
    routes: defaultdict[Node | None, list[tuple[float, float]]] = defaultdict(list)
    holders = set()
    for ground in active.firing:
        if len(ground.inputs()) > 1 or len(ground.inputs()) > len(ground.premises):
            return None
        form, node = ground.premises[0] if ground.premises else (Form.TRUE, None)
        if node is not None:
            read = evaluation_of(node)
            if form is not Form.TRUE or node.belief.error or read.loop or not read.active.holder:
                return None
            holders.add(read.active.holder)
        routes[node].append(ground.directed.evidence)
    if len(holders) != 1:
        return None
    anyway = routes.pop(None, [])
    cases = [(node.belief.c, _masses(anyway + own)) for node, own in routes.items() if node]
    rest = 1 - sum(chance for chance, _ in cases)
    return beliefs(mixture([*cases, (rest * (rest > ROUNDING_SLACK), _masses(anyway))]), 1)[0]


def _masses(evidence: list[tuple[float, float]]) -> Masses | None:
    logs = log_chances(evidence)
    scale = max(logs)
    if scale == -inf:
        return None
    none_for, none_against, nothing = (exp(each - scale) for each in logs)
    true, false = max(none_against - nothing, 0.0), max(none_for - nothing, 0.0)
    return Masses(scale, [true], [false], [nothing], True)
