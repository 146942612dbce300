import httpx
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMessageBox

from kbedit.gui.views.sharing import SharingDialog
from tests.gui.driving import click
from tests.serving.visiting import PUMPS


@pytest.fixture
def opened(monkeypatch):
    links = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: links.append(url.toString()))
    return links


def share(window):
    window.menus.named["Share as a web page"].trigger()
    dialog = window.findChild(SharingDialog)
    dialog.log.setChecked(True)
    dialog.accept()
    return window.files.sharing_banner


def test_sharing_shows_the_link_and_ends_with_the_window(open_window, qtbot, opened, tmp_path):
    window = open_window(PUMPS)
    banner = share(window)
    qtbot.waitUntil(lambda: bool(opened), timeout=60_000)
    assert banner.label.text() == f"base.kb is shared at {opened[0]}"
    click(banner.buttons["Copy link"])
    link = QApplication.clipboard().text()
    httpx.post(f"{link}consult", json={"answers": {"heat": 130}}, trust_env=False)
    window.close()
    assert banner.isHidden()
    assert banner.process.state() == banner.process.ProcessState.NotRunning
    assert ",130,yes," in (tmp_path / "base-cases.csv").read_text("utf-8-sig")


def test_a_base_with_errors_is_not_shared(open_window, qtbot, opened):
    window = open_window("noisy(")
    banner = share(window)
    qtbot.waitUntil(banner.isHidden, timeout=60_000)
    assert "base.kb:1:" in window.findChild(QMessageBox).text()
    assert not opened
