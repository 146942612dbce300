"""Slides, brought one at a time into a session of their own."""

from dataclasses import asdict
from typing import NamedTuple

from kbedit.gui.app.session import Session
from kbedit.gui.panels.present.slides import Slide, Values, slides_of
from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Splice
from kbedit.language.syntax.settings import Settings


class _Arrival(NamedTuple):
    start: int  # in the history, just before the slide came in
    end: int
    before: Values  # the settings, without those that hold for this slide alone
    after: Settings


class Lecture:
    """Going back takes out the changes made since, but leaves the sliders where they were put."""

    def __init__(self, stage: Session, source: Document) -> None:
        self.slides = slides_of(source)
        self._stage = stage
        self._arrivals: list[_Arrival] = []
        stage.set_document(Document())
        self.go_to(1)

    @property
    def shown(self) -> int:
        return len(self._arrivals)

    @property
    def slide(self) -> Slide:
        return self.slides[self.shown - 1] if self.shown else Slide("", ())

    @property
    def can_undo(self) -> bool:
        return bool(self._arrivals) and self._stage.history.position > self._arrivals[-1].end

    @property
    def is_changed(self) -> bool:
        """From the lecture as it is written."""
        own = sum(arrival.end - arrival.start for arrival in self._arrivals)
        return self._stage.history.position > own

    def go_to(self, number: int) -> None:
        number, c2 = min(max(number, 1), len(self.slides)), self._stage.settings.c2
        while self.shown < number:
            self._forward()
        while self.shown > number:
            self._back()
        if self._stage.settings.c2 != c2:
            self._follow_c2()

    def undo(self) -> None:
        if self.can_undo:
            self._stage.undo()

    def reset(self) -> None:
        """To this slide as it is written."""
        number = self.shown
        self._arrivals.clear()
        self._stage.go_to(0)
        self.go_to(number)
        self._follow_c2()

    def _follow_c2(self) -> None:
        self._stage.set_backward(self._stage.settings.c2 < 1)

    def _forward(self) -> None:
        stage, step, label = self._stage, object(), f"Slide {self.shown + 1}"
        start, slide = stage.history.position, self.slides[self.shown]
        lasting: Values = {}
        if self._arrivals:
            earlier = self._arrivals[-1].before
            lasting = {key: earlier[key] for key in self.slide.settings(lasting=False)}
        lasting |= slide.settings(lasting=True)
        before = asdict(stage.settings) | lasting
        # A second `set` line beside one that a slider wrote would be an error.
        values = lasting | slide.settings(lasting=False)
        stage.edit(edits.set_values(stage.document, **values), label, step)
        if slide.entries:
            splice = Splice(stage.document.line_count + 1, (), tuple(slide.entries))
            stage.edit(Edit((splice,)), label, step)
        stage.end_merge()
        self._arrivals.append(_Arrival(start, stage.history.position, before, stage.settings))

    def _back(self) -> None:
        stage, passing = self._stage, self.slide.settings(lasting=False)
        arrival = self._arrivals.pop()
        moved = asdict(stage.settings).items() - asdict(arrival.after).items()
        stage.go_to(arrival.start)
        kept = {key: value for key, value in moved if key not in passing}
        stage.edit(edits.set_values(stage.document, **kept), "Keep the sliders")
