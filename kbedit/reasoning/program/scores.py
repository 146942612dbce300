"""A score as helper rules. A criterion's atom is true where it is met, and false where refuted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.conditions.alternatives import normal_form
from kbedit.conditions.arithmetic import exact
from kbedit.conditions.comparisons import failing
from kbedit.conditions.domains import Domains, total_atom
from kbedit.conditions.scores import Refuter, ScoreBounds, bands_of
from kbedit.language.syntax.conditions import flattened, scores_in, tests_in, variables_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import CERTAIN
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    Atom,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    ScoreTotal,
    Term,
    Variable,
)
from kbedit.reasoning.program.base_rates import mention_key
from kbedit.reasoning.program.compiled_rules import CompiledRule, helper_atom, subject_atom
from kbedit.reasoning.program.compounds import looked_at, passed, scored, sides_of, suppliers
from kbedit.reasoning.program.helper_rules import (
    Conjunction,
    Definition,
    conjunction_rule,
    domain_rule,
    refuting_rules,
    tally,
)


def criterion_atom(score: Atom, number: int) -> Atom:
    return helper_atom(f"criterion {number}", score)


class CompiledScore(CompiledRule):
    def __init__(self, score: Score, domains: Domains) -> None:
        super().__init__(CERTAIN, None)
        self.score, self.text, self.domains = score, str(score), domains
        self.variables = score.head.variables()
        self.bounds = ScoreBounds(score, domains)
        self.points = self.bounds.points  # an answer that gives points has a band for each value
        self.band_counts = [len(bands_of(score, each, domains)) for each in score.criteria]
        self.criteria = [criterion_atom(score.head, n) for n in range(len(self.points))]
        self._population = scored(score.head)

    @cached_property
    def definitions(self) -> list[Definition]:
        found, refuter = list(self._individuals()), Refuter(self.variables, self.domains, failing)
        for atom, criterion in zip(self.criteria, self.bounds.score.criteria, strict=True):
            found.append(conjunction_rule(Literal(atom), criterion.conditions, self._population))
            refutation = refuter.refutation(criterion.conditions)
            found += refuting_rules(Literal(atom, Form.FALSE), refutation, self._population)
        return found

    def totals(self, criteria: Sequence[Belief]) -> Totals:
        """Return the least and the greatest total, by what is certain of each criterion."""
        ends = self.bounds.totals([b.c >= 1 for b in criteria], [b.d >= 1 for b in criteria])
        return Totals(*(int(n) if n.denominator == 1 else float(n) for n in ends))

    def readings(
        self, test: ScoreTest | ScoreTotal, contexts: tuple[Conditions, ...]
    ) -> Iterator[Definition]:
        """Yield the rules that conclude a test of the score, or its settled total.

        The least total rises as points are won and penalties refuted, and the greatest falls.
        """
        if isinstance(test, ScoreTotal):
            yield from self._running_totals
            if self._judges_strangers or not any(self.points):
                yield from (domain_rule(scored(test.atom), each) for each in contexts)
            return
        thresholds = []
        own = ScoreTest(self.score.head, test.operator, test.threshold)
        if len(sides := sides_of(own)) > 1:
            yield Conjunction(Literal(passed(own)), tuple(Literal(passed(side)) for side in sides))
        for side in sides:
            sign = 1 if side.operator.startswith(">") else -1
            rules, terms = self._gains(sign)
            yield from rules
            least, greatest = self.bounds.totals(*[[False] * len(self.points)] * 2)
            lacking = sign * (Fraction(exact(side.threshold)) - (least if sign > 0 else greatest))
            made = tally(passed(side), self._population, terms, lacking, "=" not in side.operator)
            thresholds.append(made.threshold)
            yield made
        if max(thresholds) <= 0 or self._judges_strangers:
            yield from (domain_rule(scored(test.atom), context) for context in contexts)

    @cached_property
    def _running_totals(self) -> list[Definition]:
        """The rules that add up the points, one settled criterion after another.

        Being met and being refuted have an atom each, so that the sums which known readings rule
        out are never grounded.
        """
        if self.score.has_too_many_totals():
            return []  # the checks report it
        head, refuter = self.score.head, Refuter(self.variables, self.domains, failing)
        before, after = Variable("sum before"), Variable("sum after")

        def running(step: int, total: Term) -> Literal:
            return Literal(helper_atom(f"sum {step}", Atom(head.predicate, (*head.args, total))))

        counting = [criterion for criterion in self.score.criteria if criterion.points != 0]
        found: list[Definition] = [Conjunction(running(0, 0), (), (self._population,))]
        for step, (points, conditions) in enumerate((c.points, c.conditions) for c in counting):
            won = Literal(helper_atom(f"won {step}", Atom(head.predicate, (*head.args, points))))
            lost = Literal(helper_atom(f"lost {step}", head))
            added = Assignment(after, Arithmetic("+", before, points))
            found += [
                conjunction_rule(won, conditions, self._population),
                *refuting_rules(lost, refuter.refutation(conditions), self._population),
                Conjunction(running(step + 1, after), (running(step, before), won, added)),
                Conjunction(running(step + 1, before), (running(step, before), lost)),
            ]
        settled = Literal(total_atom(head, after))
        return [*found, Conjunction(settled, (running(len(counting), after),))]

    def undeclared_reading(self, criterion: Atom) -> Atom | None:
        """Return a value that the criterion tests, but of which someone may have several."""
        conditions = self.bounds.score.criteria[self.criteria.index(criterion)].conditions
        parts = normal_form(flattened(conditions))
        tested = set(variables_in(tests_in(flattened(conditions))))
        for literal in parts.literals:
            *subjects, value = literal.atom.args or (None,)
            is_tested = value in tested.difference(self.variables)
            is_about_them = set(subjects) == set(self.variables)
            if is_tested and is_about_them and not self.domains(literal.atom):
                return literal.atom
        return None

    @cached_property
    def _judges_strangers(self) -> bool:
        """Whether a criterion may be settled for someone whom none of them mentions."""
        parts = normal_form(self.score.conditions())
        return bool(parts.tags or scores_in(self.score.conditions())) or any(
            part.form is Form.UNKNOWN or not set(self.variables).issubset(part.variables())
            for part in parts.literals
        )

    def _individuals(self) -> Iterator[Definition]:
        """Yield rules that score a case's subject, and anyone mentioned where a criterion looks."""
        looked = tuple(map(Literal, looked_at(self.score.conditions())))
        if not self.variables:
            yield domain_rule(self._population, ())
        if len(self.variables) == 1:
            yield mention_key(self._population, [subject_atom(self.variables[0])])
        for first in looked:
            if not set(self.variables).isdisjoint(first.variables()):
                for found in suppliers(self.variables, looked, (first,)):
                    yield mention_key(self._population, list(domain_rule(first.atom, found).atoms))

    def _gains(self, sign: int) -> tuple[list[Definition], list[tuple[Literal, Fraction]]]:
        """Return what moves the least total up (1) or the greatest down (-1), and by how much.

        Rivals hold it back only by their worst combination that is not refuted. So each size that
        a combination has is a step, which is gained when all of that size or more are refuted.
        The rules that conclude those steps are returned first.
        """
        rules: list[Definition] = []
        gains = [
            (Literal(atom, Form.TRUE if sign * points > 0 else Form.FALSE), abs(points))
            for number, (atom, points) in enumerate(zip(self.criteria, self.points, strict=True))
            if number not in self.bounds.grouped(-sign)
        ]

        def enough(name: str, count: int, terms: list[Literal]) -> Literal:
            if len(terms) == 1:
                return terms[0]
            head = helper_atom(f"rivals {name}", self.score.head)
            rules.append(tally(head, self._population, ((term, 1) for term in terms), count))
            return Literal(head)

        for number, group in enumerate(self.bounds.groups):
            refuted: defaultdict[Fraction, list[Literal]] = defaultdict(list)
            for members, size in group.combinations.items() if group.sign == -sign else ():
                denials = [Literal(self.criteria[each], Form.FALSE) for each in members]
                refuted[size].append(enough(str(members), 1, denials))
            above: list[Literal] = []
            for size, next_size in pairwise([*sorted(refuted, reverse=True), Fraction(0)]):
                terms = [*above, *refuted[size]]
                above = [enough(f"{number} under {size}", len(terms), terms)]
                gains.append((above[0], size - next_size))
        return rules, gains
