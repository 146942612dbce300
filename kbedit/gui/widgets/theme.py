"""Light and dark looks. Read `theme.colours` when painting, and repaint on `theme.changed`."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from kbedit.resources import RESOURCES


@dataclass(frozen=True)
class Colours:
    """Each is "#rrggbb". Those for text are legible on `base` and on `window`."""

    window: str
    base: str  # behind tables, text and plots
    alternate: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str  # behind selected text, which keeps its colour
    evidence_for: str  # blue and orange stay apart for colour-blind readers
    evidence_against: str
    uncertain: str  # the part of a range bar between low and high
    moved: str  # behind what the last edit changed
    error: str
    warning: str
    success: str
    keyword: str
    variable: str
    number: str
    string: str


LIGHT = Colours(
    window="#eff1f4", base="#ffffff", alternate="#f7f8fa", border="#d0d5dd",
    text="#1c2430", muted="#5f6b7a", accent="#1f66c1", on_accent="#ffffff", selection="#d5e5fa",
    evidence_for="#2171b5", evidence_against="#c75b0c", uncertain="#d9dde4", moved="#fff4cf",
    error="#c22a2a", warning="#8f6200", success="#1b7a43",
    keyword="#7a3db8", variable="#0b7476", number="#b04e0a", string="#2d7330",
)  # fmt: skip
DARK = Colours(
    window="#262a31", base="#1b1e24", alternate="#20242b", border="#3f4651",
    text="#e2e6ec", muted="#9aa5b4", accent="#66a8f5", on_accent="#10151c", selection="#27446a",
    evidence_for="#5aa7ee", evidence_against="#f0954a", uncertain="#474e5a", moved="#3d371f",
    error="#ff7b74", warning="#e5b84b", success="#5fcb8b",
    keyword="#c79bf2", variable="#5cc9c4", number="#f2a66b", string="#94ce86",
)  # fmt: skip

_PALETTE_ROLES = {
    "window": ("Window", "Button"),
    "base": ("Base", "ToolTipBase", "Light"),
    "alternate": ("AlternateBase", "Midlight"),
    "border": ("Mid", "Dark", "Shadow"),
    "text": ("Text", "WindowText", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "accent": ("Link", "LinkVisited", "Accent"),
    "selection": ("Highlight",),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._applied = False

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    def apply(self, name: str) -> None:
        """Switch to "light" or "dark", or to whichever the "system" uses."""
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
        application = QApplication.instance()
        if not isinstance(application, QApplication) or (self._applied and colours is self.colours):
            return
        if not self._applied:
            application.setStyle("Fusion")
        self.colours, self._applied = colours, True
        application.setPalette(_palette(colours))
        sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
        icons = (RESOURCES / "icons").as_posix()
        application.setStyleSheet(sheet.substitute(asdict(colours), icons=icons))
        for widget in application.allWidgets():
            for target in (widget, *widget.actions()):
                if isinstance(target, QAction | QAbstractButton) and target.property("glyph"):
                    set_icon(target, *target.property("glyph").split())
        self.changed.emit()


theme = Theme()


def icon(name: str, colour: str = "text") -> QIcon:
    """resources/icons/NAME.svg, drawn in one of the present theme's named colours."""
    return _tinted_icon(name, getattr(theme.colours, colour))


def set_icon(target: QAction | QAbstractButton, name: str, colour: str = "text") -> None:
    """Give an action or a button an icon that follows the theme."""
    target.setProperty("glyph", f"{name} {colour}")
    target.setIcon(icon(name, colour))


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


@cache
def _tinted_icon(name: str, colour: str) -> QIcon:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_bytes()
    renderer = QSvgRenderer(drawing.replace(b"currentColor", colour.encode()))
    result = QIcon()
    for side in (16, 32, 64):
        pixmap = QPixmap(QSize(side, side))
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.window))
    for name, roles in _PALETTE_ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(getattr(colours, name)))
    faded = QColor(colours.muted)
    faded.setAlphaF(0.6)
    for role in _PALETTE_ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], faded)
    return palette
