"""The premises of rates that only resolution proves.

A rate overrides others, is pooled and may flow back, so no one proof says what rests on it. Its
premises are therefore proved first, as lemmas, and chaining goes on from them as from facts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kbedit.belief.values import is_sure
from kbedit.conditions.unification import renaming_apart, unify
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Literal, Signature, Variable, signature
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.program.written_classes import shape_of
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.clauses import Clause
from kbedit.reasoning.resolution.proofs import Proof, ProofSearch
from kbedit.reasoning.search.forward import ForwardChainer
from kbedit.walks import reachable


class Lemma(NamedTuple):
    literal: Literal
    proofs: list[Proof]  # none of them uses a rate


def find_lemmas(
    reasoner: Reasoner, search: ProofSearch, goal: Atom, most_steps: int
) -> list[Lemma]:
    chainer = reasoner.forward()
    found: defaultdict[Literal, list[Proof]] = defaultdict(list)
    for pattern in _premises_of_rates(reasoner, search.clauses, goal):
        for proof in search.proofs(pattern, most_steps):
            literal = proof.moves[0].proves
            uses_a_rate = any(move.clause.rests_on_a_rate for move in proof.moves)
            is_held = chance(literal.form, reasoner.belief(literal.atom)) == 1
            if not (uses_a_rate or is_held or is_counted_already(chainer, proof)):
                found[literal].append(proof)
    # What follows from one lemma is left to chaining.
    for literal, proofs in list(found.items()):
        proofs[:] = [p for p in proofs if all(m.proves not in found for m in p.moves[1:])]
        if not proofs:
            del found[literal]
    return [Lemma(*each) for each in found.items()]


def _premises_of_rates(reasoner: Reasoner, clauses: list[Clause], goal: Atom) -> list[Atom]:
    """Return the shape of each atom that a rate reads on the way to the goal.

    The goal's own rates are left to `ProvedRates`, unless it is part of a network.
    """
    rulebook = reasoner.rulebook
    if not any(clause.rests_on_a_rate for clause in clauses):
        return []

    def is_attribute(atom: Atom) -> bool:
        return signature(atom) in rulebook.attributes.domains

    def is_linked(atom: Atom) -> bool:
        own = attribute_node(atom) if is_attribute(atom) else atom
        return signature(own) in rulebook.links.linked

    def shape(atom: Atom) -> Atom:
        """One value of an attribute bears on all the others."""
        return shape_of(atom.with_value(Variable("")) if is_attribute(atom) else atom)

    steps: defaultdict[Signature, dict[tuple[Atom, Atom, bool], None]] = defaultdict(dict)
    for clause in clauses:
        clause = clause.substituted(renaming_apart(clause.variables()))
        heads = [each.atom for each in clause.conclusions]
        parts = (*clause.premises, *clause.conditions, *(p for e in clause.exceptions for p in e))
        for head in heads:
            for atom in atoms_in(parts):
                steps[signature(head)][head, atom, clause.rests_on_a_rate] = None
                if is_linked(head) and is_linked(atom):
                    steps[signature(atom)][atom, head, False] = None

    start, found = shape(goal), dict[Atom, None]()

    def bearing_on(pattern: Atom) -> Iterator[Atom]:
        for own, other, is_rate in steps[signature(pattern)]:
            reasoner.tick()
            if (bindings := unify(own, pattern)) is not None:
                yield (following := shape(substitute_atom(other, bindings)))
                if is_rate and (pattern != start or is_linked(start)):
                    found[following] = None

    reachable([start], bearing_on)
    return list(found)


def is_counted_already(chainer: ForwardChainer, proof: Proof) -> bool:
    """Say whether it uses a rule that lies wholly in one network, which weighs it both ways."""

    def network_of(atom: Atom) -> object:
        node = chainer.network.find(attribute_node(atom)) or chainer.network.find(atom)
        return node and chainer.evaluator.network_of(node)

    def is_settled(atom: Atom) -> bool:
        node = chainer.network.find(atom)
        return node is not None and is_sure(node.belief)

    for clause in (move.clause for move in proof.moves if len(move.clause.conclusions) == 1):
        own = network_of(clause.conclusions[0].atom)
        atoms = (each.atom for each in clause.premises)
        if own and all(network_of(atom) is own or is_settled(atom) for atom in atoms):
            return True
    return False


def share_evidence(reasoner: Reasoner, lemmas: list[Lemma], goal: Atom) -> bool:
    """Say whether something uncertain beneath a lemma also reaches the goal in another way.

    The lemma's fact cannot show that, so the answer is then only approximate.
    """
    chainer = reasoner.forward()

    def beneath(nodes: list[Node]) -> list[Node]:
        doubtful = (node for node in nodes if node.belief.c or node.belief.d)
        found = reachable(doubtful, lambda node: chainer.evaluator.evaluation(node).inputs())
        return [node for node in found if not is_sure(node.belief)]

    goals = filter(None, map(chainer.find, reasoner.matching(goal)))
    uses = Counter[object](beneath(list(goals)))
    for _, proofs in lemmas:
        sources = {move.clause.uses[0].source() for proof in proofs for move in proof.moves}
        uses.update(each.name for each in sources if max(each.c, each.d) < 1)
        uses.update(beneath([premise.node for proof in proofs for premise in proof.premises]))
    return any(count > 1 for count in uses.values())
