"""How well the base infers the hidden column, and the rows where it does not."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
)

from kbedit.belief.ranges import show_probability
from kbedit.explain.wording import capital
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.page import CHOOSE_A_TARGET, Page, PageInput
from kbedit.gui.panels.cases.sheet import SheetModel
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.range_bar import cell_range
from kbedit.language import edits
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.progress import Progress
from kbedit.tables.cases import show_cell
from kbedit.tables.messages import (
    SUMMARY_HEADINGS,
    attribute_note,
    commonest_text,
    ranges_text,
    repeats_note,
    summary_row,
    value_text,
)
from kbedit.tables.scoring.caveats import folds_note, score_warnings
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes
from kbedit.tables.scoring.verdicts import OUTCOMES, Scorecard, Verdict
from kbedit.workspace.scoring import scoring_job

VIEWS = ("Wrong rows", "Undecided rows", "Confusion matrix", "Ranges against frequencies")
_FOLDS = {"Folds if needed": None, "No folds": 1} | {f"{n} folds": n for n in (2, 3, 5, 10, 20)}


class ScoresPage(Page[list[Scorecard]]):
    title = "Score"
    purpose = "Predict the chosen column for each row, and compare"
    activity = "Scoring…"
    verdict_picked = Signal(object, object)  # a Scorecard and one of its Verdicts

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._scores: list[Scorecard] = []
        self._listed: list[Verdict] = []
        self.folds = QComboBox()
        for title, count in _FOLDS.items():
            self.folds.addItem(title, count)
        self.folds.setAccessibleName("Folds")
        self.folds.setToolTip("Score each part of the table with counts taken from the other parts")
        self.folds.currentIndexChanged.connect(self.options_changed)
        self.naive_bayes = QCheckBox("Beside naive Bayes")
        self.naive_bayes.toggled.connect(self.options_changed)
        options = QHBoxLayout(self.options)
        options.setContentsMargins(0, 0, 0, 0)
        options.addWidget(self.folds)
        options.addWidget(self.naive_bayes)
        options.addStretch()

        self.summary = SheetModel("Scores")
        self.summary.chosen.connect(self._show_details)
        self.note = plain_label(role="muted")
        self.note.setWordWrap(True)
        self.view_choice = QComboBox()
        self.view_choice.setAccessibleName("Details to show")
        self.view_choice.addItems(VIEWS)
        self.view_choice.currentIndexChanged.connect(self._show_details)
        self.add_model = QPushButton("Add to base")
        self.add_model.setToolTip("Write naive Bayes, fitted to all the rows, as a model")
        self.add_model.clicked.connect(self._add_model)
        self.caption = plain_label(role="muted")
        self.details = SheetModel("Details of the score")
        self.details.chosen.connect(self._pick)

        middle = QHBoxLayout()
        middle.addWidget(self.view_choice)
        middle.addStretch()
        middle.addWidget(self.caption)
        middle.addWidget(self.add_model)
        self.column.addWidget(self.summary.view)
        self.column.addWidget(self.note)
        self.column.addLayout(middle)
        self.column.addWidget(self.details.view, 1)

    def work(self, subject: PageInput) -> Callable[[Progress], list[Scorecard]]:
        statements, _, table, target = subject
        if target is None:
            return lambda _: []
        folds, beside = self.folds.currentData(), self.naive_bayes.isChecked()
        return scoring_job(self.session.document, statements, table, target, folds, beside)

    def present(self, subject: PageInput, result: list[Scorecard]) -> str | None:
        self._subject, self._scores = subject, result
        if not result:
            return CHOOSE_A_TARGET
        chosen = min(self.summary.row or 0, len(result) - 1)
        self.summary.show_rows(
            [*map(str.capitalize, SUMMARY_HEADINGS)], [*map(summary_row, result)]
        )
        self.summary.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view = self.summary.view
        header = view.horizontalHeader().sizeHint().height()
        view.setFixedHeight(header + view.verticalHeader().length() + 2 * view.frameWidth())
        view.selectRow(chosen)
        return None

    def warnings(self, subject: PageInput, result: list[Scorecard]) -> Iterable[str]:
        yield from score_warnings(result, subject.statements)
        if result and (note := attribute_note(subject.statements, subject.table, result[0].target)):
            yield note
        if any(score.folds > 1 for score in result) and (note := repeats_note(subject.table)):
            yield note

    @property
    def _score(self) -> Scorecard:
        return self._scores[self.summary.row or 0]

    def _show_details(self) -> None:
        score, view = self._score, self.view_choice.currentIndex()
        self._listed = score.having(OUTCOMES[1 + view]) if view < 2 else []
        notes = commonest_text(score), folds_note(score)
        self.note.setText(" ".join(f"{capital(note)}." for note in notes if note))
        self.add_model.setVisible(score.method == "naive Bayes")
        self.caption.setVisible(view < 2 and score.method != "naive Bayes")
        self.caption.setText("Pick one to see why" if self._listed else "There are none")
        if view < 2:
            headings = ["Case", "Actual", "Answer", "Belief"]
            self.details.show(headings, len(self._listed), self._verdict_cell, stretch=3)
        elif view == 2:
            self._show_confusion(score)
        else:
            self._show_calibration(score)

    def _verdict_cell(self, row: int, column: int) -> str:
        verdict = self._listed[row]
        if column == 3:
            return ranges_text(self._score.target, verdict, cell_range)
        cells = self._subject.table.ids[verdict.row], verdict.actual, verdict.answer
        return show_cell(cells[column]) or value_text(None)

    def _show_confusion(self, score: Scorecard) -> None:
        answers, rows = score.answers(), list(score.confusion().items())

        def cell(row: int, column: int) -> str:
            actual, counts = rows[row]
            return f"{counts[answers[column - 1]]:,}" if column else value_text(actual)

        self.details.show(["Actual \\ answer", *map(value_text, answers)], len(rows), cell)

    def _show_calibration(self, score: Scorecard) -> None:
        rows = [
            (str(b.mean), f"{b.came_true:,} of {b.beliefs:,}", show_probability(b.frequency))
            for b in score.calibration()
        ]
        self.details.show_rows(["Mean range", "Came true", "Frequency"], rows)

    def _pick(self, row: int) -> None:
        if self._listed:
            self.verdict_picked.emit(self._score, self._listed[row])

    def _add_model(self) -> None:
        statements, _, table, _ = self._subject
        target, names = self._score.target, {column.name for column in table.columns}
        for each in statements:
            if isinstance(each, VariableDeclaration) and each.name in names:
                self.session.announced.emit(f"The base already has a variable {each.name}")
                return
        self.session.query(
            (self, "fit"),
            lambda reasoner: fit_naive_bayes(table, target, reasoner.progress).text,
            lambda text: self.session.edit(
                edits.add(self.session.document, f"\n{text}"), "Add naive Bayes"
            ),
        )
