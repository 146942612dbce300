"""Reading the Bayesian Interchange Format, in the dialects of bnlearn and JavaBayes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbedit.formats.networks import Labels, NetworkBuilder, read_probability
from kbedit.formats.refusal import Place, quoted
from kbedit.formats.scanning import Token, scan
from kbedit.language.syntax.diagnostics import KBError

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|/\*.*?\*/)
      | (?P<unclosed>/\*.*)
      | (?P<string>"[^"\n]*")
      | (?P<mark>[{}()\[\];,|"])
      | (?P<word>(?:[^\s{}()\[\];,|"/]|/(?![/*]))++)""",
    re.VERBOSE | re.DOTALL,
)


class _Entry(NamedTuple):
    """A line of a probability block: a labelled row, a flat `table` or a `default` row."""

    opening: Token
    labels: list[Token]
    numbers: list[float]


class _Probability(NamedTuple):
    place: Place
    names: list[str]  # the child and then its parents
    entries: list[_Entry]


def bif_to_kb(text: str) -> str:
    builder = NetworkBuilder()
    for block in _Parser(text, builder).probability_blocks():
        child, *parents = block.names
        builder.add_table(child, parents, _rows(block, builder), block.place)
    return builder.text()


def _rows(block: _Probability, builder: NetworkBuilder) -> dict[Labels, Sequence[float]]:
    child, *parents = block.names
    wanted = dict.fromkeys(builder.row_labels(child, parents, block.place))
    width = len(builder.labels(child, block.place))
    rows: dict[Labels, Sequence[float]] = {}
    defaults: dict[Labels, Sequence[float]] = {}
    for opening, labels, numbers in block.entries:
        place = opening.place
        if opening.text.lower() == "table":
            new = builder.split_rows(child, parents, numbers, place, child_fastest=False)
        elif len(numbers) != width:
            raise place.refuse(
                f"a row of {quoted(child)} needs {width} numbers, but this has {len(numbers)}"
            )
        elif opening.text == "(":
            key = tuple(_names(labels, len(parents)))
            if key not in wanted:
                raise _no_such_row(key, block, builder, place)
            new = {key: numbers}
        elif defaults:
            raise place.refuse(f"the table of {quoted(child)} has two default rows")
        else:
            defaults = dict.fromkeys(wanted, numbers)
            continue
        if not rows.keys().isdisjoint(new):
            raise place.refuse(f"this gives a row of {quoted(child)} for the second time")
        rows.update(new)
    return defaults | rows


def _no_such_row(
    labels: Labels, block: _Probability, builder: NetworkBuilder, place: Place
) -> KBError:
    child, *parents = block.names
    for parent, label in zip(parents, labels, strict=False):
        if label not in builder.labels(parent, place):
            return place.refuse(f"{quoted(parent)} has no value {quoted(label)}")
    return place.refuse(
        f"a row of {quoted(child)} needs {len(parents)} labels, but this has {len(labels)}"
    )


def _text(token: Token) -> str:
    return token.text[1:-1] if token.kind == "string" else token.text


def _names(tokens: list[Token], expected: int) -> list[str]:
    """Names part at spaces or commas; at commas alone if that gives the number expected."""
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token.kind == "mark":
            groups.append([])
        else:
            groups[-1].append(_text(token))
    words = [word for group in groups for word in group]
    phrases = [" ".join(group) for group in groups if group]
    unquoted = all(token.kind != "string" for token in tokens)
    return phrases if unquoted and len(phrases) == expected else words


class _Parser:
    def __init__(self, text: str, builder: NetworkBuilder) -> None:
        self._tokens = scan(_TOKEN, text)
        self._next = Token("end", "", Place(1))
        self._take()
        self._builder = builder

    def probability_blocks(self) -> list[_Probability]:
        """Read the whole file, declaring its variables on the way."""
        blocks = []
        while self._next.kind != "end":
            keyword = self._expect("network", "variable", "probability")
            if keyword.text.lower() == "probability":
                blocks.append(self._probability(keyword.place))
            elif keyword.text.lower() == "variable":
                self._variable(keyword.place)
            else:
                self._list("{")
                self._entry_start()
            self._skip(";")
        return blocks

    def _variable(self, place: Place) -> None:
        if self._next.kind not in ("word", "string"):
            raise self._unexpected("the variable's name")
        name = _text(self._take())
        self._expect("{")
        labels: list[str] = []
        if self._entry_start("type"):
            self._expect("discrete")
            self._expect("[")
            count = "".join(token.text for token in self._list("]"))
            self._expect("{")
            labels = _names(self._list("}"), int(count) if re.fullmatch(r"\d{1,9}", count) else 0)
            if count != str(len(labels)):
                raise place.refuse(
                    f"{quoted(name)} should have {quoted(count)} values, but lists {len(labels)}"
                )
            self._skip(";")
            self._entry_start()
        self._builder.declare(name, labels, place)

    def _probability(self, place: Place) -> _Probability:
        self._expect("(")
        heading = self._list(")", "|")
        names = [_text(token) for token in heading if token.kind != "mark"]
        if not names or any(token.text == "|" for token in heading[:1] + heading[2:]):
            raise place.refuse("a probability block is for one variable, named before its parents")
        self._expect("{")
        entries = []
        while opening := self._entry_start("(", "table", "default"):
            labels = self._list(")") if opening.text == "(" else []
            words = [token for token in self._list(";") if token.kind != "mark"]
            numbers = [read_probability(word.text, word.place) for word in words]
            entries.append(_Entry(opening, labels, numbers))
        return _Probability(place, names, entries)

    def _entry_start(self, *openings: str) -> Token | None:
        """Pass over properties to one of `openings`, or to the brace that ends the block."""
        while (token := self._expect(*openings, "property", "}")).text.lower() == "property":
            # Stopping at a brace or a row keeps a missing semicolon from swallowing numbers.
            while not self._skip(";"):
                starts_line = self._next.place.line > token.place.line
                if self._next.kind == "end" or (
                    starts_line and self._next.text.lower() in (*openings, "}")
                ):
                    raise token.place.refuse("this property does not end with `;`")
                self._take()
        return None if token.text == "}" else token

    def _list(self, closing: str, separator: str = ",") -> list[Token]:
        """The names and separators up to `closing`."""
        tokens = []
        while not self._skip(closing):
            if self._next.kind not in ("word", "string") and self._next.text not in (
                ",",
                separator,
            ):
                raise self._unexpected(quoted(closing))
            tokens.append(self._take())
        return tokens

    def _expect(self, *texts: str) -> Token:
        if self._next.text.lower() not in texts:
            raise self._unexpected(" or ".join(map(quoted, texts)))
        return self._take()

    def _skip(self, text: str) -> bool:
        found = self._next.text == text
        if found:
            self._take()
        return found

    def _take(self) -> Token:
        taken = self._next
        self._next = next(self._tokens, None) or Token("end", "", taken.place)
        if self._next.kind == "unclosed":
            raise self._next.place.refuse("this comment is never closed")
        return taken

    def _unexpected(self, wanted: str) -> KBError:
        found = "the end of the file" if self._next.kind == "end" else quoted(self._next.text)
        return self._next.place.refuse(f"expected {wanted}, but found {found}")
