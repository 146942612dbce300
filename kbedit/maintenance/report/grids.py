"""The grids of the window, cut to the width of a page, with each rule's number and note."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kbedit.explain.graphs.colour_scale import PAPER, blend
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.maintenance.report.knowledge import RuleRow
from kbedit.maintenance.review.findings import Finding
from kbedit.maintenance.review.marks import marks_for
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.conclusions import Conclusions
from kbedit.workspace.grids.decisions import MISSING, ScoreGrid
from kbedit.workspace.grids.grid import Grid, Key, Part, Row

ROWS_IN_A_PART = 150  # paper is laid out a part at a time, and only then can it be cancelled
_MOST_VALUES = 7  # across a page


class PrintedCell(NamedTuple):
    text: str
    counts: str
    colour: str | None
    number: int | None  # of its rule, if the row has several
    is_grey: bool


class PrintedRow(NamedTuple):
    label: str  # across the row if it has no cells, or else its rule's number
    cells: Sequence[PrintedCell] = ()
    depth: int = 0
    number: int | None = None
    notes: Sequence[str] = ()
    remarks: Sequence[str] = ()
    is_written: bool = False


class Section(NamedTuple):
    """A grid, or else the rules that fit none."""

    title: str | None  # only the first of a conclusion has one
    columns: Sequence[tuple[str, int]] = ()  # each heading, and its share of the width
    rows: Sequence[PrintedRow] = ()
    others: Sequence[RuleRow] = ()
    is_score: bool = False
    note: str | None = None


def sections(
    base: Conclusions,
    numbered: Mapping[Rule, RuleRow],
    notes: Mapping[Statement, str],
    reasoner: Reasoner,
    findings: Sequence[Finding],
) -> Iterator[Section]:
    for name, title in base.titles.items():
        reasoner.tick()
        predicate, rules = base.vocabulary.named(name), base.rules.get(name, [])
        marks = marks_for(predicate, rules, reasoner, findings) if predicate else None
        sheet = base.sheet(name, marks)
        grids = (each for each in sheet.grids if each.statements)
        own = [part for grid in grids for part in _parts(grid, numbered, notes)]
        others = [numbered[rule] for rule in sheet.others]
        starts = range(0, len(others), ROWS_IN_A_PART)
        own += (Section(None, others=others[at : at + ROWS_IN_A_PART]) for at in starts)
        yield from (each._replace(title=None if at else title) for at, each in enumerate(own))


def _parts(
    grid: Grid, numbered: Mapping[Rule, RuleRow], notes: Mapping[Statement, str]
) -> Iterator[Section]:
    keys, is_score = list(grid.columns), isinstance(grid, ScoreGrid)
    groups = [keys]
    if isinstance(grid, ChanceGrid):
        starts = range(1, len(keys), _MOST_VALUES)
        groups = [[keys[0], *keys[at : at + _MOST_VALUES]] for at in starts]
    shown = [row for row in grid.rows if row.is_heading or row.shown or row.label == MISSING]
    for own in groups:
        rows = _without_empty([_printed(grid, row, own, numbered) for row in shown])
        columns = _columns([grid.columns[key] for key in own], rows, own[0] is Part.TEST)
        note = notes.get(grid.statements[0]) if is_score else None
        for at in range(0, len(rows), ROWS_IN_A_PART):
            yield Section(None, columns, rows[at : at + ROWS_IN_A_PART], (), is_score, note)


def _without_empty(rows: Sequence[PrintedRow]) -> list[PrintedRow]:
    """A row with nothing in these columns stays only if it heads the row beneath."""
    kept: list[PrintedRow] = []
    for row in reversed(rows):
        is_head = kept and kept[-1].cells and (not row.cells or kept[-1].depth > row.depth)
        if is_head or any(each.text for each in row.cells[1:]):
            kept.append(row)
    return kept[::-1]


def _columns(titles: list[str], rows: list[PrintedRow], has_names: bool) -> list[tuple[str, int]]:
    """Share the width by each column's longest word, so that none is broken. Ticks go last."""
    lines = [[cell.text for cell in row.cells] for row in rows if row.cells]
    if not has_names:
        titles = ["No.", *titles]
        lines = [[row.label, *line] for row, line in zip(rows, lines, strict=True)]
    columns = zip(titles, *lines, strict=True)
    needs = [min(max(map(len, " ".join(each).split())), 14) + 2 for each in columns]
    if has_names:
        needs = [max(24, 80 - 12 * len(needs)), *(max(each, 10) for each in needs[1:])]
    shares = (96 * each // sum(needs) for each in needs)
    return [*zip(titles, shares, strict=True), ("", 4)]


def _printed(
    grid: Grid, row: Row, keys: Sequence[Key], numbered: Mapping[Rule, RuleRow]
) -> PrintedRow:
    """A row of chances numbers each cell, and a decision has one number beside it."""
    if row.is_heading:
        return PrintedRow(row.label)
    cells, has_chances = [row.cell(key) for key in keys], isinstance(grid, ChanceGrid)
    rules = [numbered[rule] for rule in dict.fromkeys(each.rule for each in cells) if rule]
    printed = []
    for place, cell in enumerate(cells):
        is_first = cell.rule not in (each.rule for each in cells[:place])
        number = numbered[cell.rule].number if has_chances and cell.rule and is_first else None
        is_figure = place and (has_chances or keys[place] is Part.STRENGTH)
        counts = cell.source.replace(" of ", "/") if is_figure and " of " in cell.source else ""
        hue = PAPER.evidence_for if cell.pull > 0 else PAPER.evidence_against
        colour = blend(PAPER.base, hue, cell.tint) if cell.pull else None
        printed.append(PrintedCell(cell.text, counts, colour, number, cell.is_grey))
    own = rules[0].number if rules and not has_chances else None
    label = str(own) if row.label.isdigit() else f"{own or ''} {row.label}".strip()
    notes = list(dict.fromkeys(each.note for each in rules if each.note))
    remarks = [text for each in rules for text in (each.name, *each.remarks) if text]
    remarks += ["Clashes with another row."] * bool(grid.clash(row))
    return PrintedRow(label, printed, row.depth, own, notes, remarks, not row.is_grey)
