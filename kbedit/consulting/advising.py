"""Advice on each row of a sheet, as Consult would give it, a block of rows at a time."""

import gc
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from kbedit.belief.advice import NO, UNDECIDED, advice_on, is_spoken_for
from kbedit.belief.ranges import Range, without_dust
from kbedit.collector import collector_paused
from kbedit.consulting.adviser import Adviser
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.sheet import InputColumn, Sheet, SheetReader, TypedRow
from kbedit.consulting.view import CaseView
from kbedit.explain.text.opening import Notes
from kbedit.explain.wording import counted
from kbedit.files.disk import write_atomically
from kbedit.formats.grid import TypedNumber, clean, warning
from kbedit.formats.sheet_export import write_csv, write_json, write_workbook
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.statements import Setting, Statement
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.many_cases.columns import (
    REFUSED,
    Distinctions,
    ManyBeliefs,
    Stated,
)
from kbedit.reasoning.many_cases.solver import ManyCases
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.reading.header import distinct
from kbedit.tables.reading.options import TableOptions, options_from
from kbedit.workspace.workspace import Workspace

STAGE = "Advising"
_CELLS_AT_ONCE = 600_000
_ROWS_WITH_REASONS = 2_000  # at once
_CASES_FOR_ONE_REASONER = 1_000
_FEWEST_FOR_ARRAYS = 30  # kinds of row; fewer take less time one by one
_CLEAR_LEAD = 1e-9  # values that are closer than this may tie, which the view alone decides
_PROBLEMS_KEPT = 10

Added = list[Any]  # the cells that a row gains
Rows = list[list[Any]]


