"""The open base apart from its facts and trials, which may be a million."""

from collections import Counter
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from kbedit.gui.app.session import Session
from kbedit.language.document.document import Edit
from kbedit.language.syntax.statements import Fact, Setting, Statement, Trial


def structure_of(statements: Iterable[Statement]) -> list[Statement]:
    """The rules, declarations and the like: all that a vocabulary needs to tell what is what."""
    return [each for each in statements if type(each) not in (Fact, Trial, Setting)]


class LiveStructure(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.statements: Counter[Statement] = Counter()
        session.document_replaced.connect(self._start_afresh)
        session.document_edited.connect(self._follow)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.statements = Counter(structure_of(self._session.document.statements()))
        self.changed.emit()

    def _follow(self, edit: Edit) -> None:
        removed, added = structure_of(edit.removed_statements), structure_of(edit.added_statements)
        if removed or added:
            self.statements += Counter(added)
            self.statements -= Counter(removed)
            self.changed.emit()
