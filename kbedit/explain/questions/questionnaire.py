"""What a base can ask and report, and the rules that lie between."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.conditions.domains import Domains
from kbedit.conditions.scores import ScoreBounds
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, tests_in
from kbedit.language.syntax.contents import stated_literal
from kbedit.language.syntax.model_statements import Observation, Table
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Override, Rule, Statement
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Constant,
    Form,
    Literal,
    Signature,
    TagTest,
    Variable,
    signature,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable

# A *topic* is what one question is about: a ground atom, or one with this for the argument asked.
VALUE = Variable("value")
# In the head of a family of rules, this stands for any of the values that rules name.
NAMED_VALUE = Variable("named value")

_BLANK = "…"

Finding = Fact | Observation


class RuleFamily(NamedTuple):
    """The rules that share their conditions and their head, as the rates of one class do."""

    head: Atom
    premises: tuple[Condition, ...]
    exceptions: tuple[tuple[Condition, ...], ...]
    forms: frozenset[Form]  # whether it can make the head true, false or either
    certain_forms: frozenset[Form]  # which of those it may do with certainty
    is_otherwise: bool = False

    @property
    def is_certain(self) -> bool:
        return len(self.certain_forms) == 1

    @property
    def compares_readings(self) -> bool:
        """Whether it may state its head, as a certain rule that tests a reading does."""
        return self.is_certain and not self.exceptions and bool(tests_in(flattened(self.premises)))

    def parts(self) -> list[Condition]:
        return flattened([*self.premises, *(part for each in self.exceptions for part in each)])

    def atoms_read(self, with_tags: bool = True) -> list[Atom]:
        return atoms_in(part for part in self.parts() if with_tags or type(part) is not TagTest)


class Questionnaire:
    """A snapshot of a base, whatever its case."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        statements = list(statements)
        self.vocabulary = Vocabulary(statements)
        self.scores = {signature(s.head): s for s in statements if isinstance(s, Score)}
        domains = Domains(statements)
        self._bounds = {key: ScoreBounds(each, domains) for key, each in self.scores.items()}
        self.stated = {certain_literal(each) for each in statements if isinstance(each, Fact)}
        self.has_otherwise = any(isinstance(s, Rule) and s.is_otherwise for s in statements)
        self.overridden: set[Signature] = set()  # what the loser of some `overrides` concludes
        self.families: defaultdict[Signature, dict[RuleFamily, list[Rule]]] = defaultdict(dict)
        self.constraints: dict[Signature, list[Rule]] = {}  # and alternatives, by what they tie
        self.parents: dict[str, list[str]] = {}  # of a model's variables
        self.model_neighbours: defaultdict[str, set[str]] = defaultdict(set)  # they share a table
        losers = {each.loser for each in statements if isinstance(each, Override)}
        for each in statements:
            if losers and isinstance(each, Fact | Rule) and each.name in losers:
                self.overridden.update(map(signature, atoms_in(each.conclusions)))
            if isinstance(each, Rule):
                self._add_rule(each)
            elif isinstance(each, Table):
                self._add_table(each)
        variables = (each for each in self.vocabulary if each.is_model_variable)
        self.model_topics = {each.name: self.pattern(each, "") for each in variables}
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
        """Return its atom about this subject, with a variable for each other argument."""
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

    def asks_for_a_name(self, topic: Atom) -> bool:
        """Whether the answer is one name of perhaps several, or none, as for `takes(Ann, ?d)`."""
        predicate = self.vocabulary.described(topic)
        has_one_value = predicate.is_attribute or predicate.kind in ("number", "date")
        return has_value(topic) and not has_one_value

    def is_background(self, atom: Atom) -> bool:
        """Whether the base's own facts say all that can be known of this predicate.

        An undeclared input that has facts, such as a list of drugs, is taken to be such a table.
        """
        return signature(atom) not in self._moved_by_answers

    def is_monotonic(self, atom: Atom) -> bool:
        """Whether it rests on positive rules alone, so that once certainly true it stays so."""
        return signature(atom) not in self._nonmonotonic

    def readers_that_tell(self, atom: Atom) -> list[RuleFamily]:
        """Return the rules through which a sign may flow back to the atom, or deny it."""
        return self._telling.get(signature(atom), [])

    def reached_from(self, predicates: Iterable[Signature]) -> set[Signature]:
        """Return all that evidence on these can move, so long as no rule's test of a tag turns."""
        return set(reachable(predicates, self._readers_but_tags.__getitem__))

    @cached_property
    def behind_tags(self) -> set[Signature]:
        """All that may move when one rule's test of a tag turns, and no other's."""
        return self.reached_from(
            key
            for key, families in self.families.items()
            if any(isinstance(part, TagTest) for family in families for part in family.parts())
        )

    def has_rates_on(self, atom: Atom) -> bool:
        """Whether some rate rests on it, so that its absence may count."""
        return signature(atom) in self._beneath_rates

    def finding(self, topic: Atom, value: Constant | bool) -> Finding:
        """Return the statement that gives this answer. A model's variable is observed."""
        if isinstance(value, bool):
            fact = Fact(topic, value)
        else:
            fact = Fact(substitute_atom(topic, {VALUE: value}))
        predicate = self.vocabulary.of(topic)
        return Observation(fact.literal) if predicate and predicate.is_model_variable else fact

    def wording(self, topic: Atom, about: Constant | None = None) -> str:
        """Return the words for a question or a goal, with a blank for an argument that is asked."""
        predicate = self.vocabulary.of(topic)
        if predicate is None:
            return self.vocabulary.word(topic, about)
        declared = predicate.declaration.subjects if predicate.declaration else ()
        if len(declared) > len(predicate.subjects) and str(declared[-1]) in predicate.label:
            predicate = replace(predicate, subjects=declared)  # its text has a place for the value
        elif not has_value(topic):
            return self.vocabulary.word(topic, about)
        elif predicate.has_value and topic.args[-1] == VALUE:
            return predicate.heading(topic.args[:-1], about)
        elif predicate.has_value:
            return self.vocabulary.word(substitute_atom(topic, {VALUE: _BLANK}), about)
        return predicate.heading(substitute_atom(topic, {VALUE: _BLANK}).args, about)

    def name(self, topic: Atom, about: Constant | None) -> str:
        """Return the name to answer it by, which is its predicate's where that is enough."""
        predicate = self.vocabulary.of(topic)
        is_plain = predicate and about is not None and self.pattern(predicate, about) == topic
        return predicate.name if predicate and is_plain else str(topic)

    def bounds(self, score: Atom) -> ScoreBounds:
        return self._bounds[signature(score)]

    def share_of_span(self, score: Atom, totals: Totals) -> Belief:
        """Return where a score's totals lie among all that it can have, as if a belief."""
        unsettled = [False] * len(self.bounds(score).points)
        least, most = map(float, self.bounds(score).totals(unsettled, unsettled))
        ends = totals.least - least, most - totals.greatest
        c, d = (round(end / (most - least or 1), 12) for end in ends)
        return Belief(c, d)

    def _add_rule(self, rule: Rule) -> None:
        if len(rule.conclusions) == 1:
            family = self._family(rule)
            self.families[signature(family.head)].setdefault(family, []).append(rule)
            return
        for tied in set(map(signature, atoms_in([*rule.premises, *rule.conclusions]))):
            self.constraints.setdefault(tied, []).append(rule)

    def _add_table(self, table: Table) -> None:
        names = (*table.parents, *table.variables)
        for name in table.variables:
            self.parents[name] = [other for other in names if other != name]
        for name in names:
            self.model_neighbours[name].update(names)

    def _family(self, rule: Rule) -> RuleFamily:
        (head, form), (stated, counts) = rule.conclusions[0], rule.strength
        forms, certain_forms = {Form.TRUE, Form.FALSE}, set()
        if rule.derivations:
            certain_forms = forms
        elif certain := certain_literal(rule):
            forms = certain_forms = {certain.form}
        elif self.vocabulary.is_attribute(head):
            if isinstance(head.args[-1], Constant):
                head = head.with_value(NAMED_VALUE)
        elif not (counts or rule.name) and stated and stated.high == 1:
            forms = {form}  # a name would let it have trials, and so count both ways
        parts = rule.premises, rule.exceptions
        return RuleFamily(
            head, *parts, frozenset(forms), frozenset(certain_forms), rule.is_otherwise
        )

    @cached_property
    def _readers(self) -> defaultdict[Signature, set[Signature]]:
        return self._reader_graph(with_tags=True)

    @cached_property
    def _readers_but_tags(self) -> defaultdict[Signature, set[Signature]]:
        return self._reader_graph(with_tags=False)

    def _reader_graph(self, with_tags: bool) -> defaultdict[Signature, set[Signature]]:
        readers: defaultdict[Signature, set[Signature]] = defaultdict(set)
        reads = [(key, f.atoms_read(with_tags)) for key, own in self.families.items() for f in own]
        reads += ((key, r.atoms()) for key, rules in self.constraints.items() for r in rules)
        reads += ((key, score.atoms()) for key, score in self.scores.items())
        for reader, atoms in reads:
            for atom in atoms:
                readers[signature(atom)].add(reader)
        for key, families in self._telling.items():
            for family in families:
                read = list(map(signature, family.atoms_read(with_tags)))
                for other in (signature(family.head), *read) if key in read else ():
                    readers[other].add(key)
        return readers

    @cached_property
    def _telling(self) -> dict[Signature, list[RuleFamily]]:
        uses, found = self.vocabulary.usage.uses, dict[Signature, list[RuleFamily]]()
        ends = list(filter(self._may_be_observed, self.families))
        for key in reachable(ends, lambda each: uses[each].reads):
            for family in self.families.get(key, ()):
                for read in dict.fromkeys(map(signature, family.atoms_read())):
                    found.setdefault(read, []).append(family)
        return found

    def _may_be_observed(self, key: Signature) -> bool:
        """Whether something besides a rule for it may settle it, and so tell on that rule."""
        families = self.families[key]
        head = next(iter(families)).head
        predicate, use = self.vocabulary.described(head), self.vocabulary.usage.of(head)
        if predicate.purpose == "goal" and predicate.declaration:
            return False
        certain = [each for each in families if each.certain_forms]
        forms = {form for each in certain for form in each.certain_forms}
        return (
            predicate.purpose == "input"
            or use.is_stated
            or len(forms) > 1
            or ((bool(certain) or predicate.is_attribute) and key in self.constraints)
            or (len(certain) > 1 and predicate.is_attribute)
            or (len(families) > 1 and any(each.compares_readings for each in certain))
        )

    @cached_property
    def _beneath_rates(self) -> set[Signature]:
        uses = self.vocabulary.usage.uses
        return {read for use in uses.values() if use.rows for read in use.reads}

    @cached_property
    def _moved_by_answers(self) -> set[Signature]:
        inputs = ((each, self.pattern(each, "")) for each in self.vocabulary.inputs)
        usage = self.vocabulary.usage
        asked = (signature(a) for each, a in inputs if each.declaration or not usage.of(a).facts)
        return set(reachable(asked, self._readers.__getitem__))

    @cached_property
    def _nonmonotonic(self) -> set[Signature]:
        starts = [*self.overridden, *self.constraints, *self.scores]
        uses = self.vocabulary.usage.uses
        starts += (key for key in self._telling if uses[key].rows or uses[key].has_base_rate)
        starts += (
            key
            for key, families in self.families.items()
            for family in families
            if family.exceptions
            or family.is_otherwise
            or any(isinstance(part, TagTest) for part in flattened(family.premises))
            or Form.FALSE in family.certain_forms
            or self.vocabulary.is_attribute(family.head)
            or any(form is not Form.TRUE for _, form in literals(flattened(family.premises)))
        )
        return set(reachable(starts, self._readers.__getitem__))

    def _causes(self) -> list[Predicate]:
        """Return the variables that others depend on, since a network does not name its goals."""
        causes = {name for names in self.parents.values() for name in names}
        variables = [each for each in self.vocabulary if each.is_model_variable]
        chosen = [each for each in variables if each.name in causes or each.is_read]
        usage, inputs = self.vocabulary.usage, self.vocabulary.inputs
        signs = [signature(self.pattern(each, "")) for each in inputs if not each.is_model_variable]
        above = {name for key in signs if usage.uses[key].rows for name, _ in usage.causes_of(key)}
        ruled = [each for each in self.vocabulary if each.name in above]
        return [each for each in (*(chosen or variables), *ruled) if each not in self.goals]


def has_value(topic: Atom) -> bool:
    """Whether the answer is a value, and not a yes or a no."""
    return VALUE in topic.args


def certain_literal(statement: Fact | Rule) -> Literal | None:
    """Return what the statement concludes with certainty, if anything."""
    return stated_literal(statement) if statement.strength.is_certain else None
