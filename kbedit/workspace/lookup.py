"""Finding the statement that a user means by some text or a name."""

from kbedit.language.document.document import Document, Entry
from kbedit.language.entries.index import Role
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.parsing.plain_facts import PlainFacts
from kbedit.language.syntax.diagnostics import KBError, refusal
from kbedit.language.syntax.statements import Fact, Rule, Statement


def entries_meant(document: Document, text: str) -> list[Entry]:
    """Text comes first: a named rule can also be given in full, but a bare fact cannot.

    Raises KBError if there is none.
    """
    named = document.linked(Role.NAMED, text)
    try:
        plain = PlainFacts().read(text) if text.isprintable() else None
        statement = plain or parse_statement(text)
    except KBError:
        if named:
            return named
        raise
    if entries := document.find(statement) or named or _named_copy(document, statement):
        return entries
    similar = (each for each in document.statements() if _look_alike(each, statement))
    hint = next((f"; did you mean `{each}`?" for each in similar), "")
    raise refusal(f"nothing in the base is written or named `{text}`{hint}", len(text))


def _named_copy(document: Document, statement: Statement) -> list[Entry]:
    """Logging a trial names a statement, and its old text should still find it."""
    if not isinstance(statement, Fact | Rule) or statement.name is not None:
        return []
    named = (each for each in document.statements() if isinstance(each, Fact | Rule))
    copies = [
        entries
        for name in {each.name for each in named if each.strength == statement.strength}
        if name is not None and (entries := document.find(statement.with_name(name)))
    ]
    return copies[0] if len(copies) == 1 else []


def _look_alike(one: Statement, other: Statement) -> bool:
    """Whether two facts or rules differ at most in name, strength or exceptions."""
    if isinstance(one, Rule) and isinstance(other, Rule):
        return (one.premises, one.conclusions) == (other.premises, other.conclusions)
    return isinstance(one, Fact) and isinstance(other, Fact) and one.atom == other.atom