class Advising:
    """Raises KBError if no column of the sheet answers an input."""

    def __init__(
        self,
        reasoner: Reasoner,
        statements: Sequence[Statement],
        notes: Notes,
        sheet: Sheet,
        options: TableOptions,
        is_brief: bool = False,
    ) -> None:
        self.sheet, self._notes, self._is_brief = sheet, notes, is_brief
        self._adviser, self._progress = Adviser(reasoner), reasoner.progress
        self._known = {each.cause for each in reasoner.problems()}
        self._statements: list[Statement] = [s for s in statements if not isinstance(s, Setting)]
        self._statements += (Setting(*each) for each in asdict(reasoner.settings).items())
        questionnaire = self._adviser.questionnaire
        self.reader = SheetReader(questionnaire, statements, sheet, options)
        self.goals = list(dict.fromkeys([*questionnaire.goals, *questionnaire.vocabulary.scores]))
        self._parts = ("advice", "low", "high", "why")[: 4 - is_brief]
        added = [f"{goal.name}_{part}" for goal in self.goals for part in self._parts]
        added += ("open_questions", "problem")[is_brief:]
        titles = [*map(clean, sheet.titles), *added]
        self.keys = distinct(each or f"column{n}" for n, each in enumerate(titles, start=1))
        self.added = self.keys[len(sheet.titles) :]
        self.titles = [*sheet.titles, *self.added]
        self._renamed = [(a, b) for a, b in zip(added, self.added, strict=True) if a != b]
        self._consultations = count(1)
        self._last: TypedRow | None = None
        self.row_count = self.problem_count = 0
        self.first_problems: list[tuple[int, str]] = []  # each with its line

    @property
    def warnings(self) -> list[Diagnostic]:
        found = [*self.sheet.warnings, *self.reader.warnings]
        if self._last and self.sheet.titles:
            found += self.sheet.doubts_about_last(self._last)
        for old, new in self._renamed[:1]:
            cause = f"the sheet has a column {old} already, so the new one is called {new}"
            found.append(warning(self.sheet.path, self.sheet.header_line, cause))
        return found

    def blocks(self, most: int | None = None) -> Iterator[Rows]:
        """Yield all the rows, or the first `most`, each as it was typed and with what it gains."""
        rows, width = islice(self.sheet.rows(), most), len(self.sheet.titles)
        at_once = _CELLS_AT_ONCE // (width + 5) + 1 if self._is_brief else _ROWS_WITH_REASONS
        while first := next(rows, None):
            with collector_paused():  # until the block has been used, and most of it freed
                yield self._advised([first, *islice(rows, at_once - 1)])

    @property
    def summary(self) -> str:
        faulty = f"; {self.problem_count:,} with a problem" * bool(self.problem_count)
        return f"{counted(self.row_count, 'row')}{faulty}."

    def save(self, path: Path) -> None:
        """Write the kind of file that the name says, whole or not at all."""
        write_atomically(path, lambda file: self.write(file, path.suffix.lower(), path))

    def write(self, file: BinaryIO, suffix: str, path: Path | None) -> None:
        rows = self.blocks()
        if suffix == ".json":
            write_json(file, self.keys, rows)
        elif path and suffix == ".xlsx":
            write_workbook(file, path, chain([[self.titles]], rows))
        else:
            # Without the byte-order mark, Excel reads UTF-8 in the system's code page.
            file.write(BOM_UTF8 if path else b"")
            separator = "\t" if suffix == ".tsv" else self.sheet.separator or ","
            separator = "," if (suffix, separator) == (".csv", "\t") else separator
            mark = (self.reader.decimal_mark() or ",") if separator == ";" else "."
            write_csv(file, chain([[self.titles]], rows), separator, mark)

    def _advised(self, block: list[TypedRow]) -> Rows:
        lines, typed = zip(*block, strict=True)

        def tick(share: float) -> None:
            self._progress(STAGE, lines[int(share * len(lines))], self.sheet.last_line)

        tick(0)
        added = (self._briefly if self._is_brief else self._singly)(typed, tick)
        problems = [(line, each[-1]) for line, each in zip(lines, added, strict=True) if each[-1]]
        self.first_problems = [*self.first_problems, *problems][:_PROBLEMS_KEPT]
        self.row_count += len(lines)
        self.problem_count += len(problems)
        self._last, width = block[-1], len(self.sheet.titles)
        even = (row if len(row) == width else row[:width] for row in typed)
        return list(map(list.__add__, even, added))

    def _singly(self, rows: Sequence[list[str]], tick: Callable[[float], None]) -> list[Added]:
        """Consult the base on each row, but only once on the same answers."""
        known: dict[Hashable, Added] = {}
        found = []
        for done, row in enumerate(rows):
            tick(done / len(rows))
            consultation, faults = self.reader.read(row)
            if not faults and consultation not in known:
                known[consultation] = self._consulted(consultation)
            found.append(self._refused("; ".join(faults)) if faults else known[consultation])
        return found

    def _consulted(self, consultation: Consultation) -> Added:
        if next(self._consultations) % _CASES_FOR_ONE_REASONER == 0:
            # A reasoner keeps something of each value that it has met, so memory would grow.
            self._adviser = Adviser(Reasoner(self._statements, progress=self._progress))
            gc.collect()
        view = self._adviser.view(consultation)
        if cause := self._fault(view):
            return self._refused(cause)
        if not self._is_brief:
            view = self._adviser.with_questions(view, (), self._notes)
            view = self._adviser.with_reasons(view, self._notes)
        vocabulary, size = self._adviser.questionnaire.vocabulary, len(self._parts)
        cells = [c for goal in self.goals for c in verdict_cells(view, goal, vocabulary)[:size]]
        questions = [] if self._is_brief else ["; ".join(each.name for each in view.questions)]
        return [*cells, *questions, "; ".join(w for w in view.warnings if w not in self._known)]

    def _fault(self, view: CaseView) -> str | None:
        """Return the cause of an error or a contradiction that the case brings."""
        reasoner = self._adviser.reasoner(view.consultation)
        for each in reasoner.problems():
            clashes = each.atom and reasoner.belief(each.atom).status == "contradiction"
            if (clashes or each.severity == "error") and each.cause not in self._known:
                return each.cause
        clashing = (each for each in view.results if each.belief.status == "contradiction")
        return next((f"{each.atom} is a contradiction" for each in clashing), None)

    def _refused(self, cause: str) -> Added:
        return [None] * (len(self.added) - 1) + [cause]

    def _briefly(self, rows: Sequence[list[str]], tick: Callable[[float], None]) -> list[Added]:
        """Work out once what rows have in common, since no reasons will name their values."""
        width, columns = len(self.sheet.titles), []
        is_sound = np.fromiter(map(len, rows), np.intp, len(rows)) == width
        for column in self.reader.inputs:
            columns.append(self._stated(column, map(column.cell, rows)))
            is_sound &= columns[-1].codes != REFUSED
        found: list[Any] = [None] * len(rows)
        if len(sound := np.flatnonzero(is_sound)):
            columns = [each.of(sound) for each in columns]
            firsts, kinds = self._distinctions.grouped(columns, len(sound))

            def consult(some: Any) -> list[Added]:
                return self._singly([rows[row] for row in sound[firsts[some]]], tick)

            of_kind = self._by_arrays([each.of(firsts) for each in columns], len(firsts), consult)
            left = [kind for kind, each in enumerate(of_kind) if each is None]
            for kind, each in zip(left, consult(left), strict=True):
                of_kind[kind] = None if each[-1] else each  # a problem names the row's own values
            for row, kind in zip(sound.tolist(), kinds.tolist(), strict=True):
                found[row] = of_kind[kind]
        left = [row for row, each in enumerate(found) if each is None]
        for row, each in zip(left, self._singly([rows[row] for row in left], tick), strict=True):
            found[row] = each
        return found

    def _stated(self, column: InputColumn, cells: Iterable[str]) -> Stated:
        """Read each cell once. Values that no test tells apart are stated by one of them."""
        name, domain = column.predicate.name, column.predicate.domain
        cell_of = self._distinctions.cell_finder(name)
        keys: Iterable[Any] = cells
        value_of: Callable[[Any], Any] = column.value
        if self.sheet.separator is None:  # a number is not the text that is spelled like it
            keys, value_of = [(cell, type(cell)) for cell in cells], lambda k: column.value(k[0])

        def kind(key: object) -> Hashable:
            value = value_of(key)
            return cell_of(value), type(value) in (int, float) and domain and domain.allows(value)

        return Stated.read(name, keys, kind, lambda key: column.answer(value_of(key)).findings)

    @cached_property
    def _distinctions(self) -> Distinctions:
        return Distinctions(self._statements, [each.predicate.name for each in self.reader.inputs])

    @cached_property
    def _many_cases(self) -> ManyCases:
        return ManyCases(self._statements, self.reader.subject, self._progress)

    def _by_arrays(
        self, columns: Sequence[Stated], cases: int, consult: Callable[[Any], list[Added]]
    ) -> list[Added | None]:
        """Return what each case gains, or None for one that must be consulted on by itself."""
        if cases < _FEWEST_FOR_ARRAYS:
            return [None] * cases
        many, is_solved, size = self._many_cases, np.ones(cases, bool), len(self._parts)
        cells: list[Any] = [None] * (size * len(self.goals))
        for place, goal in enumerate(self.goals):
            if goal.name not in many.on_top:
                pattern = self._adviser.questionnaire.pattern(goal, self.reader.subject)
                if not (found := many.beliefs(pattern, columns, cases, only_best=True)):
                    return [None] * cases
                *cells[size * place : size * (place + 1)], is_clear = _verdicts(found)
                is_solved &= is_clear
        if many.on_top:
            if not (groups := many.kinds_on_top(columns, cases)):
                return [None] * cases
            *given, problems = np.array(consult(groups[0]), object)[groups[1]].T
            cells = [own or other for own, other in zip(cells, given, strict=True)]
            is_solved &= problems == ""
        rows = map(list, zip(*cells, [""] * cases, strict=True))
        return [
            row if solved else None for row, solved in zip(rows, is_solved.tolist(), strict=True)
        ]


