"""The Facts and Rules panels, which edit what they list in the same ways."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QTableView, QToolButton

from kbedit.gui.app.session import Session
from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.forms.rule_form import RuleForm
from kbedit.gui.forms.statement_form import StatementForm
from kbedit.gui.forms.statement_text import NOUNS
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.panels.statements.listing import WORDING, StatementListing
from kbedit.gui.panels.statements.outline import Branch, RuleOutline
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.listing_panel import ListingPanel
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.range_bar import NARROW_BAR, WIDE_BAR
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Fact
from kbedit.workspace import commands

_DIGITS_FOR_COLUMNS = 112


class StatementsPanel(ListingPanel[Entry]):
    listing: StatementListing
    room_for_tally = 46  # in digits

    def __init__(
        self, session: Session, listing: StatementListing, form: type[StatementForm]
    ) -> None:
        self._form = form
        self._noun = NOUNS[form.kind]
        super().__init__(session, listing, f"{self._noun}s")
        self.error = plain_label(role="error")
        self.error.setWordWrap(True)
        self.error.hide()
        self.column.addWidget(self.error)
        table, trigger = self.table, QTableView.EditTrigger
        table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        table.setEditTriggers(trigger.DoubleClicked | trigger.EditKeyPressed)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.itemDelegate().closeEditor.connect(self.error.hide)
        self._row_actions: list[QAction] = []
        self._add_actions()
        self.listing.refused.connect(self._refuse)
        self.listing.standings_arrived.connect(table.viewport().update)
        table.selectionModel().selectionChanged.connect(self._enable_actions)
        self.listing.settled.connect(self._enable_actions)
        session.statement_chosen.connect(self.show_choice)
        listing.words.changed.connect(table.viewport().update)
        self.listing.rebuild()

    def chosen(self) -> Entry | None:
        return self.session.chosen_entry

    def choose(self, item: Entry) -> None:
        self.session.choose_entry(item)

    def column_widths(self, room: float) -> list[float | None]:
        self.listing.is_narrow = room <= _DIGITS_FOR_COLUMNS
        name, trials = (0, 0) if self.listing.is_narrow else (18, 14)
        return [3, name, None, trials, WIDE_BAR if room > 85 else NARROW_BAR]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.width() / self.fontMetrics().horizontalAdvance("0")
        for button in (self.success_button, self.failure_button):
            button.setVisible(room > self.room_for_tally)

    def selected(self) -> list[Entry]:
        return sorted(set(self._selected()), key=self.listing.natural_place)

    def _selected(self) -> Iterator[Entry]:
        selection = self.table.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        rows = (row for span in spans for row in range(span.top(), span.bottom() + 1))
        return (each for each in map(self.listing.item, rows) if isinstance(each, Entry))

    def _add_actions(self) -> None:
        noun, action = self._noun, partial(local_action, self.table)
        add = action(f"Add {noun}…", self._add, icon="add")
        source = action("Show the source", self._show_source, icon="source")
        source.setCheckable(True)
        source.setToolTip(f"Show the {noun}s as they are typed")
        edit = action(f"Edit {noun}…", self._edit, "Return", "Enter", icon="edit")
        action("Edit in place", self._edit_cell, "F2")
        action("Switch on or off", self._switch, "Space")
        self.success_button = self._tally(True)
        self.failure_button = self._tally(False)
        action("Show in the text", self._reveal, "Ctrl+Return")
        delete = action("Delete", self._delete, "Del", "Backspace", icon="delete")
        self.source_button, self.add_button = self._button(source), self._button(add)
        self.edit_button, self.delete_button = self._button(edit), self._button(delete)
        self._row_actions = self.table.actions()[2:]
        for each in self._row_actions:  # a cell's editor needs these keys for itself
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def _button(self, action: QAction, with_text: bool = False) -> QToolButton:
        self.controls.addWidget(button := button_for(action, with_text=with_text))
        return button

    def _tally(self, success: bool) -> QToolButton:
        text, keys = ("Log a success", "+=") if success else ("Log a failure", "-")
        colour = "evidence_for" if success else "evidence_against"
        log = partial(self._log, success)
        action = local_action(self.table, text, log, *keys, icon=f"tally {colour}")
        action.setIconText("Yes" if success else "No")
        button = self._button(action, with_text=True)
        button.setProperty("role", "tally")
        return button

    def _enable_actions(self) -> None:
        has_any = any(self._selected())
        for action in self._row_actions:
            action.setEnabled(has_any)

    def _show_source(self) -> None:
        self.listing.shows_source = self.source_button.isChecked()
        self.table.viewport().update()

    def _add(self) -> None:
        self._form(self.session, self).open()

    def _edit(self) -> None:
        self._form(self.session, self, self.selected()[0]).open()

    def _edit_cell(self) -> None:
        index = self.table.currentIndex()
        if Qt.ItemFlag.ItemIsEditable not in index.flags():
            index = index.siblingAtColumn(WORDING)
        self.table.setCurrentIndex(index)
        self.table.edit(index)

    def _reveal(self) -> None:
        self.session.reveal(self.selected()[0])

    def _switch(self) -> None:
        entries = self.selected()
        self.listing.switch(entries, not all(entry.enabled for entry in entries))

    def _delete(self) -> None:
        entries, row = self.selected(), self.table.currentIndex().row()
        is_done = self.session.do(commands.delete, entries, self._noun)
        if is_done and (rows := self.listing.rowCount()):
            self.choose(self.listing.item(min(max(row, 0), rows - 1)))

    def _log(self, success: bool) -> None:
        if (entry := self.selected()[0]).enabled:
            log_trial(self, self.session, entry, success)

    def _refuse(self, entry: Entry, column: int, typed: str, cause: str) -> None:
        """Qt is about to close the cell's editor, so open it again with what was typed."""

        def reopen() -> None:
            if (row := self.listing.row_of(entry)) is None:
                return
            index = self.listing.index(row, column)
            self.table.setCurrentIndex(index)
            self.table.edit(index)
            if isinstance(editor := self.table.indexWidget(index), QLineEdit):
                editor.setText(typed)
            self.error.setText(f"{cause}. Esc keeps the old text.")
            self.error.show()
            self.column.activate()  # the message takes its room from the table's last rows
            self.table.scrollTo(index)

        QTimer.singleShot(0, self, reopen)


