"""Showing the expectations that Keep is about to change, or must leave failing."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from kbedit.consulting.keeping import Keeping
from kbedit.language.syntax.terms import show_term

_LINES_SHOWN = 8
Button = QMessageBox.StandardButton


def choose_keeping(parent: QWidget, own_only: Keeping, renewing_all: Keeping) -> Keeping | None:
    """Return the plan that the user accepts, if any. With nothing to show, it does not ask."""
    if not (own_only.renewals or own_only.failing):
        return own_only
    further = [each for each in renewing_all.renewals if each not in own_only.renewals]
    sections: dict[str, Sequence[object]] = {
        "These expectations, which Keep wrote, will change:": own_only.renewals,
        "Keep leaves what it did not write, so the case will fail on these:": own_only.failing,
        "Renew all would also make these changes:": further,
    }
    question = f"Keep case {show_term(own_only.case.name)}?"
    box = QMessageBox(QMessageBox.Icon.Question, "kbedit", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText("\n\n".join([question, *_paragraphs(sections, _LINES_SHOWN)]))
    if any(len(lines) > _LINES_SHOWN for lines in sections.values()):
        box.setDetailedText("\n\n".join(_paragraphs(sections, None)))
    box.addButton(Button.Cancel)
    box.addButton(Button.Ok).setText("Keep")
    if further:
        box.addButton(Button.YesToAll).setText("Renew all")
    box.setDefaultButton(Button.Ok)
    answer = Button(box.exec())
    box.deleteLater()
    return {Button.Ok: own_only, Button.YesToAll: renewing_all}.get(answer)


def _paragraphs(sections: dict[str, Sequence[object]], most: int | None) -> list[str]:
    paragraphs = []
    for heading, lines in sections.items():
        shown = [f"• {each}".replace("`", "") for each in lines[:most]]
        more = [f"and {len(lines) - len(shown)} more"] * (len(lines) > len(shown))
        paragraphs += ["\n".join([heading, *shown, *more])] * bool(lines)
    return paragraphs
