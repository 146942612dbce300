"""What a base's declarations offer to a form: the predicates, and their values."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QMenu, QToolButton, QWidget

from kbedit.explain.wording import listed
from kbedit.gui.forms.statement_text import Refusal
from kbedit.gui.widgets.theme import set_icon
from kbedit.language.syntax.declarations import Numbers, as_date
from kbedit.language.syntax.terms import Atom, Variable, show_term
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary

_YES_AND_NO = ("yes", "no")


def allowed_values(predicate: Predicate) -> str:
    if predicate.kind == "choice":
        values = listed([show_term(value) for value in predicate.values])
        return f"one of {values}" if predicate.is_closed else "any one value"
    if isinstance(predicate.domain, Numbers):
        return predicate.domain.in_words()
    return {"number": "a number", "date": 'a date, such as "2026-03-01"'}.get(predicate.kind, "")


def check_values(vocabulary: Vocabulary, atoms: Iterable[Atom]) -> None:
    for atom in atoms:
        predicate = vocabulary.of(atom)
        if predicate and predicate.domain and not isinstance(value := atom.args[-1], Variable):
            if predicate.domain.allows(value):
                continue
            takes = f"“{predicate.label}” takes {allowed_values(predicate)}"
            raise Refusal(f"{takes}, not {show_term(value)}")


def _written(predicate: Predicate, *arguments: object) -> str:
    inside = ", ".join(filter(None, map(str, arguments)))
    return show_term(predicate.name) + (f"({inside})" if inside else "")


class InputPicker(QWidget):
    """A declared input, whom it is about and its value, with no need to know the syntax."""

    picked = Signal(str)  # the fact's text; empty until it is whole

    def __init__(self, inputs: list[Predicate], subject: str) -> None:
        super().__init__()
        self._inputs = inputs
        self.input = QComboBox(placeholderText="Choose an input")
        self.input.setAccessibleName("Input")
        self.input.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.input.addItems([each.label for each in inputs])
        self.subject = QLineEdit(subject, placeholderText="of whom")
        self.subject.setAccessibleName("Subject")
        self.choice, self.value = QComboBox(), QLineEdit()
        self.choice.setAccessibleName("Answer")
        self.value.setAccessibleName("Value")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget, share in (
            (self.input, 5),
            (self.subject, 2),
            (self.choice, 3),
            (self.value, 3),
        ):
            row.addWidget(widget, share)
            widget.setVisible(widget is self.input)
        self.input.currentIndexChanged.connect(self._offer_values)
        for signal in (self.subject.textEdited, self.choice.activated, self.value.textEdited):
            signal.connect(self._write)

    @property
    def _chosen(self) -> Predicate:
        return self._inputs[self.input.currentIndex()]

    def _offer_values(self) -> None:
        chosen = self._chosen
        values = [show_term(each) for each in chosen.values] if chosen.is_closed else []
        self.choice.clear()
        self.choice.addItems(values if chosen.has_value else _YES_AND_NO)
        self.value.clear()
        self.value.setPlaceholderText(allowed_values(chosen).removeprefix("a number from "))
        self.subject.setVisible(bool(chosen.subjects))
        self.choice.setVisible(bool(self.choice.count()))
        self.value.setVisible(not self.choice.count())
        self._write()

    def _write(self) -> None:
        chosen = self._chosen
        value = self.choice.currentText() or _as_term(self.value.text(), chosen.kind == "number")
        subjects = (
            self.subject.text().split(",", len(chosen.subjects) - 1) if chosen.subjects else []
        )
        names = [_as_term(subject) for subject in subjects]
        if not all((value, *names)):
            self.picked.emit("")
        elif chosen.has_value:
            self.picked.emit(_written(chosen, *names, value))
        else:
            self.picked.emit("not " * (value == "no") + _written(chosen, *names))


def _as_term(typed: str, is_number: bool = False) -> str:
    """Quoted where a name needs that, as `Ann Lee` and a date do."""
    typed = typed.strip()
    if is_number:
        return typed if "," not in typed else show_term(typed)
    is_plain = not typed or typed.startswith('"') or (typed[0].isdigit() and not as_date(typed))
    return typed if is_plain else show_term(typed)


def inserter(
    predicates: list[Predicate], insert: Callable[[str], object], read: bool
) -> QToolButton:
    """A menu of the predicates in their own words, which writes one as a premise or conclusion."""
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setAccessibleName("Choose from the vocabulary")
    button.setToolTip(button.accessibleName())
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # completion serves the keyboard
    set_icon(button, "add")
    button.setMenu(menu := QMenu(button))
    for predicate in predicates:
        if ways := _ways_to_write(predicate, read):
            submenu = menu.addMenu(predicate.label.replace("&", "&&"))
            for title, text in ways.items():
                submenu.addAction(title.replace("&", "&&"), partial(insert, text))
    return button


def _ways_to_write(predicate: Predicate, read: bool) -> dict[str, str]:
    write = partial(_written, predicate, *predicate.subjects)
    if predicate.kind == "yes/no":
        return {"yes": write(), "no": f"not {write()}"}
    if predicate.kind == "score":
        return {"at least…": f"{write()} >= ", "at most…": f"{write()} <= "} if read else {}
    if predicate.values:
        return {str(value): write(show_term(value)) for value in predicate.values}
    value = Variable(predicate.name if predicate.name.isidentifier() else "value")
    ways = {"any value": write(value)}
    if read and predicate.kind != "choice":
        words = ("after…", "before…") if predicate.kind == "date" else ("above…", "below…")
        ways |= {w: f"{write(value)} & {value} {op} " for w, op in zip(words, "><", strict=True)}
    return ways
