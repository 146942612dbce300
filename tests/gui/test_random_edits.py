"""Random edits in the grid and the graph, on a base of two files with awkward text."""

from random import Random

import pytest
from PySide6.QtWidgets import QApplication

from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Override, Rule, Trial
from kbedit.workspace import commands, drawing
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.grids.conclusions import Conclusions
from kbedit.workspace.grids.decisions import ScoreGrid
from kbedit.workspace.grids.grid import Part
from tests.gui.panels.test_grid import Expert

MAIN = """# Made up.
include "more.kb"
input  kind(?p, {Firm, Club})   # two so far
input size(?p, 0 to 1000)
input fever(?p)
input cough(?p)
input old(?p)
goal dx(?p,{Flu,Cold,Gout})
goal offer(?p, {Low, High})
goal stays(?p)

base dx(?p,Flu)   20 of 100 # all year
base dx(?p,Cold)  70 of 100
base dx(?p,Gout)  10 of 100
# The old are different.
aged: old(?q)=>dx(?q,Flu) 5 of 19
  old(?q) => dx(?q,Cold)  15 of 20
trial aged failure "seen"
#off: old(?q) -> dx(?q, Gout) 1 of 20
score risk(?p) {
\t1 : old(?p)   # age
\t2 : fever(?p)
}
old(?p)->stays(?p) 3 of 4"""
MORE = """dx(?p,Flu)->fever(?p) [80%]  # textbook\r
dx(?p,Cold)->fever(?p) 7 of 70\r
\r
small: kind(?c,Firm) and size(?c,?n) and\r
    ?n<10 -> offer(?c,Low)\r
large: size(?c,?n) & ?n>=10 -> offer(?c,High) unless old(?c)\r
small overrides large\r
kind(?c,Club) & size(?c,?n) & ?n*2>7 -> offer(?c,Low) # fits no grid"""
TEXTS = {
    "figure": ["3", "0", "12/40", "4 of 20", "5%", "0,15", "10 to 20%", "", "-", "what", "[0.1"],
    Part.TEST: ["Cough", "No fever", "Pale skin", "Size over 5", "Kind: Firm and Old", "a & (", ""],
    Part.POINTS: ["1", "-2,5", "many", ""],
    Part.THEN: ["Low", "high", "Free", "yes", "no", "not Low", "Hihg", ""],
    Part.STRENGTH: ["always", "at least 90%", "often"],
    Part.UNLESS: ["-", "Cough", "cough(?z"],
    "input": ["Firm", "Club or Firm", "not Club", "5 to 9", "over 50", "yes", "no", "-", "?!"],
}


def some_text(expert, random, number):
    key = expert.table.cells.keys[number]
    is_figure = expert.table.cells.is_figure(number)
    return random.choice(TEXTS["figure" if is_figure else key if key in TEXTS else "input"])


def go_to_a_cell(expert, random):
    """Return the rows from there down."""
    panel = expert.panel
    panel.conclusions.setCurrentIndex(random.randrange(panel.conclusions.count()))
    panel.conclusions.activated.emit(0)
    if panel.grid is None:
        return []
    if random.random() < 0.2:
        panel.kinds.setCurrentIndex(random.randrange(panel.kinds.count()))
    expert.settle()
    row = random.choice([at for at, each in enumerate(panel.grid.rows) if not each.is_heading])
    expert.table.go_to(row, random.randrange(len(panel.grid.columns)))
    return [each for each in panel.grid.rows[row:] if not each.is_heading]


def statements_in(expert, rows):
    grid = expert.panel.grid
    return grid.statements if isinstance(grid, ScoreGrid) else [r for e in rows for r in e.rules]


def type_a_cell(expert, random, rows):
    touched = statements_in(expert, rows[:1])
    index = expert.table.currentIndex()
    expert.table.edit(index)
    editor = expert.table.indexWidget(index)
    editor.setText(some_text(expert, random, index.column()))
    expert.table.commitData(editor)
    expert.table.closeEditor(editor, expert.table.itemDelegate().EndEditHint.NoHint)
    return touched


def paste_a_block(expert, random, rows):
    if random.random() < 0.5:
        expert.table.go_to(len(expert.panel.grid.rows), 0)
        rows = []
    numbers = range(expert.table.currentIndex().column(), len(expert.panel.grid.columns))
    lines = ["\t".join(some_text(expert, random, at) for at in numbers)]
    touched = statements_in(expert, rows[:1])
    QApplication.clipboard().setText("\n".join(lines))
    expert.panel.paste.trigger()
    return touched


