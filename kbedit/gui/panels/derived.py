"""The rules that resolution derives, each with its derivation, and a button to adopt one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QSplitter

from kbedit.explain.text.derivations import derivation_lines
from kbedit.explain.wording import counted
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import code_font
from kbedit.language.syntax.canonical import canonical_key
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.deriving import Derivation, DerivedRule, derive_rules
from kbedit.workspace import commands
from kbedit.workspace.adopting import adopted_forms

_HINT = (
    "No two rules resolve yet. Rules that follow from others appear here:\n"
    "from p -> q | r and q -> t, for one, follows p -> r | t."
)


def _derive(reasoner: Reasoner) -> tuple[Derivation, set[str]]:
    return derive_rules(reasoner), adopted_forms(reasoner.rules())


class DerivedPanel(QueryPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._adopted: set[str] = set()
        self.summary = ShrinkingLabel()
        self.rows = Rows[DerivedRule](
            self,
            "Derived rules",
            [
                ViewColumn("Rule", lambda derived: derived.rule),
                ViewColumn("Range", lambda derived: derived.range, 15),
                ViewColumn("Note", self._note, 10, spare=True),
            ],
        )
        self.rows.is_faded = self._is_adopted
        self.rows.picked.connect(self._describe)
        self.derivation = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.derivation.setAccessibleName("Derivation")
        self.derivation.setFont(code_font())
        self.adopt = local_action(self, "Adopt", self._adopt, "Ctrl+Return", icon="add")
        self.adopt_button = button_for(self.adopt, with_text=True)

        top = QHBoxLayout()
        top.addWidget(self.summary, 1)
        top.addWidget(self.adopt_button)
        self.column.addLayout(top)
        content = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        content.addWidget(self.rows.table)
        content.addWidget(self.derivation)
        content.setSizes([5400, 4600])
        content.setFocusProxy(self.rows.table)
        self.set_content(content)

    def refresh(self) -> None:
        self.adopt.setEnabled(False)
        self.summary.setText("Resolving…")
        self.query(_derive, self._show)

    def show_nothing(self, hint: str) -> None:
        self.summary.setText("")
        super().show_nothing(hint)

    def _show(self, result: tuple[Derivation, set[str]]) -> None:
        (rules, complete), self._adopted = result
        chosen = self.rows.current
        row = next((n for n, each in enumerate(rules) if chosen and each.rule == chosen.rule), 0)
        self.rows.show(rules, row if rules else None)
        self.show_hint(None if rules else _HINT)
        more = "" if complete else " The search stopped at c1 or at its limit."
        self.summary.setText(f"{counted(len(rules), 'rule')} derived.{more}")
        self._describe(self.rows.current)

    def _is_adopted(self, derived: DerivedRule) -> bool:
        return canonical_key(derived.rule) in self._adopted

    def _note(self, derived: DerivedRule) -> str:
        return "adopted" if self._is_adopted(derived) else "new" if derived.is_new else "a chain"

    def _describe(self, derived: DerivedRule | None) -> None:
        lines = [str(derived), *derivation_lines(derived)] if derived else []
        self.derivation.setPlainText("\n".join(lines))
        self.adopt.setEnabled(derived is not None and not self._is_adopted(derived))

    def _adopt(self) -> None:
        if derived := self.rows.current:
            self.session.do(commands.adopt, derived)
