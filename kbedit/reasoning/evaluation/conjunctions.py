"""A closed form for an atom whose every derivation needs the same sources.

A transitive rule over a chain of uncertain links reaches each atom in many ways, and they all come
to one thing: every link between must hold. A diagram would find that out afresh for each atom.
"""

from collections.abc import Callable
from math import prod

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.kinds import PlainRule

_MOST_NEEDED = 256  # or the sets along one long path would grow with the square of its length
_NONE: frozenset[Node] = frozenset()


def by_conjunction(
    evaluation: Evaluation, evaluation_of: Callable[[Node], Evaluation]
) -> Belief | None:
    """None unless it is true just where all of some independent atoms are, and is never false."""
    if not _only_passes_on(evaluation):
        return None
    path = [(evaluation, iter(evaluation.inputs()))]
    while path:
        current, inputs = path[-1]
        for node in inputs:
            read = evaluation_of(node)
            if read.needs is None:
                if _only_passes_on(read) and _is_exact(node):
                    path.append((read, iter(read.inputs())))
                    break
                is_source = not (read.inputs() or read.common_sources()) and _is_exact(node)
                read.needs = frozenset([node] if is_source else [])
        else:
            current.needs = _needs(current, evaluation_of)
            path.pop()
    if not evaluation.needs:
        return None
    return Belief(prod(sorted(node.belief.c for node in evaluation.needs)), 0.0)


def _is_exact(node: Node) -> bool:
    return type(node.belief) is Belief and node.belief.status == "exact" and not node.belief.error


def _only_passes_on(evaluation: Evaluation) -> bool:
    """Whether each of its rules is sure to make it true wherever its uncertain premises are."""
    active = evaluation.active
    if evaluation.loop or active.contested or active.pooled or active.frame is not YES_NO:
        return False
    is_plain = all(
        type(ground.directed.compiled) is PlainRule
        and ground.directed.evidence == (1, 0)
        and ground.premises
        and not ground.exceptions
        and all(form is Form.TRUE for form, _ in ground.premises)
        for ground in active.firing
    )
    return is_plain and bool(active.firing) and not evaluation.common_sources()


def _needs(evaluation: Evaluation, evaluation_of: Callable[[Node], Evaluation]) -> frozenset[Node]:
    """A derivation that needs all that another does, and more, adds nothing."""
    ways = []
    for ground in evaluation.active.firing:
        parts = [evaluation_of(node).needs or _NONE for _, node in ground.premises]
        if not all(parts):
            return _NONE
        ways.append(_NONE.union(*parts))
    least = min(ways, key=len)
    return least if len(least) <= _MOST_NEEDED and all(map(least.issubset, ways)) else _NONE
