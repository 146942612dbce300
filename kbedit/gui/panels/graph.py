"""The Support graph panel: the chosen conclusion's supports, or the whole base."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QVBoxLayout, QWidget

from kbedit.explain.graphs.base_graph import base_graph
from kbedit.explain.graphs.diagram import Diagram, Node
from kbedit.explain.support_graph import Unfolding, support_graphs
from kbedit.gui.app.session import Session
from kbedit.gui.graph.legend import LegendStrip
from kbedit.gui.graph.picture import arranging
from kbedit.gui.graph.saving import ask_and_export
from kbedit.gui.graph.view import MOST_NODES_TURNED, TOO_SMALL, GraphView
from kbedit.gui.widgets.goal_panel import GoalPanel
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import set_icon
from kbedit.language.syntax.terms import Atom

_ROOMS = (1, 8, 12, 17, 24, 33, 45)  # in nodes; the graph opens at the largest that is legible
_LEGIBLE = 0.72  # of the panel's own type size
_MILLISECONDS_AFTER_RESIZE = 150


class GraphPanel(GoalPanel):
    """For a projector, give it a large font and hide its `toolbar`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._unfolding = Unfolding()
        self._trail: list[Atom] = []  # the conclusions chosen so far, for Back
        self._fitted_to = QSize()
        self.view = GraphView()
        self.legend = LegendStrip()
        self.note = plain_label(role="warning")
        self.note.setWordWrap(True)
        self.title = ShrinkingLabel("heading")
        self.toolbar = self._make_toolbar()
        self.column.addWidget(self.toolbar)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self.note, self.view, self.legend):
            column.addWidget(widget, widget is self.view)
        content.setFocusProxy(self.view)
        self.set_content(content)

        self._resized = QTimer(self, singleShot=True, interval=_MILLISECONDS_AFTER_RESIZE)
        self._resized.timeout.connect(self.invalidate)
        self.view.picked.connect(self._pick)
        self.view.opened.connect(self._open)
        self.view.toggled.connect(self._toggle)
        self.view.menu_wanted.connect(self._show_menu)
        session.document_replaced.connect(self._trail.clear)
        self.goal_changed()

    def _make_toolbar(self) -> QToolBar:
        toolbar = QToolBar()
        toolbar.setIconSize(QSize(16, 16))

        def add(text: str, icon: str, slot: Callable[[], object], tip: str) -> QAction:
            action = toolbar.addAction(text, slot)
            action.setToolTip(tip)
            if icon:
                set_icon(action, icon)
            toolbar.widgetForAction(action).setFocusPolicy(Qt.FocusPolicy.TabFocus)
            return action

        self.back = add("Back", "previous", self._go_back, "Previous conclusion (Backspace)")
        self.back.setShortcut(Qt.Key.Key_Backspace)
        self.back.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.view.addAction(self.back)
        toolbar.addWidget(self.title)
        self.title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.title.setMinimumWidth(1)
        self.whole = add("Whole base", "", self.invalidate, "Show every predicate and rule")
        self.whole.setCheckable(True)
        add("Zoom out", "zoom_out", self.view.zoom_out, "Zoom out (−)")
        add("Zoom in", "zoom_in", self.view.zoom_in, "Zoom in (+)")
        add("Fit", "fit", self.view.fit, "Fit the graph to the panel (F)")
        self.save = add("Export", "export", self.export, "Export as SVG, PNG, PDF or DOT")
        return toolbar

    def goal_changed(self) -> None:
        atom = self.session.chosen_atom
        if atom is not None and self._trail[-1:] != [atom]:
            self._trail.append(atom)
        self._unfolding = Unfolding()
        self.whole.setChecked(False)
        self.invalidate()

    def refresh(self) -> None:
        goal = self.goal
        self.back.setEnabled(len(self._trail) > 1)
        self.whole.setEnabled(goal is not None)
        if goal is None or self.whole.isChecked():
            self.query(partial(base_graph, near=self.session.chosen_atom), self._show)
        else:
            is_users = bool(self._unfolding.chosen or self._unfolding.pages)
            rooms = [self._unfolding.room] if is_users else _ROOMS
            tries = [self._unfolding._replace(room=room) for room in rooms]
            draw = partial(support_graphs, goal=goal, unfoldings=tries, asked=self.asked)
            self.query(draw, partial(self._show_largest_legible, tries))

    def export(self) -> None:
        picture = self.view.picture
        if self.save.isEnabled() and picture.nodes:
            beside = self.session.path or Path("graph")
            if path := ask_and_export(self, picture, beside.with_suffix(".svg")):
                self.session.announced.emit(f"Exported {path.name}")

    def _show(self, diagram: Diagram) -> None:
        if len(diagram.graph) <= MOST_NODES_TURNED:
            self._draw(diagram)
        else:  # the worker lays it out, and the view then finds that done
            arrange = arranging(diagram, self.view.reads_downward(diagram))
            self.query(lambda reasoner: arrange(reasoner.progress), lambda _: self._draw(diagram))

    def _draw(self, diagram: Diagram) -> None:
        is_empty = not diagram.graph
        self.show_hint("Facts and rules are drawn here, once there are some." if is_empty else None)
        self.save.setEnabled(not is_empty)
        self.title.setText(diagram.title)
        self.view.show_diagram(diagram, self.session.settings.tag)
        is_map = self.view.legibility(diagram, self.view.picture.downward) < TOO_SMALL
        notes = diagram.notes + ["Click or scroll to zoom in."] * is_map
        self.note.setText(" ".join(notes))
        self.note.setVisible(bool(notes))
        self.legend.describe(self.view.picture, 0.95 * self.view.natural_zoom)

    def _show_largest_legible(self, tries: list[Unfolding], diagrams: list[Diagram]) -> None:
        def is_legible(diagram: Diagram) -> bool:
            return any(self.view.legibility(diagram, way) >= _LEGIBLE for way in (False, True))

        kept = tries.index(self._unfolding) if self._unfolding in tries else None
        is_unchanged = kept is not None and list(diagrams[kept].graph) == list(
            self.view.picture.nodes
        )
        if kept is not None and (
            not self.view.fits or (is_unchanged and self.size() == self._fitted_to)
        ):
            chosen = kept
        else:
            chosen = len(list(takewhile(is_legible, diagrams[1:])))
        self._fitted_to = self.size()
        self._unfolding = tries[chosen]
        self._show(diagrams[chosen])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resized.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.view.setFont(self.font())  # a style sheet stops fonts being inherited
            self.invalidate()

    def _pick(self, node: Node) -> None:
        if node.statement is not None:
            self.session.choose_statement(node.statement)

    def _toggle(self, node: Node) -> None:
        self._unfolding = self._unfolding.toggled(node)
        self.invalidate()

    def _open(self, node: Node) -> None:
        if node.kind == "group" and node.is_open is not None:
            self._toggle(node)
        elif node.statement is not None:
            self.reveal(node.statement)
        elif node.atom is not None:
            self._explain(node.atom)

    def _explain(self, atom: Atom) -> None:
        if atom != self.session.chosen_atom:
            self.session.choose_atom(atom)
        elif self.whole.isChecked():
            self.whole.trigger()

    def _go_back(self) -> None:
        self._trail.pop()
        self._explain(self._trail[-1])

    def _show_menu(self, node: Node | None, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if node and node.is_open is not None:
            menu.addAction("Collapse" if node.is_open else "Expand", partial(self._toggle, node))
        if node and node.atom is not None and node.kind != "group":
            menu.addAction("Explain This", partial(self._explain, node.atom))
        if node and node.statement is not None and self.session.document.find(node.statement):
            menu.addAction("Go to Source", partial(self.reveal, node.statement))
            if node.kind != "group":
                menu.addAction("Switch Off", partial(self.switch, node.statement, False))
        menu.addSeparator()
        menu.addAction("Fit", self.view.fit)
        menu.addAction("Export…", self.export)
        menu.popup(place)
