"""The case that is being consulted, kept in step with the session's open case."""

from PySide6.QtCore import QObject, Signal

from kbedit.consulting.consultation import Consultation, checked_name
from kbedit.consulting.draft import Draft
from kbedit.gui.app.session import Session
from kbedit.language.syntax.statements import Case
from kbedit.workspace.cases import OpenCase, opened


class CurrentCase(QObject):
    """Answers that differ from the text stay in `session.unkept`, whichever case is in front."""

    switched = Signal()  # to another case

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.draft = session.draft_of(Consultation.new(self.names))
        session.document_replaced.connect(self.new)
        session.history_changed.connect(self._follow_text)
        session.case_changed.connect(self._follow_case)
        session.consultation_requested.connect(self.choose)
        self._follow_case()

    @property
    def consultation(self) -> Consultation:
        return self.draft.consultation

    @property
    def names(self) -> list[str]:
        kept = (entry.statement for entry in self._session.document.cases())
        names = [case.name for case in kept if isinstance(case, Case)]
        return list(dict.fromkeys([*names, *self._session.unkept]))

    @property
    def is_unkept(self) -> bool:
        return self.consultation.name in self._session.unkept

    def change(self, consultation: Consultation) -> None:
        self.draft.change(consultation)
        self._register()

    def step_back(self) -> None:
        self.draft.step_back()
        self._register()

    def new(self) -> None:
        self._switch(self._session.draft_of(Consultation.new(self.names)))

    def choose(self, name: str) -> None:
        """Go to a kept case, to one whose answers are not kept, or to a new one."""
        if name != self.consultation.name:
            self._switch(self._session.unkept.get(name) or self._session.draft_of(name))

    def call(self, name: str) -> None:
        """Go to the case of that name, or else give it to this one. Raises ValueError."""
        if (name := checked_name(name)) in self.names or self.draft.kept:
            self.choose(name)
        elif name != self.consultation.name:
            self._session.set_unkept(self.draft, False)
            self._switch(self._session.draft_of(self.consultation.called(name)))

    def discard(self) -> None:
        """Go back to the answers in the text. That is a step, and so can be taken back."""
        self.change(self.draft.as_kept())

    def present(self, even_blank: bool = False) -> None:
        """Have every panel show it. Just looking at Consult opens no case."""
        session, kept = self._session, self.draft.kept
        wanted: OpenCase | None = self.consultation.opened()
        if kept and not self.is_unkept:
            wanted = opened(kept)
        elif not (self.consultation.findings or even_blank or session.case == wanted):
            wanted = None
        if session.case != wanted:
            session.open_case(wanted)

    def _switch(self, draft: Draft) -> None:
        self.draft = draft
        self._register()
        self.switched.emit()

    def _register(self) -> None:
        self._session.set_unkept(self.draft, self.draft.is_unkept)

    def _follow_case(self) -> None:
        case = self._session.case
        if case and case.kept:
            self.choose(case.kept.name)

    def _follow_text(self) -> None:
        """Its lines may have been edited, kept or deleted. Half typed, they change nothing."""
        session, case = self._session, self._session.case
        self.draft.follow(taken=session.unkept)
        if self.draft.kept or not (case and case.kept):
            self._register()
        if case and case.is_consulted and self.is_unkept:
            self.present()
