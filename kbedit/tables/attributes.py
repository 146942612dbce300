"""A row has one value in each column, so a column of values is an attribute."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kbedit.language.syntax.declarations import Choices, Dates, Declaration, Domain, Numbers
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.tables.cases import CaseTable, Column

MOST_LISTED = 200
_FEW_GRADES = 7  # a column of up to this many numbers, each seen often, is declared as a list
_OFTEN = 10


def undeclared_attributes(statements: Sequence[Statement], table: CaseTable) -> list[Declaration]:
    """Declarations for the columns whose rival values matter: those concluded, or read by `not`.

    Beside an `otherwise` they all matter, since one value rules out the rules for the others.
    """
    vocabulary = Vocabulary(statements)
    has_otherwise = any(isinstance(each, Rule) and each.is_otherwise for each in statements)
    found = []
    for column in table.columns:
        use = vocabulary.usage.uses.get((column.name, 2))
        predicate = vocabulary.named(column.name)
        if column.arity == 1 or use is None or predicate is None or predicate.declaration:
            continue
        if use.is_concluded or use.has_base_rate or use.is_read_negatively or has_otherwise:
            domain = all_values(statements, vocabulary, column)
            purpose = "input" if has_otherwise and not use.is_concluded else predicate.purpose
            found.append(Declaration(purpose, column.name, (Variable("x"),), domain))
    return found


def all_values(statements: Sequence[Statement], vocabulary: Vocabulary, column: Column) -> Choices:
    """Those in the column and those that the base mentions, if no rule can bring others."""
    use = vocabulary.usage.uses.get((column.name, 2))
    values = tuple(dict.fromkeys([*column.values(), *(use.values() if use else ())]))
    if 2 <= len(values) <= MOST_LISTED and not _may_bring_values(statements, column.name):
        return Choices(values)
    return Choices((), is_open=True)


def as_inputs(columns: Iterable[Column], subject: Variable) -> list[Declaration]:
    return [Declaration("input", each.name, (subject,), _domain_of(each)) for each in columns]


def _domain_of(column: Column) -> Domain | None:
    """What the column's cells suggest that its values can be."""
    if column.arity == 1:
        return None
    values = tuple(column.values())
    if all(map(Numbers().allows, values)):
        are_grades = 2 <= len(values) <= min(_FEW_GRADES, len(column.cells) / _OFTEN)
        return Choices(values) if are_grades else Numbers()
    if all(map(Dates().allows, values)):
        return Dates()
    # Where several values were seen only once, the next case may well bring a new one.
    is_open = len(values) < 2 or sum(rows == 1 for rows in Counter(column.cells).values()) > 2
    return Choices(values, is_open) if len(values) <= MOST_LISTED else Choices((), True)


def _may_bring_values(statements: Sequence[Statement], name: str) -> bool:
    return any(
        atom.predicate == name and isinstance(atom.args[-1], Variable)
        for each in statements
        if isinstance(each, Rule)
        for atom, _ in each.conclusions
        if len(atom.args) == 2
    )
