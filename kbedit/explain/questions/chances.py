"""How likely each answer is, given the answers so far."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, cast

from kbedit.conditions.comparisons import passes
from kbedit.explain.questions.prospects import ANY, as_pattern, as_query
from kbedit.explain.questions.questionnaire import Questionnaire, RuleFamily
from kbedit.explain.questions.relevance import Use
from kbedit.language.syntax.conditions import bound_by, literals, tests_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Variable, signature
from kbedit.reasoning.reasoner import Reasoner

Answer = Constant | bool
# For each value of a conclusion, or for True and False, how many of a class had it.
_Tally = dict[Answer, float]
_Class = tuple[frozenset[int], _Tally]  # with the places of the answers that put a case in it

_UNSEEN = 0.5  # cases of each value, shared among the answers, so that none is ruled out


class Chances:
    """Counted rules say how often each answer came with each value of their conclusion.

    The present beliefs in those values then give the answer's chance, by total probability.
    """

    def __init__(self, questionnaire: Questionnaire, reasoner: Reasoner) -> None:
        self._questionnaire, self._reasoner = questionnaire, reasoner
        self._tallies: dict[int, _Tally] = {}  # by the identity of a family's list of rules

    def of(self, topic: Atom, answers: Sequence[Answer], uses: Iterable[Use]) -> list[float] | None:
        """Return the chance of each answer, or None if neither counts nor beliefs give one."""
        if stated := self._believed(topic, answers):
            return stated
        groups: defaultdict[tuple[Atom, frozenset[Literal]], list[_Class]] = defaultdict(list)
        for family, rules, match in uses:
            premises = literals(family.premises)
            own = [each for each in premises if self._is_about(each, match.bindings, topic)]
            if len(own) == 1 and (tally := self._tally(family, rules)):
                others = frozenset(premises) - {own[0]}
                members = _members(own[0], family, match.bindings, answers)
                groups[as_pattern(family.head, match.bindings), others].append((members, tally))
        if not groups:
            return None
        # The narrowest class that the case is known to be in, and then the best counted.
        head, others = max(
            groups, key=lambda k: (len(k[1]), sum(sum(t.values()) for _, t in groups[k]))
        )
        classes = groups[head, others]
        for family, rules in self._questionnaire.families[signature(head)].items():
            if len(family.premises) == len(others) and others.issuperset(family.premises):
                classes.append((frozenset(range(len(answers))), self._tally(family, rules)))
        return self._mixed(head, _shared_out(classes, len(answers)))

    def _believed(self, topic: Atom, answers: Sequence[Answer]) -> list[float] | None:
        """Return the chances that beliefs give, as a model or a base rate does."""
        if isinstance(answers[0], bool):
            beliefs = [own := self._reasoner.belief(topic), own.negated()]
        else:
            beliefs = [self._reasoner.belief(topic.with_value(answer)) for answer in answers]
        if not any(belief.c for belief in beliefs):
            return None
        return _scaled([belief.range.middle for belief in beliefs])

    def _is_about(self, premise: Literal, bindings: Any, topic: Atom) -> bool:
        atom = self._questionnaire.topic_of(as_pattern(premise.atom, bindings))
        return atom == topic

    def _tally(self, family: RuleFamily, rules: list[Rule]) -> _Tally:
        if id(rules) in self._tallies:
            return self._tallies[id(rules)]
        tally = self._tallies[id(rules)] = {}
        is_attribute, most = self._questionnaire.vocabulary.is_attribute(family.head), 0
        for rule in rules:
            successes, trials = (
                self._reasoner.standing(rule).counts
                if rule.name
                else rule.strength.counts or (0, 0)
            )
            (atom, form) = rule.conclusions[0]
            if trials:
                value = cast(Answer, atom.args[-1]) if is_attribute else True
                tally[value] = successes if form is Form.TRUE else trials - successes
                most = max(most, trials)
        if tally:
            tally[""] = max(most - sum(tally.values()), 0)  # "no", or any other value
        return tally

    def _mixed(self, head: Atom, counts: dict[Answer, list[float]]) -> list[float]:
        is_attribute = self._questionnaire.vocabulary.is_attribute(head)
        now: dict[Answer, float] = {}
        for value in counts.keys() - {""}:
            atom = head.with_value(value) if is_attribute else head
            belief = self._reasoner.belief(as_query(atom) if ANY in atom.args else atom)
            if belief.c or belief.d:
                now[value] = belief.range.middle
        if len(now) < len(counts) - 1:  # nothing is believed yet, so only the counts are used
            now = {value: sum(row) for value, row in counts.items()}
        elif any(counts[""]):
            now[""] = max(1 - sum(now.values()), 0)
        rows = [
            [now[value] * share for share in _scaled([n + _UNSEEN / len(row) for n in row])]
            for value, row in counts.items()
            if value in now
        ]
        return _scaled([sum(column) for column in zip(*rows, strict=True)])


def _members(
    premise: Literal, family: RuleFamily, bindings: Any, answers: Sequence[Answer]
) -> frozenset[int]:
    def meets(answer: Answer) -> bool:
        if premise.form is Form.KNOWN:
            return True
        if isinstance(answer, bool):
            return answer == (premise.form is Form.TRUE)
        if not isinstance(value := premise.atom.args[-1], Variable):
            return (answer == value) == (premise.form is Form.TRUE)
        written = (test for test in tests_in(family.premises) if not bound_by([test]))
        tests = tests_in(substitute(test, bindings) for test in written)
        return all(passes(test, answer) for test in tests if len(set(test.variables())) == 1)

    return frozenset(place for place, answer in enumerate(answers) if meets(answer))


def _shared_out(classes: list[_Class], size: int) -> dict[Answer, list[float]]:
    """Return each value's cases by answer. A wide class gives what the narrower ones leave."""
    counts = {value: [0.0] * size for _, tally in classes for value in tally}
    filled: set[int] = set()
    for members, tally in sorted(classes, key=lambda each: len(each[0])):
        new = members - filled
        for value, count in tally.items() if new else ():
            left = max(count - sum(counts[value][place] for place in members), 0)
            for place in new:
                counts[value][place] = left / len(new)
        filled |= new if tally else set()
    for row in counts.values():  # an answer that nobody counted is taken to be an average one
        average = sum(row) / max(len(filled), 1)
        row[:] = [count if place in filled else average for place, count in enumerate(row)]
    return counts


def _scaled(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total if total else 1 / len(weights) for weight in weights]
