"""The signs that a conclusion rests on or lacks, as the opening sentences of Why name them.

This module chooses which conditions to mention, and adds how they stand in the case. Their words
come from `Wording`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from kbedit.belief.ranges import Belief
from kbedit.conditions.unification import match
from kbedit.explain.analysis.near_misses import NearMiss, passes
from kbedit.explain.wording import capital, in_words, listed, per_cent, per_cent_range
from kbedit.language.syntax.conditions import (
    atoms_in,
    has_options,
    literals,
    tested_in,
    tests_in,
)
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Condition,
    Constant,
    Form,
    Literal,
    TagTest,
    Term,
    ValueTest,
    Variable,
)
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording, quoted
from kbedit.reasoning.program.implicit_rules import OpenClass
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import CompoundReading, Option, Reading, Support

AnyReading = Reading | CompoundReading

_ENDS_WITH_A_VALUE = re.compile(r"” \(it is [^()]*\)$")


class Signs:
    """Names the signs for one goal. Whoever the goal is about goes without saying in them."""

    def __init__(
        self, reasoner: Reasoner, vocabulary: Vocabulary, goal: Atom, about: Constant | None
    ) -> None:
        self._reasoner, self._vocabulary, self._about = reasoner, vocabulary, about
        self._wording = Wording(vocabulary, next(iter(self._subjects(goal)), about))

    def heading(self, atom: Atom) -> str:
        """Return the atom's label, with the colon or question mark that an answer follows."""
        text = self._vocabulary.described(atom).heading(self._subjects(atom), self._about)
        return text if text.endswith("?") else f"{text}:"

    def headline(self, atom: Atom, belief: Belief, lead: float = -1, proviso: str = "") -> str:
        """Return "Diagnosis: probably Flu (68 to 93%)." `lead` is its lead over its best rival.

        What has a proviso is never called certain.
        """
        words, value = in_words(belief).removesuffix(", though disputed"), self._value(atom)
        degree, _, side = words.rpartition(" ")
        is_weak = belief.c <= 0.5 or words == "in dispute"
        if proviso and degree == "certainly":
            plain = ("yes", "no") if value is None else (str(value), f"not {quoted(value)}")
            answer = plain[side == "false"]
        elif value is not None and belief.c and is_weak and (lead >= 0 or side != "false"):
            answer = f"{'most likely' if lead > 0 else 'possibly'} {value}"
        elif side == "true":
            answer = degree if value is None else f"{degree} {value}"
        elif side == "false":
            answer = f"{degree} not" if value is None else f"{degree} not {quoted(value)}"
        else:
            words = words.replace("unknown", "not known")
            answer = words if value is None else f"{quoted(value)} is {words}"
        if belief.status != "contradiction" and belief.range not in ((0, 0), (0, 1), (1, 1)):
            estimated = ", estimated" * (belief.status == "estimate")
            answer += f" ({per_cent_range(belief.range)}{estimated})"
        heading, answer = self.heading(atom), answer + f", {proviso}" * bool(proviso)
        return f"{heading} {capital(answer) if heading.endswith('?') else answer}."

    def value(self, atom: Atom) -> str:
        """Return the value of an attribute's atom, to stand in a sentence."""
        return quoted(atom.args[-1])

    def topic(self, atom: Atom) -> str:
        """Return an atom's name, where nothing is being said of whether it holds."""
        if isinstance(self._value(atom), Constant):
            return self.sign(Literal(atom))
        return quoted(self._wording.topic(self._with_strangers(Literal(atom)).atom))

    def sign(self, literal: Literal, conditions: Sequence[Condition] = ()) -> str:
        """Return it with any limits that the conditions set: “Urea: over 7” (it is 9.1)."""
        found = list(self._limits(literal, conditions))
        if not found:
            return self._wording.in_sentence([self._with_strangers(literal)])
        value = literal.atom.args[-1]
        variable, tests = next((each for each in found if _are_met(*each, value)), found[0])
        unread = self._with_strangers(Literal(literal.atom.with_value(variable)))
        text = self._wording.in_sentence([unread, *tests])
        return text if isinstance(value, Variable) else f"{text} (it is {value})"

    def reading(self, read: AnyReading, conditions: Sequence[Condition] = ()) -> str:
        """Return a premise that holds. Of a `|` or an `at least`, only the met options are told."""
        if isinstance(read, Reading):
            return self.sign(read.literal, conditions)
        if not read.options:
            return self._with_total(read.condition)
        met = [each for each in read.options if each.met]
        is_either = isinstance(read.condition, AtLeast) and read.condition.is_either
        if not is_either or any(each.met >= 1 for each in met):
            return " and ".join(dict.fromkeys(map(self.option, met)))
        if any(part.variables() for each in met for part in each.conditions):
            return " or ".join(dict.fromkeys(map(self.option, met)))
        wording = self._wording
        return wording.joined([wording.either([wording.phrases(o.conditions) for o in met])])

    def option(self, option: Option) -> str:
        """Return what meets a criterion, or one side of a `|`."""
        conditions = option.conditions
        met = [
            each
            for each in option.readings
            if each.chance and self._is_within_limits(each.literal, conditions)
        ]
        is_nested = any(map(has_options, conditions))
        if not met or tested_in(conditions) or (is_nested and any(r.chance < 1 for r in met)):
            return self._wording.in_sentence(conditions)
        return all_of(self.sign(each.literal, conditions) for each in met)

    def unanswered(self, criterion: Option) -> list[str]:
        """Return what has still to be found out about an open criterion."""
        known = [each.literal.atom for each in criterion.readings if each.chance >= 1]
        topics = [
            self.topic(atom)
            for atom in atoms_in(criterion.conditions)
            if all(match(atom, other) is None for other in known)
            and (atom.variables() or max(self._reasoner.belief(atom)[:2]) < 1)
        ]
        return topics or [self._wording.in_sentence(criterion.conditions)]

    def premises(self, support: Support, besides: Collection[Reading] = ()) -> str:
        """Return what a rule instance rests on, leaving out `besides` if anything else is left."""
        if isinstance(support.statement, OpenClass):
            return self._still_possible(support.statement, support)
        written = support.statement.premises if isinstance(support.statement, Rule) else ()
        # A `|` of limits on one value is told with that value.
        bands = (_bands(written, self._value(each.atom)) for each in literals(written))
        told = [substitute(each, dict(support.bindings)) for each in bands if each]
        compounds = (each for each in support.compounds if each.condition not in told)
        read: list[AnyReading] = [*support.premises, *compounds]
        read = [each for each in read if each not in besides] or read
        return all_of(self.reading(each, written) for each in [*read, *support.alternatives])

    def described(self, conditions: Sequence[Condition]) -> str:
        """Return conditions that need not hold."""
        return self._wording.in_sentence(conditions)

    def _still_possible(self, rule: OpenClass, support: Support) -> str:
        asked = (substitute(Literal(a), dict(support.bindings)).atom for a in atoms_in(rule.member))
        topics = (self.topic(a.with_value(Variable("v")) if self._value(a) else a) for a in asked)
        return f"what is known so far of {listed(list(dict.fromkeys(topics)))}"

    def source(self, support: Support, besides: Collection[Reading] = ()) -> str:
        """Return where a contribution comes from, and how sure it is that this applies."""
        statement = support.statement
        if statement is None:
            return "the probability model"
        if isinstance(statement, Fact):
            return "a stated fact"
        text = self.premises(support, besides) or "the base rate" * (not statement.is_otherwise)
        if statement.is_otherwise:
            text = "the failure of every rule" + f", given {text}" * bool(text)
        if 0 < support.applies < 1 and not (support.exceptions or support.compound_exceptions):
            sure = f"{per_cent(support.applies)} sure"
            if _ENDS_WITH_A_VALUE.search(text):
                return f"{text.removesuffix(')')}; {sure} in all)"
            return f"{text} ({sure})"
        return text

    def rule(self, statement: Fact | Rule | None, supports: Sequence[Support]) -> str:
        """Return a rule by its name, or else by what it rests on."""
        if not isinstance(statement, Rule):
            return "the stated fact" if statement else "the probability model"
        if statement.name is not None:
            return f"the rule {quoted(statement.name)}"
        if statement.is_base_rate or statement.is_otherwise:
            return "the “otherwise” line" if statement.is_otherwise else "the base rate"
        own = next((each for each in supports if each.statement == statement), None)
        return f"the rule for {signs}" if own and (signs := self.premises(own)) else "another rule"

    def lack(self, premise: Condition) -> str:
        """Return a premise that does not hold, and how things stand instead if that is settled."""
        if not isinstance(premise, Literal):
            return self._with_total(premise)
        text, atom, belief = self.sign(premise), premise.atom, self._reasoner.belief
        if premise.variables() or max(belief(atom)[:2]) < 1:
            return text
        if self._vocabulary.is_attribute(atom):
            for other in self._reasoner.matching(atom.with_value(Variable("value"))):
                if belief(other).c >= 1:
                    return f"{text} (it is {self.value(other)})"
        return f"{text} (which is ruled out)"

    def lacks_of(self, miss: NearMiss) -> str:
        """Return all that a rule lacks."""
        told = []
        for written, lack in zip(miss.lacking, miss.lacks(), strict=True):
            if isinstance(written, ValueTest):
                told.append(self._failed_test(written, miss))
            elif isinstance(lack, Literal) and lack.variables():
                told.append(self.sign(lack, (lack, *miss.tests_on(lack))))
            else:
                told.append(self.lack(lack))
        return all_of(told)

    def _failed_test(self, test: ValueTest, miss: NearMiss) -> str:
        premises, known, parts = miss.rule.premises, miss.bindings, anatomy(test)
        subjects = {each for read in literals(premises) for each in self._subjects(read.atom)}
        individuals = {variable: known[variable] for variable in known if variable in subjects}
        named = [substitute(p, individuals) if isinstance(p, Literal) else p for p in premises]
        wording = self._wording.within(named, miss.rule.conclusions)
        if parts.computes:
            return f"a value for {quoted(wording.value(parts.values[0]))}"
        text = wording.joined(wording.phrases([test]))
        values = [known[each] for each in parts.values if isinstance(each, Variable)]
        if not values or len(values) != len(test.variables()):
            return text
        return f"{text} ({'they are' if values[1:] else 'it is'} {listed(values)})"

    def _with_total(self, condition: Condition) -> str:
        text, score = self._wording.in_sentence([condition]), anatomy(condition).score
        if isinstance(condition, TagTest) and not condition.variables():
            low, high = map(per_cent, self._reasoner.belief(condition.atom).range)
            return f"{text} (it is {low if low == high else f'{low} to {high}'})"
        scored = self._reasoner.score(score) if score and not score.variables() else None
        is_told = scored and text.endswith(f": {scored.totals}”")
        return f"{text} (it is {scored.totals})" if scored and not is_told else text

    def _subjects(self, atom: Atom) -> tuple[Term, ...]:
        return self._vocabulary.described(atom).subjects_of(atom)

    def _value(self, atom: Atom) -> Term | None:
        return self._vocabulary.described(atom).value_of(atom)

    def _with_strangers(self, literal: Literal) -> Literal:
        """Return the literal with "something" for each individual that it leaves open."""
        subjects = self._subjects(literal.atom)
        return substitute(literal, {s: "something" for s in subjects if isinstance(s, Variable)})

    def _limits(
        self, literal: Literal, conditions: Sequence[Condition]
    ) -> Iterator[tuple[Variable, list[ValueTest]]]:
        """Yield the variable and the tests of each premise that reads this literal's value."""
        if literal.form is not Form.TRUE or self._value(literal.atom) is None:
            return
        for written in literals(conditions):
            fits = written == literal or match(written.atom, literal.atom) is not None
            if fits and written.form is Form.TRUE:
                value = written.atom.args[-1]
                tests = [
                    test
                    for test in tests_in(conditions)
                    if test.variables() == [value] and value in anatomy(test).values
                ]
                bands = _bands(conditions, value)
                for band in bands.options if bands else [()]:
                    if (limits := tests + tests_in(band)) and isinstance(value, Variable):
                        yield value, limits
        for condition in conditions:
            for option in anatomy(condition).options:
                yield from self._limits(literal, option)

    def _is_within_limits(self, literal: Literal, conditions: Sequence[Condition]) -> bool:
        found = list(self._limits(literal, conditions))
        return not found or any(_are_met(*each, literal.atom.args[-1]) for each in found)


def all_of(signs: Iterable[str]) -> str:
    """Join the premises of one rule. A plain "and" is kept for lists of rules."""
    first, *rest = list(dict.fromkeys(signs)) or [""]
    return f"{first} with {listed(rest, 3)}" if rest else first


def _bands(conditions: Sequence[Condition], value: Term | None) -> AtLeast | None:
    """Return a `|` that only sets limits on this value, as the rest beside a band does."""
    either = (each for each in conditions if isinstance(each, AtLeast) and each.is_either)
    return next((e for e in either if {*e.variables()} == {value} and not atoms_in([e])), None)


def _are_met(variable: Variable, tests: Iterable[ValueTest], value: Term) -> bool:
    return not isinstance(value, Variable) and all(passes(t, {variable: value}) for t in tests)
