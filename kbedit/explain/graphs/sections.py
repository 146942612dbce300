"""The parts that an author has cut a base into, and a map with one node for each."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import PurePath
from typing import NamedTuple

from kbedit.explain.graphs.diagram import Diagram, DiagramNode
from kbedit.explain.wording import counted, listed
from kbedit.language.document.document import Entry
from kbedit.language.entries.entry import FileEnd
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule

_HEADING = re.compile(r"\s*(?:##|#\s*[-=*]{2})(.*)")
_MOST_SECTIONS = 40


class Section(NamedTuple):
    title: str
    file: str  # if the base has several
    statements: tuple[Fact | Rule | Score, ...]

    @property
    def name(self) -> str:
        return ": ".join(filter(None, [self.file, self.title]))


def sections(entries: Iterable[Entry]) -> list[Section]:
    """Each file is cut at its headings, or if it has none, at each paragraph with a comment."""
    files: list[tuple[str, list[Entry]]] = []
    held: list[Entry] = []
    for entry in entries:
        if isinstance(entry, FileEnd):
            files.append((PurePath(entry.path).name, held))
            held = []
        else:
            held.append(entry)
    files = files or [("", held)]
    found = [section for file, own in files for section in _cut(file, own, _titles(own))]
    if len(found) > _MOST_SECTIONS:
        found = [section for file, own in files for section in _cut(file, own, {})]
    return found


def heading_in(comment: str) -> str | None:
    """The words of a comment such as `## Brakes` or `# ---- Brakes`."""
    return ruled[1].strip("-=*# \t") if (ruled := _HEADING.match(comment)) else None


def _titles(entries: list[Entry]) -> dict[Entry, str]:
    comments = {
        entry: (number, entry.text.strip())
        for number, entry in enumerate(entries)
        if entry.statement is None and entry.diagnostic is None and entry.text.strip()
    }
    headings = {}
    for entry, (number, text) in comments.items():
        if (title := heading_in(text)) is not None:
            # A bare rule may stand above its title.
            below = comments.get(entries[number + 1]) if entries[number + 1 : number + 2] else None
            headings[entry] = title or (below[1] if below else "")
    opening = {
        entry: text
        for entry, (number, text) in comments.items()
        if number == 0 or entries[number - 1].text.isspace()
    }
    titles = {entry: text.strip("#-=* ") for entry, text in (headings or opening).items()}
    return {entry: title.split(". ")[0].rstrip(".") for entry, title in titles.items() if title}


def _cut(file: str, entries: list[Entry], titles: dict[Entry, str]) -> Iterator[Section]:
    title, held = "" if file else "At the top", list[Fact | Rule | Score]()
    for entry in [*entries, None]:
        if entry is None or entry in titles:
            if held:
                yield Section(title, file, tuple(held))
            title, held = titles[entry] if entry else "", []
        elif entry.enabled and isinstance(entry.statement, Fact | Rule | Score):
            held.append(entry.statement)


def section_key(number: int) -> str:
    return f"section {number}"


def section_at(key: str) -> int | None:
    kind, _, number = key.partition(" ")
    return int(number) if kind == "section" else None


def folded_graph(parts: Sequence[Section]) -> Diagram:
    """An edge leads to each section that reads what another states or concludes."""
    diagram = Diagram("The whole base, by section", is_map=True)
    given, read = zip(*map(_wiring, parts), strict=True)
    for number, part in enumerate(parts):
        kinds = Counter(type(each).__name__.lower() for each in part.statements)
        size = ", ".join(counted(count, kind) for kind, count in sorted(kinds.items()))
        hint = f"{part.name}: {size}, on {listed(sorted(given[number]))}."
        subtitle = ", ".join(filter(None, [part.title and part.file, size]))
        node = DiagramNode("section", part.title or part.file, subtitle, is_open=False, hint=hint)
        diagram.add(section_key(number), node)
    for source, target in permutations(range(len(parts)), 2):
        if given[source] & read[target]:
            diagram.join(section_key(source), section_key(target), "feeds")
    return diagram


def _wiring(part: Section) -> tuple[set[str], set[str]]:
    """The predicates that it gives, and those that it reads."""
    given, read = set(), set()
    for statement in part.statements:
        if isinstance(statement, Score):
            heads = [statement.head]
        else:
            heads = [literal.atom for literal in statement.conclusions]
        given |= {atom.predicate for atom in heads}
        read |= {atom.predicate for atom in statement.atoms() if atom not in heads}
    return given, read
