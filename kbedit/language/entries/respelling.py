"""Changing names in an entry's text, and nothing else in it."""

from collections.abc import Mapping

from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import is_unlinked_fact
from kbedit.language.parsing.cursor import SymbolKind
from kbedit.language.parsing.tokens import Token
from kbedit.language.syntax.lines import replace_spans, span_in_line, split_lines, without_ending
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


def with_part(text: str, tokens: list[Token], new: str) -> str:
    """The text with `new` for one statement of its case. A line that this empties is removed."""
    start = tokens[0].start
    lines = split_lines(replace_spans(text, [(start, tokens[-1].end, new)]))
    if not new:
        number, column, _ = span_in_line(text, start, start)
        head, rest = lines[number - 1][: column - 1], lines[number - 1][column - 1 :]
        line = head + rest.removeprefix(".").lstrip(" ").removeprefix(";")
        lines[number - 1] = line if line.strip() else ""
    return without_ending("".join(lines))


def _respelled_atom(atom: Atom, kind: SymbolKind, spellings: Mapping[str, Term]) -> Atom:
    predicate, args = atom
    if kind == "predicate":
        predicate = str(spellings.get(predicate, predicate))
    elif kind == "individual":
        args = tuple(spellings.get(arg, arg) if isinstance(arg, str) else arg for arg in args)
    return Atom(predicate, args)
