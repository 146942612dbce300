"""A box of answers that is at fault: whether it holds real values, its words, and a case in it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kbedit.conditions.alternatives import normal_form
from kbedit.conditions.boxes import Box, Dimension, Region, is_yes_or_no, subject_names
from kbedit.conditions.domains import Values
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.intervals import Interval, as_number, from_number
from kbedit.conditions.situation import passing_totals
from kbedit.conditions.tags import passes_tag
from kbedit.explain.wording import listed
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.statements import Case, Subject
from kbedit.language.syntax.substitution import substitute_all, substitute_atom
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Conditions,
    Constant,
    Form,
    Literal,
    ScoreTest,
    Term,
    Variable,
    show_term,
    signature,
)
from kbedit.maintenance.logic.abduction import Abduction
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.logic.witnesses import made_up_names, witnesses
from kbedit.maintenance.review.findings import InputTest
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import CaseTable

_DEPTH = 12
_MOST_EXPLANATIONS = 10
_MOST_RUNS = 10  # of one explanation


class Example(NamedTuple):
    case: Case
    atom: Atom  # where it shows the fault


class Regions:
    """In each method, `subjects` are the variables for the individuals that a box is about."""

    def __init__(self, theory: Theory, table: CaseTable | None) -> None:
        self._theory, self._table = theory, table
        self._search = Abduction(theory, theory.sure_routes, _DEPTH)
        self._reasoner = theory.reasoner.branch()

    def has_values(self, question: Dimension, region: Region) -> bool:
        """Tell whether a real answer lies in it. None lies between 17 and 18 years, for example."""
        if not isinstance(region, Interval) or question.atom is None:
            return True
        if (totals := self._theory.totals(question.atom)) is not None:
            return any(each in region for each in totals)
        return not (region.whole().is_empty and self._is_whole(question.atom))

    def wording(self, box: Box) -> str:
        return listed([self._words(question, region) for question, region in box.items()])

    def row(self, box: Box, subjects: Sequence[Term]) -> tuple[InputTest, ...]:
        """Return the box as tests, or none if it asks something that is no input, term or score."""
        names = {
            new: own for own, new in subject_names(subjects).items() if isinstance(new, Variable)
        }
        row: list[InputTest] = []
        for question, region in box.items():
            if not (question.atom and question.is_shared):
                return ()
            taken = {
                *subjects,
                *(v for test in row for c in test.conditions for v in c.variables()),
            }
            value = Variable(question.label if question.label.isidentifier() else "value")
            while value in taken:
                value = Variable(f"{value.name}_")
            conditions = self._conditions(
                question, substitute_atom(question.atom, names), region, value
            )
            row.append(InputTest(question.label, region, conditions))
        return tuple(row)

    def example(
        self, row: Sequence[InputTest], about: Atom, shows: Callable[[Reasoner, Atom], bool]
    ) -> Example | None:
        """Return a case that was run, meets the row, and `shows` the fault at that atom."""
        theory, conditions = self._theory, tuple(part for test in row for part in test.conditions)
        asked = set(map(signature, atoms_in(conditions)))
        with suppress(Undecided):
            explanations = self._search.explanations(conditions, theory.usual_case)
            for explanation in islice(explanations, _MOST_EXPLANATIONS):
                names, held = made_up_names(theory.words), explanation.situation
                name = next(made_up_names(theory.words))
                read = (each for each in held.literals if signature(each.atom) in asked)
                wanted: Conditions = (*read, *held.scores, *held.tags)
                for stated, values in islice(
                    witnesses(theory, explanation, [about], names), _MOST_RUNS
                ):
                    self._reasoner.open_case([Subject(name), *stated])
                    atom = substitute_atom(about, values)
                    if self._all_hold(substitute_all(wanted, values)) and shows(
                        self._reasoner, atom
                    ):
                        return Example(Case(name, stated), atom)
        return None

    def _all_hold(self, conditions: Conditions) -> bool:
        """Tell whether they are certain in the open case. A constraint may have forbidden them."""
        form, reasoner = normal_form(conditions), self._reasoner
        if not all(passes_tag(test, reasoner.belief(test.atom).range) for test in form.tags):
            return False
        scored = ((passing_totals(test), reasoner.score(test.atom)) for test in form.scores)
        return all(
            chance(kind, reasoner.belief(atom)) == 1 for atom, kind in form.literals
        ) and all(
            score and all((as_number(end) or 0) in passing for end in score.totals)
            for passing, score in scored
        )

    def _conditions(
        self, question: Dimension, atom: Atom, region: Region, value: Variable
    ) -> Conditions:
        if isinstance(region, Interval):
            ends = self._ends(question, region)
            if self._theory.reasoner.is_score(atom):
                return tuple(ScoreTest(atom, sign, n) for sign, n in ends if not isinstance(n, str))
            tests = (Comparison(sign, value, end) for sign, end in ends)
            return (Literal(atom.with_value(value)), *tests)
        options = [
            Literal(atom, Form.TRUE if each else Form.FALSE)
            if isinstance(each, bool)
            else Literal(atom.with_value(each))
            for each in sorted(region, key=str)
        ]
        return (AtLeast(1, tuple((each,) for each in options)) if options[1:] else options[0],)

    def _ends(self, question: Dimension, region: Interval) -> list[tuple[str, Constant]]:
        """Return the operator and the constant of each test that bounds the interval."""
        predicate = question.atom and self._theory.vocabulary.of(question.atom)
        is_date = predicate is not None and predicate.kind == "date"
        ends = [("=", region.low)] if region.is_point else [(">", region.low), ("<", region.high)]
        return [
            (sign if side or sign == "=" else f"{sign}=", from_number(number, is_date))
            for sign, (number, side) in ends
            if not isinstance(number, float)
        ]

    def _words(self, question: Dimension, region: Region) -> str:
        label = question.label
        if isinstance(region, frozenset):
            if is_yes_or_no(region):
                return label if True in region else f"not {label}"
            return f"{label} = {' or '.join(map(show_term, sorted(region, key=str)))}"
        if question.atom and (totals := self._theory.totals(question.atom)):
            return f"{label} = {', '.join(str(from_number(n)) for n in totals if n in region)}"
        match [(sign, show_term(end)) for sign, end in self._ends(question, region)]:
            case [(above, low), (below, high)]:
                return f"{low} {above.replace('>', '<')} {label} {below} {high}"
            case [(sign, end)]:
                return f"{label} {sign} {end}"
        return f"any {label}"

    def _is_whole(self, atom: Atom) -> bool:
        """Tell whether it takes whole steps, or has been seen with values that are all whole."""
        if Values.of(self._theory.usual_domain(atom)).is_stepped:
            return True
        use = self._theory.vocabulary.usage.of(atom)
        column = self._table.column_of(atom) if self._table else None
        seen: Sequence[object] = [*use.values(), *(column.values() if column else ())]
        is_whole = all(isinstance(each, int) for each in (*seen, *use.thresholds))
        return bool(seen) and is_whole and not use.is_concluded
