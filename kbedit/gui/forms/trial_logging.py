"""Logging one trial, wherever the button for it is."""

import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from kbedit.explain.wording import short_name
from kbedit.gui.app.session import Session
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.workspace import commands


def log_trial(parent: QWidget, session: Session, entry: Entry, success: bool) -> None:
    """Dated today, as one undo step. For a certain statement it first offers to count it."""
    statement = entry.statement
    if obstacle := commands.obstacle_to_trials(entry):
        session.announced.emit(obstacle)
    elif isinstance(statement, Fact | Rule) and statement.strength.is_certain:
        _offer_counting(parent, session, entry, short_name(statement), success)
    else:
        _log(session, entry, success, count=False)


def _offer_counting(
    parent: QWidget, session: Session, entry: Entry, name: str, success: bool
) -> None:
    question = (
        f"{name} is certain, so trials do not move it.\n\n"
        "Make it counted? Its range will then come from its trials alone: "
        "wide at first, and narrower with each one."
    )
    box = QMessageBox(QMessageBox.Icon.Question, "Log a trial", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    count = box.addButton("Make it &counted", QMessageBox.ButtonRole.YesRole)
    keep = box.addButton("&Keep it certain", QMessageBox.ButtonRole.NoRole)
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(count)
    count.clicked.connect(lambda: _log(session, entry, success, count=True))
    keep.clicked.connect(lambda: _log(session, entry, success, count=False))
    box.open()


def _log(session: Session, entry: Entry, success: bool, *, count: bool) -> None:
    if entry in session.document:
        session.choose_entry(entry)
    session.do(commands.log_trial, entry, success, date=datetime.date.today(), make_counted=count)
