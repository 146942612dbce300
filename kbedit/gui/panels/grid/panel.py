"""The grid's commands: typing, copying and pasting, adding and deleting, and logging a trial."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QInputDialog,
    QLineEdit,
    QMenu,
)

from kbedit.explain.wording import capital, counted
from kbedit.gui.app.session import Session
from kbedit.gui.panels.grid.new_grid import NewGridDialog
from kbedit.gui.panels.grid.view import GridView
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.language.syntax.statements import Rule
from kbedit.workspace import commands
from kbedit.workspace.grids.blocks import Block, from_text, to_text
from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.decisions import DecisionGrid, ScoreGrid
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.grid import Grid
from kbedit.workspace.grids.pasted_chances import Ambiguity, Interpretation
from kbedit.workspace.grids.pasting import has_headings, new_score, paste_cells, paste_table
from kbedit.workspace.grids.typed import Incomplete


class GridPanel(GridView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        action, table = partial(local_action, self), self.table
        self.new = action("New grid…", self._ask_for_grid, icon="new")
        self.paste = action("Paste", self._paste, "Ctrl+V", icon="table")
        self.copy = local_action(table, "Copy", self._copy, "Ctrl+C")
        self.copy_all = action("Copy all, with headings", partial(self._copy, is_whole=True))
        self.clear = local_action(table, "Clear", self._clear, "Del", "Backspace")
        self.add_column = action("Column…", self._ask_for_column, icon="add")
        self.remove_rows = action("Delete rows", self._remove_rows, icon="delete")
        self.remove_column = action("Delete column", self._remove_column)
        self.log_trial = action("Log a trial…", self._ask_for_outcome, icon="tally")
        shown = (self.log_trial, self.remove_rows, self.add_column, self.new, self.paste)
        self.buttons = {each: button_for(each) for each in shown}
        for button in self.buttons.values():
            self.top.addWidget(button)
        table.typed.connect(self._type)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._show_menu)

    def _enable(self) -> None:
        grid, index, model = self.grid, self.table.currentIndex(), self.table.cells
        row = model.rows[index.row()] if index.isValid() else None
        self.log_trial.setEnabled(bool(row and row.outcomes(model.keys[index.column()])))
        self.remove_rows.setEnabled(row is not None)
        # A newcomer presses Ctrl+V at an empty grid without clicking in it first.
        reach = Qt.ShortcutContext
        self.paste.setShortcutContext(
            reach.WidgetWithChildrenShortcut if grid else reach.WindowShortcut
        )
        self.buttons[self.log_trial].setVisible(isinstance(grid, ChanceGrid))
        self.buttons[self.remove_rows].setVisible(grid is not None)
        self.buttons[self.add_column].setVisible(bool(grid and grid.column_noun))
        self._fit_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_buttons()

    def _fit_buttons(self) -> None:
        """Buttons give up their words one by one, until the row fits."""
        worded = [self.buttons[each] for each in (self.new, self.paste, self.add_column)]
        for button in worded:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for button in worded:
            if self.top.sizeHint().width() > self.width() - 8:
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _do(self, label: str, write: Callable[[GridEdit], object]) -> GridEdit:
        """Make the changes as one edit. Raises ValueError, and makes none, if one is refused."""
        draft = GridEdit(self.session.document, self._base.vocabulary)
        write(draft)
        edit = draft.command(label).edit
        if edit:
            self._marks.missing = []  # one may have been filled, and Review will say
        with self._acting():
            self.session.edit(edit, label)
        self.banner.hide()
        if draft.notes:
            self.banner.offer(" ".join(draft.notes), {"OK": self.banner.hide})
        return draft

    def _try(self, label: str, write: Callable[[GridEdit], object]) -> GridEdit | None:
        try:
            return self._do(label, write)
        except ValueError as refusal:
            self._refuse(refusal)
            return None

    def _refuse(self, refusal: ValueError, **choices: Callable[[], object]) -> None:
        text = capital(str(refusal))
        text += "." * (text[-1] not in ".?")
        self.banner.offer(f"Nothing was changed. {text}", choices or {"OK": self.banner.hide})

    def _type(self, number: int, column: int, text: str, is_by_enter: bool) -> None:
        grid, model, table = self.grid, self.table.cells, self.table
        assert grid
        row, key = grid.rows[number], model.keys[column]
        if text == model.index(number, column).data(Qt.ItemDataRole.EditRole) and not is_by_enter:
            return None  # only Enter writes a grey row as it stands
        waiting = model.typed_in(row)
        texts = {each: grid.typed(row, each, own) for each, own in (waiting | {key: text}).items()}
        try:
            if text or waiting or row.shown:
                draft = self._do(f"Edit {grid.title}", lambda draft: row.write(draft, texts))
                waiting.clear()
                places = map((self.grid or grid).place_of, draft.added)
                number = next(filter(None, places), (number, 0))[0]
        except ValueError as refusal:
            if isinstance(refusal, Incomplete) and (row.prompt or row.is_grey):
                waiting[key] = text
                table.go_to(number, column + is_by_enter)
                return table.measure()
            self._refuse(refusal)
            if is_by_enter:
                table.edit(table.currentIndex())
                if isinstance(editor := table.indexWidget(table.currentIndex()), QLineEdit):
                    editor.setText(text)
                    editor.selectAll()
            return None
        if table.hasFocus():
            table.go_to(number, column)
            if is_by_enter and not row.prompt:
                table.step(table.CursorAction.MoveDown)
        return self._choose_cell()

    def _selection(self) -> tuple[list[int], list[int]]:
        """Return the rows and the columns of the chosen block."""
        spans = self.table.selectionModel().selection().toList()
        rows = {at for each in spans for at in range(each.top(), each.bottom() + 1)}
        columns = {at for each in spans for at in range(each.left(), each.right() + 1)}
        rows = {at for at in rows if not self.table.cells.rows[at].is_heading}
        return sorted(rows), sorted(columns)

    def _copy(self, is_whole: bool = False) -> None:
        """Every cell together is a table, so it takes its headings along."""
        if grid := self.grid:
            rows, columns = self._selection()
            keys = self.table.cells.keys
            if is_whole or (
                len(columns) == len(keys) and len(rows) == sum(not r.is_heading for r in grid.rows)
            ):
                lines = grid.as_table()
            else:
                lines = [[grid.rows[row].cell(keys[at]).source for at in columns] for row in rows]
            QApplication.clipboard().setText(to_text(lines))

    def _paste(self) -> None:
        try:
            block = from_text(QApplication.clipboard().text())
        except ValueError as refusal:
            return self._refuse(refusal)
        grid, (rows, columns) = self.grid, self._selection()
        if grid is None or not rows or has_headings(block, grid):
            return self._paste_table(block, Interpretation())
        row, key = grid.rows[rows[0]], self.table.cells.keys[columns[0]]
        self._try(
            f"Paste into {grid.title}", lambda draft: paste_cells(draft, grid, block, row, key)
        )
        return None

    def _paste_table(self, block: Block, reading: Interpretation) -> None:
        filled: list[Grid] = []
        position = self.session.history.position

        def write(draft: GridEdit) -> None:
            filled.append(paste_table(draft, self._base, self.grid, block, reading))

        def turn() -> None:
            self.session.go_to(position)
            self._paste_table(block, Interpretation(is_turned=not reading.is_turned))

        try:
            draft = self._do("Paste a table", write)
        except Ambiguity as doubt:
            answers = {
                title: partial(self._paste_table, block, own)
                for title, own in doubt.answers.items()
            }
            return self._refuse(doubt, **answers, Cancel=self.banner.hide)
        except ValueError as refusal:
            return self._refuse(refusal)
        self._turn_to(filled[0].predicate.name, filled[0].kind)
        is_new = isinstance(filled[0], ChanceGrid) and not filled[0].statements
        choices = {"Swap rows and columns": turn} if is_new else {}
        return self.banner.offer(" ".join(draft.notes), {**choices, "OK": self.banner.hide})

    def _clear(self) -> None:
        """Whole rows are deleted."""
        grid, (rows, columns), keys = self.grid, self._selection(), self.table.cells.keys
        if grid is None or len(columns) == len(keys):
            return self._remove_rows()

        def write(draft: GridEdit) -> None:
            for row in (grid.rows[at] for at in rows):
                for at in columns:
                    self.table.cells.typed_in(row).pop(keys[at], None)
                if not (row.prompt or row.is_grey):
                    row.write(draft, {keys[at]: grid.typed(row, keys[at], "") for at in columns})

        self._try(f"Clear cells of {grid.title}", write)
        return self.table.viewport().update()

    def _remove_rows(self) -> None:
        rows = [self.table.cells.rows[at] for at in self._selection()[0]]

        def write(draft: GridEdit) -> None:
            for row in rows:
                self.table.cells.typed_in(row).clear()
                row.remove(draft)

        self._try(f"Delete {counted(len(rows), 'row')}", write)
        self.table.viewport().update()

    def _remove_column(self) -> None:
        if grid := self.grid:
            key = self.table.cells.keys[self.table.currentIndex().column()]
            title = grid.columns[key]
            self._inputs = [each for each in self._inputs if each != title]
            self._try(f"Delete the column {title}", lambda draft: grid.remove_column(draft, key))
            self._show()

    def _ask_for_column(self) -> None:
        if grid := self.grid:
            dialog = QInputDialog(self)
            dialog.setWindowTitle("Add a column")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setLabelText(f"Name of the new {grid.column_noun}:")
            dialog.textValueSelected.connect(self._add_column)
            dialog.open()

    def _add_column(self, text: str) -> None:
        if not (title := text.strip()):
            return
        if isinstance(grid := self.grid, ChanceGrid):
            self._try(f"Add the value {title}", lambda draft: grid.add_value(draft, title))
        else:
            self._inputs.append(title)
            self._show()

    def _ask_for_grid(self) -> None:
        dialog = NewGridDialog(self)
        dialog.accepted.connect(
            lambda: self._add_grid(
                dialog.title.text().strip(), dialog.values.text(), dialog.kind.currentData()
            )
        )
        dialog.open()

    def _add_grid(self, title: str, values: str, kind: str) -> None:
        names: list[str] = []

        def write(draft: GridEdit) -> None:
            if kind == ScoreGrid.kind:
                self._new_score, self._is_read = new_score(draft, title), False
                names.append(self._new_score.head.predicate)
            else:
                names.append(draft.lexicon.goal(title, values).name)

        if self._try(f"Add the conclusion {title}", write):
            self._turn_to(names[0], kind)
            self.table.go_to(0, int(kind == ChanceGrid.kind))
            if kind == DecisionGrid.kind:
                self._ask_for_column()

    def _outcomes(self, menu: QMenu) -> QMenu:
        index, model = self.table.currentIndex(), self.table.cells
        menu.addAction("Which came true?").setEnabled(False)
        for title, trial in model.rows[index.row()].outcomes(model.keys[index.column()]).items():
            menu.addAction(title.replace("&", "&&"), partial(self._log, *trial))
        return menu

    def _log(self, rule: Rule, value: object) -> None:
        with self._acting():
            self.session.do(commands.log_class_trial, rule, value)

    def _ask_for_outcome(self) -> None:
        button = self.buttons[self.log_trial]
        self._outcomes(self._menu()).popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def _show_menu(self, point: QPoint) -> None:
        menu, actions = self._menu(), list[QAction]([self.paste])
        if self.table.currentIndex().isValid():
            actions = [
                self.copy,
                self.copy_all,
                self.paste,
                self.clear,
                self.remove_rows,
                self.remove_column,
            ]
        if self.log_trial.isEnabled():
            self._outcomes(menu.addMenu("Log a trial"))
        menu.addActions(actions)
        menu.popup(self.table.viewport().mapToGlobal(point))
