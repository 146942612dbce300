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
    """Each is "#rrggbb" and has one meaning. Those for text are legible on `base` and `window`."""

    window: str
    base: str  # behind tables, text and plots
    alternate: str
    border: str
    text: str
    muted: str
    evidence_for: str  # blue and orange stay apart for colour-blind readers
    evidence_against: str
    uncertain: str  # grey: what is not known, as between the ends of a range
    flow: str  # green: evidence that flows back against an arrow
    accent: str  # teal: what is chosen, has the focus or can be pressed
    on_accent: str
    selection: str  # behind what is chosen, which keeps its colour
    moved: str  # yellow: behind what the last edit changed
    error: str  # red: cannot be used
    warning: str  # violet: read with care, as a conflict, a cutoff or an estimate
    notice: str  # behind a warning
    variable: str
    literal: str  # numbers and quoted text


LIGHT = Colours(
    window="#f1f3f5", base="#ffffff", alternate="#f8f9fa", border="#d3d8de",
    text="#1c2430", muted="#5f6b7a",
    evidence_for="#2170c2", evidence_against="#d9680f", uncertain="#d3d8df", flow="#2f8f3a",
    accent="#0b7468", on_accent="#ffffff", selection="#d3eee8", moved="#fff5c9",
    error="#c4203f", warning="#8338b8", notice="#f1e7fa", variable="#3c7515", literal="#756517",
)  # fmt: skip
DARK = Colours(
    window="#262a31", base="#1b1e24", alternate="#20242b", border="#3f4651",
    text="#e2e6ec", muted="#9aa5b4",
    evidence_for="#5aa7ee", evidence_against="#f0954a", uncertain="#535b68", flow="#6cc476",
    accent="#4cc9b6", on_accent="#0c1917", selection="#1c4540", moved="#3d391c",
    error="#ff7b8e", warning="#cb9ff5", notice="#392d4a", variable="#a3d174", literal="#d3c88a",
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
        # Qt's own disabled look is a pale grey, which on a dark ground stands out all the more.
        for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.35)):
            pixmap = QPixmap(QSize(side, side))
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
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
