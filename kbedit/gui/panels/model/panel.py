"""The Model panel: the network with its posteriors, and beside it a table or a question."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QStackedWidget, QToolBar

from kbedit.bayes import editing
from kbedit.bayes.errors import ModelError
from kbedit.bayes.model import Model
from kbedit.formats.bif_export import network_to_bif
from kbedit.gui.app.session import Session
from kbedit.gui.graph.saving import write
from kbedit.gui.panels.model.forms import VariableChooser, VariableDialog, message_label, say
from kbedit.gui.panels.model.network_view import NetworkView
from kbedit.gui.panels.model.question_panes import IndependencePane, QueryPane
from kbedit.gui.panels.model.snapshot import Snapshot, take_snapshot
from kbedit.gui.panels.model.table_pane import TablePane
from kbedit.gui.widgets.buttons import local_action
from kbedit.gui.widgets.messages import show_error
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.reasoning.reasoner import Reasoner

_NO_MODEL = (
    "There is no probability model yet. Press + to add a variable, "
    "or open a BIF, XMLBIF or XDSL network."
)
_HOW_TO = "Click a value to observe it, and again to take that back."
_LONGEST_PROBLEM = 200
_NARROWEST_NETWORK = 240


class ModelPanel(QueryPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._snapshot: Snapshot | None = None
        self._just_added: str | None = None
        self.view = NetworkView()
        self.chooser = VariableChooser("Go to variable")
        self.table, self.query_pane = TablePane(session), QueryPane(session)
        self.independence = IndependencePane(session)
        self._panes = QStackedWidget()
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self.view)
        self._splitter.addWidget(self._panes)
        self._splitter.setFocusProxy(self.view)
        self._panes.hide()
        self.problem, self._how_to = message_label("error"), message_label("muted")
        self.tools: dict[str, QAction] = {}
        self.toolbar = QToolBar(iconSize=QSize(16, 16))
        self._fill_toolbar()
        self.column.addWidget(self.toolbar)
        self.set_content(self._splitter)
        self.column.addWidget(self.problem)
        self.column.addWidget(self._how_to)

        self.chooser.textActivated.connect(self.view.go_to)
        self.view.chosen.connect(self._show_pane)
        self.view.opened.connect(partial(self._open, "Table"))
        self.view.toggled.connect(self._toggle)
        self.view.cleared.connect(self._clear)
        session.document_replaced.connect(self._start_afresh)

    def refresh(self) -> None:
        self.query(_snapshot_of, self._show)

    def add_variable(self) -> None:
        dialog = VariableDialog(self, self.session)
        dialog.accepted.connect(lambda: setattr(self, "_just_added", dialog.name.text().strip()))
        dialog.open()

    def export_bif(self) -> None:
        def as_bif(reasoner: Reasoner) -> str:
            model = reasoner.model or Model([])
            if len(model.network.variables) < len(model.declared):
                raise ModelError("the model has errors, which would leave variables out")
            return network_to_bif(model.network)

        self.session.query((self, "export"), as_bif, self._choose_export_file, self._not_exported)

    def _fill_toolbar(self) -> None:
        def add(text: str, icon: str, slot: Callable[[], object], tip: str) -> QAction:
            action = self.tools[text] = local_action(self, text, slot, icon=icon)
            action.setToolTip(tip)
            self.toolbar.addAction(action)
            self.toolbar.widgetForAction(action).setFocusPolicy(Qt.FocusPolicy.TabFocus)
            return action

        add("Add variable", "add", self.add_variable, "Add a variable")
        self.chooser.setToolTip("Go to a variable")
        self.chooser.setMaximumWidth(260)
        self.toolbar.addWidget(self.chooser)
        group = QActionGroup(self)
        group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for title, pane, tip in (
            ("Table", self.table, "Edit the chosen variable's table and parents (Enter)"),
            ("Query", self.query_pane, "Ask for a probability, with the working"),
            ("Independence", self.independence, "Test two variables for independence"),
        ):
            self._panes.addWidget(pane)
            action = group.addAction(add(title, "", partial(self._switch_pane, title), tip))
            action.setCheckable(True)
            action.setData(pane)
        self.toolbar.addSeparator()
        add("Clear observations", "refresh", self._clear, "Take back every observation")
        add("Zoom out", "zoom_out", self.view.zoom_out, "Zoom out (−)")
        add("Zoom in", "zoom_in", self.view.zoom_in, "Zoom in (+)")
        add("Fit", "fit", self.view.fit, "Fit the network to the panel (F)")
        add("Export", "export", self.export_bif, "Export the network as BIF")

    def _start_afresh(self) -> None:
        self.view.start_afresh()
        self.query_pane.query.clear()
        self._show(None)

    def _show(self, snapshot: Snapshot | None) -> None:
        problems = snapshot.problems if snapshot else []
        more = f" (and {len(problems) - 1} more: see Problems)" if problems[1:] else ""
        say(self.problem, f"Error: {problems[0][:_LONGEST_PROBLEM]}{more}" if problems else "")
        self._snapshot = snapshot = snapshot if snapshot and snapshot.sizes else None
        self.show_hint(None if snapshot else _NO_MODEL)
        self._show_how_to()
        self.chooser.offer(snapshot.sizes if snapshot else ())
        self.chooser.setEnabled(snapshot is not None)
        for title, tool in self.tools.items():
            tool.setEnabled(snapshot is not None or title == "Add variable")
        if snapshot is None:
            return
        self.view.show_snapshot(snapshot)
        if self._just_added in self.view.cards:
            self.view.go_to(self._just_added)
            self._just_added = None
            self._open("Table")
        self._show_pane()

    def _open(self, title: str) -> None:
        self.tools[title].setChecked(True)
        self._switch_pane(title)

    def _switch_pane(self, title: str) -> None:
        action = self.tools[title]
        self._panes.setCurrentWidget(action.data())
        self._panes.setVisible(action.isChecked())
        self._share_room()
        self._show_pane()
        (action.data() if action.isChecked() else self.view).setFocus()

    def _share_room(self) -> None:
        """The lines of a query's working are long, so in a narrow panel they get all of it."""
        is_query, width = self.tools["Query"].isChecked(), self.width() - 12
        wanted = self.fontMetrics().averageCharWidth() * (92 if is_query else 64)
        self.view.setVisible(not is_query or width >= wanted + _NARROWEST_NETWORK)
        room = wanted if is_query else min(wanted, width // 2)
        self._splitter.setSizes([width - room, room])
        self._show_how_to()

    def _show_how_to(self) -> None:
        can_click = self._snapshot and not self._snapshot.problems and not self.view.isHidden()
        say(self._how_to, _HOW_TO if can_click else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_room()

    def _show_pane(self) -> None:
        if self._snapshot is None or self.view.current is None:
            return
        self.chooser.setCurrentText(self.view.current)
        for pane in (self.table, self.query_pane, self.independence):
            if pane.isVisibleTo(self._splitter):
                pane.show_variable(self._snapshot.network, self.view.current)

    def _toggle(self, name: str, row: int) -> None:
        values = self.view.cards[name].values
        edit = editing.toggle_observation(self.session.document, name, values, values[row])
        label = f"Observe {name} = {values[row]}" if edit.added_statements else f"Unobserve {name}"
        self.session.edit(edit, label)

    def _clear(self, name: str | None = None) -> None:
        edit = editing.clear_observations(self.session.document, name)
        self.session.edit(edit, f"Unobserve {name}" if name else "Clear observations")

    def _choose_export_file(self, text: str) -> None:
        beside = (self.session.path or Path("model")).with_suffix(".bif")
        dialog = QFileDialog(self, "Export model", str(beside.parent), "BIF network (*.bif)")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(".bif")
        dialog.selectFile(beside.name)
        dialog.fileSelected.connect(lambda name: self._write(Path(name), text))
        dialog.open()

    def _write(self, path: Path, text: str) -> None:
        if write(self, path, text):
            self.session.announced.emit(f"Exported the variables and tables to {path.name}")

    def _not_exported(self, error: Exception) -> None:
        show_error(self, "The model was not exported.", str(error))


def _snapshot_of(reasoner: Reasoner) -> Snapshot | None:
    return None if reasoner.model is None else take_snapshot(reasoner.model, reasoner.progress)
