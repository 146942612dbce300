"""What the base believes about the words at a place in the text."""

from collections.abc import Callable
from functools import partial
from heapq import nsmallest
from textwrap import shorten

from kbedit.explain.wording import short_name, verdict
from kbedit.language.document.document import Document
from kbedit.language.document.renaming import symbol_at
from kbedit.language.entries.index import Role
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.parsing.tokens import Kind, code_tokens
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.lines import span_in_line
from kbedit.language.syntax.statements import Case, Fact, Rule
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.cases import opened

_ATOMS_LISTED = 6
_LINES_SHOWN, _LONGEST_LINE = 12, 300


def atom_at(document: Document, line: int, column: int) -> Atom | None:
    if line > document.line_count:
        return None
    entry = document.entry_at(line)
    code, place = entry.code, (line - document.line_of(entry) + 1, column)
    starts = [
        token.start
        for kind, token in entry.mentions()
        if kind == "predicate" and span_in_line(code, token.start, token.end)[:2] <= place
    ]
    if not starts:
        return None
    rest = code[starts[-1] :]
    tokens = code_tokens(rest)
    symbols = [token.value if token.kind is Kind.SYMBOL else "" for token in tokens]
    length = 1
    if symbols[1:2] == ["("]:
        length = symbols.index(")") + 1
    elif symbols[1:2] in (["="], ["!="]):
        length = 3
    end = tokens[:length][-1].end
    if place > span_in_line(code, starts[-1] + end, starts[-1] + end)[:2]:
        return None
    try:
        return parse_literal(rest[:end]).atom
    except KBError:
        return None


def question_at(document: Document, line: int, column: int) -> Callable[[Reasoner], str] | None:
    """A question for the reasoner whose answer describes the atom or the named rule there."""
    symbol = symbol_at(document, line, column)
    if symbol and symbol.kind == "rule":
        entry = document.named(symbol.name)
        if entry and entry.enabled and isinstance(entry.statement, Fact | Rule):
            return partial(_describe_statement, entry.statement, document.note(entry))
        return None
    beliefs = _beliefs_at(document, line, column)
    if not (symbol and symbol.kind == "predicate" and (said := _declared(document, symbol.name))):
        return beliefs
    if beliefs is None or document.linked(Role.SCORES, symbol.name):
        return lambda _: said
    return lambda reasoner: f"{said}\n{beliefs(reasoner)}"


def _declared(document: Document, name: str) -> str:
    """The declaration or the score, as it could be written."""
    entries = document.linked(Role.DESCRIBES, name) + document.linked(Role.SCORES, name)
    lines = [line for entry in entries for line in str(entry.statement).split("\n")]
    shown = [shorten(line, _LONGEST_LINE, placeholder=" …") for line in lines[:_LINES_SHOWN]]
    return "\n".join(shown + ["…"] * (len(lines) > len(shown)))


def _beliefs_at(document: Document, line: int, column: int) -> Callable[[Reasoner], str] | None:
    atom = atom_at(document, line, column)
    if atom and isinstance(case := document.entry_at(line).statement, Case):
        return lambda reasoner: _describe_atom(atom, reasoner.branch(opened(case).statements))
    return None if atom is None else partial(_describe_atom, atom)


def _describe_statement(statement: Fact | Rule, note: str | None, reasoner: Reasoner) -> str:
    standing = reasoner.standing(statement)
    trials = f", with {standing.counts}" if standing.counts.trials else ""
    said = f"{short_name(statement)} is {standing.kind}{trials}: {standing.range}."
    return f"{said}\n{note}" if note else said


def _describe_atom(atom: Atom, reasoner: Reasoner) -> str:
    atoms = reasoner.matching(atom) if atom.variables() else [atom]
    listed = nsmallest(_ATOMS_LISTED, atoms, key=Atom.sort_key)
    lines = [verdict(each, reasoner.belief(each)) for each in listed]
    if len(atoms) > len(listed):
        lines.append(f"And {len(atoms) - len(listed):,} more.")
    return "\n".join(lines) or f"Nothing bears on {atom}."
