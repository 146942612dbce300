"""What a statement of any kind holds."""

from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import (
    Case,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
    ExpectTag,
    Fact,
    Rule,
    Statement,
)
from kbedit.language.syntax.terms import Atom


def parts_of(statement: Statement) -> tuple[Statement, ...]:
    """The statements inside a case, or else the statement itself."""
    return statement.statements if isinstance(statement, Case) else (statement,)


def atoms_of(statement: Statement) -> list[Atom]:
    """Leaving out those of a probability model's own statements."""
    match statement:
        case Fact() | Rule() | Score() | Declaration():
            return statement.atoms()
        case ExpectRange() | ExpectTag():
            return [statement.literal.atom]
        case ExpectBest() | ExpectContradiction():
            return [statement.atom]
        case Case():
            return [atom for part in statement.statements for atom in atoms_of(part)]
    return []
