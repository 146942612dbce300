"""What rests on an atom."""

from collections.abc import Iterator

from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.program.compiled_rules import is_helper
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.program.scores import criterion_atom


def dependants(rulebook: Rulebook, network: GroundNetwork, atom: Atom) -> Iterator[Atom]:
    """Yield the atoms and scores that read this atom or score, directly or through helper atoms."""
    scores = rulebook.helpers.scores
    criteria = {
        criterion_atom(each.score.head, number).predicate: name
        for (name, _), each in scores.items()
        for number in range(len(each.points))
    }
    own = [
        atom._replace(predicate=helper)
        for helper, name in criteria.items()
        if name == atom.predicate
    ]
    waiting = list(filter(None, map(network.find, own or [atom])))
    seen = {atom}
    while waiting:
        for reader in network.readers([waiting.pop()]):
            predicate = reader.signature[0]
            found = Atom(criteria.get(predicate, predicate), reader.args)
            # To be mentioned, and so to have a base rate or a score, is no consequence of a belief.
            if found not in seen and not is_helper(predicate, "population"):
                seen.add(found)
                if is_helper(found.predicate):
                    waiting.append(reader)
                else:
                    yield found
