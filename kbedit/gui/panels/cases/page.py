"""What the pages of the Cases panel have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.sheet import SheetModel
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.cases import CaseTable, Column, show_cell

T = TypeVar("T")
CHOOSE_A_TARGET = "Choose the column to predict, above."


class PageInput(NamedTuple):
    """What a page works on: a snapshot, safe to read on the reasoning thread."""

    statements: Sequence[Statement]
    settings: Settings
    table: CaseTable
    target: Column | None


class Page(QWidget, Generic[T]):
    """The panel runs a page's `work` off the window's thread, and hands it the result."""

    title = ""
    purpose = ""
    activity = ""  # shown while the work runs
    options_changed = Signal()  # so the work is to be done again

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.options = QWidget()  # the panel keeps these in view while the work runs
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(4)

    def outdate(self) -> None:
        """The base, the table or the target has changed."""

    def work(self, subject: PageInput) -> Callable[[Progress], T]:
        raise NotImplementedError

    def present(self, subject: PageInput, result: T) -> str | None:
        """Show the result, or return a hint to show in its place."""
        raise NotImplementedError

    def warnings(self, subject: PageInput, result: T) -> Iterable[str]:
        return ()


def show_cases(sheet: SheetModel, table: CaseTable, rows: Sequence[int]) -> None:
    def cell(row: int, column: int) -> str:
        cells = table.columns[column - 1].cells if column else table.ids
        return show_cell(cells[rows[row]])

    sheet.show(["case", *(column.name for column in table.columns)], len(rows), cell)
