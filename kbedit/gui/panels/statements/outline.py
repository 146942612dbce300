"""The rules as an outline: under the author's headings, and then by what they conclude."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from kbedit.explain.wording import capital, counted
from kbedit.gui.app.session import Session
from kbedit.gui.panels.statements.listing import (
    ON,
    RANGE,
    WORDING,
    StatementListing,
    statement_of,
)
from kbedit.gui.widgets.folded_text import TITLE_ROLE, Index
from kbedit.gui.widgets.listing import Arrangement
from kbedit.gui.widgets.theme import icon, theme
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.entries.entry import FileEnd
from kbedit.language.entries.index import Role as Link
from kbedit.language.parsing.comments import heading_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Constant, Literal, Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Phrase, Wording

Role = Qt.ItemDataRole
_AT_A_GLANCE = 12  # More rules than this are parted by value, and their branches start folded.


@dataclass(frozen=True, slots=True)
class Branch:
    """A row that heads some rules. Its path is its own title, after that of any branch above."""

    path: tuple[str, ...]
    is_section: bool


Tree = dict[Branch, "Tree"] | list[Entry]


def outline(document: Document, headings: Iterable[Entry], vocabulary: Vocabulary) -> Tree:
    """Return the rules, switched on or off. A level that would part nothing is left out."""
    rules = (e for on in (True, False) for e in document.linked(Link.KIND, Rule.__name__, on))
    sections: dict[str, list[Entry]] = defaultdict(list)
    files = (PurePath(end.path).name for end in document.ends)
    title = next(files, "At the top")
    for entry in sorted([*rules, *headings, *document.ends], key=document.line_of):
        if isinstance(entry, FileEnd):
            title = next(files, "")
        elif entry.statement is None:
            title = heading_in(entry.text.strip()) or _below(document, entry) or title
        else:
            sections[title].append(entry)
    if len(sections) <= 1:
        return _by_conclusion((), next(iter(sections.values()), []), vocabulary)
    return {
        Branch((title,), True): _by_conclusion((title,), own, vocabulary)
        for title, own in sections.items()
    }


def _below(document: Document, rule_line: Entry) -> str:
    """Return the title that stands in the comment under a bare `# ----`, if one does."""
    line = document.line_of(rule_line) + 1
    is_above = line <= document.line_count and document.entry_at(line).is_comment
    is_closing = bool(document.comments_above(rule_line))
    return document.entry_at(line).text.strip("#-=* \t\r\n") if is_above and not is_closing else ""


def _by_conclusion(path: tuple[str, ...], rules: list[Entry], vocabulary: Vocabulary) -> Tree:
    topics: dict[str, list[tuple[Entry, str]]] = defaultdict(list)
    titles: dict[tuple[Literal, ...], tuple[str, str]] = {}
    for entry in rules:
        if (head := statement_of(entry).conclusions[:1]) not in titles:
            titles[head] = _concluded(head, vocabulary)
        topic, value = titles[head]
        topics[topic].append((entry, value))
    groups: dict[str, list[Entry]] = defaultdict(list)
    for topic, own in topics.items():
        is_parted = len(own) > max(_AT_A_GLANCE, len({value for _, value in own}))
        for entry, value in own:
            groups[str(Phrase(topic, value * is_parted))].append(entry)
    if len(groups) in (1, len(rules)):
        return rules
    return {Branch((*path, title), False): own for title, own in groups.items()}


def _concluded(head: tuple[Literal, ...], vocabulary: Vocabulary) -> tuple[str, str]:
    """Return the topic of a conclusion, and its value if it names one."""
    if not head:
        return "What cannot be", ""
    predicate = vocabulary.described(atom := head[0].atom)
    general, value = predicate.atom(*predicate.subjects, Variable("")), predicate.value_of(atom)
    if not predicate.has_value:
        general = predicate.atom(*predicate.subjects)
    topic = Wording(vocabulary).within([Literal(general)]).topic(general)
    return capital(topic), str(value) if isinstance(value, Constant) else ""


def _rules_in(tree: Tree) -> list[Entry]:
    return tree if isinstance(tree, list) else [e for own in tree.values() for e in _rules_in(own)]


def _headings(entries: Iterable[Entry]) -> set[Entry]:
    return {e for e in entries if e.statement is None and heading_in(e.text) is not None}


class RuleOutline(StatementListing):
    """A filter or a sorted column lists the rules flat. Out of sight, it follows no edit."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, Rule)
        self.under: dict[Branch, list[Entry]] = {}
        self._tree: Tree = []
        self._headings = _headings(session.document)
        self._is_open: dict[Branch, bool] = {}
        self._is_watched = self._is_planned = False
        self.words.changed.connect(self._replan)

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        if not self._is_planned:
            self._replan()

    def rebuild(self) -> None:
        if not self._is_planned:
            self._tree = outline(self._session.document, self._headings, self.words.vocabulary)
            self.under, self._is_planned = {}, True
            self._list_branches(self._tree)
        super().rebuild()

    def items(self) -> Collection[Any]:
        if self.filter_words or self.sort_column >= 0:
            return sorted(_rules_in(self._tree), key=self.natural_place)
        return list(self._rows_of(self._tree))

    def arrangement(self) -> Arrangement:
        flat = super().arrangement()
        if self.filter_words or flat.key:
            return flat._replace(accepts=lambda row: isinstance(row, Entry) and flat.accepts(row))
        return Arrangement(lambda _: True, None)

    def is_open(self, branch: Branch) -> bool:
        return self._is_open[branch]

    def set_open(self, branch: Branch, is_open: bool) -> None:
        self._is_open[branch] = is_open
        self.rebuild()

    def unfold(self, entry: Entry | None) -> None:
        """Open the branches that hide the entry."""
        hiding = [
            each for each, own in self.under.items() if not self._is_open[each] and entry in own
        ]
        if hiding:
            self._is_open |= dict.fromkeys(hiding, True)
            self.rebuild()

    def flags(self, index: Index) -> Qt.ItemFlag:
        if isinstance(self.item(index.row()), Branch):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        branch, column = self.item(index.row()), index.column()
        if not isinstance(branch, Branch):
            return super().data(index, role)
        if role == Role.BackgroundRole:
            return QColor(theme.colours.window if branch.is_section else theme.colours.alternate)
        if role == Role.ForegroundRole:
            return None if column == WORDING and branch.is_section else QColor(theme.colours.muted)
        if column == ON and role == Role.DecorationRole:
            return icon("down" if self.is_open(branch) else "next", "muted")
        if column == ON and role == Role.AccessibleTextRole:
            return "open" if self.is_open(branch) else "folded"
        if column == WORDING and role in (TITLE_ROLE, Role.AccessibleTextRole):
            return branch.path[-1]
        if column == RANGE and role == Role.DisplayRole:
            return counted(len(self.under.get(branch, ())), "rule")
        return None

    def _list_branches(self, tree: Tree) -> None:
        if isinstance(tree, dict):
            is_small = len(_rules_in(tree)) <= 2 * _AT_A_GLANCE
            for branch, own in tree.items():
                self.under[branch] = _rules_in(own)
                self._is_open.setdefault(branch, is_small)
                self._list_branches(own)

    def _rows_of(self, tree: Tree) -> Iterator[Entry | Branch]:
        if isinstance(tree, list):
            yield from tree
            return
        for branch, own in tree.items():
            yield branch
            if self._is_open[branch]:
                yield from self._rows_of(own)

    def _follow(self, edit: Edit) -> None:
        gone, new = self._headings.intersection(edit.removed), _headings(edit.added)
        self._headings = self._headings - gone | new
        changed = (*edit.removed, *edit.added)
        if gone or new or any(isinstance(entry.statement, Rule) for entry in changed):
            self._replan()

    def _replan(self) -> None:
        self._is_planned = False
        if self._is_watched:
            self.rebuild()

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._headings, self._is_open = _headings(self._session.document), {}
        self._is_planned = False
