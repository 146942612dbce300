"""Turning what was typed in a form or a cell into an edit."""

from kbedit.explain.wording import counted
from kbedit.gui.app.session import Session
from kbedit.language import edits
from kbedit.language.document.document import Document, Entry
from kbedit.language.document.renaming import rename
from kbedit.language.entries.index import Role
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import CERTAIN, Fact, Override, Rule, Strength, Trial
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
        raise Refusal(f"line {document.line_of(other)} already has the name {statement.name}")


def add_statement(session: Session, statement: Fact | Rule) -> None:
    """Add it, or switch it on if it is already there and off."""
    document = session.document
    if document.find(statement):
        session.announced.emit(f"{statement} is already there")
        session.choose_statement(statement)
        return
    off = next(iter(document.find(statement, enabled=False)), None)
    edit = edits.switch(document, off, True) if off else edits.add(document, [statement])
    session.edit(edit, f"Add {statement}")
    session.choose_statement(statement)


def change_statement(session: Session, entry: Entry, statement: Fact | Rule) -> None:
    """A new name is also given to the trials and overrides that used the old one."""
    document, old = session.document, entry.statement
    if statement == old or not isinstance(old, Fact | Rule):
        return
    label, one_step, line = f"Edit {statement}", object(), document.line_of(entry)
    if entry.enabled and old.name and statement.name and old.name != statement.name:
        session.edit(rename(document, "rule", old.name, statement.name), label, one_step)
        entry = document.entry_at(line)
    if entry.statement != statement:
        session.edit(edits.replace(document, entry, statement), label, one_step)


def delete_statements(session: Session, entries: list[Entry], noun: str) -> None:
    """Their trials and overrides go too, unless a namesake stays: alone they would be errors."""
    document, doomed = session.document, set(entries)

    def linked(role: Role, name: str) -> list[Entry]:
        return document.linked(role, name) + document.linked(role, name, enabled=False)

    names = {entry.statement.name for entry in entries if isinstance(entry.statement, Fact | Rule)}
    citing = {
        entry
        for name in names
        if name is not None and doomed.issuperset(linked(Role.NAMED, name))
        for entry in linked(Role.CITES, name)
        if isinstance(entry.statement, Trial | Override)
    }
    trials = sum(isinstance(entry.statement, Trial) for entry in citing)
    extras = {"trial": trials, "override": len(citing) - trials}
    parts = [str(entries[0].statement) if len(entries) == 1 else counted(len(entries), noun)]
    parts += [counted(count, kind) for kind, count in extras.items() if count]
    edit = edits.remove(document, sorted(doomed | citing, key=document.line_of))
    session.edit(edit, f"Delete {' and '.join(parts)}")
