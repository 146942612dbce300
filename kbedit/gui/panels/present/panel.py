"""The caption, the graph and the controls in large type, on a copy of the open base."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLabel,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from kbedit.explain.graphs.diagram import DiagramNode
from kbedit.explain.graphs.lecture_graph import most_argued
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.graph.saving import ask_where, write
from kbedit.gui.graph.writing import GraphWriter
from kbedit.gui.panels.present.controls import ControlRow, Fader
from kbedit.gui.panels.present.graph import StageGraph
from kbedit.gui.panels.present.handout import handout
from kbedit.gui.panels.present.heading import Heading
from kbedit.gui.panels.present.lecture import Lecture
from kbedit.gui.panels.present.sandbox import Sandbox
from kbedit.gui.panels.present.trials import TrialChooser
from kbedit.gui.panels.why import WhyPanel
from kbedit.gui.widgets.buttons import local_action
from kbedit.gui.widgets.messages import Button, ask, show_error
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.settings_bar import SettingsBar
from kbedit.workspace.cases import OpenCase
from kbedit.workspace.files import Files
from kbedit.workspace.slides import diagrams_of

_PLAIN_SIZE = QSize(1050, 560)  # at which the controls have the window's own type size
_LONGEST_MENU_ITEM = 70
_MOST_OVERRIDES_LISTED = 10


class PresentPanel(Panel):
    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.stage = stage = Session(self)
        self.lecture = Lecture(stage)
        self._presented: Files | None = None
        self._copied: dict[Hashable, str | None] = {}  # the live lines in the last saved copy
        self.sandbox = Sandbox(stage, self)
        self._scale = 0.0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # its type fits
        self._words = words_of(session)
        self.heading = Heading(stage, self._words)
        self.heading.switched.connect(self.sandbox.switch)
        self.graph, self.why = StageGraph(stage, self.lecture, self._words), WhyPanel(stage)
        self.writer = GraphWriter(self.graph.view, stage)
        self.settings_bar = SettingsBar(stage)
        for key in ("signs", "method"):
            self.settings_bar.choices[key].hide()
        self.trial = TrialChooser(stage, self, self._words)
        self.place = QToolButton()
        self.place.setToolTip("Go to a slide")
        self.place.clicked.connect(self._list_slides)
        self._add_actions()
        self._lay_out()
        self.fader = Fader(self, [self.graph.legend, self.settings_bar, self.controls])
        for control in self.settings_bar.fractions.values():
            control.number.lineEdit().returnPressed.connect(self.setFocus)  # frees the arrow keys
        view = self.graph.view
        view.picked.connect(self._pick)
        view.opened.connect(self._open)
        view.switched.connect(self.sandbox.switch_node)
        view.grabbed.connect(self.sandbox.begin_drag)
        view.dragged.connect(self.sandbox.drag)
        view.menu_wanted.connect(self._show_menu)
        session.document_replaced.connect(self.invalidate)
        session.document_edited.connect(self.invalidate)
        session.case_changed.connect(self.invalidate)
        session.closing.connect(stage.close)
        stage.history_changed.connect(self._show_history)

    def _add_actions(self) -> None:
        act = partial(local_action, self)
        self.add_fact = act("Add a fact", self.sandbox.add_fact, "Ctrl+T", icon="add")
        self.add_rule = act("Add a rule", self.sandbox.add_rule, "Ctrl+R", icon="add")
        self.ask_why = act("Why", self._show_why, "W", icon="help")
        self.ask_why.setCheckable(True)
        self.undo = act("Undo", partial(self._change, self.lecture.undo), "Ctrl+Z", icon="undo")
        self.redo = act("Redo", partial(self._change, self.lecture.redo), "Ctrl+Shift+Z", "Ctrl+Y")
        self.reset = act(
            "Reset to the lecture as written", self._reset, "Backspace", icon="refresh"
        )
        self.replay, self.step, self.animate = self.graph.view.playback.actions(self)
        self.back = act("Back", partial(self._turn, -1), "Left", "PgUp", icon="previous")
        self.forward = act("Next", partial(self._turn, 1), "Right", "PgDown", icon="next")
        self.save = act("Export the slides as a PDF", self.export, "Ctrl+E", icon="export")
        self.keep = act("Save a copy with the live changes", self.save_copy, "Ctrl+S", icon="save")
        self.full_screen = act("Full screen", self._fill_screen, "F11", icon="fit")
        self.leave = act("Leave", self.dismissed.emit, "Esc", icon="close")
        words = {self.add_fact: "Fact", self.add_rule: "Rule", self.reset: "Reset"}
        words |= {
            self.keep: "Save copy",
            self.save: "PDF",
            self.replay: "Replay",
            self.step: "Step",
        }
        for action, word in words.items():
            action.setIconText(word)

    def _lay_out(self) -> None:
        trial, combine = self.trial, self.settings_bar.choices["combine"]
        groups: tuple[list[QAction | QWidget], ...] = (
            [combine],
            [plain_label("Trial of ", "muted"), trial, trial.success, trial.failure],
            [self.add_fact, self.add_rule, self.ask_why, self.undo, self.reset],
            [self.replay, self.step],
            [self.back, self.place, self.forward],
            [self.keep, self.save, self.full_screen, self.leave],
        )
        wordiest = [[self.add_fact, self.add_rule], [trial.success, trial.failure], [self.ask_why]]
        wordiest += [[self.reset], [self.save], [self.keep], [self.replay, self.step]]
        wordiest += [[self.undo], [self.leave]]
        self.controls = ControlRow(groups, wordiest)
        combine.findChildren(QLabel)[0].hide()  # its choices speak for themselves
        middle = QHBoxLayout()
        for widget, share in ((self.graph, 66), (self.why, 34)):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            middle.addWidget(widget, share)
        self.why.column.setContentsMargins(0, 0, 0, 0)
        self.why.hide()
        column = QVBoxLayout(content := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.heading)
        column.addLayout(middle, 1)
        column.addWidget(self.settings_bar)
        self.set_content(content)
        self.column.addWidget(self.controls)
        self.column.setContentsMargins(4, 0, 4, 3)
        self.column.setSpacing(2)
        content.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocusProxy(content)

    def refresh(self) -> None:
        session, case = self.session, self.session.case
        if self._presented is session.files:
            self.lecture.follow(session.document)
        else:
            self._presented, self._copied = session.files, {}
            self.lecture.start(session.document)
        self.graph.follow()
        staged = OpenCase(case.title, case.statements) if case and not case.alone else None
        self.stage.open_case(staged)
        self.stage.choose_atom(session.chosen_atom)
        self._show_slide()

    def restyle(self) -> None:
        """A new style sheet resets the fonts. No refresh, so that the lecture keeps its place."""
        self._enlarge()

    def export(self) -> None:
        beside = (self.session.path or Path("slides")).with_suffix(".pdf")
        slides, goal = self.lecture.slides, self.stage.chosen_atom
        if path := ask_where(self, "Export Slides", beside, {".pdf": "PDF"}):
            self.stage.announced.emit(f"Writing {path.name}…")
            self.stage.query(
                self,
                lambda reasoner: list(diagrams_of(slides, goal, reasoner)),
                lambda drawn: self._write(path, handout(slides, drawn, self._words)),
                lambda error: show_error(self, f"{path.name} was not written.", str(error)),
            )

    def may_discard(self) -> bool:
        """A slider that was moved is not worth a question."""
        if self._presented is not self.session.files:
            return True
        self.lecture.follow(self.session.document)
        if self.lecture.live_lines() in ({}, self._copied):
            return True
        question = "Save a copy with the changes made in Present?"
        reason = f"They are not in {self.session.files.main.name}, and will otherwise be lost."
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = ask(self.window(), question, reason, buttons, Button.Save)
        return self.save_copy() if answer == Button.Save else answer == Button.Discard

    def save_copy(self) -> bool:
        files = self.session.files
        name = f"{Path(files.main.name).stem}-live.kb"
        beside = self.session.path.with_name(name) if self.session.path else Path(name)
        if not (path := ask_where(self, "Save a Copy", beside, {".kb": "Knowledge base"})):
            return False
        if path.resolve() in [file.path.resolve() for file in files.members if file.path]:
            reason = "It is part of the base that is being presented. Give the copy another name."
            show_error(self, f"{path.name} was not written.", reason)
        elif write(self, path, self.lecture.copy_text()):
            self._copied = self.lecture.live_lines()
            self.stage.announced.emit(f"Saved a copy as {path.name}")
            return True
        return False

    def _write(self, path: Path, data: bytes) -> None:
        self.stage.announced.emit(f"Exported {path.name}" * write(self, path, data))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        shares = self.width() / _PLAIN_SIZE.width(), self.height() / _PLAIN_SIZE.height()
        self.heading.setFixedHeight(round(72 * min(shares) + 2))
        self.graph.verdict.setFixedHeight(round(62 * min(shares)))
        if (scale := round(max(1, min(*shares, 3)), 1)) != self._scale:
            self._scale = scale
            self._enlarge()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.fader.watch()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous() and self.window().isFullScreen():
            self._fill_screen()

    def _fill_screen(self) -> None:
        """Or give it back."""
        window = self.window()
        if isinstance(window, QMainWindow):
            window.menuBar().setVisible(window.isFullScreen())
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.fader.wake()

    def _enlarge(self) -> None:
        # Under a style sheet, a font does not pass from a widget to its children.
        for widget in self.findChildren(QWidget):
            if widget.window() is self.window():
                font = widget.font()
                font.setPointSizeF(QApplication.font().pointSizeF() * max(self._scale, 1))
                widget.setFont(font)
        metrics = self.trial.fontMetrics()
        for button in self.findChildren(QToolButton):
            button.setIconSize(QSize(metrics.height(), metrics.height()))
        self.trial.setFixedWidth(metrics.horizontalAdvance("0" * 7) + 30)
        self.place.setFixedWidth(metrics.horizontalAdvance("00 of 00") + 10)
        for control in self.settings_bar.fractions.values():
            control.number.setFixedWidth(metrics.horizontalAdvance("0.000") + 14)
        for box in (choice.box for choice in self.settings_bar.choices.values()):
            widest = max(metrics.horizontalAdvance(box.itemText(n)) for n in range(box.count()))
            box.setFixedWidth(widest + 30)  # or it would keep the width that larger type needed
        self.controls.fit_words()
        self.graph.make_room()
        self.why.invalidate()

    def _turn(self, by: int) -> None:
        if 1 <= self.lecture.shown + by <= len(self.lecture.slides):
            self._go_to(self.lecture.shown + by)

    def _go_to(self, number: int) -> None:
        self.lecture.go_to(number)
        self._show_slide()

    def _change(self, step: Callable[[], None]) -> None:
        step()
        self._show_slide()

    def _reset(self) -> None:
        self.graph.reset()
        self.stage.choose_atom(self.session.chosen_atom)
        self.stage.choose_entry(None)
        self._change(self.lecture.reset)

    def _show_slide(self) -> None:
        shown = self.lecture.shown
        self.place.setText(f"{shown} of {len(self.lecture.slides)}")
        self.heading.show_slide(self.lecture.slide, shown == 1)
        if self.stage.settings.c2 < 1 and (atom := most_argued(self.graph.view.picture.diagram)):
            self.stage.choose_atom(atom)
        self.graph.turn()
        self._show_history()

    def _show_history(self) -> None:
        self.undo.setEnabled(self.lecture.can_undo)
        self.redo.setEnabled(self.lecture.can_redo)

    def _show_why(self) -> None:
        self.why.setVisible(self.ask_why.isChecked())

    def _pick(self, node: DiagramNode) -> None:
        if entry := self.writer.entry_of(node):
            self.stage.choose_entry(entry)
        is_asked = node.kind in ("conclusion", "score") or self.why.isVisible()
        if node.atom is not None and (is_asked or self.stage.backward):
            self.stage.choose_atom(node.atom)

    def _open(self, node: DiagramNode) -> None:
        if not self.writer.edit(node):
            self._explain(node)

    def _explain(self, node: DiagramNode) -> None:
        if node.atom is not None:
            self.stage.choose_atom(node.atom)
            self.ask_why.setChecked(True)
            self._show_why()

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setFont(self.place.font())
        return menu

    def _list_slides(self) -> None:
        menu = self._menu()
        for number, slide in enumerate(self.lecture.slides, 1):
            text = " ".join(
                (slide.caption or ", ".join(map(self._words.named, slide.statements[:3]))).split()
            )
            text = text[:_LONGEST_MENU_ITEM] + "…" * (len(text) > _LONGEST_MENU_ITEM)
            action = menu.addAction(
                f"{number}. {text}".replace("&", "&&"), partial(self._go_to, number)
            )
            if number == self.lecture.shown:
                menu.setDefaultAction(action)
        menu.popup(self.place.mapToGlobal(QPoint(0, -menu.sizeHint().height())))

    def _show_menu(self, node: DiagramNode | None, place: QPoint) -> None:
        menu = self._menu()
        if node and node.atom is not None:
            menu.addAction("Why?", partial(self._explain, node))
        if node and self.writer.entry_of(node):
            text = "Switch on" if node.is_outline else "Switch off"
            menu.addAction(text, partial(self.sandbox.switch_node, node))
        self.writer.fill(menu, node)
        for override, is_on in self.sandbox.overrides()[:_MOST_OVERRIDES_LISTED]:
            text = str(override).replace("&", "&&")
            action = menu.addAction(text, partial(self.sandbox.switch, override, not is_on))
            action.setCheckable(True)
            action.setChecked(is_on)
        changes = [self.add_fact, self.add_rule, self.undo, self.redo, self.keep]
        for actions in (changes, [self.replay, self.step, self.animate]):
            menu.addSeparator()
            menu.addActions(actions)
        menu.addAction("Fit", self.graph.view.fit)
        menu.popup(place)
