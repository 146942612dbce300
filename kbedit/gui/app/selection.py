"""What the user is looking at. Panels pass it to each other here, and never call each other."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from kbedit.language.document.document import Edit, Entry
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Atom, Literal

if TYPE_CHECKING:
    from kbedit.consulting.draft import Draft


class SelectionModel(QObject):
    atom_chosen = Signal()
    statement_chosen = Signal()
    ask_changed = Signal()
    chaining_changed = Signal()
    entry_revealed = Signal(object, object)
    panel_requested = Signal(str)
    table_opened = Signal(object)  # a Path
    new_base_requested = Signal()
    consultation_requested = Signal(str)  # by the case's name
    unkept_changed = Signal()
    why_sight_changed = Signal()
    announced = Signal(str)  # a passing message for the status bar

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.chosen_atom: Atom | None = None
        self.chosen_entry: Entry | None = None
        self.last_ask: Literal | None = None
        self.backward = False  # which chaining the graph, Why and the chosen belief show
        self.is_why_in_sight = False
        self.unkept: dict[str, Draft] = {}  # by name, those whose answers the text lacks

    def set_unkept(self, draft: "Draft", is_unkept: bool) -> None:
        if is_unkept:
            self.unkept[draft.consultation.name] = draft
        elif not self.unkept.pop(draft.consultation.name, None):
            return
        self.unkept_changed.emit()

    def choose_atom(self, atom: Atom | None) -> None:
        if atom != self.chosen_atom:
            self.chosen_atom = atom
            self.atom_chosen.emit()

    @property
    def chosen_statement(self) -> Statement | None:
        return self.chosen_entry.statement if self.chosen_entry else None

    def choose_entry(self, entry: Entry | None) -> None:
        """The choice follows the entry through edits that replace it."""
        if entry is not self.chosen_entry:
            self.chosen_entry = entry
            self.statement_chosen.emit()

    def set_last_ask(self, goal: Literal | None) -> None:
        self.last_ask = goal
        self.ask_changed.emit()

    def set_backward(self, backward: bool) -> None:
        if backward != self.backward:
            self.backward = backward
            self.chaining_changed.emit()

    def set_why_in_sight(self, in_sight: bool) -> None:
        self.is_why_in_sight = in_sight
        self.why_sight_changed.emit()

    def show_panel(self, key: str) -> None:
        self.panel_requested.emit(key)

    def reveal(self, entry: Entry, place: tuple[int, int] | None = None) -> None:
        """Show it in the text, at a line of `document` and a column if they are given."""
        self.show_panel("text")
        self.entry_revealed.emit(entry, place)

    def open_table(self, path: Path) -> None:
        self.show_panel("cases")
        self.table_opened.emit(path)

    def _follow_choice(self, edit: Edit) -> None:
        if self.chosen_entry and self.chosen_entry in edit.removed:
            self.choose_entry(_successor(self.chosen_entry, edit))


def _successor(entry: Entry, edit: Edit) -> Entry | None:
    """The added entry that stands where a removed one stood, among those of its kind."""
    kind = type(entry.statement)
    removed = [other for other in edit.removed if type(other.statement) is kind]
    added = [other for other in edit.added if type(other.statement) is kind]
    return added[removed.index(entry)] if len(added) == len(removed) else None
