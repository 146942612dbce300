"""What a review finds, each a click from its rules, or from the case that shows it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter

from kbedit.explain.wording import capital
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.panels.maintenance.whole_base import WholeBasePanel
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule
from kbedit.maintenance.review.findings import Finding, Review
from kbedit.maintenance.review.review import review
from kbedit.tables.storing import replace_rules
from kbedit.workspace.cases import opened

_NOTHING = "Nothing found. Keep cases, or open a table in Data, to see which rules go unused."


class ReviewPanel(WholeBasePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._words = words_of(session)
        columns = [
            ViewColumn("Kind", lambda f: f.kind, 15),
            ViewColumn("Finding", lambda f: self._words.message(f.message, f.rules)),
        ]
        self.rows = Rows[Finding](self, "Findings", columns)
        column = ViewColumn("Rule", self._name)
        self.rules = Rows[Rule | Score](self, "Rules of the finding", [column])
        self.rows.picked.connect(self._follow)
        self.rules.picked.connect(self._go_to)
        content = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        content.addWidget(self.rows.table)
        content.addWidget(self.rules.table)
        content.setSizes([7000, 3000])
        content.setFocusProxy(self.rows.table)
        self.set_content(content)
        self.turn = QPushButton("Turn round")
        self.turn.clicked.connect(self._turn_round)
        self.top.insertWidget(1, self.turn)
        self.turn.hide()
        session.document_edited.connect(lambda *_: self.turn.hide())

    def start(self) -> None:
        job = partial(review, self.session.document.statements(), self.session.table, None)
        self.work("Reviewing…", job, self._show)

    def _name(self, statement: Rule | Score) -> str:
        return (
            f"score {statement.head}"
            if isinstance(statement, Score)
            else self._words.named(statement)
        )

    def _show(self, result: Review) -> None:
        chosen, found = self.rows.current, result.findings
        self.rows.show(found, found.index(chosen) if chosen in found else None)
        self.rules.show(chosen.statements if chosen and chosen in found else ())
        self._offer(chosen if chosen in found else None)
        text = "; ".join([result.summary(), *result.notes])
        self.summary.setText(f"{capital(text)}.")
        self.show_hint(None if found else _NOTHING if result.used is None else "Nothing found.")

    def _follow(self, finding: Finding) -> None:
        self.rules.show(finding.statements, 0)
        self._offer(finding)
        self._go_to(finding.statements[0])
        if finding.case:
            is_clash = finding.kind == "contradiction"
            effect = f"contradicts {finding.atom}" if is_clash else f"lies in the {finding.kind}"
            title = self._words.message(f"Reasoning on a case that {effect}.")
            self.session.open_case(opened(finding.case)._replace(title=title, kept=None))
            self.session.choose_atom(finding.atom)
        self.rows.table.setFocus()

    def _offer(self, finding: Finding | None) -> None:
        lines = [str(rule) for rule in finding.turned_round] if finding else []
        self.turn.setVisible(bool(lines))
        self.turn.setToolTip(
            plain_tooltip("\n".join(["Write these in place of the rules:", *lines]))
        )

    def _turn_round(self) -> None:
        if finding := self.rows.current:
            edit = replace_rules(self.session.document, finding.rules[1:], finding.turned_round)
            self.session.edit(edit, "Turn rules round")
            self._start_again()

    def _go_to(self, rule: Rule | Score) -> None:
        self.session.choose_statement(rule)
        self.reveal(rule)
