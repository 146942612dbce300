import pytest
from PySide6.QtGui import QAction

from kbedit.gui.widgets import keys


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("linux", [["Ctrl+H"], ["Ctrl+Space"], ["Del"]]),
        ("darwin", [["Ctrl+Alt+F"], ["Alt+Esc"], ["Backspace", "Del"]]),
    ],
)
def test_keys_that_belong_to_macos_are_left_to_it(open_window, monkeypatch, platform, expected):
    monkeypatch.setattr(keys, "sys", type("System", (), {"platform": platform}))
    window = open_window("rain")
    actions = [window.menus.named["Replace"]]
    for panel, text in (("text", "Complete the word"), ("trials", "Delete the trial")):
        found = window.show_panel(panel).findChildren(QAction)
        actions += [action for action in found if action.text() == text]
    assert [[key.toString() for key in action.shortcuts()] for action in actions] == expected