def verdict_cells(view: CaseView, goal: Predicate, vocabulary: Vocabulary) -> Added:
    """Return the advice, the low, the high and the reasons. For a score, these are totals."""
    subject = (view.consultation.subject,)
    for score in view.scores:
        if score.totals and score.atom.predicate == goal.name:
            least, greatest = score.totals
            total = _as_cell(least) if least == greatest else UNDECIDED
            return [total, least, greatest, score.why]
    own = [
        each
        for each in view.goals
        if vocabulary.of(each.topic) == goal
        and (not goal.subjects or each.topic.args[:1] == subject)
    ]
    if not own:
        ends = [None, None] if goal.kind == "score" else [0.0, 1.0]
        return [UNDECIDED, *ends, "Nothing bears on it."]
    advice, best = own[0].advice, own[0].best
    if own[0].name != goal.name:  # it has further arguments, and may hold of several
        own = [each for each in own if each.advice not in (NO, UNDECIDED)] or own
        if own[0].advice in (NO, UNDECIDED):
            advice = UNDECIDED
        else:
            atoms = ((each.best or each.results[0]).atom for each in own)
            advice = "; ".join(", ".join(map(str, a.args[bool(goal.subjects) :])) for a in atoms)
    elif best:
        advice = _as_cell(best.atom.args[-1])
    return [advice, *map(without_dust, own[0].belief.range), " ".join(each.why for each in own)]


