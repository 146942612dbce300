"""The Beliefs panel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from kbedit.belief.totals import Totals
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.session import Session
from kbedit.gui.panels.beliefs.grouping import Grouping
from kbedit.gui.panels.beliefs.listing import ATOM, BeliefListing
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.listing_panel import ListingPanel
from kbedit.gui.widgets.range_bar import NARROW_BAR, WIDE_BAR
from kbedit.language.syntax.terms import Atom

_EMPTY = {
    "All": "Nothing is believed yet. Facts, and what follows from them, appear here.",
    "Moved": "The last edit moved no belief.",
    "Marked": "No belief is in conflict, contradicted, estimated or cut off.",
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
        self.by_attribute = local_action(self, "Group by attribute", self._regroup, icon="group")
        self.by_attribute.setCheckable(True)
        self.by_attribute.setToolTip("Group by attribute, not by individual")
        self.group_button = button_for(self.by_attribute)
        self.controls.addWidget(self.group_button)
        self.table.setAlternatingRowColors(False)
        self.listing.words.changed.connect(self._take_words)
        self.listing.shown.changed.connect(self._show_cutoffs)
        self.table.activated.connect(lambda: session.show_panel("why"))
        session.beliefs_changed.connect(self._follow)
        session.table_changed.connect(self.listing.settled)
        session.atom_chosen.connect(self.show_choice)
        self._ask_totals()
        self.listing.rebuild()

    def chosen(self) -> Atom | None:
        return self.session.chosen_atom

    def choose(self, item: Atom) -> None:
        self.session.choose_atom(item)

    def empty_hint(self) -> str:
        session, scope = self.session, self.listing.scope
        if len(session.document) and not session.last_revision:
            return "The beliefs are not worked out yet."
        if scope == "All" and session.table:
            return "Pick a row in Rows to see what is believed of it."
        if scope == "All" and session.case:
            return "Nothing is believed of this case yet."
        if scope == "All" and any(session.document.cases()):
            return "Nothing is believed until a case is open.\nChoose one in Consult (F7)."
        return _EMPTY[scope]

    def column_widths(self, room: float) -> list[float | None]:
        tag, was, note = 9 * (room > 46), 13.5 * (room > 66), 18 * (room > 100)
        return [None, WIDE_BAR if room > 78 else NARROW_BAR, tag, was, note]

    def _take_words(self) -> None:
        grouping = Grouping.of(self.listing.words.vocabulary)
        if grouping != self.listing.grouping:
            self.listing.grouping = grouping
            self.listing.rebuild()
            self.show_choice()
        self.table.viewport().update()

    def _ask_totals(self) -> None:
        self.session.query(self.listing, lambda reasoner: reasoner.scores(), self._take_totals)

    def _take_totals(self, totals: dict[Atom, Totals]) -> None:
        self.listing.show_totals(totals)
        if totals:
            self.table.viewport().update()

    def _show_cutoffs(self) -> None:
        if self.listing.scope == "Marked" or self.listing.sort_column > ATOM:
            self.listing.rebuild()
        self.table.viewport().update()

    def _regroup(self) -> None:
        self.listing.by_attribute = self.by_attribute.isChecked()
        self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.listing.rebuild()

    def _follow(self, revision: Revision) -> None:
        self.listing.follow(revision)
        self._ask_totals()
        self.table.viewport().update()
