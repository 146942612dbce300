"""Pastes cells at a place in a grid. A table with headings finds or makes a grid of its own."""

import re
from collections import defaultdict
from contextlib import suppress

from kbedit.explain.wording import counted
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.terms import Atom
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.workspace.grids.blocks import Block, check_names, trimmed, turned
from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.conclusions import Conclusions
from kbedit.workspace.grids.decisions import OTHERWISE, DecisionGrid, ScoreGrid
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.grid import Grid, Key, Marks, Part, Row
from kbedit.workspace.grids.lexicon import SUBJECTS, commonest_domain, known_value
from kbedit.workspace.grids.pasted_chances import (
    Interpretation,
    paste_chances,
    spelt_as_shares,
    values_named,
)
from kbedit.workspace.grids.typed import DASH, Refusal, Typed, band_in, folded

_WORDS = Choices(is_open=True)
_BAND = re.compile(r"^[a-z<>≤≥][^%]*$|\d\s*(-|–|to)\s*[\d.]+$|\+$", re.IGNORECASE)
_NUMBERING = ("#", "no.", "row", "rule")
_PARTS = {folded(each.value): each for each in (Part.UNLESS, Part.STRENGTH)}


def has_headings(block: Block, grid: Grid | None) -> bool:
    """Return whether the block is a table by itself, and not cells for a place in the grid."""
    table = trimmed(block)
    if grid is None or len(table) < 2 or len(table[0]) < 2:
        return grid is None
    heads = [each for each in table[0][1:] if each.text]
    if {each.folded for each in heads} <= set(map(folded, grid.columns.values())):
        return True
    if not isinstance(grid, DecisionGrid) or _has_chances(table):
        return not any(each.figure for each in heads)
    return not any(
        each.is_blank
        or commonest_domain([each.text]) != _WORDS
        or known_value(grid.predicate, each.text) is not None
        for each in heads
    )


def paste_cells(draft: GridEdit, grid: Grid, block: Block, row: Row, key: Key) -> None:
    """Paste from that cell down and to the right. Lines past the last row are new rows."""
    keys = list(grid.columns)[list(grid.columns).index(key) :]
    if extra := [each for line in block for each in line[len(keys) :] if each.text]:
        raise extra[0].refusal("it would fall beyond the last column")
    below = [each for each in grid.rows[grid.rows.index(row) :] if not each.is_heading]
    last = next((place for place, each in enumerate(below) if each.prompt), len(below))
    if last == len(below) < len(block):
        raise block[last][0].refusal("it would fall below the last row")
    for place, line in enumerate(spelt_as_shares(block) if type(grid) is ChanceGrid else block):
        if place < last or any(each.text for each in line):
            below[min(place, last)].write(draft, dict(zip(keys, line, strict=False)))


def paste_table(
    draft: GridEdit, base: Conclusions, shown: Grid | None, block: Block, reading: Interpretation
) -> Grid:
    """Write a table with headings, and return the grid that it goes to, as that was before."""
    table = trimmed(block)
    if len(table) < 2 or len(table[0]) < 2:
        raise Refusal("copy a whole table from a spreadsheet, with its row of headings")
    if len(table[0]) == 2 and table[0][1].folded in ("points", "point", "pts"):
        return _paste_score(draft, base, shown, table)
    is_of_rules = draft.lexicon.find(table[0][-1].text) or table[0][-1].folded in _PARTS
    if (shown and values_named(shown, table[0]) > 1) or (_has_chances(table) and not is_of_rules):
        return paste_chances(draft, base, shown, table, reading)
    return _paste_decisions(draft, base, shown, table)


def new_score(draft: GridEdit, title: str) -> Score:
    """Return a score with no criteria, which is written once it has one."""
    return Score(Atom(draft.lexicon.fresh_name(title), SUBJECTS), (), title)


def _has_chances(table: Block) -> bool:
    """Return whether its rows have names, and it has chances in two columns or most cells."""
    columns = [[each for each in column[1:] if not each.is_blank] for column in turned(table)[1:]]
    figures = [[e.text for e in own if e.figure and not _BAND.search(e.text)] for own in columns]
    marked = sum(any(re.search(r"%|/|of", text) for text in own) for own in figures)
    is_mostly = sum(map(len, figures)) > 0.7 * sum(map(len, columns))
    is_named = not all(line[0].figure for line in table[1:])
    return len(columns) > 1 and is_named and (marked > 1 or is_mostly)


