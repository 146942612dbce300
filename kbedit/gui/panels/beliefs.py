"""Every belief, with what the last edit moved standing out."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox

from kbedit.belief.ranges import Belief, show_probability
from kbedit.explain.wording import short_range
from kbedit.gui.app.revisions import MANY_CHANGES, Revision
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.listing import Arrangement, Listing
from kbedit.gui.widgets.listing_panel import ListingPanel
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.range_bar import (
    EARLIER_RANGE_ROLE,
    RANGE_ROLE,
    Index,
    RangeBarDelegate,
)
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
_EMPTY = {
    "All": "Nothing is believed yet. Facts, and what follows from them, appear here.",
    "Moved": "The last edit moved no belief.",
    "Marked": "No belief is in conflict, contradicted, estimated or cut off.",
}


def mark_of(belief: Belief) -> str:
    if belief.status != "exact":
        return belief.status
    return "conflict" if belief.conflict >= _CONFLICT_WORTH_MARKING else ""


def note_on(belief: Belief) -> str:
    if belief.status == "contradiction":
        return "contradiction"
    notes = [
        belief.error and f"estimate ± {show_probability(belief.error, 3)}",
        belief.status == "cutoff" and "cut off by c1",
        belief.conflict and f"conflict {show_probability(belief.conflict, 3)}",
    ]
    return ", ".join(note for note in notes if note)


class BeliefListing(Listing[Atom]):
    def __init__(self, session: Session) -> None:
        super().__init__(["Belief", "Range", session.settings.tag, "Was", "Note"])
        self._session = session
        self.scope = "All"
        self._gone: set[Atom] = set()  # lost their last evidence, and stay until the next edit

    @property
    def moved(self) -> dict[Atom, Change]:
        revision = self._session.last_revision
        return revision.net if revision else {}

    def items(self) -> Collection[Atom]:
        if self.scope == "Moved":
            return self.moved
        return [*self._session.beliefs, *self._gone] if self._gone else self._session.beliefs

    def arrangement(self) -> Arrangement:
        matches, belief, moved = self.text_test(), self._session.belief, self.moved
        tag = self._session.settings.tag
        keys: dict[int, Callable[[Atom], Any]] = {
            RANGE: lambda atom: (belief(atom).range, atom.sort_key()),
            TAG: lambda atom: (belief(atom).tag(tag), atom.sort_key()),
            WAS: lambda atom: (atom not in moved, atom.sort_key()),
            NOTE: lambda atom: (mark_of(belief(atom)), belief(atom).conflict, atom.sort_key()),
        }

        def marked(atom: Atom) -> bool:
            return bool(mark_of(belief(atom))) and matches(atom)

        accepts = marked if self.scope == "Marked" else matches
        return Arrangement(accepts, keys.get(self.sort_column, Atom.sort_key), self.descending)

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
        if by_name_alone and (revision.same_atoms or revision.beliefs is None):
            touched = {*were_gone, *self._gone, *(() if revision.same_atoms else revision.changes)}
            self._relist(touched)
        else:
            self.rebuild()

    def _relist(self, atoms: set[Atom]) -> None:
        listed = {atom for atom in atoms if self.row_of(atom) is not None}
        wanted = {atom for atom in atoms if atom in self._session.beliefs or atom in self._gone}
        self.patch(list(listed - wanted), list(wanted - listed))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        describe = _ROLES.get(role)
        return describe and describe(self, self.item(index.row()), index.column())

    def _text(self, atom: Atom, column: int) -> str:
        belief, change = self._session.belief(atom), self.moved.get(atom)
        if column == TAG:
            tag = self._session.settings.tag
            rise = belief.tag(tag) - change.before.tag(tag) if change else 0
            arrow = " ▲" if rise > 0 else " ▼" if rise < 0 else ""
            return show_probability(belief.tag(tag), 3) + arrow
        if column == WAS:
            return short_range(change.before.range) if change else ""
        if column == NOTE:
            return note_on(belief)
        return str(atom) if column == ATOM else short_range(belief.range)

    def _tooltip(self, atom: Atom, column: int) -> str:
        belief, change = self._session.belief(atom), self.moved.get(atom)
        lines = [f"{atom} {belief}", change and f"was {change.before}", note_on(belief)]
        return plain_tooltip("\n".join(line for line in lines if line))

    def _mark(self, atom: Atom, column: int) -> object:
        mark = column == ATOM and mark_of(self._session.belief(atom))
        return icon(*_MARKS[mark]) if mark else None

    def _background(self, atom: Atom, column: int) -> QColor | None:
        return QColor(theme.colours.moved) if atom in self.moved else None

    def _range(self, atom: Atom, column: int) -> tuple[float, ...]:
        return tuple(self._session.belief(atom).range)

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


class BeliefsPanel(ListingPanel[Atom]):
    listing: BeliefListing

    def __init__(self, session: Session) -> None:
        super().__init__(session, BeliefListing(session), "beliefs")
        self.scope = QComboBox()
        self.scope.setAccessibleName("Which beliefs")
        self.scope.setToolTip(
            "Moved: changed by the last edit\nMarked: conflict, contradiction, estimate or cutoff"
        )
        self.scope.addItems(list(_EMPTY))
        self.scope.currentTextChanged.connect(self.listing.set_scope)
        self.controls.addWidget(self.scope)
        self.table.setItemDelegateForColumn(RANGE, RangeBarDelegate(self))
        self.table.activated.connect(lambda: session.show_panel("why"))
        session.beliefs_changed.connect(self._follow)
        session.atom_chosen.connect(self.show_choice)
        self.listing.rebuild()

    def chosen(self) -> Atom | None:
        return self.session.chosen_atom

    def choose(self, item: Atom) -> None:
        self.session.choose_atom(item)

    def empty_hint(self) -> str:
        is_loading = len(self.session.document) and not self.session.last_revision
        return "The beliefs are not worked out yet." if is_loading else _EMPTY[self.listing.scope]

    def column_widths(self, room: float) -> list[float | None]:
        was, note = (13.5 if room > 58 else 0), (18 if room > 90 else 0)
        return [None, 22 if room > 72 else 14, 8, was, note]

    def _follow(self, revision: Revision) -> None:
        self.listing.follow(revision)
        self.table.viewport().update()
