"""Finding a name in the text, finding what defines it, and changing it everywhere."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from kbedit.language.document.document import Document
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import Role, is_unlinked_fact
from kbedit.language.entries.respelling import respelled
from kbedit.language.entries.splicing import Edit, Hunk, Renaming, build_edit
from kbedit.language.parsing.cursor import SymbolKind
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.lines import line_ending, span_in_line
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Rule
from kbedit.language.syntax.terms import HAS_VALUE, show_term

__all__ = ["Symbol", "SymbolKind", "definitions", "rename", "symbol_at", "uses"]


class Symbol(NamedTuple):
    kind: SymbolKind
    name: str


def symbol_at(document: Document, line: int, column: int) -> Symbol | None:
    """The name at a place, or just before it. Both count from 1."""
    if not 1 <= line <= document.line_count:
        return None
    entry = document.entry_at(line)
    own_line = line - document.line_of(entry) + 1
    for kind, token in entry.mentions():
        token_line, start, end = span_in_line(entry.text, token.start, token.end)
        if token_line == own_line and start <= column <= end:
            return Symbol(kind, token.value)
    return None


def uses(document: Document, kind: SymbolKind, name: str) -> Iterator[Entry]:
    """The entries that hold the name, switched-off ones too."""
    shown = show_term(name).strip('"')
    for entry in document:
        statement = entry.statement
        if isinstance(statement, Fact) and is_unlinked_fact(statement):
            predicate, args = statement.atom
            if name == predicate if kind == "predicate" else kind == "individual" and name in args:
                yield entry
        elif (shown in entry.text or not entry.text.isascii()) and any(
            (mention.kind, mention.token.value) == (kind, name) for mention in entry.mentions()
        ):
            yield entry


def definitions(document: Document, kind: SymbolKind, name: str) -> list[Entry]:
    """The statement of that name, or what declares the thing, then what states or concludes it."""
    if kind == "rule":
        return document.linked(Role.NAMED, name) + document.linked(Role.NAMED, name, enabled=False)
    found = [entry for entry in uses(document, kind, name) if _defines(entry, kind, name)]
    return sorted(found, key=lambda entry: not isinstance(entry.statement, Declaration | Score))


def _defines(entry: Entry, kind: SymbolKind, name: str) -> bool:
    match statement := entry.statement:
        case Rule():
            atoms = [literal.atom for literal in statement.conclusions]
        case Score():
            atoms = [statement.head]
        case Case() if (kind, name) != ("individual", statement.name):
            atoms = [part.atom for part in statement.statements if isinstance(part, Fact)]
        case _:
            return isinstance(statement, Fact | VariableDeclaration | Declaration | Case)
    return any(name == a.predicate if kind == "predicate" else name in a.args for a in atoms)


def rename(document: Document, kind: SymbolKind, old: str, new: str) -> Edit:
    """Changes only that name, in every statement; comments and notes stay as they are.

    Giving a predicate or an individual the name of another merges the two. Raises ValueError for
    a name that cannot be used.
    """
    new = unicodedata.normalize("NFC", new)
    if new == old:
        return Edit()
    if not new.strip():
        raise ValueError("a name cannot be empty")
    if kind == "predicate" and new == HAS_VALUE:
        raise ValueError(f'"{HAS_VALUE}" cannot be a predicate')
    if kind == "rule" and (taken := document.named(new)):
        raise ValueError(f"{show_term(new)} is already the name on {document.place_of(taken)}")
    if kind == "individual" and document.case(old) and (taken := document.case(new)):
        raise ValueError(f"{show_term(new)} is already a case on {document.place_of(taken)}")
    hunks = [
        Hunk(
            document.line_of(entry),
            (entry,),
            respelled(entry, kind, {old: new}) + line_ending(entry.text),
        )
        for entry in uses(document, kind, old)
    ]
    edit = build_edit(document.entries, hunks)
    for entry in edit.added:
        if entry.diagnostic is not None and entry.diagnostic.severity == "error":
            raise ValueError(f"after this renaming, {entry.diagnostic.cause}")
    is_merge = any(uses(document, kind, new))
    return Edit(edit.splices, (Renaming(kind, old, new, is_merge),)) if edit else edit
