"""What is decided together: a yes/no atom, or all the values of one individual's attribute."""

from typing import NamedTuple

from kbedit.language.syntax.declarations import Choices, Declaration
from kbedit.language.syntax.terms import Atom

OTHER = "any other value"


class Question(NamedTuple):
    """`stem` is the atom, less its value if it has one."""

    stem: Atom
    domain: object = None

    @property
    def is_attribute(self):
        return self.domain is not None

    @property
    def is_closed(self):
        return isinstance(self.domain, Choices) and not self.domain.is_open

    def atom(self, value):
        return Atom(self.stem.predicate, (*self.stem.args, value))

    def listed(self):
        values = self.domain.values if isinstance(self.domain, Choices) else ()
        return [self.atom(value) for value in values]


class Attributes:
    def __init__(self, statements):
        self._domains = {s.signature: s.domain for s in statements if isinstance(s, Declaration)}

    def question(self, atom):
        domain = self._domains.get((atom.predicate, len(atom.args)))
        return Question(Atom(atom.predicate, atom.args[:-1]) if domain else atom, domain)
