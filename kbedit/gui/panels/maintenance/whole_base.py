"""A panel whose work is on the text and the table, whichever case is open."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QHBoxLayout

from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.progress import Progress

T = TypeVar("T")


class WholeBasePanel(QueryPanel):
    """Opening a case from one of its lines must not start its work again."""

    shows_beliefs = False
    how_to_restart = "Press Again to start again."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_current = False
        self.summary = ShrinkingLabel()
        self.again = local_action(self, "Again", self._start_again, icon="refresh")
        self.top = QHBoxLayout()
        self.top.addWidget(self.summary, 1)
        self.top.addWidget(button_for(self.again))
        self.column.addLayout(self.top)
        session.document_edited.connect(self.outdate)
        session.document_replaced.connect(self.outdate)
        session.table_changed.connect(self._start_again)

    def outdate(self, *_: object) -> None:
        self._is_current = False

    def refresh(self) -> None:
        if not self._is_current:
            self.start()

    def start(self) -> None:
        """Call `work`, or `show_nothing`."""

    def work(
        self, activity: str, job: Callable[[Progress], T], show: Callable[[T], object]
    ) -> None:
        def done(result: T) -> None:
            self._is_current = True
            show(result)

        self.summary.setText(activity)
        self.query(lambda reasoner: job(reasoner.progress), done)

    def show_nothing(self, hint: str) -> None:
        self.summary.setText("")
        super().show_nothing(hint)

    def _start_again(self) -> None:
        self.outdate()
        self.invalidate()
