"""Setting a report's pages as a PDF. It needs Qt's fonts, but no screen."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from kbedit.explain.graphs.colour_scale import PAPER
from kbedit.explain.graphs.diagram import printable
from kbedit.gui.graph.export import need_fonts
from kbedit.progress import Progress

# In pixels of CSS, which has 96 to the inch.
_RESOLUTION = 96
_MARGIN = 68
_FOOTER = 30
_KEPT_WHOLE = 400  # a last section no longer than this, as the place to sign is
_UNDER_A_HEADING = 130  # with less room, it starts the next page


def print_pdf(parts: Sequence[str], title: str, footer: str, progress: Progress) -> bytes:
    """Return the PDF of these parts, each of which is HTML and starts a page."""
    need_fonts()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(printable(title))
    writer.setResolution(_RESOLUTION)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    body = QSizeF(writer.width() - 2 * _MARGIN, writer.height() - 2 * _MARGIN - _FOOTER / 2)
    pages = []
    for done, part in enumerate(parts):
        progress("Laying out the pages", done, len(parts))
        document = _laid_out(part, writer, body)
        pages += [(document, page) for page in range(document.pageCount())]
    with QPainter(writer) as painter:
        for number, (document, page) in enumerate(pages):
            progress("Printing", number, len(pages))
            if number:
                writer.newPage()
            painter.save()
            painter.translate(_MARGIN, _MARGIN - page * body.height())
            document.drawContents(painter, QRectF(0, page * body.height(), *body.toTuple()))
            painter.restore()
            line = QRectF(_MARGIN, _MARGIN + body.height(), body.width(), _FOOTER)
            _sign(painter, line, printable(footer), f"Page {number + 1} of {len(pages)}")
    return bytes(buffer.data().data())


def _font(points: float) -> QFont:
    font = QFont()
    font.setPointSizeF(points)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _laid_out(html: str, writer: QPdfWriter, size: QSizeF) -> QTextDocument:
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setUseDesignMetrics(True)
    document.setDefaultFont(_font(9))
    document.setDocumentMargin(0)
    document.setHtml(html)
    document.setPageSize(size)
    block = document.begin()
    while block.isValid():
        if (form := block.blockFormat()).headingLevel():
            top = document.documentLayout().blockBoundingRect(block).top()
            room = size.height() - top % size.height()
            rest = document.documentLayout().blockBoundingRect(document.lastBlock()).bottom() - top
            if room < (rest if rest < _KEPT_WHOLE else _UNDER_A_HEADING):
                form.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(form)
        block = block.next()
    return document


def _sign(painter: QPainter, line: QRectF, left: str, right: str) -> None:
    painter.setFont(_font(7.5))
    painter.setPen(QColor(PAPER.muted))
    painter.drawText(line, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft, left)
    painter.drawText(line, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, right)
