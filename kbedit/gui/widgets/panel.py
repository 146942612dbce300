"""What every panel has in common. Titles, places and menu commands are in the registry."""

from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QStackedLayout, QVBoxLayout, QWidget

from kbedit.gui.app.session import Session
from kbedit.gui.widgets.theme import theme


def plain_label(text: str = "", role: str = "") -> QLabel:
    """A label that never reads markup. Roles: muted, hint, heading, error, warning."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    return label


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so users' text has to be escaped."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


class Panel(QWidget):
    """Put controls in `self.column`, then the main view under them with `set_content`.

    Connect the session's signals to `invalidate` and redraw in `refresh`: a panel that is out of
    sight then does no work, and one that is built late starts from the session as it stands.
    """

    shows_beliefs = True  # so it is veiled while they are stale, or its own query is overdue
    dismissed = Signal()  # a panel that fills the window asks to give it back

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 4, 4, 4)
        self.column.setSpacing(4)
        self.hint = plain_label(role="hint")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setWordWrap(True)
        self._pages = QStackedLayout()
        self._outdated = True
        self._veil = _Veil(self)
        self._show_stale()
        session.stale_changed.connect(self._show_stale)
        session.overdue_changed.connect(self._show_stale)
        theme.changed.connect(self.restyle)

    def set_content(self, content: QWidget) -> None:
        self.column.addLayout(self._pages, 1)
        self._pages.addWidget(content)
        self._pages.addWidget(self.hint)
        self.setFocusProxy(content)

    def show_hint(self, text: str | None) -> None:
        """Say what to do in place of the content, or with None show the content again."""
        self.hint.setText(text or "")
        self._pages.setCurrentIndex(1 if text else 0)

    def invalidate(self, *_: object) -> None:
        """Refresh now, or when next shown."""
        self._outdated = not self.isVisible()
        if not self._outdated:
            self.refresh()

    def refresh(self) -> None:
        """Show the session as it stands."""

    def may_discard(self) -> bool:
        """Ask before work that only this panel holds goes with the base. Returns whether it may."""
        return True

    def restyle(self) -> None:
        """Take up the colours of a new theme."""
        self.invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._outdated:
            self._outdated = False
            self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._veil.setGeometry(self.rect())

    def _show_stale(self) -> None:
        stale = self.session.stale or self.session.is_overdue(self)
        self._veil.setVisible(stale and self.shows_beliefs)
        self._veil.raise_()


class _Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("veil")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = QColor(theme.colours.window)
        colour.setAlphaF(0.6)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)
