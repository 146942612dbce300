"""Reads a table of chances as people keep it: either way round, in counts or in percentages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.explain.wording import counted, per_cent
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.naming import unused_name
from kbedit.language.syntax.statements import Strength
from kbedit.workspace.grids.blocks import Block, check_names, turned
from kbedit.workspace.grids.chances import IN_GENERAL, ChanceGrid
from kbedit.workspace.grids.conclusions import Conclusions
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.grid import Grid, Key, Marks, Part
from kbedit.workspace.grids.lexicon import SUBJECTS, commonest_domain, known_value
from kbedit.workspace.grids.shares import HALF_A_POINT, around
from kbedit.workspace.grids.typed import BareNumber, Refusal, Typed, as_typed, folded, read_figure

_TOTALS = re.compile(r"n|totals?( \(?n\)?)?|(all |total |number of |no\. of )?(cases|patients)")
_PRIOR_WORDS = f"prevalence|prior|base rate|pre-?test|how common|{IN_GENERAL.lower()}"
_PRIORS = re.compile(rf"({_PRIOR_WORDS})( probability)?s?\W*")
_SIGNS = re.compile(r"(signs?|symptoms?|findings?|features?|tests?|evidence)\b.*")
_SIZE = re.compile(r"\s*[(,]?\s*\bn\s*=\s*(\d[\d,. ]*?)\s*\)?$", re.IGNORECASE)
_PER_CENT = re.compile(r"[\s,]*\(?%\)?$")


class Interpretation(NamedTuple):
    """What the user has said of a table that could be read in two ways."""

    is_turned: bool = False  # the values are not on the side where they seem to be
    are_percentages: bool = False  # of numbers that stand alone
    is_from_cause: bool | None = None


class Ambiguity(Refusal):
    def __init__(self, question: str, answers: dict[str, Interpretation]) -> None:
        super().__init__(question)
        self.answers = answers


def spelt_as_shares(block: Block) -> Block:
    """Where 0.8 shows that the numbers are shares of one, 1 is all and no count."""
    numbers = [each.number for each in _plain(cell for line in block for cell in line)]
    if not (any(0 < each < 1 for each in numbers) and max(numbers) <= 1):
        return block
    return [[_spelt(each, "[{number}]") for each in line] for line in block]


def values_named(grid: Grid, line: Sequence[Typed]) -> int:
    """Return how many cells, past the corner, name values of the grid's conclusion."""
    return sum(known_value(grid.predicate, _bare(each.text)) is not None for each in line[1:])


def paste_chances(
    draft: GridEdit, base: Conclusions, shown: Grid | None, table: Block, reading: Interpretation
) -> Grid:
    """The table goes to the conclusion that it names or has the values of, or to an empty one."""
    named = draft.lexicon.find(_bare(table[0][0].text))
    is_conclusion = named and (named.name in base.titles or named.purpose != "input")
    predicate = named if is_conclusion else shown and shown.predicate
    grid = base.grid(predicate, ChanceGrid) if predicate else None
    if _has_values_down(table, grid) != reading.is_turned:
        table = turned(table)
    if grid and predicate is not named:
        own, is_empty = grid.predicate, grid.predicate.name not in base.rules
        is_alike = 2 * values_named(grid, table[0]) >= len(table[0]) - 1
        fits = (
            (is_alike or is_empty)
            if own.has_value
            else is_alike and (is_empty or not _title_in(table[0][0]))
        )
        grid = grid if fits else None
    return _ChanceTable(draft, table, reading).write(base, grid)


def _has_values_down(table: Block, grid: Grid | None) -> bool:
    """Compare the clues for each way round, of which the earlier outweigh the later.

    The values are two or more, and may be known already. Prevalences lie across them, and their
    headings may give sizes. The corner may head the signs. Counts for one value share a total.
    There are more signs than values, and totals go beneath.
    """

    def clues(own: Block) -> tuple[int, ...]:
        top, side = own[0][1:], [line[0] for line in own[1:]]
        columns = [[each.figure for each in column[1:]] for column in turned(own)[1:]]
        totals = [[f.counts[1] for f in c if isinstance(f, Strength) and f.counts] for c in columns]
        are_whole = all(_is_whole(line[1:]) for line in own[1:])
        return (
            sum(not (_TOTALS.fullmatch(t.folded) or _PRIORS.fullmatch(t.folded)) for t in top) > 1,
            values_named(grid, own[0]) if grid else 0,
            any(_PRIORS.fullmatch(each.folded) for each in side),
            any(_SIZE.search(_PER_CENT.sub("", each.text)) for each in top),
            own is table and bool(_SIGNS.fullmatch(own[0][0].folded)),
            all(len(set(each)) == 1 for each in totals)
            or (are_whole and _have_own_totals(own[1:])),
            sum(not _TOTALS.fullmatch(each.folded) for each in side),
            any(_TOTALS.fullmatch(each.folded) for each in side),
        )

    return clues(turned(table)) > clues(table)


