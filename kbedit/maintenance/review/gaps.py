"""Values that fall between the rules which sort a reading, a score or a choice."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from kbedit.conditions.alternatives import conjunctions
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Form, Literal, Variable, show_term
from kbedit.maintenance.logic.inequalities import as_constant
from kbedit.maintenance.logic.regions import (
    Box,
    Dimension,
    Overlaps,
    Span,
    all_answers,
    box_of,
    is_within,
    is_yes_or_no,
    uncovered,
)
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.findings import Finding, names
from kbedit.tables.cases import CaseTable

_MOST_WAYS = 32


class _Band(NamedTuple):
    """One way of meeting a rule's premises."""

    rule: Rule
    box: Box
    outcome: object  # equal for rules that conclude the same


class _Hole(NamedTuple):
    text: str
    beside: list[_Band]


def gaps(theory: Theory, dead: Collection[Rule], table: CaseTable | None) -> Iterator[Finding]:
    groups: defaultdict[str, list[_Band]] = defaultdict(list)
    for rule in theory.rules:
        theory.tick()
        if len(rule.conclusions) == 1 and rule not in dead:
            groups[rule.conclusions[0].atom.predicate] += _bands(theory, rule)
    # Rules for different predicates sort a reading too: `?a < 65 -> young`, `?a > 65 -> old`.
    across = [band for bands in groups.values() for band in bands if _has_span(band)]
    told: set[tuple[str, Rule]] = set()
    for done, (name, bands) in enumerate([*groups.items(), (None, across)]):
        theory.report("Looking for gaps", done, len(groups) + 1)
        for hole in _Sorting(theory, bands, table, is_one_predicate=name is not None).holes():
            rules = tuple(dict.fromkeys(band.rule for band in hole.beside))
            if not told.issuperset(keys := [(hole.text, rule) for rule in rules]):
                told.update(keys)
                which = f"no rule for {show_term(name)}" if name else "no rule"
                place = "between" if rules[1:] and len(rules) < 3 else "beside"
                yield Finding("gap", rules, f"{which} covers {hole.text}, {place} {names(rules)}")


def _bands(theory: Theory, rule: Rule) -> Iterator[_Band]:
    atom, form = theory.sure_conclusion(rule) or rule.conclusions[0]
    predicate = theory.vocabulary.of(atom)
    subjects = atom.args[:-1] if predicate and predicate.has_value else atom.args
    constants = tuple(None if isinstance(each, Variable) else each for each in atom.args)
    outcome = atom.predicate, constants, form, None if rule.strength.is_certain else rule.strength
    for way in islice(conjunctions(theory.premises[rule]), _MOST_WAYS):
        if (box := box_of(theory, way, subjects)) is not None:
            yield _Band(rule, box, outcome)


def _has_span(band: _Band) -> bool:
    return any(isinstance(region, Span) for region in band.box.values())


def _is_default(band: _Band, context: Box) -> bool:
    """Whether it may well answer where the others do not."""
    return is_within(context, band.box) or bool(band.rule.exceptions)


