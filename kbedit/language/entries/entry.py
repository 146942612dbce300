"""The pieces that a document's text is made of."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from kbedit.language.parsing.cursor import Mention, is_symbol
from kbedit.language.parsing.parser import Parsed, parse_exactly
from kbedit.language.parsing.tokens import Token, code_tokens
from kbedit.language.syntax.conditions import scores_in
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.lines import split_lines
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Rule, Statement
from kbedit.language.syntax.terms import FUNCTIONS

OFF = "#off:"


@dataclass(slots=True, eq=False)
class Entry:
    """A statement with its comments, or a blank, comment or bad line. Never change one.

    It is not frozen only because that would double the time to load a large file.
    """

    text: str  # with its line ending
    statement: Statement | None = None
    enabled: bool = True  # false if each line is the comment `#off: ...`
    line_count: int = 1
    diagnostic: Diagnostic | None = None  # from parsing; its line counts from the entry's first

    @property
    def code(self) -> str:
        """The text with spaces for any `#off:`, so that offsets in the two agree."""
        return self.text if self.enabled else unmasked(self.text)

    @property
    def is_unfinished(self) -> bool:
        """Whether it failed to parse, and so might run on into a line written below it."""
        return self.statement is None and self.diagnostic is not None

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#") and not self.text.startswith(OFF)

    def mentions(self) -> list[Mention]:
        """The names in the statement, in order, each with its kind and its place in the text."""
        if self.statement is None:
            return []
        found = _parsed(self.code).mentions
        if isinstance(self.statement, Rule | Score):
            # The parser took these for functions; see `syntax/shadowing.py`.
            scores = {atom.predicate for atom in scores_in(self.statement.conditions())}
            if shadowing := scores.intersection(FUNCTIONS):
                pairs = pairwise(code_tokens(self.code))
                called = (a for a, b in pairs if a.value in shadowing and is_symbol(b, "("))
                found = list({*found, *(Mention("predicate", token) for token in called)})
        return sorted(found, key=lambda mention: mention.token.start)

    def lines(self) -> list[list[Token]]:
        """The tokens of each statement of a case, or each criterion of a score."""
        return _parsed(self.code).lines

    def tokens_of(self, statement: Statement) -> list[Token]:
        """Those of that statement if it is inside this case, or else all of the entry's."""
        if isinstance(self.statement, Case) and statement in self.statement.statements:
            return self.lines()[self.statement.statements.index(statement)]
        return code_tokens(self.code)


@lru_cache(maxsize=1)  # a long case may have a problem on every line
def _parsed(code: str) -> Parsed:
    return parse_exactly(code, code_tokens(code))


@dataclass(slots=True, eq=False)
class FileEnd(Entry):
    """Follows each file in a document that joins several. It has a line, and no edit crosses it."""

    path: str = ""
    rank: int = 0  # where files set the same key, the highest wins


def unmasked(text: str) -> str:
    return "".join(" " * len(OFF) + line[len(OFF) :] for line in split_lines(text))


def switched_off(text: str) -> str:
    return "".join(f"{OFF} {line}" for line in split_lines(text))


def switched_on(text: str) -> str:
    return "".join(line.removeprefix(OFF).removeprefix(" ") for line in split_lines(text))
