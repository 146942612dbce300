"""The document as text, with the commands of a code editor."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMenu, QToolTip

from kbedit.explain.wording import counted
from kbedit.gui.app.live_vocabulary import LiveVocabulary
from kbedit.gui.app.preferences import preferences
from kbedit.gui.app.session import Session
from kbedit.gui.text.completion import Completion
from kbedit.gui.text.file_tabs import FileTabs
from kbedit.gui.text.find_bar import FindBar
from kbedit.gui.text.hover import atom_at, question_at
from kbedit.gui.text.rename_dialog import RenameDialog
from kbedit.gui.text.view import TextView, place_of
from kbedit.gui.text.whole_text import edit_everywhere, read_everything
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import Panel, plain_label, plain_tooltip
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language import edits
from kbedit.language.document.document import Entry
from kbedit.language.document.renaming import Symbol, definitions, symbol_at
from kbedit.language.entries.index import Role
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.lines import span_in_line
from kbedit.language.syntax.statements import Case, Fact, Rule
from kbedit.workspace import commands


class TextPanel(Panel):
    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = view = TextView(session)
        self._words = LiveVocabulary(session, self).words
        self.completion = Completion(view, self._words)
        self.find_bar = FindBar(session, view)
        self.tabs = FileTabs(session, view)
        self.message, self.position = ShrinkingLabel(), plain_label(role="muted")
        act = partial(local_action, view)
        self.fix = act("Fix…", self.offer_fixes, "Alt+Return", "Alt+Enter")
        self._commands = [
            act("Go to definition", self.go_to_definition),
            act("Explain this belief", self._explain, "Ctrl+Return", icon="graph"),
            act("Rename everywhere…", self.rename, "F2", icon="edit"),
            act("Switch on or off", self._switch, "Ctrl+/"),
            act("Complete the word", self.completion.offer, "Ctrl+Space"),
            wrap := act("Wrap long lines", self.toggle_wrapping),
        ]
        act("Next file", partial(self._turn, 1), "Ctrl+PgDown")
        act("Previous file", partial(self._turn, -1), "Ctrl+PgUp")
        self._wrap = wrap
        wrap.setCheckable(True)
        self._set_wrapping(bool(preferences().value("wrap", True, type=bool)))
        self._fix_button = button_for(self.fix)
        self.column.addWidget(self.tabs)
        self.column.addWidget(self.find_bar)
        self.set_content(view)
        bottom = QHBoxLayout()
        bottom.addWidget(self.message, 1)
        bottom.addWidget(self._fix_button)
        bottom.addWidget(self.position)
        self._fix_button.ensurePolished()
        self.position.setMinimumHeight(self._fix_button.sizeHint().height())
        self.column.addLayout(bottom)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._show_menu)
        view.viewport().installEventFilter(self)
        view.cursorPositionChanged.connect(self._cursor_moved)
        view.diagnostics.changed.connect(self.invalidate)
        view.mirror.loaded.connect(self.invalidate)
        session.entry_revealed.connect(self._reveal)
        session.statement_chosen.connect(self._follow_choice)
        self._followed: Entry | None = None

    def refresh(self) -> None:
        line, column = self.view.place
        found = sorted(self.view.diagnostics.on_shown_line(line), key=lambda d: d.severity)
        self.position.setText(f"Ln {line:,}, col {column}")
        loading = "Loading the text…" if self.view.mirror.is_loading else ""
        self.message.setText("\n".join(diagnostic.cause for diagnostic in found) or loading)
        self._fix_button.setVisible(any(diagnostic.fixes for diagnostic in found))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_choice()

    def restyle(self) -> None:
        self.view.restyle()

    def start_finding(self) -> None:
        self.find_bar.open(replacing=False)

    def start_replacing(self) -> None:
        self.find_bar.open(replacing=True)

    def find_next(self) -> None:
        self.find_bar.find_next()

    def find_previous(self) -> None:
        self.find_bar.find_previous()

    def toggle_wrapping(self) -> None:
        wrapped = self.view.lineWrapMode() == TextView.LineWrapMode.NoWrap
        preferences().setValue("wrap", wrapped)
        self._set_wrapping(wrapped)

    def go_to_definition(self) -> None:
        """Each use goes on to the next statement that states or concludes the name.

        On an `include` line it goes to that file.
        """
        entry = self._entry()
        if included := entry and self.session.files.inclusion.targets.get(entry):
            self.session.show_file(included)
        elif symbol := self._symbol():
            search = partial(definitions, kind=symbol.kind, name=symbol.name)
            read_everything(self.session, search, partial(self._go_to_next, symbol))

    def _go_to_next(self, symbol: Symbol, found: list[Entry]) -> None:
        document = self.session.document
        if not found:
            self.session.announced.emit(f"Nothing states or concludes {symbol.name}.")
            return
        here = self._entry()
        rank = (found.index(here) + 1) % len(found) if here and here in found else 0
        entry = found[rank]
        # In a rule the conclusion comes after any premise of the same name.
        token = [t for kind, t in entry.mentions() if (kind, t.value) == symbol][-1]
        own_line, column, _ = span_in_line(entry.text, token.start, token.end)
        self.view.reveal(document.line_of(entry) + own_line - 1, column)
        self.session.announced.emit(f"Definition {rank + 1} of {len(found):,} for {symbol.name}")

    def rename(self) -> None:
        if symbol := self._symbol():
            RenameDialog(self, self.session, symbol, self._words).open()

    def draft_declarations(self) -> None:
        before = set(self._declarations())

        def show(refusal: str | None) -> None:
            if refusal:
                self.session.announced.emit(f"Not done: {refusal}")
            elif drafts := [entry for entry in self._declarations() if entry not in before]:
                self.session.reveal(drafts[0])
                said = f"Drafted {counted(len(drafts), 'declaration')}"
                self.session.announced.emit(f"{said}. Reword them, and add values and limits.")

        edit_everywhere(self.session, commands.draft_declarations, show)

    def _declarations(self) -> list[Entry]:
        return self.session.document.linked(Role.KIND, Declaration.__name__)

    def offer_fixes(self) -> None:
        menu = self._menu_of_fixes()
        if menu.isEmpty():
            menu.addAction("No fix for this line").setEnabled(False)
        menu.popup(self.view.viewport().mapToGlobal(self.view.cursorRect().bottomLeft()))
        menu.setActiveAction(menu.actions()[0])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self._hover(event.pos(), event.globalPos())
            return True
        if (
            isinstance(event, QMouseEvent)
            and event.type() == QEvent.Type.MouseButtonRelease
            and event.button() == Qt.MouseButton.LeftButton
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        ):
            self.go_to_definition()
        return False

    def _turn(self, by: int) -> None:
        self.tabs.turn_to(self.tabs.currentIndex() + by)

    def _entry(self) -> Entry | None:
        """The one that the cursor is in."""
        document, line = self.session.shown.document, self.view.place[0]
        return document.entry_at(line) if line <= document.line_count else None

    def _symbol(self) -> Symbol | None:
        symbol = symbol_at(self.session.shown.document, *self.view.place)
        if symbol is None:
            self.session.announced.emit("Put the cursor on a predicate, individual or rule name.")
        return symbol

    def _cursor_moved(self) -> None:
        """Trials and the tables follow the cursor to a rule, or to a fact that has a strength."""
        self.invalidate()
        if self.view.hasFocus() and self.view.mirror.is_in_step and (entry := self._entry()):
            statement = entry.statement
            if isinstance(statement, Rule) or (
                isinstance(statement, Fact) and not statement.strength.is_certain
            ):
                self.session.choose_entry(entry)

    def _follow_choice(self) -> None:
        """The cursor goes to what another panel has chosen, once, and never while it is in use."""
        session, entry = self.session, self.session.chosen_entry
        if not self.isVisible() or entry is self._followed:
            return
        self._followed = entry
        is_in_use = self.isAncestorOf(QApplication.focusWidget() or self.window())
        if entry and entry in session.document and not is_in_use and entry is not self._entry():
            self.view.show_place(session.document.line_of(entry))

    def _reveal(self, entry: Entry, place: tuple[int, int] | None) -> None:
        first = self.session.document.line_of(entry)
        lines = range(first, first + entry.line_count)
        on_line = self.view.diagnostics.on_line
        problems = ((line, found.column) for line in lines for found in on_line(line))
        self.view.reveal(*(place or next(problems, (first, 1))))

    def _explain(self) -> None:
        atom = atom_at(self.session.shown.document, *self.view.place)
        if atom is None or atom.variables():
            self.session.announced.emit("Put the cursor on an atom that has no variables.")
        elif (entry := self._entry()) and isinstance(entry.statement, Case):
            self.session.explain(atom, entry)
        else:
            self.session.choose_atom(atom)

    def _switch(self) -> None:
        document, cursor = self.session.shown.document, self.view.textCursor()
        ends = cursor.selectionStart(), cursor.selectionEnd() - cursor.hasSelection()
        first, last = (self.view.document().findBlock(end).blockNumber() + 1 for end in ends)
        lines = range(first, min(last, document.line_count) + 1)
        entries = [e for e in dict.fromkeys(map(document.entry_at, lines)) if e.statement]
        on = not all(entry.enabled for entry in entries)
        what = entries[0].statement if len(entries) == 1 else f"{len(entries):,} statements"
        label, step = f"Switch {'on' if on else 'off'} {what}", object()
        for entry in entries:
            self.session.edit(edits.switch(document, entry, on), label, step, self.session.shown)

    def _set_wrapping(self, wrapped: bool) -> None:
        mode = TextView.LineWrapMode
        self.view.setLineWrapMode(mode.WidgetWidth if wrapped else mode.NoWrap)
        self._wrap.setChecked(wrapped)

    def _menu_of_fixes(self) -> QMenu:
        menu, live = QMenu(self), self.view.diagnostics
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for diagnostic in live.on_shown_line(self.view.place[0]):
            for fix in diagnostic.fixes:
                menu.addAction(fix.title.replace("&", "&&"), partial(live.apply, diagnostic, fix))
        return menu

    def _show_menu(self, point: QPoint) -> None:
        view = self.view
        if not view.textCursor().hasSelection():
            view.setTextCursor(view.cursorForPosition(point))
        menu = self._menu_of_fixes()
        menu.addSeparator()
        for text, command in (("Cut", view.cut), ("Copy", view.copy)):
            menu.addAction(text, command).setEnabled(view.textCursor().hasSelection())
        menu.addAction("Paste", view.paste).setEnabled(view.canPaste())
        menu.addSeparator()
        menu.addActions(self._commands)
        menu.popup(view.viewport().mapToGlobal(point))

    def _hover(self, point: QPoint, on_screen: QPoint) -> None:
        view = self.view
        cursor = view.cursorForPosition(point)
        reach = view.fontMetrics().height()
        self.session.forget(self)
        if not view.cursorRect(cursor).adjusted(-reach, 0, reach, 0).contains(point):
            QToolTip.hideText()
            return
        line, column = place_of(cursor)
        causes = [
            f"{found.severity.capitalize()}: {found.cause}"
            for found in view.diagnostics.on_shown_line(line)
            if found.column - 1 <= column <= found.end_column
        ]

        def show(*beliefs: str) -> None:
            text = "\n".join([*causes, *beliefs])
            QToolTip.showText(on_screen, text and plain_tooltip(text), view)

        line += self.session.files.lines_before(self.session.shown)
        if causes or not (question := question_at(self.session.document, line, column)):
            show()
        else:
            self.session.query(self, question, show)
