import os
import pkgutil
from threading import Event

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from kbedit.gui.app.session import Session
from kbedit.gui.widgets.theme import theme
from kbedit.language.document.document import Document
from kbedit.resources import SAMPLES


@pytest.fixture(autouse=True)
def private_preferences(qapp, tmp_path):
    """Preferences, and the recovery folder beside them, never touch the user's own."""
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(tmp_path / "preferences"))
    theme.apply("light")


@pytest.fixture
def settle(qtbot):
    """settle(session) waits until reasoning, queries and diagnostics are all done."""

    def wait(session):
        QApplication.processEvents()
        qtbot.waitUntil(lambda: session.idle, timeout=30_000)
        QApplication.processEvents()

    return wait


@pytest.fixture
def open_session(settle, monkeypatch):
    """open_session(text) gives a session with no window, for testing one panel."""
    monkeypatch.setattr("kbedit.gui.app.checker._MILLISECONDS_OF_QUIET", 5)
    sessions = []

    def open_(text=""):
        sessions.append(session := Session())
        session.set_document(Document(text))
        settle(session)
        return session

    yield open_
    for session in sessions:
        session.close()


@pytest.fixture
def open_window(qtbot, settle, tmp_path, monkeypatch):
    """open_window(text) or open_window(sample="tweety.kb") shows the real window on a copy.

    With neither it shows the Start page. `window.show_panel(key)` returns that panel.
    """
    from kbedit.gui.views.main_window import MainWindow

    monkeypatch.setattr("kbedit.gui.app.checker._MILLISECONDS_OF_QUIET", 5)
    windows = []

    def open_(text=None, *, sample=None):
        windows.append(window := MainWindow())
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        if sample or text is not None:
            path = tmp_path / (sample or "base.kb")
            path.write_bytes((SAMPLES / sample).read_bytes() if sample else text.encode())
            with qtbot.waitSignal(window.session.document_replaced, timeout=30_000):
                window.files.open(path)
        window.activateWindow()  # with no window manager, nothing does this after a dialog
        settle(window.session)
        return window

    yield open_
    for window in windows:
        window.files.may_discard = lambda: True
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def held_job(qtbot, settle, monkeypatch):
    """held_job("module.function") holds up a job whose last argument is its progress callback."""

    class HeldJob:
        def __init__(self, name):
            self.begun, self.released, self.went_on = Event(), Event(), False
            self.real = pkgutil.resolve_name(name)
            monkeypatch.setattr(name, self.run)

        def run(self, *arguments):
            self.begun.set()
            self.released.wait(10)
            arguments[-1]("Working", 0, 0)
            self.went_on = True
            return self.real(*arguments)

        def is_stopped_by(self, action, session):
            qtbot.waitUntil(self.begun.is_set)
            action()
            self.released.set()
            settle(session)
            return not self.went_on

    return HeldJob