class _ChanceTable:
    """A table with the values across its top, and the signs down its side."""

    def __init__(self, draft: GridEdit, table: Block, reading: Interpretation) -> None:
        self._draft, self._reading = draft, reading
        first, *others = turned(table)
        table = turned([first, *(c for c in others if not _TOTALS.fullmatch(c[0].folded))])
        self._corner, *self._heads = table[0]
        self._lines = [
            [label, *map(_named, cells, [label] * len(cells), self._heads)]
            for label, *cells in table[1:]
            if not all(each.is_blank for each in cells)  # or else it heads a group of rows
        ]
        if not (self._lines and self._heads):
            raise Refusal("the table has no figures")
        check_names(self._heads)
        check_names(line[0] for line in self._lines)
        for each in (cell for line in self._lines for cell in line[1:] if not cell.is_blank):
            with each.reading() as text:
                read_figure(text)
        totals, self._priors = self._take(_TOTALS), self._take(_PRIORS)
        self._sizes = [self._size(place, totals) for place in range(1, len(table[0]))]

    def write(self, base: Conclusions, grid: ChanceGrid | None) -> Grid:
        draft = self._draft
        grid = grid or self._new_grid(base)
        lines, values = self._explicit(), [self._value(grid, each) for each in self._heads]
        known = {folded(row.cell(Part.TEST).source): row for row in (*grid.classes, *grid.signs)}
        fresh = [line for line in lines if line[0].folded not in known]
        is_from_cause = bool(fresh) and self._is_from_cause(grid, fresh)
        if self._priors:
            self._write_priors(grid, values)
        elif is_from_cause and not grid.general.rules:
            self._assume_priors(grid, values)
        elif not grid.general.rules:
            draft.notes.append(
                f"Fill in “{IN_GENERAL}”, so that the signs can be weighed together."
            )
        if is_from_cause:
            self._declare_attributes(grid, fresh)
        labels = {f"no {line[0].folded}" for line in lines}  # each must follow its opposite
        for label, *cells in sorted(lines, key=lambda line: line[0].folded in labels):
            texts = dict(zip(values, cells, strict=True))
            if row := known.get(label.folded):
                row.write(draft, texts)
            else:
                row = grid.new_sign if is_from_cause else grid.new_class
                row.write(draft, {Part.TEST: label, **texts})
        sizes = f"{counted(len(values), 'value')} of {grid.title} and {counted(len(lines), 'sign')}"
        draft.notes.insert(0, f"Read {sizes}.")
        if is_from_cause and any(each.is_blank for line in fresh for each in line):
            draft.notes.append("A blank cell counts as the average of its row, not as 0%.")
        return grid

    def _take(self, pattern: re.Pattern[str]) -> list[Typed]:
        """Remove the first row whose label fits, and return it."""
        places = (at for at, line in enumerate(self._lines) if pattern.fullmatch(line[0].folded))
        return [] if (place := next(places, None)) is None else self._lines.pop(place)

    def _size(self, place: int, totals: Sequence[Typed]) -> int | None:
        """Return a column's number of cases, if a total, its heading or its counts tell."""
        head = self._heads[place - 1]
        found = _SIZE.search(_PER_CENT.sub("", head.text))
        told = totals[place] if totals else head._replace(text=found[1] if found else "")
        if isinstance(figure := told.figure, BareNumber) and figure.whole:
            return figure.whole
        if not told.is_blank:
            raise told.refusal(f"“{told.text}” is no number of cases")
        figures = (line[place].figure for line in self._lines)
        seen = Counter(f.counts.trials for f in figures if isinstance(f, Strength) and f.counts)
        return max(seen, key=seen.__getitem__, default=None)

    def _explicit(self) -> Block:
        """Return the rows, with each number that stands alone spelt as a count or a percentage."""
        titles = "".join(each.text for each in (self._corner, *self._heads))
        is_marked = "%" in titles or self._reading.are_percentages
        lines = self._lines if is_marked else spelt_as_shares(self._lines)
        cells = [each for line in lines for each in line[1:]]
        are_whole = all(each.whole is not None for each in _plain(cells))
        has_percentages = any(each.text.endswith("%") for each in cells)

        def spelt(typed: Typed, size: int | None) -> Typed:
            if not isinstance(figure := typed.figure, BareNumber):
                return typed
            if size and (figure.share or (are_whole and not is_marked and not has_percentages)):
                return _spelt(typed, f"{{whole}} of {size}")
            if figure.share:
                return typed._replace(text=as_typed(figure.share))
            if are_whole and figure.number and not (is_marked or (has_percentages and not size)):
                raise self._counts_or_percentages(typed, cells)
            return _spelt(typed, "{number}%")

        explicit = [[label, *map(spelt, own, self._sizes)] for label, *own in lines]
        pairs = zip(cells, (each for line in explicit for each in line[1:]), strict=True)
        if guess := next((p for p in pairs if p[0] != p[1] and p[0].text != "0"), None):
            self._draft.notes.append(f"{guess[0].text} was read as {guess[1].text}, and so on.")
        return explicit

    def _counts_or_percentages(self, typed: Typed, cells: Sequence[Typed]) -> Ambiguity:
        question = (
            f"{typed.place}: {typed.text} could be a count or a percentage. Write counts as "
            f"“{typed.text} of 200”, or under them all put a row “Total”."
        )
        answers = {"They are percentages": self._reading._replace(are_percentages=True)}
        return Ambiguity(question, answers if max(_plain(cells)).number <= 100 else {})

    def _new_grid(self, base: Conclusions) -> ChanceGrid:
        lexicon, title = self._draft.lexicon, _title_in(self._corner) or "Diagnosis"
        title = unused_name(title, lambda each: bool(lexicon.find(each))).replace("_", " ")
        has_values = commonest_domain(_bare(each.text) for each in self._heads)
        goal = lexicon.declare("goal", title, SUBJECTS, has_values and Choices(is_open=True))
        return ChanceGrid(base, goal, [], Marks())

    def _value(self, grid: ChanceGrid, head: Typed) -> Key:
        with head.reading() as text:
            return self._draft.lexicon.value(grid.predicate, _bare(text))

    def _is_from_cause(self, grid: ChanceGrid, lines: Block) -> bool:
        """Return whether a cell is a share of its column's cases, and not of its row's."""
        if self._reading.is_from_cause is not None:
            return self._reading.is_from_cause
        if bool(grid.signs) != bool(grid.classes):
            return bool(grid.signs)
        if _have_own_totals(lines):
            return False
        if not all(_is_whole(line[1:]) for line in lines):
            return True
        label, *cells = lines[0]
        cell, head = next(p for p in zip(cells, self._heads, strict=True) if not p[0].is_blank)
        answers = {
            f"Of those with {_bare(head.text)}": self._reading._replace(is_from_cause=True),
            f"Of those with {label.text}": self._reading._replace(is_from_cause=False),
        }
        raise Ambiguity(f"{cell.place}: of which cases is this a share?", answers)

    def _declare_attributes(self, grid: ChanceGrid, lines: Block) -> None:
        """Rows "Rash: red" and "Rash: none" are one question if they make up every column."""
        groups = defaultdict(list)
        for label, *cells in lines:
            groups[label.text.partition(":")[0].strip()].append(cells)
        for title, rows in groups.items():
            if rows[1:] and all(map(_is_whole, turned(rows))):
                self._draft.lexicon.input_for(title, ["words"], grid.predicate.subjects)

    def _assume_priors(self, grid: ChanceGrid, values: list[Key]) -> None:
        if all(self._sizes):
            texts = [f"{size} of {sum(filter(None, self._sizes))}" for size in self._sizes]
            note = "The table gave no prevalence, so its numbers of cases stand for that."
        else:
            texts = [str(around(1 / len(values)))] * len(values)
            note = "The table gave no prevalence, so the values start as equally likely."
        self._assume(grid, note)
        cells = [head._replace(text=text) for head, text in zip(self._heads, texts, strict=True)]
        grid.general.write(self._draft, dict(zip(values, cells, strict=True)))

    def _write_priors(self, grid: ChanceGrid, values: list[Key]) -> None:
        """The signs say nothing of cases with none of the values, so those are left out."""
        label, *cells = self._priors
        counts = [each.whole for each in _plain(cells)]
        total, is_marked = sum(filter(None, counts)), "%" in label.text
        are_counts = counts == self._sizes or (None not in counts and total > 100 + len(cells))
        form = f"{{whole}} of {total}" if are_counts and not is_marked else "{number}%"
        cells = cells if is_marked else spelt_as_shares([cells])[0]
        cells = [_spelt(each, form) for each in cells]
        are_all = grid.predicate.has_value and set(values) >= set(grid.table.values)
        is_full = are_all and not any(each.is_blank for each in cells)
        if is_full and 0 < (whole := _sum_of(cells)) < 1 and not _is_whole(cells):
            cells = _scaled_up(cells)
            note = f"The prevalences added up to {per_cent(whole)}, and were scaled up to 100%:"
            self._assume(grid, f"{note} each case is taken to have one of these values.")
        grid.general.write(self._draft, dict(zip(values, cells, strict=True)))

    def _assume(self, grid: ChanceGrid, note: str) -> None:
        self._draft.add_text(f"\n# {note}", grid.last_rule([]))
        self._draft.notes.append(note)


