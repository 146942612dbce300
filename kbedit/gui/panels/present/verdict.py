"""The ringed belief in large type, over a bar as wide as the stage."""

from math import inf

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kbedit.belief.advice import NO, YES, advice_on
from kbedit.gui.graph.canvas import GraphCanvas
from kbedit.gui.graph.edges import highlight
from kbedit.gui.graph.labels import draw_centred, font, text_width, wrapped
from kbedit.gui.graph.picture import Picture
from kbedit.gui.widgets.range_bar import paint_range

_HEIGHT = 80  # it is laid out at this height, and then scaled
_MARGIN, _GAP = 16, 22
_TEXT_HEIGHT, _BAR_TOP, _BAR_HEIGHT = 48, 55, 19
_LARGE, _TITLE, _SMALL = 42, 36, 22


class VerdictStrip(QWidget):
    """It changes when the revision reaches the ringed node, and no sooner."""

    def __init__(self, view: GraphCanvas) -> None:
        super().__init__()
        self._view = view
        self.setAccessibleName("Verdict")
        view.playback.moved.connect(self.follow)

    def follow(self) -> None:
        self.setAccessibleDescription(" | ".join(filter(None, _words(self._view.picture, inf))))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._view.picture
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(picture.colours.base))
            paint_verdict(painter, QRectF(self.rect()), picture, self._view.playback.time)


def _words(picture: Picture, time: float) -> tuple[str, str, str, str]:
    """Return the ringed belief's title, its figures, its verdict and what they were."""
    if (key := picture.diagram.goal) is None or key not in picture.nodes:
        return "", "", "", ""
    node, look = picture.shown(key, time)
    if node.is_outline:
        return node.title, node.figures or "not in play yet", "", ""
    figures = "" if node.words in ("unknown", "a contradiction") else node.figures
    was = f"was {look.was.figures}" if look.was and not look.is_stale else ""
    verdict = node.words.replace(" true", "").replace(" false", " not")  # as Why words it
    return node.title, figures, verdict.replace("unknown", "not known"), was


def paint_verdict(painter: QPainter, box: QRectF, picture: Picture, time: float = inf) -> None:
    if (key := picture.diagram.goal) is None or key not in picture.nodes:
        return
    (node, look), colours = picture.shown(key, time), picture.colours
    title, figures, verdict, was = _words(picture, time)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(box.topLeft())
    painter.scale(scale := box.height() / _HEIGHT, scale)
    room = box.width() / scale - 2 * _MARGIN
    bar = QRectF(_MARGIN, _BAR_TOP, room, _BAR_HEIGHT)
    if look.bar:
        paint_range(painter, bar, look.bar, look.was.range if look.was and was else None, colours)
    else:
        painter.fillRect(bar, QColor(colours.alternate))
    ink = colours.muted if node.is_outline else colours.text
    sides = {YES: colours.evidence_for, NO: colours.evidence_against}
    side = sides.get(advice_on(node.range), ink) if node.range else ink
    pieces = [
        ("".join(wrapped(title, font(_TITLE), 0.6 * room, 1)) + ":", font(_TITLE), ink),
        (verdict, font(_LARGE, bold=True), side),
        (figures, font(_TITLE, bold=not node.is_outline), ink),
        (was, font(_SMALL), ink),
    ]
    widths = [text_width(text, in_font) + _GAP * bool(text) for text, in_font, _ in pieces]
    painter.translate(_MARGIN, _TEXT_HEIGHT / 2 + 2)
    painter.scale(squeeze := min(1, room / sum(widths)), squeeze)
    left = -_GAP / 2
    for piece, width in zip(pieces, widths, strict=True):
        text, in_font, colour = piece
        if was and piece is pieces[-1]:
            left = room / squeeze - width
            painter.setPen(highlight(colours))
            painter.setBrush(QColor(colours.moved))
            painter.drawRoundedRect(QRectF(left, -16, width, 32), 16, 16)
        painter.setPen(QColor(colour))
        draw_centred(painter, QRectF(left, -_TEXT_HEIGHT / 2, width, _TEXT_HEIGHT), text, in_font)
        left += width
    painter.restore()
