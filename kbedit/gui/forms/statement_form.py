"""What the fact and rule forms share. They show the line to be written, or its faults."""

from collections.abc import Collection
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from kbedit.gui.app.live_structure import structure_of
from kbedit.gui.app.live_vocabulary import LiveVocabulary
from kbedit.gui.app.session import Session
from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.forms.declared import allowed_values, check_values
from kbedit.gui.forms.rehearsal import Rehearsal
from kbedit.gui.forms.statement_text import (
    NOUNS,
    Refusal,
    check_name,
    less_log,
    log_of,
    read_statement,
    with_log,
)
from kbedit.gui.forms.strength_editor import StrengthEditor
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.theme import code_font
from kbedit.language import edits
from kbedit.language.checks.typos import likely_meanings
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.syntax.statements import Fact, Rule, Strength
from kbedit.language.syntax.terms import show_term
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.workspace import commands

Button = QDialogButtonBox.StandardButton
_MOST_PREDICATES_COMPARED = 2_000  # it is done at every keystroke


class StatementForm(QDialog):
    kind: ClassVar[type[Fact] | type[Rule]]
    prompt: str
    first_strength: ClassVar[Strength]

    def __init__(self, session: Session, parent: QWidget, entry: Entry | None = None) -> None:
        super().__init__(parent)
        self.session, self.entry = session, entry
        self.structure = structure_of(session.document.statements())
        self.vocabulary = Vocabulary(self.structure)
        self._meant: Fact | Rule | None = None
        self._names = LiveVocabulary(session, self)
        self._rehearsal = Rehearsal(session.document, self.structure, entry)
        old = entry.statement if entry and isinstance(entry.statement, Fact | Rule) else None
        self._log = log_of(session.document, old)
        self.setWindowTitle(f"{'Edit' if entry else 'Add'} {NOUNS[self.kind]}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(600)
        self.form = QFormLayout(self)
        self.form.setContentsMargins(16, 16, 16, 12)
        self.form.setVerticalSpacing(8)
        self.add_fields(old)
        strength = with_log(old.strength, self._log) if old else self.first_strength
        self.strength = StrengthEditor(self.kind, strength, self._log, is_new=not old)
        self.form.addRow("Holds", self.strength)
        self.add_offers()
        self.name = QLineEdit((old and old.name) or "", placeholderText="optional")
        self.form.addRow("&Name", self.name)
        self._add_verdict()
        self.name.textChanged.connect(self.check)
        self.strength.changed.connect(self.check)
        self.check()

    def add_fields(self, old: Fact | Rule | None) -> None:
        raise NotImplementedError

    def add_offers(self) -> None:
        """Rows for the `companions`."""

    def wording(self) -> str:
        """The statement without name or strength; empty while a needed field is."""
        raise NotImplementedError

    def reworded(self, properties: Collection[str]) -> Fact | Rule | None:
        """What was probably meant, if that is not what was typed."""
        raise NotImplementedError

    def fill_in(self, statement: Fact | Rule) -> None:
        raise NotImplementedError

    def companions(self, statement: Fact | Rule | None) -> list[Rule]:
        """Offer the rules that would go well with it, and return those that are taken up."""
        return []

    def has_exceptions(self) -> bool:
        return False

    def make_field(self, example: str, text: str) -> CompletingLine:
        field = CompletingLine(text)
        field.vocabulary, field.declared = self._names.words, self.vocabulary
        field.setPlaceholderText(example)
        field.textChanged.connect(self.check)
        return field

    def add_row(self, title: str, field: QWidget, button: QWidget | None = None) -> QLabel:
        label, row = plain_label(title), QHBoxLayout()
        label.setBuddy(field)
        field.setAccessibleName(title.replace("&", ""))
        for widget in filter(None, (field, button)):
            row.addWidget(widget)
        self.form.addRow(label, row)
        return label

    def accept(self) -> None:
        statements, session = self.check(), self.session
        if not statements:
            return
        statement, *companions = statements
        try:
            if self.entry:
                edit, label = commands.restate(session.document, self.entry, statement)
            else:
                edit, label = commands.state(session.document, statement)
        except ValueError as refusal:
            session.announced.emit(f"Not done: {refusal}")
        else:
            session.edit(edit, label, merge_key=self)
            for companion in companions:
                session.edit(_adding(session.document, companion, statement), label, merge_key=self)
            session.end_merge()
        session.choose_statement(statement)
        super().accept()

    def check(self) -> list[Fact | Rule]:
        """Show the verdict. Returns the statement and its companions, if they can be written."""
        typed, found, cause = None, [], ""
        try:
            if wording := self.wording():
                typed = read_statement(
                    self.kind, self.name.text(), wording, self.strength.strength()
                )
                check_name(self.session.document, typed, self.entry)
                check_values(self.vocabulary, typed.atoms())
                statement = typed.with_strength(less_log(typed.strength, self._log))
                found = [statement, *self.companions(statement)]
            else:
                self.companions(None)
        except Refusal as refusal:
            cause = str(refusal)
        shown = typed if found else None
        self.result_line.setText("\n".join(map(str, [shown, *found[1:]])) if shown else self.prompt)
        self.error_line.setText(cause)
        self._verdict.setCurrentWidget(self.error_line if cause else self.result_line)
        self.confirm.setEnabled(bool(found))
        self.doubt.setText(self._doubt(found[0]) if found else "")
        self.gloss.setText(self._gloss(shown) if shown else "")
        self.gloss.setVisible(bool(self.gloss.text()))
        self._offer_rewording(is_needed=not found or bool(self.doubt.text()))
        self.strength.describe(shown, self.session.settings, self.has_exceptions())
        return found

    def _offer_rewording(self, is_needed: bool) -> None:
        """Enter takes it if what was typed cannot be added, or is in doubt."""
        signatures = self._names.words.signatures
        few = signatures if len(signatures) <= _MOST_PREDICATES_COMPARED else ()
        self._meant = self.reworded({name for name, arity in few if arity == 1})
        self.reword.setText(f"Write {self._meant}".replace("&", "&&"))
        self.form.setRowVisible(self._reword_row, bool(self._meant))
        (self.reword if self._meant and is_needed else self.confirm).setDefault(True)

    def _take_rewording(self) -> None:
        if self._meant:
            self.fill_in(self._meant)
            self.check()  # as the focus left the buttons, Qt made the hidden one the default again

    def _add_verdict(self) -> None:
        self.result_line, self.error_line = plain_label(role="hint"), plain_label(role="error")
        self.result_line.setFont(code_font())
        self.gloss, self.doubt = plain_label(role="muted"), plain_label(role="warning")
        self._verdict = QStackedWidget()
        for line in (self.result_line, self.error_line):
            line.setMinimumHeight(2 * line.fontMetrics().lineSpacing() + 26)
            self._verdict.addWidget(line)
        for line in (self.result_line, self.error_line, self.gloss, self.doubt):
            line.setWordWrap(True)
        self.doubt.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.confirm = buttons.button(Button.Ok)
        self.confirm.setText("Apply" if self.entry else "Add")
        self.reword = QPushButton()
        self.reword.clicked.connect(self._take_rewording)
        self._reword_row = QHBoxLayout()
        self._reword_row.addWidget(self.reword)
        self._reword_row.addStretch()
        last_row = QHBoxLayout()
        last_row.addWidget(self.doubt, 1)
        last_row.addWidget(buttons, 0, Qt.AlignmentFlag.AlignBottom)
        self.form.addRow(self._verdict)
        self.form.addRow(self._reword_row)
        self.form.addRow(self.gloss)
        self.form.addRow(last_row)

    def _gloss(self, statement: Fact | Rule) -> str:
        """In the words of the declarations: the fact, or what each of a rule's names stands for."""
        found = dict.fromkeys(map(self.vocabulary.of, statement.atoms()))
        declared = [each for each in found if each and each.declaration]
        if isinstance(statement, Fact):
            return self.vocabulary.word(statement.literal) if declared else ""
        meanings = (
            (each, ", ".join(filter(None, (each.text, allowed_values(each))))) for each in declared
        )
        return "\n".join(f"{show_term(each.name)}: {words}" for each, words in meanings if words)

    def _doubt(self, statement: Fact | Rule) -> str:
        words = self._names.words
        if len(words.signatures) <= _MOST_PREDICATES_COMPARED:
            known = words.predicates
            known.update(each.name for each in self.vocabulary)
            new = {atom.predicate for atom in statement.atoms()} - known.keys()
            for typed, meant in sorted(likely_meanings(new, known).items()):
                return f"{show_term(typed)} is new. Did you mean {show_term(meant)}?"
        return next(iter(self._rehearsal.doubts(statement)), "")


def _adding(document: Document, rule: Fact | Rule, beside: Fact | Rule) -> Edit:
    if isinstance(rule, Rule) and rule.is_base_rate:
        return edits.add_base_rate(document, rule.conclusions[0], rule.strength)
    return edits.add(document, rule, document.find(beside)[0])
