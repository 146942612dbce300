"""Draws a grid, and passes on what is typed in it."""

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from kbedit.gui.graph.labels import draw_centred
from kbedit.gui.panels.grid.model import GridModel
from kbedit.gui.widgets.folded_text import Index
from kbedit.gui.widgets.tables import TableView
from kbedit.gui.widgets.theme import theme
from kbedit.workspace.grids.grid import Grid, Part

Align = Qt.AlignmentFlag
Hint = QAbstractItemDelegate.EndEditHint
_ROWS_MEASURED = 60
_PADDING, _INDENT = 5, 12
_SMALLEST_FIGURES = 0.75  # of their size, if that brings every value onto the screen
_WRAPPED = Qt.TextFlag.TextWordWrap.value


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, model: GridModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours, place = self._model, theme.colours, (index.row(), index.column())
        row, cell, area = model.rows[place[0]], model.cell(*place), option.rect
        is_figure, is_lit = model.is_figure(place[1]), model.is_lit(place[0])
        painter.save()
        if row.is_heading:
            painter.fillRect(area, QColor(colours.window))
        elif model.grid and model.grid.clash(row):
            painter.fillRect(area, QColor(colours.notice))
        elif is_lit and not cell.pull:
            painter.fillRect(area, QColor(colours.moved))
        if cell.pull:
            tint = QColor(colours.evidence_for if cell.pull > 0 else colours.evidence_against)
            tint.setAlphaF(cell.tint)
            painter.fillRect(area, tint)
        if option.state & QStyle.StateFlag.State_Selected:
            chosen = QColor(colours.accent)
            chosen.setAlphaF(0.16)
            painter.fillRect(area, chosen)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.drawRect(area.adjusted(1, 1, -1, -1))
        is_muted = cell.is_grey or row.is_heading or bool(row.prompt and not cell.text)
        font = option.font
        font.setItalic(cell.is_grey)
        font.setBold(is_lit and is_figure)
        painter.setFont(font)
        painter.setPen(QColor(colours.muted if is_muted else colours.text))
        inset = 0 if is_figure else _PADDING + _INDENT * row.depth * (place[1] == 0)
        area = area.adjusted(inset, 0, 0, 0)
        metrics, room = (
            painter.fontMetrics(),
            area.width() / (_SMALLEST_FIGURES if is_figure else 1),
        )
        text = metrics.elidedText(model.text(*place), Qt.TextElideMode.ElideRight, round(room))
        if is_figure and metrics.horizontalAdvance(text) > area.width() - 2:
            draw_centred(painter, QRectF(area).adjusted(2, 0, -2, 0), text, font)
        else:
            painter.drawText(area, Align.AlignCenter if is_figure else Align.AlignVCenter, text)
        painter.restore()


