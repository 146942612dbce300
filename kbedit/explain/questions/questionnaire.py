"""What a base can ask and report, and the rules that lie between."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.model_statements import Observation, Table
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Override, Rule, Statement
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Constant,
    Form,
    Signature,
    Variable,
    signature,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.reasoner import Reasoner

# A *topic* is what one question is about: a ground atom, or an atom with this for its value.
VALUE = Variable("value")

Finding = Fact | Observation


class RuleFamily(NamedTuple):
    """The rules that share their conditions and their head, as the rates of one class do."""

    head: Atom  # an attribute's has VALUE, since a rule for one value moves them all
    premises: tuple[Condition, ...]
    exceptions: tuple[tuple[Condition, ...], ...]
    forms: frozenset[Form]  # whether it can make the head true, false or either


class Questionnaire:
    """A snapshot of a base, whatever its case."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        statements = list(statements)
        self.vocabulary = Vocabulary(statements)
        self.scores = {signature(s.head): s for s in statements if isinstance(s, Score)}
        self.has_overrides = any(isinstance(each, Override) for each in statements)
        self.routes: defaultdict[Signature, dict[RuleFamily, list[Rule]]] = defaultdict(dict)
        self.parents: dict[str, list[str]] = {}  # of a model's variables
        self.constraints: list[Rule] = []  # alternatives too
        for each in statements:
            if isinstance(each, Rule):
                if len(each.conclusions) != 1:
                    self.constraints.append(each)
                else:
                    route = self._route(each)
                    self.routes[signature(route.head)].setdefault(route, []).append(each)
            elif isinstance(each, Table):
                for name in each.variables:
                    self.parents[name] = [v for v in (*each.parents, *each.variables) if v != name]
        self.model_inputs = [each for each in self.vocabulary.inputs if each.is_model_variable]
        self.goals = self.vocabulary.goals
        if not any(each.declaration for each in self.goals):
            self.goals += self._causes()

    @classmethod
    def of(cls, reasoner: Reasoner) -> "Questionnaire":
        facts = (fact for fact in reasoner.facts() if fact not in reasoner.case)
        return cls([*facts, *reasoner.rules(), *reasoner.other_statements()])

    def goal_patterns(self, subject: Constant) -> list[Atom]:
        return [self.pattern(each, subject) for each in self.goals]

    def pattern(self, predicate: Predicate, subject: Constant) -> Atom:
        """About this subject, with a variable for each other argument."""
        subjects = (subject, *predicate.subjects[1:]) if predicate.subjects else ()
        return predicate.atom(*subjects, *[VALUE] * predicate.has_value)

    def topic_of(self, atom: Atom) -> Atom:
        """An undeclared choice may have several values at once, so each is a topic of its own."""
        predicate = self.vocabulary.of(atom)
        if predicate and predicate.is_model_variable and not predicate.has_value:
            return Atom(predicate.name)
        if predicate and (predicate.is_attribute or predicate.kind in ("number", "date")):
            return atom.with_value(VALUE)
        return atom

    def finding(self, topic: Atom, value: Constant | bool) -> Finding:
        """The statement that gives this answer. A model's variable is observed, not stated."""
        fact = Fact(topic, value) if isinstance(value, bool) else Fact(topic.with_value(value))
        predicate = self.vocabulary.of(topic)
        return Observation(fact.literal) if predicate and predicate.is_model_variable else fact

    def wording(self, topic: Atom, about: Constant | None = None) -> str:
        predicate = self.vocabulary.of(topic)
        if predicate is None or not has_value(topic):
            return self.vocabulary.word(topic, about)
        return predicate.heading(topic.args[:-1], about)

    def name(self, topic: Atom, about: Constant | None) -> str:
        """To answer it by: its predicate's name, where that is enough."""
        predicate = self.vocabulary.of(topic)
        is_plain = predicate and about is not None and self.pattern(predicate, about) == topic
        return predicate.name if predicate and is_plain else str(topic)

    def share_of_span(self, score: Atom, totals: Totals) -> Belief:
        """Where a score's totals lie among all that it can have, to be drawn and weighed."""
        points = [criterion.points for criterion in self.scores[signature(score)].criteria]
        least, most = sum(p for p in points if p < 0), sum(p for p in points if p > 0)
        ends = totals.least - least, most - totals.greatest
        c, d = (round(end / (most - least or 1), 12) for end in ends)
        return Belief(c, d)

    def ties(self, atom: Atom) -> Iterator[Rule]:
        """The constraints and alternatives that can pass evidence to it."""
        for rule in self.constraints:
            if signature(atom) in map(signature, atoms_in([*rule.premises, *rule.conclusions])):
                yield rule

    def _route(self, rule: Rule) -> RuleFamily:
        (head, form), (stated, counts) = rule.conclusions[0], rule.strength
        forms = {Form.TRUE, Form.FALSE}
        if self.vocabulary.is_attribute(head):
            if isinstance(head.args[-1], Constant):
                head = head.with_value(VALUE)
        elif not (counts or rule.derivations or rule.name) and (not stated or stated.high == 1):
            forms = {form}  # a name would let it have trials, and so count both ways
        elif rule.strength.is_certain and stated != (0, 0) and not rule.derivations:
            forms = {form}
        return RuleFamily(head, rule.premises, rule.exceptions, frozenset(forms))

    def _causes(self) -> list[Predicate]:
        """A model does not say what it is for: take the variables that others depend on."""
        causes = {name for names in self.parents.values() for name in names}
        variables = [each for each in self.vocabulary if each.is_model_variable]
        chosen = [each for each in variables if each.name in causes or each.is_read]
        return [each for each in chosen or variables if each not in self.goals]


def has_value(topic: Atom) -> bool:
    return topic.args[-1:] == (VALUE,)
