"""A closed form for rules that read different values of one attribute: such routes add."""

from collections import defaultdict
from collections.abc import Callable
from math import exp, inf

from kbedit.belief.dempster import log_chances
from kbedit.belief.ranges import ROUNDING_SLACK, Belief
from kbedit.belief.values import Masses, beliefs, mixture
from kbedit.language.syntax.terms import Atom, Form
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.grounding.relations import Node


def by_exclusive_routes(
    evaluation: Evaluation, holder_of: Callable[[Node], Atom | None]
) -> Belief | None:
    """None unless all that is uncertain in each rule is that one value of one holder is true."""
    active = evaluation.active
    if len(active.firing) < 2 or active.contested or active.pooled or active.frame is not YES_NO:
        return None
    routes: defaultdict[Node | None, list[tuple[float, float]]] = defaultdict(list)
    holders = set()
    for ground in active.firing:
        if len(ground.premises) > 1 or ground.alternatives or ground.exceptions:
            return None
        form, node = ground.premises[0] if ground.premises else (Form.TRUE, None)
        if node is not None:
            holders.add(holder_of(node))
            if None in holders or len(holders) > 1 or form is not Form.TRUE or node.belief.error:
                return None
        routes[node].append(ground.directed.evidence)
    if sum(len(own) for node, own in routes.items() if node) < 2:
        return None
    if evaluation.common_sources() or active.mirrored_sources():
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
