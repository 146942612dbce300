"""The belief in an atom whose many derivations come to a few sets of sources.

A transitive rule over a chain of uncertain links reaches each atom in many ways, and all need the
same thing: every link between. A circuit would find that out afresh for each atom.
"""

from collections.abc import Callable
from itertools import product
from math import prod

from kbedit.belief.dempster import complement
from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.dependence import Evaluation, Proofs
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.kinds import CompiledFact, PlainRule
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from kbedit.reasoning.worlds.sets import OverBudget

_MOST_PROOFS = 16
_MOST_SOURCES = 256  # in a proof, or those along one path would grow with the square of its length


def by_minimal_proofs(
    evaluation: Evaluation, evaluation_of: Callable[[Node], Evaluation], budget: int, tick: Tick
) -> Belief | None:
    """None unless it is true just where all the sources of one of a few proofs are."""
    if not _only_passes_on(evaluation):
        return None
    path = [(evaluation, iter(evaluation.inputs()))]
    while path:
        current, inputs = path[-1]
        for node in inputs:
            read = evaluation_of(node)
            if read.proofs is None:
                if not _is_exact(node):
                    read.proofs = []
                elif not (read.inputs() or read.common_sources()):
                    read.proofs = [frozenset([(node.label, node.belief.c)])]
                elif _only_passes_on(read):
                    path.append((read, iter(read.inputs())))
                    break
                else:
                    read.proofs = []
        else:
            tick()
            current.proofs = _proofs(current, evaluation_of)
            path.pop()
    try:
        return _belief(evaluation.proofs, budget, tick) if evaluation.proofs else None
    except OverBudget:
        return None


def _belief(proofs: Proofs, budget: int, tick: Tick) -> Belief:
    if len(proofs) == 1:
        return Belief(prod(sorted(c for _, c in proofs[0])), 0.0)
    diagram = DecisionDiagram(budget, tick)
    # In a fixed order, so that neither the steps nor the rounding depend on that of the statements.
    holds = [
        diagram.all_of(diagram.coin(name, c, complement(c)) for name, c in proof)
        for proof in sorted(map(sorted, proofs))
    ]
    return Belief(diagram.chance(diagram.any_of(holds)), 0.0)


def _is_exact(node: Node) -> bool:
    return type(node.belief) is Belief and node.belief.status == "exact" and not node.belief.error


def _only_passes_on(evaluation: Evaluation) -> bool:
    """Whether it has only facts for it, and rules that are sure to fire if their premises hold."""
    active = evaluation.active
    if evaluation.loop or active.contested or active.pooled or active.frame is not YES_NO:
        return False
    is_plain = all(_is_fact_for(ground) or _is_sure_step(ground) for ground in active.firing)
    return is_plain and bool(active.firing) and not evaluation.common_sources()


def _is_fact_for(ground: GroundRule) -> bool:
    c, d = ground.directed.evidence
    return type(ground.directed.compiled) is CompiledFact and 0 < c < 1 and not d


def _is_sure_step(ground: GroundRule) -> bool:
    return (
        type(ground.directed.compiled) is PlainRule
        and ground.directed.evidence == (1, 0)
        and bool(ground.premises)
        and not ground.exceptions
        and all(form is Form.TRUE for form, _ in ground.premises)
    )


def _proofs(evaluation: Evaluation, evaluation_of: Callable[[Node], Evaluation]) -> Proofs:
    """A proof that needs all that another does, and more, adds nothing."""
    found: set[frozenset[tuple[str, float]]] = set()
    for ground in evaluation.active.firing:
        if not ground.premises:
            found.add(frozenset([(ground.source.name, ground.directed.evidence[0])]))
            continue
        parts = [evaluation_of(node).proofs or [] for _, node in ground.premises]
        if not 0 < prod(map(len, parts)) <= _MOST_PROOFS**2:
            return []
        found.update(first.union(*rest) for first, *rest in product(*parts))
    minimal: Proofs = []
    for proof in sorted(found, key=len):
        if not any(map(proof.issuperset, minimal)):
            if len(minimal) == _MOST_PROOFS or len(proof) > _MOST_SOURCES:
                return []
            minimal.append(proof)
    return minimal
