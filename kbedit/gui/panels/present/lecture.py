"""Slides, brought into a session of their own, with the changes that were made to them live."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import asdict
from itertools import groupby, zip_longest
from typing import NamedTuple

from kbedit.gui.app.session import Session
from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Entry, Splice
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Setting
from kbedit.workspace.history import UndoStep
from kbedit.workspace.slides import Slide, Values, WrittenLine, revised_text, slides_of

_BLANK = Slide(
    "A blank slide\nWhat is drawn here stays out of the file. Save a copy to keep it.", ()
)


class _SliderMove(NamedTuple):
    slide: int
    setting: str


class _State(NamedTuple):
    """All that decides what is on stage, given the slides."""

    shown: int
    # What stands for a written line, or None if nothing does. Any other key is of an added line.
    lines: Mapping[Hashable, Entry | None]
    sliders: Mapping[_SliderMove, float | str]  # in the order in which they were made


class Lecture:
    """The stage always holds the slides so far, with the live changes laid over them.

    A changed statement leaves with its slide, and comes back changed. An added one stays.
    """

    def __init__(self, stage: Session) -> None:
        self._stage = stage
        self._is_arranging = False
        self.start(Document())
        stage.document_edited.connect(self._note_edit)

    def start(self, source: Document) -> None:
        """Begin another lecture, at its first slide and with no live changes."""
        self._state = _State(1, {}, {})
        self._undone: list[_State] = []
        self._earlier: list[_State] = []
        self._last_step: UndoStep | None = None
        self._keys: dict[Entry, Hashable] = {}  # of the statements on stage
        self._stage.set_document(Document())
        self.follow(source)

    def follow(self, source: Document) -> None:
        """Take up the file as it now is. A line that was rewritten there loses its live change."""
        self._source, self.slides = source, slides_of(source) or [_BLANK]
        seen: Counter[str] = Counter()
        self._written: list[dict[Hashable, Entry]] = [{} for _ in self.slides]
        for slide, written in zip(self.slides, self._written, strict=True):
            for entry in slide.entries:
                written[WrittenLine.of(entry, seen)] = entry
        self._arrange(self._state)

    @property
    def shown(self) -> int:
        return self._state.shown

    @property
    def slide(self) -> Slide:
        return self.slides[self.shown - 1]

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def is_changed(self) -> bool:
        """Whether any slide differs from the lecture as it is written."""
        return bool(self._state.lines or self._state.sliders)

    def live_lines(self) -> dict[Hashable, str | None]:
        """Return the text of each statement that differs from the file, or None if it is gone."""
        written = {key: entry.text for each in self._written for key, entry in each.items()}
        texts = {key: entry.text if entry else None for key, entry in self._state.lines.items()}
        return {
            key: text
            for key, text in texts.items()
            if text != written.get(key) and (key in written or not isinstance(key, WrittenLine))
        }

    def copy_text(self) -> str:
        """Return the base with the live changes, but for those to a setting of one slide alone."""
        _, lines, sliders = self._state
        changed = {key: entry for key, entry in lines.items() if isinstance(key, WrittenLine)}
        added = [entry for key, entry in lines.items() if entry and key not in changed]
        settings = {
            setting: value
            for (number, setting), value in sliders.items()
            if not any(
                setting in s.settings(lasting=False) for s in self.slides[number - 1 : number]
            )
        }
        return revised_text(self._source, changed, added, settings)

    def go_to(self, number: int) -> None:
        self._arrange(self._state._replace(shown=number))

    def undo(self) -> None:
        """Take back the last live change or reset, and show the slide on which it was made."""
        if self._earlier:
            self._undone.append(self._state)
            self._arrange(self._earlier.pop())

    def redo(self) -> None:
        if self._undone:
            self._earlier.append(self._state)
            self._arrange(self._undone.pop())

    def reset(self) -> None:
        """Show this slide as it is written, in a step that can be undone."""
        if self.is_changed:
            self._begin_step()
            self._arrange(_State(self.shown, {}, {}))
        self._follow_c2()

    def _begin_step(self) -> None:
        self._earlier.append(self._state)
        self._undone.clear()

    def _note_edit(self, edit: Edit) -> None:
        """Record what a form, a drag or a slider did to the stage."""
        changed = dict(self._pass_on_keys(edit))
        if self._is_arranging:
            return
        if (step := self._stage.history.to_undo) is not self._last_step:
            self._last_step = step
            self._begin_step()
        shown, lines, sliders = self._state
        for setting, value in asdict(self._stage.document.settings).items() - self._values():
            move = _SliderMove(shown, setting)
            sliders = {old: v for old, v in sliders.items() if old != move} | {move: value}
        self._state = _State(shown, {**lines, **changed}, sliders)

    def _pass_on_keys(self, edit: Edit) -> Iterator[tuple[Hashable, Entry | None]]:
        """Give each new entry the key of the one that it replaces, and yield those that differ."""
        for _, removed, added in edit.splices:
            gone = [entry for entry in removed if entry in self._keys]
            new = []
            for entry in added:
                if entry.statement is None or isinstance(entry.statement, Setting):
                    continue
                if same := next((old for old in gone if old.text == entry.text), None):
                    gone.remove(same)
                    self._keys[entry] = self._keys.pop(same)
                else:
                    new.append(entry)
            for old, successor in zip_longest(gone, new):
                key = self._keys.pop(old) if old else object()
                if successor:
                    self._keys[successor] = key
                yield key, successor

    def _arrange(self, state: _State) -> None:
        """Edit the stage to match the state, leaving alone whatever already does."""
        stage, c2 = self._stage, self._stage.settings.c2
        self._state = state._replace(shown=min(max(state.shown, 1), len(self.slides)))
        wanted, label = self._entries(), f"Slide {self.shown}"
        self._is_arranging = True
        try:
            stage.edit(self._removal(wanted), label, self)
            values = dict(self._values() - asdict(stage.settings).items())
            stage.edit(edits.set_values(stage.document, **values), label, self)
            present = {key: entry for entry, key in self._keys.items()}
            stage.edit(self._insertion(wanted, present), label, self)
            self._keys = {present.get(key, entry): key for key, entry in wanted.items()}
        finally:
            self._is_arranging = False
        stage.end_merge()
        if stage.settings.c2 != c2:
            self._follow_c2()

    def _entries(self) -> dict[Hashable, Entry]:
        """Return the statements that belong on stage, in order."""
        found: dict[Hashable, Entry | None] = {}
        for written in self._written[: self.shown]:
            found |= written
        for key, entry in self._state.lines.items():
            if key in found or not isinstance(key, WrittenLine):
                found[key] = entry
        return {key: entry for key, entry in found.items() if entry}

    def _values(self) -> set[tuple[str, float | str]]:
        """Return every setting. A slider stays where it was put until a later slide sets it."""
        values: Values = asdict(Settings())
        for slide in self.slides[: self.shown]:
            values |= slide.settings(lasting=True)
        passing = self.slide.settings(lasting=False)
        values |= passing
        for (number, setting), value in self._state.sliders.items():
            its_slide, since = self.slides[number - 1 : number], self.slides[number : self.shown]
            if number == self.shown or not (
                setting in passing
                or any(setting in slide.settings(lasting=False) for slide in its_slide)
                or any(setting in slide.settings(lasting=True) for slide in since)
            ):
                values[setting] = value
        return set(values.items())

    def _removal(self, wanted: Mapping[Hashable, Entry]) -> Edit:
        def is_unwanted(entry: Entry) -> bool:
            if entry not in self._keys:
                return False
            successor = wanted.get(self._keys[entry])
            return successor is None or successor.text != entry.text

        document = self._stage.document
        runs = [tuple(run) for unwanted, run in groupby(document, is_unwanted) if unwanted]
        return Edit(tuple(Splice(document.line_of(run[0]), run, ()) for run in reversed(runs)))

    def _insertion(
        self, wanted: Mapping[Hashable, Entry], present: Mapping[Hashable, Entry]
    ) -> Edit:
        """Put each missing run of statements after the one that it follows."""
        document, line, splices = self._stage.document, 1, []
        for is_present, keys in groupby(wanted, present.__contains__):
            run = tuple(present.get(key, wanted[key]) for key in keys)
            if is_present:
                line = document.line_of(run[-1]) + run[-1].line_count
            else:
                splices.append(Splice(line, (), run))
        return Edit(tuple(sorted(splices, key=lambda splice: -splice.line)))

    def _follow_c2(self) -> None:
        self._stage.set_backward(self._stage.settings.c2 < 1)
