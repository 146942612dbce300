"""Answers that no rule covers: between the rules that sort one reading, or in a decision table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN
from kbedit.conditions.alternatives import conjunctions
from kbedit.conditions.boxes import (
    Box,
    Dimension,
    Region,
    are_apart,
    is_within,
    is_yes_or_no,
    overlap,
    uncovered,
)
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.intervals import Interval
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Form, Literal, Term, Variable, show_term
from kbedit.maintenance.logic.overlaps import Overlaps
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.findings import Finding, given_in, names
from kbedit.maintenance.review.regions import Regions
from kbedit.reasoning.reasoner import Reasoner

_MOST_WAYS = 32
_MOST_MISSING_ROWS = 20  # of one table
_MOST_HOLES_TRIED = 200
_MOST_NEIGHBOURS = 4


class _Row(NamedTuple):
    """One way of meeting a rule's premises."""

    rule: Rule
    box: Box
    outcome: object  # equal for rules that conclude the same


class _Hole(NamedTuple):
    box: Box
    told: Box  # the part of it that the message names
    beside: list[_Row]


def gaps(
    theory: Theory,
    dead: Collection[Rule],
    regions: Regions,
    notes: list[str],
    open_ends: bool = False,
) -> Iterator[Finding]:
    """With `open_ends`, a table also lacks the numbers past its first band and its last."""
    tables: defaultdict[str, list[_Row]] = defaultdict(list)
    for rule in theory.rules:
        theory.tick()
        if len(rule.conclusions) == 1 and rule not in dead:
            tables[rule.conclusions[0].atom.predicate] += _rows(theory, rule)
    # Rules for different predicates sort a reading too: `?a < 65 -> young`, `?a > 65 -> old`.
    across = [row for rows in tables.values() for row in rows if _has_interval(row)]
    told: set[tuple[str, Rule]] = set()
    for done, (name, rows) in enumerate([*tables.items(), (None, across)]):
        theory.report("Looking for gaps", done, len(tables) + 1)
        holes = list(_Sorting(theory, rows, regions, is_one_predicate=name is not None).holes())
        for hole in holes:
            keys = [(regions.wording(hole.told), row.rule) for row in hole.beside]
            if not told.issuperset(keys):
                told.update(keys)
                yield _finding(theory, regions, hole, name)
        if name is not None:
            yield from _missing_rows(theory, regions, rows, holes, notes, open_ends)


def _finding(theory: Theory, regions: Regions, hole: _Hole, name: str | None) -> Finding:
    """Word the hole, with a case in it for which the rules beside it conclude nothing."""
    rules = tuple(dict.fromkeys(row.rule for row in hole.beside))
    head = rules[0].conclusions[0].atom
    subjects = _subjects(theory, head)
    has_value = len(subjects) < len(head.args)

    def shows(reasoner: Reasoner, atom: Atom) -> bool:
        if name is None:
            return True
        atoms = reasoner.matching(atom.with_value(Variable("value"))) if has_value else [atom]
        return all(reasoner.belief(each) == UNKNOWN for each in atoms)

    row = regions.row(hole.box, subjects)
    example = regions.example(row, head, shows) if row else None
    which = f"no rule for {show_term(name)}" if name else "no rule"
    place = "between" if len(rules) == 2 and len(hole.told) == 1 else "beside"
    message = f"{which} covers {regions.wording(hole.told)}, {place} {names(rules)}"
    if example is None:
        return Finding("gap", rules, message, row=row)
    message += f": {given_in(example.case)}, none applies"
    is_computed = has_value and isinstance(head.args[-1], Variable)
    return Finding("gap", rules, message, example.case, None if is_computed else example.atom, row)


def _subjects(theory: Theory, conclusion: Atom) -> tuple[Term, ...]:
    predicate = theory.vocabulary.of(conclusion)
    return conclusion.args[:-1] if predicate and predicate.has_value else conclusion.args


def _rows(theory: Theory, rule: Rule) -> Iterator[_Row]:
    atom, form = theory.sure_conclusion(rule) or rule.conclusions[0]
    constants = tuple(None if isinstance(each, Variable) else each for each in atom.args)
    outcome = atom.predicate, constants, form, None if rule.strength.is_certain else rule.strength
    for way in islice(conjunctions(theory.premises[rule]), _MOST_WAYS):
        if (box := theory.box_of(way, _subjects(theory, atom))) is not None:
            yield _Row(rule, box, outcome)


