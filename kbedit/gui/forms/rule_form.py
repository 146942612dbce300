"""The dialog that adds or edits a rule, a base rate or an `otherwise`."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QWidget

from kbedit.belief.ranges import USUALLY
from kbedit.explain.wording import outline
from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.forms.declared import inserter
from kbedit.gui.forms.kinship import missing_kinship
from kbedit.gui.forms.rewording import reworded_rule
from kbedit.gui.forms.statement_form import StatementForm
from kbedit.gui.forms.statement_text import Refusal
from kbedit.gui.forms.strength_editor import COUNTED, CountsEditor
from kbedit.language.syntax.statements import Counts, Fact, Rule, Strength
from kbedit.language.syntax.terms import Atom, Literal, show_conditions

_OTHERWISE = "otherwise"


class RuleForm(StatementForm):
    kind = Rule
    prompt = "Fill in If and Then. ?x stands for anything."
    # One-sided, so it is a reason and not a rate: it never counts against its own conclusion,
    # two such rules strengthen each other, and neither needs a base rate.
    first_strength = Strength(USUALLY)

    def add_fields(self, old: Fact | Rule | None) -> None:
        premises = conclusions = exceptions = self._parents = ""
        self._is_base_rate = isinstance(old, Rule) and old.is_base_rate
        if isinstance(old, Rule):
            premises = show_conditions(old.premises)
            conclusions = " | ".join(map(str, old.conclusions)) or "false"
            exceptions = " unless ".join(map(show_conditions, old.exceptions))
            self._parents = " | ".join(map(show_conditions, old.derivations))
        example = "such as bird(?x) & not young(?x), or just: otherwise"
        self._reads_otherwise = premises == _OTHERWISE  # it may be the name of an atom
        if isinstance(old, Rule) and old.is_otherwise:
            premises = _OTHERWISE
        elif self._is_base_rate:
            example = "nothing: a base rate holds of every case"
        self.premises = self._add_part("&If", example, premises, read=True)
        self.conclusions = self._add_part("&Then", "such as flies(?x)", conclusions, read=False)
        self.exceptions = self._add_part(
            "&Unless", "optional, such as injured(?x)", exceptions, read=True
        )

    def add_offers(self) -> None:
        self.form.setRowVisible(self.strength, not self._parents)  # they give it its strength
        self.wants_base_rate = QCheckBox("Add a &base rate:")
        self.wants_base_rate.setToolTip(
            "Without one, nobody can tell whether a rate of 30% counts for or against, "
            "and several counted rules cannot add up."
        )
        self.base_rate = CountsEditor(Counts(0, 0), "it holds in", "cases of any kind")
        self._base_rate_row = QWidget()
        row = QHBoxLayout(self._base_rate_row)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.wants_base_rate)
        row.addWidget(self.base_rate, 1)
        self.is_exception = QCheckBox()
        for offer in (self._base_rate_row, self.is_exception):
            self.form.addRow("", offer)
            self.form.setRowVisible(offer, False)
        self.base_rate.changed.connect(lambda: self.wants_base_rate.setChecked(True))
        for box in (self.wants_base_rate, self.is_exception):
            box.toggled.connect(self.check)
        self.base_rate.changed.connect(self.check)

    def wording(self) -> str:
        premises, conclusions = self.premises.text().strip(), self.conclusions.text().strip()
        if premises == _OTHERWISE and conclusions and not self._reads_otherwise:
            body = f"otherwise {conclusions}"
        elif premises and conclusions:
            body = f"{premises} -> {conclusions}"
        elif "->" in premises:  # a whole rule, pasted
            body = premises
        elif conclusions and (self._is_base_rate or self.strength.way == COUNTED):
            body = f"base {conclusions}"
        else:
            return ""
        tails = {"unless": self.exceptions.text().strip(), "from": self._parents}
        return body + "".join(f" {word} {tail}" for word, tail in tails.items() if tail)

    def reworded(self, properties: Collection[str]) -> Rule | None:
        premises, conclusions = self.premises.text().strip(), self.conclusions.text().strip()
        return reworded_rule(premises, conclusions, properties)

    def fill_in(self, statement: Fact | Rule) -> None:
        assert isinstance(statement, Rule)
        self.premises.setText(show_conditions(statement.premises))
        self.conclusions.setText(show_conditions(statement.conclusions))
        self.conclusions.setFocus()

    def companions(self, statement: Fact | Rule | None) -> list[Rule]:
        rule = statement if isinstance(statement, Rule) else None
        unrated = rule and self._unrated(rule)
        kinship = missing_kinship(rule, self.structure) if rule and not self.entry else None
        self.form.setRowVisible(self._base_rate_row, bool(unrated))
        self.form.setRowVisible(self.is_exception, bool(kinship))
        found = []
        if kinship:
            text = f"It is an exception: also add {outline(kinship)}"
            self.is_exception.setText(text.replace("&", "&&"))
            found += [kinship] * self.is_exception.isChecked()
        if unrated and self.wants_base_rate.isChecked():
            counts = self.base_rate.counts()
            if counts.successes > counts.trials:
                raise Refusal("the base rate cannot hold in more cases than there are")
            found.append(Rule((), (Literal(unrated),), strength=Strength(counts=counts)))
        return found

    def _unrated(self, rule: Rule) -> Atom | None:
        """The conclusion of a counted rule, if no base rate says how common it is."""
        if not rule.premises or not rule.strength.is_counted or len(rule.conclusions) != 1:
            return None
        atom = rule.conclusions[0].atom
        return None if self.vocabulary.usage.of(atom).has_base_rate else atom

    def _add_part(self, label: str, example: str, text: str, *, read: bool) -> CompletingLine:
        field = self.make_field(example, text)
        declared = [
            each
            for each in self.vocabulary
            if (each.declaration or each.kind == "score") and (read or each.purpose != "input")
        ]
        insert = partial(_append, field, " & " if read else None)
        self.add_row(label, field, inserter(declared, insert, read) if declared else None)
        return field


def _append(field: CompletingLine, joint: str | None, text: str) -> None:
    field.setText(f"{field.text()}{joint}{text}" if joint and field.text().strip() else text)
    field.setFocus()
    field.end(False)
