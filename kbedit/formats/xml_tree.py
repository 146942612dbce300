"""XML as a tree that remembers its lines. No entity is expanded and nothing is fetched."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from kbedit.formats.networks import read_probability
from kbedit.formats.refusal import Place, quoted
from kbedit.language.syntax.diagnostics import refusal


@dataclass(slots=True, eq=False)
class Element:
    """Tags and attribute names are in lower case: writers of XMLBIF differ on that."""

    tag: str
    attributes: dict[str, str]
    place: Place
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> "Element":
        found = self.all(tag)
        if len(found) != 1:
            raise self.place.refuse(f"<{self.tag}> needs one <{tag}>, but has {len(found)}")
        return found[0]

    def probabilities(self) -> list[float]:
        return [read_probability(word, self.place) for word in self.text.split()]


def parse_xml(data: bytes) -> Element:
    parser = expat.ParserCreate()
    # Defaults from a DTD would be copied into every element, which multiplies the input's size.
    parser.specified_attributes = True
    open_elements = [Element("", {}, Place(1))]

    def here() -> Place:
        return Place(parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag.lower(), {k.lower(): v for k, v in attributes.items()}, here())
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        raise here().refuse(f"the entity {quoted(name)} is not read; write its text in its place")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].pieces.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    # JavaBayes wrote its declaration in capitals, from before XML was a standard.
    data = re.sub(rb"\A<\?XML [^>]*>", lambda declaration: declaration.group().lower(), data)
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        raise Place(error.lineno, error.offset + 1).refuse(cause) from None
    except (LookupError, ValueError) as error:
        raise refusal(f"the XML's declared encoding cannot be read: {error}") from None
    return open_elements[0].children[0]
