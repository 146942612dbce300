"""Denial: a certain rule whose conclusion is certainly false denies the one premise left in doubt.

Certain means by facts and certain rules alone, so that no assumption proves itself. Helper atoms
*shadow* the literals that are certain in that sense. They come in two layers: those *given* by
chaining forward, and those that are *certain* once denials count too. A denial is held back where
what it opposes is given, which leaves a contradiction at the conclusion.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from kbedit.conditions.alternatives import written_cases
from kbedit.language.syntax.conditions import bound_by, literals, negate, tests_in, variables_in
from kbedit.language.syntax.contents import stated_literal
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.statements import CERTAIN, Fact
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Conditions,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    any_atom,
    signature,
)
from kbedit.reasoning.program.compiled_rules import (
    Claim,
    CompiledRule,
    DirectedRule,
    helper_atom,
)
from kbedit.reasoning.program.helper_rules import Conjunction, HelperRule
from kbedit.reasoning.program.kinds import (
    MOST_WAYS_DENIED,
    CompiledFact,
    Constraint,
    Disjunction,
    PlainRule,
    RuleWithPremises,
)
from kbedit.walks import reachable

_GIVEN, _CERTAIN = "given", "certain"
_OTHER_VALUE = Variable("other value")  # no name that can be written has a space
_Needs = list[tuple[object, object]]  # questions with the answers that a rule's premises require


class Side(NamedTuple):
    """The literals of one predicate that have one sign."""

    predicate: Signature
    form: Form


class _Step(NamedTuple):
    """One way in which a literal follows for certain from others."""

    head: Literal
    premises: Conditions
    origin: CompiledRule


class Denial(RuleWithPremises):
    """A certain rule, read from its false conclusion back to one of its premises."""

    settles = True

    def __init__(self, step: _Step, premises: Conditions) -> None:
        super().__init__(CERTAIN, None)
        self.text = f"{step.origin.text} denies {step.head} by {premises!r}"
        self.origin, self.attributes = step.origin, step.origin.attributes
        self.variables = variables_in(premises)
        self.directed = DirectedRule(self, step.head, premises)
        self.predicates = {signature(self.directed.head)}

    @property
    def stated(self) -> list[CompiledRule]:
        return self.origin.stated


class _Concluding:
    """The rules and denials that conclude one predicate. A set of them is a number, a bit each."""

    def __init__(self) -> None:
        self._count = 0
        self._giving: defaultdict[tuple[Form, Term | None], int] = defaultdict(int)
        self._needing: defaultdict[object, Counter[object]] = defaultdict(Counter)

    def add(self, head: Literal, value: Term | None, needs: _Needs) -> None:
        bit, self._count = 1 << self._count, self._count + 1
        self._giving[head.form, value] |= bit
        for question, answer in needs:
            self._needing[question][answer] |= bit

    def may_give(self, form: Form, value: Term | None, needs: _Needs) -> bool:
        """Say whether one could make such a literal hold, other than where these needs fail."""
        found = 0
        for (own_form, own_value), rules in self._giving.items():
            if own_form is form or own_value != value:
                found |= rules
        for question, answer in needs:
            for other, rules in self._needing[question].items():
                if other != answer:
                    found &= ~rules
        return bool(found)


class Denials:
    """The denials in force and their shadows. Only a conclusion that can be opposed has any.

    `is_stated` tells the sides that may have certain facts. `exempt` holds the names of statements
    that can be overridden, and `goals` the predicates that deny nothing.
    """

    def __init__(
        self,
        rules: Iterable[DirectedRule] = (),
        is_stated: Callable[[Side], bool] = lambda side: False,
        attributes: Mapping[Signature, Choices] | None = None,
        exempt: Container[str | None] = (),
        goals: Container[Signature] = (),
        earlier: "Denials | None" = None,
    ) -> None:
        self._attributes, self.exempt = attributes or {}, exempt
        self.awaited: dict[Side, bool] = {}  # whose facts bring denials in, and if there are any
        self.shadowed: dict[Signature, Side] = {}  # the helper predicates that facts give
        self._facts: dict[CompiledRule, DirectedRule] = earlier._facts if earlier else {}
        self._earlier = earlier._compiled if earlier and earlier._attributes is attributes else {}
        self._compiled: dict[tuple[object, CompiledRule], HelperRule | Denial] = {}
        certain = [rule for rule in rules if _is_unconditional(rule, exempt)]
        self._concluding: defaultdict[Signature, _Concluding] = defaultdict(_Concluding)
        for rule in certain:
            concluding = self._concluding[signature(rule.conclusion)]
            concluding.add(_conclusion(rule), rule.value, self._needs(rule))
        reversible = [rule for rule in certain if _is_reversible(rule, goals)]
        if denials := self._all_denials(reversible, is_stated):
            self._compile(denials, [step for rule in certain for step in _steps(rule)])
        self._earlier = {}
        self._concluding.clear()
        self.directed_rules = [each.directed for each in self._compiled.values()]

    def claims(self, fact: Fact, compiled: CompiledRule) -> Iterator[Claim]:
        """Yield the shadow of a fact, if it is certain and some denial needs it."""
        if fact.strength.is_certain and fact.name not in self.exempt:
            shadow = _shadow(_GIVEN, stated_literal(fact)).atom
            if signature(shadow) in self.shadowed:
                if compiled not in self._facts:
                    self._facts[compiled] = CompiledFact(positive=True).directed
                yield shadow, self._facts[compiled]

    def _all_denials(
        self, rules: list[DirectedRule], is_stated: Callable[[Side], bool]
    ) -> list[_Step]:
        """What one rule denies may be the conclusion of another."""
        found: list[_Step] = []
        known: set[Literal] = set()
        unopposed: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        for rule in rules:
            denials = list(self._denials(rule, is_stated))
            if not denials:
                unopposed[signature(rule.conclusion)].append(rule)
            for step in denials:
                if step.head not in known:
                    known.add(step.head)
                    predicate = signature(step.head.atom)
                    value = step.head.atom.args[-1] if predicate in self._attributes else None
                    self._concluding[predicate].add(step.head, value, [])
                    rules += unopposed.pop(predicate, ())
            found += denials
        return found

    def _denials(self, rule: DirectedRule, is_stated: Callable[[Side], bool]) -> Iterator[_Step]:
        refuted, is_opposed = negate(_conclusion(rule)), None
        # A rule that tests a reading seldom has a ground premise, and so should await no facts.
        if not (rule.tests or self._is_opposed(rule, is_stated)):
            return
        for step in _steps(rule):
            for denied in literals(step.premises[: len(step.premises) - len(rule.alternatives)]):
                others = (refuted, *(each for each in step.premises if each != denied))
                if denied != step.head and bound_by(others).issuperset(variables_in(step.premises)):
                    is_opposed = is_opposed or self._is_opposed(rule, is_stated)
                    if not is_opposed:
                        return
                    yield _Step(negate(denied), others, rule.compiled)

    def _is_opposed(self, rule: DirectedRule, is_stated: Callable[[Side], bool]) -> bool:
        """Say whether anything might refute its conclusion, and note what facts would.

        Another row of the same table does not count: where that applies, a premise of this one
        is false already.
        """
        side, opposite = _side(negate(_conclusion(rule))), _side(_conclusion(rule))
        if self._concluding[side.predicate].may_give(side.form, rule.value, self._needs(rule)):
            return True
        sides = [side, opposite] if rule.attribute else [side]
        self.awaited |= {each: is_stated(each) for each in sides}
        return any(map(is_stated, sides))

    def _needs(self, rule: DirectedRule) -> _Needs:
        """Return what its premises ask of the subject, whose variables go by their places."""
        places = {arg: n for n, arg in enumerate(rule.head.args) if isinstance(arg, Variable)}
        found: _Needs = []
        for premise in rule.premises:
            if isinstance(premise, Literal) and premise.form in (Form.TRUE, Form.FALSE):
                atom = premise.atom
                if places.keys() >= set(atom.variables()):
                    args = tuple((places[arg],) if arg in places else arg for arg in atom.args)
                    found.append(((atom.predicate, args), premise.form))
                    is_value = signature(atom) in self._attributes and atom.args[-1] not in places
                    if is_value and premise.form is Form.TRUE:
                        found.append(((signature(atom), args[:-1]), args[-1]))
        return found

    def _compile(self, denials: list[_Step], forward: list[_Step]) -> None:
        forward += self._between_values([*denials, *forward])
        needed = self._beneath(denials, forward)
        forward = [step for step in forward if _side(step.head) in needed]
        readers: defaultdict[Side, list[Side]] = defaultdict(list)
        for step in forward:
            for literal in literals(step.premises):
                readers[_side(literal)].append(_side(step.head))
        after_denial = set(reachable((_side(s.head) for s in denials), readers.__getitem__))

        def certain(conditions: Conditions) -> Conditions:
            return tuple(
                _shadow(_CERTAIN if _side(each) in after_denial else _GIVEN, each)
                if isinstance(each, Literal)
                else each
                for each in conditions
            )

        for step in forward:
            self._add(_shadow(_GIVEN, step.head), _given(step.premises), step.origin)
            if (premises := certain(step.premises)) != _given(step.premises):
                self._add(_shadow(_CERTAIN, step.head), premises, step.origin)
        for step in denials:
            premises = (*certain(step.premises), *map(_not_given, _opposed(step)))
            key = (step.head, premises), step.origin
            self._compiled[key] = self._earlier.get(key) or Denial(step, premises)
            if _side(step.head) in needed:
                self._add(_shadow(_CERTAIN, step.head), premises, step.origin)
        origins = {_side(step.head): step.origin for step in (*forward, *denials)}
        for side in needed:
            anything = Literal(any_atom(*side.predicate), side.form)
            given = _shadow(_GIVEN, anything)
            self.shadowed[signature(given.atom)] = side
            if side in after_denial:
                self._add(_shadow(_CERTAIN, anything), (given,), origins[side])

    def _beneath(self, denials: list[_Step], forward: list[_Step]) -> dict[Side, None]:
        reads: defaultdict[Side, list[Side]] = defaultdict(list)
        for step in forward:
            reads[_side(step.head)] += map(_side, literals(step.premises))
        read = (each for step in denials for each in (*literals(step.premises), *_opposed(step)))
        return dict.fromkeys(reachable(map(_side, read), reads.__getitem__))

    def _between_values(self, steps: list[_Step]) -> Iterator[_Step]:
        """Yield the steps by which one value excludes the rest, or is the last of a list."""
        read = {
            (_side(each), each.atom.args[-1]): step.origin
            for step in steps
            for each in (*literals(step.premises), negate(step.head))
            if signature(each.atom) in self._attributes
            and not isinstance(each.atom.args[-1], Variable)
        }
        for ((predicate, form), value), origin in read.items():
            anything, domain = any_atom(*predicate), self._attributes[predicate]
            head = Literal(anything.with_value(value), form)
            if form is Form.FALSE:
                other = Literal(anything.with_value(_OTHER_VALUE))
                yield _Step(head, (other, Comparison("!=", _OTHER_VALUE, value)), origin)
            elif not domain.is_open and value in domain.values and len(domain.values) > 1:
                yield _Step(head, _none_of(anything, domain.values, but=value), origin)

    def _add(self, head: Literal, premises: Conditions, origin: CompiledRule) -> None:
        key = (definition := Conjunction(head, premises)), origin
        self._compiled[key] = self._earlier.get(key) or HelperRule(definition, origin)


def shadowed_literal(shadow: Atom) -> Literal:
    """Return the literal that a shadow stands for."""
    _, form, predicate = shadow.predicate.split(" ", 2)
    return Literal(Atom(predicate, shadow.args), Form[form])


def _shadow(layer: str, literal: Literal) -> Literal:
    return Literal(helper_atom(f"{layer} {literal.form.name}", literal.atom))


def _given(conditions: Conditions) -> Conditions:
    return tuple(_shadow(_GIVEN, c) if isinstance(c, Literal) else c for c in conditions)


def _not_given(literal: Literal) -> Literal:
    return Literal(_shadow(_GIVEN, literal).atom, Form.UNKNOWN)


def _opposed(denial: _Step) -> list[Literal]:
    """Return the premise that is denied, and the conclusion that is false."""
    return [negate(denial.head), negate(literals(denial.premises)[0])]


def _side(literal: Literal) -> Side:
    return Side(signature(literal.atom), literal.form)


def _none_of(atom: Atom, values: Collection[Term], but: Term) -> Conditions:
    return tuple(Literal(atom.with_value(each), Form.FALSE) for each in values if each != but)


def _conclusion(rule: DirectedRule) -> Literal:
    return Literal(rule.conclusion, Form.TRUE if rule.evidence[0] else Form.FALSE)


def _is_unconditional(rule: DirectedRule, exempt: Container[str | None]) -> bool:
    own = rule.compiled
    if type(own) not in (PlainRule, Disjunction, Constraint) or not own.strength.is_certain:
        return False
    is_as_written = isinstance(own, PlainRule) or own.strength.stated != (0, 0)
    return is_as_written and not rule.exceptions and own.name not in exempt


def _is_reversible(rule: DirectedRule, goals: Container[Signature]) -> bool:
    """A constraint already works in every direction, and one of a rule's alternatives will do."""
    assert rule.compiled.rule
    conclusions = rule.compiled.rule.conclusions
    is_goal = any(signature(each.atom) in goals for each in conclusions)
    return bool(conclusions) and rule.index == 0 and not is_goal


def _steps(rule: DirectedRule) -> Iterator[_Step]:
    head = _conclusion(rule)
    for case in written_cases(rule.premises, MOST_WAYS_DENIED):
        plain = [each for each in literals(case) if each.form in (Form.TRUE, Form.FALSE)]
        premises = (*case, *rule.alternatives)
        is_plain = len(plain) + len(tests_in(case)) == len(case)
        if is_plain and bound_by(premises).issuperset(variables_in([head, *premises])):
            yield _Step(head, premises, rule.compiled)
