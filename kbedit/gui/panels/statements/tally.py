"""A cell that shows how many trials went one way, as a button that adds one more."""

from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from kbedit.gui.graph.labels import draw_centred
from kbedit.gui.widgets.folded_text import FoldedTextDelegate, Index
from kbedit.gui.widgets.theme import theme


class TallyDelegate(FoldedTextDelegate):
    """Under the pointer it reads +1. A row with no trials has buttons only while it is chosen."""

    def __init__(self, parent: QObject, success: bool) -> None:
        super().__init__(parent)
        self._success = success

    def paint_content(self, painter: QPainter, cell: QStyleOptionViewItem, index: Index) -> None:
        count = index.data()
        if count is None and not cell.state & QStyle.StateFlag.State_Selected:
            return
        colours, height = theme.colours, cell.fontMetrics.height() + 4
        colour = QColor(colours.evidence_for if self._success else colours.evidence_against)
        top = round(cell.rect.center().y() - height / 2) + 0.5
        pill = QRectF(cell.rect.left() + 1.5, top, cell.rect.width() - 4, height)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour)
        colour.setAlphaF(0.12)
        painter.setBrush(colour)
        painter.drawRoundedRect(pill, 4, 4)
        painter.setPen(QColor(colours.text))
        is_offered = not count or cell.state & QStyle.StateFlag.State_MouseOver
        draw_centred(painter, pill.adjusted(2, 0, -2, 0), "+1" if is_offered else count, cell.font)
