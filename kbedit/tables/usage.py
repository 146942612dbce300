"""How a base uses its words: with how many arguments, and which bear on which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from kbedit.language.syntax.conditions import comparisons, literals
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Constant, Term
from kbedit.walks import reachable


class Usage:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self._arities: defaultdict[str, set[int]] = defaultdict(set)  # as the rules use them
        self._model_variables: set[str] = set()
        self._words: set[object] = set()
        self._reads: defaultdict[str, set[str]] = defaultdict(set)
        for statement in statements:
            if isinstance(statement, Fact):
                self._words.update((statement.atom.predicate, *statement.atom.args))
            elif isinstance(statement, Rule):
                self._add_rule(statement)
            elif isinstance(statement, VariableDeclaration):
                self._model_variables.add(statement.name)

    def _add_rule(self, rule: Rule) -> None:
        atoms = rule.atoms()
        for atom in atoms:
            self._arities[atom.predicate].add(len(atom.args))
            self._words.update((atom.predicate, *atom.args))
        for each in comparisons(rule.conditions()):
            self._words.update((each.left, each.right))
        # `p | q` reads each of p and q to support the other; `-> false` supports its premises.
        read = [each.atom for each in literals(rule.conditions())]
        if len(rule.conclusions) > 1:
            read = atoms
        for atom in [each.atom for each in rule.conclusions] or atoms:
            self._reads[atom.predicate].update(each.predicate for each in read)

    def arities(self, predicate: str) -> set[int]:
        return self._arities.get(predicate, set())

    def respell(self, names: Sequence[str]) -> list[str]:
        """Write each column's name in the letter case that the base uses for it."""
        spellings = defaultdict(list)
        for word in self._arities.keys() | self._model_variables:
            spellings[word.casefold()].append(word)
        folded = [name.casefold() for name in names]
        return [
            spellings[key][0] if len(spellings[key]) == 1 and folded.count(key) == 1 else name
            for name, key in zip(names, folded, strict=True)
        ]

    def bearing_on(self, predicates: Iterable[str]) -> set[str]:
        """These predicates, and all those that a chain of rules leads from to one of them."""
        return set(reachable(predicates, self._reads.__getitem__))

    def fresh(self, wanted: Constant, avoid: Iterable[Term | None] = ()) -> Constant:
        """`wanted`, or if the base or `avoid` has that word, a name like it that neither has."""
        avoided = set(avoid)
        return next(w for w in _names_like(wanted) if w not in self._words and w not in avoided)


def _names_like(wanted: Constant) -> Iterator[Constant]:
    yield wanted
    yield f"case_{wanted}"
    yield from (f"case_{wanted}_{number}" for number in count(2))
