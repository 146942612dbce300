"""What rests on an atom."""

from collections.abc import Iterator

from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner


def dependants(reasoner: Reasoner, atom: Atom) -> Iterator[Atom]:
    """The atoms with a rule instance that reads this one. Some may come twice."""
    network = reasoner.forward().network
    if node := network.find(atom):
        yield from (reader.atom for reader in network.readers([node]))