def _as_cell(value: object) -> str:
    """A number is marked, so that it is written as the sheet writes numbers."""
    return value if isinstance(value, str) else TypedNumber(value)


def _verdicts(found: ManyBeliefs) -> tuple[list[str], list[float], list[float], Any]:
    """Return each case's advice, low and high, and flag the cases for which they hold."""
    best = found.middles.argmax(axis=0), np.arange(len(found.is_solved))
    span = Range(found.lows[best], found.highs[best])
    is_clear = (found.middles > found.middles[best] - _CLEAR_LEAD).sum(axis=0) == 1
    advice: Any
    if found.frame is YES_NO:
        advice = advice_on(span, np)
    else:
        values = np.array([*map(_as_cell, found.frame)], object)
        advice = np.where(is_spoken_for(span), values[best[0]], UNDECIDED)
    lows, highs = ([*map(without_dust, end)] for end in np.array(span).tolist())
    return advice.tolist(), lows, highs, found.is_solved & is_clear


def advised(workspace: Workspace, cases: Any, is_brief: bool, keywords: Mapping[str, Any]) -> Any:
    """Serve a caller in Python, who is told of doubts about the table by warnings."""
    reasoner, options, records = workspace.reasoner, options_from(keywords), None
    is_frame = hasattr(cases, "to_dict")
    if isinstance(cases, str | PathLike):
        sheet = Sheet.open(Path(cases), options, reasoner.progress)
    else:
        given = cases.astype(object).where(cases.notna(), None) if is_frame else cases
        records = given.to_dict("records") if is_frame else list(given)
        if not all(isinstance(each, Mapping) for each in records):
            raise TypeError("cases are a path, a data frame, or a dict for each case in a list")
        sheet = Sheet.of(records)
    notes = workspace.document.notes()
    advising = Advising(reasoner, workspace.statements, notes, sheet, options, is_brief)
    rows = [row for block in advising.blocks() for row in block]
    for doubt in advising.warnings:
        warnings.warn(str(doubt), stacklevel=3)
    if records is None:
        return [dict(zip(advising.keys, row, strict=True)) for row in rows]
    added = list(enumerate(advising.added, start=len(sheet.titles)))
    if is_frame:
        return cases.assign(**{key: [row[place] for row in rows] for place, key in added})
    pairs = zip(records, rows, strict=True)
    return [{**own, **{key: row[place] for place, key in added}} for own, row in pairs]
