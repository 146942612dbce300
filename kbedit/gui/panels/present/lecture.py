"""A document's paragraphs, brought one at a time into a session of their own."""

from dataclasses import asdict
from itertools import groupby
from typing import Any, NamedTuple

from kbedit.gui.app.session import Session
from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Entry, Splice
from kbedit.language.syntax.model_statements import ExpectProbability
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import ExpectContradiction, ExpectRange, ExpectTag, Setting

_Test = ExpectRange | ExpectTag | ExpectContradiction | ExpectProbability


class Paragraph(NamedTuple):
    caption: str
    entries: tuple[Entry, ...]  # its statements that are switched on, tests aside


def paragraphs(document: Document) -> list[Paragraph]:
    """Blank lines part them. One that holds only tests or switched-off lines is left out."""
    found = []
    for is_blank, run in groupby(document, key=lambda entry: entry.text.isspace()):
        entries = [] if is_blank else list(run)
        stating = [entry for entry in entries if entry.statement is not None]
        shown = tuple(e for e in stating if e.enabled and not isinstance(e.statement, _Test))
        prose = (e.text.strip() for e in entries if e.statement is None and e.diagnostic is None)
        caption = "\n".join(line.lstrip("#").strip() for line in prose).strip()
        if shown or (caption and not stating):
            found.append(Paragraph(caption, shown))
    return found


class _Arrival(NamedTuple):
    position: int  # in the history, just before the paragraph came in
    settings: Settings  # just after


class Lecture:
    """Going back takes out the trials logged since, but leaves the sliders where they were put."""

    def __init__(self, stage: Session, source: Document) -> None:
        self.paragraphs = paragraphs(source)
        self._stage = stage
        self._arrivals: list[_Arrival] = []
        stage.set_document(Document())
        self.forward()

    @property
    def shown(self) -> int:
        return len(self._arrivals)

    def forward(self) -> None:
        if self.shown == len(self.paragraphs):
            return
        stage, step, label = self._stage, object(), f"Paragraph {self.shown + 1}"
        position, values, others = stage.history.position, {}, []
        for entry in self.paragraphs[self.shown].entries:
            # A second `set` line beside one that a slider wrote would be an error.
            if isinstance(entry.statement, Setting):
                values[entry.statement.key] = entry.statement.value
            else:
                others.append(entry)
        stage.edit(edits.set_values(stage.document, **values), label, step)
        if others:
            splice = Splice(stage.document.line_count + 1, (), tuple(others))
            stage.edit(Edit((splice,)), label, step)
        stage.end_merge()
        self._arrivals.append(_Arrival(position, stage.settings))

    def back(self) -> None:
        if self.shown <= 1:
            return
        stage, arrival = self._stage, self._arrivals.pop()
        moved: dict[str, Any] = dict(
            asdict(stage.settings).items() - asdict(arrival.settings).items()
        )
        stage.go_to(arrival.position)
        stage.edit(edits.set_values(stage.document, **moved), "Keep the sliders")
