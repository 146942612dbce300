"""Shortcuts as this system has them."""

import sys

from PySide6.QtGui import QKeySequence

# ⌘H hides the program and ⌘Space opens Spotlight. The key marked "delete" is Qt's Backspace.
_ON_MACOS = {"Ctrl+H": ["Ctrl+Alt+F"], "Ctrl+Space": ["Alt+Esc"], "Del": ["Backspace", "Del"]}


def shortcuts(*keys: str) -> list[QKeySequence]:
    replaced = _ON_MACOS if sys.platform == "darwin" else {}
    names = dict.fromkeys(name for key in keys for name in replaced.get(key, [key]))
    return [QKeySequence(name) for name in names]
