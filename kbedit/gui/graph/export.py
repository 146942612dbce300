"""A diagram as the bytes of an SVG, PNG, PDF or DOT file. It needs no screen."""

import sys
from math import ceil, sqrt

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QImageWriter,
    QPageSize,
    QPainter,
    QPdfWriter,
)
from PySide6.QtWidgets import QApplication

from kbedit.explain.graphs.diagram import Diagram, printable
from kbedit.explain.graphs.dot import to_dot
from kbedit.explain.graphs.signature import signed
from kbedit.explain.graphs.svg import to_svg
from kbedit.gui.graph.arrangement import SIGN_MAP, Orientation, arranged
from kbedit.gui.graph.labels import SMALL_TYPE, TYPE_SIZE, draw_centred, font, wrapped
from kbedit.gui.graph.legend import Legend
from kbedit.gui.graph.picture import Picture
from kbedit.gui.widgets.theme import LIGHT

_NARROWEST_PAGE = 420.0
_MARGIN = 10.0
_LINE = 20.0
PIXELS_PER_UNIT = 2.0
_MOST_PIXELS = 40e6
_LONGEST_SIDE = 32_000  # in pixels; Qt paints no further


def need_fonts() -> None:
    """They need an application. Windows has none offscreen, but always has a screen."""
    if QApplication.instance() is None:
        # Under a mere QGuiApplication, Qt would abort at the caller's first widget.
        QApplication(["kbedit"] + ["-platform", "offscreen"] * (sys.platform != "win32"))


def exported(diagram: Diagram, tag: str, suffix: str, downward: bool = False) -> bytes:
    """`suffix` is one of `diagram.FILE_KINDS`. Files are for paper, so always in light colours."""
    if suffix == ".dot":
        return signed(to_dot(diagram, tag, downward).encode(), suffix)
    if suffix == ".svg":
        return signed(to_svg(diagram, tag, downward=downward)[0].encode(), suffix)
    need_fonts()
    diagram = diagram.without_outlines()
    way = SIGN_MAP if diagram.has_signs else Orientation(downward)
    page = _Page(Picture(diagram, tag, LIGHT, arranged(diagram, way)))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    {".png": page.write_png, ".pdf": page.write_pdf}[suffix](buffer)
    return signed(bytes(buffer.data().data()), suffix)


class _Page:
    """The title, the notes, the picture and its legend, one under another."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._width = ceil(max(picture.bounds.width(), _NARROWEST_PAGE) + 2 * _MARGIN)
        self._inner = inner = self._width - 2 * _MARGIN
        texts = [(picture.diagram.title, font(TYPE_SIZE + 1, bold=True))]
        texts += [(note, font(SMALL_TYPE)) for note in picture.diagram.notes]
        self._lines = [(line, f) for text, f in texts for line in wrapped(text, f, inner, 3)]
        self._legend = Legend(picture, inner)
        content = _LINE * len(self._lines) + picture.bounds.height() + self._legend.height
        self._height = ceil(content + 2 * _MARGIN)
        self._title = printable(picture.diagram.title)

    def write_png(self, buffer: QBuffer) -> None:
        scale = min(
            PIXELS_PER_UNIT,
            sqrt(_MOST_PIXELS / (self._width * self._height)),
            _LONGEST_SIDE / max(self._width, self._height),
        )
        size = QSize(int(self._width * scale), int(self._height * scale))
        # With an alpha channel, text is not tinted for this screen's subpixels.
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(QColor(LIGHT.base))
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self._paint(painter)
        QImageWriter(buffer, b"png").write(image)

    def write_pdf(self, buffer: QBuffer) -> None:
        writer = QPdfWriter(buffer)
        writer.setTitle(self._title)
        writer.setResolution(72)
        size, exact = QSizeF(self._width, self._height), QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", exact))
        writer.setPageMargins(QMarginsF())
        with QPainter(writer) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, self._width, self._height), QColor(LIGHT.base))
        painter.translate(_MARGIN, _MARGIN)
        painter.setPen(QColor(LIGHT.text))
        for line, in_font in self._lines:
            draw_centred(painter, QRectF(0, 0, self._inner, _LINE), line, in_font)
            painter.translate(0, _LINE)
        bounds = self._picture.bounds
        painter.save()
        painter.translate(self._inner / 2 - bounds.center().x(), -bounds.top())
        self._picture.paint(painter)
        painter.restore()
        painter.translate(0, bounds.height())
        self._legend.paint(painter)
