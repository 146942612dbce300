"""A base as slides, one for each paragraph: their diagrams, and a copy with the live changes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, groupby
from typing import NamedTuple

from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.graphs.lecture_graph import LectureGraph, most_argued
from kbedit.language import edits
from kbedit.language.document.document import Document, Entry
from kbedit.language.parsing.comments import heading_in
from kbedit.language.syntax.lines import line_ending
from kbedit.language.syntax.model_statements import ExpectProbability
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import (
    Case,
    CountedRows,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
    ExpectTag,
    Fact,
    Include,
    Override,
    Rule,
    Setting,
    Statement,
)
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner

_Offstage = (
    ExpectRange
    | ExpectTag
    | ExpectContradiction
    | ExpectProbability
    | ExpectBest
    | Case
    | Include
    | CountedRows
)
Values = dict[str, float | str]


class Slide(NamedTuple):
    caption: str
    own: tuple[Entry, ...]  # a fact or rule that is switched off comes in so, ready to be ticked
    included: tuple[Entry, ...] = ()  # other files come in with the first slide

    @property
    def entries(self) -> list[Entry]:
        """The entries that the slide brings in, apart from the settings."""
        entries = (*self.included, *self.own)
        return [entry for entry in entries if not isinstance(entry.statement, Setting)]

    @property
    def statements(self) -> list[Statement]:
        return _stated(self.own)

    def settings(self, lasting: bool) -> Values:
        """A `set` line that is switched off holds for this slide alone."""
        lines = _stated(each for each in (*self.included, *self.own) if each.enabled == lasting)
        return {each.key: each.value for each in lines if isinstance(each, Setting)}


class WrittenLine(NamedTuple):
    """Identifies a statement of the file, however the lines around it are edited."""

    text: str
    repeat: int

    @classmethod
    def of(cls, entry: Entry, seen: Counter[str]) -> "WrittenLine":
        """Return the entry's key, and count it among those that have been `seen`."""
        seen[text := entry.text.rstrip()] += 1
        return cls(text, seen[text])


class Audience:
    """What was last seen of each slide, so that "was" compares like with like."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[Values, Diagram]] = {}  # the latest comes last

    def see(self, number: int, settings: Settings, diagram: Diagram) -> None:
        self._seen.pop(number, None)
        self._seen[number] = asdict(settings), diagram

    def before(self, number: int, slide: Slide, settings: Settings) -> Diagram | None:
        """Return the last other slide that had these settings, but for those this one sets."""
        own = slide.settings(lasting=True) | slide.settings(lasting=False)
        for other, (values, diagram) in reversed(self._seen.items()):
            if other != number and values | own == asdict(settings) | own:
                return diagram
        return None


def slides_of(document: Document) -> list[Slide]:
    """Part the document at its blank lines. A paragraph that holds only tests is left out."""
    own, others = _parted(document)
    found: list[Slide] = []
    for is_blank, run in groupby(own, key=lambda entry: entry.text.isspace()):
        paragraph = [] if is_blank else list(run)
        prose = (e.text.strip() for e in paragraph if e.statement is None and e.diagnostic is None)
        caption = "\n".join(filter(None, map(_sentence, prose))).removesuffix(":")
        shown = _on_stage(paragraph)
        is_test = any(not isinstance(each, Include) for each in _stated(paragraph))
        if shown and not caption and found[1:] and not found[-1].own:
            found[-1] = found[-1]._replace(own=shown)  # under its heading
        elif shown or (caption and not is_test):
            found.append(Slide(caption, shown))
    if included := tuple(entry for entry in _on_stage(others) if entry.enabled):
        found[:1] = [(found[0] if found else Slide("", ()))._replace(included=included)]
    return found


def revised_text(
    source: Document,
    changed: Mapping[WrittenLine, Entry | None],
    added: Iterable[Entry],
    settings: Values,
) -> str:
    """Return the base as one file, with lines changed in place and a last slide of those added."""
    seen: Counter[str] = Counter()

    def live(entries: Iterable[Entry]) -> Iterator[Entry]:
        return filter(None, (changed.get(WrittenLine.of(e, seen), e) for e in entries))

    own, others = _parted(source)
    stating = (e for e in others if e.statement and e.enabled)
    included = [_ended(e) for e in live(stating) if not isinstance(e.statement, Include | Setting)]
    texts = []
    for entry in live(own):
        if isinstance(entry.statement, Include) and entry.enabled and others:
            texts += [each.text for each in included]
            included = []
        else:
            texts.append(entry.text)
    copy = Document("".join(texts))
    floor = "".join(_ended(entry).text for entry in added)
    values = dict((asdict(source.settings) | settings).items() - asdict(copy.settings).items())
    if floor or values:
        copy.apply(edits.add(copy, "\n" * bool(texts) + f"# From the floor.\n{floor}"))
    copy.apply(edits.set_values(copy, **values))
    return copy.text


def lecture_graph(slides: Sequence[Slide]) -> LectureGraph:
    return LectureGraph([_stated(slide.entries) for slide in slides])


def diagrams_of(
    slides: Sequence[Slide], goal: Atom | None, staged: Reasoner
) -> Iterator[tuple[Diagram, Settings]]:
    """Yield each slide's diagram and settings. `staged` lends its progress and its open case."""
    graph, everything = lecture_graph(slides), statements_to_come(slides)
    entries: list[Entry] = []
    lasting: Values = {}
    for number, slide in enumerate(slides, 1):
        entries += slide.entries
        lasting |= slide.settings(lasting=True)
        on = _stated(entry for entry in entries if entry.enabled)
        values = lasting | slide.settings(lasting=False)
        reasoner = Reasoner(on, values, staged.progress, case=staged.case)
        off, settings = switched_off(entries), reasoner.settings
        diagram = graph.draw(reasoner, everything, off, goal, False, number)
        if settings.c2 < 1:
            diagram = graph.draw(
                reasoner, everything, off, most_argued(diagram) or goal, True, number
            )
        yield diagram, settings


def statements_to_come(slides: Iterable[Slide]) -> list[Statement]:
    return _stated(chain.from_iterable(slide.entries for slide in slides))


def switched_off(entries: Iterable[Entry]) -> set[Statement]:
    return set(_stated(entry for entry in entries if not entry.enabled))


def _parted(document: Document) -> tuple[list[Entry], list[Entry]]:
    """Return the entries of the main file, and those of the files that it includes."""
    entries = list(document)
    end = entries.index(document.ends[0]) if document.ends else len(entries)
    return entries[:end], entries[end:]


def _sentence(comment: str) -> str:
    """A heading loses its rule, and leads into whatever follows it."""
    title = heading_in(comment)
    if title is None:
        return comment.lstrip("#").strip()
    return title + ":" * title[-1:].isalnum()


def _stated(entries: Iterable[Entry]) -> list[Statement]:
    return [entry.statement for entry in entries if entry.statement is not None]


def _ended(entry: Entry) -> Entry:
    return entry if line_ending(entry.text) else replace(entry, text=entry.text + "\n")


def _on_stage(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(
        _ended(entry)
        for entry in entries
        if entry.statement is not None
        and not isinstance(entry.statement, _Offstage)
        and (entry.enabled or isinstance(entry.statement, Fact | Rule | Override | Setting))
    )
