"""How quickly the window starts, and how it responds on a large base.

    python -m tests.benchmarks.window [--individuals 100000]

The start is set beside a bare Qt window's in the same run. A stall is the longest time for which
the window did not return to its event loop. On the large base, times are in CPU time, so that a
busy machine lengthens them less. With no display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog

from kbedit.gui.launch import SWITCH_SECONDS
from kbedit.gui.text.mirror import Mirror
from kbedit.gui.views.main_window import MainWindow
from kbedit.gui.widgets.listing import Listing
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from kbedit.language.parsing.parser import parse_statement
from kbedit.resources import SAMPLES
from tests.benchmarks.workloads import CLASSES, taxonomy

BARE_START = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([])
window = QMainWindow()
window.show()
application.processEvents()
os._exit(0)
"""
KBEDIT_START = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from kbedit.gui import launch

class Timed(launch.MainWindow):
    def __init__(self):
        super().__init__()
        self.session.atom_chosen.connect(self.leave_once_drawn)

    def leave_once_drawn(self):
        if self.session.chosen_atom and self.session._scheduler.idle:
            self.repaint()
            os._exit(0)
        QTimer.singleShot(1, self.leave_once_drawn)

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, sys.argv[2])
launch.MainWindow = Timed
launch.run(Path(sys.argv[1]))
"""


def seconds_to_run(program, *arguments):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", program, *arguments], check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def base_text(individuals):
    workload = taxonomy(individuals)
    return "\n".join([workload.rules["kbedit"], *(atom for atom, _ in workload.atoms()), ""])


def longest_stall(steps, finished=lambda: True, milliseconds_apart=30):
    """Take the steps one by one from the event loop, then wait until `finished`."""
    steps, loop, beats = iter(steps), QEventLoop(), [time.process_time()]

    def advance():
        if step := next(steps, None):
            step()
        elif finished():
            loop.quit()

    heart, pace = QTimer(interval=1), QTimer(interval=milliseconds_apart)
    heart.timeout.connect(lambda: beats.append(time.process_time()))
    pace.timeout.connect(advance)
    heart.start()
    pace.start()
    loop.exec()
    return max(later - earlier for earlier, later in pairwise(beats))


def report(name, seconds):
    print(f"{name:52}{1000 * seconds:8.0f} ms", flush=True)


def measure_large_base(path):
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    session = window.session

    def quiet():
        listings = window.findChildren(Listing)
        filling = any(mirror.is_loading for mirror in window.findChildren(Mirror))
        reading = filling or window.findChild(QProgressDialog)
        return not reading and session.idle and not any(each.working for each in listings)

    def stall(name, steps):
        report(f"{name}: longest stall", longest_stall(steps, quiet))

    def typing(field, text):
        return [lambda key=key: QTest.keyClick(field, key) for key in text]

    longest_stall([lambda: window.files.open(SAMPLES / "tweety.kb")], quiet)
    start = time.process_time()
    stall("opening", [lambda: window.files.open(path)])
    report(
        f"opening, until {len(session.beliefs):,} beliefs are listed", time.process_time() - start
    )
    stall("showing Facts", [lambda: window.show_panel("facts")])
    times = []

    def edit_a_fact(number):
        start = time.process_time()
        (entry,) = session.document.find(parse_statement(f"{CLASSES[0]}(i{number})"))
        session.edit(edits.replace(session.document, entry, f"{CLASSES[0]}(new{number})"), "Edit")
        while session.last_revision.step is not session.history.to_undo:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()  # paints whatever the edit touched
        times.append(time.process_time() - start)

    longest_stall([lambda n=n: edit_a_fact(n) for n in range(1, 21)], quiet, 400)
    report("editing a fact, to repaint: median", statistics.median(times))
    report("editing a fact, to repaint: worst of 20", max(times))
    for key in ("beliefs", "facts"):
        panel = window.show_panel(key)
        bar = panel.table.verticalScrollBar()
        places = range(0, bar.maximum(), bar.maximum() // 40)
        stall(f"scrolling {key}", [lambda bar=bar, at=at: bar.setValue(at) for at in places])
        stall(f"filtering {key}", [*typing(panel.filter, "i123"), panel.filter.clear])
    table = window.show_panel("beliefs").table
    stall("sorting beliefs by tag", [lambda: table.sortByColumn(2, Qt.SortOrder.DescendingOrder)])
    stall("sorting beliefs by name", [lambda: table.sortByColumn(0, Qt.SortOrder.AscendingOrder)])
    g = window.settings_bar.fractions["g"].slider
    stall("dragging g", [lambda at=at: g.setValue(at) for at in range(10, 25)])
    stall("showing Text", [lambda: window.pages.focus_panel("text")])
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    stall("typing in Text", typing(window.focusWidget(), f"\r{CLASSES[0]}(typed) [0.5, 1]"))
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Home, Qt.KeyboardModifier.ControlModifier)
    stall("typing in a rule that all use", typing(window.focusWidget(), "first: "))
    session.mark_saved()
    window.close()


def measure_long_log(path, trials):
    path.write_text("a\nr: a -> b 0 of 0\n" + "trial r success\ntrial r failure\n" * (trials // 2))
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    session = window.session

    def quiet():
        return session.idle and len(session.document) > trials

    longest_stall([lambda: window.files.open(path)], quiet)
    panel = window.show_panel("trials")
    longest_stall([panel.show_log.trigger], quiet)
    stall = longest_stall([panel.success.trigger] * 10, quiet, 400)
    report(f"a trial, after {trials:,} in the log: longest stall", stall)
    session.mark_saved()
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--individuals", type=int, default=100_000)
    individuals = parser.parse_args().individuals
    with tempfile.TemporaryDirectory() as folder:
        bare = seconds_to_run(BARE_START)
        ours = seconds_to_run(KBEDIT_START, SAMPLES / "tweety.kb", folder)
        report(f"start on tweety.kb ({ours / bare:.1f} times a bare Qt window)", ours)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application = QApplication([])
        sys.setswitchinterval(SWITCH_SECONDS)
        theme.apply("light")
        path = Path(folder) / "taxonomy.kb"
        path.write_text(base_text(individuals))
        measure_large_base(path)
        measure_long_log(path, individuals)
        application.quit()


if __name__ == "__main__":
    main()
