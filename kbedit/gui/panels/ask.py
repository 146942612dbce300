"""Ask a goal by backward chaining, or a `P(...)` query of the probability model."""

import re
import time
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

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.explain.analysis.chaining import marked_if_moved
from kbedit.explain.wording import (
    counted,
    in_words,
    per_cent,
    per_cent_belief,
    range_or_contradiction,
    short_name,
)
from kbedit.gui.app.live_vocabulary import LiveVocabulary
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.gui.widgets.theme import code_font, icon
from kbedit.language.parsing.parser import parse_literal, parse_query
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.model_statements import Query
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import resolution_would_help
from kbedit.reasoning.trace.records import Answer, Step
from kbedit.workspace.asking import WAYS_TO_ASK

_QUERY = re.compile(r"\s*P\s*[(（]")
_HINT = (
    "Type a goal and press Enter: flies(Tweety), not flies(?x), or P(rain | wet) for a "
    "probability model.\nThe answer then follows your edits, and c1 and c2."
)


class Reply(NamedTuple):
    answers: list[Answer]
    working: str  # text in place of answers
    seconds: float
    in_full: dict[Literal, Belief]  # where a cutoff acted


def _answer(by: str, goal: Literal, reasoner: Reasoner) -> Reply:
    start = time.perf_counter()
    answers = WAYS_TO_ASK[by](reasoner, goal)
    seconds, in_full = time.perf_counter() - start, {}
    if by == "chaining" and any(answer.belief.status == "cutoff" for answer in answers):
        in_full = {answer.literal: answer.belief for answer in reasoner.ask(goal, c1=0, c2=1)}
        answers = [
            each._replace(belief=marked_if_moved(each.belief, in_full.get(each.literal, UNKNOWN)))
            for each in answers
        ]
    answers = sorted(answers, key=lambda each: -each.belief.range.middle)
    return Reply(answers, "", seconds, in_full)


def _query_model(query: Query, reasoner: Reasoner) -> Reply:
    # Imported late: a base without a model should not wait for numpy and networkx.
    from kbedit.bayes.errors import ModelError
    from kbedit.bayes.model import Model
    from kbedit.bayes.steps import explain_query

    start = time.perf_counter()
    try:
        working = explain_query(reasoner.model or Model([]), query, reasoner.progress)
    except ModelError as error:
        working = f"This cannot be answered: {error}"
    return Reply([], working, time.perf_counter() - start, {})


class AskPanel(QueryPanel):
    how_to_restart = "Press Ask to try again."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._question: Literal | Query | None = None
        self._mistake: str | None = None
        self._is_new = False  # so its first answer is yet to be chosen for the graph
        self._timing = ""
        self._words = words = words_of(session)
        self._in_full: dict[Literal, Belief] = {}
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
        self.method.addItems([f"by {way}" for way in WAYS_TO_ASK])
        self.method.currentIndexChanged.connect(self.ask)
        self.suggestion = Banner()
        self.button = QPushButton("Ask")
        self.button.clicked.connect(self.ask)
        self.summary, self.effort = plain_label(), plain_label(role="muted")
        self.summary.setWordWrap(True)
        self.answers = Rows[Answer](
            self,
            "Answers",
            [
                ViewColumn("Answer", lambda answer: words.of(answer.literal), icon=_mark),
                ViewColumn("Range", _range, 13),
            ],
        )
        self.answers.picked.connect(self._choose)
        self.steps = Rows[Step](
            self,
            "Steps",
            [
                ViewColumn("Step", lambda step: short_name(step.statement), icon=_step_icon),
                ViewColumn("Bears on", lambda step: words.of(step.atom), spare=True),
                ViewColumn("Weight", lambda step: per_cent(step.weight), 7, spare=True),
                ViewColumn("Outcome", self._outcome, 21),
            ],
        )
        self.steps.is_faded = lambda step: bool(step.skipped or step.idle)
        self.steps.opened.connect(self._reveal)
        self.working = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.working.setAccessibleName("The answer and its working")
        self.working.setFont(code_font())
        self.working.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._lay_out()
        session.document_replaced.connect(self.goal.clear)
        session.chaining_changed.connect(self.invalidate)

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
        tables.setSizes([4200, 5800])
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
        if isinstance(self._question, Literal):
            self.session.set_backward(True)
        self.invalidate()

    def refresh(self) -> None:
        question = self._question
        self.suggestion.hide()
        if question is None:
            self.show_nothing(self._mistake or _HINT)
            return
        if isinstance(question, Literal) and not self.session.backward:
            self.show_nothing("The window shows forward chaining. Ask again to chain backward.")
            return
        if isinstance(question, Literal):
            work = partial(_answer, [*WAYS_TO_ASK][self.method.currentIndex()], question)
        else:
            work = partial(_query_model, question)
        if self._is_new:
            self.show_nothing("Asking…")
        self.effort.setText("Asking…")
        self.query(work, self._show_reply)

    def _withdraw_if_empty(self, text: str) -> None:
        if not text:
            self.ask()

    def show_nothing(self, hint: str) -> None:
        self.summary.setText("")
        self.effort.setText("")
        super().show_nothing(hint)

    def _show_reply(self, reply: Reply) -> None:
        answers, is_new = reply.answers, self._is_new
        self._is_new = False
        if answers or reply.working:
            self._show_answers(reply, is_new)
        else:
            self.show_nothing(f"No fact or rule bears on {self._question}.")
        if isinstance(self._question, Literal) and self._is_chaining:
            helps = partial(resolution_would_help, goal=self._question, chained=answers)
            self.query(helps, self._suggest_resolution)

    def _show_answers(self, reply: Reply, is_new: bool) -> None:
        answers, self._in_full = reply.answers, reply.in_full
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
        said, belief = self._words.of(answer.literal), answer.belief
        summary = f"{said} is {in_words(belief)}: {per_cent_belief(belief)}."
        if answer.totals or belief.status == "contradiction" or belief == UNKNOWN:
            summary = f"{said} is {answer.totals or in_words(belief)}."
        if cuts and answer.belief.status == "cutoff":
            full = self._in_full.get(answer.literal)
            summary += f" Shortened by {' and '.join(sorted(set(cuts)))}"
            summary += f" from {per_cent_belief(full)}." if full else "."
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
        if step.skipped:
            return f"skipped: {self.session.settings.tag} passed c2"
        return step.idle or "used"

    def _reveal(self, step: Step) -> None:
        if step.statement:
            self.reveal(step.statement)


def _range(answer: Answer) -> object:
    return str(answer.totals) if answer.totals else range_or_contradiction(answer.belief)


def _mark(answer: Answer) -> QIcon | None:
    name = {"cutoff": "cut", "estimate": "estimate"}.get(answer.belief.status)
    return icon(name, "warning") if name else None


def _step_icon(step: Step) -> QIcon:
    if step.skipped:
        return icon("cut", "warning")
    return icon("remove" if step.idle else "success", "muted")
