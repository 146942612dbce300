"""Evidence that flows back to one cause, for many cases at once.

The reasoner is asked about each sign alone, once for each way that it is stated. Its likelihoods
are then put together for all the cases.
"""

from collections.abc import Iterator, Sequence

from kbedit.bayes.ranges import RangedTable
from kbedit.belief.ranges import Range
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Atom, signature
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.evaluation.networks.one_cause import Sign, posteriors
from kbedit.reasoning.evaluation.networks.tables import Likelihood
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.reasoner import Reasoner


class ManySigns:
    """The signs of one atom or attribute. No rule may lead from one of them to another."""

    def __init__(self, cause: Atom) -> None:
        self.frame: Frame = YES_NO
        self._cause = cause
        self._prior: RangedTable | None = None
        self._places: list[int] = []  # of each value among the states, or -1 if it cannot be
        self._signs: list[Sign] = []
        self._are_overlapping = True

    def add(
        self, reasoner: Reasoner, ways: Sequence[Sequence[Statement]], stated: Sequence[int]
    ) -> bool:
        """Add a sign, and tell whether it is plain enough to be weighed here.

        The reasoner holds the rules of the cause and of this sign. Each of the `ways` is a case
        that states the sign. `stated` has for each of the many cases the place of its way, or -1.
        """
        self._are_overlapping = reasoner.settings.signs == "overlapping"
        likelihoods = []
        for case in ways:
            reasoner.open_case(case)
            if (found := self._likelihood(reasoner)) is None:
                return False
            likelihoods.append(found)
        if any(each.figures != likelihoods[0].figures for each in likelihoods):
            return False
        if likelihoods:
            self._signs.append(Sign(likelihoods, stated))
        return True

    def ranges(self) -> Iterator[list[Range]]:
        """Yield each case's range for each value of the frame, or none if its signs cannot be."""
        assert self._prior is not None
        for found in posteriors(self._prior, self._signs, self._are_overlapping):
            yield found and [found[at] if at >= 0 else Range(0.0, 0.0) for at in self._places]

    def _likelihood(self, reasoner: Reasoner) -> Likelihood | None:
        chainer, cause = reasoner.forward(), self._cause
        is_attribute = signature(cause) in reasoner.rulebook.attributes.domains
        node = chainer.find(attribute_node(cause) if is_attribute else cause)
        network = node and chainer.evaluator.network_of(node)
        if not (node and isinstance(network, Network)) or reasoner.settings.c1:
            return None
        if network.context or list(network.variables) != [node] or len(network.scenarios) != 1:
            return None
        table, states = network.families[node].table, network.states[node]
        findings = network.scenarios[0].findings
        is_open = is_attribute and OTHER in table.frame
        if len(findings) != 1 or is_open or max(map(len, states)) > 1:
            return None
        self.frame, self._prior = table.frame, table.ranged(states)
        places = {value: place for place, (value,) in enumerate(states)}
        self._places = [places.get(value, -1) for value in table.frame]
        found = network.likelihood(*next(iter(findings.items())))
        whole = found and found.whole
        return None if not whole or whole.bounded.figures or self._prior.bounded.figures else found
