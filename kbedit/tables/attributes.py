"""A row has one value in each column, so a column of values is an attribute."""

from collections.abc import Sequence

from kbedit.language.syntax.declarations import Choices, Declaration
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.tables.cases import CaseTable

MOST_LISTED = 200


def undeclared_attributes(statements: Sequence[Statement], table: CaseTable) -> list[Declaration]:
    """Declarations for the columns whose rival values matter: those concluded, or read by `not`.

    The values are those in the column and those that the rules speak of.
    """
    vocabulary = Vocabulary(statements)
    found = []
    for column in table.columns:
        use = vocabulary.usage.uses.get((column.name, 2))
        predicate = vocabulary.named(column.name)
        if column.arity == 1 or use is None or predicate is None or predicate.declaration:
            continue
        if use.is_concluded or use.has_base_rate or use.is_read_negatively:
            values = tuple(dict.fromkeys([*column.values(), *use.values()]))
            is_closed = 2 <= len(values) <= MOST_LISTED and not _may_bring_values(
                statements, column.name
            )
            domain = Choices(values) if is_closed else Choices((), is_open=True)
            found.append(Declaration(predicate.purpose, column.name, (Variable("x"),), domain))
    return found


def _may_bring_values(statements: Sequence[Statement], name: str) -> bool:
    return any(
        atom.predicate == name and isinstance(atom.args[-1], Variable)
        for each in statements
        if isinstance(each, Rule)
        for atom, _ in each.conclusions
        if len(atom.args) == 2
    )
