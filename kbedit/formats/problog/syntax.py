"""Prolog syntax: text to clauses, as trees. More is parsed than can be imported, so that a
refusal can name what it refuses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbedit.formats.refusal import Place, quoted
from kbedit.formats.scanning import Lexeme, scan
from kbedit.language.syntax.diagnostics import KBError
from kbedit.limits import MAX_NESTING

_TOKEN = re.compile(
    r"""(?P<space>\s+)
      | (?P<comment>%[^\n]*|/\*.*?\*/)
      | (?P<unclosed>/\*.*)
      | (?P<number>(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?(?!\w))
      | (?P<name>\w[\w\u0300-\u036f]*+)
      | (?P<quoted>'(?:[^'\\\n]|\\[^\n]|'')*+'|"(?:[^"\\\n]|\\[^\n]|"")*+")
      | (?P<end>[.?](?=[\s%]|/\*|\Z)|\.(?=[^\W\d]))
      | (?P<mark>:-|<-|::|\?-|->|\\\+|=\.\.|=:=|=\\=|\\==|\\=|==|=<|>=|<=|!=|@[<>=]+|\*\*|//|.)""",
    re.VERBOSE | re.DOTALL,
)

COMPARISONS = ("=", "\\=", "==", "\\==", "=:=", "=\\=", "<", ">", "=<", ">=", "<=", "!=")
# Prolog's priorities, except that `::` binds tighter than `;`, as in ProbLog.
_INFIX = {
    **dict.fromkeys((":-", "<-"), 1200),
    ";": 1100,
    "->": 1050,
    ",": 1000,
    "::": 950,
    **dict.fromkeys((*COMPARISONS, "is", "=..", "@<", "@>", "@=<", "@>=", "~"), 700),
    **dict.fromkeys("+-", 500),
    **dict.fromkeys(("*", "/", "//", "mod", "rem", "div"), 400),
    **dict.fromkeys(("**", "^", ":"), 200),
}
_PREFIX = {":-": 1200, "?-": 1200, "\\+": 900, "not": 900, "-": 200}
_CLAUSE, _ARGUMENT = 1200, 999


class Syntax(NamedTuple):
    """`kind` is name, quoted, number, variable, operator or list. `,` and `;` take any count."""

    kind: str
    text: str
    place: Place
    args: tuple["Syntax", ...] = ()

    def is_operator(self, *texts: str) -> bool:
        return self.kind == "operator" and self.text in texts

    @property
    def signature(self) -> str:
        return quoted(f"{self.text}/{len(self.args)}" if self.kind == "name" else self.text)


def head_and_body(clause: Syntax) -> tuple[Syntax, Syntax | None]:
    has_body = clause.is_operator(":-", "<-") and len(clause.args) == 2
    return (clause.args[0], clause.args[1]) if has_body else (clause, None)


class Passage(NamedTuple):
    """One clause's tokens, ending with its full stop, and the comments in it or after it on its
    last line. A comment that stands alone has no tokens."""

    tokens: list[Lexeme]
    comments: list[Lexeme]

    @property
    def lines(self) -> tuple[int, int]:
        both = self.tokens + self.comments
        last = max(token.place.line + token.text.count("\n") for token in both)
        return min(token.place.line for token in both), last


def passages(text: str) -> Iterator[Passage]:
    current = Passage([], [])
    for token in scan(_TOKEN, text):
        ended = bool(current.tokens) and current.tokens[-1].kind == "end"
        if ended and (token.kind != "comment" or token.place.line > current.tokens[-1].place.line):
            yield current
            current = Passage([], [])
        if token.kind != "comment":
            current.tokens.append(token)
        elif current.tokens:
            current.comments.append(token)
        else:
            yield Passage([], [token])
    if current.tokens:
        yield current


def parse_clause(tokens: list[Lexeme]) -> Syntax:
    parser = _Parser(tokens)
    clause = parser.term(_CLAUSE, 0)
    if parser.next.kind != "end":
        raise parser.unexpected("a full stop")
    if parser.next.text == "?":
        return Syntax("operator", "?-", clause.place, (clause,))
    return clause


class _Parser:
    def __init__(self, tokens: list[Lexeme]) -> None:
        self._waiting = [Lexeme("missing", "", tokens[-1].place), *reversed(tokens)]

    @property
    def next(self) -> Lexeme:
        return self._waiting[-1]

    def term(self, most: int, depth: int) -> Syntax:
        left = self._operand(depth)
        while (priority := _INFIX.get(self.next.text, most + 1)) <= most:
            operator = self._waiting.pop()
            depth += 1
            operands = [left, self.term(priority - 1, depth)]
            while operator.text in (",", ";") and self._skip(operator.text):
                operands.append(self.term(priority - 1, depth))
            left = Syntax("operator", operator.text, operator.place, tuple(operands))
        return left

    def unexpected(self, wanted: str) -> KBError:
        kind, text, place = self.next
        if kind == "unclosed" or text in ("'", '"'):
            return place.refuse(
                f"this {'comment' if kind == 'unclosed' else 'quote'} is not closed"
            )
        found = "the end of the file" if kind == "missing" else quoted(text)
        return place.refuse(f"expected {wanted}, but found {found}")

    def _operand(self, depth: int) -> Syntax:
        kind, text, place = self.next
        if depth > MAX_NESTING // 2:
            raise place.refuse("this clause is nested too deeply")
        if kind not in ("name", "quoted", "number") and text not in (*_PREFIX, "(", "[", "!"):
            raise self.unexpected("a term")
        self._waiting.pop()
        if text == "(":
            inner = self.term(_CLAUSE, depth + 1)
            self._expect(")")
            return inner
        if text == "[":
            return Syntax(
                "list", "[...]", place, () if self._skip("]") else self._items("]", depth)
            )
        if text == "-" and self.next.kind == "number":
            return Syntax("number", f"-{self._waiting.pop().text}", place)
        if text in _PREFIX:
            return Syntax("operator", text, place, (self.term(_PREFIX[text], depth + 1),))
        if kind == "number":
            return Syntax(kind, text, place)
        if text[0].isdigit():
            raise place.refuse(f"{quoted(text)} is neither a decimal number nor a name")
        if text[0] == "_" or text[0].isupper():
            if self.next.text == "(":
                raise place.refuse(f"{quoted(text)} is a variable: start a predicate in lower case")
            return Syntax("variable", text, place)
        args = self._items(")", depth) if self._skip("(") else ()
        return Syntax("quoted" if kind == "quoted" else "name", text, place, args)

    def _items(self, closing: str, depth: int) -> tuple[Syntax, ...]:
        items = [self.term(_ARGUMENT, depth + 1)]
        while self._skip(",") or (closing == "]" and self._skip("|")):
            items.append(self.term(_ARGUMENT, depth + 1))
        self._expect(closing)
        return tuple(items)

    def _expect(self, text: str) -> None:
        if not self._skip(text):
            raise self.unexpected(quoted(text))

    def _skip(self, text: str) -> bool:
        found = self.next.text == text
        if found:
            self._waiting.pop()
        return found
