"""The lecture's graph, with its verdict, its legend and a line that says what is happening."""

from functools import partial

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QFontInfo, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from kbedit.explain.graphs.diagram import Diagram, printable
from kbedit.explain.graphs.lecture_graph import subject_keys
from kbedit.gui.app.live_words import LiveWords
from kbedit.gui.app.session import Session
from kbedit.gui.graph.labels import draw_centred, font
from kbedit.gui.graph.legend import LegendStrip
from kbedit.gui.graph.picture import Controls
from kbedit.gui.graph.view import GraphView
from kbedit.gui.panels.present.lecture import Lecture
from kbedit.gui.panels.present.verdict import VerdictStrip
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.gui.widgets.theme import theme
from kbedit.workspace.slides import Audience, lecture_graph, statements_to_come, switched_off

_MILLISECONDS_AFTER_RESIZE = 150
_MILLISECONDS_OF_A_MESSAGE = 6_000


class _Line(QWidget):
    """Its text shrinks to fit, since a lecturer cannot hover for the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._tone = "", "text"

    def say(self, text: str, tone: str) -> None:
        self.text, self._tone = text, tone
        self.setAccessibleName(text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(getattr(theme.colours, self._tone)))
            in_font = font(QFontInfo(self.font()).pixelSize())
            draw_centred(painter, QRectF(self.rect()).adjusted(6, 0, -6, 0), self.text, in_font)


class StageGraph(QueryPanel):
    def __init__(self, stage: Session, lecture: Lecture, words: LiveWords) -> None:
        super().__init__(stage)
        self.view = GraphView(stage, Controls(switches=True, grips=True), is_slow=True)
        self.verdict, self.legend, self.line = VerdictStrip(self.view), LegendStrip(), _Line()
        self._lecture, self._words = lecture, words
        self.follow()
        self._message = ""
        self._is_untidy = False
        self.column.setContentsMargins(0, 0, 0, 0)
        self._rows = column = QVBoxLayout(content := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        self._foot = QStackedWidget()
        self._foot.addWidget(self.legend)
        self._foot.addWidget(self.line)
        for widget in (self.view, self.verdict, self._foot):
            column.addWidget(widget, widget is self.view)
        self.set_content(content)
        self._resized = QTimer(self, singleShot=True, interval=_MILLISECONDS_AFTER_RESIZE)
        self._resized.timeout.connect(self._redraw)
        self._passing = QTimer(self, singleShot=True, interval=_MILLISECONDS_OF_A_MESSAGE)
        self._passing.timeout.connect(partial(self._announce, ""))
        self.view.playback.moved.connect(self._show_line)
        stage.announced.connect(self._announce)
        stage.atom_chosen.connect(self.invalidate)
        stage.chaining_changed.connect(self.invalidate)

    def follow(self) -> None:
        """Take up the lecture's slides as they now are."""
        self._graph, self._audience = lecture_graph(self._lecture.slides), Audience()
        self._number = 0  # of the slide that is drawn
        self._as_written = 0, self.view.picture  # the last slide drawn with no live changes
        self._is_turned = self._is_reset = False

    def turn(self) -> None:
        self._message, self._is_turned = "", True
        self.invalidate()

    def reset(self) -> None:
        """Have the next picture be the one that there was before any live change."""
        self.view.pencilled.clear()
        self.view.select(None)
        self.view.fits = self._is_reset = True

    def refresh(self) -> None:
        stage, lecture = self.session, self._lecture
        stated = [entry.statement for entry in stage.document if entry.statement is not None]
        draw = partial(
            self._graph.draw,
            everything=stated + statements_to_come(lecture.slides[lecture.shown :]),
            switched_off=switched_off(stage.document),
            goal=stage.chosen_atom,
            backward=stage.backward,
            number=lecture.shown,
        )
        self.query(draw, self._draw)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.make_room()
        self._resized.start()

    def make_room(self) -> None:
        self.legend.make_room(self.size(), QFontInfo(self.font()).pixelSize() / 13, may_wrap=False)
        self._foot.setFixedHeight(self.legend.height())
        self._show_line()

    def _redraw(self) -> None:
        self._is_untidy = True
        self.invalidate()

    def _draw(self, diagram: Diagram) -> None:
        self.show_hint(None)
        view, lecture = self.view, self._lecture
        self.verdict.setVisible(diagram.goal is not None)
        self._rows.activate()  # so that the view knows its room
        # A new size may call for another way of drawing it; otherwise nothing is to move.
        tidy = self._is_untidy and view.best_way(diagram) != view.picture.way
        is_switched = self.session.backward != (self.session.settings.c2 < 1)
        is_as_written = not (lecture.is_changed or view.pencilled or is_switched)
        number, written = self._as_written
        is_alike = number and written.diagram.title == diagram.title
        like = written.arrangement if is_as_written and is_alike else None
        tidy = tidy or (self._is_reset and (not like or view.best_way(diagram) != like.way))
        subject = subject_keys(diagram, lecture.slide.statements)
        view.show_diagram(
            diagram, tidy=tidy, subject=subject, before=self._before(diagram), like=like
        )
        if is_as_written:
            self._as_written = lecture.shown, view.picture
        self._audience.see(lecture.shown, self.session.settings, diagram)
        self._number = lecture.shown
        self._is_untidy = self._is_turned = self._is_reset = False
        self.legend.describe(view.picture)
        self.verdict.follow()
        self._show_line()

    def _before(self, diagram: Diagram) -> Diagram | None:
        """Return what "was" is to compare with, or None to leave that to the view."""
        lecture, shown = self._lecture, self.view.picture.diagram
        if self._is_reset:
            number, picture = self._as_written
            return picture.wave.before if picture.wave and number == lecture.shown else diagram
        before = shown if self._is_turned else None
        if self._number != lecture.shown:
            seen = self._audience.before(lecture.shown, lecture.slide, self.session.settings)
            before = seen or diagram
        # Each slide of a large lecture has nodes of its own, whose past only the reasoner knows.
        is_apart = before and before.title == shown.title != diagram.title
        return None if is_apart else before

    def _announce(self, message: str) -> None:
        self._message = message
        self._show_line()
        if message:
            self._passing.start()

    def _cutoffs_in_words(self) -> str:
        """For a cutoff that is set but has left the chosen belief alone."""
        stage, settings = self.session, self.session.settings
        c1, c2, tag = settings.c1, settings.c2, settings.tag
        if c2 < 1 and stage.backward and stage.chosen_atom:
            return (
                f"c2 would stop the search once {tag} of {self._words.of(stage.chosen_atom)} "
                f"is above {c2:g}. "
                "Nothing is cut here: try a lower c2, or another tag."
            )
        return f"c1 skips any step that would move a belief by less than {c1:g}." * bool(c1)

    def _show_line(self) -> None:
        told = self._message or self.view.playback.text
        text = told or " ".join(self.view.picture.diagram.notes) or self._cutoffs_in_words()
        self.line.say(printable(text), "text" if told else "warning")
        self._foot.setCurrentWidget(self.line if text else self.legend)
