"""The dialog that adds or edits a fact."""

from collections.abc import Collection

from kbedit.gui.forms.declared import InputPicker
from kbedit.gui.forms.rewording import reworded_fact
from kbedit.gui.forms.statement_form import StatementForm
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule


class FactForm(StatementForm):
    kind = Fact
    prompt = "Type a fact. Put not in front to deny it."
    first_strength = CERTAIN

    def add_fields(self, old: Fact | Rule | None) -> None:
        text = str(old.literal) if isinstance(old, Fact) else ""
        self.fact = self.make_field("such as bird(Tweety)", text)
        inputs = [each for each in self.vocabulary.inputs if each.declaration]
        if inputs and not old:
            self.picker = InputPicker(inputs, self._last_subject())
            self.picker.picked.connect(self.fact.setText)
            self.form.addRow("Input", self.picker)
        self.add_row("&Fact", self.fact)
        self.fact.setFocus()

    def wording(self) -> str:
        return self.fact.text().strip()

    def reworded(self, properties: Collection[str]) -> Fact | None:
        return reworded_fact(self.wording(), properties)

    def fill_in(self, statement: Fact | Rule) -> None:
        self.fact.setText(str(statement))
        self.fact.setFocus()

    def _last_subject(self) -> str:
        """Facts come in runs about one individual, and the last one added is the chosen one."""
        last = self.session.chosen_statement
        predicate = isinstance(last, Fact) and self.vocabulary.of(last.atom)
        if not (isinstance(last, Fact) and predicate and predicate.subjects):
            return ""
        return str(last.atom.args[0])
