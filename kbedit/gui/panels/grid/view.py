"""Shows a conclusion's rules as one table, in step with the text and the selection."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QSizePolicy,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from kbedit.gui.app.session import Session
from kbedit.gui.panels.grid.new_grid import KINDS
from kbedit.gui.panels.grid.table import GridTable
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.panel import Panel
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.maintenance.review.findings import Finding
from kbedit.maintenance.review.marks import findings_about, marks_for
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.conclusions import ConclusionGrids, Conclusions
from kbedit.workspace.grids.decisions import DecisionGrid, ScoreGrid
from kbedit.workspace.grids.grid import Grid, Marks

_EMPTY = (
    "Copy a table from a spreadsheet, with its headings, and press Paste: signs against "
    "diagnoses, a decision table, or criteria and their points.\n\nOr press New grid, and type one."
)
_LEGENDS = {
    ChanceGrid.kind: "Blue speaks for the column’s value, and orange against it. "
    "Type 30%, 20 to 40% or 12 of 40. Grey rows follow from the others.",
    DecisionGrid.kind: "Type a value, a band such as 30 to 60 or under 10, or a dash for any. "
    "Grey rows have no rule yet.",
    ScoreGrid.kind: "Type a criterion, such as Confused or Age at least 65, and its points.",
}
_MOST_RULES_REVIEWED = 3_000  # more would hold up the other panels after every edit
_NOT_REVIEWED = "Too many rules to mark missing and clashing rows here. Review finds them."
_OTHERS, _OTHERS_IN_SIGHT = "Rules that fit no grid", 2


class GridView(Panel):
    """The grid is built from the text at once. The reasoner adds its marks when it can."""

    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = GridTable()
        self.table.hint = _EMPTY
        self._base = Conclusions([], session.settings)
        self._statements: list[Statement] = []
        self._sheet, self._marks = ConclusionGrids([], []), Marks()
        self._findings: list[Finding] | None = None
        self._name, self._kind = "", ""  # of the conclusion and the grid on show
        self._inputs: list[str] = []  # columns that were added, and that no rule may test yet
        self._new_score: Score | None = None  # that has no criterion yet, and so is in no file
        self._wanted: Atom | Statement | None = session.chosen_statement or session.chosen_atom
        self._is_read = self._is_acting = self._are_marks_waiting = False
        self.counts = self._toggle("Counts", "Show the counts and ranges as they are written")
        self.strongest = self._toggle("Strongest", "Show only the strongest sign of each value")
        self._lay_out()
        self.table.editor_closed.connect(self._show_waiting_marks)
        self.table.selectionModel().currentChanged.connect(self._choose_cell)
        session.document_replaced.connect(self._start_afresh)
        session.document_edited.connect(self._edited)
        session.beliefs_changed.connect(self._ask_for_marks)
        session.statement_chosen.connect(lambda: self._follow(session.chosen_statement))
        session.atom_chosen.connect(lambda: self._follow(session.chosen_atom))

    @property
    def grid(self) -> Grid | None:
        return self.table.cells.grid

    def _toggle(self, text: str, tip: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setToolTip(tip)
        box.toggled.connect(lambda: self._show())
        return box

    def _lay_out(self) -> None:
        self.conclusions = QComboBox(maxVisibleItems=20)
        self.conclusions.setAccessibleName("Conclusion")
        self.conclusions.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.conclusions.setMinimumWidth(80)
        self.conclusions.setMaximumWidth(260)
        self.conclusions.activated.connect(lambda: self._turn_to(self.conclusions.currentData()))
        self.kinds = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.kinds.setAccessibleName("Kind of grid")
        self.kinds.currentChanged.connect(self._choose_kind)
        self.bar = QWidget()
        self.bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.top, foot = QHBoxLayout(self.bar), QHBoxLayout()
        self.top.setContentsMargins(0, 0, 0, 0)
        foot.setSpacing(10)
        self.top.setSpacing(2)
        self.top.addWidget(self.conclusions)
        self.top.addWidget(self.kinds)
        self.top.addStretch()
        self.banner, self.legend = Banner(), ShrinkingLabel("muted")
        foot.addWidget(self.legend, 1)
        foot.addWidget(self.strongest)
        foot.addWidget(self.counts)
        column = ViewColumn(_OTHERS, lambda rule: self._base.sentence(rule))
        self.others = Rows[Rule](self, _OTHERS, [column])
        self.others.picked.connect(self._choose)
        self.others.opened.connect(self._reveal)
        content = QWidget()
        parts = QVBoxLayout(content)
        parts.setContentsMargins(0, 0, 0, 0)
        parts.setSpacing(2)
        parts.addWidget(self.table, 1)
        parts.addLayout(foot)
        parts.addWidget(self.others.table)
        content.setFocusProxy(self.table)
        self.column.addWidget(self.bar)
        self.column.addWidget(self.banner)
        self.set_content(content)

    def refresh(self) -> None:
        if not self._is_read:
            statements = self.session.document.statements()
            self._statements = [each for each in statements if type(each) is not Fact]
            unwritten = [self._new_score] if self._new_score else []
            self._base = Conclusions([*unwritten, *self._statements], self.session.settings)
            self._is_read, self._findings = True, None
        wanted, self._wanted = self._wanted, None
        name = self._base.about(wanted) if isinstance(wanted, Atom) else self._base.holding(wanted)
        if name is None and self._name not in self._base.titles:
            name = next(iter(self._base.titles), "")
        if name not in (None, self._name):
            self._name, self._kind, self._marks = name or "", "", Marks()
            self._inputs, self._findings = [], None
        self._show(wanted)
        self._ask_for_marks()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.session.forget(self)
        self.invalidate()

    def _start_afresh(self) -> None:
        self._name, self._kind, self._marks, self._inputs = "", "", Marks(), []
        self._new_score = None
        self.table.show_grid(None)
        self._edited()

    def _edited(self) -> None:
        self._is_read = False
        self.banner.hide()
        self.invalidate()

    def _follow(self, chosen: Atom | Statement | None) -> None:
        is_busy = self._is_acting or self.table.is_editing
        if isinstance(chosen, Atom | Rule | Score) and not is_busy:
            self._wanted = chosen
            self.invalidate()

    def _turn_to(self, name: str, kind: str | None = None) -> None:
        if name != self._name:
            self._marks, self._inputs, self._findings = Marks(), [], None
        self._name, self._kind = name, kind or ""
        self.banner.hide()
        self.refresh()
        self.table.setFocus()

    def _choose_kind(self, place: int) -> None:
        if not self._is_acting:
            self._turn_to(self._name, self.kinds.tabData(place))

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """Meanwhile, a change of the selection is this panel's own, and it does not follow."""
        before, self._is_acting = self._is_acting, True
        try:
            yield
        finally:
            self._is_acting = before

    def _show(self, wanted: Atom | Statement | None = None) -> None:
        self._are_marks_waiting = False
        self._sheet = sheet = self._base.sheet(self._name, self._marks, self._inputs)
        holding = (each for each in sheet.grids if wanted and wanted in each.statements)
        chosen = (each for each in sheet.grids if each.kind == self._kind)
        fullest = max(sheet.grids, key=lambda each: len(each.statements), default=None)
        grid = next(holding, next(chosen, fullest))
        self._kind = grid.kind if grid else ""
        with self._acting():
            self._show_choices(grid)
            if isinstance(grid, ChanceGrid) and self.strongest.isChecked():
                grid.keep_strongest(wanted)
            self.table.cells.shows_counts = self.counts.isChecked()
            self.table.show_grid(grid)
            if grid and wanted is not None and (place := grid.place_of(wanted)):
                self.table.go_to(*place)
            elif grid and not self.table.currentIndex().isValid():
                self.table.go_to(0, 0)  # or taking the focus would choose that rule
        self.table.setVisible(grid is not None or not sheet.others)
        is_reviewed = len(self._base.rules.get(self._name, [])) <= _MOST_RULES_REVIEWED
        self.legend.setText(_LEGENDS.get(self._kind, "") if is_reviewed else _NOT_REVIEWED)
        self.legend.setVisible(grid is not None)
        for widget in (self.counts, self.strongest):
            widget.setVisible(isinstance(grid, ChanceGrid))
        self._show_others(wanted)
        self._enable()

    def _show_choices(self, grid: Grid | None) -> None:
        grids = self._sheet.grids
        self.conclusions.clear()
        for name, title in self._base.titles.items():
            self.conclusions.addItem(title, name)
        self.conclusions.setCurrentIndex(self.conclusions.findData(self._name))
        self.conclusions.setVisible(bool(self._base.titles))
        while self.kinds.count():
            self.kinds.removeTab(0)
        for place, each in enumerate(grids):
            count = 0 if isinstance(each, ScoreGrid) else len(each.statements)
            self.kinds.addTab(f"{each.kind} ({count:,})" if count else each.kind)
            self.kinds.setTabToolTip(place, KINDS[each.kind])
            self.kinds.setTabData(place, each.kind)
        self.kinds.setCurrentIndex(grids.index(grid) if grid else 0)

    def _show_others(self, wanted: Atom | Statement | None) -> None:
        rules, table = self._sheet.others, self.others.table
        self.others.show(rules, next((at for at, rule in enumerate(rules) if rule == wanted), None))
        lines = 3 * min(len(rules), _OTHERS_IN_SIGHT) + 2  # a sentence may take two, and margins
        table.setMinimumHeight(lines * table.fontMetrics().height())
        table.setMaximumHeight(table.minimumHeight() if self.grid else self.maximumHeight())
        table.setVisible(bool(rules))

    def _enable(self) -> None:
        """Offer the commands that suit the grid and its current cell."""

    def _ask_for_marks(self) -> None:
        name, statements, findings = self._name, self._statements, self._findings
        predicate, rules = self._base.vocabulary.named(name), self._base.rules.get(name, [])
        if not (predicate and self.isVisible()):
            return
        atom = self.session.chosen_atom
        is_chosen = atom and not atom.variables() and self._base.vocabulary.of(atom) is predicate
        chosen = predicate.subjects_of(atom) if atom and is_chosen else None

        def work(reasoner: Reasoner) -> tuple[list[Finding], Marks]:
            is_due = findings is None and len(rules) <= _MOST_RULES_REVIEWED
            found = findings_about(rules, statements, reasoner) if is_due else findings or []
            own = (
                None if reasoner.subject is None else (reasoner.subject,)[: len(predicate.subjects)]
            )
            return found, marks_for(
                predicate, rules, reasoner, found, own if chosen is None else chosen
            )

        def take(result: tuple[list[Finding], Marks]) -> None:
            if name == self._name and statements is self._statements:
                self._findings, marks = result
                if marks != self._marks:
                    self._marks, self._are_marks_waiting = marks, True
                    self._show_waiting_marks()

        self.session.query(self, work, take)

    def _show_waiting_marks(self) -> None:
        """They wait for a cell's editor to close, so that no typing is lost."""
        if self._are_marks_waiting and not self.table.is_editing:
            self._show()

    def _choose_cell(self) -> None:
        index, grid = self.table.currentIndex(), self.grid
        self._enable()
        if grid and index.isValid() and not self._is_acting:
            row = grid.rows[index.row()]
            own = grid.statements if isinstance(grid, ScoreGrid) else row.rules
            self._choose(
                self.table.cells.cell(index.row(), index.column()).rule or next(iter(own), None)
            )

    def _choose(self, statement: Statement | None) -> None:
        if statement:
            with self._acting():
                self.session.choose_statement(statement)

    def _reveal(self, rule: Rule) -> None:
        self.session.reveal(self.session.document.find(rule)[0])
