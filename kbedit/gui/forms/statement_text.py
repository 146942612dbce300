"""Turning what was typed in a form or a cell into a statement."""

from kbedit.language.document.document import Document, Entry
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule, Strength
from kbedit.language.syntax.terms import show_term

NOUNS = {Fact: "fact", Rule: "rule"}


class Refusal(Exception):
    """Why the text cannot be used, in words for the user."""


def wording_of(statement: Fact | Rule) -> str:
    """The statement without its name and strength."""
    return str(statement.with_name(None).with_strength(CERTAIN))


def read_statement(
    kind: type[Fact] | type[Rule], name: str, wording: str, strength: Strength | str
) -> Fact | Rule:
    """A name or a strength typed along with the wording wins over the separate ones."""
    try:
        statement = parse_statement(wording)
        if not isinstance(statement, kind):
            raise Refusal(f"that is not a {NOUNS[kind]}")
        name = statement.name or name.strip()
        label = f"{show_term(name)}: " if name else ""
        if statement.strength != CERTAIN:
            strength = statement.strength
        whole = parse_statement(f"{label}{wording_of(statement)} {strength}")
    except KBError as error:
        raise Refusal(error.diagnostics[0].cause) from error
    if not isinstance(whole, kind):
        raise Refusal(f"that is not a {NOUNS[kind]}")
    return whole


def check_name(document: Document, statement: Fact | Rule, entry: Entry | None) -> None:
    other = document.named(statement.name) if statement.name else None
    if other and other is not entry:
        raise Refusal(f"{document.place_of(other)} already has the name {statement.name}")
