"""The Facts and Rules panels, which differ only in what they list."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QTableView, QToolButton

from kbedit.gui.app.session import Session
from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.forms.rule_form import RuleForm
from kbedit.gui.forms.statement_form import StatementForm
from kbedit.gui.forms.statement_text import NOUNS
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.panels.statements.listing import (
    FAILURE,
    SUCCESS,
    WORDING,
    StatementListing,
)
from kbedit.gui.panels.statements.tally import TallyDelegate
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.listing_panel import ListingPanel
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.range_bar import NARROW_BAR, WIDE_BAR
from kbedit.language.document.document import Entry
from kbedit.workspace import commands


class StatementsPanel(ListingPanel[Entry]):
    listing: StatementListing
    room_for_tally = 46  # in digits

    def __init__(self, session: Session, form: type[StatementForm]) -> None:
        self._form = form
        self._noun = NOUNS[form.kind]
        super().__init__(session, StatementListing(session, form.kind), f"{self._noun}s")
        self.error = plain_label(role="error")
        self.error.setWordWrap(True)
        self.error.hide()
        self.column.addWidget(self.error)
        table, trigger = self.table, QTableView.EditTrigger
        table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        table.setEditTriggers(trigger.DoubleClicked | trigger.EditKeyPressed)
        table.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for column in (SUCCESS, FAILURE):
            table.setItemDelegateForColumn(column, TallyDelegate(self, column == SUCCESS))
        table.itemDelegate().closeEditor.connect(self.error.hide)
        table.clicked.connect(self._press_button)
        table.doubleClicked.connect(self._press_button)
        self._row_actions: list[QAction] = []
        self._add_actions()
        self.listing.refused.connect(self._refuse)
        self.listing.standings_arrived.connect(table.viewport().update)
        table.selectionModel().selectionChanged.connect(self._enable_actions)
        self.listing.settled.connect(self._enable_actions)
        session.statement_chosen.connect(self.show_choice)
        self.listing.rebuild()

    def chosen(self) -> Entry | None:
        return self.session.chosen_entry

    def choose(self, item: Entry) -> None:
        self.session.choose_entry(item)

    def column_widths(self, room: float) -> list[float | None]:
        name, trials, tally = (
            18 * (room > 100),
            12 * (room > 112),
            5.2 * (room > self.room_for_tally),
        )
        self.listing.names_above = not name
        return [3, name, None, trials, WIDE_BAR if room > 85 else NARROW_BAR, tally, tally]

    def selected(self) -> list[Entry]:
        selection = self.table.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.listing.item(row) for row in sorted(rows)]

    def _add_actions(self) -> None:
        noun, action = self._noun, partial(local_action, self.table)
        self.add_button = self._button(action(f"Add {noun}…", self._add, icon="add"))
        edit = action(f"Edit {noun}…", self._edit, "Return", "Enter", icon="edit")
        action("Edit in place", self._edit_cell, "F2")
        action("Switch on or off", self._switch, "Space")
        action("Log a success", partial(self._log, True), "+", "=", icon="tally evidence_for")
        action("Log a failure", partial(self._log, False), "-", icon="tally evidence_against")
        action("Show in the text", self._reveal, "Ctrl+Return", icon="source")
        delete = action("Delete", self._delete, "Del", "Backspace", icon="delete")
        self.edit_button, self.delete_button = self._button(edit), self._button(delete)
        self._row_actions = self.table.actions()[1:]
        for each in self._row_actions:  # a cell's editor needs these keys for itself
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def _button(self, action: QAction) -> QToolButton:
        self.controls.addWidget(button := button_for(action))
        return button

    def _enable_actions(self) -> None:
        for action in self._row_actions:
            action.setEnabled(self.table.selectionModel().hasSelection())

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

    def _log(self, success: bool, entry: Entry | None = None) -> None:
        entry = entry or self.selected()[0]
        if entry.enabled:
            log_trial(self, self.session, entry, success)

    def _press_button(self, index: QModelIndex) -> None:
        if index.isValid() and index.column() in (SUCCESS, FAILURE):
            self._log(index.column() == SUCCESS, self.listing.item(index.row()))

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
    def __init__(self, session: Session) -> None:
        super().__init__(session, RuleForm)

    def empty_hint(self) -> str:
        return (
            "No rules yet.\n\nStart with + Fact, such as bird(Tweety).\n"
            "Then + Rule, such as bird(?x) -> flies(?x)."
        )


class FactsPanel(StatementsPanel):
    room_for_tally = 70  # few facts are counted

    def __init__(self, session: Session) -> None:
        super().__init__(session, FactForm)

    def empty_hint(self) -> str:
        if any(self.session.document.cases()):
            return "The facts of this base are in its cases. Choose one in Consult (F7)."
        return "No facts yet.\n\nAdd one with + Fact, such as bird(Tweety)."
