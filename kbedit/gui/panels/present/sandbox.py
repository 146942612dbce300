"""The changes that a question from the floor makes to the stage."""

from PySide6.QtWidgets import QWidget

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.diagram import DiagramNode
from kbedit.explain.wording import short_name
from kbedit.gui.app.session import Session
from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.forms.rule_form import RuleForm
from kbedit.language import edits
from kbedit.language.syntax.statements import CERTAIN, Fact, Override, Rule, Statement, Strength


class Sandbox:
    def __init__(self, stage: Session, parent: QWidget) -> None:
        self._stage, self._parent = stage, parent
        self._held: Fact | Rule | None = None  # whose bar is being dragged
        self._is_stated = False
        self._is_reversed = False  # the bar is its atom's, and it says `not`

    def switch(self, statement: Statement, on: bool) -> None:
        stage, step = self._stage, object()
        label = f"Switch {'on' if on else 'off'} {short_name(statement)}"
        for entry in stage.document.find(statement, not on):
            stage.edit(edits.switch(stage.document, entry, on), label, step)

    def switch_node(self, node: DiagramNode) -> None:
        if node.statement:
            self.switch(node.statement, node.is_outline)

    def overrides(self) -> list[tuple[Override, bool]]:
        """Return each with whether it is on. They have no node to tick."""
        entries = self._stage.document
        return [(e.statement, e.enabled) for e in entries if isinstance(e.statement, Override)]

    def add_fact(self) -> None:
        FactForm(self._stage, self._parent).open()

    def add_rule(self) -> None:
        RuleForm(self._stage, self._parent).open()

    def begin_drag(self, node: DiagramNode) -> None:
        """Of an atom with no evidence, the drag states a fact."""
        self._stage.end_merge()
        statement = node.statement
        self._held = statement or (node.atom and Fact(node.atom))
        self._is_stated = statement is not None
        is_denial = isinstance(statement, Fact) and not statement.positive
        self._is_reversed = is_denial and node.instance is None

    def drag(self, shown: Range) -> None:
        if (old := self._held) is None:
            return
        document = self._stage.document
        ends = shown.negated() if self._is_reversed else shown
        ends = Range(round(ends.low, 9), round(ends.high, 9))
        new = old.with_strength(CERTAIN if ends == (1, 1) else Strength(ends))
        if self._is_stated:
            edit = edits.replace_many(document, dict.fromkeys(document.find(old), new))
        else:
            edit = edits.add(document, new)
        # A twin would be dragged along from here on, and a base rate cannot be certain.
        if not document.find(new) and not document.errors_from(edit):
            self._held, self._is_stated = new, True
            self._stage.edit(edit, f"Set {short_name(new)} to {ends}", self)
