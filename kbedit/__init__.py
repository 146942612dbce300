"""An editor and reasoner for facts and default rules. Start with `load` or `loads`."""

from importlib import import_module
from typing import TYPE_CHECKING

from kbedit.collector import collector_paused

if TYPE_CHECKING:
    from kbedit.belief.ranges import Belief
    from kbedit.knowledge_base import KnowledgeBase, learn, load, loads, serve
    from kbedit.language.syntax.diagnostics import Diagnostic, KBError
    from kbedit.reasoning.trace.records import Answer, Change

__version__ = "0.3.0"
__all__ = [
    "Answer",
    "Belief",
    "Change",
    "Diagnostic",
    "KBError",
    "KnowledgeBase",
    "learn",
    "load",
    "loads",
    "serve",
]


def __getattr__(name: str) -> object:
    """Import on first use, so that using one part of the package does not load the reasoner."""
    if name not in __all__:
        raise AttributeError(f"module 'kbedit' has no attribute {name!r}")
    with collector_paused(importing=True):
        found = globals()[name] = getattr(import_module("kbedit.knowledge_base"), name)
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
