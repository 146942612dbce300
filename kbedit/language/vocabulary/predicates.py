"""What is known of one predicate: its kind, its values and the words that its author gave it."""

import re
from dataclasses import dataclass
from typing import Literal

from kbedit.language.syntax.declarations import Choices, Declaration, Domain, Purpose
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Conditions, Constant, Term, Variable

ValueKind = Literal["yes/no", "choice", "number", "date", "score"]

_PLACEHOLDER = re.compile(r"\?(\w+)")


def in_plain_words(name: str) -> str:
    """Return "Worn pads" for `worn_pads`."""
    words = _spaced(name)
    return words[:1].upper() + words[1:]


def placeholders(text: str) -> list[Variable]:
    """Return the variables, such as `?p`, that an author's words hold."""
    return [Variable(name) for name in _PLACEHOLDER.findall(text)]


def _spaced(name: str) -> str:
    return name.replace("_", " ").strip() or name


@dataclass(frozen=True, slots=True)
class Predicate:
    """A choice, number or date has its value as the last argument, after the `subjects`.

    It has just one value only if `is_attribute`.
    """

    name: str
    purpose: Purpose
    kind: ValueKind
    subjects: tuple[Variable, ...]
    values: tuple[Constant, ...] = ()  # of a choice: those listed, then any others in use
    thresholds: tuple[Constant, ...] = ()  # what rules compare the value or total with, rising
    text: str | None = None
    declaration: Declaration | None = None
    is_read: bool = False  # by some rule or score
    is_model_variable: bool = False

    @property
    def has_value(self) -> bool:
        return self.kind not in ("yes/no", "score")

    @property
    def domain(self) -> Domain | None:
        return self.declaration.domain if self.declaration else None

    @property
    def is_attribute(self) -> bool:
        return self.domain is not None or (self.is_model_variable and self.has_value)

    @property
    def is_closed(self) -> bool:
        """Whether `values` are all that there can be."""
        domain = self.domain
        return self.is_model_variable or (isinstance(domain, Choices) and not domain.is_open)

    @property
    def limits(self) -> tuple[int | float, int | float] | None:
        return getattr(self.domain, "limits", None)

    @property
    def label(self) -> str:
        """The words that ask for it or head its result."""
        return self.text or in_plain_words(self.name)

    @property
    def topic(self) -> str:
        """The words that stand for it in a sentence."""
        affirmation = self.declaration and self.declaration.affirmation
        return affirmation or self.text or _spaced(self.name)

    @property
    def denial(self) -> str | None:
        return self.declaration.denial if self.declaration else None

    @property
    def cost(self) -> int | float:
        """What it takes to find the answer out, in units of an ordinary question."""
        return (self.declaration and self.declaration.cost) or 1

    @property
    def when(self) -> Conditions:
        """What must hold before it is asked."""
        return self.declaration.when if self.declaration else ()

    @property
    def places_a_subject(self) -> bool:
        """Whether its topic has a place, such as `?p`, for one of its subjects."""
        return any(each in self.subjects for each in placeholders(self.topic))

    def atom(self, *arguments: Term) -> Atom:
        """Return its atom for the subjects and then the value, if it has one."""
        if self.is_model_variable and self.has_value:
            return Atom(HAS_VALUE, (self.name, *arguments))
        return Atom(self.name, arguments)

    def subjects_of(self, atom: Atom) -> tuple[Term, ...]:
        """Return the individuals that an atom of this predicate is about."""
        if self.is_model_variable:
            return ()
        return atom.args[:-1] if self.has_value else atom.args

    def value_of(self, atom: Atom) -> Term | None:
        return atom.args[-1] if self.has_value and atom.args else None

    def heading(self, subjects: tuple[Term, ...], about: Constant | None = None) -> str:
        """Return the label for these subjects."""
        return self.filled_in(self.label, subjects, about)

    def filled_in(self, text: str, subjects: tuple[Term, ...], about: Constant | None) -> str:
        """Put each subject where the text has its `?p`, and the rest but `about` in brackets."""
        unplaced = dict(zip(self.subjects, subjects, strict=False))
        given = unplaced.copy()

        def place(match: re.Match[str]) -> str:
            unplaced.pop(Variable(match[1]), None)
            return str(given.get(Variable(match[1]), match[0]))

        text = _PLACEHOLDER.sub(place, text)
        others = ", ".join(str(subject) for subject in unplaced.values() if subject != about)
        return f"{text} ({others})" if others else text
