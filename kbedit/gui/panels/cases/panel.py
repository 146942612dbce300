"""A table of cases beside the rules: reason on a row, advise, count trials, learn and score."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QStackedWidget,
)

from kbedit.explain.wording import counted
from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.advise import AdvisePage
from kbedit.gui.panels.cases.counts import CountsPage
from kbedit.gui.panels.cases.learn import LearnPage
from kbedit.gui.panels.cases.offers import OffersPage
from kbedit.gui.panels.cases.page import Page, PageInput, show_cases
from kbedit.gui.panels.cases.picker import RowPicker
from kbedit.gui.panels.cases.preview import PreviewDialog
from kbedit.gui.panels.cases.scores import ScoresPage
from kbedit.gui.panels.cases.sheet import SheetModel
from kbedit.gui.panels.cases.table_bar import TableBar, companion_table
from kbedit.gui.widgets.panel import Panel, plain_label, plain_tooltip
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import KBError, Problem
from kbedit.language.syntax.statements import Statement
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import CaseTable
from kbedit.tables.learning.drafts import is_about, is_blank
from kbedit.tables.reading.mismatches import mismatches
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.scoring.predictions import likely_target
from kbedit.tables.scoring.verdicts import Scorecard, Verdict

_NO_TABLE = (
    "Open a CSV, TSV or Excel table with a row for each case. Then get advice on new cases, "
    "or from past ones learn rules, count your own, find their exceptions and score them."
)
_WARNINGS_LISTED = 15


class CasesPanel(Panel):
    shows_beliefs = False  # it reasons by itself, and shows no result for an older text

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.dialog: PreviewDialog | None = None
        self._options = TableOptions()
        self._unread: CaseTable | None = None  # no rows: only Advise can read its file
        self._subject: PageInput | None = None
        self._current: dict[Page[Any], list[str]] = {}  # up-to-date pages, with their warnings

        self.picker = RowPicker(session)
        self.rows = SheetModel("Cases")
        self.learn = LearnPage(session)
        self.counts = CountsPage(session)
        self.offers = OffersPage(session)
        self.scores = ScoresPage(session)
        self.advise = AdvisePage(session)
        self._work_pages: list[Page[Any]] = [self.learn, self.counts, self.offers, self.scores]
        self._work_pages.append(self.advise)
        self._stack = QStackedWidget()
        for widget in (self.rows.view, *self._work_pages):
            self._stack.addWidget(widget)
        self.warning = plain_label(role="warning")
        self.warning.setWordWrap(True)
        purposes = {page.title: page.purpose for page in self._work_pages}
        self.bar = TableBar({"Rows": "Pick a row to reason on it", **purposes})
        self.column.addWidget(self.bar)
        for page in self._work_pages:
            self.column.addWidget(page.options)
            page.options.hide()
            page.options_changed.connect(self._redo_page)
        self.set_content(self._stack)
        self.column.addWidget(self.warning)

        self.bar.open.clicked.connect(self.choose_table)
        self.bar.companion.clicked.connect(self._open_companion)
        self.bar.reading.clicked.connect(self._read_again)
        self.bar.target.activated.connect(self._target_changed)
        self.bar.pages.idClicked.connect(self._turn_to)
        self.rows.chosen.connect(self._pick_row)
        self.counts.row_picked.connect(self._pick_row)
        self.scores.verdict_picked.connect(self._pick_verdict)
        self.learn.new_base_wanted.connect(self._start_new_base)
        self.picker.left.connect(self._clear_picks)
        session.table_opened.connect(self.open_table)
        session.document_edited.connect(self._outdate)
        session.document_replaced.connect(self._close_table)
        session.cancelled.connect(self._show_cancelled)

    @property
    def table(self) -> CaseTable | None:
        return self.session.table

    def choose_table(self) -> None:
        near = self.table.path if self.table else self.session.path
        kinds = f"Tables of cases (*{' *'.join(TABLE_SUFFIXES)} *.txt);;All files (*)"
        name, _ = QFileDialog.getOpenFileName(
            self, "Open a table of cases", str(near.parent) if near else "", kinds
        )
        if name:
            self.open_table(Path(name))

    def open_table(self, path: Path, options: TableOptions | None = None) -> None:
        self.dialog = PreviewDialog(self.session, path, options, self)
        self.dialog.table_chosen.connect(self._use_table)
        self.dialog.advice_wanted.connect(self._advise_only)
        self.dialog.finished.connect(self._forget_dialog)
        self.dialog.open()

    def _forget_dialog(self) -> None:
        self.dialog = None

    def refresh(self) -> None:
        table, page = self.table or self._unread, self._page
        companion = companion_table(self.session) if table is None else None
        self.bar.show_state(self.table is not None, companion)
        self.bar.reading.setVisible(table is not None)
        self.bar.target.setEnabled(page is not self.advise)
        for each in self._work_pages:
            each.options.setVisible(each is page and each.options.layout() is not None)
        self._warn(self._current.get(page, []) if page else [])
        if table is None:
            self.show_hint(_NO_TABLE)
        elif page is None or page in self._current:
            self.show_hint(None)
        else:
            self._run(page)

    @property
    def _page(self) -> Page[Any] | None:
        page = self._stack.currentWidget()
        return page if isinstance(page, Page) else None

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self.session.forget(self.learn)
        if self._page and self._page not in self._current and not event.spontaneous():
            self.session.forget(self)
            self.invalidate()

    def _turn_to(self, index: int) -> None:
        self.session.forget(self)
        self.session.forget(self.learn)
        self._stack.setCurrentIndex(index)
        self.refresh()

    def _open_companion(self) -> None:
        if path := companion_table(self.session):
            self.open_table(path)

    def _read_again(self) -> None:
        if (table := self.table or self._unread) is not None:
            self.open_table(table.path, self._options)

    def _advise_only(self, path: Path, options: TableOptions) -> None:
        """A table that is too long to hold, or has a bad cell, can still be advised on."""
        self.picker.leave()
        self._options, self._unread = options, CaseTable(path, (), ())
        self.session.set_table(None)
        self.bar.target.clear()
        self._show_page(self.advise)
        self._outdate()

    def _use_table(self, table: CaseTable, options: TableOptions) -> None:
        self.picker.leave()
        self._options, self._unread = options, None
        self.session.set_table(table)
        names = [column.name for column in table.columns]
        target = self.bar.target.currentData()
        statements = self.session.document.statements()
        is_to_learn = is_blank(statements) or not is_about(statements, table)
        is_to_advise = not is_to_learn and _lacks_every_goal(statements, names)
        if target not in names:
            target = None if is_to_advise else likely_target(statements, table)
        self.bar.offer_targets(names, target)
        show_cases(self.rows, table, range(len(table)))
        about = f"{counted(len(table), 'case')} in {table.path.name}"
        self.bar.reading.setToolTip(plain_tooltip(f"{about}. Read it again, or in another way."))
        self.session.announced.emit(about)
        self.learn.start_afresh()
        if is_to_learn:
            self._show_page(self.learn)
        elif is_to_advise:
            self._show_page(self.advise)
        self._outdate()

    def _close_table(self) -> None:
        """A table is read for one base, in its spelling, and says nothing of the next."""
        if self.dialog:
            self.dialog.reject()
        self._options, self._unread = TableOptions(), None
        self.session.set_table(None)
        self.bar.target.clear()
        self.rows.show_rows([], [])
        self._show_page(None)
        self._outdate()

    def _start_new_base(self) -> None:
        """The one way in which a table outlasts its base."""
        table, options = self.table, self._options
        self.session.new_base_requested.emit()
        if table and self.table is None:
            self._use_table(table, options)
            self.session.show_panel("cases")

    def _show_page(self, page: Page[Any] | None) -> None:
        self.bar.buttons[page.title if page else "Rows"].setChecked(True)
        self._stack.setCurrentWidget(page or self.rows.view)

    def _snapshot(self) -> PageInput:
        table = self.table or self._unread
        assert table is not None
        if self._subject is None:
            document, name = self.session.document, self.bar.target.currentData()
            target = table.column(name) if name else None
            statements = list(document.statements())
            self._subject = PageInput(statements, document.settings, table, target)
        return self._subject

    def _outdate(self, *_: object) -> None:
        self._subject = None
        self._current.clear()
        for page in self._work_pages:
            page.outdate()
        self.session.forget(self)
        self.invalidate()

    def _redo_page(self) -> None:
        if self._page:
            self._current.pop(self._page, None)
        self.refresh()

    def _target_changed(self) -> None:
        self.learn.start_afresh()
        self._outdate()
        if (row := self.rows.row) is not None:
            self._pick_row(row)

    def _run(self, page: Page[Any]) -> None:
        subject = self._snapshot()
        self.advise.reading = self._options
        work, reads_for_itself = page.work(subject), page is self.advise

        def run(reasoner: Reasoner) -> tuple[Any, list[Problem]]:
            problems = [] if reads_for_itself else mismatches(subject.statements, subject.table)
            return work(reasoner.progress), problems

        self.show_hint(page.activity)
        self.session.query(self, run, partial(self._present, page, subject), self._show_refusal)

    def _present(
        self, page: Page[Any], subject: PageInput, found: tuple[Any, list[Problem]]
    ) -> None:
        result, problems = found
        hint = page.present(subject, result)
        self.show_hint(hint)
        causes = [*(problem.cause for problem in problems), *page.warnings(subject, result)]
        self._warn(causes)
        if hint is None:
            self._current[page] = causes

    def _warn(self, causes: list[str]) -> None:
        self.warning.setVisible(bool(causes))
        if causes:
            more = f" (and {len(causes) - 1} more)" if causes[1:] else ""
            self.warning.setText(f"Warning: {causes[0]}{more}")
            self.warning.setToolTip(plain_tooltip("\n".join(causes[:_WARNINGS_LISTED])))

    def _show_refusal(self, error: Exception) -> None:
        if not isinstance(error, KBError | OSError | ReasoningError):
            raise error
        cause = error.diagnostics[0].cause if isinstance(error, KBError) else error
        self.show_hint(f"This cannot be done: {cause}")

    def _show_cancelled(self) -> None:
        if (page := self._page) and self.hint.text() == page.activity:
            self.show_hint(f"Cancelled. Press {page.title} to start again.")

    def _pick_row(self, row: int) -> None:
        self.picker.pick_row(self._snapshot(), row)

    def _pick_verdict(self, score: Scorecard, verdict: Verdict) -> None:
        self.picker.pick_verdict(self._snapshot().table, score, verdict)

    def _clear_picks(self) -> None:
        for sheet in (self.rows, self.counts.failures, self.scores.details):
            sheet.view.clearSelection()


def _lacks_every_goal(statements: Sequence[Statement], names: Sequence[str]) -> bool:
    """Whether the columns are those of new cases, whose outcomes nobody knows yet."""
    goals = {s.predicate for s in statements if isinstance(s, Declaration) and s.purpose == "goal"}
    return bool(goals) and goals.isdisjoint(names)
