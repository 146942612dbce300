"""A cell that folds a long rule at its arrow, an atom at its bracket and a name at a `_`."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from kbedit.gui.widgets.range_bar import Index

_FOLDS = ("-> ", "(")
_LINE_SEPARATOR = "\u2028"  # the line break that Qt's cells honour
_MARGINS = 8


class FoldedTextDelegate(QStyledItemDelegate):
    """Rows that differ only towards the end would look alike if they were cut off on one line."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        metrics, text = option.fontMetrics, option.text
        room = option.rect.width() - _MARGINS
        if not option.icon.isNull():
            room -= option.decorationSize.width() + _MARGINS
        if metrics.horizontalAdvance(text) <= room:
            return
        folds = [at for at in map(text.find, _FOLDS) if at > 0]
        if fold := folds[0] if folds else _last_underscore(text, metrics, room):
            lines = text[:fold].rstrip(), f" {text[fold:]}"
            option.text = _LINE_SEPARATOR.join(
                metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in lines
            )


def _last_underscore(text: str, metrics: QFontMetrics, room: int) -> int:
    """Where the last one that fits on a line ends, or 0."""
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room).rfind("_") + 1
