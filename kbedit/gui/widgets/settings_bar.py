"""The controls for g, c1, c2, method, combine and the tag."""

from PySide6.QtCore import QEvent, QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QSlider,
    QWidget,
)

from kbedit.gui.app.session import Session
from kbedit.gui.widgets import meanings
from kbedit.gui.widgets.buttons import is_undo_claim
from kbedit.gui.widgets.panel import plain_label, plain_tooltip
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language import edits
from kbedit.language.syntax.settings import CHOICES, FRACTIONS
from kbedit.language.syntax.terms import show_number

# The useful values of g and c1 crowd towards 0, so their sliders give that end more room.
_SMALL_STOPS = [0, 0.001, 0.002, 0.005, *(n / 100 for n in [*range(1, 20), *range(20, 101, 5)])]
_EVEN_STOPS = [n / 100 for n in range(101)]


class ProbabilityBox(QDoubleSpinBox):
    """A number from 0 to 1, written as it would be in a file."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setLocale(QLocale.c())
        self.setDecimals(9)
        self.setRange(0, 1)
        self.setSingleStep(0.01)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0.0000") + 12)

    def event(self, event: QEvent) -> bool:
        return not is_undo_claim(event) and super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.lineEdit().home(False)

    def show_value(self, value: float) -> None:
        self.setValue(value)
        if not self.hasFocus():
            self.lineEdit().home(False)  # of a long number, the first digits matter

    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".")


class _Control(QWidget):
    """One setting: its name, what changes it, and its meaning underneath."""

    def __init__(self, session: Session, key: str, *editors: QWidget) -> None:
        super().__init__()
        self._session = session
        self._key = key
        self.setToolTip(plain_tooltip(meanings.SETTINGS[key]))
        caption = ShrinkingLabel("muted")
        caption.setText(meanings.CAPTIONS[key])
        caption.setToolTip(self.toolTip())
        font = caption.font()
        font.setPointSizeF(0.9 * font.pointSizeF())
        caption.setFont(font)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(5)
        grid.setVerticalSpacing(0)
        grid.addWidget(plain_label(key, "heading"), 0, 0)
        for column, editor in enumerate(editors, 1):
            editor.setAccessibleDescription(meanings.SETTINGS[key])
            grid.addWidget(editor, 0, column)
        grid.setColumnStretch(1, 1)
        grid.addWidget(caption, 1, 0, 1, -1)

    def _set(self, value: float | str, merge_key: object = None) -> None:
        edit = edits.set_values(self._session.document, **{self._key: value})
        shown = value if isinstance(value, str) else show_number(value)
        self._session.edit(edit, f"Set {self._key} to {shown}", merge_key)


class FractionControl(_Control):
    def __init__(self, session: Session, key: str) -> None:
        self._stops = _EVEN_STOPS if key == "c2" else _SMALL_STOPS
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(f"{key} slider")
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.setMinimumWidth(50)
        self.number = ProbabilityBox(key)
        self.number.setKeyboardTracking(False)
        super().__init__(session, key, self.slider, self.number)
        self.setMaximumWidth(320)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderPressed.connect(session.end_merge)
        self.slider.sliderReleased.connect(session.end_merge)
        self.number.valueChanged.connect(self._set)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setValue(self._stops.index(min(self._stops, key=lambda s: abs(s - value))))
            self.number.show_value(value)

    def _slide(self, position: int) -> None:
        self._set(self._stops[position], merge_key=self)


class ChoiceControl(_Control):
    def __init__(self, session: Session, key: str) -> None:
        self.box = QComboBox()
        self.box.setAccessibleName(key)
        self.box.addItems(CHOICES[key])
        if key == "tag":
            for row, tag in enumerate(CHOICES[key]):
                self.box.setItemData(row, meanings.TAGS[tag], Qt.ItemDataRole.ToolTipRole)
        super().__init__(session, key, self.box)
        self.box.currentTextChanged.connect(self._set)

    def show_value(self, value: str) -> None:
        with QSignalBlocker(self.box):
            self.box.setCurrentText(value)


class SettingsBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fractions = {key: FractionControl(session, key) for key in FRACTIONS}
        self.choices = {key: ChoiceControl(session, key) for key in ("method", "combine", "tag")}
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 0, 4, 0)
        row.setSpacing(12)
        for fraction in self.fractions.values():
            row.addWidget(fraction, 10)
        row.addStretch(0)
        for choice in self.choices.values():
            row.addWidget(choice)
        session.settings_changed.connect(self._show_settings)
        self._show_settings()

    def _show_settings(self) -> None:
        for controls in (self.fractions, self.choices):
            for key, control in controls.items():
                control.show_value(getattr(self._session.settings, key))
