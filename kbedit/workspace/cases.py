"""A case that is open: statements that are reasoned on, but are not the base's own."""

from typing import NamedTuple

from kbedit.language.syntax.statements import Statement


class OpenCase(NamedTuple):
    """A row of a table, a kept case, or the answers of a consultation so far."""

    title: str  # to tell the user that it is open
    statements: tuple[Statement, ...]  # facts, observations and subjects
    alone: bool = False  # they are a whole base, which stands in for the files until an edit
