"""The Support graph panel: the chosen conclusion's supports and consequences, or the whole base."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QVBoxLayout, QWidget

from kbedit.explain.graphs.base_graph import base_graph
from kbedit.explain.graphs.base_map import MOST_RULES_DRAWN, SignMap, is_large
from kbedit.explain.graphs.diagram import FILE_KINDS, Diagram, DiagramNode
from kbedit.explain.support_graph import Unfolding, support_graphs
from kbedit.gui.app.session import Session
from kbedit.gui.graph.arrangement import MOST_NODES_TURNED, arranging
from kbedit.gui.graph.canvas import TOO_SMALL
from kbedit.gui.graph.export import exported
from kbedit.gui.graph.legend import LegendStrip
from kbedit.gui.graph.picture import Controls
from kbedit.gui.graph.playback import is_animated
from kbedit.gui.graph.saving import ask_where, write
from kbedit.gui.graph.view import GraphView
from kbedit.gui.graph.writing import GraphWriter
from kbedit.gui.widgets.goal_panel import GoalPanel
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import set_icon
from kbedit.language.entries.index import Role
from kbedit.language.syntax.statements import Fact, Override, Rule, Statement
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner

_LEGIBLE = 0.72  # of the panel's own type size
_MILLISECONDS_AFTER_RESIZE = 150
_DIGITS_FOR_ALL_BUTTONS = 85
_LINES_FOR_HOW_TO = 24
_HOW_TO_WRITE = "Drag from one node onto another to write a rule. Double-click to add or to edit."
_HOW_TO_READ = "Double-click a conclusion or a sign to see all its rules in the grid."
_MOST_RULES_ON_REQUEST = 150
_FIRST_UNFOLDING = Unfolding(onward=3)
_TRIES = [  # the graph opens at the largest that is legible
    *(_FIRST_UNFOLDING._replace(room=1, supports=supports) for supports in (1, 2, 3)),
    *(_FIRST_UNFOLDING._replace(room=room) for room in (1, 8, 10, 13, 17, 24, 33, 45)),
]
# Keeping places for what is switched off means reasoning twice, so it is for small bases.
_MOST_LINES_PLANNED = 1_000
_MOST_BELIEFS_PLANNED = 500


class GraphPanel(GoalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._unfolding = _FIRST_UNFOLDING
        self._trail: list[Atom] = []  # the conclusions chosen so far, for Back
        self._wanted: Statement | None = None  # chosen, and yet to be drawn
        self._kept: Statement | None = None  # the last that had to be brought into the picture
        self._is_drawn_in = False  # the last edit was made in the whole base
        self._fitted_to = QSize()
        self._is_untidy = False  # the user has changed what is drawn, or its room
        self.view = GraphView(session, Controls(handles=True, switches=True))
        self.writer = GraphWriter(self.view, session)
        self.every_rule = QAction("Show Every Rule", self, checkable=True)
        self.every_rule.triggered.connect(self.invalidate)
        self.replay, self.step, self.animate = self.view.playback.actions(self)
        self.legend = LegendStrip()
        self.note = plain_label(role="warning")
        self.note.setWordWrap(True)
        self.how_to = ShrinkingLabel("muted")
        self.title = ShrinkingLabel("heading")
        self.toolbar = self._make_toolbar()
        self.column.addWidget(self.toolbar)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self.note, self.view, self.how_to, self.legend):
            column.addWidget(widget, widget is self.view)
        content.setFocusProxy(self.view)
        self.set_content(content)

        self._resized = QTimer(self, singleShot=True, interval=_MILLISECONDS_AFTER_RESIZE)
        self._resized.timeout.connect(self._redraw)
        self.view.picked.connect(self._pick)
        self.view.opened.connect(self._open)
        self.view.toggled.connect(self._toggle)
        self.view.switched.connect(self._switch)
        self.view.playback.moved.connect(self._show_title)
        self.view.menu_wanted.connect(self._show_menu)
        session.document_replaced.connect(self._forget)
        session.statement_chosen.connect(self._follow_choice)
        session.document_edited.connect(self._follow_edit)
        self.writer.written.connect(self._follow_writing)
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

        self.back = add("Back", "previous", self._go_back, "Back (Backspace)")
        self.back.setShortcut(Qt.Key.Key_Backspace)
        self.back.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.view.addAction(self.back)
        toolbar.addWidget(self.title)
        self.title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.title.setMinimumWidth(1)
        self.whole = add("Whole base", "", self.invalidate, "Show every predicate and rule")
        self.whole.setCheckable(True)
        for action in (self.replay, self.step):
            toolbar.addAction(action)
            toolbar.widgetForAction(action).setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._spare = [
            add("Zoom out", "zoom_out", self.view.zoom_out, "Zoom out (−)"),
            add("Zoom in", "zoom_in", self.view.zoom_in, "Zoom in (+)"),
        ]
        add("Fit", "fit", self.view.fit, "Fit the graph to the panel (F)")
        self.save = add("Export", "export", self.export, "Export as SVG, PNG, PDF or DOT")
        return toolbar

    def goal_changed(self) -> None:
        atom = self.session.chosen_atom
        if atom is not None and self._trail[-1:] != [atom]:
            self._trail.append(atom)
        self._unfolding, self._wanted, self._kept = _FIRST_UNFOLDING, None, None
        # The window chooses a newcomer's first conclusions, which must not cut a drawing short.
        self.whole.setChecked(self._is_drawn_in and self._has_focus() and atom is not None)
        self.invalidate()

    def refresh(self) -> None:
        goal, session = self.goal, self.session
        self.back.setEnabled(self.whole.isChecked() or len(self._trail) > 1)
        self.whole.setEnabled(goal is not None)
        if goal is None or self.whole.isChecked():
            drawings = partial(
                _drawings_of_base,
                near=session.chosen_atom,
                kept=self._kept,
                every_rule=self.every_rule.isChecked(),
            )
            self.query(drawings, self._show_fullest_legible)
        elif self._unfolding.is_users:
            self._draw_support(goal, [self._unfolding])
        else:  # a larger graph can cost much reasoning, so look just one size ahead at first
            last = _TRIES.index(self._unfolding) if self._unfolding in _TRIES else 0
            self._draw_support(goal, _TRIES[: last + 2])

    def _draw_support(self, goal: Literal, tries: list[Unfolding]) -> None:
        off = self._switched_off()
        draw = partial(
            support_graphs,
            goal=goal,
            unfoldings=[each._replace(kept=self._kept) for each in tries],
            asked=self.asked,
            statements=self.session.document.statements() if off else (),
            switched_off=off,
        )
        self.query(draw, partial(self._show_largest_legible, goal, tries))

    def export(self) -> None:
        picture = self.view.picture
        if self.save.isEnabled() and picture.nodes:
            beside = (self.session.path or Path("graph")).with_suffix(".svg")
            if path := ask_where(self, "Export Graph", beside, FILE_KINDS):
                suffix, downward = path.suffix.lower(), picture.way.downward
                if write(self, path, exported(picture.diagram, picture.tag, suffix, downward)):
                    self.session.announced.emit(f"Exported {path.name}")

    def toggle_animation(self) -> None:
        self.animate.trigger()
        self.session.announced.emit(f"Revisions are {'' if is_animated() else 'not '}animated")

    def _switched_off(self) -> set[Statement]:
        session = self.session
        is_small = len(session.document) <= _MOST_LINES_PLANNED
        if not is_small or len(session.beliefs) > _MOST_BELIEFS_PLANNED:
            return set()
        off = (entry.statement for entry in session.document if not entry.enabled)
        return {each for each in off if isinstance(each, Fact | Rule | Override)}

    def _redraw(self) -> None:
        self._is_untidy = True
        self.invalidate()

    def _forget(self) -> None:
        self._trail.clear()
        self._is_drawn_in = False
        self.every_rule.setChecked(False)

    def _follow_choice(self) -> None:
        """Mark the chosen statement. A rule that is not in the picture is brought into it."""
        entry, chosen = self.session.chosen_entry, self.session.chosen_statement
        self.view.mark(chosen)
        if isinstance(chosen, Rule) and entry and entry.enabled and not self._has(chosen):
            self._wanted = self._kept = chosen
            self.invalidate()

    def _has_focus(self) -> bool:
        focused = self.window().focusWidget()
        return focused is not None and self.isAncestorOf(focused)

    def _follow_edit(self) -> None:
        self._is_drawn_in = self._has_focus() and self.view.picture.diagram.is_map

    def _follow_writing(self, statement: Statement) -> None:
        self._wanted = statement

    def _has(self, statement: Statement) -> bool:
        nodes = self.view.picture.nodes.values()
        return any(node.statement == statement and node.kind != "group" for node in nodes)

    def _show(self, diagram: Diagram) -> None:
        if len(diagram.graph) <= MOST_NODES_TURNED:
            self._draw(diagram)
        else:  # the worker lays it out, and the view then finds that done
            arrange = arranging(diagram, self.view.best_way(diagram))
            self.query(lambda reasoner: arrange(reasoner.progress), lambda _: self._draw(diagram))

    def _draw(self, diagram: Diagram) -> None:
        self.show_hint(None)
        self.save.setEnabled(bool(diagram.graph))
        self.view.show_diagram(diagram, tidy=self._is_untidy)
        self._is_untidy = False
        wanted, self._wanted = self._wanted, None
        if wanted and not (diagram.is_map or self._has(wanted)):
            self.whole.trigger()  # it does not bear on the chosen conclusion
        if self.view.selected is None or wanted:
            self.view.mark(self.session.chosen_statement)
        self.how_to.setText(_HOW_TO_READ if diagram.has_signs else _HOW_TO_WRITE)
        self._make_room()
        self._show_title()
        is_tiny = self.view.legibility(diagram) < TOO_SMALL
        notes = diagram.notes + ["Click or scroll to zoom in."] * is_tiny
        self.note.setText(" ".join(notes))
        self.note.setVisible(bool(notes))
        self.legend.describe(self.view.picture)

    def _show_title(self) -> None:
        playback = self.view.playback
        self.title.setText(playback.text or self.view.picture.diagram.title)

    def _is_legible(self, diagram: Diagram) -> bool:
        return self.view.legibility(diagram) >= _LEGIBLE

    def _show_fullest_legible(self, diagrams: list[Diagram]) -> None:
        self._show(next(filter(self._is_legible, diagrams[:0:-1]), diagrams[0]))

    def _make_room(self) -> None:
        is_tall = self.height() > _LINES_FOR_HOW_TO * self.fontMetrics().height()
        diagram, zoom = self.view.picture.diagram, 0.95 * self.view.natural_zoom
        self.how_to.setVisible(is_tall and diagram.is_map and bool(diagram.graph))
        self.legend.make_room(self.size(), zoom, may_wrap=not diagram.has_signs)

    def _show_largest_legible(
        self, goal: Literal, tries: list[Unfolding], diagrams: list[Diagram]
    ) -> None:
        kept = tries.index(self._unfolding) if self._unfolding in tries else None
        is_unchanged = kept is not None and list(diagrams[kept].graph) == list(
            self.view.picture.nodes
        )
        if kept is not None and (
            not self.view.fits or (is_unchanged and self.size() == self._fitted_to)
        ):
            chosen = kept
        else:
            chosen = len(list(takewhile(self._is_legible, diagrams[1:])))
        if chosen != kept and chosen + 1 == len(tries) < len(_TRIES):
            self._draw_support(goal, _TRIES)
            return
        self._fitted_to = self.size()
        self._unfolding = tries[chosen]
        self._show(diagrams[chosen])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        has_room = self.width() > _DIGITS_FOR_ALL_BUTTONS * self.fontMetrics().horizontalAdvance(
            "0"
        )
        for action in self._spare:  # the title matters more, and the wheel and keys zoom too
            action.setVisible(has_room)
        self._make_room()
        self._resized.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.view.setFont(self.font())  # a style sheet stops fonts being inherited
            self._make_room()
            self._redraw()

    def _pick(self, node: DiagramNode) -> None:
        if node.statement is not None and (node.kind != "group" or node.is_open is None):
            self.session.choose_statement(node.statement)

    def _toggle(self, node: DiagramNode) -> None:
        self._unfolding = self._unfolding.toggled(node)
        self._redraw()

    def _switch(self, node: DiagramNode) -> None:
        if node.statement is not None:
            self.switch(node.statement, node.is_outline)

    def _open(self, node: DiagramNode) -> None:
        if node.kind == "group" and node.is_open is not None:
            self._toggle(node)
        elif node.kind in ("sign", "value", "group"):
            self._open_grid(node)
        elif self.writer.edit(node):
            return
        elif node.statement is not None:
            self.reveal(node.statement)
        elif node.atom is not None:
            self._explain(node.atom)

    def _open_grid(self, node: DiagramNode) -> None:
        self._pick(node)
        self.session.show_panel("grid")

    def _explain(self, atom: Atom) -> None:
        self._is_drawn_in = False
        if atom != self.session.chosen_atom:
            self.session.choose_atom(atom)
        elif self.whole.isChecked():
            self.whole.trigger()

    def _go_back(self) -> None:
        if self.whole.isChecked():
            self.whole.trigger()
        else:
            self._trail.pop()
            self._explain(self._trail[-1])

    def _show_menu(self, node: DiagramNode | None, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        is_map, document = self.view.picture.diagram.is_map, self.session.document
        self.writer.fill(menu, node)
        if node and node.kind in ("sign", "value"):
            menu.addAction("Open in the Grid", partial(self._open_grid, node))
        if node and node.is_open is not None:
            menu.addAction("Collapse" if node.is_open else "Expand", partial(self._toggle, node))
        if node and node.atom is not None and node.kind != "group":
            menu.addAction("Explain This", partial(self._explain, node.atom))
        if node and node.statement and document.find(node.statement, not node.is_outline):
            menu.addAction("Go to Source", partial(self.reveal, node.statement))
            if node.kind not in ("group", "value"):
                text = "Switch On" if node.is_outline else "Switch Off"
                menu.addAction(text, partial(self._switch, node))
        menu.addSeparator()
        menu.addActions([self.replay, self.step, self.animate])
        menu.addSeparator()
        rules = document.linked(Role.KIND, Rule.__name__)
        if is_map and MOST_RULES_DRAWN < len(rules) <= _MOST_RULES_ON_REQUEST:
            menu.addAction(self.every_rule)
        menu.addAction("Fit", self.view.fit)
        menu.addAction("Export…", self.export)
        menu.popup(place)


def _drawings_of_base(
    reasoner: Reasoner, near: Atom | None, kept: Statement | None, every_rule: bool
) -> list[Diagram]:
    """Return the ways to draw the whole base, the smallest first."""
    rules = reasoner.rules()
    maps = SignMap(reasoner).sizes(kept) if is_large(rules) and not every_rule else []
    is_hopeless = maps and len(rules) > 2 * MOST_RULES_DRAWN
    return maps if is_hopeless else [*maps, base_graph(reasoner, near=near)]
