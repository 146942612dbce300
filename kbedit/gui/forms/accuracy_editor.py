"""How good a test is, in whichever of the three usual ways its figures come."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from kbedit.belief.diagnostic_tests import Accuracy
from kbedit.belief.ranges import Range
from kbedit.explain.wording import times
from kbedit.gui.forms.statement_text import Refusal
from kbedit.gui.widgets.buttons import Switch
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.statements import Counts, Strength

_PERCENTAGES, _TABLE, _RATIOS = _WAYS = {
    "Sensitivity and specificity": "Taken as exact",
    "Two-by-two table": "The counts of a study, which give a range as wide as they deserve",
    "Likelihood ratios": "Taken as exact",
}
_FIELDS = {
    _PERCENTAGES: ["Sensitivity (%)", "Specificity (%)"],
    _TABLE: ["True positives", "False negatives", "False positives", "True negatives"],
    _RATIOS: ["Positive (LR+)", "Negative (LR−)"],
}


class AccuracyEditor(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.way = Switch("How its figures are given", _WAYS)
        self.way.show_choice(_PERCENTAGES)
        self.way.switched.connect(self._show_fields)
        self.fields: dict[str, QLineEdit] = {}
        self._pages = {way: self._page(names) for way, names in _FIELDS.items()}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.way, *self._pages.values()):
            column.addWidget(widget)
        self._show_fields()

    @property
    def is_filled(self) -> bool:
        return all(self.fields[name].text().strip() for name in _FIELDS[self.way.choice])

    def strengths(self) -> tuple[Strength, Strength]:
        """Return those of the rule with the cause, and of the rule without it."""
        present, absent = self._accuracy()
        if self.way.choice != _TABLE:
            return Strength(Range(present, present)), Strength(Range(absent, absent))
        hits, misses, false_alarms, all_clears = self._counts()
        return (
            Strength(counts=Counts(hits, hits + misses)),
            Strength(counts=Counts(false_alarms, false_alarms + all_clears)),
        )

    def meaning(self) -> str:
        positive, negative = map(times, self._accuracy().ratios)
        return f"A positive result multiplies the odds by {positive}, and a negative by {negative}."

    def _accuracy(self) -> Accuracy:
        try:
            if self.way.choice == _TABLE:
                return Accuracy.from_table(*self._counts())
            read = Accuracy.from_ratios if self.way.choice == _RATIOS else Accuracy.from_percentages
            return read(*map(self._number, _FIELDS[self.way.choice]))
        except ValueError as refusal:
            raise Refusal(str(refusal)) from refusal

    def _counts(self) -> list[int]:
        for name in _FIELDS[_TABLE]:
            if not self.fields[name].text().strip().isdecimal():
                raise Refusal(f"{name} must be a whole number, in digits alone")
        return [int(self.fields[name].text()) for name in _FIELDS[_TABLE]]

    def _number(self, name: str) -> float:
        try:
            return float(self.fields[name].text().strip().removesuffix("%").replace(",", "."))
        except ValueError:
            raise Refusal(f"{name} must be a number") from None

    def _page(self, names: list[str]) -> QWidget:
        row = QHBoxLayout(page := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(grid := QGridLayout())
        row.addStretch()
        for number, name in enumerate(names):
            field = self.fields[name] = QLineEdit()
            field.setAccessibleName(name)
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9))
            field.textChanged.connect(self.changed)
            grid.addWidget(plain_label(name), number // 2, 2 * (number % 2))
            grid.addWidget(field, number // 2, 2 * (number % 2) + 1)
        return page

    def _show_fields(self) -> None:
        is_typing = any(field.hasFocus() for field in self.fields.values())
        for way, page in self._pages.items():
            page.setVisible(way == self.way.choice)
        if is_typing:  # or the cursor would fall from a hidden field into Name
            self.fields[_FIELDS[self.way.choice][0]].setFocus()
        self.changed.emit()
