"""The panes that put a question to the model: a query with its steps, and independence."""

from collections.abc import Callable

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPlainTextEdit, QVBoxLayout, QWidget

from kbedit.bayes.errors import ModelError
from kbedit.bayes.independence import check_independence, model_saving
from kbedit.bayes.model import Model
from kbedit.bayes.network import BayesianNetwork
from kbedit.bayes.steps import explain_query
from kbedit.gui.app.session import Session
from kbedit.gui.panels.model.forms import VariableChecklist, VariableChooser, cause_of
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.theme import code_font
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.model_statements import Query
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner


class _QuestionPane(QWidget):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._unanswered: Callable[[Reasoner], str] | None = None
        self.answer = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.answer.setAccessibleName(name)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 0, 0, 0)
        self.column.setSpacing(4)

    def _ask(self, question: Callable[[Model, Progress], str]) -> None:
        def answer(reasoner: Reasoner) -> str:
            try:
                return question(reasoner.model or Model([]), reasoner.progress)
            except (ModelError, KBError) as error:
                return cause_of(error)

        # Greyed until the answer comes, since the old one may be to another question.
        self.answer.setEnabled(False)
        self._unanswered = answer
        self._session.query(self, answer, self._show)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():  # a minimised window works on
            self._session.forget(self)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._unanswered and not event.spontaneous():
            self._session.query(self, self._unanswered, self._show)

    def _show(self, text: str) -> None:
        self._unanswered = None
        self.answer.setEnabled(True)
        if text != self.answer.toPlainText():
            self.answer.setPlainText(text)


class QueryPane(_QuestionPane):
    """With nothing typed, it works out the chosen variable."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Answer and working")
        self._asked = self._default = ""
        self.query = QLineEdit(clearButtonEnabled=True)
        self.query.setAccessibleName("Query")
        self.query.returnPressed.connect(self._take_query)
        self.query.textChanged.connect(lambda text: None if text else self._take_query())
        self.answer.setFont(code_font())
        self.answer.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.column.addWidget(self.query)
        self.column.addWidget(self.answer)
        self.setFocusProxy(self.query)

    def show_variable(self, network: BayesianNetwork, name: str) -> None:
        self._default = str(Query(Atom(name)))
        self.query.setPlaceholderText(f"{self._default}, or type P(a | b & c) and press Enter")
        self._work()

    def _take_query(self) -> None:
        self._asked = self.query.text().strip()
        self._work()

    def _work(self) -> None:
        text = self._asked or self._default
        self._ask(lambda model, progress: explain_query(model, parse_query(text), progress))


class IndependencePane(_QuestionPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Verdict")
        self.first = VariableChooser("First variable")
        self.second = VariableChooser("Second variable")
        self.given = VariableChecklist("Given")
        pair = QHBoxLayout()
        for widget in (self.first, plain_label("and"), self.second):
            pair.addWidget(widget)
        self.column.addLayout(pair)
        self.column.addWidget(plain_label("given (observations play no part)", "muted"))
        self.column.addWidget(self.given, 1)
        self.column.addWidget(self.answer, 2)
        self.given.setMinimumHeight(40)
        self.answer.setMinimumHeight(40)
        for signal in (self.first.activated, self.second.activated, self.given.itemChanged):
            signal.connect(self._work)
        self.setFocusProxy(self.first)

    def show_variable(self, network: BayesianNetwork, name: str) -> None:
        self.first.offer(network.variables)
        self.second.offer(network.variables, default=len(network.variables) - 1)
        self.given.offer(network.variables, self.given.ticked())
        self._work()

    def _work(self) -> None:
        first, second = self.first.currentText(), self.second.currentText()
        given = self.given.ticked()

        def verdict(model: Model, progress: Progress) -> str:
            if first == second:
                return "Choose two different variables."
            result = check_independence(model.network, [first], [second], given, progress)
            return f"{result}\n\nIn the whole model, {model_saving(model.network)}."

        self._ask(verdict)
