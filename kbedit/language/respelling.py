"""Changing names in an entry's text, and nothing else in it."""

from collections.abc import Mapping

from kbedit.language.cursor import SymbolKind
from kbedit.language.entries import Entry
from kbedit.language.lines import replace_spans, without_ending
from kbedit.language.terms import Term, show_term


def respelled(entry: Entry, kind: SymbolKind, spellings: Mapping[str, Term]) -> str:
    """The new text, without the last line ending."""
    changes = [
        (token.start, token.end, show_term(spellings[token.value]))
        for mention_kind, token in entry.mentions()
        if mention_kind == kind and token.value in spellings
    ]
    return without_ending(replace_spans(entry.text, changes))
