"""Gathering every diagnostic of a base, and finding each problem's place in the text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbedit.collector import collector_paused
from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.checks.errors import errors_in, may_have_errors
from kbedit.language.checks.warnings import warnings_in
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import is_unlinked_fact
from kbedit.language.entries.respelling import with_part
from kbedit.language.parsing.tokens import Token, code_tokens
from kbedit.language.syntax.diagnostics import Diagnostic, Fix, Problem, errors_among
from kbedit.language.syntax.lines import span_in_line


def diagnose(
    base: CheckedBase,
    problems: Iterable[Problem] = (),
    warnings: bool = True,
    among: list[Entry] | None = None,
) -> list[Diagnostic]:
    """In line order. `among` narrows the search for errors to those entries."""
    with collector_paused():
        found = list(_own_diagnostics(base, base.entries if among is None else among))
        if warnings:
            found += [_located(base, entry, problem) for entry, problem in warnings_in(base)]
        else:
            found = errors_among(found)
        # The reasoner may come upon the same error, and word it differently.
        reported = {(each.line, each.column) for each in errors_among(found)}
        for placed in (_placed(base, problem) for problem in problems):
            if placed.severity != "error" or (placed.line, placed.column) not in reported:
                found.append(placed)
    return sorted(dict.fromkeys(found), key=lambda found: (found.line, found.column, found.cause))


def _own_diagnostics(base: CheckedBase, entries: Iterable[Entry]) -> Iterator[Diagnostic]:
    checks_facts = base.has_declarations
    for entry in entries:
        if entry.diagnostic is not None:
            line = base.entries.line_of(entry) + entry.diagnostic.line - 1
            yield replace(entry.diagnostic, line=line)
        if (checks_facts or not is_unlinked_fact(entry.statement)) and may_have_errors(entry, base):
            for problem in errors_in(entry, base):
                yield _located(base, entry, problem)


def _placed(base: CheckedBase, problem: Problem) -> Diagnostic:
    """A problem whose statement is not in the text goes at the top, rather than unreported."""
    sought = problem.within or problem.statement
    if entries := base.enabled.stating(sought):
        exact = [entry for entry in entries if entry.statement == sought]
        return _located(base, min(exact or entries, key=base.entries.line_of), problem)
    return Diagnostic(1, 1, 2, problem.severity, f"in `{problem.statement}`: {problem.cause}")


def _located(base: CheckedBase, entry: Entry, problem: Problem) -> Diagnostic:
    tokens, fixes = entry.tokens_of(problem.statement), problem.fixes
    if problem.within is not None:
        fixes = tuple(
            Fix(fix.title, with_part(entry.text, tokens, fix.replacement)) for fix in fixes
        )
    line, column, end_column = span_in_line(entry.text, *_span(entry, tokens, problem.about))
    line += base.entries.line_of(entry) - 1
    return Diagnostic(
        line, column, end_column, problem.severity, problem.cause, fixes, atom=problem.atom
    )


def _span(entry: Entry, tokens: list[Token], about: str | None) -> tuple[int, int]:
    """Where `about` is, however it was spaced or spelled; failing that, the whole statement."""
    if about and (wanted := [token.value for token in code_tokens(about)]):
        values = [token.value for token in tokens]
        for start, value in enumerate(values):
            if value == wanted[0] and values[start : start + len(wanted)] == wanted:
                return tokens[start].start, tokens[start + len(wanted) - 1].end
    first = tokens[0]
    rest = entry.text[first.start :]
    line_end = first.start + min(len(rest.partition(ending)[0]) for ending in "\r\n")
    return first.start, max(token.end for token in tokens if token.end <= line_end)
