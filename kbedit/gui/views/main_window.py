"""The window: one session, its files and menus, and the page that is showing."""

from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from kbedit.gui.app.preferences import preferences
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.session import Session
from kbedit.gui.views.clash_banner import ClashBanner
from kbedit.gui.views.dispute_banner import DisputeBanner
from kbedit.gui.views.file_commands import FileCommands
from kbedit.gui.views.menus import Menus
from kbedit.gui.views.opening import first_conclusion, has_fact_to_try, has_only_rules
from kbedit.gui.views.pages import Pages
from kbedit.gui.views.start_page import StartPage
from kbedit.gui.views.status_bar import StatusBar
from kbedit.gui.views.toolbar import Toolbar
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.panel import Panel
from kbedit.gui.widgets.settings_bar import SettingsBar
from kbedit.language.document.document import Edit
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.terms import Atom
from kbedit.workspace.cases import kept_cases, opened


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.files = FileCommands(self.session, self)
        self.start_page = StartPage(self.files)
        self.pages = Pages(self.session, self.start_page)
        self.desk = self.pages.desk
        self.settings_bar = SettingsBar(self.session)
        self.status_bar = StatusBar(self.session)
        self.preview_banner = Banner()
        self.stale_banner = Banner()
        self.clash_banner = ClashBanner(self.session)
        self.dispute_banner = DisputeBanner(self.session)
        self.menus = Menus(self, self.session, self.files, self.pages)
        self.toolbar = Toolbar(self.menus.named, self.settings_bar)
        self._is_unchecked = False
        self._is_guiding = False  # in a base begun with no belief, until the user chooses one
        self._suggested: Atom | None = None
        self._set_aside: Atom | None = None
        self._lay_out()
        self.session.document_replaced.connect(self._show_new_base)
        self.session.document_edited.connect(self._offer_model)
        self.session.diagnostics_changed.connect(self._look_at_errors)
        self.session.history_changed.connect(self._show_title)
        self.session.beliefs_changed.connect(self._look_at_new_base)
        self.session.case_changed.connect(self._show_banners)
        self.session.stale_changed.connect(self._show_banners)
        self.desk.view_changed.connect(self._show_banners)
        self.desk.view_changed.connect(self._follow_view)
        self.menus.settings_wanted.connect(self.toolbar.go_to_settings)
        self.pages.turned.connect(self._follow_page)

    def show_panel(self, key: str) -> Panel:
        return self.pages.show_panel(key)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        event.acceptProposedAction()
        self.files.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        preferences().setValue("geometry", self.saveGeometry())
        self.desk.remember_layout()
        self.files.close()
        self.session.close()

    def _lay_out(self) -> None:
        self.setCentralWidget(centre := QWidget())
        self._column = column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.toolbar)
        column.addWidget(self.files.recovery_banner)
        column.addWidget(self.files.disk_banner)
        column.addWidget(self.files.sharing_banner)
        column.addWidget(self.pages, 1)
        # Below, since a click brings them up and the panels must not move under the pointer.
        column.addWidget(self.preview_banner)
        column.addWidget(self.stale_banner)
        self.desk.add_below(self.clash_banner)
        self.desk.add_below(self.dispute_banner)
        self.setStatusBar(self.status_bar)
        self.setAcceptDrops(True)
        self.setWindowTitle("kbedit")
        self._follow_page()
        geometry = preferences().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(room.width(), 1500), min(room.height() - 30, 900))

    def _follow_page(self) -> None:
        self.toolbar.setVisible(self.pages.is_editing)
        self.status_bar.setVisible(self.pages.is_editing)
        self.menus.enable_document_actions(self.pages.is_editing)
        self._show_banners()
        # Or the new page would first be drawn for less room than it gets.
        for layout in filter(None, (self.layout(), self._column)):
            layout.activate()

    def _follow_view(self) -> None:
        self.toolbar.show_view(self.desk.view)
        self._column.activate()
        self._set_choice_aside()

    def _set_choice_aside(self) -> None:
        """What was chosen in the base has no bearing on a consultation yet to begin."""
        session = self.session
        if self.desk.view != "consult":
            session.choose_atom(session.chosen_atom or self._set_aside)
            self._set_aside = None
        elif session.chosen_atom and not session.case:
            self._set_aside = session.chosen_atom
            session.choose_atom(None)

    def _show_new_base(self) -> None:
        self._set_aside = None
        self.desk.offer("model", False)
        self.pages.show_view(self.desk.view if len(self.session.document) else "edit")
        self._show_title()
        self._is_unchecked = self._is_guiding = True

    def _look_at_errors(self) -> None:
        """A base that opens with errors concludes less than its author meant, so say why."""
        session = self.session
        if self._is_unchecked and not session.history.steps:
            if not errors_among(session.diagnostics):
                return
            self.desk.bring_forward("problems")
        self._is_unchecked = False

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.files.name}[*] — kbedit")
        self.setWindowModified(self.session.modified)

    def _show_banners(self) -> None:
        session = self.session
        is_named_above = self.desk.in_sight("consult") and bool(
            session.case and (session.case.kept or session.case.is_consulted)
        )
        if session.case and self.pages.is_editing and not is_named_above:
            self.preview_banner.offer(session.case.title, {"Leave": session.close_case})
        else:
            self.preview_banner.hide()
        if session.halted:
            text = "Reasoning was stopped, so the numbers shown are out of date."
            self.stale_banner.offer(text, {"Recompute": session.recompute})
        else:
            self.stale_banner.hide()

    def _look_at_new_base(self, revision: Revision) -> None:
        if revision.cause == "load":
            self._open_case()
        elif (
            self._is_guiding
            and self.session.beliefs
            and not self.session.case
            and self.desk.view != "consult"
        ):
            self.session.query(self, first_conclusion, self._suggest)

    def _open_case(self) -> None:
        """A base with kept cases opens on the first, so that no panel starts empty."""
        session = self.session
        kept = kept_cases(entry.statement for entry in session.document.cases() if entry.statement)
        if kept and not (session.case or session.unkept or session.history.steps):
            session.open_case(opened(next(iter(kept.values()))))
        session.query(
            self,
            lambda reasoner: (first_conclusion(reasoner), reasoner.model is not None),
            lambda found: self._look_at(*found),
        )

    def _suggest(self, atom: Atom | None) -> None:
        """So that Why puts a newcomer's first conclusions into words without being asked."""
        self._is_guiding = self.session.chosen_atom in (None, self._suggested)
        if self._is_guiding:
            self._suggested = atom
            self.session.choose_atom(atom)

    def _look_at(self, atom: Atom | None, has_model: bool) -> None:
        self._is_guiding, self._suggested = atom is None, None
        if has_model:
            self.desk.offer("model")
        if self.session.chosen_atom is None:
            self.session.choose_atom(atom)
            self._set_choice_aside()
            if self.desk.view == "edit" and (has_model or not self.desk.in_sight("grid")):
                self.desk.bring_forward("model" if has_model else "graph")
            if self.desk.in_sight("rules") and has_fact_to_try(self.session.document):
                self.desk.bring_forward("facts")
            elif self.desk.in_sight("facts") and has_only_rules(self.session.document):
                self.desk.bring_forward("rules")

    def _offer_model(self, edit: Edit) -> None:
        if any(isinstance(added, VariableDeclaration) for added in edit.added_statements):
            self.desk.offer("model")
