"""Rates that no population could have all at once. Each is taken at its whole range."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK, Range, show_probability
from kbedit.conditions.boxes import (
    Box,
    Dimension,
    Region,
    is_within,
    overlap,
    subject_names,
)
from kbedit.conditions.intervals import Interval
from kbedit.conditions.unification import match
from kbedit.explain.wording import short_range
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.findings import Finding, names

_MOST_SPLITS = 200  # tried for one class

_Class = frozenset[tuple[Dimension, Region]]


class Rate(NamedTuple):
    rule: Rule
    atom: Atom  # with its variables called after their places
    box: Box
    range: Range  # for the atom, with `not` folded in

    @property
    def told(self) -> str:
        return f"{names([self.rule])} {short_range(self.range)}"


def impossible_rates(theory: Theory, dead: Collection[Rule]) -> Iterator[Finding]:
    by_atom: defaultdict[Atom, list[Rate]] = defaultdict(list)
    by_class: defaultdict[_Class, list[Rate]] = defaultdict(list)
    for rule in theory.rules:
        theory.tick()
        if rule not in dead and (rate := rate_of(theory, rule)):
            by_atom[rate.atom].append(rate)
            by_class[frozenset(rate.box.items())].append(rate)
    implications = _implications(theory)
    for rates in by_class.values():
        theory.tick()
        yield from _two_studies(rates)
        yield from _shares(theory, rates)
        yield from _against_implications(rates, implications)
    for done, rates in enumerate(by_atom.values()):
        theory.report("Comparing rates", done, len(by_atom))
        asking: defaultdict[Dimension, list[Rate]] = defaultdict(list)
        for rate in rates:
            for question in rate.box:
                asking[question].append(rate)
        for whole in rates:
            theory.tick()
            near = min((asking[question] for question in whole.box), key=len, default=rates)
            parts = [r for r in near if r.box != whole.box and is_within(r.box, whole.box)]
            yield from _outside_its_parts(whole, parts)
            yield from _under_a_part(theory, whole, parts, by_class[frozenset(whole.box.items())])


def rate_of(theory: Theory, rule: Rule) -> Rate | None:
    """An `otherwise`, or a rule with an exception, is about a class that no box describes."""
    if (
        len(rule.conclusions) != 1
        or rule.exceptions
        or rule.is_otherwise
        or not theory.is_rate(rule)
    ):
        return None
    (atom, form), written = rule.conclusions[0], theory.range_of(rule)
    box = theory.box_of(theory.premises[rule], atom.args)
    atom = substitute_atom(atom, subject_names(atom.args))
    if box is None:
        return None
    return Rate(rule, atom, box, written if form is Form.TRUE else written.negated())


def _finding(rates: list[Rate], cause: str, *others: Rule) -> Finding:
    rules = (*(rate.rule for rate in rates), *others)
    every = "all" if len(rules) > 2 else "both"
    return Finding("impossible rates", rules, f"{names(rules)} cannot {every} be true: {cause}")


def _is_above(first: Range, second: Range) -> bool:
    return first.low > second.high + ROUNDING_SLACK


def _two_studies(rates: list[Rate]) -> Iterator[Finding]:
    studies: defaultdict[Atom, list[Rate]] = defaultdict(list)
    for rate in rates:
        studies[rate.atom].append(rate)
    for own in studies.values():
        top, bottom = max(own, key=lambda r: r.range.low), min(own, key=lambda r: r.range.high)
        if _is_above(top.range, bottom.range):
            ranges = f"{short_range(top.range)} and {short_range(bottom.range)}"
            yield _finding([top, bottom], f"they are about one class, and {ranges} do not meet")


def _shares(theory: Theory, rates: list[Rate]) -> Iterator[Finding]:
    """The values of an attribute share a whole, and those of a closed list share all of it."""
    values: defaultdict[Atom, dict[Atom, Rate]] = defaultdict(dict)
    for rate in rates:
        if theory.any_case.domains(rate.atom):
            values[Atom(rate.atom.predicate, rate.atom.args[:-1])].setdefault(rate.atom, rate)
    for own in (list(each.values()) for each in values.values()):
        attribute = theory.vocabulary.of(own[0].atom)
        assert attribute is not None
        least, most = sum(r.range.low for r in own), sum(r.range.high for r in own)
        is_whole = attribute.is_closed and len(own) == len(attribute.values)
        shares = f"the values of {attribute.name} add up to"
        if least > 1 + ROUNDING_SLACK:
            yield _finding(own, f"{shares} at least {least:.3g}, and each excludes the others")
        elif is_whole and most < 1 - ROUNDING_SLACK:
            yield _finding(own, f"{shares} at most {most:.3g}, and one of them always holds")


def _implications(theory: Theory) -> dict[str, list[tuple[Rule, Literal, Literal]]]:
    """Return the certain rules with one premise, by its predicate."""
    found = defaultdict(list)
    for rule, head, conditions in theory.sure_routes:
        if len(conditions) == 1 and isinstance(only := conditions[0], Literal):
            is_plain = not rule.exceptions and all(rule.name != b for _, b in theory.overrides)
            if is_plain and only.form in (Form.TRUE, Form.FALSE):
                found[only.atom.predicate].append((rule, only, head))
    return found


def _against_implications(
    rates: list[Rate], implications: dict[str, list[tuple[Rule, Literal, Literal]]]
) -> Iterator[Finding]:
    """What always follows from something is at least as common as it."""
    for cause in rates:
        for rule, premise, head in implications.get(cause.atom.predicate, ()):
            if (terms := match(premise.atom, cause.atom)) is not None:
                for effect in (r for r in rates if r.atom == substitute_atom(head.atom, terms)):
                    given, follows = _read(cause, premise), _read(effect, head)
                    if _is_above(given, follows):
                        shares = f"{short_range(given)}, but {head} only {short_range(follows)}"
                        yield _finding([cause, effect], f"{premise} is {shares}", rule)


def _read(rate: Rate, literal: Literal) -> Range:
    return rate.range if literal.form is Form.TRUE else rate.range.negated()


def _outside_its_parts(whole: Rate, parts: list[Rate]) -> Iterator[Finding]:
    """The rate of a class is an average of those of its parts."""
    for side, beyond in (
        ("above", [each for each in parts if _is_above(each.range, whole.range)]),
        ("below", [each for each in parts if _is_above(whole.range, each.range)]),
    ):
        if beyond[1:] and (found := Splitter().partition(whole.box, beyond)):
            found.sort(key=parts.index)
            told = ", ".join(each.told for each in found[:4]) + (", …" if found[4:] else "")
            message = f"{whole.told} must be an average of its parts, but all lie {side} it: {told}"
            yield Finding("impossible rates", tuple(each.rule for each in (whole, *found)), message)


class Splitter:
    def __init__(self) -> None:
        self._splits = 0

    def partition(self, box: Box, rates: list[Rate]) -> list[Rate] | None:
        """Return some of the rates, whose classes share no member and together are the box."""
        rates = [each for each in rates if is_within(each.box, box)]
        if same := next((each for each in rates if each.box == box), None):
            return [same]
        for question in dict.fromkeys(q for each in rates for q in each.box if q.is_shared):
            whole = box.get(question) or question.answers
            offered = {each.box[question] for each in rates if question in each.box} - {whole}
            for pieces in _tilings(whole, offered) if whole and len(offered) > 1 else ():
                self._splits += 1
                if self._splits > _MOST_SPLITS:
                    return None
                found: list[Rate] = []
                for piece in pieces:
                    if (own := self.partition(box | {question: piece}, rates)) is None:
                        break
                    found += own
                else:
                    return found
        return None


def _tilings(whole: Region, offered: Collection[Region]) -> Iterator[list[Region]]:
    """Yield each way to make up the whole from offered regions that do not overlap."""
    waiting: list[tuple[Region, list[Region]]] = [(whole, [])]
    for _ in range(_MOST_SPLITS * len(offered)):
        if not waiting:
            return
        left, taken = waiting.pop()
        for piece in sorted(offered, key=str):
            if overlap(piece, left) != piece:
                continue
            if piece == left:
                yield [*taken, piece]
            elif isinstance(left, Interval) and isinstance(piece, Interval):
                if piece.low == left.low:
                    waiting.append((left.without([piece])[0], [*taken, piece]))
            elif isinstance(left, frozenset) and isinstance(piece, frozenset):
                first = min(left, key=str)
                waiting += [(left - piece, [*taken, piece])] if first in piece else []


def _under_a_part(
    theory: Theory, whole: Rate, parts: list[Rate], same_class: list[Rate]
) -> Iterator[Finding]:
    """A part whose size is known brings that many cases of the conclusion to the whole."""
    sizes = []
    for rate in same_class if parts else ():
        for form in (Form.TRUE, Form.FALSE) if rate.atom != whole.atom else ():
            added = theory.box_of((Literal(rate.atom, form),), ())
            if added and added.keys().isdisjoint(whole.box):
                sizes.append((rate, _read(rate, Literal(rate.atom, form)).low, whole.box | added))
    for size, share, box in sizes:
        for part in (each for each in parts if each.box == box):
            for form in (Form.TRUE, Form.FALSE):
                head = Literal(whole.atom, form)
                least, most = share * _read(part, head).low, _read(whole, head).high
                if least > most + ROUNDING_SLACK:
                    what = Literal(whole.rule.conclusions[0].atom, form)
                    cause = (
                        f"the class of {names([part.rule])} alone makes {what} at least "
                        f"{show_probability(least, 3)}, where {names([whole.rule])} allows "
                        f"{show_probability(most, 3)}"
                    )
                    yield _finding([whole, part, size], cause)