def _paste_decisions(draft: GridEdit, base: Conclusions, shown: Grid | None, table: Block) -> Grid:
    """The last column is the conclusion. A row whose tests are already there is updated."""
    columns = [each for each in turned(table) if each[0].folded not in _NUMBERING]
    check_names(each[0] for each in columns)
    named = [each for each in columns if each[0].folded not in _PARTS]
    if not named:
        raise Refusal("a decision table needs a last column for its conclusion")
    *inputs, outcomes = named
    grid = _decision_grid(draft, base, shown, outcomes)
    cells: dict[Key, list[Typed]] = {}
    for head, *own in inputs:
        if answers := [each.text for each in own if _test(each) != DASH]:
            cells[draft.lexicon.input_for(head.text, answers, grid.predicate.subjects).name] = own
    cells[Part.THEN] = outcomes[1:]
    cells |= {_PARTS[head.folded]: own for head, *own in columns if head.folded in _PARTS}
    asked = [key for key in grid.columns | cells if not isinstance(key, Part)]
    known = defaultdict(list)
    for row in (each for each in grid.rows if each.rules):
        known[tuple(_test(Typed(row.cell(key).source, "")) for key in asked)].append(row)
    for line in zip(*cells.values(), strict=True):
        texts = dict(zip(cells, line, strict=True))
        tests = tuple(_test(texts[key]) if key in texts else DASH for key in asked)
        new = grid.otherwise if set(tests) <= {DASH} else grid.new_row
        # Of several rows with these tests, one that already concludes this is meant.
        known[tests].sort(key=lambda row: row.cell(Part.THEN).source != texts[Part.THEN].text)
        (known[tests].pop(0) if known[tests] else new).write(draft, texts)
    draft.notes.insert(0, f"Read {counted(len(outcomes) - 1, 'rule')} for {grid.title}.")
    return grid


def _test(typed: Typed) -> str:
    """Return what a cell asks, in the same form however that is spelt."""
    if typed.is_blank or typed.folded == OTHERWISE:
        return DASH
    with suppress(ValueError):
        return str(band_in(typed.text) or typed.folded)
    return typed.folded


def _decision_grid(
    draft: GridEdit, base: Conclusions, shown: Grid | None, column: list[Typed]
) -> DecisionGrid:
    head, *outcomes = column
    if not (predicate := draft.lexicon.find(head.text)) and shown and type(shown) is not ScoreGrid:
        predicate = None if shown.predicate.name in base.rules else shown.predicate
    if predicate:
        if grid := base.grid(predicate, DecisionGrid):
            return grid
        raise head.refusal(f"“{head.text}” is a score, so no rule can conclude it")
    has_values = commonest_domain(each.text for each in outcomes if not each.is_blank)
    goal = draft.lexicon.declare("goal", head.text, SUBJECTS, has_values and _WORDS)
    return DecisionGrid(base, goal, [], Marks())


def _paste_score(draft: GridEdit, base: Conclusions, shown: Grid | None, table: Block) -> Grid:
    corner = table[0][0]
    title = "Score" if re.fullmatch(r"criteri(on|a)|item|test|", corner.folded) else corner.text
    known = draft.lexicon.find(title)
    grid = base.grid(known, ScoreGrid) if known else shown
    if not isinstance(grid, ScoreGrid) or not (known or not grid.score.criteria):
        score = new_score(draft, title)
        goal = Predicate(score.head.predicate, "goal", "score", SUBJECTS, text=title)
        grid = ScoreGrid(base, goal, score, Marks())
    rows = {folded(row.cell(Part.TEST).source): row for row in grid.rows}
    for test, points in table[1:]:
        rows.get(test.folded, grid.new_row).write(draft, {Part.TEST: test, Part.POINTS: points})
    draft.notes.insert(0, f"Read {counted(len(table) - 1, 'row')} of {grid.title}.")
    return grid
