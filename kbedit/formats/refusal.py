"""How an importer points at a place in its source and says why it stops there."""

from typing import NamedTuple

from kbedit.language.syntax.diagnostics import Diagnostic, KBError

_LONGEST_QUOTE = 60


class Place(NamedTuple):
    line: int
    column: int = 1

    def error(self, cause: str) -> Diagnostic:
        return Diagnostic(self.line, self.column, self.column + 1, "error", cause)

    def refuse(self, cause: str) -> KBError:
        return KBError([self.error(cause)])


def quoted(text: str) -> str:
    """Source text for a message: short, on one line, and with what is invisible spelt out."""
    shown = text[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE)
    return (
        "`"
        + "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in shown)
        + "`"
    )
