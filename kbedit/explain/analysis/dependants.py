"""What rests on an atom."""

from collections.abc import Iterator

from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.program.compiled_rules import is_helper
from kbedit.reasoning.reasoner import Reasoner


def dependants(reasoner: Reasoner, atom: Atom) -> Iterator[Atom]:
    """The atoms with a rule instance that reads this one, directly or through helper atoms."""
    network = reasoner.forward().network
    waiting = list(filter(None, [network.find(atom)]))
    seen = set(waiting)
    while waiting:
        for reader in network.readers([waiting.pop()]):
            predicate = reader.signature[0]
            # To be mentioned, and so to have a base rate, is no consequence of a belief.
            if reader not in seen and not is_helper(predicate, "population"):
                seen.add(reader)
                if is_helper(predicate):
                    waiting.append(reader)
                else:
                    yield reader.atom
