"""The controls for g, c1, c2, method, combine, signs and the tag."""

from PySide6.QtCore import QEvent, QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QSizePolicy,
    QSlider,
    QWidget,
)

from kbedit.gui.app.session import Session
from kbedit.gui.widgets import meanings
from kbedit.gui.widgets.buttons import Switch, is_undo_claim
from kbedit.gui.widgets.panel import plain_label, plain_tooltip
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
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000") + 14)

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
    """One setting: its name and its caption, beside or above what changes it."""

    def __init__(self, session: Session, key: str, *editors: QWidget) -> None:
        super().__init__()
        self._session = session
        self._key = key
        self.setToolTip(plain_tooltip(meanings.SETTINGS[key]))
        label = meanings.LABELS.get(key)
        self._name = plain_label(label or key, "muted" if label else "heading")
        self.caption = plain_label(role="muted")
        self._words, self._editors = QHBoxLayout(), QHBoxLayout()
        self._words.addWidget(self._name, 0, Qt.AlignmentFlag.AlignVCenter)
        if key in meanings.CAPTIONS:
            self._words.addWidget(self.caption, 1)
        for editor in editors:
            editor.setAccessibleDescription(meanings.SETTINGS[key])
            self._editors.addWidget(editor, editor is editors[0])
        self._box = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._box.setContentsMargins(0, 0, 0, 0)
        self._box.addLayout(self._words)
        self._box.addLayout(self._editors, 1)
        for layout in (self._words, self._editors):
            layout.setSpacing(4)

    def width_in_a_row(self) -> int:
        caption = self.caption.fontMetrics().horizontalAdvance(self.caption.text())
        return self._name.sizeHint().width() + caption + self._editors.minimumSize().width() + 8

    def stack(self, is_stacked: bool) -> None:
        direction = QBoxLayout.Direction
        self._box.setDirection(direction.TopToBottom if is_stacked else direction.LeftToRight)
        self._box.setSpacing(0 if is_stacked else 4)
        self._box.setStretch(1, not is_stacked)
        self.caption.setWordWrap(is_stacked)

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
        self.slider.setMinimumWidth(40)
        self.slider.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.number = ProbabilityBox(key)
        self.number.setKeyboardTracking(False)
        super().__init__(session, key, self.slider, self.number)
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
        for row, value in enumerate(CHOICES[key]):
            self.box.addItem(meanings.CHOICES[value], value)
            self.box.setItemData(row, meanings.TAGS.get(value), Qt.ItemDataRole.ToolTipRole)
        super().__init__(session, key, self.box)
        self.box.currentIndexChanged.connect(lambda: self._set(self.box.currentData()))

    def show_value(self, value: str) -> None:
        with QSignalBlocker(self.box):
            self.box.setCurrentIndex(self.box.findData(value))


class ChainingSwitch(Switch):
    """Shows and sets `session.backward`. Lowering c2 turns it, since c2 only acts backward."""

    def __init__(self, session: Session) -> None:
        super().__init__("Chaining", meanings.CHAINING)
        self._session = session
        self._c2 = session.settings.c2
        self.switched.connect(lambda way: session.set_backward(way == "Backward"))
        session.chaining_changed.connect(self._show)
        session.document_replaced.connect(self._forget_c2)
        session.history_changed.connect(self._follow_c2)
        self._show()

    def _show(self) -> None:
        self.show_choice("Backward" if self._session.backward else "Forward")

    def _forget_c2(self) -> None:
        self._c2 = 1.0

    def _follow_c2(self) -> None:
        old, self._c2 = self._c2, self._session.settings.c2
        if old != self._c2 < 1:
            self._session.set_backward(True)


class SettingsBar(QWidget):
    """One row. Its owner may put any of the `choices` elsewhere, and they go on working."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fractions = {key: FractionControl(session, key) for key in FRACTIONS}
        self.choices = {
            key: ChoiceControl(session, key) for key in ("tag", "combine", "signs", "method")
        }
        self._controls: dict[str, FractionControl | ChoiceControl] = self.fractions | self.choices
        self._row = row = QHBoxLayout(self)
        row.setContentsMargins(2, 0, 0, 0)
        row.setSpacing(10)
        self.chaining = ChainingSwitch(session)
        row.addWidget(self.chaining, 0, Qt.AlignmentFlag.AlignBottom)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for key, control in self._controls.items():
            row.addWidget(control, key in FRACTIONS, Qt.AlignmentFlag.AlignBottom)
        session.settings_changed.connect(self._show_settings)
        self._show_settings()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_captions()

    def _show_settings(self) -> None:
        settings = self._session.settings
        for key, control in self._controls.items():
            control.show_value(getattr(settings, key))
            control.caption.setText(meanings.CAPTIONS.get(key, "").format(tag=settings.tag))
        self._fit_captions()

    def _fit_captions(self) -> None:
        """The captions go above the controls when they would leave the sliders no length."""
        own = [each for each in self.findChildren(_Control) if each.isVisibleTo(self)]
        needed = self.chaining.sizeHint().width() + sum(each.width_in_a_row() + 25 for each in own)
        for control in self._controls.values():
            control.stack(control in own and needed > self.width())
