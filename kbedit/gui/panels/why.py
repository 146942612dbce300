"""The Why panel: the chosen conclusion in a few sentences, with its working folded below."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QHideEvent,
    QResizeEvent,
    QShowEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextLength,
    QTextTableFormat,
)
from PySide6.QtWidgets import QTextBrowser

from kbedit.belief.ranges import FALSE, TRUE
from kbedit.consulting.adviser import proviso_in
from kbedit.explain.text.why import PAGE_LINES, why, with_note
from kbedit.explain.wording import Explanation, Line, Pulls, counted
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.goal_panel import GoalPanel
from kbedit.gui.widgets.theme import theme
from kbedit.gui.widgets.weight_bar import weight_bar
from kbedit.language import edits
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner

_INDENT = 18
_COLOURS = {"statement": "accent", "offer": "accent", "warning": "warning", "note": "muted"}
_MOST_BARS = 8
_DIGITS_BESIDE_BARS = 36  # for a sign's name and its rate
_BARS_SHARE, _WIDEST_BARS = 0.35, 18  # of the panel's width, and in lines' heights
_FOLD, _MORE = "fold", "more"


class WhyPanel(GoalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._explanation: Explanation | None = None
        self._explained: Literal | None = None
        self._links: list[Line] = []
        self._bars_width = 0
        self._length = PAGE_LINES
        self.is_unfolded = False
        self.text = QTextBrowser()
        self.text.setAccessibleName("Why")
        self.text.setOpenLinks(False)
        self.text.setUndoRedoEnabled(False)
        self.text.anchorClicked.connect(self._follow)
        self.set_content(self.text)

    def goal_changed(self) -> None:
        self._length = PAGE_LINES
        super().goal_changed()

    def refresh(self) -> None:
        if goal := self.goal:
            question = partial(_explained, goal=goal, asked=self.asked, length=self._length)
            self.query(question, partial(self._show, goal))
        else:
            self.show_nothing("Choose a conclusion to see why it holds.")

    def restyle(self) -> None:
        self._write()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._explanation and self._explanation.pulls and self._bars_width != self._room():
            self._write()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.set_why_in_sight(True)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.session.set_why_in_sight(False)

    def _room(self) -> int:
        widest = _WIDEST_BARS * self.text.fontMetrics().height()
        spare = self.width() - _DIGITS_BESIDE_BARS * self.text.fontMetrics().horizontalAdvance("0")
        return max(min(round(_BARS_SHARE * self.width()), widest, spare), 40)

    def _show(self, goal: Literal, explanation: Explanation) -> None:
        if goal != self._explained:
            self.text.verticalScrollBar().setValue(0)
        self._explanation, self._explained = with_note(explanation, self.session.document), goal
        self.show_hint(None)
        self._write()

    def _write(self) -> None:
        if not (explanation := self._explanation):
            return
        bar = self.text.verticalScrollBar()
        place = bar.value()
        self.text.clear()
        self._links = []
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        headline, *rest = explanation.opening
        style = self._style(headline)
        style.setFontPointSize(1.15 * self.text.font().pointSizeF())
        cursor.insertText(headline.text, style)
        self._add(cursor, rest[0], 3)
        if explanation.pulls:
            self._add_bars(cursor, explanation.pulls)
        for line in rest[1:]:
            self._add(cursor, line, 4)
        fold = "▾ Hide the working" if self.is_unfolded else "▸ Show the working"
        self._add_command(cursor, _FOLD, fold)
        for line in explanation.lines if self.is_unfolded else ():
            self._add(cursor, line, {"verdict": 8, "heading": 8, "statement": 3}.get(line.role, 0))
        if self.is_unfolded and explanation.is_cut:
            self._add_command(cursor, _MORE, "▸ Show more")
        cursor.endEditBlock()
        self.text.setTextCursor(QTextCursor(self.text.document()))
        self.text.document().size()  # lays the text out, so that the bar has its range again
        bar.setValue(place)

    def _add(self, cursor: QTextCursor, line: Line, gap: int) -> None:
        _start_block(cursor, _INDENT * line.depth, gap)
        cursor.insertText(line.text, self._style(line))

    def _add_command(self, cursor: QTextCursor, command: str, text: str) -> None:
        style = self._style(Line(0, text, "statement"))
        style.setAnchor(True)
        style.setAnchorHref(command)
        _start_block(cursor, 0, 6)
        cursor.insertText(text, style)

    def _add_bars(self, cursor: QTextCursor, pulls: Pulls) -> None:
        """A row for the base rate and for each sign: its name, its weight and its figure."""
        signs = sorted(pulls.signs[:_MOST_BARS], key=lambda pull: -pull.weight)
        weights = [pull.weight for pull in signs]
        left, right = -min(0, *weights), max(0, *weights)
        span = max(left + right, 1)  # so that a slight weight looks slight
        rows = [(pulls.where, 0.0, pulls.figure, pulls.rule)] + [
            (pull.label, pull.weight, pull.figure, pull.rule or pulls.rule) for pull in signs
        ]
        self._bars_width = self._room()
        size = QSize(self._bars_width, self.text.fontMetrics().height())
        table = cursor.insertTable(len(rows), 3, _table_format(self._bars_width))
        centred = QTextBlockFormat()
        centred.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        for row, (name, weight, rate, rule) in enumerate(rows):
            label, picture, number = (table.cellAt(row, n).firstCursorPosition() for n in range(3))
            style = self._style(Line(0, name, "working" if row else "note", rule))
            number.insertText(rate, style)
            origin = (left + (span - left - right) / 2) / span
            image = weight_bar(size, self.devicePixelRatioF(), origin, weight / span)
            resource = QTextDocument.ResourceType.ImageResource
            self.text.document().addResource(resource, QUrl(f"bar:{row}"), image)
            tip = f"Weight of evidence {weight:+.2f}" if row else "The rate that it starts from"
            picture.setBlockFormat(centred)
            picture.insertImage(_image_format(f"bar:{row}", size, tip))
            label.insertText(name, style)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        if more := len(pulls.signs) - len(signs):
            self._add(
                cursor, Line(0, f"The working has {counted(more, 'weaker sign')}.", "note"), 0
            )

    def _style(self, line: Line) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setForeground(QColor(getattr(theme.colours, _COLOURS.get(line.role, "text"))))
        if line.role in ("verdict", "heading"):
            style.setFontWeight(QFont.Weight.Bold)
        if line.subject is not None:
            style.setAnchor(True)
            style.setAnchorHref(f"line:{len(self._links)}")
            self._links.append(line)
            style.setFontUnderline(line.role == "offer")
            tip = "Explain this" if isinstance(line.subject, Atom) else "Go to its source"
            style.setToolTip("Add this to the base" if line.role == "offer" else tip)
        return style

    def _follow(self, link: QUrl) -> None:
        if link.path() == _FOLD:
            self.is_unfolded = not self.is_unfolded
            self._write()
            return
        if link.path() == _MORE:
            self._length *= 4
            self.invalidate()
            return
        _, _, role, subject = self._links[int(link.path())]
        if isinstance(subject, Atom):
            self.session.choose_atom(subject)
        elif role == "offer" and isinstance(subject, Rule):
            self._accept(subject)
        elif subject is not None:
            self.reveal(subject)

    def _accept(self, offer: Rule) -> None:
        session, step = self.session, object()
        if not (offer.is_base_rate and self._explanation):
            session.edit(edits.add(session.document, [offer]), "Add rule")
            return
        for rate in self._explanation.base_rates:
            edit = edits.add_base_rate(session.document, rate.conclusions[0], rate.strength)
            session.edit(edit, "Add base rate", step)
        self.reveal(offer)


def _explained(reasoner: Reasoner, goal: Literal, asked: bool, length: int) -> Explanation:
    """Only what would be called certain is checked for a proviso, since that takes a ranking."""
    is_certain = reasoner.subject is not None and reasoner.belief(goal.atom) in (TRUE, FALSE)
    proviso = proviso_in(reasoner, goal.atom).text if is_certain else ""
    return why(reasoner, goal, asked=asked, length=length, proviso=proviso)


def _start_block(cursor: QTextCursor, indent: int, gap: int) -> None:
    """A table is followed by an empty block, which is used rather than left blank."""
    if not cursor.atBlockStart():
        cursor.insertBlock()
    block = QTextBlockFormat()
    block.setLeftMargin(indent)
    block.setTopMargin(gap)
    cursor.setBlockFormat(block)


def _table_format(bars: int) -> QTextTableFormat:
    table = QTextTableFormat()
    table.setBorder(0)
    table.setCellSpacing(0)
    table.setCellPadding(0)
    table.setTopMargin(4)
    table.setBottomMargin(4)
    fixed = QTextLength(QTextLength.Type.FixedLength, bars + 12)
    table.setColumnWidthConstraints([QTextLength(), fixed, QTextLength()])
    return table


def _image_format(name: str, size: QSize, tip: str) -> QTextImageFormat:
    image = QTextImageFormat()
    image.setName(name)
    image.setWidth(size.width())
    image.setHeight(size.height())
    image.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBottom)
    image.setToolTip(tip)
    return image
