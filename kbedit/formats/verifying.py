"""The last step of every import: the text that it wrote must read back as what it meant."""

from collections.abc import Iterable, Mapping

from kbedit.formats.refusal import Place, quoted
from kbedit.language.diagnostics import KBError
from kbedit.language.document import Document
from kbedit.language.parser import parse_statement
from kbedit.language.statements import Statement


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
