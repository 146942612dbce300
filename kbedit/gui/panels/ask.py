"""Ask a goal by backward chaining, or a `P(...)` query of the probability model."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QSplitter,
    QStackedWidget,
)

from kbedit.belief.ranges import show_probability
from kbedit.explain.wording import counted, short_name, verdict
from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.live_vocabulary import LiveVocabulary
from kbedit.gui.panel import Panel, plain_label
from kbedit.gui.session import Session
from kbedit.gui.theme import code_font, icon
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.rows import Column, Rows
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language.diagnostics import KBError
from kbedit.language.model_statements import Query
from kbedit.language.parser import parse_literal, parse_query
from kbedit.language.terms import Literal
from kbedit.reasoning.accounts import Answer, Step
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import ask_by_resolution, resolution_would_help

_METHODS: dict[str, Callable[[Reasoner, Literal], list[Answer]]] = {
    "by chaining": Reasoner.ask,
    "by resolution": ask_by_resolution,
}
_QUERY = re.compile(r"\s*P\s*[(（]")
_HINT = (
    "Type a goal and press Enter: flies(Tweety), not flies(?x), or P(rain | wet) for a "
    "probability model.\nThe answer then follows your edits, and c1 and c2."
)


class Reply(NamedTuple):
    answers: list[Answer]
    working: str  # text in place of answers
    seconds: float


def _answer(method: str, goal: Literal, reasoner: Reasoner) -> Reply:
    start = time.perf_counter()
    return Reply(_METHODS[method](reasoner, goal), "", time.perf_counter() - start)


def _query_model(query: Query, reasoner: Reasoner) -> Reply:
    # Imported late: a base without a model should not wait for numpy and networkx.
    from kbedit.bayes.errors import ModelError
    from kbedit.bayes.model import Model
    from kbedit.bayes.steps import explain_query

    start = time.perf_counter()
    try:
        working = explain_query(reasoner.model or Model([]), query)
    except ModelError as error:
        working = f"This cannot be answered: {error}"
    return Reply([], working, time.perf_counter() - start)


class AskPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._question: Literal | Query | None = None
        self._mistake: str | None = None
        self._is_new = False  # so its first answer is yet to be chosen for the graph
        self._is_waiting = False
        self._timing = ""
        self.goal = CompletingLine()
        self.goal.vocabulary = LiveVocabulary(session, self).words
        self.goal.setAccessibleName("Goal")
        self.goal.setPlaceholderText("A goal, such as flies(?x)")
        self.goal.setClearButtonEnabled(True)
        self.goal.returnPressed.connect(self.ask)
        self.goal.textChanged.connect(self._withdraw_if_empty)
        self.method = QComboBox()
        self.method.setAccessibleName("Method")
        self.method.setToolTip(
            "Chaining runs rules from premises to conclusions.\n"
            "Resolution also argues by cases, and from a false conclusion back to its premises."
        )
        self.method.addItems(list(_METHODS))
        self.method.currentIndexChanged.connect(self.ask)
        self.suggestion = Banner()
        self.button = QPushButton("Ask")
        self.button.clicked.connect(self.ask)
        self.summary, self.effort = ShrinkingLabel(), plain_label(role="muted")
        self.answers = Rows[Answer](
            self,
            "Answers",
            [
                Column("Answer", lambda answer: answer.literal, icon=_mark),
                Column("Range", _range, 15),
            ],
        )
        self.answers.picked.connect(self._choose)
        self.steps = Rows[Step](
            self,
            "Steps",
            [
                Column("Step", lambda step: short_name(step.statement), icon=_step_icon),
                Column("Bears on", lambda step: step.atom),
                Column("Weight", lambda step: show_probability(step.weight, 3), 7),
                Column("Outcome", self._outcome, 24),
            ],
        )
        self.steps.is_faded = lambda step: step.skipped is not None
        self.steps.opened.connect(self._reveal)
        self.working = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.working.setAccessibleName("The answer and its working")
        self.working.setFont(code_font())
        self.working.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._lay_out()
        session.beliefs_changed.connect(self.invalidate)
        session.document_replaced.connect(self.goal.clear)
        session.cancelled.connect(self._cancelled)

    def _lay_out(self) -> None:
        controls, below = QHBoxLayout(), QHBoxLayout()
        controls.addWidget(self.goal, 1)
        controls.addWidget(self.method)
        controls.addWidget(self.button)
        below.addWidget(self.summary, 1)
        below.addWidget(self.effort)
        self.column.addLayout(controls)
        self.column.addWidget(self.suggestion)
        self.column.addLayout(below)
        tables = QSplitter(childrenCollapsible=False)
        tables.addWidget(self.answers.table)
        tables.addWidget(self.steps.table)
        tables.setSizes([3500, 6500])
        self._results = QStackedWidget()
        self._results.addWidget(tables)
        self._results.addWidget(self.working)
        self.set_content(self._results)
        self.setFocusProxy(self.goal)

    def ask(self) -> None:
        text = self.goal.text()
        self._question = self._mistake = None
        # A base is free to have a predicate called P.
        is_query = _QUERY.match(text) and "P" not in self.goal.vocabulary.predicates
        try:
            if text.strip():
                self._question = parse_query(text) if is_query else parse_literal(text)
        except KBError as error:
            mistake = error.diagnostics[0]
            self._mistake = f"At column {mistake.column}: {mistake.cause}"
            self.goal.setCursorPosition(mistake.column - 1)
        self._is_new = True
        self.session.set_last_ask(self._question if isinstance(self._question, Literal) else None)
        self.invalidate()

    def refresh(self) -> None:
        question = self._question
        self.suggestion.hide()
        if question is None:
            self.session.forget(self)
            self._show_only(self._mistake or _HINT)
            return
        if isinstance(question, Literal):
            work = partial(_answer, self.method.currentText(), question)
        else:
            work = partial(_query_model, question)
        if self._is_new:
            self._show_only("Asking…")
        self._is_waiting = True
        self.effort.setText("Asking…")
        self.session.query(self, work, self._show_reply, self._fail)

    def _withdraw_if_empty(self, text: str) -> None:
        if not text:
            self.ask()

    def _show_only(self, hint: str) -> None:
        self._is_waiting = False
        self.summary.setText("")
        self.effort.setText("")
        self.show_hint(hint)

    def _cancelled(self) -> None:
        if self._is_waiting:
            self._show_only("Stopped before there was an answer. Press Ask to try again.")

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, ReasoningError):
            raise error
        self._show_only(f"This cannot be answered: {error}")

    def _show_reply(self, reply: Reply) -> None:
        answers, is_new = reply.answers, self._is_new
        self._is_new = self._is_waiting = False
        if isinstance(self._question, Literal) and self._is_chaining:
            helps = partial(resolution_would_help, goal=self._question, chained=answers)
            self.session.query(self, helps, self._suggest_resolution, self._fail)
        if not answers and not reply.working:
            self._show_only(f"No fact or rule bears on {self._question}.")
            return
        self._timing = f"{1000 * reply.seconds:,.1f} ms"
        self.show_hint(None)
        self._results.setCurrentIndex(1 if reply.working else 0)
        self.working.setPlainText(reply.working)
        if reply.working:
            self.summary.setText("From the probability model")
            self.effort.setText(self._timing)
            return
        earlier = self.answers.current
        atom = self.session.chosen_atom if is_new or not earlier else earlier.literal.atom
        row = next((row for row, answer in enumerate(answers) if answer.literal.atom == atom), 0)
        self.answers.show(answers, row)
        (self._choose if is_new else self._describe)(answers[row])

    @property
    def _is_chaining(self) -> bool:
        return self.method.currentIndex() == 0

    def _suggest_resolution(self, would_help: bool) -> None:
        if would_help:
            switch = {"Ask by resolution": partial(self.method.setCurrentIndex, 1)}
            self.suggestion.offer("Chaining finds nothing here, but resolution does.", switch)

    def _choose(self, answer: Answer) -> None:
        self._describe(answer)
        self.session.choose_atom(answer.literal.atom)

    def _describe(self, answer: Answer) -> None:
        self.steps.show(sorted(answer.steps, key=lambda step: step.skipped is None))
        cuts = [step.skipped for step in answer.steps if step.skipped]
        summary = verdict(answer.literal, answer.belief)
        if cuts:
            summary += f" Shortened by {' and '.join(sorted(set(cuts)))}."
        elif answer.belief.status == "cutoff":
            summary += " The search ended early, at c1, c2 or its limit."
        if not self._is_chaining:
            summary += " The graph shows chaining only."
        self.summary.setText(summary)
        used = counted(len(answer.steps) - len(cuts), "step")
        answers = counted(len(self.answers.items), "answer")
        self.effort.setText(f"{used} used, {len(cuts):,} skipped · {answers} in {self._timing}")

    def _outcome(self, step: Step) -> str:
        if step.skipped == "c1":
            return "skipped: weight under c1"
        return f"skipped: {self.session.settings.tag} passed c2" if step.skipped else "used"

    def _reveal(self, step: Step) -> None:
        if entries := step.statement and self.session.document.find(step.statement):
            self.session.reveal(entries[0])


def _range(answer: Answer) -> object:
    return "contradiction" if answer.belief.status == "contradiction" else answer.belief.range


def _mark(answer: Answer) -> QIcon | None:
    name = {"cutoff": "cut", "estimate": "estimate"}.get(answer.belief.status)
    return icon(name, "warning") if name else None


def _step_icon(step: Step) -> QIcon:
    return icon("cut", "warning") if step.skipped else icon("success", "muted")
