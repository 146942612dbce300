"""The dialogs that add or edit one fact or rule, showing its text and its errors as you type."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QStackedWidget,
    QWidget,
)

from kbedit.gui.app.live_vocabulary import LiveVocabulary
from kbedit.gui.app.session import Session
from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.forms.statement_text import (
    NOUNS,
    Refusal,
    check_name,
    read_statement,
)
from kbedit.gui.forms.strength_editor import StrengthEditor
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import code_font
from kbedit.language.checks.typos import likely_meanings
from kbedit.language.document.document import Entry
from kbedit.language.entries.index import Role
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule, Trial
from kbedit.language.syntax.terms import show_conditions, show_term
from kbedit.workspace import commands

Button = QDialogButtonBox.StandardButton
_MOST_PREDICATES_COMPARED = 2_000  # it is done at every keystroke


class StatementForm(QDialog):
    kind: ClassVar[type[Fact] | type[Rule]]
    prompt: ClassVar[str]

    def __init__(self, session: Session, parent: QWidget, entry: Entry | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self._entry = entry
        self._vocabulary = LiveVocabulary(session, self)
        old = entry.statement if entry and isinstance(entry.statement, Fact | Rule) else None
        citing = session.document.linked(Role.CITES, old.name) if old and old.name else []
        self._logged = sum(isinstance(other.statement, Trial) for other in citing)
        self.setWindowTitle(f"{'Edit' if entry else 'Add'} {NOUNS[self.kind]}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(580)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(16, 16, 16, 12)
        self._form.setVerticalSpacing(8)
        self.add_fields(old)
        self.name = QLineEdit((old and old.name) or "", placeholderText="optional")
        self._form.addRow("&Name", self.name)
        self.strength = StrengthEditor(old.strength if old else CERTAIN)
        self._form.addRow("Strength", self.strength)
        self.result_line = plain_label(role="hint")
        self.result_line.setFont(code_font())
        self.error_line = plain_label(role="error")
        self._verdict = QStackedWidget()
        for line in (self.result_line, self.error_line):
            line.setWordWrap(True)
            line.setMinimumHeight(2 * line.fontMetrics().lineSpacing() + 26)
            self._verdict.addWidget(line)
        self._form.addRow(self._verdict)
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.confirm = buttons.button(Button.Ok)
        self.confirm.setText("Apply" if entry else "Add")
        self.doubt = ShrinkingLabel("warning")
        last_row = QHBoxLayout()
        last_row.addWidget(self.doubt, 1)
        last_row.addWidget(buttons)
        self._form.addRow(last_row)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.name.textChanged.connect(self._check)
        self.strength.changed.connect(self._check)
        self._check()

    def add_fields(self, old: Fact | Rule | None) -> None:
        raise NotImplementedError

    def wording(self) -> str:
        """The statement without name or strength; empty while a needed field is."""
        raise NotImplementedError

    def add_field(self, label: str, example: str, text: str) -> CompletingLine:
        field = CompletingLine(text)
        field.vocabulary = self._vocabulary.words
        field.setPlaceholderText(example)
        field.textChanged.connect(self._check)
        self._form.addRow(label, field)
        return field

    def accept(self) -> None:
        if statement := self._check():
            if self._entry:
                self._session.do(commands.restate, self._entry, statement)
            else:
                self._session.do(commands.state, statement)
                self._session.choose_statement(statement)
            super().accept()

    def _check(self) -> Fact | Rule | None:
        statement, cause = None, ""
        try:
            if wording := self.wording():
                typed = read_statement(
                    self.kind, self.name.text(), wording, self.strength.strength()
                )
                check_name(self._session.document, typed, self._entry)
                statement = typed
        except Refusal as refusal:
            cause = str(refusal)
        self.result_line.setText(str(statement) if statement else self.prompt)
        self.error_line.setText(cause)
        self._verdict.setCurrentWidget(self.error_line if cause else self.result_line)
        self.confirm.setEnabled(statement is not None)
        self.doubt.setText(self._likely_typo(statement) if statement else "")
        strength = statement.strength if statement else None
        self.strength.describe(strength, self._session.settings, self._logged)
        return statement

    def _likely_typo(self, statement: Fact | Rule) -> str:
        words = self._vocabulary.words
        if len(words.signatures) > _MOST_PREDICATES_COMPARED:
            return ""
        known = words.predicates
        new = {atom.predicate for atom in statement.atoms()} - known.keys()
        for typed, meant in sorted(likely_meanings(new, known).items()):
            return f"{show_term(typed)} is new. Did you mean {show_term(meant)}?"
        return ""


class FactForm(StatementForm):
    kind = Fact
    prompt = "Type a fact. Put not in front to deny it."

    def add_fields(self, old: Fact | Rule | None) -> None:
        text = str(old.literal) if isinstance(old, Fact) else ""
        self.fact = self.add_field("&Fact", "such as bird(Tweety)", text)

    def wording(self) -> str:
        return self.fact.text().strip()


class RuleForm(StatementForm):
    kind = Rule
    prompt = "Fill in If and Then. ?x stands for anything."

    def add_fields(self, old: Fact | Rule | None) -> None:
        premises = conclusions = exceptions = self._parents = ""
        if isinstance(old, Rule):
            premises = show_conditions(old.premises)
            conclusions = " | ".join(map(str, old.conclusions)) or "false"
            exceptions = " unless ".join(map(show_conditions, old.exceptions))
            self._parents = " | ".join(map(show_conditions, old.derivations))
        self.premises = self.add_field("&If", "such as bird(?x) & not young(?x)", premises)
        self.conclusions = self.add_field("&Then", "such as flies(?x)", conclusions)
        self.exceptions = self.add_field("&Unless", "optional, such as injured(?x)", exceptions)

    def wording(self) -> str:
        premises, conclusions = self.premises.text().strip(), self.conclusions.text().strip()
        if not premises or not (conclusions or "->" in premises):
            return ""
        body = f"{premises} -> {conclusions}" if conclusions else premises  # a whole rule, pasted
        tails = {"unless": self.exceptions.text().strip(), "from": self._parents}
        return body + "".join(f" {word} {tail}" for word, tail in tails.items() if tail)
