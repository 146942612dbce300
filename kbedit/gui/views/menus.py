"""The menus. The toolbar shows some of their actions."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from kbedit.gui.app.preferences import chosen_theme, preferences, recent_files
from kbedit.gui.app.session import Session
from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.forms.rule_form import RuleForm
from kbedit.gui.views.file_commands import FileCommands
from kbedit.gui.views.help import show_about, show_help
from kbedit.gui.views.pages import Pages
from kbedit.gui.views.registry import PANELS, VIEWS, MenuItem, PanelSpec
from kbedit.gui.views.start_page import sample_titles
from kbedit.gui.widgets.keys import shortcuts
from kbedit.gui.widgets.theme import set_icon, theme

Key = QKeySequence.StandardKey
_LONGEST_LABEL = 50


def _literally(text: str) -> str:
    """In a menu, a single & would mark the next letter as a key."""
    return text.replace("&", "&&")


class Menus(QObject):
    settings_wanted = Signal()

    def __init__(
        self, window: QMainWindow, session: Session, files: FileCommands, pages: Pages
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._files = files
        self._pages = pages
        self.named: dict[str, QAction] = {}  # by their first text, without & or …
        self._document_actions: list[QAction] = []
        self._menus = {
            name: window.menuBar().addMenu(f"&{name}")
            for name in ("File", "Edit", "Knowledge", "View", "Help")
        }
        self._fill_file(self._menus["File"])
        self._fill_edit(self._menus["Edit"])
        self._fill_knowledge(self._menus["Knowledge"])
        self._fill_view(self._menus["View"])
        self._fill_help(self._menus["Help"])
        self.enable_document_actions(False)
        self._session.history_changed.connect(self._show_history)

    def enable_document_actions(self, enabled: bool) -> None:
        """They are off while the document is out of sight, so that no key changes it unseen."""
        for action in self._document_actions:
            action.setEnabled(enabled)
        for view in VIEWS.values():
            self.named[view.title].setEnabled(not self._pages.is_starting)
        self._editing = enabled
        self._show_history()

    def _add(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[], object],
        *keys: str | Key,
        icon: str = "",
        always: bool = False,
    ) -> QAction:
        action = menu.addAction(text)
        bindings = [
            binding
            for key in keys
            for binding in (
                shortcuts(key) if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
            if not binding.isEmpty()
        ]
        action.setShortcuts([key for at, key in enumerate(bindings) if key not in bindings[:at]])
        action.triggered.connect(lambda: command())
        name = text.replace("&", "").removesuffix("…")
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{name} ({shortcut})" if shortcut else name)
        if icon:
            set_icon(action, icon)
        if not always:
            self._document_actions.append(action)
        self.named[name] = action
        return action

    def _add_panel_commands(self, name: str) -> None:
        menu = self._menus[name]
        for spec in PANELS:
            menu.addSeparator()
            for command in spec.commands:
                if command.menu == name:
                    run = partial(self._run_in_panel, spec.key, command)
                    self._add(menu, command.text, run, command.shortcut, icon=command.icon)

    def _run_in_panel(self, key: str, command: MenuItem) -> None:
        focus, panels = QApplication.focusWidget(), self._pages.desk.panels.values()
        focused = (
            each for each in panels if command.follows_focus and focus and each.isAncestorOf(focus)
        )
        able = next((each for each in focused if hasattr(each, command.method)), None)
        getattr(able or self._pages.show_panel(key), command.method)()

    def _fill_file(self, menu: QMenu) -> None:
        files = self._files
        self._add(menu, "&New", files.new, Key.New, icon="new", always=True)
        self._add(menu, "&Open…", files.choose_and_open, Key.Open, icon="open", always=True)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.samples = menu.addMenu("Open sa&mple")
        for path, title in sample_titles().items():
            self.samples.addAction(_literally(title), partial(files.open_sample, path))
        menu.addSeparator()
        self._add(menu, "&Save", files.save, Key.Save, icon="save")
        self._add(menu, "Save &As…", files.save_as, Key.SaveAs, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "Export &beliefs as CSV…", files.export_beliefs, icon="export")
        self._add(menu, "Export &trial log as CSV…", files.export_trials)
        self._add(menu, "Share as a &web page…", files.sharing_banner.choose_and_share)
        self._add_panel_commands("File")
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q", always=True)

    def _fill_edit(self, menu: QMenu) -> None:
        session = self._session
        self._add(menu, "&Undo", session.undo, Key.Undo, icon="undo")
        self._add(menu, "&Redo", session.redo, Key.Redo, "Ctrl+Y", icon="redo")
        self._add_panel_commands("Edit")

    def _fill_knowledge(self, menu: QMenu) -> None:
        window = self._window
        self._add(
            menu, "Add &fact…", lambda: FactForm(self._session, window).open(), "Ctrl+T", icon="add"
        ).setIconText("Fact")
        self._add(
            menu, "Add &rule…", lambda: RuleForm(self._session, window).open(), "Ctrl+R", icon="add"
        ).setIconText("Rule")
        self._add_panel_commands("Knowledge")
        menu.addSeparator()
        self._add(menu, "Go to the &settings", self.settings_wanted.emit, "Ctrl+,")
        self._add(menu, "Re&compute", self._session.recompute, "F9", icon="refresh")
        self._add(menu, "Ca&ncel long work", self._session.cancel, "Ctrl+.")

    def _fill_view(self, menu: QMenu) -> None:
        pages, group = self._pages, QActionGroup(self)
        for view in VIEWS.values():
            action = self._add(menu, view.title, partial(pages.show_view, view.key), view.shortcut)
            group.addAction(action).setCheckable(True)
            self._window.addAction(action)  # so that its key works while the menu bar is hidden
        for spec in (spec for spec in PANELS if not spec.places):
            self._add(menu, spec.title, partial(pages.focus_panel, spec.key), spec.shortcut)
        menu.addSeparator()
        panels = menu.addMenu("&Panels")
        for spec in (spec for spec in PANELS if _needs_an_item(spec)):
            self._add(panels, spec.title, partial(pages.focus_panel, spec.key), spec.shortcut)
        self._add(menu, "&Fill the window, or come back", pages.desk.toggle_filling, "F11")
        pages.desk.view_changed.connect(self._show_view)
        self._add_panel_commands("View")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name in ("system", "light", "dark"):
            action = self._add(themes, name.title(), partial(_choose_theme, name), always=True)
            action.setCheckable(True)
            action.setChecked(name == chosen_theme())
            group.addAction(action)
        self._add(menu, "&Reset layout", self._pages.desk.reset_layout)

    def _fill_help(self, menu: QMenu) -> None:
        reference = partial(show_help, self._window)
        self._add(menu, "&Quick reference", reference, "F1", icon="help", always=True)
        self._add(menu, "&About kbedit", partial(show_about, self._window), always=True)

    def _show_view(self) -> None:
        self.named[VIEWS[self._pages.desk.view].title].setChecked(True)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(_literally(str(path)), partial(self._files.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _show_history(self) -> None:
        history = self._session.history
        for name, step in (("Undo", history.to_undo), ("Redo", history.to_redo)):
            label = step.label if step else ""
            if len(label) > _LONGEST_LABEL:
                label = label[:_LONGEST_LABEL] + "…"
            self.named[name].setEnabled(self._editing and step is not None)
            self.named[name].setText(f"&{name}: {_literally(label)}" if step else f"&{name}")


def _needs_an_item(spec: PanelSpec) -> bool:
    """Consult and Data open on their own panels, and a command brings up those such as Review."""
    return "edit" in spec.places and not spec.widget.startswith("maintenance.")


def _choose_theme(name: str) -> None:
    preferences().setValue("theme", name)
    theme.apply(name)