def _missing_rows(
    theory: Theory,
    regions: Regions,
    rows: list[_Row],
    known: list[_Hole],
    notes: list[str],
    open_ends: bool,
) -> Iterator[Finding]:
    """Yield what a decision table leaves out, beyond the holes already known, if a case shows it.

    A row is taken to meet any of its conditions that is no test of one input, term or score.
    """
    rows = [row for row in rows if _is_about_anyone(theory, row.rule)]
    if not _is_decision_table(theory, rows):
        return
    name = rows[0].rule.conclusions[0].atom.predicate
    boxes = [
        {question: region for question, region in box.items() if question.is_shared}
        for box in (*(row.box for row in rows), *(hole.box for hole in known))
    ]
    try:
        holes = uncovered(_all_answers(theory, boxes, open_ends), boxes, theory.tick)
    except Undecided:
        notes.append(f"the rules for {name} are too many to search for missing rows")
        return
    real = [box for box in holes if all(regions.has_values(*each) for each in box.items())]
    found = 0
    for tried, box in enumerate(real):
        if found == _MOST_MISSING_ROWS or tried == _MOST_HOLES_TRIED:
            notes.append(f"the search for missing rows of {name} stopped after {found}")
            return
        finding = _finding(theory, regions, _Hole(box, box, _nearest(box, rows)), name)
        if finding.case:
            found += 1
            yield finding


def _is_about_anyone(theory: Theory, rule: Rule) -> bool:
    subjects = _subjects(theory, rule.conclusions[0].atom)
    return len({each for each in subjects if isinstance(each, Variable)}) == len(subjects)


def _is_decision_table(theory: Theory, rows: list[_Row]) -> bool:
    """Tell whether they must give an answer, and some input parts certain rules that differ."""
    if not (rows and _needs_an_answer(theory, rows[0].rule.conclusions[0])):
        return False
    has_value = theory.listed_values(rows[0].rule.conclusions[0].atom)
    by_outcome: defaultdict[object, list[Box]] = defaultdict(list)
    for row in rows:
        head = theory.sure_conclusion(row.rule)
        if head and not (has_value and head.form is Form.FALSE):
            by_outcome[row.outcome].append(row.box)
    for first, second in combinations(by_outcome.values(), 2):
        for box in first:
            theory.tick()
            if any(are_apart(box, other) for other in second):
                return True
    return False


def _all_answers(theory: Theory, boxes: list[Box], open_ends: bool) -> Box:
    """Return every answer to each question, the most asked first.

    With no declared limit or closed list, nobody knows of answers beyond those that rows accept.
    """
    whole: Box = {}
    for question, _ in Counter(question for box in boxes for question in box).most_common():
        regions = [box[question] for box in boxes if question in box]
        intervals = [each for each in regions if isinstance(each, Interval)]
        answers = question.answers
        is_score = question.atom is not None and theory.reasoner.is_score(question.atom)
        if isinstance(answers, frozenset) or (answers and (answers.is_bounded or is_score)):
            whole[question] = answers
        elif intervals:
            low, high = min(i.low for i in intervals), max(i.high for i in intervals)
            whole[question] = Interval(low, high)
            if open_ends:  # but bands that start at 0 or 1 are of something that goes no lower
                numbers = Interval(low) if 0 <= low[0] <= 1 else Interval()
                whole[question] = numbers & (answers or numbers)
        else:
            whole[question] = frozenset().union(*(r for r in regions if isinstance(r, frozenset)))
    return whole


def _nearest(hole: Box, rows: list[_Row]) -> list[_Row]:
    """Return the rows that miss the hole on the fewest questions, and touch it if any do."""

    def distance(row: _Row) -> tuple[int, int]:
        missed = [(hole[q], r) for q, r in row.box.items() if q in hole and not overlap(hole[q], r)]
        return len(missed), sum(not _are_neighbours(*pair) for pair in missed)

    certain = [row for row in rows if row.rule.strength.is_certain]
    least = min(map(distance, certain))
    return [row for row in certain if distance(row) == least][:_MOST_NEIGHBOURS]


def _are_neighbours(first: Region, second: Region) -> bool:
    if isinstance(first, Interval) and isinstance(second, Interval):
        return first.touches(second) or second.touches(first)
    return False


def _needs_an_answer(theory: Theory, head: Literal) -> bool:
    predicate = theory.vocabulary.of(head.atom)
    return predicate is not None and (predicate.is_closed or not predicate.has_value)


def _has_interval(row: _Row) -> bool:
    return any(isinstance(region, Interval) for region in row.box.values())


