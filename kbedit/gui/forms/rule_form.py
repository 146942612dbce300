"""The dialog that adds or edits a rule, a base rate or an `otherwise`."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QWidget

from kbedit.belief.ranges import USUALLY
from kbedit.explain.wording import outline
from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.forms.declared import inserter
from kbedit.gui.forms.kinship import missing_kinship
from kbedit.gui.forms.rewording import reworded_rule
from kbedit.gui.forms.statement_form import StatementForm
from kbedit.gui.forms.statement_text import Refusal
from kbedit.gui.forms.strength_editor import COUNTED, TEST, CountsEditor
from kbedit.language.syntax.statements import Counts, Fact, Rule, Strength
from kbedit.language.syntax.terms import Atom, Form, Literal, show_conditions

_OTHERWISE = "otherwise"
# For a test, the label and example of each field, and the prompt.
_TEST_FIELDS = ("&Cause", "such as cancer(?p)"), ("&Positive", "the sign, such as scan(?p)")
_TEST_PROMPT = "Name what is tested for and its sign, and fill in the test's figures."


class RuleForm(StatementForm):
    kind = Rule
    prompt = "Fill in If and Then. ?x stands for anything."
    # One-sided, so it is a reason and not a rate: it never counts against its own conclusion,
    # two such rules strengthen each other, and neither needs a base rate.
    first_strength = Strength(USUALLY)

    def add_fields(self, old: Fact | Rule | None) -> None:
        self._labels: dict[CompletingLine, tuple[QLabel, str, str]] = {}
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
        self.strength.choice.switched.connect(self._relabel)

    def wording(self) -> str:
        premises, conclusions = self.premises.text().strip(), self.conclusions.text().strip()
        if self.strength.way == TEST:
            is_whole = premises and conclusions and self.strength.accuracy.is_filled
            return f"{premises} -> {conclusions}" if is_whole else ""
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

    def has_exceptions(self) -> bool:
        return bool(self.exceptions.text().strip()) or " unless " in self.wording()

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
        found = [self._without_cause(rule)] if rule and self.strength.way == TEST else []
        unrated = rule and self._unrated(rule)
        is_new = rule and not (self.entry or found)
        kinship = missing_kinship(rule, self.structure) if rule and is_new else None
        self.form.setRowVisible(self._base_rate_row, bool(unrated))
        self.form.setRowVisible(self.is_exception, bool(kinship))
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

    def _without_cause(self, rule: Rule) -> Rule:
        """Return a test's second rule, which says how often it raises a false alarm."""
        cause = rule.premises[0]
        if (
            rule.premises[1:]
            or rule.exceptions
            or not isinstance(cause, Literal)
            or cause.form is not Form.TRUE
        ):
            raise Refusal("a test has one cause, such as cancer(?p)")
        if len(rule.conclusions) != 1:
            raise Refusal("a test has one sign, such as scan(?p)")
        absent = cause._replace(form=Form.FALSE)
        return Rule((absent,), rule.conclusions, strength=self.strength.accuracy.strengths()[1])

    def _unrated(self, rule: Rule) -> Atom | None:
        """A test's cause or a counted rule's conclusion, if no base rate says how common it is."""
        if self.strength.way == TEST:
            atom = rule.atoms()[0]
            if self.vocabulary.usage.of(atom).is_concluded:
                return None
        elif rule.premises and rule.strength.is_counted and len(rule.conclusions) == 1:
            atom = rule.conclusions[0].atom
        else:
            return None
        return None if self.vocabulary.usage.of(atom).has_base_rate else atom

    def _relabel(self) -> None:
        is_test = self.strength.way == TEST
        for field, for_a_test in zip((self.premises, self.conclusions), _TEST_FIELDS, strict=True):
            label, *usual = self._labels[field]
            title, example = for_a_test if is_test else usual
            label.setText(title)
            field.setAccessibleName(title.replace("&", ""))
            field.setPlaceholderText(example)
        self.form.setRowVisible(self._labels[self.exceptions][0], not is_test)
        self.prompt = _TEST_PROMPT if is_test else RuleForm.prompt
        self.check()

    def _add_part(self, label: str, example: str, text: str, *, read: bool) -> CompletingLine:
        field = self.make_field(example, text)
        declared = [
            each
            for each in self.vocabulary
            if (each.declaration or each.kind == "score") and (read or each.purpose != "input")
        ]
        insert = partial(_append, field, " & " if read else None)
        shown = self.add_row(label, field, inserter(declared, insert, read) if declared else None)
        self._labels[field] = shown, label, example
        return field


def _append(field: CompletingLine, joint: str | None, text: str) -> None:
    field.setText(f"{field.text()}{joint}{text}" if joint and field.text().strip() else text)
    field.setFocus()
    field.end(False)
