"""The dialog that shows how a table will be read, and lets the user say otherwise."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from kbedit.explain.wording import counted
from kbedit.files.decoding import ENCODINGS
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.sheet import SheetModel
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.tables.cases import KINDS, CaseTable, Kind, row_facts
from kbedit.tables.reading.attempts import Attempt, attempt_table
from kbedit.tables.reading.options import DECIMALS, SEPARATORS, TableOptions
from kbedit.tables.reading.reader import TableReader

_KIND_TITLES = {kind: kind.replace("-", "/") for kind in KINDS}
_MOST_KIND_BOXES = 300
# Another sheet, separator, encoding or header row gives other columns.
_COLUMNS_FORGOTTEN: dict[str, Any] = {"id_column": None, "kinds": {}}
# Messages name the command line's options, which here are fields.
_OPTION = re.compile(r"(?<=[ (])--(missing|decimal|header-row|sheet|kind)\b")


class PreviewDialog(QDialog):
    table_chosen = Signal(object, object)  # a CaseTable and its TableOptions
    advice_wanted = Signal(object, object)  # the Path and options of a table that was refused

    def __init__(
        self, session: Session, path: Path, options: TableOptions | None, parent: QWidget
    ) -> None:
        """Without `options`, an id column is suggested."""
        super().__init__(parent)
        self.setWindowTitle(f"Read {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(QSize(820, 560).boundedTo(parent.window().size()))
        self._session, self._path = session, path
        self._statements = list(session.document.statements())
        self._options = options or TableOptions()
        self._suggest_id = options is None
        self._table: CaseTable | None = None
        self.kind_boxes: dict[str, QComboBox] = {}

        self.cells = SheetModel("The table, with the kind of each column first")
        self.example = plain_label(role="muted")
        self.example.setWordWrap(True)
        self.messages = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.messages.setAccessibleName("Warnings and errors")
        self.messages.setFixedHeight(5 * self.fontMetrics().height())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.use = buttons.addButton("Use these cases", QDialogButtonBox.ButtonRole.AcceptRole)
        self.use.setDefault(True)
        self.advise = buttons.addButton("Only advise on them", buttons.ButtonRole.AcceptRole)
        self.advise.setToolTip("A bad cell then costs only its row, and no table is too long")
        self.advise.clicked.connect(lambda: self.advice_wanted.emit(path, self._options))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        column = QVBoxLayout(self)
        column.addLayout(self._fields())
        column.addWidget(self.cells.view, 1)
        for widget in (self.example, self.messages, buttons):
            column.addWidget(widget)
        self._read()

    def done(self, result: int) -> None:
        self._session.forget(self)
        if result == QDialog.DialogCode.Accepted and self._table:
            self.table_chosen.emit(self._table, self._options)
        super().done(result)

    def _fields(self) -> QGridLayout:
        options = self._options
        self.id_column = self._choice("id_column")
        self.sheet = self._choice("sheet")
        self.decimal = self._choice("decimal")
        self.separator = self._choice("separator")
        self.encoding = self._choice("encoding")
        _offer(self.decimal, {"automatic": None, **DECIMALS}, options.decimal)
        _offer(self.separator, {"automatic": None, **SEPARATORS}, options.separator)
        self.missing = QLineEdit(", ".join(options.missing))
        self.missing.setToolTip("What stands for an unknown value; separate several with commas")
        self.missing.textEdited.connect(
            lambda text: self._change(missing=tuple(each.strip() for each in text.split(",")))
        )
        self.header_row = QSpinBox(maximum=10_000, value=options.header_row or 0)
        self.header_row.setSpecialValueText("automatic")
        self.header_row.valueChanged.connect(
            lambda line: self._change(header_row=line or None, **_COLUMNS_FORGOTTEN)
        )
        fields = {
            "&Id column": self.id_column,
            "&Missing": self.missing,
            "&Decimal": self.decimal,
            "&Header row": self.header_row,
            "Se&parator": self.separator,
            "&Sheet": self.sheet,
            "&Encoding": self.encoding,
        }
        grid = QGridLayout()
        for place, (title, field) in enumerate(fields.items()):
            label = plain_label(title)
            label.setBuddy(field)
            field.setAccessibleName(title.replace("&", ""))
            row, pair = divmod(place, 4)
            grid.addWidget(label, row, 2 * pair, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(field, row, 2 * pair + 1)
            grid.setColumnStretch(2 * pair + 1, 1)
        return grid

    def _choice(self, option: str) -> QComboBox:
        box = QComboBox()
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        forgotten = _COLUMNS_FORGOTTEN if option in ("sheet", "separator", "encoding") else {}
        box.activated.connect(lambda: self._change(**forgotten, **{option: box.currentData()}))
        return box

    def _change(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self._read()

    def _read(self) -> None:
        self.use.setEnabled(False)
        self.advise.hide()
        self.example.setText("Reading…")
        arguments = self._path, self._options, self._statements, self._suggest_id
        self._session.query(
            self, lambda reasoner: attempt_table(*arguments, reasoner.progress), self._show
        )

    def _show(self, attempt: Attempt) -> None:
        self._options, reader, self._table, diagnostics = attempt
        self._suggest_id = False
        self.use.setEnabled(self._table is not None)
        self.advise.setVisible(self._table is None and bool(self._statements))
        self.example.setText(_example(self._table) if self._table else "")
        self.messages.setPlainText("\n".join(map(_worded, diagnostics)))
        self.messages.setVisible(bool(diagnostics))
        used = reader.grid.encoding if reader and not self._options.encoding else None
        guessed = {f"automatic: {used}" if used else "automatic": None}
        _offer(self.encoding, guessed | {name: name for name in ENCODINGS}, self._options.encoding)
        if reader is None:
            self.cells.show_rows([], [])
            return
        names = [column.name for column in reader.text.columns]
        by_number = {"row number": None}
        _offer(self.id_column, by_number | {name: name for name in names}, self._options.id_column)
        sheets = {name: name for name in reader.grid.sheets}
        _offer(self.sheet, {"automatic": None, **sheets}, self._options.sheet)
        self.sheet.setEnabled(bool(sheets))
        self.separator.setEnabled(not sheets)
        self.encoding.setEnabled(not sheets)
        self._show_cells(reader, names)

    def _show_cells(self, reader: TableReader, names: Sequence[str]) -> None:
        def cell(row: int, at: int) -> str:
            if row == 0:
                return "id" if names[at] == self._options.id_column else reader.kinds[at]
            text = reader.text.columns[at].texts[row - 1]
            return "" if text in self._options.missing else text

        focused = next((name for name, box in self.kind_boxes.items() if box.hasFocus()), None)
        view = self.cells.view
        scrolled = view.horizontalScrollBar().value()
        self.cells.show(names, len(reader.text.lines) + 1, cell)
        self.kind_boxes = {}
        for at, name in enumerate(names[:_MOST_KIND_BOXES]):
            if name != self._options.id_column:
                box = self.kind_boxes[name] = self._kind_box(name, reader.kinds[at])
                view.setIndexWidget(self.cells.index(0, at), box)
                view.setColumnWidth(at, max(view.columnWidth(at), box.sizeHint().width()))
        view.horizontalScrollBar().setValue(scrolled)
        if focused in self.kind_boxes:
            self.kind_boxes[focused].setFocus()

    def _kind_box(self, name: str, kind: Kind) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(f"Kind of {name}")
        box.setToolTip("Kind: in a column of values a numeral is a number; text stays as typed")
        _offer(box, {title: each for each, title in _KIND_TITLES.items()}, kind)
        box.activated.connect(
            lambda: self._change(kinds={**self._options.kinds, name: box.currentData()})
        )
        return box


def _offer(box: QComboBox, choices: Mapping[str, str | None], current: str | None) -> None:
    box.clear()
    for title, value in choices.items():
        box.addItem(title, value)
    box.setCurrentIndex(max(box.findData(current), 0))


def _example(table: CaseTable) -> str:
    facts = row_facts(table.columns, 0, table.ids[0])
    shown = ", ".join(str(fact)[:60] for fact in facts[:5]) + (", …" if facts[5:] else "")
    return f"{counted(len(table), 'case')}. The first: {shown or 'nothing is known of it'}"


def _worded(diagnostic: Diagnostic) -> str:
    cause = _OPTION.sub(lambda m: m[1].replace("-", " ").capitalize(), diagnostic.cause)
    return f"{diagnostic.severity.capitalize()} on line {diagnostic.line}: {cause}"
