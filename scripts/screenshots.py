"""Makes the pictures in the README and the manual, by following the tutorial in the window.

python scripts/screenshots.py [FOLDER]      # docs/images unless told; no display is needed

The picture of the served page is made only if chromium and chromedriver are on PATH.
"""

import os
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from selenium import webdriver

import kbedit
from kbedit.gui.views.main_window import MainWindow
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.resources import SAMPLES

DOCS = Path(__file__).resolve().parent.parent / "docs"
TRIES = 500  # of 20 milliseconds each
MILLISECONDS_TO_SETTLE = 600
FRAME = 80  # in milliseconds, as is the pause on a slide
PAUSE = 2600


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Camera:
    def __init__(self, folder):
        self.folder = folder
        self.window = MainWindow()
        self.session = self.window.session
        self.window.resize(1280, 760)
        self.window.show()
        self.window.activateWindow()

    def open(self, sample):
        self.session.mark_saved()
        earlier = self.session.document
        self.window.files.open_sample(SAMPLES / sample)
        while self.session.document is earlier:
            wait(20)
        self.settle()

    def settle(self, session=None):
        wait(20)
        while not (session or self.session).idle:
            wait(20)

    def take(self, name, widget=None):
        self.settle()
        wait(MILLISECONDS_TO_SETTLE)
        picture = (widget or self.window).grab().toImage()
        path = self.folder / f"{name}.png"
        if not picture.convertToFormat(QImage.Format.Format_RGB888).save(str(path), quality=0):
            sys.exit(f"cannot write {path}")
        print(path)


def press(window, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget() or window, key, modifier)


def wait_until(is_so, what):
    for _ in range(TRIES):
        if is_so():
            return
        wait(20)
    sys.exit(f"the tutorial is out of date: {what}")


def write_base(camera, blocks):
    window = camera.window
    window.files.new()
    camera.settle()
    text = window.show_panel("text")
    QTest.keyClicks(text.view, "\n".join(blocks).replace("\n", "\r"))
    QTest.keyClick(text.view, Qt.Key.Key_Left)
    problems = window.show_panel("problems")
    wait_until(lambda: len(problems.fix_buttons) == 2, "the last line has two fixes")
    camera.take("tutorial-text")
    problems.fix_buttons[0].click()