def _scaled_up(cells: Sequence[Typed]) -> list[Typed]:
    """Return the same proportions as shares of their sum. Counts of one total stay counts."""
    counts = [f.counts for each in cells if isinstance(f := each.figure, Strength) and f.counts]
    if len(counts) == len(cells) and len({each.trials for each in counts}) == 1:
        texts = [f"{each.successes} of {sum(s for s, _ in counts)}" for each in counts]
    else:
        texts = [str(around(_sum_of([each]) / _sum_of(cells))) for each in cells]
    return [each._replace(text=text) for each, text in zip(cells, texts, strict=True)]


def _named(cell: Typed, label: Typed, head: Typed) -> Typed:
    return cell._replace(place=f"{cell.place} ({label.text}, {head.text})")


def _bare(heading: str) -> str:
    """Return "Flu" for "Flu (n = 40), %"."""
    return _PER_CENT.sub("", _SIZE.sub("", _PER_CENT.sub("", heading)))


def _title_in(corner: Typed) -> str:
    """Return the conclusion's title, unless the corner heads the signs, or both sides."""
    return (
        ""
        if _SIGNS.fullmatch(corner.folded) or re.search(r"[/\\]", corner.text)
        else _bare(corner.text)
    )


def _plain(cells: Iterable[Typed]) -> list[BareNumber]:
    return [figure for each in cells if isinstance(figure := each.figure, BareNumber)]


def _spelt(typed: Typed, form: str) -> Typed:
    figure = typed.figure
    return (
        typed._replace(text=form.format(**figure._asdict()))
        if isinstance(figure, BareNumber)
        else typed
    )


def _sum_of(cells: Iterable[Typed]) -> float:
    strengths = (figure for each in cells if isinstance(figure := each.figure, Strength))
    return sum(
        stated.middle if stated else counts.successes / max(counts.trials, 1) if counts else 1
        for stated, counts in strengths
    )


def _is_whole(cells: Sequence[Typed]) -> bool:
    return abs(_sum_of(cells) - 1) <= HALF_A_POINT * len(cells) + ROUNDING_SLACK


def _have_own_totals(lines: Block) -> bool:
    """Return whether each row's counts are parts of one total, and rows differ in that total."""
    figures = ([each.figure for each in line[1:]] for line in lines)
    rows = [[f.counts for f in own if isinstance(f, Strength) and f.counts] for own in figures]
    totals = [{trials for _, trials in own} for own in rows]
    are_parts = all(_sum_of(line[1:]) <= 1 + ROUNDING_SLACK for line in lines)
    return are_parts and set(map(len, totals)) == {1} and len(set().union(*totals)) > 1
