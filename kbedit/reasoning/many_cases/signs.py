"""Evidence that flows back from signs through a network, for many cases at once.

The reasoner builds the network once, with every sign stated, and it is then solved as a batch.
"""

from collections.abc import Sequence

import numpy as np

from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Atom, Constant
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.evaluation.networks.batches import Batch, Sign, can_be_batched
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.evaluation.networks.tables import State
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.many_cases.columns import ManyBeliefs, Stated, Way, certain_fact
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.reasoner import Reasoner


class ManySigns:
    """Solves a goal's network, where the cases differ only in signs on which nothing rests."""

    def __init__(self, reasoner: Reasoner, subject: Constant, goal: Atom, frame: Frame) -> None:
        self._reasoner, self._subject, self._frame = reasoner, subject, frame
        self._head = goal if frame is YES_NO else attribute_node(goal)

    def beliefs(
        self, given: Way, columns: Sequence[Stated], count: int, only_best: bool
    ) -> ManyBeliefs | None:
        """All the cases have the findings `given`. Return None if the network is not plain."""
        samples = [next(filter(certain_fact, each.ways), None) for each in columns]
        stated = [fact for way in samples if way for fact in way]
        self._reasoner.open_case([Subject(self._subject), *given, *stated])
        chainer = self._reasoner.forward()
        goal = chainer.find(self._head)
        network = goal and chainer.evaluator.network_of(goal)
        if not (goal and isinstance(network, Network) and self._is_plain(network, goal)):
            return None
        (scenario,), signs = network.scenarios, []
        findings, is_usable, is_stated = dict(scenario.findings), np.ones(count, bool), False
        for column, sample in zip(columns, samples, strict=True):
            is_blank = np.array([not way for way in column.ways])[column.codes]
            if sample is None:
                is_usable &= is_blank
                continue
            atom = sample[0].literal.atom
            node = chainer.find(attribute_node(atom) if network.is_value(atom) else atom)
            if node is None or findings.pop(node, None) is None:
                if node in network.rules or not self._is_harmless(network, column):
                    return None
                continue
            states = [_state(way, node, network.families[node].table.frame) for way in column.ways]
            signs.append((sign := Sign(network, node, states), column.codes))
            is_usable &= is_blank | sign.is_usable[column.codes]
            is_stated |= ~is_blank
        for node, state in findings.items():
            signs.append((sign := Sign(network, node, [state]), np.zeros(count, np.intp)))
            is_usable &= sign.is_usable[0]
        variables = [term for term in scenario.solved.terms if not term.is_sign]
        places = [network.states[goal].index(frozenset([value])) for value in self._frame]
        cases = np.flatnonzero(is_usable & is_stated)
        if self._frame is YES_NO:
            places = places[:1]
        found = ManyBeliefs.unsolved(self._frame, len(places), count)
        batch = Batch(chainer.evaluator, network, variables, signs)
        for solved in batch.ranges(goal, places, cases, only_best):
            found.put(*solved)
        return found

    def _is_plain(self, network: Network, goal: Node) -> bool:
        """Whether every variable has a value for sure, by rates that are precise or counted."""
        return (
            can_be_batched(network)
            and not network.context
            and set(network.states.get(goal, ())) == {frozenset([each]) for each in self._frame}
            and not any(t.table.bounded.figures for t in network.scenarios[0].solved.terms)
            and not errors_among(self._reasoner.problems())
        )

    def _is_harmless(self, network: Network, column: Stated) -> bool:
        """Whether a sign outside the network stays there, and cannot be impossible in any case."""
        atoms = {fact.literal.atom for way in column.ways for fact in way}
        is_one_node = len(atoms) == 1 or all(map(network.is_value, atoms))
        return is_one_node and all(each.strength.is_counted for each in self._reasoner.rules())


def _state(way: Way, node: Node, frame: Frame) -> State | None:
    """Return the one value of the frame that a cell states, if it does."""
    if not (fact := certain_fact(way)):
        return None
    if frame is YES_NO:
        return frozenset([None if fact.positive else OTHER]) if fact.atom == node.atom else None
    value = fact.atom.args[-1]
    return frozenset([value]) if fact.positive and value in frame and OTHER not in frame else None