class RulesPanel(StatementsPanel):
    listing: RuleOutline

    def __init__(self, session: Session) -> None:
        self._branch: Branch | None = None  # the current row, which stands for its first rule
        super().__init__(session, RuleOutline(session), RuleForm)
        self.table.setAlternatingRowColors(False)
        self.table.clicked.connect(self._toggle)
        self.table.installEventFilter(self)

    def chosen(self) -> Any:
        return self._branch or self.session.chosen_entry

    def choose(self, item: Entry | Branch) -> None:
        self._branch = item if isinstance(item, Branch) else None
        super().choose(self.listing.under[item][0] if isinstance(item, Branch) else item)

    def show_choice(self) -> None:
        entry = self.session.chosen_entry
        if not self._branch or self.listing.under.get(self._branch, [])[:1] != [entry]:
            self._branch = None
            self.listing.unfold(entry)
        super().show_choice()

    def showEvent(self, event: QShowEvent) -> None:
        self.listing.watch(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.listing.watch(False)
        super().hideEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On a branch, Left folds, Right opens, and Space and Enter do whichever is left to do."""
        if self._branch and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            toggling = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)
            is_open = self.listing.is_open(self._branch)
            if event.key() in (*toggling, Qt.Key.Key_Left if is_open else Qt.Key.Key_Right):
                self.listing.set_open(self._branch, not is_open)
                return True
        return False

    def _toggle(self, index: QModelIndex) -> None:
        if isinstance(branch := self.listing.item(index.row()), Branch):
            self.listing.set_open(branch, not self.listing.is_open(branch))

    def empty_hint(self) -> str:
        return (
            "No rules yet.\n\nStart with + Fact, such as bird(Tweety).\n"
            "Then + Rule, such as bird(?x) -> flies(?x)."
        )


class FactsPanel(StatementsPanel):
    room_for_tally = _DIGITS_FOR_COLUMNS  # few facts are counted

    def __init__(self, session: Session) -> None:
        super().__init__(session, StatementListing(session, Fact), FactForm)

    def empty_hint(self) -> str:
        if any(self.session.document.cases()):
            return "The facts of this base are in its cases. Choose one in Consult (F7)."
        return "No facts yet.\n\nAdd one with + Fact, such as bird(Tweety)."
