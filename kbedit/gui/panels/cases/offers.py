"""The exceptions that the table suggests, each one click from being a rule."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from kbedit.explain.wording import counted
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.page import Page, Subject
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.statements import Strength, show_conditions
from kbedit.progress import Progress
from kbedit.tables.learning.exceptions import find_exceptions
from kbedit.tables.learning.offers import OFFERS, Finding, Offer
from kbedit.tables.storing import adopt, needs_counts
from kbedit.tables.wording import NOTHING_FOUND, NOTHING_OFFERED, offer_note

_RULES_SHOWN = 20


class OffersPage(Page[list[Finding]]):
    title = "Exceptions"
    purpose = "Find more specific rules for the rows that the base gets wrong"
    activity = "Finding exceptions…"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.adopt_buttons: list[QPushButton] = []
        self._area = QScrollArea(widgetResizable=True)
        self._area.setAccessibleName("Exceptions offered")
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.column.addWidget(self._area)

    def work(self, subject: Subject) -> Callable[[Progress], list[Finding]]:
        return partial(find_exceptions, subject.statements, subject.table, subject.settings, OFFERS)

    def present(self, subject: Subject, result: list[Finding]) -> str | None:
        self.adopt_buttons = []
        content = QWidget()
        grid = QGridLayout(content)
        grid.setColumnStretch(0, 1)
        grid.setVerticalSpacing(2)
        for tally, misjudged, offers in result[:_RULES_SHOWN]:
            _add_line(grid, str(tally.rule.with_strength(Strength())), "heading")
            _add_line(grid, f"{tally.counts}; {counted(misjudged, 'row')} misjudged", "muted")
            for offer in offers:
                self._add_offer(grid, offer)
            if not offers:
                _add_line(grid, NOTHING_OFFERED, "muted")
            grid.setRowMinimumHeight(grid.rowCount(), 10)
        if len(result) > _RULES_SHOWN:
            _add_line(grid, f"and {len(result) - _RULES_SHOWN:,} rules with fewer", "muted")
        grid.setRowStretch(grid.rowCount(), 1)
        if old := self._area.takeWidget():
            old.deleteLater()
        self._area.setWidget(content)
        return None if result else NOTHING_FOUND

    def _add_offer(self, grid: QGridLayout, offer: Offer) -> None:
        added = show_conditions(
            tuple(p for p in offer.rule.premises if p not in offer.parent.rule.premises)
        )
        button = QPushButton("Adopt")
        button.setAccessibleName(f"Adopt {offer.rule}")
        button.setToolTip(
            "Add this rule, and give the rule above its counts"
            if needs_counts(offer.parent)
            else "Add this rule below the one it refines"
        )
        button.clicked.connect(lambda: self._adopt(offer))
        self.adopt_buttons.append(button)
        grid.setRowMinimumHeight(grid.rowCount(), 4)
        row = grid.rowCount()
        grid.addWidget(_wrapped(f"… & {added}"), row, 0)
        grid.addWidget(_wrapped(f"{offer.counts}; {offer_note(offer)}", "muted"), row + 1, 0)
        grid.addWidget(button, row, 1, 2, 1)

    def _adopt(self, offer: Offer) -> None:
        session = self.session
        for edit in adopt(session.document, [offer], session.document.settings):
            session.edit(edit, "Adopt exception", merge_key=self)
        session.end_merge()
        session.announced.emit(f"Added {offer.rule}")


def _wrapped(text: str, role: str = "") -> QLabel:
    label = plain_label(text, role)
    label.setWordWrap(True)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # a long name must not hide the buttons
    label.setSizePolicy(policy)
    return label


def _add_line(grid: QGridLayout, text: str, role: str) -> None:
    grid.addWidget(_wrapped(text, role), grid.rowCount(), 0, 1, 2)