class _Header(QHeaderView):
    """Wraps its titles, and stands those of the values on end if their columns are too narrow."""

    def __init__(self, model: GridModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model, self._is_on_end, self._height = model, False, 0
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(20)

    def fit(self) -> None:
        columns, line = range(self.count()), self.fontMetrics().height()
        widths = [self.sectionSize(each) - _PADDING for each in columns]
        sizes = [self.size_of(each, widths[each]) for each in columns]
        values = [each for each in columns if self._model.is_figure(each)]
        self._is_on_end = any(sizes[each].width() > widths[each] for each in values)
        heights = [size.height() for size in sizes]
        lengths = range(2 * line, 10 * line, line // 2)
        for each in values if self._is_on_end else ():
            tried = ((length, self.size_of(each, length)) for length in lengths)
            breadth = self.sectionSize(each)
            fitting = (n for n, size in tried if size.width() <= n and size.height() <= breadth)
            heights[each] = next(fitting, lengths[-1])
        self._height = min(max(heights, default=0), 10 * line) + 2 * _PADDING
        self.geometriesChanged.emit()

    def size_of(self, column: int, width: int) -> QSize:
        title = self._model.headerData(column, Qt.Orientation.Horizontal)
        return self.fontMetrics().boundingRect(QRect(0, 0, width, 0), _WRAPPED, title).size()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    @property
    def pinned(self) -> int:
        """The width of the rows' names, while they lie over figures that have scrolled beneath."""
        has_figures = self._model.is_figure(1)
        return self.sectionSize(0) if has_figures and self.offset() else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.pinned:
            with QPainter(self.viewport()) as painter:
                self.paintSection(painter, QRect(0, 0, self.pinned, self.height()), 0)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        model, colours = self._model, theme.colours
        is_conclusion = model.keys[column] is Part.THEN
        painter.fillRect(rect, QColor(colours.window if is_conclusion else colours.base))
        painter.setPen(QColor(colours.border))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.setPen(QColor(colours.text))
        painter.setFont(self.font())
        area, align = rect.adjusted(_PADDING, 0, 0, -_PADDING), Align.AlignBottom
        if model.is_figure(column) and self._is_on_end:
            painter.translate(rect.left(), rect.bottom() - _PADDING)
            painter.rotate(-90)
            area, align = (
                QRect(0, 0, rect.height() - 2 * _PADDING, rect.width()),
                Align.AlignVCenter,
            )
        elif model.is_figure(column):
            area, align = rect.adjusted(2, 0, -3, -_PADDING), align | Align.AlignHCenter
        painter.drawText(area, align.value | _WRAPPED, model.headerData(column, self.orientation()))


class GridTable(TableView):
    typed = Signal(int, int, str, bool)  # a row, a column, its text, and whether Enter ended it
    editor_closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cells = GridModel(self)
        self._header = _Header(self.cells, self)
        self._needs: list[int] = []  # the width of each column's widest cell
        self.setAccessibleName("Grid")
        self.setHorizontalHeader(self._header)
        self.setModel(self.cells)
        self.setItemDelegate(_CellDelegate(self.cells))
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        rows, line = self.verticalHeader(), self.fontMetrics().height()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(line)
        rows.setDefaultSectionSize(line + 6)
        self.setStyleSheet(
            "QHeaderView::section { padding: 0 4px; }"
            "QTableCornerButton::section { border: none; background: palette(base); }"
        )

    @property
    def is_editing(self) -> bool:
        return self.state() == QTableView.State.EditingState

    def show_grid(self, grid: Grid | None) -> None:
        """Keep the current cell and the scrolling, if the grid is of the same conclusion."""
        model, old, current = self.cells, self.cells.grid, self.currentIndex()
        place, scrolled = (current.row(), current.column()), self.verticalScrollBar().value()
        is_same = (
            old and grid and (old.kind, old.predicate.name) == (grid.kind, grid.predicate.name)
        )
        if not is_same:
            model.unwritten.clear()
        model.show(grid)
        self.clearSpans()
        for number, row in enumerate(model.rows):
            if row.is_heading and model.keys[1:]:
                self.setSpan(number, 0, 1, len(model.keys))
        has_labels = any(row.label and not row.is_heading for row in model.rows)
        self.verticalHeader().setVisible(
            has_labels or any(map(grid.clash, model.rows) if grid else ())
        )
        self.measure()
        if is_same and place[0] >= 0:
            self.go_to(*place)
        self.verticalScrollBar().setValue(scrolled if is_same else 0)

    def go_to(self, row: int, column: int) -> None:
        model = self.cells
        index = model.index(min(row, len(model.rows) - 1), min(column, len(model.keys) - 1))
        self.selectionModel().setCurrentIndex(
            index, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def step(self, action: QTableView.CursorAction) -> None:
        index = self.moveCursor(action, Qt.KeyboardModifier.NoModifier)
        self.go_to(index.row(), index.column())

    def measure(self) -> None:
        model, bold = self.cells, self.font()
        bold.setBold(True)  # as figures are in a row that is lit
        rows = [at for at, row in enumerate(model.rows[:_ROWS_MEASURED]) if not row.is_heading]

        def need(row: int, column: int) -> int:
            if model.is_figure(column):
                return QFontMetrics(bold).horizontalAdvance(model.text(row, column)) + _PADDING
            indent = _INDENT * model.rows[row].depth
            return (
                self.fontMetrics().horizontalAdvance(model.text(row, column))
                + indent
                + 2 * _PADDING
            )

        self._needs = [max(need(row, at) for row in rows) for at in range(len(model.keys))]
        self.updateGeometries()
        self.fit_columns()

    def fit_columns(self) -> None:
        """Figures get the room that they need, and names and titles share what is left."""
        if not self._needs or len(self._needs) != len(self.cells.keys):
            return self._header.fit()
        digit, header = self.fontMetrics().horizontalAdvance("0"), self._header
        margins = self.verticalHeader().width() * self.verticalHeader().isVisibleTo(self)
        room = self.width() - margins - self.verticalScrollBar().sizeHint().width() - 2
        columns = range(len(self._needs))
        words = [header.size_of(each, 1).width() + 2 * _PADDING for each in columns]
        whole = [header.size_of(each, 24 * digit).width() + 2 * _PADDING for each in columns]
        if self.cells.is_figure(1) and columns[1:]:
            name, *figures = (max(need, 4 * digit) for need in self._needs)
            least = [min(name, max(22 * digit, room // 5)), *figures]
            wrapped, wide = (max(*figures, *own[1:]) for own in (words, [*whole, 12 * digit]))
            steps = [[name, *figures], *([name, *[own] * len(figures)] for own in (wrapped, wide))]
            if wrapped * len(figures) + least[0] <= room:
                least[1:] = steps[1][1:]
            squeezed = [least[0], *(round(_SMALLEST_FIGURES * each) for each in figures)]
            if sum(squeezed) <= room < sum(least):
                least, steps = squeezed, [least, *steps]
            headings = (row.label for row in self.cells.rows if row.is_heading)
            span = max(map(self.fontMetrics().horizontalAdvance, headings), default=0)
            steps.append([span + 2 * _PADDING - wide * len(figures), *figures])
        else:
            least = [
                max(min(need, 24 * digit), word)
                for need, word in zip(self._needs, words, strict=True)
            ]
            steps = [self._needs, whole, [need + 8 * digit for need in self._needs]]
        widths = least
        for wanted in steps:
            lacks = [max(want - width, 0) for want, width in zip(wanted, widths, strict=True)]
            share = min(max(room - sum(widths), 0) / (sum(lacks) or 1), 1)
            widths = [width + int(share * lack) for width, lack in zip(widths, lacks, strict=True)]
        for column, width in enumerate(widths):
            header.resizeSection(column, width)
        return header.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (pinned := self._header.pinned):
            return
        option, room = QStyleOptionViewItem(), self.viewport().size()
        self.initViewItemOption(option)
        with QPainter(self.viewport()) as painter:
            for number in range(self.rowAt(0), len(self.cells.rows)):
                if (top := self.rowViewportPosition(number)) > room.height():
                    break
                width = room.width() if self.cells.rows[number].is_heading else pinned
                option.rect = area = QRect(0, top, width - 1, self.rowHeight(number) - 1)
                painter.fillRect(area.adjusted(0, 0, 1, 1), QColor(theme.colours.border))
                painter.fillRect(area, QColor(theme.colours.base))
                self.itemDelegate().paint(painter, option, self.cells.index(number, 0))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:  # Qt has moved the pinned names along with the rest
            self.viewport().update()
            self._header.viewport().update()

    def indexAt(self, point: QPoint) -> QModelIndex:
        index = super().indexAt(point)
        return index.siblingAtColumn(0) if 0 <= point.x() < self._header.pinned else index

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        super().scrollTo(index, hint)
        covered, bar = (
            self._header.pinned - self.visualRect(index).left(),
            self.horizontalScrollBar(),
        )
        bar.setValue(bar.value() - max(covered, 0))

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """The edit is made only now, since it replaces the grid."""
        super().closeEditor(editor, Hint.NoHint)
        typed, self.cells.typed = self.cells.typed, None
        if typed:
            self.typed.emit(*typed, hint == Hint.SubmitModelCache)
        self.editor_closed.emit()
        moves = {
            Hint.EditNextItem: self.CursorAction.MoveNext,
            Hint.EditPreviousItem: self.CursorAction.MovePrevious,
        }
        if hint in moves and not self.is_editing:
            self.step(moves[hint])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.is_editing:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)
