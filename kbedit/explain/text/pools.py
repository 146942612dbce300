"""Tells how rates are pooled against their reference class, with every figure that it takes."""

from collections.abc import Iterator, Sequence
from math import inf, isclose, log

from kbedit.explain.wording import Line, figure, listed, outline, short_name
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Pool, TotalWeight, Trace, WeighedClass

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
    return listed([_class_name(each.rule) for each in pool.classes]) or "the reference"


def _signed(weight: float) -> str:
    return f"{weight:+.4f}".replace("-", "−")


def _distance(error: float) -> str:
    return "∞" if error == inf else f"{error:.4f}"


def _sum(terms: Sequence[float]) -> str:
    return " + ".join(f"{term:.4f}" for term in terms).replace("+ -", "− ").replace("-", "−")


class _PoolTeller:
    def __init__(self, reasoner: Reasoner, trace: Trace) -> None:
        self._reasoner, self._trace = reasoner, trace
        self._told: set[tuple[WeighedClass, WeighedClass | None]] = set()

    def lines(self, pool: Pool) -> Iterator[Line]:
        when = "The" if pool.chance >= 1 else f"With chance {figure(pool.chance)}, the"
        if pool.totals:
            yield Line(0, f"{when} rates of {len(pool.classes):,} classes are pooled.")
            yield from self._weighing(pool)
        elif pool.method == "cover":
            yield Line(0, f"{when} rates have no base rate, and their cover is {pool.range}.")
            yield from (Line(1, f"{self._rate(c)}.", subject=c.rule) for c in pool.classes)
        else:
            yield Line(0, f"{when} rates come to {pool.range}, from {_names(pool)} alone.")
            if pool.classes and not pool.classes[0].studies:
                yield Line(1, "It has no rate for this value, which shares what the others leave.")
        if dropped := list(dict.fromkeys(_class_name(each.rule) for each in pool.dropped)):
            yield Line(1, f"Left out, for too few trials: {listed(dropped)}.", "warning")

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

    def _row(self, own: WeighedClass, reference: WeighedClass) -> Line:
        parts = [f"centre {figure(own.centre)}"]
        is_counted = len(own.studies) == 1 and own.studies[0].strength.is_counted
        if is_counted and (own is reference or not isclose(own.prior, reference.centre)):
            parts[0] += f" (p is {figure(own.prior)})"
        if own is not reference:
            parts.append(f"weight {_signed(own.weight)}")
            if not self._trace.values:
                parts[-1] += f" ({_signed(_weight_for_no(own, reference))} for no)"
        parts.append(f"error {_distance(own.error[0])} down and {_distance(own.error[1])} up")
        lead = "The reference, " * (own is reference)
        return Line(1, f"{lead}{self._rate(own)}: {', '.join(parts)}.", subject=own.rule)

    def _weighing(self, pool: Pool) -> Iterator[Line]:
        reference = pool.reference
        assert reference is not None
        if not self._told:
            yield from (Line(1, text) for text in self._key(pool))
        yield self._row(reference, reference)
        ranked = sorted(pool.classes, key=lambda each: (-each.weight, str(each.rule)))
        fresh = [each for each in ranked if (each, reference) not in self._told]
        if len(ranked) <= _TERMS_SHOWN:
            fresh = ranked
        elif len(fresh) < len(ranked):
            gone = [c for c, r in self._told if r == reference and c not in pool.classes]
            but = f", but for {listed(sorted(_class_name(c.rule) for c in gone), len(gone))}"
            yield Line(
                1, f"The classes are those above{but * bool(gone)}{', and:' if fresh else '.'}"
            )
        yield from (self._row(each, reference) for each in fresh)
        self._told.update((each, reference) for each in ranked)
        down, up = map(_distance, pool.error)
        yield Line(1, f"The errors' root sum of squares is {down} down and {up} up.")
        weights = [each.weight for each in ranked]
        independent, overlapping = pool.totals
        terms = f"{_sum(weights)} = " * (len(weights) <= _TERMS_SHOWN)
        yield Line(
            1,
            "If the classes are independent, the weights add up:"
            f" {terms}{_signed(independent.weight)}.",
        )
        yield from self._total(reference, independent, "that error")
        positive = sum(weight**2 for weight in weights if weight > 0)
        negative = sum(weight**2 for weight in weights if weight < 0)
        yield Line(
            1,
            "If they are largely the same evidence, each side's root sum of squares counts:"
            f" √{positive:.6g} − √{negative:.6g} = {_signed(overlapping.weight)}.",
        )
        yield from self._total(reference, overlapping, f"that error / √{len(weights)}")
        yield Line(1, f"The range that spans both is {pool.range}.")

    def _key(self, pool: Pool) -> Iterator[str]:
        scaled = "; a class's centres are scaled to sum to 1" * bool(self._trace.values)
        yield (
            f"The centre of s of t is (s + kp) / (t + k), with k = {pool.prior_trials:.4g} and p"
            f" the centre of the class above. That of a range is its middle{scaled}."
        )
        if self._trace.values and not all(each.studies for each in pool.classes):
            yield "Values with no rate in a class share what it leaves, as in the class above."
        yield "A weight is ln(centre / the reference's centre)."
        yield (
            "An error is the distance in log-odds from the centre to an end of the range;"
            " the reference's two change places."
        )

    def _total(self, reference: WeighedClass, total: TotalWeight, error: str) -> Iterator[Line]:
        own, others = _score(total.score), _score(total.other_scores)
        yield Line(2, f"It scores {figure(reference.centre)} × e^{_signed(total.weight)} = {own}.")
        if self._trace.values:
            rivals = [
                (score, "any other" if value.atom is None else value.atom.args[-1])
                for value, score in zip(self._trace.values, total.scores, strict=True)
                if value.atom != self._trace.atom
            ]
            named = [
                f"{value} {_score(score)}" for score, value in sorted(rivals, key=lambda r: -r[0])
            ]
            yield Line(2, f"Likewise the other values score {others} in all: {listed(named, 3)}.")
        elif total.other_scores > 0:
            no = 1 - reference.centre
            weight = _signed(log(total.other_scores / no))
            yield Line(2, f"Likewise “no” scores {figure(no)} × e^{weight} = {others}.")
        share = f"{own} / ({own} + {others}) = {figure(total.chance)}"
        yield Line(2, f"Its share is {share}, which {error} widens to {total.range}.")


def _class_name(rule: Rule) -> str:
    """Return the rule's premises, after its name if it has one."""
    premises = "the base rate" if rule.is_base_rate else outline(rule).rpartition(" → ")[0]
    return premises if rule.name is None else f"{short_name(rule)} ({premises})"


def _weight_for_no(own: WeighedClass, reference: WeighedClass) -> float:
    return log(max(1 - own.centre, 1e-12) / max(1 - reference.centre, 1e-12))


def _score(score: float) -> str:
    return f"{score:.5g}"
