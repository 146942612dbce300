"""The map of a base too large to draw rule by rule: each value, and the signs that point to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import NamedTuple

from kbedit.belief.rates import Rate
from kbedit.explain.analysis.rate_tables import RateTable, rules_by_conclusion
from kbedit.explain.graphs.base_graph import base_graph, pattern_of
from kbedit.explain.graphs.diagram import Diagram, DiagramNode
from kbedit.explain.wording import capital, counted, per_cent_range, times, with_all_trials
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Atom, Conditions, Form, Literal, Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording
from kbedit.reasoning.reasoner import Reasoner

MOST_RULES_DRAWN = 16  # a base with more has a map
_MOST_VALUES = 64
_MOST_SIGNS = 5  # of one value
_MANY_VALUES = 6  # the attribute with most, if it has so many, is not named at each
_HEAVIEST = 4.6  # a weight of evidence, in log-odds, that counts as certain
_SLIGHTEST = 0.2
_IMPOSSIBLE = Atom("")  # what a constraint concludes


class _Pointer(NamedTuple):
    sign: Conditions
    value: Atom
    weight: float  # in log-odds, and negative if the sign speaks against the value
    rule: Rule | None  # a score's criterion has none
    detail: str = ""


def is_large(statements: Iterable[Statement]) -> bool:
    rules = (each for each in statements if isinstance(each, Rule))
    return sum(not rule.is_base_rate for rule in rules) > MOST_RULES_DRAWN


def whole_base(reasoner: Reasoner, statements: Sequence[Statement] | None = None) -> Diagram:
    """Return the base, or these statements of it: rule by rule if they are few, or as a map."""
    if is_large(reasoner.rules() if statements is None else statements):
        return SignMap(reasoner, statements).drawn(_MOST_SIGNS)
    return base_graph(reasoner, statements)


class SignMap:
    """Each value has its signs beside it, so that no links cross. A sign may therefore recur."""

    def __init__(self, reasoner: Reasoner, statements: Sequence[Statement] | None = None) -> None:
        everything = [*sorted(reasoner.other_statements(), key=str), *reasoner.rules()]
        self._reasoner, self._vocabulary = reasoner, Vocabulary(everything)
        self._wording = Wording(self._vocabulary, is_brief=True)
        own = everything if statements is None else statements
        self._rules = [each for each in own if isinstance(each, Rule)]
        found: dict[Atom, list[_Pointer]] = defaultdict(list)
        scores = (each for each in own if isinstance(each, Score))
        for pointer in (*self._of_rules(), *(p for score in scores for p in _of_score(score))):
            found[pattern_of(pointer.value)].append(pointer)
        places = {each.name: (each.purpose != "goal", n) for n, each in enumerate(self._vocabulary)}

        def place(value: Atom) -> tuple[object, ...]:
            predicate = self._vocabulary.described(value)
            own = predicate.value_of(value)
            at = predicate.values.index(own) if own in predicate.values else 0
            return places.get(predicate.name, (True, len(places))), at, str(value)

        self._pointers = {value: found[value] for value in sorted(found, key=place)}
        names = Counter(self._vocabulary.described(value).name for value in found)
        self._chief = next((name for name, n in names.most_common(1) if n >= _MANY_VALUES), None)

    def sizes(self, kept: Statement | None = None) -> list[Diagram]:
        """Return it with one sign for each value, then with two, and so on."""
        return [self.drawn(most, kept) for most in range(1, _MOST_SIGNS + 1)]

    def drawn(self, most: int, kept: Statement | None = None) -> Diagram:
        """Return each value with its `most` strongest signs. The rule that is `kept` is drawn."""
        diagram, drawn = Diagram("The strongest signs of each conclusion", is_map=True), 0
        for value, pointers in self._pointers.items():
            own = [each for each in pointers if kept and each.rule == kept]
            strongest = self._strongest(value, pointers)[:most]
            if not (own or (strongest and drawn < _MOST_VALUES)):
                continue
            drawn += 1
            rates = [each for each in pointers if each.rule and each.rule.is_base_rate]
            chief = [*(each for each in own if each in rates), *rates, *strongest, *pointers][0]
            diagram.add(key := f"value {value}", self._value_node(chief.value, chief.rule))
            for pointer in (*strongest, *(each for each in own if each not in rates)):
                self._add_sign(diagram, pointer, key)
        hidden = len(self._pointers) - drawn
        diagram.notes += [f"Not shown: {counted(hidden, 'more conclusion')}."] * bool(hidden)
        return diagram

    def _of_rules(self) -> Iterator[_Pointer]:
        for name, rules in rules_by_conclusion(self._rules, self._vocabulary).items():
            self._reasoner.progress("Drawing the map", 0, 0)
            weighed = set()
            if predicate := self._vocabulary.named(name):
                for pull in RateTable(predicate, rules, self._vocabulary).pulls(self._rate):
                    weight = -pull.weight if pull.value.form is Form.FALSE else pull.weight
                    ratio = "" if pull.ratio is None else f"Likelihood ratio {times(pull.ratio)}."
                    weighed.add(pull.rule)
                    yield _Pointer(pull.sign, pull.value.atom, weight, pull.rule, ratio)
            for rule in rules:
                if rule not in weighed:
                    yield from self._of_reason(rule)

    def _of_reason(self, rule: Rule) -> Iterator[_Pointer]:
        """A reason weighs by how much doubt it takes away. A base rate points nowhere."""
        low, high = self._reasoner.standing(rule).range
        weight = (_doubt_removed(low) - _doubt_removed(1 - high)) * (not rule.is_base_rate)
        for head in rule.conclusions or (Literal(_IMPOSSIBLE),):
            share = (-1 if head.form is Form.FALSE else 1) / max(len(rule.conclusions), 1)
            yield _Pointer(rule.premises, head.atom, weight * share, rule)

    def _rate(self, rule: Rule) -> Rate:
        standing = self._reasoner.standing(rule)
        return Rate(standing.range, standing.counts if standing.kind == "counted" else None)

    def _strongest(self, value: Atom, pointers: list[_Pointer]) -> list[_Pointer]:
        """Return the signs that tell, strongest first.

        What speaks against one of several values is mostly a sign of another, so is left out.
        The strongest sign for the value comes first, even if one against it is stronger.
        """
        telling = [each for each in pointers if abs(each.weight) >= _SLIGHTEST]
        if self._vocabulary.described(value).has_value:
            telling = [each for each in telling if each.weight > 0] or telling
        by_sign: dict[Conditions, _Pointer] = {}
        for each in sorted(telling, key=lambda each: (-abs(each.weight), str(each.rule))):
            by_sign.setdefault(each.sign, each)
        ranked = list(by_sign.values())
        first = next((each for each in ranked if each.weight > 0), None)
        return sorted(ranked, key=lambda each: each is not first)

    def _value_node(self, value: Atom, rule: Rule | None) -> DiagramNode:
        """Choosing it chooses its base rate or its strongest rule, which the grid then follows."""
        if value == _IMPOSSIBLE:
            hint = "These conditions never hold together."
            return DiagramNode("value", "Cannot be", hint=hint, statement=rule)
        predicate = self._vocabulary.described(value)
        words = capital(self._wording.text([Literal(value)]))
        own = predicate.value_of(value)
        is_bare = predicate.name == self._chief and not isinstance(own, Variable | None)
        title = (
            str(own) if is_bare else predicate.label if isinstance(own, Variable | None) else words
        )
        hint = f"{words}\nDouble-click to see all its rules."
        return DiagramNode("value", title, hint=hint, pattern=value, statement=rule)

    def _add_sign(self, diagram: Diagram, pointer: _Pointer, value_key: str) -> None:
        sign, value, weight, rule, detail = pointer
        title = capital(self._wording.text(sign, [Literal(value)])) if sign else "Otherwise"
        if rule:
            chance = per_cent_range(self._reasoner.standing(rule).range)
            detail = f"{with_all_trials(self._reasoner, rule)}\nIt holds: {chance}. {detail}"
        only = sign[0] if len(sign) == 1 else None
        atom = only.atom if isinstance(only, Literal) and only.form is Form.TRUE else None
        key = f"sign {sign} of {value_key}"
        hint = f"{title}\n{detail}".strip()
        diagram.add(key, DiagramNode("sign", title, hint=hint, pattern=atom, statement=rule))
        thickness = min(abs(weight) / _HEAVIEST, 1)
        diagram.join(key, value_key, "points" if weight >= 0 else "points away", thickness)


def _of_score(score: Score) -> Iterator[_Pointer]:
    points = [1 if isinstance(c.points, Variable) else c.points for c in score.criteria]
    for criterion, own in zip(score.criteria, points, strict=True):
        weight = _HEAVIEST * own / (max(map(abs, points)) or 1) / 2
        detail = f"Points: {criterion.shown_points}."
        yield _Pointer(criterion.conditions, score.head, weight, None, detail)


def _doubt_removed(mass: float) -> float:
    return min(-log(1 - mass), _HEAVIEST) if mass < 1 else _HEAVIEST
