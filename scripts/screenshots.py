"""Makes the pictures in the README and the tutorial, by following the tutorial in the window.

python scripts/screenshots.py [FOLDER]      # docs/images unless told; no display is needed
"""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kbedit.gui.views.main_window import MainWindow
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.resources import SAMPLES

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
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


def follow_tutorial(camera):
    window, session = camera.window, camera.session
    camera.open("tweety.kb")
    session.choose_atom(parse_literal("flies(Tweety)").atom)
    camera.take("tutorial-opening")

    (ostrich,) = session.document.find(parse_statement("ostrich(Tweety)"), enabled=False)
    session.edit(edits.switch(session.document, ostrich, True), "Switch on ostrich(Tweety)")
    window.show_panel("rules")
    session.choose_entry(session.document.named("ostriches"))
    camera.take("window")

    trials = window.show_panel("trials")
    for action in [trials.failure] * 5 + [trials.success]:
        action.trigger()
    camera.take("tutorial-trials", trials)

    window.pages.focus_panel("text")
    text = window.show_panel("text")
    QTest.keyClick(text.view, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(text.view, "penguin(?x) -> bird(?x)\rpenguin(Pingu)\r")
    QTest.keyClicks(text.view, "penguin(?x) -> not flies(?x) 0.99\r")
    QTest.keyClick(text.view, Qt.Key.Key_Left)
    problems = window.show_panel("problems")
    camera.take("tutorial-text")
    problems.fix_buttons[0].click()

    ask = window.show_panel("ask")
    window.settings_bar.fractions["c1"].number.setValue(0.05)
    QTest.keyClicks(ask.goal, "flies(?x)\r")
    camera.take("tutorial-ask", ask)

    changes = window.show_panel("changes")
    changes.steps.table.selectRow(1)
    camera.take("tutorial-changes", changes)

    camera.open("tweety_lecture.kb")
    theme.apply("dark")
    present = window.show_panel("present")
    for _ in range(4):
        present.forward.trigger()
    camera.settle(present.stage)
    present.graph.view.playback.finish()
    camera.take("tutorial-present", present)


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
    folder = Path(sys.argv[1]) if sys.argv[1:] else IMAGES
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as preferences:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
        application = QApplication([])
        theme.apply("light")
        camera = Camera(folder)
        try:
            follow_tutorial(camera)
            film_revision(camera)
        finally:
            camera.session.mark_saved()
            camera.window.close()
            application.quit()


if __name__ == "__main__":
    main()
