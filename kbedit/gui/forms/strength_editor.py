"""A strength: a range on a two-handled slider, trial counts, both, or neither."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QSpinBox, QWidget

from kbedit.belief.ranges import Range
from kbedit.explain.wording import counted, short_range
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.settings_bar import ProbabilityBox
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import CERTAIN, Counts, Strength
from kbedit.language.syntax.terms import show_number

_STEPS = 100
_FIRST_RANGE = Range(0.8, 1.0)


class StrengthEditor(QWidget):
    """Changing a part's numbers ticks its box."""

    changed = Signal()

    def __init__(self, strength: Strength) -> None:
        from superqt import QRangeSlider  # importing it would add a sixth to the start-up time

        super().__init__()
        self._stated = strength.stated or _FIRST_RANGE
        self.has_range = QCheckBox("Ran&ge")
        self.has_range.setChecked(strength.stated is not None)
        self.has_counts = QCheckBox("Tria&ls")
        self.has_counts.setChecked(strength.counts is not None)
        self.low, self.high = ProbabilityBox("Low"), ProbabilityBox("High")
        self.slider = QRangeSlider(Qt.Orientation.Horizontal)  # type: ignore[no-untyped-call]
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName("Range")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the two boxes serve the keyboard
        counts = strength.counts or Counts(0, 0)
        self.successes = self._count_box("Successes", counts.successes)
        self.trials = self._count_box("Trials", counts.trials)
        self.meaning = plain_label(role="muted")
        self._show_ends()
        self._show_handles()
        self._lay_out()
        self.slider.valueChanged.connect(self._slide)
        self.low.valueChanged.connect(lambda low: self._type(self._stated._replace(low=low)))
        self.high.valueChanged.connect(lambda high: self._type(self._stated._replace(high=high)))
        self.has_range.toggled.connect(self.changed)
        self.has_counts.toggled.connect(self.changed)

    def strength(self) -> Strength:
        counts = Counts(self.successes.value(), self.trials.value())
        return Strength(
            self._stated if self.has_range.isChecked() else None,
            counts if self.has_counts.isChecked() else None,
        )

    def describe(self, strength: Strength | None, settings: Settings, logged: int) -> None:
        """Say what the strength comes to. It is None until the statement is whole and sound."""
        if strength and strength.counts:
            given = strength.range_after(*strength.counts, settings.g, settings.method)
            text = f"{strength} gives {short_range(given)} at g = {show_number(settings.g)}."
            text += f" Its log adds {counted(logged, 'trial')}." if logged else ""
        else:
            is_certain = (strength or self.strength()) == CERTAIN
            text = "With neither, it is certain." if is_certain else ""
        self.meaning.setText(text)

    def _count_box(self, name: str, value: int) -> QSpinBox:
        box = QSpinBox(maximum=2**31 - 1)
        box.setValue(min(value, box.maximum()))
        box.setAccessibleName(name)
        box.valueChanged.connect(lambda: self._use(self.has_counts))
        return box

    def _lay_out(self) -> None:
        ends, counts = QHBoxLayout(), QHBoxLayout()
        for widget in (self.low, self.slider, self.high):
            ends.addWidget(widget)
        for part in (self.successes, plain_label("successes of"), self.trials):
            counts.addWidget(part)
        counts.addStretch()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for row, (box, layout) in enumerate([(self.has_range, ends), (self.has_counts, counts)]):
            grid.addWidget(box, row, 0)
            grid.addLayout(layout, row, 1)
        grid.addWidget(self.meaning, 2, 0, 1, 2)
        grid.setColumnStretch(1, 1)

    def _slide(self, handles: tuple[int, int]) -> None:
        self._stated = Range(handles[0] / _STEPS, handles[1] / _STEPS)
        self._show_ends()
        self._use(self.has_range)

    def _type(self, stated: Range) -> None:
        self._stated = stated
        self._show_handles()
        self._use(self.has_range)

    def _use(self, part: QCheckBox) -> None:
        part.setChecked(True)
        self.changed.emit()

    def _show_ends(self) -> None:
        for box, value in zip((self.low, self.high), self._stated, strict=True):
            with QSignalBlocker(box):
                box.setValue(value)

    def _show_handles(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(tuple(sorted(round(end * _STEPS) for end in self._stated)))
        self.slider.update()
