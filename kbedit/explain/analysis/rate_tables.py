"""A conclusion's rates as a table, and how far each sign pulls each of its values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf, log
from typing import NamedTuple

from kbedit.belief.rates import Rate, log_odds
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import Conditions, Constant, Form, Literal, Term, Variable
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary

Value = Constant | bool  # of a conclusion, where yes and no are True and False
RateOf = Callable[[Rule], Rate]

_PRIOR_TRIALS = 2  # so that a few trials pull only a little
_LEAST_CHANCE = 0.001  # so that every weight is finite


class SignPull(NamedTuple):
    rule: Rule
    sign: Conditions  # for a class, only what it adds to the class above it
    value: Literal
    weight: float  # in log-odds, and positive if the sign speaks for the value
    ratio: float | None = None  # the likelihood ratio, if the rule runs from cause to sign


@dataclass(eq=False)
class RateClass:
    """The rates of one class, which is everyone if it has no premises."""

    premises: Conditions
    is_otherwise: bool = False
    rules: dict[Value, Rule] = field(default_factory=dict)
    parent: "RateClass | None" = None

    @property
    def added(self) -> Conditions:
        """The premises that its parent lacks."""
        return self.premises[len(self.parent.premises) :] if self.parent else self.premises


def value_in(literal: Literal, predicate: Predicate) -> Value | None:
    """Return the value that the literal gives the predicate, if it gives that to anyone at all."""
    subjects = predicate.subjects_of(literal.atom)
    if len({each for each in subjects if isinstance(each, Variable)}) != len(subjects):
        return None
    if not predicate.has_value:
        return {Form.TRUE: True, Form.FALSE: False}.get(literal.form)
    value = predicate.value_of(literal.atom)
    return value if literal.form is Form.TRUE and isinstance(value, Constant) else None


def literal_of(predicate: Predicate, subjects: Sequence[Term], value: Value) -> Literal:
    if isinstance(value, bool):
        return Literal(predicate.atom(*subjects), Form.TRUE if value else Form.FALSE)
    return Literal(predicate.atom(*subjects, value))


def rules_by_conclusion(rules: Iterable[Rule], vocabulary: Vocabulary) -> dict[str, list[Rule]]:
    """Group rules by the name of what they conclude, with constraints under "false".

    A rule from cause to sign goes under its cause, if the sign has no other cause.
    """
    names = {
        rule: vocabulary.described(rule.conclusions[0].atom).name if rule.conclusions else "false"
        for rule in rules
    }
    causes = {rule: _cause_in(rule, vocabulary) for rule in names}
    read: defaultdict[str, set[str | None]] = defaultdict(set)
    for rule, name in names.items():
        if rule.premises and _is_chance(rule):
            read[name].add(causes[rule])
    grouped = defaultdict(list)
    for rule, name in names.items():
        cause = causes[rule]
        grouped[cause if cause and read[name] == {cause} else name].append(rule)
    return dict(grouped)


def _is_chance(rule: Rule) -> bool:
    stated = rule.strength.stated
    return rule.strength.is_rate or (stated is not None and stated.low == stated.high)


def _is_plain(rule: Rule) -> bool:
    return len(rule.conclusions) == 1 and not (rule.exceptions or rule.derivations)


def _cause_in(rule: Rule, vocabulary: Vocabulary) -> str | None:
    if not (_is_plain(rule) and len(rule.premises) == 1):
        return None
    premise, head = rule.premises[0], rule.conclusions[0]
    if not isinstance(premise, Literal):
        return None
    cause, sign = vocabulary.described(premise.atom), vocabulary.described(head.atom)
    use = vocabulary.usage.of(premise.atom)
    is_cause = cause.purpose == "goal" or use.has_base_rate or bool(use.rows)
    fits = cause.subjects_of(premise.atom) == sign.subjects_of(head.atom) and None not in (
        value_in(premise, cause),
        value_in(head, sign),
    )
    return cause.name if is_cause and fits and sign.purpose != "goal" else None


class RateTable:
    """Sorts one group of `rules_by_conclusion`. Its rows are about the predicate's own subjects."""

    def __init__(self, predicate: Predicate, rules: Sequence[Rule], vocabulary: Vocabulary) -> None:
        self.predicate, self.rules, self._vocabulary = predicate, rules, vocabulary
        self.base = RateClass(())
        self.classes = {(frozenset[object](), False): self.base}
        self.signs: dict[Literal, dict[Value, Rule]] = {}
        # A reason, such as [0, 0.1], joins a class only if rates have opened one.
        placed = {r for r in sorted(rules, key=lambda r: not _is_chance(r)) if self._place(r)}
        self.others = [rule for rule in rules if rule not in placed]
        for own in self.classes.values():
            starts = (own.premises[:size] for size in reversed(range(len(own.premises))))
            above = (self.classes.get((frozenset(each), False)) for each in starts)
            own.parent = next(filter(None, above), None)
        rows = (*(each.rules for each in self.classes.values()), *self.signs.values())
        used = [*predicate.values, *(value for row in rows for value in row)]
        self.values: list[Value] = [*dict.fromkeys(used)] if predicate.has_value else [True, False]

    def pulls(self, rate_of: RateOf) -> Iterator[SignPull]:
        """Yield a pull for each rule but the base rates.

        A class is set against the class above it, and a cause against the other causes.
        """
        for own in self.classes.values():
            for value, rule in own.rules.items() if own.parent else ():
                usual = _bounded(self._usual(own.parent, value, rate_of))
                centre = _bounded(rate_of(rule).centre(usual, _PRIOR_TRIALS))
                weight = log_odds(centre) - log_odds(usual)
                yield SignPull(rule, own.added, self.literal(value), weight)
        priors = {each: _bounded(self._usual(self.base, each, rate_of)) for each in self.values}
        for sign, rules in self.signs.items():
            rates = {value: rate_of(rule) for value, rule in rules.items()}
            seen = {value: rate.centre(0, 0) for value, rate in rates.items()}
            mean = sum(priors[v] * seen[v] for v in seen) / sum(map(priors.__getitem__, seen))
            for value, rule in rules.items():
                others = {v: prior for v, prior in priors.items() if v != value} or priors
                rival = sum(p * seen.get(v, mean) for v, p in others.items()) / sum(others.values())
                weight = log(_bounded(rates[value].centre(mean, _PRIOR_TRIALS)) / _bounded(rival))
                ratio = seen[value] / rival if rival else inf if seen[value] else 1.0
                yield SignPull(rule, (sign,), self.literal(value), weight, ratio)

    def literal(self, value: Value) -> Literal:
        return literal_of(self.predicate, self.predicate.subjects, value)

    def _usual(self, own: RateClass | None, value: Value, rate_of: RateOf) -> float:
        """Return how often the value holds in the class, or else in the nearest above it."""
        while own:
            if value in own.rules:
                return rate_of(own.rules[value]).centre(0, 0)
            if isinstance(value, bool) and own.rules:
                return 1 - rate_of(own.rules[not value]).centre(0, 0)
            own = own.parent
        return 1 / len(self.values)

    def _place(self, rule: Rule) -> bool:
        if not _is_plain(rule):
            return False
        head = rule.conclusions[0]
        is_sign = self._vocabulary.described(head.atom).name != self.predicate.name
        own = rule.premises[0] if is_sign else head
        if not isinstance(own, Literal) or self._vocabulary.of(own.atom) is not self.predicate:
            return False
        if (value := value_in(own, self.predicate)) is None:
            return False
        parts = about_its_subjects(
            rule.conclusions if is_sign else rule.premises, own, self.predicate
        )
        if is_sign and isinstance(parts[0], Literal):
            return self.signs.setdefault(parts[0], {}).setdefault(value, rule) is rule
        key = frozenset[object](parts), rule.is_otherwise
        if not (_is_chance(rule) or (key in self.classes and rule.strength.stated)):
            return False
        rules = self.classes.setdefault(key, RateClass(parts, rule.is_otherwise)).rules
        return not (isinstance(value, bool) and rules) and rules.setdefault(value, rule) is rule


def about_its_subjects(conditions: Conditions, head: Literal, predicate: Predicate) -> Conditions:
    """Return the conditions with the predicate's own variables for the subjects of `head`."""
    old, new = head.variables(), predicate.subjects
    swap = dict(zip(new, old, strict=False)) | dict(zip(old, new, strict=False))
    return conditions if tuple(old) == new else substitute_all(conditions, swap)


def _bounded(chance: float) -> float:
    return min(max(chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
