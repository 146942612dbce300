"""How far a statement holds: usually, always, or as often as its trials say."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from kbedit.belief.ranges import USUALLY, Range
from kbedit.explain.wording import counted, per_cent_range
from kbedit.gui.forms.accuracy_editor import AccuracyEditor
from kbedit.gui.widgets.buttons import Switch
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.settings_bar import ProbabilityBox
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import CERTAIN, Counts, Fact, Rule, Strength
from kbedit.language.syntax.terms import show_number

_STEPS = 100
STATED, SURE, COUNTED, TEST = range(4)
_TEST = {"A test": "From a test's figures, two rules that lead from the cause to its sign"}
_CHOICES = {
    Rule: {
        "Usually": "A default, which a more specific rule overrides",
        "Always": "Certain: it has no exceptions",
        "Counted": "As often as it held in the trials that you count",
    },
    Fact: {
        "Perhaps": "With a range: the evidence for it, and one minus the evidence against",
        "Certain": "There is no doubt of it",
        "Counted": "As often as it held in the trials that you count",
    },
}


class CountBox(QSpinBox):
    def __init__(self, name: str, value: int) -> None:
        super().__init__(maximum=2**31 - 1)
        self.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.setAccessibleName(name)
        self.setValue(min(value, self.maximum()))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9))


class CountsEditor(QWidget):
    changed = Signal()

    def __init__(self, counts: Counts, before: str, after: str) -> None:
        super().__init__()
        self.successes = CountBox("Successes", counts.successes)
        self.trials = CountBox("Trials", counts.trials)
        row = _row(self)
        for part in (before, self.successes, "of", self.trials, after):
            row.addWidget(plain_label(part) if isinstance(part, str) else part)
        row.addStretch()
        for box in (self.successes, self.trials):
            box.valueChanged.connect(self.changed)

    def counts(self) -> Counts:
        return Counts(self.successes.value(), self.trials.value())


class StrengthEditor(QWidget):
    """Shows only the controls that bear on the choice."""

    changed = Signal()

    def __init__(
        self, kind: type[Fact] | type[Rule], strength: Strength, log: Counts, is_new: bool
    ) -> None:
        from superqt import QRangeSlider  # importing it would add a sixth to the start-up time

        super().__init__()
        self._kind = kind
        self._logged = log.trials
        self._stated = strength.stated or USUALLY
        self._has_both = None not in strength  # a range that trials have revised
        self.choice = Switch(
            "How far it holds", _CHOICES[kind] | (_TEST if is_new and kind is Rule else {})
        )
        way = STATED if strength.stated else COUNTED if strength.counts else SURE
        self.choice.show_choice(list(_CHOICES[kind])[way])
        self.low, self.high = ProbabilityBox("Low"), ProbabilityBox("High")
        self.slider = QRangeSlider(Qt.Orientation.Horizontal)  # type: ignore[no-untyped-call]
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName("Range")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the two boxes serve the keyboard
        self.counts = CountsEditor(strength.counts or log, "It held in", "trials")
        self.accuracy = AccuracyEditor()
        self.meaning = plain_label(role="muted")
        self.meaning.setWordWrap(True)
        self._lay_out()
        self._show_ends()
        self._show_handles()
        self._show_controls()
        self.choice.switched.connect(self._show_controls)
        self.counts.changed.connect(self.changed)
        self.accuracy.changed.connect(self.changed)
        self.slider.valueChanged.connect(self._slide)
        self.low.valueChanged.connect(lambda low: self._type(self._stated._replace(low=low)))
        self.high.valueChanged.connect(lambda high: self._type(self._stated._replace(high=high)))

    @property
    def way(self) -> int:
        return list(self.choice.buttons).index(self.choice.choice)

    def strength(self) -> Strength:
        if self.way == TEST:
            return self.accuracy.strengths()[0]
        if self.way == STATED:
            return Strength(self._stated, self.counts.counts() if self._has_both else None)
        return CERTAIN if self.way == SURE else Strength(None, self.counts.counts())

    def describe(
        self, statement: Fact | Rule | None, settings: Settings, has_exceptions: bool
    ) -> None:
        """Say what the strength comes to. The statement is None until it is whole and sound."""
        logged = counted(self._logged, "logged trial")
        strength = statement.strength if statement else None
        if self.way == TEST:
            text = self.accuracy.meaning() if statement else ""
        elif strength and strength.counts:
            given = strength.range_after(*strength.counts, settings.g, settings.method)
            text = f"{strength} gives {per_cent_range(given)} at g = {show_number(settings.g)}."
            text += f" That includes {logged}." if self._logged else ""
        elif (strength or self.strength()).counts:
            text = ""
        else:
            text = self._in_words(strength or self.strength(), has_exceptions)
            text += f" It also has {logged}." if self._logged else ""
        self.meaning.setText(text)

    def _in_words(self, strength: Strength, has_exceptions: bool) -> str:
        if strength.is_certain or strength.stated is None:
            if has_exceptions:
                return "It is certain, except where its Unless holds."
            return "No exceptions. For a rule that has any, choose Usually." * (self._kind is Rule)
        low, high = (f"{100 * end:.4g}%" for end in strength.stated)
        if self._kind is Fact:
            return f"Its chance is between {low} and {high}."
        often = f"at least {low}" if strength.stated.high == 1 else f"{low} to {high}"
        return f"It holds {often} of the time. A more specific rule overrides it."

    def _lay_out(self) -> None:
        self._ends = QWidget()
        ends, top = _row(self._ends), QHBoxLayout()
        for widget in (self.low, self.slider, self.high):
            ends.addWidget(widget)
        top.addWidget(self.choice)
        top.addSpacing(8)
        top.addWidget(self._ends, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        if self._has_both:
            column.addWidget(self.counts)
        else:
            top.addWidget(self.counts, 1)
        top.addStretch()
        column.addWidget(self.accuracy)
        column.addWidget(self.meaning)
        self.choice.setMinimumHeight(self.low.sizeHint().height())

    def _show_controls(self) -> None:
        self._ends.setVisible(self.way == STATED)
        self.counts.setVisible(self.way != TEST and self.strength().counts is not None)
        self.accuracy.setVisible(self.way == TEST)
        self.changed.emit()

    def _slide(self, handles: tuple[int, int]) -> None:
        self._stated = Range(handles[0] / _STEPS, handles[1] / _STEPS)
        self._show_ends()
        self.changed.emit()

    def _type(self, stated: Range) -> None:
        self._stated = stated
        self._show_handles()
        self.changed.emit()

    def _show_ends(self) -> None:
        for box, value in zip((self.low, self.high), self._stated, strict=True):
            with QSignalBlocker(box):
                box.show_value(value)

    def _show_handles(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(tuple(sorted(round(end * _STEPS) for end in self._stated)))
        self.slider.update()


def _row(owner: QWidget) -> QHBoxLayout:
    row = QHBoxLayout(owner)
    row.setContentsMargins(0, 0, 0, 0)
    return row
