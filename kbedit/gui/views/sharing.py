"""File ▸ Share as a web page: the choices, the server, and the banner that shows its link."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QProcess, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from kbedit.gui.app.session import Session
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.messages import Button, ask, show_error
from kbedit.gui.widgets.panel import plain_label

_MILLISECONDS_TO_STOP = 5_000


class SharingBanner(Banner):
    """`kbedit serve` runs as a process of its own, so that no visitor can slow the window."""

    def __init__(self, session: Session, save: Callable[[], bool]) -> None:
        super().__init__()
        self.url = ""
        self._session, self._save = session, save
        self._name = self._messages = ""
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.process = QProcess(self)
        self.process.readyReadStandardOutput.connect(self._read_link)
        self.process.readyReadStandardError.connect(self._read_messages)
        self.process.finished.connect(self._ended)

    def choose_and_share(self) -> None:
        files = self._session.files
        if self._session.modified or not files.main.disk.fingerprint:
            question = f"Save {files.main.name}, and share it?"
            reason = "The page follows the file as it is saved."
            choice = ask(self.window(), question, reason, Button.Save | Button.Cancel, Button.Save)
            if choice != Button.Save or not self._save():
                return
        path = self._session.files.main.disk.path
        dialog = SharingDialog(self.window(), path, may_log=self._session.path is not None)
        dialog.accepted.connect(lambda: self._start(path, dialog.options()))
        dialog.open()

    def stop(self) -> None:
        self.process.closeWriteChannel()
        if not self.process.waitForFinished(_MILLISECONDS_TO_STOP):
            self.process.kill()
            self.process.waitForFinished()

    def _start(self, path: Path, options: list[str]) -> None:
        self.stop()
        self._name, self._messages = path.name, ""
        if encoding := self._session.files.encoding:
            options += ["--encoding", encoding]
        command = ["-P", "-m", "kbedit", "serve", str(path), "--port", "0", "--until-input-ends"]
        self.process.start(sys.executable, command + options)
        self.offer(f"Starting to share {self._name}…", {})

    def _read_link(self) -> None:
        if self.process.canReadLine():
            self.url = bytes(self.process.readLine().data()).decode().strip()
            self._show()
            self._open()

    def _read_messages(self) -> None:
        text = bytes(self.process.readAllStandardError().data()).decode(errors="replace")
        self._messages += text
        if self.url:
            self._show(text.strip().partition("\n")[0])

    def _show(self, news: str = "") -> None:
        choices = {"Open": self._open, "Copy link": self._copy, "Stop sharing": self.stop}
        self.offer(f"{self._name} is shared at {self.url}\n{news}".strip(), choices)

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl(self.url))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.url)
        self._session.announced.emit("Copied the link")

    def _ended(self, status: int) -> None:
        self.url = ""
        self.hide()
        if status:
            first, _, others = self._messages.strip().partition("\n")
            show_error(self.window(), f"Could not share {self._name}.", first, others)


class SharingDialog(QDialog):
    def __init__(self, parent: QWidget, path: Path, may_log: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Share as a web page")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._log_path = path.with_name(f"{path.stem}-cases.csv")
        about = plain_label(
            f"The page asks the questions of {path.name} and gives its advice. It shows no rule "
            "or kept case, follows each save, and ends with this window."
        )
        about.setWordWrap(True)
        here = QRadioButton("On &this computer only")
        here.setChecked(True)
        self.network = QRadioButton("With anyone on the &network who has the link")
        name = self._log_path.name.replace("&", "&&")
        self.log = QCheckBox(f"&Record finished cases in {name}")
        self.log.setEnabled(may_log)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("&Share", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for group in ([about], [here, self.network], [self.log]):
            for widget in group:
                column.addWidget(widget)
            column.addSpacing(8)
        column.addWidget(buttons)
        self.setMinimumWidth(440)

    def options(self) -> list[str]:
        host = ["--host", "0.0.0.0"] * self.network.isChecked()
        return host + ["--log", str(self._log_path)] * self.log.isChecked()