def _is_default(row: _Row, context: Box) -> bool:
    """Tell whether it may well answer where the others do not."""
    return is_within(context, row.box) or bool(row.rule.exceptions)


class _Sorting:
    """Rules that ask the same, but for one question on which they conclude different things."""

    def __init__(
        self, theory: Theory, rows: list[_Row], regions: Regions, is_one_predicate: bool
    ) -> None:
        self._theory, self._rows, self._regions = theory, rows, regions
        self._is_one_predicate = is_one_predicate

    def holes(self) -> Iterator[_Hole]:
        families: defaultdict[tuple[Dimension, object], list[_Row]] = defaultdict(list)
        for row in self._rows:
            self._theory.tick()
            for question, region in row.box.items():
                if not is_yes_or_no(region):
                    rest = frozenset(each for each in row.box.items() if each[0] != question)
                    families[question, rest].append(row)
        for (question, _), family in families.items():
            self._theory.tick()
            # Other rules can only fill a hole, so they are looked for only if there is one.
            if len({b.outcome for b in family}) > 1 and any(self._holes(question, family, family)):
                context = {q: region for q, region in family[0].box.items() if q != question}
                meeting = self._overlaps.meeting(context, every_question=True)
                near = [self._rows[at] for at in meeting.nonzero()[0].tolist()]
                defaults = (row for row in near if question not in row.box)
                if not (self._is_one_predicate and any(_is_default(b, context) for b in defaults)):
                    yield from self._holes(question, family, near)

    @cached_property
    def _overlaps(self) -> Overlaps:
        return Overlaps([row.box for row in self._rows])

    def _holes(self, question: Dimension, family: list[_Row], near: list[_Row]) -> Iterator[_Hole]:
        regions = [row.box[question] for row in near if question in row.box]
        whole, sorts = question.answers, self._is_classification(question, family)
        is_bounded = sorts and _needs_an_answer(self._theory, family[0].rule.conclusions[0])
        if isinstance(regions[0], frozenset):
            if isinstance(whole, frozenset) and is_bounded:
                listed = (each for each in regions if isinstance(each, frozenset))
                if missed := whole.difference(*listed):
                    yield _Hole(family[0].box | {question: missed}, {question: missed}, family)
            return
        starting, ending = defaultdict(list), defaultdict(list)
        for row in family:
            if isinstance(interval := row.box[question], Interval):
                starting[interval.low].append(row)
                ending[interval.high].append(row)
        intervals = (each for each in regions if isinstance(each, Interval))
        for hole in (whole if isinstance(whole, Interval) else Interval()).without(intervals):
            below = ending[hole.low[0], hole.low[1] - 1]
            above = starting[hole.high[0], hole.high[1] + 1]
            if below and above:
                is_fault = self._parts_outcomes(question, hole, below, above, sorts)
            else:
                is_fault = is_bounded and bool(below or above)
            # With no declared limit, nobody knows that there are values out there.
            is_real = hole.is_bounded or bool(question.atom and self._theory.totals(question.atom))
            if is_fault and is_real and self._regions.has_values(question, hole):
                yield _Hole(family[0].box | {question: hole}, {question: hole}, [*below, *above])

    def _parts_outcomes(
        self, question: Dimension, hole: Interval, below: list[_Row], above: list[_Row], sorts: bool
    ) -> bool:
        """Tell whether the rules on its two sides differ, and seem meant to meet."""
        is_score = question.atom is not None and self._theory.reasoner.is_score(question.atom)
        are_sure = all(row.rule.strength.is_certain for row in (*below, *above))
        differ = {row.outcome for row in below} != {row.outcome for row in above}
        return differ and (hole.is_point or sorts or (is_score and are_sure))

    def _is_classification(self, question: Dimension, family: list[_Row]) -> bool:
        """Tell whether the rules are certain, and their conclusions are rivals."""
        if not (self._is_one_predicate and all(b.rule.strength.is_certain for b in family)):
            return False
        heads = [self._theory.sure_conclusion(row.rule) for row in family]
        predicate = self._theory.vocabulary.of(family[0].rule.conclusions[0].atom)
        if predicate is None or not predicate.has_value:
            return len({head.form for head in heads if head}) > 1
        if not all(head and head.form is Form.TRUE for head in heads):
            return False
        if predicate.declaration:
            return predicate.is_attribute
        intervals = sorted(
            each for row in family if isinstance(each := row.box[question], Interval)
        )
        are_apart = all(a.high < b.low for a, b in pairwise(intervals))
        return are_apart and all(question in row.box for row in self._rows)
