"""A position in one statement's tokens, and the reading of single words and numbers."""

import typing
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from kbedit import limits
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.diagnostics import Fix
from kbedit.language.syntax.spelling import number_value, percentage, quote
from kbedit.language.syntax.terms import Constant, Term, Variable

_T = TypeVar("_T")

# "rule" is the name of a rule or of a fact. A model's variable is a predicate, its value an
# individual.
SymbolKind = typing.Literal["predicate", "individual", "rule"]
NAMES = (Kind.NAME, Kind.QUOTED)
_PUNCTUATION = (Kind.SYMBOL, Kind.KEYWORD)
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
GOES_ON = ("&", "|", "or", "->", ",", ":-")  # a line that ends in one of these is unfinished


class Mention(NamedTuple):
    kind: SymbolKind
    token: Token


class Mistake(Exception):
    """Something wrong at `text[start:end]` of one statement."""

    def __init__(self, cause: str, start: int, end: int, *fixes: Fix) -> None:
        super().__init__(cause)
        self.cause, self.start, self.end, self.fixes = cause, start, end, fixes

    def saying(self, cause: str) -> "Mistake":
        return Mistake(cause, self.start, self.end)


def is_symbol(token: Token, *values: str) -> bool:
    """Whether the token is one of these symbols or reserved words."""
    return token.value in values and token.kind in _PUNCTUATION


class SetBraces:
    """Tells the braces of `?r in {a, b}` from those of a block, over one or more lines."""

    def __init__(self) -> None:
        self.is_open = False

    def as_brackets(self, tokens: list[Token]) -> list[Token]:
        """Return the next tokens, with round brackets in the place of a set's braces."""
        found = list(tokens)
        for place, token in enumerate(tokens):
            if token.value == "{" and _opens_set(tokens, place):
                self.is_open, found[place] = True, token._replace(value="(")
            elif self.is_open and is_symbol(token, "}"):
                self.is_open, found[place] = False, token._replace(value=")")
        return found


def _opens_set(tokens: list[Token], place: int) -> bool:
    """A name comes before the `in` of `variable sky in {` and of `score in {`."""
    if place < 2 or not is_symbol(tokens[place], "{"):
        return False
    before, word = tokens[place - 2 : place]
    return word.kind is Kind.NAME and word.value.lower() == "in" and before.kind is not Kind.NAME


def without_sets(tokens: list[Token]) -> list[Token]:
    return SetBraces().as_brackets(tokens)


