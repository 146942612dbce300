"""The Help menu's pages."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from kbedit.gui.widgets import meanings

_RANGES = (
    "A belief is a range [low, high]. [1, 1] is true, [0, 0] is false and [0, 1] is unknown. "
    "In a bar, blue from the left is the evidence for, orange from the right is the evidence "
    "against, and the grey between them is what is not known."
)
_LANGUAGE = {
    "bird(Tweety)": "A certain fact.",
    "not swims(Tweety) [0.8, 1]": "A fact with a range.",
    "bird(?x) -&gt; flies(?x) [0.9, 0.98]": "A default rule; ?x is a variable.",
    "song: bird(?x) -&gt; sings(?x) 14 of 20": "A named rule with trials.",
    "bird(?x) -&gt; flies(?x) unless hurt(?x)": "A rule with an exception.",
    "base flies(?x) 10 of 100": "A base rate: how common the conclusion is in general.",
    "age(?x, ?n) &amp; ?n &gt; 65 -&gt; senior(?x)": "Two premises, one a comparison.",
}


def show_help(parent: QWidget) -> None:
    page = QTextBrowser()
    page.setAccessibleName("Help")
    page.document().setDocumentMargin(14)
    page.setHtml(
        f"<h3>Beliefs</h3><p>{_RANGES}</p>"
        + _section("Chaining", meanings.CHAINING)
        + _section("Settings", meanings.SETTINGS)
        + _section("Tags", meanings.TAGS)
        + _section("Facts and rules", _LANGUAGE)
    )
    dialog = QDialog(parent)
    dialog.setWindowTitle("Quick reference")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(page)
    column.addWidget(buttons)
    dialog.resize(720, 620)
    dialog.show()


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version  # slow to import, and seldom needed

    QMessageBox.about(
        parent,
        "About kbedit",
        f"<h3>kbedit {version('kbedit')}</h3>"
        "<p>An editor and reasoner for facts and default rules, after Matthew Ginsberg's "
        "“Does Probability Have a Place in Non-monotonic Reasoning?” (1985).</p>",
    )


def _section(title: str, rows: Mapping[str, str]) -> str:
    cells = "".join(
        f'<tr><td style="white-space: nowrap"><b>{term}</b></td><td>{meaning}</td></tr>'
        for term, meaning in rows.items()
    )
    return f'<h3>{title}</h3><table cellpadding="3">{cells}</table>'
