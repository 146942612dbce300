"""The Consult panel: one case's answers, the questions to ask next, and the goals as they stand."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from kbedit.belief.ranges import Belief
from kbedit.consulting.adviser import Adviser
from kbedit.consulting.keeping import Keeping, keeping
from kbedit.consulting.prompter import Prompter
from kbedit.consulting.view import CaseView
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.session import Session
from kbedit.gui.panels.consult.answers import AnswerList
from kbedit.gui.panels.consult.case_bar import CaseBar
from kbedit.gui.panels.consult.current import CurrentCase
from kbedit.gui.panels.consult.questions import QuestionList
from kbedit.gui.panels.consult.renewals import choose_keeping
from kbedit.gui.panels.consult.results import ResultList
from kbedit.gui.panels.consult.sought import Sought, candidate_goals
from kbedit.gui.widgets.buttons import is_undo, local_action
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.language import edits
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Atom, show_term
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace import commands

_NO_GOALS = "There is nothing to consult yet. Write a rule in Edit, or learn some in Data."


class ConsultPanel(QueryPanel):
    how_to_restart = "Choose a case or make an edit to start again."

    def __init__(self, session: Session) -> None:
        self._adviser: Adviser | None = None  # only the reasoning thread uses it
        self._notes: dict[Statement, str] | None = None
        self._is_presenting = False
        super().__init__(session)
        self.current = CurrentCase(session, self)
        self._view: CaseView | None = None
        self._questionnaire: Questionnaire | None = None
        self._prompter: Prompter | None = None  # once the questions are ranked
        self._earlier: dict[Atom, Belief] | None = None
        self._picked: Atom | None = None  # or else the leading goal is explained
        self._correcting: Atom | None = None
        self._edit_before_answer: object = None  # the last that was made when one was given
        self.sought = Sought(session)
        self.bar = CaseBar(self, self.current, self.keep_case, self._after)
        self.answers = AnswerList(self)
        self.questions = QuestionList()
        self.results = ResultList()
        self.pursue = QCheckBox("Ask about this only")
        self.pursue.setToolTip("Rank the questions by what they tell about the chosen result")
        self._lay_out()
        self.bar.outcome.triggered.connect(self.count_outcome)
        self.current.switched.connect(self._start_afresh)
        self.bar.named.connect(self._name)
        self.bar.search.textChanged.connect(self._show_questions)
        self.bar.search.returnPressed.connect(self.questions.focus_first)
        self.answers.opened.connect(self._correct)
        self.answers.taken_back.connect(lambda topic: self._answer(topic, None))
        self.questions.answered.connect(self._answer)
        self.questions.skipped.connect(partial(self._answer, value=None, is_skipped=True))
        self.questions.go_on.clicked.connect(self._go_on)
        self.questions.offer_taken.connect(self._add_rule)
        self.results.picked.connect(self._pick)
        self.results.opened.connect(self.explain)
        session.why_sight_changed.connect(self._show_reasons_once)
        self.pursue.toggled.connect(self._rank)
        for text, key, run in (
            ("Answers", "Alt+A", self.answers.table.setFocus),
            ("Questions", "Alt+Q", self.questions.focus_first),
            ("Results", "Alt+R", self.results.table.setFocus),
            ("Case", "Alt+C", lambda: self.bar.name.setFocus(Qt.FocusReason.TabFocusReason)),
            ("Why", "Alt+W", self.explain),
        ):
            local_action(self, text, run, key)

    def new_case(self) -> None:
        self._after(self.current.new)

    def keep_case(self) -> None:
        self.bar.finish_naming()
        draft = self.current.draft
        case = draft.consultation, draft.kept, draft.marked

        def plan(reasoner: Reasoner) -> tuple[Keeping, Keeping] | str:
            adviser = self._advising(reasoner)
            try:
                return keeping(adviser, *case), keeping(adviser, *case, renew_all=True)
            except ValueError as refusal:
                return str(refusal)

        def keep(plans: tuple[Keeping, Keeping] | str) -> None:
            if (draft.kept, draft.marked) == case[1:]:
                self._keep(plans)
            else:
                self._keep("its lines were edited meanwhile, so press Keep again")

        self.session.query((self, draft.consultation), plan, keep)

    def count_outcome(self) -> None:
        from kbedit.gui.panels.consult.outcome import OutcomeDialog  # slow to import

        self.bar.finish_naming()
        if self._questionnaire:
            OutcomeDialog(self, self.session, self._questionnaire, self.current.draft).open()

    def explain(self) -> None:
        if chosen := self._chosen():
            self._pick(chosen)
            self.session.show_panel("why")

    def invalidate(self, *cause: object) -> None:
        if any(isinstance(each, Revision) and each.cause != "case" for each in cause):
            self._adviser = self._notes = None
        case = self.session.case
        # Another panel has opened a case of its own, and keeps it until this one is used again.
        is_displaced = cause and case and not (case.kept or case.is_consulted) and self.isVisible()
        if not (self._is_presenting or is_displaced):
            super().invalidate()

    def refresh(self) -> None:
        self._present()
        self.bar.show_case()
        self.questions.hold()
        consultation, self._prompter = self.current.consultation, None

        def look(reasoner: Reasoner) -> tuple[Questionnaire, CaseView, str | None]:
            adviser = self._advising(reasoner)
            view = adviser.view(consultation)
            return adviser.questionnaire, view, adviser.impossibility(consultation)

        self.query(look, lambda found: self._show(*found))

    def event(self, event: QEvent) -> bool:
        """Undo takes back an answer, unless the base has been edited since."""
        if is_undo(event) and self._undoes_an_answer():
            if event.type() == QEvent.Type.KeyPress:
                self._after(self.current.step_back)
            event.accept()
            return True
        return super().event(event)

    def _undoes_an_answer(self) -> bool:
        is_latest = self.session.history.to_undo is self._edit_before_answer
        return is_latest and self.current.draft.can_step_back

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._correcting = None
            self.bar.search.clear()
            self._show_questions()
            self.questions.focus_first()
        elif event.text() == "/":
            self.bar.search.setFocus()
        elif (
            event.text().isalpha()
            and self.bar.isVisible()
            and Qt.KeyboardModifier.AltModifier not in event.modifiers()
        ):
            self._begin_typing(event.text())
        else:
            super().keyPressEvent(event)

    def _begin_typing(self, letter: str) -> None:
        """A word is a case's name, or in mid-interview a search. Its letters answer nothing."""
        is_under_way = self.current.is_unkept and self.current.consultation.findings
        if field := self.bar.search if is_under_way else self.bar.name.lineEdit():
            field.setFocus()
            field.selectAll()
            field.insert(letter)

    def _lay_out(self) -> None:
        self.column.addWidget(self.bar)
        columns = QSplitter(childrenCollapsible=False)
        columns.addWidget(_titled("Answers", self.answers.table))
        columns.addWidget(_titled("Ask next", self.questions))
        columns.addWidget(_titled("Results", self.results, self.pursue))
        columns.setSizes([2500, 3700, 3800])
        columns.setFocusProxy(self.questions)
        self._interview = columns
        self._stages = QStackedWidget()
        self._stages.addWidget(columns)
        self._stages.addWidget(self.sought)
        self._stages.setFocusProxy(columns)
        self.set_content(self._stages)

    def _advising(self, reasoner: Reasoner) -> Adviser:
        adviser = self._adviser = self._adviser or Adviser(reasoner)
        return adviser

    def _present(self, even_blank: bool = False) -> None:
        self._is_presenting = True  # so that opening the case does not start the work twice
        try:
            self.current.present(even_blank)
        finally:
            self._is_presenting = False

    def _after(self, act: Callable[[], object]) -> None:
        self._correcting = None
        act()
        self._present(even_blank=True)
        self.questions.setFocus()
        self.invalidate()

    def _start_afresh(self) -> None:
        self._view = self._prompter = self._earlier = self._picked = self._correcting = None
        if self.session.case:  # or Why would search for the last case's result in this
            self.session.choose_atom(None)
        self.pursue.setChecked(False)
        self.bar.search.clear()
        self.invalidate()

    def _name(self, name: str) -> None:
        try:
            self.current.call(name)
        except ValueError as refusal:
            self.session.announced.emit(f"Not done: {refusal}")
        if self.bar.name.hasFocus():
            self.bar.show_case()  # before the box loses the focus, and would name it again
            self.questions.setFocus()
        self._present(even_blank=True)
        self.invalidate()

    def _answer(self, topic: Atom, value: object, is_skipped: bool = False) -> None:
        if self._view is None or self._questionnaire is None:
            return
        old, questionnaire = self.current.consultation, self._questionnaire
        try:
            new = old.answered(questionnaire, topic, value)
        except ValueError as refusal:
            if card := self.questions.card(topic):
                card.refuse(str(refusal))
            return
        self.current.change(old.skipping(questionnaire, topic) if is_skipped else new)
        self._edit_before_answer = self.session.history.to_undo
        self._correcting = self._prompter = None
        if value is not None or is_skipped:
            self.questions.setFocus()
        self.bar.search.clear()
        self.invalidate()

    def _go_on(self) -> None:
        self._after(partial(self.current.change, self.current.consultation.going_on()))

    def _add_rule(self, rule: Rule) -> None:
        self.session.edit(edits.add(self.session.document, [rule]), "Add rule")

    def _correct(self, topic: Atom) -> None:
        self._correcting = topic
        self.bar.search.clear()
        self._show_questions()
        self.questions.focus_first()
        if (card := self.questions.card(topic)) and card.box:
            card.box.selectAll()

    def _pick(self, atom: Atom) -> None:
        self._picked = atom
        self._present(even_blank=True)
        self._explain_briefly()
        if self.pursue.isChecked():
            self._rank()

    def _chosen(self) -> Atom | None:
        atoms = [each.atom for each in self._view.results] if self._view else []
        return self._picked if self._picked in atoms else next(iter(atoms), None)

    def _show(self, questionnaire: Questionnaire, view: CaseView, refusal: str | None) -> None:
        if refusal and self.current.draft.can_step_back:
            self.session.announced.emit(f"Not done: {refusal}")
            self._after(self.current.step_back)
            return
        if (old := self._view) and (old.results != view.results or old.answers != view.answers):
            self._earlier = {each.atom: each.belief for each in old.results}
        elif not old and self.session.chosen_atom in [each.atom for each in view.results[1:]]:
            self._picked = self.session.chosen_atom  # as when a failed test led here
        self._questionnaire, self._view = questionnaire, view
        self.show_hint(None if questionnaire.goals else _NO_GOALS)
        if self._asks_what_is_sought(questionnaire):
            return
        self.answers.show_answers(view.answers)
        self.results.show_results(view, self._earlier, self._chosen())
        self._explain_briefly()
        self._rank()

    def _asks_what_is_sought(self, questionnaire: Questionnaire) -> bool:
        candidates = [] if self.current.consultation.findings else candidate_goals(questionnaire)
        self.sought.offer(candidates, questionnaire.goals)
        stage = self.sought if candidates else self._interview
        self._stages.setCurrentWidget(stage)
        self._stages.setFocusProxy(stage)
        return bool(candidates)

    def _explain_briefly(self) -> None:
        """The advice and its reasons wait for the ranking, which says if they are provisional."""
        atom, label = self._chosen(), self.results.opening
        if self.session.case:
            self.session.choose_atom(atom)
        self._show_reasons_once()
        self.session.forget(label)
        if self._prompter is None:
            return
        view, notes = self._prompter.view, self._current_notes()
        self.results.show_advice(view, atom)
        if atom is None:
            label.setText("Nothing is concluded yet.")
        else:
            self.session.query(
                label, lambda r: self._advising(r).reasons(view, atom, notes), label.setText
            )

    def _current_notes(self) -> dict[Statement, str]:
        if self._notes is None:
            self._notes = self.session.document.notes()
        return self._notes

    def _show_reasons_once(self) -> None:
        session = self.session
        self.results.words.setHidden(
            bool(session.is_why_in_sight and session.case and self._chosen())
        )

    def _rank(self) -> None:
        view, chosen = self._view, self._chosen()
        if view is None or view.consultation != self.current.consultation:
            return  # the view that is on its way will be ranked
        goals = [chosen] if chosen and self.pursue.isChecked() else []
        notes = self._current_notes()

        def rank(reasoner: Reasoner) -> Prompter:
            adviser = self._advising(reasoner)
            return Prompter(
                adviser.questionnaire, adviser.with_questions(view, goals, notes), notes
            )

        def show(prompter: Prompter) -> None:
            self._prompter = prompter
            self._explain_briefly()
            self._show_questions()

        self.query(rank, show)

    def _show_questions(self) -> None:
        if self._prompter:
            questions, note = self._prompter.to_ask(self.bar.search.text(), self._correcting)
            self.questions.show_questions(questions, self._prompter, note)

    def _keep(self, plans: tuple[Keeping, Keeping] | str) -> None:
        if isinstance(plans, str):
            self.session.announced.emit(f"Not kept: {plans}")
        elif (plan := choose_keeping(self, *plans)) and self.session.do(
            commands.keep_case, plan.case, plan.own
        ):
            self.session.announced.emit(f"Kept case {show_term(plan.case.name)}")
            self.invalidate()


def _titled(title: str, content: QWidget, control: QWidget | None = None) -> QWidget:
    column = QVBoxLayout(box := QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(2)
    column.addLayout(row := QHBoxLayout())
    row.addWidget(label := plain_label(title, "muted"), 1)
    label.setMinimumHeight(label.fontMetrics().height() + 4)
    if control:
        row.addWidget(control)
    column.addWidget(content, 1)
    return box
