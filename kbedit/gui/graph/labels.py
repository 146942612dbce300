"""The text of a node, broken into lines, and the room it needs."""

import re
from functools import cache, lru_cache
from typing import Literal as OneOf
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from kbedit.explain.graphs.diagram import DiagramNode, NodeKind, printable

# Drawings have units of their own, in which a title is this high; views and files scale them.
TYPE_SIZE = 14
SMALL_TYPE = 12
TITLE_LINE = 16.0
SMALL_LINE = 14.0
PADDING = 5.0
BAR_ROOM = 13.0
ROW_BAR = 50.0  # the width of a row's bar
ROW_GAP = 5.0
_ROW_WIDTH = 160.0
_NAME_ROW_WIDTH = 105.0
_CRITERION_WIDTH = 235.0
_MAP_WIDTHS: dict[NodeKind, float] = {"sign": 190.0, "value": 150.0}  # fixed, so that they line up

# A narrow label takes more lines, and a wide one fewer. A brief one has only its title and its bar.
Style = OneOf["full", "wide", "narrow", "brief", "map"]

_WIDEST_TEXT: dict[Style, float] = {
    "full": 165.0,
    "wide": 320.0,
    "narrow": 100.0,
    "brief": 200.0,
    "map": 165.0,
}
_NARROWEST_TEXT = 88.0  # has room for a range
_LONGEST_TEXT = 400  # characters worth measuring
_BREAKS = re.compile(r"(?<=[ _])(?![ _])|(?<!\()(?=\()|(?<=\w-)(?=[^\W\d])")


class Label(NamedTuple):
    title: tuple[str, ...]
    subtitle: tuple[str, ...]
    numbers: int  # lines of figures
    rows: int
    inset: float  # from the sides of the node to its text
    width: float  # of the node
    height: float
    has_bar: bool


@cache
def font(size: int, bold: bool = False) -> QFont:
    result = QFont()
    result.setPixelSize(size)
    result.setBold(bold)
    # Hinted widths change with the zoom, and would overflow their boxes.
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


def title_font(kind: NodeKind) -> QFont:
    if kind in _MAP_WIDTHS:
        return font(TYPE_SIZE - 1, bold=kind == "value")
    return font(TYPE_SIZE - 1) if kind == "rule" else font(TYPE_SIZE, bold=True)


def text_width(text: str, in_font: QFont) -> float:
    return QFontMetricsF(in_font).horizontalAdvance(text)


def label_for(node: DiagramNode, style: Style = "full") -> Label:
    if node.kind in _MAP_WIDTHS:
        titles = wrapped(node.title, title_font(node.kind), _MAP_WIDTHS[node.kind], 3)
        height = TITLE_LINE * len(titles) + PADDING * (2 if node.kind == "value" else 0.6)
        return Label(titles, (), 0, 0, 6, _MAP_WIDTHS[node.kind] + 12, height, False)
    if node.rows and not node.figures:
        return _label(node.kind, node.title, "", 0, len(node.rows), False, _WIDEST_TEXT[style])
    has_bar = node.kind != "score"
    if style == "brief":
        return _label(node.kind, node.title, "", 0, 0, has_bar, _WIDEST_TEXT[style])
    numbers, rows = 2 if node.counts else 1, len(node.rows)
    return _label(node.kind, node.title, node.subtitle, numbers, rows, has_bar, _WIDEST_TEXT[style])


@lru_cache(maxsize=4096)
def _label(
    kind: NodeKind,
    title: str,
    subtitle: str,
    numbers: int,
    rows: int,
    has_bar: bool,
    widest: float,
) -> Label:
    small = font(SMALL_TYPE - 1)
    row_width = _CRITERION_WIDTH if kind == "score" else _ROW_WIDTH if numbers else _NAME_ROW_WIDTH
    row_width *= bool(rows)
    widest = max(widest, row_width)
    most_lines = 4 if widest >= _WIDEST_TEXT["full"] else 8
    titles = wrapped(title, title_font(kind), widest, most_lines)
    subtitles = wrapped(subtitle, small, widest, most_lines)
    width = max(
        _NARROWEST_TEXT if numbers else _NARROWEST_TEXT / 2,
        row_width,
        *(text_width(line, title_font(kind)) for line in titles),
        *(text_width(line, small) for line in subtitles),
    )
    height = TITLE_LINE * len(titles) + SMALL_LINE * (len(subtitles) + numbers + rows)
    height += BAR_ROOM * has_bar + ROW_GAP * bool(rows) + 2 * PADDING
    height -= 3 * (has_bar and not numbers)
    inset = 13.0 if kind in ("rule", "model", "group") else 10.0
    return Label(titles, subtitles, numbers, rows, inset, round(width) + 2 * inset, height, has_bar)


def wrapped(text: str, in_font: QFont, width: float, most_lines: int) -> tuple[str, ...]:
    """Break after a space, `_` or `-`, before `(`, or in a long word. Elide what will not fit."""
    premises, arrow, conclusion = text.rpartition(" → ")
    if arrow and text_width(text[:_LONGEST_TEXT], in_font) > width:
        ending = _broken(f"→ {conclusion}", in_font, width, most_lines - 1)
        return _broken(premises, in_font, width, most_lines - len(ending)) + ending
    return _broken(text, in_font, width, most_lines)


def _broken(text: str, in_font: QFont, width: float, most_lines: int) -> tuple[str, ...]:
    lines = [""]
    for piece in _BREAKS.split(printable(text[:_LONGEST_TEXT])):
        is_long = text_width(piece, in_font) > 1.2 * max(width, _WIDEST_TEXT["full"])
        for part in piece if is_long else [piece]:
            if lines[-1] and text_width((lines[-1] + part).rstrip(), in_font) > width:
                lines.append("")
            lines[-1] += part
    if len(lines) > most_lines:
        rest = "".join(lines[most_lines - 1 :])
        elided = QFontMetricsF(in_font).elidedText(rest, Qt.TextElideMode.ElideMiddle, width)
        lines[most_lines - 1 :] = [elided]
    return tuple(line.strip() for line in lines if line)


def draw_centred(painter: QPainter, box: QRectF, text: str, in_font: QFont) -> None:
    """One line of plain text, made smaller if it would not fit."""
    metrics = QFontMetricsF(in_font)
    width = metrics.horizontalAdvance(text)
    scale = min(1.0, (box.width() + 1) / max(width, 1))
    painter.save()
    painter.setFont(in_font)
    painter.translate(box.center())
    painter.scale(scale, scale)
    painter.translate(-width / 2, (metrics.ascent() - metrics.descent()) / 2)
    painter.drawText(0, 0, text)
    painter.restore()
