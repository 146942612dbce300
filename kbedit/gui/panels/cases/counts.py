"""Each rule's trials in the table, and the rows where it fails."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton

from kbedit.explain.wording import capital, counted
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.page import Page, PageInput, show_cases
from kbedit.gui.panels.cases.sheet import SheetModel
from kbedit.gui.widgets.messages import Button, ask, show_error
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.statements import Rule
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.counting.counts import TableCounts, count_base
from kbedit.tables.counting.ledger import Addition, MayOverlap, addition
from kbedit.tables.counting.tallies import Tally, new_counts
from kbedit.tables.messages import NO_RULES, tally_note
from kbedit.tables.storing import LowersTotals, recounts, store_counts
from kbedit.workspace.outcomes import store_addition, summary

_RULES_LISTED = 8


class CountsPage(Page[TableCounts]):
    title = "Count"
    purpose = "Count each rule's successes and failures in the table"
    activity = "Counting trials…"
    row_picked = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._words = words_of(session)
        self._tallies: list[Tally] = []
        self._counts = TableCounts([], [], [])
        self._changes: dict[Rule, str] = {}
        self._failed_rows: list[int] = []
        self.rules = SheetModel("Trials of each rule")
        self.rules.chosen.connect(self._show_failures)
        self.failures = SheetModel("Rows where the rule fails")
        self.failures.chosen.connect(lambda at: self.row_picked.emit(self._failed_rows[at]))
        self.caption = plain_label(role="muted")
        self.caption.setWordWrap(True)
        self.store = QPushButton("Store counts")
        self.store.setToolTip(
            "Write the counts into counted rules, such as 0 of 0, and add the lines that they lack"
        )
        self.store.clicked.connect(self._store)
        self.add = QPushButton("Add outcomes…")
        self.add.setToolTip("Add the rows that have an outcome to the counts, each case only once")
        self.add.clicked.connect(lambda: self._work_out_addition(all_new=False))
        middle = QHBoxLayout()
        middle.addWidget(self.caption, 1)
        middle.addWidget(self.add)
        middle.addWidget(self.store)
        self.column.addWidget(self.rules.view, 1)
        self.column.addLayout(middle)
        self.column.addWidget(self.failures.view, 1)

    def outdate(self) -> None:
        self.session.forget(self.add)

    def work(self, subject: PageInput) -> Callable[[Progress], TableCounts]:
        return partial(count_base, subject.statements, subject.table)

    def present(self, subject: PageInput, counts: TableCounts) -> str | None:
        if not counts.tallies:
            return NO_RULES
        self._counts, result = counts, [*counts.tallies, *counts.added]
        self._table, self._tallies = subject.table, result
        chosen = self.rules.row
        if chosen is None or chosen >= len(result):
            chosen = next((at for at, tally in enumerate(result) if tally.failures), 0)
        self._changes = {each.rule: each.change for each in recounts(self.session.document, result)}
        headings = ["Rule", "Successes", "Failures", "Skipped"]
        headings += ["Stored → new"] * bool(self._changes)
        self.rules.show(headings, len(result), self._cell, 0)
        self.rules.view.selectRow(chosen)
        self.store.setEnabled(bool(new_counts(result)))
        return None

    def _cell(self, row: int, column: int) -> str:
        tally = self._tallies[row]
        rows = (tally.successes, tally.failures, tally.skipped)
        if column > len(rows):
            return self._changes.get(tally.rule, "")
        return f"{len(rows[column - 1]):,}" if column else self._words.named(tally.rule)

    def _show_failures(self, row: int) -> None:
        tally = self._tallies[row]
        self._failed_rows = tally.failures
        note = f" ({note})" if (note := tally_note(tally)) else ""
        self.caption.setText(f"This rule fails on {counted(len(tally.failures), 'row')}{note}")
        show_cases(self.failures, self._table, tally.failures)

    def _store(self) -> None:
        store = partial(store_counts, self.session.document, *self._counts)
        try:
            edit = store()
        except LowersTotals as error:
            if not self._may_replace(error):
                return
            edit = store(replace=True)
        self.session.edit(edit, "Store counts")

    def _work_out_addition(self, all_new: bool) -> None:
        statements, table = list(self.session.document.statements()), self._table

        def work(reasoner: Reasoner) -> Addition | ValueError:
            try:
                return addition(statements, table, all_new, reasoner.progress)
            except ValueError as refusal:
                return refusal

        self.session.query(self.add, work, self._offer_addition)

    def _offer_addition(self, found: Addition | ValueError) -> None:
        buttons = Button.Yes | Button.Cancel
        if isinstance(found, MayOverlap):
            reason = f"{capital(str(found))}. If it has ids, open it again and choose their column."
            if ask(self, "Are all these cases new?", reason, buttons, Button.Cancel) == Button.Yes:
                self._work_out_addition(all_new=True)
        elif isinstance(found, ValueError):
            show_error(self, "Nothing was added.", f"{capital(str(found))}.")
        elif not found.added:
            self.session.announced.emit(f"Nothing to add: {summary(found)}")
        else:
            reason = _first_lines(found.gains) or "They are trials of no rule."
            question = f"The table has {summary(found)}. Add the new ones to the counts?"
            if ask(self, question, reason, buttons, Button.Yes) == Button.Yes:
                self.session.edit(store_addition(self.session.document, found), "Add outcomes")
                self.session.announced.emit(f"Added {summary(found)}")

    def _may_replace(self, error: LowersTotals) -> bool:
        question = f"Replace the counts of {counted(len(error.lowered), 'rule')} with fewer trials?"
        buttons = Button.Yes | Button.Cancel
        return (
            ask(self, question, _first_lines(error.lowered), buttons, Button.Cancel) == Button.Yes
        )


def _first_lines(changes: Sequence[object]) -> str:
    lines = [str(each) for each in changes[:_RULES_LISTED]]
    if more := len(changes) - len(lines):
        lines.append(f"and {more:,} more")
    return "\n".join(lines)
