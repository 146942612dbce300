"""Starts the window."""

import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication, QMessageBox

from kbedit.gui.app.preferences import chosen_theme
from kbedit.gui.views.main_window import MainWindow
from kbedit.gui.widgets.messages import show_error
from kbedit.gui.widgets.theme import icon, theme

# How long the window waits for a worker to hand over the interpreter. Python's 5 ms, paid on
# every call from Qt into Python, would make it stutter. Windows waits in whole milliseconds, and
# less than one would round to no wait at all.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.00005


def main() -> int:
    """`kbedit-window [FILE]`, which on Windows has no console to print to."""
    return run(Path(sys.argv[1]) if sys.argv[1:] else None)


def run(path: Path | None) -> int:
    application = QApplication(["kbedit"])
    application.setApplicationName("kbedit")
    application.setWindowIcon(icon("kbedit"))
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # unsaved work stays in the recovery copy
    theme.apply(chosen_theme())
    application.styleHints().colorSchemeChanged.connect(lambda _: theme.apply(chosen_theme()))
    window = MainWindow()
    sys.excepthook = ExceptionReporter(window)
    window.show()  # first, or floating panels and messages would come up underneath it
    if path:
        window.files.open_or_start(path)
    return application.exec()


class ExceptionReporter:
    """Tells of a bug and carries on, so that the document can still be saved.

    Each bug is shown once: one in painting would otherwise bury the window in messages.
    """

    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._seen: set[tuple[str, ...]] = set()

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        traceback.print_exception(error)
        place = (kind.__name__, *traceback.format_tb(trace)[-1:])
        if place in self._seen or self._window.findChild(QMessageBox):
            return
        self._seen.add(place)
        show_error(
            self._window,
            "Something went wrong inside kbedit. Your text is intact, and you can still save it.",
            f"{kind.__name__}: {error}",
            "".join(traceback.format_exception(error)),
        )
