"""The case that is being consulted, kept in step with the session's open case."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from kbedit.consulting.consultation import Consultation, checked_name
from kbedit.gui.app.session import Session
from kbedit.language.syntax.statements import Case
from kbedit.workspace.cases import OpenCase, opened


class CurrentCase(QObject):
    """Answers that differ from the text stay in `session.unkept`, whichever case is in front."""

    switched = Signal()  # to another case

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.consultation = Consultation.new(self.names)
        self._earlier: list[Consultation] = []
        session.document_replaced.connect(self.new)
        session.document_edited.connect(self._follow_text)
        session.case_changed.connect(self._follow_case)
        session.consultation_requested.connect(self.choose)
        self._follow_case()

    @property
    def names(self) -> list[str]:
        kept = (entry.statement for entry in self._session.document.cases())
        names = [case.name for case in kept if isinstance(case, Case)]
        return list(dict.fromkeys([*names, *self._session.unkept]))

    @property
    def kept(self) -> Case | None:
        entry = self._session.document.case(self.consultation.name)
        return entry.statement if entry and isinstance(entry.statement, Case) else None

    @property
    def is_unkept(self) -> bool:
        return self.consultation.name in self._session.unkept

    @property
    def can_step_back(self) -> bool:
        return bool(self._earlier)

    def change(self, consultation: Consultation) -> None:
        self._earlier.append(self.consultation)
        self._hold(consultation)

    def step_back(self) -> None:
        if self._earlier:
            self._hold(self._earlier.pop())

    def new(self) -> None:
        self._switch(Consultation.new(self.names))

    def choose(self, name: str) -> None:
        """A kept case, one whose answers are not kept, or a new one."""
        if name != self.consultation.name:
            self.consultation = self._session.unkept.get(name) or Consultation(name, name)
            kept = None if self.is_unkept else self.kept
            self._switch(Consultation.of(kept) if kept else self.consultation)

    def call(self, name: str) -> None:
        """Go to the case of that name, or else give it to this one. Raises ValueError."""
        if (name := checked_name(name)) in self.names or self.kept:
            self.choose(name)
        elif name != self.consultation.name:
            self._session.set_unkept(self.consultation, False)
            self._switch(self.consultation.renamed(name))

    def discard(self) -> None:
        """It is a step, and so can be taken back."""
        name, kept = self.consultation.name, self.kept
        self.change(Consultation.of(kept) if kept else Consultation(name, name))

    def present(self, even_blank: bool = False) -> None:
        """Have every panel show it. Just looking at Consult opens no case."""
        session, kept = self._session, self.kept
        wanted: OpenCase | None = self.consultation.opened()
        if kept and not self.is_unkept:
            wanted = opened(kept)
        elif not (self.consultation.findings or even_blank or session.case == wanted):
            wanted = None
        if session.case != wanted:
            session.open_case(wanted)

    def _switch(self, consultation: Consultation) -> None:
        self._earlier = []
        self._hold(consultation)
        self.switched.emit()

    def _hold(self, consultation: Consultation) -> None:
        self.consultation = consultation
        self._session.set_unkept(consultation, consultation.differs_from(self.kept))

    def _follow_case(self) -> None:
        case = self._session.case
        if case and case.kept:
            self.choose(case.kept.name)

    def _follow_text(self) -> None:
        """Its lines may have been edited, kept or deleted. Half typed, they change nothing."""
        if kept := self.kept:
            as_kept = replace(Consultation.of(kept), skipped=self.consultation.skipped)
            self._hold(self.consultation if self.is_unkept else as_kept)
        elif not (self._session.case and self._session.case.kept):
            self._hold(self.consultation)
