"""What statements of any kind hold: their parts, their atoms and their names."""

from collections import Counter
from collections.abc import Iterable

from kbedit.language.syntax.conditions import atoms_in, negate
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import (
    Case,
    CountedOutcome,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
    ExpectTag,
    Fact,
    Rule,
    Statement,
)
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Literal


def parts_of(statement: Statement) -> tuple[Statement, ...]:
    """Return the statements inside a case, or else the statement itself."""
    return statement.statements if isinstance(statement, Case) else (statement,)


def atoms_of(statement: Statement) -> list[Atom]:
    """Return its atoms. The statements of a probability model count as having none."""
    match statement:
        case Fact() | Rule() | Score():
            return statement.atoms()
        case Declaration():
            return [*statement.atoms(), *atoms_in(statement.when)]
        case ExpectRange() | ExpectTag() | CountedOutcome():
            return [statement.literal.atom]
        case ExpectBest() | ExpectContradiction():
            return [statement.atom]
        case Case():
            return [atom for part in statement.statements for atom in atoms_of(part)]
    return []


def stated_literal(statement: Fact | Rule) -> Literal:
    """Return what a certain statement concludes, which is the opposite if its strength is [0]."""
    literal = statement.conclusions[0]
    return negate(literal) if statement.strength.stated == (0, 0) else literal


class NameCounts:
    """Counts uses in facts, rules, scores, cases and declarations."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        atoms: list[Atom] = []
        self.names: Counter[str] = Counter()
        self.declarations: Counter[Declaration] = Counter()
        for statement in statements:
            if isinstance(statement, Fact | Rule):
                atoms += statement.atoms()
                if statement.name is not None:
                    self.names[statement.name] += 1
            elif isinstance(statement, Score):
                atoms += statement.atoms()
            elif isinstance(statement, Declaration):
                atoms += statement.atoms()
                self.declarations[statement] += 1
            elif isinstance(statement, Case):
                atoms += (part.atom for part in statement.statements if isinstance(part, Fact))
            elif isinstance(statement, VariableDeclaration):
                atoms.append(Atom(statement.name))
        atoms = [atom for atom in atoms if atom.predicate != HAS_VALUE]
        self.signatures = Counter([(predicate, len(args)) for predicate, args in atoms])
        self.individuals = Counter([arg for _, args in atoms for arg in args if type(arg) is str])

    @property
    def predicates(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for (predicate, _), count in self.signatures.items():
            counts[predicate] += count
        return counts
