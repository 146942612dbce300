"""What Problems would say of a statement, found before it is added."""

from kbedit.language import edits
from kbedit.language.document.document import Document, Entry
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement

_MOST_ENTRIES_CHECKED = 400  # it is done at every keystroke


class Rehearsal:
    """A small base is checked whole. In a large one the statement is checked almost alone."""

    def __init__(self, document: Document, structure: list[Statement], old: Entry | None) -> None:
        if len(document) <= _MOST_ENTRIES_CHECKED:
            others = [e.statement for e in document if e.enabled and e.statement and e is not old]
        else:
            others = [each for each in structure if isinstance(each, Score | VariableDeclaration)]
        self._document = Document("".join(f"{each}\n" for each in others))

    def doubts(self, statement: Fact | Rule) -> list[str]:
        document, first_line = self._document, self._document.line_count + 1
        if document.find(statement):
            return ["this is already in the base"]
        document.apply(edit := edits.add(document, statement))
        found = [each for each in document.diagnostics() if each.line >= first_line]
        document.apply(edit.inverse())
        return [each.cause for each in found]