class Cursor:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        if len(tokens) > 1 and is_symbol(tokens[-1], "."):
            tokens = tokens[:-1]
        self.text = text
        self.tokens = tokens
        self._count = len(tokens)
        self.position = 0
        self.mentions: list[Mention] = []
        self.has_alternatives = False
        self.lines: list[list[Token]] = []  # of a block: the tokens of each statement or criterion
        end = max((token.end for token in tokens), default=0)
        self._end = Token(Kind.END, "", end, end)

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if 0 <= position < self._count else self._end

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def at(self, *values: str, ahead: int = 0) -> bool:
        position = self.position + ahead  # this is `peek`, written out because it is so busy
        token = self.tokens[position] if 0 <= position < self._count else self._end
        return token.value in values and token.kind in _PUNCTUATION

    def at_word(self, *words: str, ahead: int = 0) -> bool:
        """For the words that are keywords only in their place."""
        token = self.peek(ahead)
        return token.kind is Kind.NAME and token.value.lower() in words

    def at_line_start(self, ahead: int = 0) -> bool:
        gap = self.text[self.peek(ahead - 1).end : self.peek(ahead).start]
        return "\n" in gap or "\r" in gap

    def accept(self, *values: str) -> bool:
        token = self.peek()
        found = token.value in values and token.kind in _PUNCTUATION
        self.position += found
        return found

    def accept_word(self, word: str) -> bool:
        found = self.at_word(word)
        self.position += found
        return found

    def require(self, value: str, wanted: str = "") -> None:
        if not self.accept(value):
            raise self.expected(wanted or f"`{value}`")

    def finish(self, wanted: str = "the end of the statement") -> None:
        if self.peek().kind is not Kind.END:
            raise self.expected(wanted)

    def separated(self, read: Callable[["Cursor"], _T], *separators: str) -> tuple[_T, ...]:
        items = [read(self)]
        while self.accept(*separators):
            items.append(read(self))
        return tuple(items)

    def block(self, what: str) -> Iterator["Cursor"]:
        """Reads `{ … }`, and gives a cursor for each line in it. A `;` also ends a line."""
        opening = self.peek()
        self.require("{", "`{` on this line")
        outline = Cursor(self.text, without_sets(self.tokens))
        outline.position = self.position
        if not any(is_symbol(token, "}") for token in outline.tokens[self.position :]):
            raise self.mistake(f"this {what} has no closing `}}`", opening)
        while not outline.accept("}"):
            start = outline.position
            outline.take()
            while not outline._at_end_of_line():
                outline.take()
            self.position = outline.position
            line = Cursor(self.text, self.tokens[start : self.position])
            line.mentions = self.mentions
            self.lines.append(line.tokens)
            yield line
            outline.accept(";")
        self.position = outline.position

    def _at_end_of_line(self) -> bool:
        if self.at("}", ";"):
            return True
        return self.at_line_start() and not (self.at(*GOES_ON, "(", ahead=-1) or self.at(")"))

    def typed(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def mistake(self, cause: str, first: Token, *fixes: Fix) -> Mistake:
        """A mistake that runs from `first` to the last token read."""
        return Mistake(cause, first.start, max(first.end, self.peek(-1).end), *fixes)

    def rewritten(self, title: str, first: Token, last: Token, new: str) -> Fix:
        return Fix(title, (self.text[: first.start] + new + self.text[last.end :]).rstrip("\r\n"))

    def expected(self, wanted: str) -> Mistake:
        token = self.peek()
        if token.kind is Kind.END:
            last = self.tokens[-1] if self.tokens else token
            after = f" after {self._shown(last)}" if self.tokens else ""
            return Mistake(f"expected {wanted}{after}", last.start, last.end)
        if token.kind is Kind.BAD:
            return Mistake(token.value, token.start, token.end)
        return Mistake(f"expected {wanted}, but found {self._shown(token)}", token.start, token.end)

    def _shown(self, token: Token) -> str:
        typed = self.typed(token)
        return f"`{typed}`" if len(typed) <= 40 else f"`{typed[:40]}…`"

    def name(self, kind: SymbolKind, wanted: str = "a name") -> str:
        token = self.peek()
        if token.kind not in NAMES:
            raise self._not_a_name(token, wanted)
        self.mentions.append(Mention(kind, self.take()))
        return token.value

    def _not_a_name(self, token: Token, wanted: str) -> Mistake:
        mistake = self.expected(wanted)
        if token.kind not in (Kind.KEYWORD, Kind.DATE) or not self.typed(token).isascii():
            return mistake
        quoted = quote(self.typed(token))
        what = "a date" if token.kind is Kind.DATE else "a reserved word"
        cause = f"{mistake.cause}, which is {what}; as a name it is written {quoted}"
        return self.mistake(cause, token, self.rewritten(f"Write {quoted}", token, token, quoted))

    def at_number(self, ahead: int = 0) -> bool:
        return self.peek(ahead + self.at("-", "+", ahead=ahead)).kind is Kind.NUMBER

    def number(self, wanted: str = "a number") -> int | float:
        if not self.at_number():
            raise self.expected(wanted)
        sign = self.take().value if self.at("-", "+") else ""
        token = self.take()
        if len(token.value) > limits.MAX_NUMBER_LENGTH:
            cause = f"a number may have at most {limits.MAX_NUMBER_LENGTH} characters"
            raise self.mistake(cause, token)
        if float(token.value) > float(limits.MAX_NUMBER):
            raise self.mistake(f"a number may be at most {limits.MAX_NUMBER:.0e}", token)
        return number_value(sign + token.value)

    def probability(self, what: str = "a probability") -> float:
        first = self.peek()
        value = self.number("a number from 0 to 1")
        if first.value.isdigit() and first.value != str(value) and self.at(",", ahead=-2):
            # Otherwise [0,01], with a decimal comma, would pass as the range [0, 1].
            raise self.mistake(f"`{first.value}` starts with a needless zero", first)
        if self.accept("%"):
            value = percentage(value)
        elif self.accept("/"):
            divisor = self.number()
            if divisor == 0:
                raise self.mistake("this fraction divides by zero", first)
            value /= divisor
        if not 0 <= value <= 1:
            is_percentage = self.peek(-1) is first and 1 < value <= 100
            meant = f"{first.value}%"
            fixes = [self.rewritten(f"Write {meant}", first, first, meant)]
            cause = f"{what} must be from 0 to 1, and this is {value:g}"
            raise self.mistake(cause, first, *(fixes if is_percentage else ()))
        return float(value)

    def constant(self, wanted: str = "a name or a number") -> Constant:
        return self.number() if self.at_number() else self.name("individual", wanted)

    def term(self) -> Term:
        if self.peek().kind is Kind.VARIABLE:
            return Variable(self.take().value)
        return self.constant("a name, a number or a variable")

    def comparison_operator(self) -> str:
        if not self.at(*COMPARISONS):
            raise self.expected(f"a comparison ({' '.join(COMPARISONS)})")
        return self.take().value
