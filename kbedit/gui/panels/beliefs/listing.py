"""Every belief, with what the last edit moved standing out."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.explain.wording import per_cent
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.revisions import MANY_CHANGES, Revision
from kbedit.gui.app.session import Session
from kbedit.gui.panels.beliefs.grouping import Grouping
from kbedit.gui.panels.beliefs.shown import ShownBeliefs
from kbedit.gui.widgets.folded_text import GROUP_ROLE, Index
from kbedit.gui.widgets.listing import Arrangement, Listing
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.range_bar import EARLIER_RANGE_ROLE, RANGE_ROLE, cell_range
from kbedit.gui.widgets.theme import icon, theme
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Change

Role = Qt.ItemDataRole
ATOM, RANGE, TAG, WAS, NOTE = range(5)

_CONFLICT_WORTH_MARKING = 0.1
_MARKS = {
    "contradiction": ("error", "error"),
    "estimate": ("estimate", "warning"),
    "cutoff": ("cut", "warning"),
    "conflict": ("conflict", "warning"),
}


def mark_of(belief: Belief) -> str:
    if belief.status != "exact":
        return belief.status
    return "conflict" if belief.conflict >= _CONFLICT_WORTH_MARKING else ""


def note_on(belief: Belief) -> str:
    if belief.status == "contradiction":
        return "contradiction"
    notes = [
        belief.error and f"estimate ± {per_cent(belief.error)}",
        belief.status == "cutoff" and "shortened by a cutoff",
        belief.conflict and f"conflict {per_cent(belief.conflict)}",
    ]
    return ", ".join(note for note in notes if note)


class BeliefListing(Listing[Atom]):
    def __init__(self, session: Session) -> None:
        super().__init__(["Belief", "Range", session.settings.tag, "Was", "Note"])
        self._session = session
        self.words = words_of(session)
        self.shown = ShownBeliefs(session, self)
        self.scope = "All"
        self.grouping = Grouping.of(self.words.vocabulary)
        self.by_attribute = False
        self._gone: set[Atom] = set()  # lost their last evidence, and stay until the next edit
        self._totals: dict[Atom, Totals] = {}  # of the scores, which have these and no belief
        self._earlier_totals: dict[Atom, Totals] = {}
        self._step: object = None

    @property
    def moved(self) -> dict[Atom, Change]:
        revision = self._session.last_revision
        return revision.net if revision else {}

    def items(self) -> Collection[Atom]:
        if self.scope == "Moved":
            return [*self.moved, *filter(self._total_moved, self._totals)]
        others = [*self._gone, *self._totals]
        return [*self._session.beliefs, *others] if others else self._session.beliefs

    def show_totals(self, totals: dict[Atom, Totals]) -> None:
        earlier, self._totals = self._totals, totals
        revision = self._session.last_revision
        if not (revision and revision.step and revision.step is self._step):  # a drag is one step
            self._earlier_totals = earlier
        if revision is None or revision.cause == "load":
            self._earlier_totals = totals
        self._step = revision and revision.step
        if totals.keys() != earlier.keys() or (totals and self.scope == "Moved"):
            self.rebuild()

    def _total_moved(self, atom: Atom) -> bool:
        return atom in self._totals and self._totals[atom] != self._earlier_totals.get(atom)

    def arrangement(self) -> Arrangement:
        belief, moved, grouping = self.shown.known, self.moved, self.grouping
        tag = self._session.settings.tag
        keys: dict[int, Callable[[Atom], Any]] = {
            ATOM: Atom.sort_key,
            RANGE: lambda atom: (belief(atom).range, atom.sort_key()),
            TAG: lambda atom: (belief(atom).tag(tag), atom.sort_key()),
            WAS: lambda atom: (atom not in moved, atom.sort_key()),
            NOTE: lambda atom: (mark_of(belief(atom)), belief(atom).conflict, atom.sort_key()),
        }
        is_marked_only = self.scope == "Marked"

        def accepts(atom: Atom) -> bool:
            return not is_marked_only or bool(mark_of(belief(atom)))

        def text(atom: Atom) -> str:
            return f"{atom} {self.words.of(atom)}"

        if self.sort_column in keys:
            return Arrangement(accepts, keys[self.sort_column], self.descending, text)
        order, group = grouping.by_individual, grouping.individual
        if self.by_attribute:
            order, group = grouping.by_attribute, grouping.attribute
        return Arrangement(accepts, partial(order, self._session.belief), False, text, group)

    def clear(self) -> None:
        self._gone &= self.moved.keys()
        super().clear()

    def set_scope(self, scope: str) -> None:
        self.scope = scope
        self.rebuild()

    def follow(self, revision: Revision) -> None:
        self.headings[TAG] = self._session.settings.tag
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, TAG, TAG)
        beliefs, were_gone = self._session.beliefs, self._gone
        linger = revision.cause != "case" and len(revision.net) <= MANY_CHANGES
        self._gone = {atom for atom in revision.net if atom not in beliefs} if linger else set()
        by_name_alone = self.scope == "All" and self.sort_column <= ATOM
        if self.sort_column < 0 and any(map(self.grouping.is_value, revision.changes)):
            by_name_alone = False
        if by_name_alone and (revision.same_atoms or revision.beliefs is None):
            touched = {*were_gone, *self._gone, *(() if revision.same_atoms else revision.changes)}
            self._relist(touched)
        else:
            self.rebuild()

    def _relist(self, atoms: set[Atom]) -> None:
        wanted = {atom for atom in atoms if atom in self._session.beliefs or atom in self._gone}
        self.patch(list(atoms - wanted), [atom for atom in wanted if self.row_of(atom) is None])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == GROUP_ROLE:
            return self.group_starting_at(index.row())
        describe = _ROLES.get(role)
        return describe and describe(self, self.item(index.row()), index.column())

    def _text(self, atom: Atom, column: int) -> str:
        if atom in self._totals:
            was = self._earlier_totals.get(atom, "") if self._total_moved(atom) else ""
            cells = {ATOM: self.words.of(atom), RANGE: self._totals[atom], WAS: was, NOTE: "score"}
            return str(cells.get(column, ""))
        belief, change = self.shown.in_sight(atom), self.moved.get(atom)
        if column == TAG:
            tag = self._session.settings.tag
            rise = belief.tag(tag) - change.before.tag(tag) if change else 0
            arrow = " ▲" if rise > 0 else " ▼" if rise < 0 else ""
            return per_cent(belief.tag(tag)) + arrow
        if column == WAS:
            return cell_range(change.before.range) if change else ""
        if column == NOTE:
            return note_on(belief)
        if column == ATOM:
            return self.words.of(atom)
        return "contradiction" if belief.status == "contradiction" else cell_range(belief.range)

    def _tooltip(self, atom: Atom, column: int) -> str:
        if atom in self._totals:
            return plain_tooltip(f"{atom} {self._totals[atom]}\nThe least and the greatest total")
        belief, change = self.shown.in_sight(atom), self.moved.get(atom)
        lines = [f"{atom} {belief}", change and f"was {change.before}", note_on(belief)]
        if belief.status == "cutoff" and (full := self.shown.in_full(atom)):
            lines.append(f"in full {full}")
        return plain_tooltip("\n".join(line for line in lines if line))

    def _mark(self, atom: Atom, column: int) -> object:
        mark = column == ATOM and mark_of(self.shown.in_sight(atom))
        return icon(*_MARKS[mark]) if mark else None

    def _background(self, atom: Atom, column: int) -> QColor | None:
        return (
            QColor(theme.colours.moved) if atom in self.moved or self._total_moved(atom) else None
        )

    def _range(self, atom: Atom, column: int) -> tuple[float, ...] | None:
        return (
            tuple(self.shown.in_sight(atom).range)
            if column == RANGE and atom not in self._totals
            else None
        )

    def _earlier_range(self, atom: Atom, column: int) -> tuple[float, ...] | None:
        return tuple(self.moved[atom].before.range) if atom in self.moved else None


_ROLES: dict[int, Callable[[BeliefListing, Atom, int], object]] = {
    Role.DisplayRole: BeliefListing._text,
    Role.ToolTipRole: BeliefListing._tooltip,
    Role.DecorationRole: BeliefListing._mark,
    Role.BackgroundRole: BeliefListing._background,
    RANGE_ROLE: BeliefListing._range,
    EARLIER_RANGE_ROLE: BeliefListing._earlier_range,
}
