"""What Problems would say of a statement, found before it is added."""

from kbedit.language import edits
from kbedit.language.document.document import Document, Entry
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.statements import Fact, Rule, Statement

_MOST_ENTRIES_CHECKED = 400  # it is done at every keystroke


class Rehearsal:
    """A small base is checked whole. In a large one the statement meets only the declarations."""

    def __init__(self, document: Document, structure: list[Statement], old: Entry | None) -> None:
        self._is_whole = len(document) <= _MOST_ENTRIES_CHECKED
        if self._is_whole:
            others = [e.statement for e in document if e.enabled and e.statement and e is not old]
        else:
            others = [each for each in structure if isinstance(each, Declaration)]
        self._document = Document("".join(f"{each}\n" for each in others))

    def doubts(self, statement: Fact | Rule) -> list[str]:
        document, first_line = self._document, self._document.line_count + 1
        if document.find(statement):
            return ["this is already in the base"]
        document.apply(edit := edits.add(document, statement))
        found = [each for each in document.diagnostics() if each.line >= first_line]
        document.apply(edit.inverse())
        # Without the rest of the base, a name may seem unknown or unused that is not.
        return [each.cause for each in found if self._is_whole or each.severity == "warning"]