def delete_a_row(expert, random, rows):
    touched = statements_in(expert, rows[:1])
    expert.panel.remove_rows.trigger()
    return touched


def change_the_columns(expert, random, rows):
    touched = expert.panel.grid.statements
    if random.random() < 0.5 or not expert.panel.grid.column_noun:
        expert.panel.remove_column.trigger()
        return touched
    expert.panel.add_column.trigger()
    expert.fill_in(f"Extra {random.randrange(3)}")
    return []


def log_a_trial(expert, random, rows):
    touched = statements_in(expert, rows[:1])
    key = expert.table.cells.keys[expert.table.currentIndex().column()]
    if outcomes := list(rows[0].outcomes(key).values()):
        expert.session.do(commands.log_class_trial, *random.choice(outcomes))
    return touched


def draw_in_the_graph(expert, random, rows):
    """Make one of the edits that a drag in the graph ends in."""
    session = expert.session
    vocabulary = Conclusions(session.document.statements(), session.settings).vocabulary
    atoms = [each.atom(*each.subjects) for each in vocabulary if each.kind == "yes/no"]
    entries = [e for e in session.document if e.enabled and isinstance(e.statement, Rule)]
    first, second = random.sample(entries, 2)
    try:
        match random.randrange(3):
            case 0:
                rules = drawing.rules_between(vocabulary, *random.sample(atoms, 2))
                session.do(drawing.write, random.choice(list(rules.values())))
                return []
            case 1:
                rules = drawing.rules_with(vocabulary, first.statement, random.choice(atoms))
                session.do(drawing.write, random.choice(list(rules.values())), first)
                return [first.statement]
    except ValueError:
        return []
    session.do(drawing.override, first, second)
    return [first.statement, second.statement]


MOVES = [
    *[type_a_cell, paste_a_block] * 4,
    *[delete_a_row, change_the_columns, log_a_trial, draw_in_the_graph, draw_in_the_graph],
]


def texts_of(session):
    return [file.document.text for file in session.files.members]


def written_cells(grid):
    cells = (row.cell(key) for row in grid.rows for key in grid.columns)
    return {(each.rule, each.source) for each in cells if each.rule and each.source != "–"}


def lines_to_keep(entries, touched):
    """A declaration may gain a value, and a deleted rule takes its trials and overrides along."""
    names = {each.name for each in touched if isinstance(each, Rule)}

    def may_change(statement):
        cited = {getattr(statement, part, 0) for part in ("name", "winner", "loser")}
        is_citing = isinstance(statement, Trial | Override) and not names.isdisjoint(cited)
        return statement in touched or is_citing or isinstance(statement, Declaration)

    return [each.text.rstrip("\r\n") for each in entries if not may_change(each.statement)]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(each, marks=pytest.mark.sweep) for each in range(1, 40))]
)
def test_the_file_keeps_in_step_and_undo_restores_it(open_window, settle, tmp_path, seed):
    (tmp_path / "more.kb").write_bytes(MORE.encode())
    expert, random = Expert(open_window(MAIN), settle), Random(seed)
    session, versions = expert.session, [[MAIN, MORE]]
    for _ in range(20):
        if not (rows := go_to_a_cell(expert, random)):
            continue
        before = list(session.document)
        move = random.choice(MOVES)
        touched = move(expert, random, rows)
        after = iter(each.text.rstrip("\r\n") for each in session.document)
        assert [line for line in lines_to_keep(before, touched) if line not in after] == [], move
        assert not session.document.errors()
        if texts_of(session) != versions[-1]:
            versions.append(texts_of(session))
        assert session.history.position == len(versions) - 1
    assert len(versions) > 2

    session.files.save()
    document = Files(File.read(tmp_path / "base.kb")).document
    assert document.statements() == session.document.statements()
    assert "\n" not in texts_of(session)[1].replace("\r\n", "")
    loaded = Conclusions(document.statements(), document.settings)
    for rule in (each for each in document.statements() if isinstance(each, Rule | Score)):
        session.choose_entry(None)
        session.choose_statement(rule)
        shown, sheet = expert.panel.grid, loaded.sheet(loaded.holding(rule))
        assert rule in expert.panel.others.items or rule in shown.statements
        assert shown is None or written_cells(shown) in map(written_cells, sheet.grids)

    while versions:
        assert texts_of(session) == versions.pop()
        session.undo()
    session.files.save()
    assert (tmp_path / "base.kb").read_bytes() == MAIN.encode()
    assert (tmp_path / "more.kb").read_bytes() == MORE.encode()
