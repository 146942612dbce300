"""Asks for a new name, and gives it everywhere."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QVBoxLayout, QWidget

from kbedit.gui.app.session import Session
from kbedit.gui.text.whole_text import edit_everywhere, read_everything
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.theme import code_font
from kbedit.language.document.renaming import Symbol
from kbedit.language.parsing.tokens import Kind, tokenize
from kbedit.language.syntax.contents import NameCounts
from kbedit.language.syntax.terms import Atom
from kbedit.workspace.commands import rename

Button = QDialogButtonBox.StandardButton


class RenameDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, symbol: Symbol, words: NameCounts
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rename")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(380)
        self._session = session
        self._symbol = symbol
        self._taken = words.predicates if symbol.kind == "predicate" else words.individuals
        self.name = QLineEdit(symbol.name)
        self.name.setAccessibleName("New name")
        self.name.setFont(code_font())
        self.name.selectAll()
        self.name.textChanged.connect(self._advise)
        self.note = plain_label(role="warning")
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.button(Button.Ok).setText("Rename")
        buttons.accepted.connect(self._rename)
        buttons.rejected.connect(self.reject)
        prompt = plain_label(
            f"Rename the {symbol.kind} {symbol.name} in every statement. "
            "Comments and notes stay as they are."
        )
        column = QVBoxLayout(self)
        for widget in (prompt, self.name, self.note, buttons):
            column.addWidget(widget)
        for label in (prompt, self.note):
            label.setWordWrap(True)

    def reject(self) -> None:
        self._session.forget(read_everything)
        super().reject()

    def _new_name(self) -> str:
        """A name may be typed with its quotes or without."""
        tokens = tokenize(typed := self.name.text().strip())
        return tokens[0].value if [token.kind for token in tokens] == [Kind.QUOTED] else typed

    def _advise(self) -> None:
        (kind, old), new = self._symbol, self._new_name()
        merges = kind != "rule" and new != old and new in self._taken
        self.note.setText(f"{new} is in use already: the two will become one." if merges else "")

    def _rename(self) -> None:
        (kind, old), new = self._symbol, self._new_name()
        build = partial(rename, kind=kind, old=old, new=new)
        edit_everywhere(self._session, build, self._finish)

    def _finish(self, refusal: str | None) -> None:
        if refusal:
            self.note.setText(f"Not renamed: {refusal}.")
        else:
            if chosen := self._session.chosen_atom:
                self._session.choose_atom(_renamed(chosen, self._symbol, self._new_name()))
            self.accept()


def _renamed(atom: Atom, old: Symbol, new: str) -> Atom:
    if old == ("predicate", atom.predicate):
        return Atom(new, atom.args)
    return Atom(atom.predicate, tuple(new if old == ("individual", a) else a for a in atom.args))
