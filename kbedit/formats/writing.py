"""The .kb text that an import writes, which must read back as what it meant."""

import re
from collections.abc import Iterable, Mapping

from kbedit.formats.refusal import Place, quoted
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Statement


def as_comment(text: str) -> list[str]:
    """Foreign text as .kb comment lines, from which no part of it can escape."""
    lines = (re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", line) for line in text.splitlines())
    return [f"# {line.strip()}".rstrip() for line in lines]


def verified_text(lines: Iterable[str], sources: Mapping[Statement, Place]) -> str:
    """Whatever the language cannot hold, such as a name past its limits, is refused at source."""
    text = "\n".join(lines) + "\n"
    read = set(Document(text).statements())
    errors = [
        place.error(f"{quoted(str(statement))} cannot be written in a .kb file{_cause(statement)}")
        for statement, place in sources.items()
        if statement not in read
    ]
    if errors:
        raise KBError(errors)
    return text


def _cause(statement: Statement) -> str:
    try:
        parse_statement(str(statement))
    except KBError as error:
        return f": {error.diagnostics[0].cause}"
    return ""
