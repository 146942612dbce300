"""Advice on each row of a table of new cases, to open in Consult or to export."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtWidgets import QCheckBox, QFileDialog, QHBoxLayout, QPlainTextEdit, QPushButton

from kbedit.belief.ranges import show_probability
from kbedit.explain.wording import capital
from kbedit.files.disk import real_path
from kbedit.formats.sheet_export import SUFFIXES
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.page import Page, PageInput
from kbedit.gui.panels.cases.sheet import SheetModel
from kbedit.gui.widgets.messages import show_error
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.diagnostics import KBError
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.picking import PickedRow
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.usage import Usage
from kbedit.workspace.cases import OpenCase, kept_cases
from kbedit.workspace.folder import check_inside

if TYPE_CHECKING:
    from kbedit.consulting.advising import Advising
    from kbedit.consulting.consultation import Consultation

_LISTED, _LISTED_BRIEFLY = 500, 50_000  # rows; an export has them all
_KINDS = {"CSV (*.csv)": ".csv", "Excel workbook (*.xlsx)": ".xlsx", "JSON (*.json)": ".json"}
_NOT_EXPORTED = "The advice was not exported."


class Advised(NamedTuple):
    advising: "Advising"
    rows: list[list[Any]]
    is_whole: bool


class AdvisePage(Page[Advised]):
    title = "Advise"
    purpose = "Give each row the advice that Consult would give it"
    activity = "Advising…"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.reading = TableOptions()
        self._opened: Consultation | None = None
        self.brief = QCheckBox("Brief")
        self.brief.setToolTip("Much faster, with no reasons, assumptions or open questions")
        self.brief.toggled.connect(self.options_changed)
        self.export = QPushButton("Export…")
        self.export.setToolTip("Write every row with its advice, as CSV, a workbook or JSON")
        self.export.clicked.connect(self._choose_file)
        self.consult = QPushButton("Open in Consult")
        self.consult.setEnabled(False)
        self.consult.clicked.connect(self._open_in_consult)
        self.caption = plain_label(role="muted")
        options = QHBoxLayout(self.options)
        options.setContentsMargins(0, 0, 0, 0)
        options.addWidget(self.brief)
        options.addWidget(self.caption, 1)
        options.addWidget(self.consult)
        options.addWidget(self.export)

        self.rows = SheetModel("Advice on each row")
        self.rows.chosen.connect(self._pick)
        self.rows.view.activated.connect(self._open_in_consult)
        self.reasons = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.reasons.setAccessibleName("Reasons for the picked row")
        self.reasons.setPlaceholderText("Pick a row to see its reasons")
        self.reasons.setFixedHeight(5 * self.fontMetrics().height())
        self.column.addWidget(self.rows.view, 1)
        self.column.addWidget(self.reasons)

    def outdate(self) -> None:
        self.caption.clear()
        self.consult.setEnabled(False)

    def work(self, subject: PageInput) -> Callable[[Progress], Advised]:
        from kbedit.consulting.advising import Advising  # loads numpy
        from kbedit.consulting.sheet import Sheet

        self.outdate()
        statements, self._path, options = subject.statements, subject.table.path, self.reading
        path, notes, is_brief = self._path, self.session.document.notes(), self.brief.isChecked()

        def start(progress: Progress) -> Advising:
            reasoner = Reasoner(statements, progress=progress)
            sheet = Sheet.open(path, options, progress)
            return Advising(reasoner, statements, notes, sheet, options, is_brief)

        def advise(progress: Progress) -> Advised:
            advising, most = start(progress), _LISTED_BRIEFLY if is_brief else _LISTED
            rows = [row for block in advising.blocks(most) for row in block]
            return Advised(advising, rows, len(rows) < most)

        self._start = start
        return advise

    def present(self, subject: PageInput, result: Advised) -> str | None:
        self._advised = advising, rows, is_whole = result
        if not advising.goals:
            return "The base has no goal to advise on."
        keys, width = advising.keys, len(advising.sheet.titles)
        self._whys = [at for at in range(width, len(keys)) if "_why" in keys[at]]
        # The advice comes straight after the row's name, where it is seen without scrolling.
        places = [0, *(at for at in range(width, len(keys)) if at not in self._whys)]
        places += range(1, width)
        titles = [advising.titles[at] for at in places]
        self.rows.show(titles, len(rows), lambda row, column: _shown(rows[row][places[column]]))
        rest = "" if is_whole else " These are the first; Export writes them all."
        self.caption.setText(advising.summary + rest)
        self.reasons.clear()
        return None

    def warnings(self, subject: PageInput, result: Advised) -> Iterable[str]:
        return (each.cause for each in result.advising.warnings)

    def _pick(self, row: int) -> None:
        """Show its reasons, and have the other panels reason on it."""
        (advising, rows, _), session = self._advised, self.session
        lines = [capital(rows[row][-1]), *(rows[row][at] for at in self._whys)]
        fallback = "Brief advice leaves out its reasons, and what it assumes. Consult has both."
        self.reasons.setPlainText("\n".join(filter(None, lines)) or fallback)
        self.consult.setEnabled(True)
        case = self._answers(row)
        title = f"Reasoning on row {row + 1} of {self._path.name}. The file is not changed."
        session.open_case(OpenCase(title, case.statements))
        goal = advising.reader.questionnaire.pattern(advising.goals[0], case.subject)
        picked = PickedRow(case.subject, case.statements, goal, None)
        session.query(self, picked.telling_atom, session.choose_atom)

    def _answers(self, row: int) -> "Consultation":
        """Those cells that can be read, so that the rest can be put right in Consult."""
        reader, statements = self._advised.advising.reader, self.session.document.statements()
        answers, _ = reader.read(cells := self._advised.rows[row][: len(reader.names)])
        taken = [*self.session.unkept, *kept_cases(statements)]
        # Under its id, an outcome given in Consult is not counted again from the table.
        name = reader.id_of(cells) or Usage(statements).fresh(f"Row{row + 1}", taken)
        return answers.called(str(name))

    def _open_in_consult(self) -> None:
        session, row = self.session, self.rows.row
        if row is None:
            return
        last = self._opened and session.unkept.get(self._opened.name)
        if last and last.consultation == self._opened:  # it was only looked at
            session.set_unkept(last, False)
        self._opened = self._answers(row)
        session.show_panel("consult")
        if self._opened.name not in {*session.unkept, *kept_cases(session.document.statements())}:
            session.set_unkept(session.draft_of(self._opened), True)
        session.consultation_requested.emit(self._opened.name)

    def _choose_file(self) -> None:
        dialog = QFileDialog(self, "Export advice", str(self._path.parent), ";;".join(_KINDS))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(".csv")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_KINDS[kind]))
        dialog.selectFile(f"{self._path.stem}_advice")
        if dialog.exec():
            self._export(Path(dialog.selectedFiles()[0]))
        dialog.deleteLater()

    def _export(self, path: Path) -> None:
        start, session = self._start, self.session

        def write(reasoner: Reasoner) -> str:
            check_inside(path, path)
            advising = start(reasoner.progress)
            advising.save(path)
            return f"{advising.summary} Written to {path.name}."

        if path.suffix.lower() not in SUFFIXES:
            show_error(self, _NOT_EXPORTED, f"The name must end in {' or '.join(SUFFIXES)}.")
        elif real_path(path) == real_path(self._path):
            show_error(self, _NOT_EXPORTED, "That is the table itself. Choose another name.")
        else:
            session.query((self, path), write, session.announced.emit, self._refuse)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, KBError | OSError):
            raise error
        show_error(self, _NOT_EXPORTED, str(error))


def _shown(cell: object) -> str:
    if isinstance(cell, float) and 0 <= cell <= 1:
        return show_probability(cell)
    return "" if cell is None else str(cell)
