"""The lecture's graph, with its legend and a line that says what is happening."""

from functools import partial

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QFontInfo, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from kbedit.explain.graphs.diagram import Diagram, printable
from kbedit.explain.graphs.lecture_graph import subject_keys
from kbedit.gui.app.session import Session
from kbedit.gui.graph.labels import draw_centred, font
from kbedit.gui.graph.legend import LegendStrip
from kbedit.gui.graph.picture import Controls
from kbedit.gui.graph.view import GraphView
from kbedit.gui.panels.present.lecture import Lecture
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.gui.widgets.theme import theme
from kbedit.workspace.slides import lecture_graph, statements_to_come, switched_off

_MILLISECONDS_AFTER_RESIZE = 150
_MILLISECONDS_OF_A_MESSAGE = 6_000
_ROOM_FOR_BOTH = 420  # the height at which the line need not take the legend's place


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
    def __init__(self, stage: Session, lecture: Lecture) -> None:
        super().__init__(stage)
        self.view = GraphView(stage, Controls(switches=True, grips=True), is_slow=True)
        self.legend, self.line = LegendStrip(), _Line()
        self.follow(lecture)
        self._message = ""
        self._is_untidy = False
        self._before: Diagram | None = None
        self.column.setContentsMargins(0, 0, 0, 0)
        column = QVBoxLayout(content := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self.view, self.line, self.legend):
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

    def follow(self, lecture: Lecture) -> None:
        self._lecture, self._graph = lecture, lecture_graph(lecture.slides)

    def turn(self) -> None:
        self._message = ""
        self._before = self.view.picture.diagram
        self.invalidate()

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
        self.line.setFixedHeight(self.legend.height())
        self._show_line()

    def _redraw(self) -> None:
        self._is_untidy = True
        self.invalidate()

    def _draw(self, diagram: Diagram) -> None:
        self.show_hint(None)
        subject = subject_keys(diagram, self._lecture.slide.statements)
        # A new size may call for another way of drawing it; otherwise nothing is to move.
        tidy = self._is_untidy and self.view.best_way(diagram) != self.view.picture.way
        self._is_untidy = False
        before = self._before if self._before and self._before.title == diagram.title else None
        self.view.show_diagram(diagram, tidy=tidy, subject=subject, before=before)
        self._before = None
        self.legend.describe(self.view.picture)
        self._show_line()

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
                f"c2 would stop the search once {tag} of {stage.chosen_atom} is above {c2:g}. "
                "Nothing is cut here: try a lower c2, or another tag."
            )
        return f"c1 skips any step that would move a belief by less than {c1:g}." * bool(c1)

    def _show_line(self) -> None:
        told = self._message or self.view.playback.text
        text = told or " ".join(self.view.picture.diagram.notes) or self._cutoffs_in_words()
        self.line.say(printable(text), "text" if told else "warning")
        has_room = self.height() >= _ROOM_FOR_BOTH
        self.line.setVisible(has_room or bool(text))
        self.legend.setVisible(has_room or not text)
