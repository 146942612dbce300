"""A cell that folds its text onto more lines, so that no name is cut."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from kbedit.gui.widgets.theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

TITLE_ROLE = Role.UserRole + 3  # a bold line above the cell's text
GROUP_ROLE = Role.UserRole + 4  # on the first row of a group, the heading to draw above it

MARGIN = 4
_ICON_ROOM = 22
_MOST_LINES = 10
_LONGEST_TEXT = 1_000
# From the best places to fold to the worst: the arrow, `&`, spaces, brackets, `_`, anywhere.
_PIECES = [
    re.compile(pattern)
    for pattern in (
        r".+?(?=-> |then “|unless |$)",
        r".+?(?: [&|] |$)",
        r"(?:-> )?(?:not )?\S+\s*",
        r".[^(]*",
        r"[^_]*_|.+",
        r".",
    )
]


def _fold(text: str, fits: Callable[[str], bool], level: int = 0) -> Iterator[str]:
    line = ""
    for piece in _PIECES[level].findall(text):
        if line and not fits(line + piece):
            yield line
            line = ""
        line += piece
        if not fits(line) and level + 1 < len(_PIECES):
            *whole, line = _fold(line, fits, level + 1)
            yield from whole
    yield line


@lru_cache(maxsize=4096)
def folded(text: str, font_name: str, room: int) -> tuple[str, ...]:
    """The lines of the text in that font, as `QFont.toString` gives it, and that many pixels."""
    (font := QFont()).fromString(font_name)
    advance = QFontMetrics(font).horizontalAdvance
    text = " ".join(text[:_LONGEST_TEXT].splitlines())
    lines = [line.rstrip() for line in _fold(text, lambda line: advance(line.rstrip()) <= room)]
    return (*lines[: _MOST_LINES - 1], "…") if len(lines) > _MOST_LINES else tuple(lines)


class FoldedTextDelegate(QStyledItemDelegate):
    """Its table makes each row in sight as tall as `height_for` asks."""

    def lines(self, index: Index, font: QFont, width: int) -> list[tuple[str, QFont]]:
        text, title = index.data(), index.data(TITLE_ROLE)
        if not (text or title):
            return []
        room = width - _indent(index) - MARGIN
        parts = [(title, _bold(font))] if title else []
        parts += [(str(text), font)] if text else []
        return [(line, its) for part, its in parts for line in folded(part, its.toString(), room)]

    def height_for(self, index: Index, font: QFont, width: int) -> int:
        return len(self.lines(index, font, width)) * QFontMetrics(font).height() + 2 * MARGIN

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = QStyleOptionViewItem(option)
        self.initStyleOption(cell, index)
        painter.save()
        painter.setClipRect(option.rect)
        if (heading := index.data(GROUP_ROLE)) is not None:
            cell.rect = option.rect.adjusted(0, band_height(option.font), 0, 0)
            self._paint_band(painter, option, heading)
        cell.text, cell.state = "", cell.state & ~QStyle.StateFlag.State_HasFocus
        style = option.widget.style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, cell, painter, option.widget)
        painter.setPen(cell.palette.color(QPalette.ColorRole.Text))
        painter.setFont(cell.font)
        self.paint_content(painter, cell, index)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(cell.rect.adjusted(0, cell.rect.height() - 1, 0, 0), _ink("accent"))
        painter.restore()

    def paint_content(self, painter: QPainter, cell: QStyleOptionViewItem, index: Index) -> None:
        area = cell.rect
        lines, height = self.lines(index, cell.font, area.width()), cell.fontMetrics.height()
        left = area.left() + _indent(index)
        top = area.top() + max(area.height() - len(lines) * height, 0) // 2
        for number, (line, font) in enumerate(lines):
            painter.setFont(font)
            painter.drawText(left, top + number * height + cell.fontMetrics.ascent(), line)

    def _paint_band(self, painter: QPainter, option: QStyleOptionViewItem, heading: str) -> None:
        """Each cell paints its own stretch of the heading."""
        band = QRect(0, option.rect.top(), option.widget.width(), band_height(option.font))
        painter.fillRect(band, _ink("window"))
        painter.setPen(_ink("muted"))
        painter.setFont(_bold(option.font))
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.drawText(band.adjusted(MARGIN, 0, 0, 0), flags, heading)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """An edit may replace the row, and Qt would then pass the focus on from its editor."""
        viewport = editor.parentWidget() if editor.hasFocus() else None
        super().setModelData(editor, model, index)
        if viewport and not editor.hasFocus():
            viewport.setFocus()

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        """A narrow cell's editor reaches to the table's edge, to show what is typed."""
        viewport = editor.parentWidget()
        edge = viewport.width() if viewport else option.rect.right()
        editor.setGeometry(option.rect.adjusted(0, 0, edge - option.rect.right() - 1, 0))


def _indent(index: Index) -> int:
    """Past the cell's tick box and icon."""
    marks = (index.data(role) is not None for role in (Role.CheckStateRole, Role.DecorationRole))
    return MARGIN + _ICON_ROOM * sum(marks)


def band_height(font: QFont) -> int:
    return QFontMetrics(font).height() + MARGIN


def _bold(font: QFont) -> QFont:
    (bold := QFont(font)).setBold(True)
    return bold


def _ink(name: str) -> QColor:
    return QColor(getattr(theme.colours, name))
