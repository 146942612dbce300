"""How quickly a grid of 2,000 rules opens, scrolls and takes an edit.

    python -m tests.benchmarks.grid

Times are the window thread's own, beside a bare QTableWidget's with the same cells in the same
run. With no display, set QT_QPA_PLATFORM=offscreen.
"""

import tempfile
import time

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from kbedit.gui.views.main_window import MainWindow
from kbedit.gui.widgets.theme import theme
from kbedit.language.document.document import Document
from tests.benchmarks.window import longest_stall, report

VALUES = [f"v{n}" for n in range(10)]
HEAD = [f"goal dx(?p, {{{', '.join(VALUES)}}})", *(f"base dx(?p, {v}) 50 of 500" for v in VALUES)]
CELLS = [(n, v, (7 * n + 3 * at) % 10) for n in range(200) for at, v in enumerate(VALUES)]
BASES = {
    "classes": [*HEAD, *(f"s{n}(?p) -> dx(?p, {v}) {count} of 45" for n, v, count in CELLS)],
    "signs": [*HEAD, *(f"dx(?p, {v}) -> s{n}(?p) {count} of 50" for n, v, count in CELLS)],
    "decisions": [
        HEAD[0],
        *(
            f"size(?p, ?s) & ?s >= {n} & ?s < {n + 1} & kind(?p, {v}) -> dx(?p, {VALUES[count]})"
            for n, v, count in CELLS
        ),
    ],
}


def seconds(action):
    start = time.thread_time()
    action()
    QApplication.processEvents()
    return time.thread_time() - start


def worst_page(table):
    bar = table.verticalScrollBar()
    places = range(0, bar.maximum(), bar.pageStep())
    return max(seconds(lambda at=at: bar.setValue(at)) for at in places)


def fill(peer, lines):
    peer.setRowCount(len(lines))
    peer.setColumnCount(len(lines[0]))
    for row, line in enumerate(lines):
        for column, text in enumerate(line):
            peer.setItem(row, column, QTableWidgetItem(text))
    peer.show()


def measure(name, lines):
    window, peer = MainWindow(), QTableWidget()
    window.resize(1366, 768)
    window.show()
    session = window.session
    window.show_panel("graph")  # the last window left the grid in front
    longest_stall([lambda: session.set_document(Document("\n".join(lines)))], lambda: session.idle)
    opening = seconds(lambda: window.show_panel("grid"))
    longest_stall([lambda: None], lambda: session.idle)
    panel = window.show_panel("grid")
    cells = panel.grid.as_table()
    peer.resize(panel.table.size())
    for task, own, other in (
        ("opening", opening, seconds(lambda: fill(peer, cells))),
        ("the slowest page", worst_page(panel.table), worst_page(peer)),
    ):
        report(f"{name}: {task}, {own / other:.1f} times a bare table's", own)
    text = "under 0" if name == "decisions" else "2"
    report(
        f"{name}: typing a cell",
        seconds(lambda: panel.table.typed.emit(3, 0 if name == "decisions" else 1, text, True)),
    )
    assert session.history.position == 1
    session.mark_saved()
    window.close()
    peer.close()


def main():
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, folder)
        theme.apply("light")
        for name, lines in BASES.items():
            measure(name, lines)
    application.quit()


if __name__ == "__main__":
    main()
