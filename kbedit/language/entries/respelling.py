"""Changing names in an entry's text, and nothing else in it."""

from collections.abc import Mapping

from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import is_unlinked_fact
from kbedit.language.parsing.cursor import SymbolKind
from kbedit.language.syntax.lines import replace_spans, without_ending
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.terms import Atom, Term, show_term


def respelled(entry: Entry, kind: SymbolKind, spellings: Mapping[str, Term]) -> str:
    """The new text, without the last line ending."""
    if is_unlinked_fact(entry.statement) and isinstance(fact := entry.statement, Fact):
        # Renaming may touch a great many of these, and this spares parsing each again.
        before, found, after = entry.text.partition(str(fact.atom))
        if found and before in ("", "not "):
            return without_ending(f"{before}{_respelled_atom(fact.atom, kind, spellings)}{after}")
    changes = [
        (token.start, token.end, show_term(spellings[token.value]))
        for mention_kind, token in entry.mentions()
        if mention_kind == kind and token.value in spellings
    ]
    return without_ending(replace_spans(entry.text, changes))


def _respelled_atom(atom: Atom, kind: SymbolKind, spellings: Mapping[str, Term]) -> Atom:
    predicate, args = atom
    if kind == "predicate":
        predicate = str(spellings.get(predicate, predicate))
    elif kind == "individual":
        args = tuple(spellings.get(arg, arg) if isinstance(arg, str) else arg for arg in args)
    return Atom(predicate, args)
