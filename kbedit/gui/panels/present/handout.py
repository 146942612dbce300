"""The slides as a PDF, a page each, laid out as they are on the screen."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter

from kbedit.explain.graphs.diagram import Diagram, printable
from kbedit.explain.graphs.lecture_graph import subject_keys
from kbedit.explain.graphs.signature import signed
from kbedit.explain.graphs.wave import Wave
from kbedit.gui.app.live_words import LiveWords
from kbedit.gui.graph.arrangement import arranged, best_way
from kbedit.gui.graph.canvas import fitted_view
from kbedit.gui.graph.labels import SMALL_TYPE, draw_centred, font
from kbedit.gui.graph.legend import fitted_legend
from kbedit.gui.graph.picture import Picture
from kbedit.gui.panels.present.heading import paint_heading, quoted
from kbedit.gui.panels.present.verdict import paint_verdict
from kbedit.gui.widgets.theme import LIGHT
from kbedit.language.syntax.settings import Settings
from kbedit.workspace.slides import Audience, Slide

_PAGE = QSizeF(960, 540)  # in points, as presentation programs have a wide slide
_HEADING = QRectF(12, 14, 936, 74)
_GRAPH = QRectF(20, 96, 920, 326)
_VERDICT = QRectF(12, 424, 936, 58)
_NOTE = QRectF(24, 482, 912, 20)
_LEGEND = QRectF(18, 506, 870, 24)
_NUMBER = QRectF(890, 508, 56, 20)


def handout(
    slides: Sequence[Slide], drawn: Sequence[tuple[Diagram, Settings]], words: LiveWords
) -> bytes:
    """`drawn` has each slide's diagram and settings."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(printable(slides[0].caption.partition("\n")[0]))
    writer.setResolution(72)
    writer.setPageSize(
        QPageSize(_PAGE, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    last, audience = None, Audience()
    with QPainter(writer) as painter:
        for number, (slide, (diagram, settings)) in enumerate(zip(slides, drawn, strict=True), 1):
            if last:
                writer.newPage()
            if last is None or last.diagram.title != diagram.title:  # it has a graph of its own
                way, last = best_way(diagram, (_GRAPH.width(), _GRAPH.height()), 1.0), None
            arrangement = arranged(diagram, way, last.arrangement if last else None)
            before = audience.before(number, slide, settings)
            audience.see(number, settings, diagram)
            wave = Wave(before, diagram) if before else None
            last = Picture(diagram, settings.tag, LIGHT, arrangement, wave)
            lines = quoted(slide.statements, words, number == 1)
            paint_heading(painter, _HEADING, slide.caption, lines, number == 1, LIGHT)
            _paint_graph(painter, last, subject_keys(diagram, slide.statements))
            paint_verdict(painter, _VERDICT, last)
            painter.setPen(QColor(LIGHT.warning))
            draw_centred(painter, _NOTE, printable(" ".join(diagram.notes)), font(SMALL_TYPE))
            painter.setPen(QColor(LIGHT.muted))
            draw_centred(painter, _NUMBER, f"{number} of {len(slides)}", font(SMALL_TYPE))
    return signed(bytes(buffer.data().data()), ".pdf")


def _paint_graph(painter: QPainter, picture: Picture, subject: list[str]) -> None:
    view = fitted_view(picture, subject, (_GRAPH.width(), _GRAPH.height()), 1.0)
    zoom = _GRAPH.width() / view.width()
    painter.save()
    painter.setClipRect(_GRAPH)
    painter.translate(_GRAPH.topLeft())
    painter.scale(zoom, zoom)
    painter.translate(-view.topLeft())
    picture.paint(painter, within=view)
    painter.restore()
    legend, scale = fitted_legend(picture, _LEGEND.width(), rows=1)
    painter.save()
    painter.translate(_LEGEND.topLeft())
    painter.scale(scale, scale)
    legend.paint(painter)
    painter.restore()
