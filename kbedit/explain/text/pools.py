"""Tells how rates are pooled against their reference class, with every figure that it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isclose, log

from kbedit.belief.dempster import ALMOST_CERTAIN, combine
from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.belief.rates import log_odds
from kbedit.explain.text.dempster_sums import dempster_lines
from kbedit.explain.text.values import odds_lines, value_name
from kbedit.explain.wording import Line, capital, figure, listed, outline, short_name
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.program.implicit_rules import OpenClass
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import (
    Figures,
    Pool,
    Row,
    Start,
    TotalWeight,
    Trace,
    WeighedClass,
    Weighing,
)

_POOLS_TOLD = 4  # worked in full; of the less likely ones, only the range is given
_TERMS_SHOWN = 6  # a longer sum is given by its result; its terms are in the rows above


def pool_lines(reasoner: Reasoner, trace: Trace) -> Iterator[Line]:
    teller = _PoolTeller(reasoner, trace)
    for pool in trace.pools[:_POOLS_TOLD]:
        yield from teller.lines(pool)
    if rest := trace.pools[_POOLS_TOLD:]:
        yield Line(0, "Other sets of rates apply less often:")
        for pool in rest:
            yield Line(1, f"With chance {figure(pool.chance)}, {_names(pool)}: {pool.range}.")


def _names(pool: Pool) -> str:
    names = ["facts or reasons"] * bool(pool.start) + [_class_name(c.rule) for c in pool.classes]
    return listed(names) or "the reference"


def _signed(weight: float) -> str:
    return f"{weight:+.4f}".replace("-", "−")


def _down_and_up(error: tuple[float, float]) -> str:
    down, up = ("∞" if each == inf else f"{each:.4f}" for each in error)
    return f"{down} down and {up} up"


def _sum(terms: Sequence[float]) -> str:
    return " + ".join(f"{term:.4f}" for term in terms).replace("+ -", "− ").replace("-", "−")


def _left_out(pool: Pool, depth: int) -> Iterator[Line]:
    if dropped := list(dict.fromkeys(_class_name(each.rule) for each in pool.dropped)):
        yield Line(depth, f"Left out, for too few trials: {listed(dropped)}.", "warning")


class _PoolTeller:
    def __init__(self, reasoner: Reasoner, trace: Trace) -> None:
        self._reasoner, self._trace = reasoner, trace
        self._told: dict[Row, None] = {}
        self._groups: dict[Weighing, str] = {}  # the name of each that has been worked out

    def lines(self, pool: Pool) -> Iterator[Line]:
        when = "The" if pool.chance >= 1 else f"With chance {figure(pool.chance)}, the"
        if pool.start:
            yield from self._supported(pool, pool.start, when)
        else:
            yield from self._rates(pool, when, 0)

    def _rates(self, pool: Pool, when: str, depth: int) -> Iterator[Line]:
        if pool.weighing:
            yield Line(depth, f"{when} rates of {len(pool.classes):,} classes are pooled.")
            yield from self._key(pool, depth + 1)
            yield from self._weighing(pool.weighing, depth + 1)
        elif pool.method == "cover":
            yield Line(depth, f"{when} rates have no base rate, and their cover is {pool.range}.")
            yield from (Line(depth + 1, f"{self._rate(c)}.", subject=c.rule) for c in pool.classes)
        else:
            yield Line(depth, f"{when} rates come to {pool.range}, from {_names(pool)} alone.")
            if pool.classes and not pool.classes[0].studies:
                text = "It has no rate for this value, which shares what the others leave."
                yield Line(depth + 1, text)
        yield from _left_out(pool, depth + 1)

    def _supported(self, pool: Pool, start: Start, when: str) -> Iterator[Line]:
        assert pool.reference is not None
        reference = _class_name(pool.reference.rule)
        yield Line(0, f"{when} facts and reasons take the place of {reference}.")
        if start.belief is None:
            yield from self._share(pool, start)
            return
        yield from self._start(start, start.belief)
        if pool.weighing:
            yield from self._key(pool, 1)
            yield from self._weighing(pool.weighing, 1, start.belief.range)
        yield from _left_out(pool, 1)
        if start.is_outdone and start.rates:
            yield from self._rates(start.rates, "By themselves, the", 1)
            yield Line(
                1, f"Support on one side cannot weaken that side, which leaves {pool.range}."
            )

    def _start(self, start: Start, belief: Belief) -> Iterator[Line]:
        """Yield the sums by which several facts and reasons come to one range."""
        trace = self._trace
        if not trace.values and len(start.reasons[0]) > 1:
            yield from (Line(1, text) for text in dempster_lines(list(start.reasons[0])))
        elif sum(map(len, start.reasons)) + bool(start.stated) > 1:
            stated = start.stated or [None] * len(trace.values)
            values = tuple(
                value._replace(belief=UNKNOWN, reasons=combine(reasons), stated=own, pooled=None)
                for value, reasons, own in zip(trace.values, start.reasons, stated, strict=True)
            )
            lines = odds_lines(replace(trace, belief=belief, values=values))
            yield from (line._replace(depth=line.depth + 1) for line in lines)
        yield Line(1, f"It starts from {belief.range}.")

    def _share(self, pool: Pool, start: Start) -> Iterator[Line]:
        """Tell of a value that no fact or reason names."""
        pairs = zip(self._trace.values, start.named, strict=True)
        named = listed([f"{value_name(value)} {own}" for value, own in pairs if own])
        yield Line(1, f"They give {named}{', once the signs are weighed' * bool(pool.weighing)}.")
        if start.rates:
            yield from self._rates(start.rates, "By themselves, the", 1)
        yield Line(1, f"The other values share the rest as the rates do, which gives {pool.range}.")

    def _rate(self, own: WeighedClass) -> str:
        name = _class_name(own.rule)
        if not own.studies:
            return f"{name} leaves it {own.range}"
        if len(own.studies) > 1:
            return f"{name} has {len(own.studies)} studies, whose cover is {own.range}"
        (study,) = own.studies
        successes, trials = counts = self._reasoner.standing(study).counts
        if not (trials and study.strength.is_counted):
            return f"{name} is {own.range}"
        if study.conclusions[0].form is Form.FALSE:
            name += f", with {counts} against"
            counts = counts._replace(successes=trials - successes)
        return f"{name}, {counts}, is {own.range}"

    def _name(self, part: WeighedClass | Weighing) -> str:
        return self._groups[part] if isinstance(part, Weighing) else _class_name(part.rule)

    def _row(self, row: Row, weighing: Weighing, depth: int) -> Line:
        own, has_one_reference = row.own, len(weighing.references) == 1
        lead = "" if row.reference else "The reference, " if has_one_reference else "A reference, "
        if isinstance(own, Weighing):
            text, subject, prior = self._groups[own], None, ""
            text = text if lead else capital(text)
        else:
            text, subject = self._rate(own), own.rule
            is_counted = len(own.studies) == 1 and own.studies[0].strength.is_counted
            is_plain = isinstance(row.reference, WeighedClass) and isclose(
                own.prior, row.reference.centre
            )
            prior = f" (p is {figure(own.prior)})" * (is_counted and not is_plain)
        if row.reference and not has_one_reference:
            text += f", against {self._name(row.reference)}"
        first, *others = dict.fromkeys(self._figures(row, each, prior) for each in row.figures)
        told = f"if independent, {first}; if the same evidence, {others[0]}" if others else first
        return Line(depth, f"{lead}{text}: {told}.", subject=subject)

    def _figures(self, row: Row, figures: Figures, prior: str) -> str:
        parts = [f"centre {figure(figures.centre)}{prior}"]
        if row.reference:
            for_no = f" ({_signed(figures.weight_for_no)} for no)" * (not self._trace.values)
            parts.append(f"weight {_signed(figures.weight)}{for_no}")
        return ", ".join([*parts, f"error {_down_and_up(figures.error)}"])

    def _weighing(
        self, weighing: Weighing, depth: int, start: Range | None = None
    ) -> Iterator[Line]:
        """`start` is the range that facts and reasons give, if that is what the weights move."""
        for row in (*weighing.references, *weighing.rows):
            if isinstance(row.own, Weighing) and row.own not in self._groups:
                yield from self._group(row.own, depth)
        yield from (self._row(row, weighing, depth) for row in weighing.references)
        rows = sorted(weighing.rows, key=lambda row: (-row.figures[0].weight, self._name(row.own)))
        fresh = [row for row in rows if row not in self._told or len(rows) <= _TERMS_SHOWN]
        if len(fresh) < len(rows):
            alike = (row for row in self._told if row.reference == rows[0].reference)
            gone = sorted(self._name(row.own) for row in alike if row not in rows)
            but = f", but for {listed(gone, len(gone))}" * bool(gone)
            yield Line(depth, f"The classes are those above{but}{', and:' if fresh else '.'}")
        yield from (self._row(row, weighing, depth) for row in fresh)
        self._told.update(dict.fromkeys(rows))
        yield from self._totals(weighing, rows, depth, start)

    def _group(self, group: Weighing, depth: int) -> Iterator[Line]:
        lines = list(self._weighing(group, depth + 1))
        name = self._groups[group] = f"group {len(self._groups) + 1}"
        members = listed([self._name(row.own) for row in group.rows])
        start = self._name(group.references[0].own)
        yield Line(depth, f"So that what they share counts once, {name} is weighed first.")
        yield Line(depth + 1, f"It has {members}, and starts from {start}.")
        yield from lines

    def _totals(
        self, weighing: Weighing, rows: list[Row], depth: int, start: Range | None
    ) -> Iterator[Line]:
        independent, overlapping = totals = weighing.totals
        first, *others = dict.fromkeys(_down_and_up(total.error) for total in totals)
        if_same = f", or {others[0]} if they are the same evidence" if others else ""
        yield Line(depth, f"The errors' root sum of squares is {first}{if_same}.")
        weights = [row.figures[0].weight for row in rows]
        terms = f"{_sum(weights)} = " * (1 < len(weights) <= _TERMS_SHOWN)
        if independent == overlapping:
            if len(rows) > 1:
                yield Line(depth, f"The weights add up: {terms}{_signed(independent.weight)}.")
            yield from self._total(independent, "that error", depth, start)
            return
        yield Line(
            depth,
            "If the classes are independent, the weights add up:"
            f" {terms}{_signed(independent.weight)}.",
        )
        yield from self._total(independent, "that error", depth + 1, start)
        weights = [row.figures[1].weight for row in rows]
        positive = sum(weight**2 for weight in weights if weight > 0)
        negative = sum(weight**2 for weight in weights if weight < 0)
        yield Line(
            depth,
            "If they are largely the same evidence, each side's root sum of squares counts:"
            f" √{positive:.6g} − √{negative:.6g} = {_signed(overlapping.weight)}.",
        )
        yield from self._total(overlapping, f"that error / √{len(weights)}", depth + 1, start)
        yield Line(depth, f"The range that spans both is {weighing.range}.")

    def _key(self, pool: Pool, depth: int) -> Iterator[Line]:
        """Say what the figures are, before the first weighing."""
        if self._told:
            return
        scaled = "; a class's centres are scaled to sum to 1" * bool(self._trace.values)
        yield Line(
            depth,
            f"The centre of s of t is (s + kp) / (t + k), with k = {pool.prior_trials:.4g} and p"
            f" the centre of the class above. That of a range is its middle{scaled}.",
        )
        if self._trace.values and not all(each.studies for each in pool.classes):
            yield Line(
                depth, "Values with no rate in a class share what it leaves, as in the class above."
            )
        yield Line(depth, "A weight is ln(centre / the reference's centre).")
        yield Line(
            depth,
            "An error is the distance in log-odds from the centre to an end of the range;"
            " the reference's two change places.",
        )

    def _total(
        self, total: TotalWeight, error: str, depth: int, start: Range | None
    ) -> Iterator[Line]:
        own, others = _score(total.score), _score(total.other_scores)
        yield Line(depth, f"It scores {figure(total.start)} × e^{_signed(total.weight)} = {own}.")
        if self._trace.values:
            rivals = [
                (score, "any other" if value.atom is None else value.atom.args[-1])
                for value, score in zip(self._trace.values, total.scores, strict=True)
                if value.atom != self._trace.atom
            ]
            named = [
                f"{value} {_score(score)}" for score, value in sorted(rivals, key=lambda r: -r[0])
            ]
            yield Line(
                depth, f"Likewise the other values score {others} in all: {listed(named, 3)}."
            )
        elif total.other_scores > 0:
            no = max(1 - total.start, 1e-300)
            weight = _signed(log(total.other_scores / no))
            yield Line(depth, f"Likewise “no” scores {figure(no)} × e^{weight} = {others}.")
        share = f"{own} / ({own} + {others}) = {figure(total.chance)}"
        if start is None:
            yield Line(depth, f"Its share is {share}, which {error} widens to {total.range}.")
            return
        shift = _signed(log_odds(total.chance) - log_odds(min(total.start, ALMOST_CERTAIN)))
        yield Line(depth, f"Its share is {share}: {shift} in log-odds from the start's centre.")
        yield Line(
            depth, f"Both ends of {start} move as far, and {error} widens them to {total.range}."
        )


def _class_name(rule: Rule) -> str:
    """Return the rule's premises, after its name if it has one."""
    if isinstance(rule, OpenClass):
        return "the classes that may still apply"
    premises = "the base rate" if rule.is_base_rate else outline(rule).rpartition(" → ")[0]
    premises = "otherwise" if rule.is_otherwise else premises
    return premises if rule.name is None else f"{short_name(rule)} ({premises})"


def _score(score: float) -> str:
    return f"{score:.5g}"
