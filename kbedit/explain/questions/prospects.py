"""What an atom could yet become, and which open questions could make it so.

A number, date or name that is still to be asked for is carried along as a variable, called a
reading. Its tests are only collected here, and `conditions.cells` later finds the values to try.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

from kbedit.explain.questions.questionnaire import NAMED_VALUE, Questionnaire, certain_literal
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Constant,
    Expression,
    Form,
    Literal,
    TagTest,
    Variable,
    expression_variables,
    signature,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.reasoner import Reasoner

Topics = frozenset[Atom]
NO_TOPICS: Topics = frozenset()
ANY = Variable("")  # an argument that may turn out to be anything
EITHER = frozenset({Form.TRUE, Form.FALSE})
_NO_FORMS: frozenset[Form] = frozenset()

Bindings = dict[Variable, Expression]


class Prospect(NamedTuple):
    """What an atom is or could become. An argument may be ANY, or a formula in readings."""

    args: tuple[Expression, ...]
    forms: frozenset[Form]  # it has, or could get, evidence for (TRUE) or against (FALSE)
    needs: Topics  # the questions whose answers could move it
    is_sure: bool = False  # it is certain, and no answer could take that back
    is_vague: bool = False  # it is about someone or something that nothing has named


class Evidence(NamedTuple):
    """What one channel gives an atom, or could give it."""

    prospect: Prospect
    certain_forms: frozenset[Form] = _NO_FORMS  # those that it could give with certainty


# A search yields an atom's pattern, and is sent its prospects. So no depth of rules is too deep.
_Found = TypeVar("_Found")
Search = Generator[Atom, list[Prospect], _Found]


@dataclass
class SearchNotes:
    """What matching has learnt about the questions that it met."""

    readings: dict[Variable, Atom] = field(default_factory=dict)  # the topic of each
    tests: defaultdict[Atom, dict[Comparison, None]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    leading: set[Atom] = field(default_factory=set)  # their answers may raise new questions
    entangled: set[Atom] = field(default_factory=set)  # their own tests do not tell values apart
    tag_tests: set[TagTest] = field(default_factory=set)  # each with the pattern that it read
    is_partial: bool = False

    def topics_in(self, expressions: Iterable[Expression]) -> set[Atom]:
        """Return the topics of the readings that these expressions use."""
        variables = (v for each in expressions for v in expression_variables(each))
        return {self.readings[v] for v in variables if v in self.readings}


class Outlook:
    """Joins the evidence that could come with what is believed now."""

    def __init__(
        self, questionnaire: Questionnaire, reasoner: Reasoner, notes: SearchNotes
    ) -> None:
        self._questionnaire, self._reasoner, self._notes = questionnaire, reasoner, notes
        self._stated = {certain_literal(each) for each in reasoner.case if isinstance(each, Fact)}

    def of(self, pattern: Atom, evidence: list[Evidence]) -> list[Prospect]:
        """Return the prospects of the atoms that fit the pattern, given what could come."""
        predicate = self._questionnaire.vocabulary.described(pattern)
        coming = [each.prospect for each in evidence if each.prospect.needs]
        if predicate.is_attribute:
            coming = self._as_rivals(predicate, pattern, coming)
        found = {each.args: each for each in merged(coming)}
        about: defaultdict[tuple[Expression, ...] | None, list[Evidence]] = defaultdict(list)
        for each in evidence:
            is_general = predicate.is_attribute or not _is_ground(each.prospect.args)
            about[None if is_general else each.prospect.args].append(each)
        general = needs_of(each.prospect for each in about[None])
        for atom in paced(self._reasoner.matching(as_query(pattern)), self._reasoner.tick):
            belief, old = self._reasoner.belief(atom), found.get(atom.args)
            forms = frozenset(f for f, p in ((Form.TRUE, belief.c), (Form.FALSE, belief.d)) if p)
            needs = general | (old.needs if old else NO_TOPICS)
            is_certain = max(belief.c, belief.d) >= 1 and belief.status != "contradiction"
            if is_certain and (not needs or self._is_final(atom, forms, about)):
                if predicate.is_attribute and belief.c and ANY not in pattern.args[:-1]:
                    rest = Prospect(pattern.args, frozenset({Form.FALSE}), NO_TOPICS, False, True)
                    return [Prospect(atom.args, forms, NO_TOPICS, True), rest]
                found[atom.args] = Prospect(atom.args, forms, NO_TOPICS, True)
            else:
                forms |= EITHER if general else old.forms if old else _NO_FORMS
                found[atom.args] = Prospect(atom.args, forms, needs)
        return list(found.values())

    def _as_rivals(
        self, attribute: Predicate, pattern: Atom, coming: list[Prospect]
    ) -> list[Prospect]:
        """Evidence for one value of an attribute moves all the others."""
        needs, found = needs_of(coming), list[Prospect]()
        named = self._questionnaire.vocabulary.usage.of(pattern).rule_values
        for each in merged(coming):
            value = each.args[-1]
            values: Iterable[Expression] = [value]
            if attribute.is_closed and value not in self._notes.readings:
                values = (
                    attribute.values if value in (ANY, NAMED_VALUE) else (value, *attribute.values)
                )
            elif value == NAMED_VALUE:
                values = named
            found += (
                Prospect((*each.args[:-1], v), EITHER, needs, False, each.is_vague) for v in values
            )
        if len({each.args[-1] for each in found}) > 1:  # a computed value may agree or clash
            self._notes.entangled |= self._notes.topics_in(each.args[-1] for each in found)
        return found

    def of_one_value(self, pattern: Atom, rivals: list[Prospect]) -> list[Prospect]:
        """Return the prospects of one value of an attribute, given those of all its values."""
        if needs := needs_of(rivals):
            computed = [each for each in rivals if self._notes.topics_in(each.args[-1:])]
            own = [each._replace(args=(*each.args[:-1], pattern.args[-1])) for each in rivals]
            own = [Prospect(each.args, EITHER, needs, False, each.is_vague) for each in own]
            return merged([*own, *computed])
        is_sure = any(each.is_sure and Form.TRUE in each.forms for each in rivals)
        denied = [Prospect(pattern.args, frozenset({Form.FALSE}), NO_TOPICS, is_sure)]
        believed = self.of(pattern, [])
        if ANY in pattern.args:
            return believed + [denied[0]._replace(is_sure=False, is_vague=True)] * bool(rivals)
        return believed or denied * bool(rivals)

    def _is_final(
        self,
        atom: Atom,
        forms: frozenset[Form],
        evidence: dict[tuple[Expression, ...] | None, list[Evidence]],
    ) -> bool:
        """Whether a certain atom will keep its support, and can meet no certain opposition."""
        if signature(atom) in self._questionnaire.overridden:
            return False
        if Form.TRUE in forms and self._questionnaire.is_monotonic(atom):
            return True
        stated = {Literal(atom, form) for form in forms}
        is_supported = not (
            stated.isdisjoint(self._stated) and stated.isdisjoint(self._questionnaire.stated)
        )
        is_attribute = self._questionnaire.vocabulary.is_attribute(atom)
        for prospect, certain_forms in (*evidence[None], *evidence.get(atom.args, ())):
            agrees = certain_forms <= forms and (prospect.args == atom.args or not is_attribute)
            if prospect.needs and certain_forms and not agrees:
                return False
            is_supported |= prospect.is_sure and prospect.args == atom.args and agrees
        return is_supported


def merged(prospects: Iterable[Prospect]) -> list[Prospect]:
    """Return one prospect for each tuple of arguments. None of them is sure."""
    merged: dict[tuple[Expression, ...], Prospect] = {}
    for args, forms, needs, _, is_vague in prospects:
        if old := merged.get(args):
            forms, needs, is_vague = old.forms | forms, old.needs | needs, old.is_vague and is_vague
        merged[args] = Prospect(args, forms, needs, False, is_vague or ANY in args)
    return list(merged.values())


def _is_ground(args: Iterable[Expression]) -> bool:
    return all(isinstance(each, Constant) for each in args)


class _HasNeeds(Protocol):
    @property
    def needs(self) -> Topics: ...


def needs_of(found: Iterable[_HasNeeds]) -> Topics:
    return NO_TOPICS.union(*(each.needs for each in found))


def as_pattern(atom: Atom, bindings: Bindings) -> Atom:
    """Return the atom with the constants that the bindings give, and ANY for everything else."""
    args = (bindings.get(arg, arg) if isinstance(arg, Variable) else arg for arg in atom.args)
    return Atom(atom.predicate, tuple(a if isinstance(a, str | int | float) else ANY for a in args))


def as_query(pattern: Atom) -> Atom:
    """Return the pattern with a variable of its own for each ANY."""
    args = (Variable(str(n)) if arg == ANY else arg for n, arg in enumerate(pattern.args))
    return Atom(pattern.predicate, tuple(args))
