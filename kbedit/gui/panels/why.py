"""The Why panel: the chosen conclusion explained in sentences."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from kbedit.explain.text.why import why
from kbedit.explain.wording import Explanation, Line
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.goal_panel import GoalPanel
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from kbedit.language.syntax.terms import Atom, Literal

_INDENT = 18
_COLOURS = {"statement": "accent", "offer": "accent", "warning": "warning"}


class WhyPanel(GoalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._lines: tuple[Line, ...] = ()
        self._explained: Literal | None = None
        self.text = QTextBrowser()
        self.text.setAccessibleName("Why")
        self.text.setOpenLinks(False)
        self.text.setUndoRedoEnabled(False)
        self.text.anchorClicked.connect(self._follow)
        self.set_content(self.text)

    def refresh(self) -> None:
        if goal := self.goal:
            self.query(partial(why, literal=goal, asked=self.asked), partial(self._show, goal))
        else:
            self.show_nothing("Choose a conclusion in Beliefs, or ask one, to see why it holds.")

    def _show(self, goal: Literal, explanation: Explanation) -> None:
        bar = self.text.verticalScrollBar()
        place = bar.value() if goal == self._explained else 0
        self._lines, self._explained = explanation.lines, goal
        self.text.clear()
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        for index, line in enumerate(self._lines):
            block = QTextBlockFormat()
            block.setLeftMargin(_INDENT * line.depth + 2)
            if index:
                block.setTopMargin({"verdict": 8, "heading": 8, "statement": 3}.get(line.role, 0))
                cursor.insertBlock()
            cursor.setBlockFormat(block)
            prefix = "Add " * (line.role == "offer")
            cursor.insertText(prefix + line.text, self._style(index, line))
        cursor.endEditBlock()
        self.text.setTextCursor(QTextCursor(self.text.document()))
        self.show_hint(None)
        self.text.document().size()  # lays the text out, so that the bar has its range again
        bar.setValue(place)

    def _style(self, index: int, line: Line) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setForeground(QColor(getattr(theme.colours, _COLOURS.get(line.role, "text"))))
        if line.role in ("verdict", "heading"):
            style.setFontWeight(QFont.Weight.Bold)
        if index == 0:
            style.setFontPointSize(1.15 * self.font().pointSizeF())
        elif line.subject is not None:
            style.setAnchor(True)
            style.setAnchorHref(f"line:{index}")
            style.setFontUnderline(line.role == "offer")
            tip = "Explain this" if isinstance(line.subject, Atom) else "Go to its source"
            style.setToolTip("Add this rule to the base" if line.role == "offer" else tip)
        return style

    def _follow(self, link: QUrl) -> None:
        _, _, role, subject = self._lines[int(link.path())]
        if isinstance(subject, Atom):
            self.session.choose_atom(subject)
        elif subject is not None and role == "offer":
            self.session.edit(edits.add(self.session.document, [subject]), "Add rule")
        elif subject is not None:
            self.reveal(subject)
