"""Every error and warning, each a click from its line and from its fix."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QScrollArea, QSplitter, QVBoxLayout, QWidget

from kbedit.explain.wording import counted
from kbedit.gui.app.live_diagnostics import LiveDiagnostics
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import Panel, plain_label, plain_tooltip
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.gui.widgets.theme import code_font, icon
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.lines import split_lines
from kbedit.language.syntax.statements import Case

_LONGEST_QUOTE = 300
_LONGEST_TITLE = 44


def _severity_icon(diagnostic: Diagnostic) -> QIcon:
    severity = diagnostic.severity
    return icon("help", "muted") if severity == "hint" else icon(severity, severity)


class ProblemsPanel(Panel):
    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._live = LiveDiagnostics(session, self)
        self._words = words_of(session)
        self.summary = plain_label(role="muted")
        self.rows = Rows[Diagnostic](
            self,
            "Problems",
            [
                ViewColumn("Line", self._line, 9, _severity_icon),
                ViewColumn("Problem", self._cause),
                ViewColumn("Fix", lambda found: "offered" if found.fixes else "", 8, spare=True),
            ],
        )
        self.rows.is_faded = lambda found: self._live.line_of(found) is None
        self.rows.picked.connect(self._describe)
        self.rows.opened.connect(self._reveal)
        self.rows.table.clicked.connect(lambda: self._reveal(self.rows.current))
        self.fix_buttons: list[QPushButton] = []
        self._show_line = local_action(
            self, "Show in the text", lambda: self._reveal(self.rows.current), icon="source"
        )
        self.show_why = local_action(self, "Show why", self._explain, icon="help")
        top = QHBoxLayout()
        top.addWidget(self.summary, 1)
        top.addWidget(button_for(self.show_why, with_text=True))
        top.addWidget(button_for(self._show_line, with_text=True))
        self.column.addLayout(top)
        content = QSplitter(childrenCollapsible=False)
        content.addWidget(self.rows.table)
        content.addWidget(self._make_details())
        content.setSizes([5500, 4500])
        content.setFocusProxy(self.rows.table)
        self.set_content(content)
        self._live.changed.connect(self.invalidate)
        self._words.changed.connect(self.rows.table.viewport().update)

    def _make_details(self) -> QScrollArea:
        self.quote, self.cause = plain_label(role="muted"), plain_label()
        self.quote.setFont(code_font())
        self._details = QVBoxLayout(page := QWidget())
        self._details.setContentsMargins(6, 0, 6, 0)
        self._details.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.quote, self.cause):
            label.setWordWrap(True)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._details.addWidget(label)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setAccessibleName("The chosen problem")
        area.setWidget(page)
        return area

    def refresh(self) -> None:
        found = self.session.diagnostics
        if found is not self.rows.items:
            self.rows.show(found, min(max(self.rows.table.currentIndex().row(), 0), len(found) - 1))
            counts = Counter(each.severity for each in found)
            parts = [counted(counts["error"], "error"), counted(counts["warning"], "warning")]
            parts += [counted(counts["hint"], "hint")] * bool(counts["hint"])
            self.summary.setText(f"{', '.join(parts)}.")
        self.rows.table.viewport().update()
        self.show_hint(
            None if found else "No problems. Errors, warnings and failed tests appear here."
        )
        self._describe(self.rows.current)

    def _describe(self, diagnostic: Diagnostic | None) -> None:
        for button in self.fix_buttons:
            button.hide()
            button.deleteLater()
        self.fix_buttons = []
        line = self._live.line_of(diagnostic) if diagnostic else None
        self._show_line.setEnabled(line is not None)
        self.show_why.setEnabled(bool(line and diagnostic and diagnostic.atom))
        self.cause.setText(diagnostic.cause if diagnostic else "")
        if diagnostic is None or line is None:
            self.quote.setText("Checking again…" if diagnostic else "")
            return
        self.quote.setText(self._quoted(line).strip()[:_LONGEST_QUOTE])
        for fix in diagnostic.fixes:
            title = fix.title[:_LONGEST_TITLE] + "…" * (len(fix.title) > _LONGEST_TITLE)
            button = QPushButton(title.replace("&", "&&"))
            button.setToolTip(plain_tooltip(f"{fix.title}\n{fix.replacement}".strip()))
            button.clicked.connect(partial(self._live.apply, diagnostic, fix))
            place = len(self.fix_buttons)  # above the words, where a low panel shows them
            self._details.insertWidget(place, button, alignment=Qt.AlignmentFlag.AlignLeft)
            self.fix_buttons.append(button)

    def _line(self, diagnostic: Diagnostic) -> int | str:
        line = self._live.line_of(diagnostic)
        return self.session.document.locate(line)[1] if line else ""

    def _cause(self, diagnostic: Diagnostic) -> str:
        """A belief is put into words. A fault in the text is told as that is typed."""
        cause = self._words.message(diagnostic.cause) if diagnostic.atom else diagnostic.cause
        line, files = self._live.line_of(diagnostic), self.session.files
        if line and len(files.members) > 1:
            return f"{files.file_at(line).name}: {cause}"
        return cause

    def _quoted(self, line: int) -> str:
        """The statement, or of a case the one line."""
        document = self.session.document
        entry = document.entry_at(line)
        if isinstance(entry.statement, Case):
            return split_lines(entry.text)[line - document.line_of(entry)]
        return entry.text

    def _reveal(self, diagnostic: Diagnostic | None) -> None:
        """A failed expectation also opens its case, and has the graph show its atom."""
        if diagnostic and (line := self._live.line_of(diagnostic)):
            entry = self.session.document.entry_at(line)
            if diagnostic.atom:
                self.session.explain(diagnostic.atom, entry)
            self.session.reveal(entry, (line, diagnostic.column))

    def _explain(self) -> None:
        self._reveal(self.rows.current)
        self.session.show_panel("why")