def consult(camera, kept):
    window = camera.window
    press(window, Qt.Key.Key_F7)
    panel = window.desk.panel("consult")
    camera.settle()
    press(window, "F", Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(QApplication.focusWidget(), "ern\r")

    def is_asking(name):
        cards = panel.questions.cards
        return cards and cards[0].question.name == name and cards[0].hasFocus()

    for name in ("dry", "webs"):
        camera.settle()
        wait_until(partial(is_asking, name), f"it asks about {name}")
        press(window, Qt.Key.Key_N)
    camera.take("tutorial-consult")
    panel.bar.keep.trigger()
    camera.settle()
    wait_until(lambda: kept in camera.session.document.text, "Keep writes the case as shown")


def break_rule(camera):
    window, session = camera.window, camera.session
    press(window, Qt.Key.Key_F6)
    window.show_panel("rules")
    soggy = session.document.named("soggy")
    session.edit(edits.switch(session.document, soggy, False), "Switch off soggy")
    table = window.show_panel("problems").rows.table
    wait_until(lambda: table.model().rowCount() == 1, "one expectation fails")
    place = table.visualRect(table.model().index(0, 1)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    camera.take("tutorial-test")
    press(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    wait_until(lambda: not table.model().rowCount(), "Undo mends it")


def show_revision(camera):
    window, session = camera.window, camera.session
    camera.open("tweety.kb")
    session.choose_atom(parse_literal("flies(Tweety)").atom)
    window.show_panel("facts")
    window.show_panel("why")
    camera.settle()
    (ostrich,) = session.document.find(parse_statement("ostrich(Tweety)"), enabled=False)
    session.edit(edits.switch(session.document, ostrich, True), "Switch on ostrich(Tweety)")
    camera.settle()
    window.desk.panel("graph").view.playback.finish()
    camera.take("window")

    camera.open("tweety_lecture.kb")
    theme.apply("dark")
    present = window.show_panel("present")
    for _ in range(4):
        present.forward.trigger()
    camera.settle(present.stage)
    present.graph.view.playback.finish()
    camera.take("tutorial-present", present)


def follow_tutorial(camera):
    """What is typed, and what Keep must write, are read from the page itself."""
    page = (DOCS / "tutorial.md").read_text("utf-8")
    *typed, kept = re.findall(r"(?s)```(?:kb|text)\n(.*?)```", page)
    write_base(camera, typed)
    consult(camera, kept)
    break_rule(camera)
    show_revision(camera)


def show_large_base(camera):
    camera.window.resize(1280, 760)
    camera.open("car_faults.kb")
    press(camera.window, Qt.Key.Key_F6)
    camera.window.pages.focus_panel("grid")
    camera.window.desk.toggle_filling()
    camera.take("grid", camera.window.desk.panel("grid"))
    camera.window.desk.toggle_filling()
    graph = camera.window.show_panel("graph")
    camera.window.pages.focus_panel("graph")
    camera.window.desk.toggle_filling()
    camera.settle()
    graph.whole.trigger()
    camera.take("map", graph)
    camera.window.desk.toggle_filling()


def show_served_page(folder):
    """A late parcel, whose refund is owed unless there was a storm."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "no-proxy-server", "hide-scrollbars"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with kbedit.serve(SAMPLES / "claims.kb") as server, webdriver.Chrome(options, service) as page:
        page.set_window_size(1000, 840)
        page.implicitly_wait(10)
        page.get(server.url)
        page.find_element("xpath", '//button[.="late"]').click()
        page.find_element("id", "value").send_keys("5\n")
        page.find_element("xpath", '//h2[contains(., "storm")]')
        page.save_screenshot(folder / "served.png")
    print(folder / "served.png")


def film_revision(camera):
    """The lecture's slides on which Tweety becomes an ostrich, a frame at a time."""
    theme.apply("light")
    camera.window.resize(980, 545)
    present = camera.window.show_panel("present")
    playback, frames, durations = present.graph.view.playback, [], []

    def shoot(duration):
        above = present.rect()
        above.setBottom(present.settings_bar.mapTo(present, above.topLeft()).y() - 1)
        shot = present.grab(above).toImage().convertToFormat(QImage.Format.Format_RGB888)
        size, pixels = shot.size().toTuple(), bytes(shot.constBits())
        frames.append(Image.frombytes("RGB", size, pixels, "raw", "RGB", shot.bytesPerLine()))
        durations.append(duration)

    present.back.trigger()
    present.back.trigger()
    wait(MILLISECONDS_TO_SETTLE)
    for is_filmed in (False, True, True):
        present.forward.trigger()
        camera.settle(present.stage)
        playback.clock.pause()
        for time in range(FRAME, playback.clock.duration() * is_filmed, FRAME):
            playback.clock.setCurrentTime(time)
            shoot(FRAME)
        playback.finish()
        shoot(PAUSE)
    # With one palette and no dithering, a frame stores only the little that changed.
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(frames[::9])))
    for number, frame in enumerate(frames[::9]):
        sheet.paste(frame, (0, height * number))
    palette = sheet.quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = camera.folder / "revision.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)
    print(path)


def main():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    folder = Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as preferences:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
        application = QApplication([])
        theme.apply("light")
        camera = Camera(folder)
        try:
            follow_tutorial(camera)
            film_revision(camera)
            show_large_base(camera)
        finally:
            camera.session.unkept.clear()
            camera.session.mark_saved()
            camera.window.close()
            application.quit()
    if shutil.which("chromium") and shutil.which("chromedriver"):
        show_served_page(folder)


if __name__ == "__main__":
    main()
