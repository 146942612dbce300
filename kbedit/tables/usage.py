"""How a base uses its words: with how many arguments, and which bear on which."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count

from kbedit.language.syntax.conditions import atoms_in, comparisons_made, flattened
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Constant, Literal, Term
from kbedit.tables.cases import letters
from kbedit.walks import reachable


class Usage:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self._arities: defaultdict[str, set[int]] = defaultdict(set)  # as the rules use them
        self._model_variables: set[str] = set()
        self._words: set[object] = set()
        self._reads: defaultdict[str, set[str]] = defaultdict(set)
        self._readers: defaultdict[str, set[str]] = defaultdict(set)
        self._surely_concluded: set[str] = set()
        self._readings: defaultdict[str, set[str]] = defaultdict(set)  # that certain rules compare
        self._declarations: dict[str, Declaration] = {}
        for statement in statements:
            if isinstance(statement, Fact):
                self._words.update((statement.atom.predicate, *statement.atom.args))
            elif isinstance(statement, Rule):
                self.add_rule(statement)
            elif isinstance(statement, Score):
                parts = [part for each in statement.criteria for part in each.conditions]
                self.add_rule(Rule(tuple(flattened(parts)), (Literal(statement.head),)))
            elif isinstance(statement, Declaration):
                self._arities[statement.predicate].add(statement.signature[1])
                self._words.update(word for atom in statement.atoms() for word in atom.args)
                if len(statement.subjects) == 1:
                    self._declarations[statement.predicate] = statement
            elif isinstance(statement, VariableDeclaration):
                self._model_variables.add(statement.name)

    def add_rule(self, rule: Rule) -> None:
        atoms = rule.atoms()
        for atom in atoms:
            self._arities[atom.predicate].add(len(atom.args))
            self._words.update((atom.predicate, *atom.args))
        for each in comparisons_made(rule.conditions()):
            self._words.update((each.left, each.right))
        # `p | q` reads each of p and q to support the other; `-> false` supports its premises.
        read = atoms_in(rule.conditions())
        if len(rule.conclusions) > 1:
            read = atoms
        for atom in [each.atom for each in rule.conclusions] or atoms:
            self._reads[atom.predicate].update(each.predicate for each in read)
            for premise in read:
                self._readers[premise.predicate].add(atom.predicate)
            if rule.strength.is_certain:
                self._surely_concluded.add(atom.predicate)
                if comparisons_made(rule.conditions()):
                    self._readings[atom.predicate].update(each.predicate for each in read)

    def arities(self, predicate: str) -> set[int]:
        return self._arities.get(predicate, set())

    def plain_signs(self) -> set[str]:
        """Return the yes/no predicates about one individual that no certain rule concludes."""
        return {name for name, own in self._arities.items() if own == {1}} - self._surely_concluded

    def declaration(self, predicate: str) -> Declaration | None:
        """That of a predicate about one individual, such as a column gives facts of."""
        return self._declarations.get(predicate)

    def respell(self, names: Sequence[str]) -> list[str]:
        """The base's name for each column: one spelled much like it, or declared with its text."""
        spellings = defaultdict(set)
        for word in self._arities.keys() | self._model_variables:
            spellings[letters(word)].add(word)
        for word, declaration in self._declarations.items():
            if declaration.text:
                spellings.setdefault(letters(declaration.text), {word})
        found = [spellings[letters(name)] if letters(name) else set() for name in names]
        wanted = [
            min(words) if len(words) == 1 else n for n, words in zip(names, found, strict=True)
        ]
        claims = Counter(wanted)
        return [new if claims[new] == 1 else old for old, new in zip(names, wanted, strict=True)]

    def bearing_on(self, predicates: Iterable[str]) -> set[str]:
        """These predicates, and all those that a chain of rules leads from to one of them."""
        return set(reachable(predicates, self._reads.__getitem__))

    def signs_of(self, predicate: str) -> set[str]:
        """Return it, all to which rules lead from it, and the readings that state any of those."""
        found = set(reachable([predicate], self._readers.__getitem__))
        return found.union(*(self._readings[each] for each in found - {predicate}))

    def names(self) -> set[str]:
        return {word for word in self._words if isinstance(word, str)} | self._arities.keys()

    def telling_of(self, predicates: Iterable[str], given: Container[str] = ()) -> set[str]:
        """Return the predicates that can move these, along the rules or back against them.

        Nothing passes through those that are always `given`, but for a certain rule's denial.
        """

        def neighbours(predicate: str) -> set[str]:
            if predicate in given:
                return self._reads[predicate] if predicate in self._surely_concluded else set()
            readers = self._readers[predicate]
            return readers.union(*(self._reads[each] for each in (predicate, *readers)))

        return set(reachable(predicates, neighbours))

    def fresh(self, wanted: Constant, avoid: Iterable[Term | None] = ()) -> Constant:
        """`wanted`, or if the base or `avoid` has that word, a name like it that neither has."""
        avoided = set(avoid)
        return next(w for w in _names_like(wanted) if w not in self._words and w not in avoided)


def _names_like(wanted: Constant) -> Iterator[Constant]:
    yield wanted
    yield f"case_{wanted}"
    yield from (f"case_{wanted}_{number}" for number in count(2))
