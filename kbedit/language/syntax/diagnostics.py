"""What is wrong with a knowledge base, where, and how to mend it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from kbedit.language.syntax.statements import Case, Statement
from kbedit.language.syntax.terms import Atom

Severity = Literal["error", "warning", "hint"]  # a hint is listed, but marks no line


@dataclass(frozen=True, slots=True)
class Fix:
    title: str
    replacement: str  # new text for the statement's entry; empty to delete it


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong with a statement, found by code that never sees the text."""

    statement: Statement
    severity: Severity
    cause: str
    fixes: tuple[Fix, ...] = ()
    about: str | None = None  # the words to underline, if not the whole statement
    within: Case | None = None  # the case that holds the statement; fixes are for that line alone
    atom: Atom | None = None  # whose explanation shows the cause


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """Lines and columns count from 1, in characters. `end_column` is just past the last one."""

    line: int
    column: int
    end_column: int
    severity: Severity
    cause: str
    fixes: tuple[Fix, ...] = ()
    path: str | None = None
    atom: Atom | None = None  # whose explanation shows the cause

    def in_file(self, path: object) -> "Diagnostic":
        return replace(self, path=str(path))

    def __str__(self) -> str:
        file = "" if self.path is None else f"{self.path}:"
        return f"{file}{self.line}:{self.column}: {self.severity}: {self.cause}"


class KBError(Exception):
    """Input that cannot be used, with every reason."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


_Found = TypeVar("_Found", Problem, Diagnostic)


def errors_among(found: Iterable[_Found]) -> list[_Found]:
    return [each for each in found if each.severity == "error"]


def refusal(cause: str, length: int = 1) -> KBError:
    """For input that is refused as a whole. It points at the first `length` characters."""
    return KBError([Diagnostic(1, 1, length + 1, "error", cause)])


@contextmanager
def naming_file(path: object) -> Iterator[None]:
    """Gives this path to the diagnostics of a KBError raised inside."""
    try:
        yield
    except KBError as error:
        raise KBError(each.in_file(path) for each in error.diagnostics) from None