class _Sorting:
    """Rules that ask the same, but for one question on which they conclude different things."""

    def __init__(
        self, theory: Theory, bands: list[_Band], table: CaseTable | None, is_one_predicate: bool
    ) -> None:
        self._theory, self._bands, self._table = theory, bands, table
        self._is_one_predicate = is_one_predicate

    def holes(self) -> Iterator[_Hole]:
        families: defaultdict[tuple[Dimension, object], list[_Band]] = defaultdict(list)
        for band in self._bands:
            self._theory.tick()
            for question, region in band.box.items():
                if not is_yes_or_no(region):
                    rest = frozenset(each for each in band.box.items() if each[0] != question)
                    families[question, rest].append(band)
        for (question, _), family in families.items():
            self._theory.tick()
            # Other rules can only fill a hole, so they are looked for only if there is one.
            if len({b.outcome for b in family}) > 1 and any(self._holes(question, family, family)):
                context = {q: region for q, region in family[0].box.items() if q != question}
                meeting = self._overlaps.meeting(context, every_question=True)
                near = [self._bands[at] for at in meeting.nonzero()[0].tolist()]
                defaults = (band for band in near if question not in band.box)
                if not (self._is_one_predicate and any(_is_default(b, context) for b in defaults)):
                    yield from self._holes(question, family, near)

    @cached_property
    def _overlaps(self) -> Overlaps:
        return Overlaps([band.box for band in self._bands])

    def _holes(
        self, question: Dimension, family: list[_Band], near: list[_Band]
    ) -> Iterator[_Hole]:
        regions = [band.box[question] for band in near if question in band.box]
        whole = all_answers(self._theory, question)
        sorts = self._is_classification(question, family)
        is_bounded = sorts and self._needs_an_answer(family[0].rule.conclusions[0])
        label = question.label
        if isinstance(regions[0], frozenset):
            if isinstance(whole, frozenset) and is_bounded:
                missed = sorted(whole.difference(*regions), key=str)
                if missed:
                    yield _Hole(f"{label} = {' or '.join(map(show_term, missed))}", family)
            return
        spans = [each for each in regions if isinstance(each, Span)]
        starting, ending = defaultdict(list), defaultdict(list)
        for band in family:
            low, high = band.box[question]
            starting[low].append(band)
            ending[high].append(band)
        for hole in uncovered(spans, whole if isinstance(whole, Span) else Span()):
            below = ending[hole.low[0], hole.low[1] - 1]
            above = starting[hole.high[0], hole.high[1] + 1]
            if text := self._worth_telling(question, hole, below, above, sorts, is_bounded):
                yield _Hole(text, [*below, *above])

    def _worth_telling(
        self,
        question: Dimension,
        hole: Span,
        below: list[_Band],
        above: list[_Band],
        sorts: bool,
        is_bounded: bool,
    ) -> str | None:
        predicate = question.atom and self._theory.vocabulary.of(question.atom)
        is_score = predicate is not None and predicate.kind == "score"
        is_date = predicate is not None and predicate.kind == "date"
        is_point = hole.low == hole.high
        if below and above:
            differ = {band.outcome for band in below} != {band.outcome for band in above}
            are_sure = all(band.rule.strength.is_certain for band in (*below, *above))
            if not (differ and (is_point or sorts or (is_score and are_sure))):
                return None
        elif not (is_bounded and (below or above)):
            return None
        label = question.label
        if is_score and question.atom and (totals := self._theory.totals(question.atom)):
            missed = [str(as_constant(each)) for each in totals if hole.has(each)]
            return f"{label} = {', '.join(missed)}" if missed else None
        (low, after), (high, before) = hole
        if not (isinstance(low, Fraction) and isinstance(high, Fraction)):
            return None  # with no declared limit, nobody knows that there are values out there
        has_no_whole = math.floor(low) + 1 >= high and after and before and low.denominator == 1
        if has_no_whole and high.denominator == 1 and (is_date or self._is_whole(question)):
            return None
        first, last = (show_term(as_constant(each, is_date)) for each in (low, high))
        if is_point:
            return f"{label} = {first}"
        return f"{first} {'<' if after else '<='} {label} {'<' if before else '<='} {last}"

    def _is_classification(self, question: Dimension, family: list[_Band]) -> bool:
        """Whether the rules are certain, and their conclusions are rivals."""
        if not (self._is_one_predicate and all(b.rule.strength.is_certain for b in family)):
            return False
        heads = [self._theory.sure_conclusion(band.rule) for band in family]
        predicate = self._theory.vocabulary.of(family[0].rule.conclusions[0].atom)
        if predicate is None or not predicate.has_value:
            return len({head.form for head in heads if head}) > 1
        if not all(head and head.form is Form.TRUE for head in heads):
            return False
        if predicate.declaration:
            return predicate.is_attribute
        spans = sorted(each for band in family if isinstance(each := band.box[question], Span))
        are_apart = all(a.high < b.low for a, b in pairwise(spans))
        return are_apart and all(question in band.box for band in self._bands)

    def _needs_an_answer(self, head: Literal) -> bool:
        predicate = self._theory.vocabulary.of(head.atom)
        return predicate is not None and (predicate.is_closed or not predicate.has_value)

    def _is_whole(self, question: Dimension) -> bool:
        """Whether it has been seen with values, all whole, so that none lies between 17 and 18."""
        if question.atom is None:
            return False
        use = self._theory.vocabulary.usage.of(question.atom)
        column = self._table.column_of(question.atom) if self._table else None
        seen: Sequence[object] = [*use.values(), *(column.values() if column else ())]
        is_whole = all(isinstance(each, int) for each in (*seen, *use.thresholds))
        return bool(seen) and is_whole and not use.is_concluded
