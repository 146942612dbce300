"""The edits that add the trials of outcomes to the counts in a base's text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kbedit.explain.wording import counted
from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.parsing.cursor import is_symbol
from kbedit.language.parsing.tokens import Kind, code_tokens
from kbedit.language.syntax.diagnostics import naming_file, refusal
from kbedit.language.syntax.lines import replace_spans
from kbedit.language.syntax.statements import Case, Counts, Rule, Statement
from kbedit.tables.counting.gains import Gain, case_gains
from kbedit.tables.counting.ledger import Addition, MayOverlap, addition
from kbedit.tables.storing import add_below, store_marks
from kbedit.workspace.cases import kept_cases, subject_of
from kbedit.workspace.learning import table_from
from kbedit.workspace.workspace import Workspace


def store_gains(document: Document, gains: Sequence[Gain]) -> Edit:
    """Each rule keeps its text but for the counts, and a new line goes below its class."""

    def steps() -> Iterator[Edit]:
        for gain in reversed(gains):
            if gain.sibling:
                yield add_below(document, gain.sibling, [gain.new_rule])
        changes: dict[Entry, str | Statement] = {
            entry: _with_counts(entry, gain.counts)
            for gain in gains
            if not gain.sibling
            for entry in document.find(gain.rule)
        }
        yield edits.replace_many(document, changes)

    return edits.as_one(document, steps())


def store_addition(document: Document, found: Addition) -> Edit:
    def steps() -> Iterator[Edit]:
        yield store_gains(document, found.gains)
        yield from store_marks(document, found.marks)

    return edits.as_one(document, steps())


def add_table(base: Workspace, path: Path, all_new: bool, options: Mapping[str, Any]) -> Addition:
    """Read a table and add its outcomes, for a caller in Python. Raises KBError."""
    progress = base.reasoner.progress
    table = table_from(path, options, base.statements, progress, stacklevel=4)
    try:
        with base.placing_errors():
            found = addition(base.statements, table, all_new, progress)
    except ValueError as error:
        remedy = "; name their column with id_column, or pass new=True if none is"
        with naming_file(path):
            raise refusal(f"{error}{remedy * isinstance(error, MayOverlap)}") from None
    base.commit(store_addition(base.document, found))
    return found


def store_case(
    document: Document, case: Case, marked: Collection[Statement]
) -> tuple[Edit, list[Gain]]:
    """Write a case, and give the rules its trials in the place of those that it gave as it was.

    If any move, the `marked` expectations are left out, since they pin the ranges as they were.
    """
    statements = document.statements()
    old = kept_cases(statements).get(case.name)
    gains = case_gains(statements, subject_of(case), case, old)
    if gains:
        case = Case(case.name, tuple(each for each in case.statements if each not in marked))

    def steps() -> Iterator[Edit]:
        yield store_gains(document, gains)
        yield edits.write_case(document, case, marked)

    return edits.as_one(document, steps()), gains


def summary(found: Addition) -> str:
    parts = [
        (found.counted_before, "counted before"),
        (found.waiting, "with no outcome yet"),
    ]
    others = (f"{count:,} {words}" for count, words in parts if count)
    return ", ".join([counted(found.added, "new case"), *others])


def _with_counts(entry: Entry, counts: Counts) -> str:
    assert isinstance(entry.statement, Rule)
    tokens = code_tokens(entry.text)
    if entry.statement.strength.counts:
        *_, successes, trials = (each for each in tokens if each.kind is Kind.NUMBER)
        return replace_spans(entry.text, [(successes.start, trials.end, str(counts))])
    end = max(each.end for each in tokens if is_symbol(each, "]"))
    return replace_spans(entry.text, [(end, end, f" {counts}")])
