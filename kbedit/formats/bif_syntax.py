"""BIF's grammar, in the dialects of bnlearn, JavaBayes and pgmpy."""

import json
import re
from typing import NamedTuple

from kbedit.formats.bif_names import ORIGINAL, heading_names, listed_names
from kbedit.formats.networks import NetworkBuilder, read_probability
from kbedit.formats.refusal import Place, quoted
from kbedit.formats.scanning import Lexeme, as_written, scan
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.terms import Constant

_TOKEN = re.compile(
    r"""(?P<space>\s+|/\*.*?\*/)
      | (?P<comment>//[^\n]*)
      | (?P<unclosed>/\*.*)
      | (?P<string>"[^"\n]*")
      | (?P<mark>[{}()\[\];,|"])
      | (?P<word>(?:[^\s{}()\[\];,|"/]|/(?![/*]))++)""",
    re.VERBOSE | re.DOTALL,
)
_NEEDS_QUOTES = "a name that holds a comma, a bar or an unmatched bracket needs double quotes"


class BlockLine(NamedTuple):
    """A line of a probability block: a labelled row, a flat `table` or a `default` row."""

    opening: Lexeme
    labels: list[Lexeme]
    numbers: list[float]


class Probability(NamedTuple):
    place: Place
    child: list[Lexeme]  # with no bar in the heading, its parents follow it here
    parents: list[Lexeme]
    entries: list[BlockLine]
    properties: list[str]


class Parser:
    def __init__(self, text: str, builder: NetworkBuilder) -> None:
        self._builder = builder
        self._originals: dict[str, dict[str, Constant | None]] = {}  # in the block being read
        self._properties: list[str] = []  # likewise
        self._tokens = scan(_TOKEN, text)
        self._next = Lexeme("end", "", Place(1))
        self._take()

    def probability_blocks(self) -> list[Probability]:
        """Read the whole file, declaring its variables on the way."""
        blocks = []
        while self._next.kind != "end":
            self._originals, self._properties = {}, []
            keyword = self._expect("network", "variable", "probability")
            if keyword.text.lower() == "probability":
                blocks.append(self._probability(keyword.place))
            elif keyword.text.lower() == "variable":
                self._variable(keyword.place)
            else:
                self._until("{")
                self._entry_start()
            self._skip(";")
        return blocks

    def _variable(self, place: Place) -> None:
        if self._next.kind not in ("word", "string") and self._next.text not in ("(", "["):
            raise self._unexpected("the variable's name")
        written = self._until("{")
        if written[-1].place.line > written[0].place.line:
            raise written[0].place.refuse("expected `{` after the variable's name")
        name, *others = heading_names(written, ())
        if others or any(token.text == "|" for token in written):
            raise place.refuse(f"{quoted(as_written(written))} cannot be read: {_NEEDS_QUOTES}")
        labels: list[str] = []
        if self._entry_start("type"):
            self._expect("discrete")
            self._expect("[")
            count = "".join(token.text for token in self._until("]"))
            self._expect("{")
            listed = self._until("}")
            labels = listed_names(listed, int(count) if re.fullmatch(r"\d{1,9}", count) else 0)
            if count != str(len(labels)):
                found = len(heading_names(listed, ())) if "," in (t.text for t in listed) else 0
                raise place.refuse(
                    f"{quoted(name)} should have {quoted(count)} values, "
                    f"but lists {found or len(labels)}; {_NEEDS_QUOTES}"
                )
            self._skip(";")
            self._entry_start()
        self._builder.declare(
            name,
            labels,
            place,
            original=str(self._originals.get("name", {}).get(name, name)),
            original_values=self._originals.get("value"),
        )

    def _probability(self, place: Place) -> Probability:
        self._expect("(")
        heading = self._until("{")
        if not heading or heading.pop().text != ")":
            raise place.refuse("expected `)` after the names of this probability block")
        bar = next((at for at, token in enumerate(heading) if token.text == "|"), len(heading))
        entries = []
        while opening := self._entry_start("(", "table", "default"):
            entries.append(self._entry(opening))
        return Probability(place, heading[:bar], heading[bar + 1 :], entries, self._properties)

    def _entry(self, opening: Lexeme) -> BlockLine:
        labels, rest = [], self._until(";")
        if opening.text == "(":
            closings = [at for at, token in enumerate(rest) if token.text == ")"]
            if not closings:
                raise opening.place.refuse("expected `)` after the labels of this row")
            # A label may hold a bracket, but one on a later line means that `;` is missing.
            last = max(at for at in closings if rest[at].place.line == rest[closings[0]].place.line)
            labels, rest = rest[:last], rest[last + 1 :]
        numbers = []
        for token in rest:
            if token.text == "(":
                raise token.place.refuse("expected `;`, but found `(`")
            if token.text != ",":
                numbers.append(read_probability(token.text, token.place))
        return BlockLine(opening, labels, numbers)

    def _entry_start(self, *openings: str) -> Lexeme | None:
        """Pass over properties to one of `openings`, or to the brace that ends the block."""
        while (token := self._expect(*openings, "property", "}")).text.lower() == "property":
            # Stopping at a brace or a row keeps a missing semicolon from swallowing numbers.
            words = []
            while not self._skip(";"):
                starts_line = self._next.place.line > token.place.line
                if self._next.kind == "end" or (
                    starts_line and self._next.text.lower() in (*openings, "}")
                ):
                    raise token.place.refuse("this property does not end with `;`")
                words.append(self._take().text)
            self._properties.append(" ".join(words))
        return None if token.text == "}" else token

    def _until(self, closing: str) -> list[Lexeme]:
        tokens = []
        while not self._skip(closing):
            if self._next.text in ("", "{", "}", ";", '"'):
                raise self._unexpected(quoted(closing))
            tokens.append(self._take())
        return tokens

    def _expect(self, *texts: str) -> Lexeme:
        if self._next.text.lower() not in texts:
            raise self._unexpected(" or ".join(map(quoted, texts)))
        return self._take()

    def _skip(self, text: str) -> bool:
        found = self._next.text == text
        if found:
            self._take()
        return found

    def _take(self) -> Lexeme:
        taken = self._next
        while (token := next(self._tokens, None)) and token.kind == "comment":
            if found := ORIGINAL.fullmatch(token.text.rstrip()):
                self._originals.setdefault(found[1], {})[found[2]] = json.loads(found[3])
        self._next = token or Lexeme("end", "", taken.place)
        if self._next.kind == "unclosed":
            raise self._next.place.refuse("this comment is never closed")
        return taken

    def _unexpected(self, wanted: str) -> KBError:
        found = "the end of the file" if self._next.kind == "end" else quoted(self._next.text)
        return self._next.place.refuse(f"expected {wanted}, but found {found}")
