"""The part that each support plays in its atom's belief, as its edge and its mark tell it."""

from collections.abc import Callable
from math import exp
from typing import NamedTuple

from kbedit.explain.analysis.instances import defeaters_of
from kbedit.explain.graphs.diagram import EdgeKind, Mark, Tone
from kbedit.explain.wording import per_cent, times
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Form
from kbedit.reasoning.trace.records import Pool, Support, Trace, WeighedClass

DOES_NOT_APPLY = Mark("does not apply", "muted")

_HEAVIEST = 1.5  # the weight of evidence that has the thickest edge
_SLIGHTEST = 0.05


class EdgeRole(NamedTuple):
    kind: EdgeKind
    weight: float
    marks: tuple[Mark, ...] = ()

    @property
    def is_silent(self) -> bool:
        return self.kind in ("overridden", "idle", "cut")


class Roles:
    """A rate is for or against by where it lies from its reference, however low it is."""

    def __init__(self, trace: Trace, trace_of: Callable[[Atom], Trace]) -> None:
        self._trace, self._trace_of = trace, trace_of
        self._classes: dict[object, tuple[Pool, WeighedClass]] = {}
        self._starts: set[object] = set()
        self._dropped: set[object] = set()
        for pool in reversed(trace.pools):  # so that the likeliest has the last word
            self._dropped.update(dropped.rule for dropped in pool.dropped)
            for each in pool.classes:
                self._classes |= dict.fromkeys((each.rule, *each.studies), (pool, each))
            if (reference := pool.reference) and pool.method == "weights":
                self._starts.update((reference.rule, *reference.studies))

    def of(self, support: Support) -> EdgeRole:
        statement, weight = support.statement, sum(_masses(support))
        if support.cut:
            return EdgeRole("cut", weight, (Mark(f"cut by {support.cut}", "warning"),))
        if is_row(self._trace, support):
            return self._of_row(support)
        if not support.applies:
            needs = [chance for _, chance in support.premises + support.alternatives]
            needs += [each.chance for each in support.compounds]
            has_exceptions = support.exceptions or support.compound_exceptions
            is_blocked = has_exceptions and all(needs)
            return EdgeRole("idle", 0, (Mark("blocked", "text") if is_blocked else DOES_NOT_APPLY,))
        if _is_base_rate(statement) or statement in self._starts:
            if support.pooled or support.fires:
                return EdgeRole("start", 0.5, (Mark("starting point", "muted"),))
            return EdgeRole("overridden", 0, _defeat_marks(support))
        marks = _defeat_marks(support)
        if not support.fires:
            return EdgeRole("overridden", 0, marks)
        if support.is_denial:
            marks += (Mark("read backwards", "text"),)
        pool, own = self._classes.get(statement, (None, None))
        if pool and own and pool.reference:
            pull = _pull(own.weight, support.fires, marks)
            is_weighed = pool.method == "weights" or _is_base_rate(pool.reference.rule)
            return pull if is_weighed else pull._replace(marks=marks)
        if pool and pool.method == "cover" and (len(pool.classes) > 1 or (own and own.studies[1:])):
            marks = marks or (Mark("in cover", "muted"),)
        if statement in self._dropped and not pool:
            return EdgeRole("idle", 0, (Mark("too vague", "muted"),))
        if support.rival and not (support.pooled or support.c or support.d):
            return EdgeRole("for", 0, (*marks, Mark("against a rival", "muted")))
        c, d = _masses(support) if support.pooled else (support.c, support.d)
        return EdgeRole("idle" if not (c or d) else "for" if c >= d else "against", weight, marks)

    def _of_row(self, support: Support) -> EdgeRole:
        """A sign's row for a cause that holds bears the sign's likelihood ratio for that cause."""
        network = self._trace.network
        if not (network and network.reached):
            return EdgeRole("idle", 0, (Mark("moves nothing", "warning"),))
        read = [each for each, chance in support.premises if chance < 1]
        if len(network.causes) == len(read) == 1 and read[0].form is Form.TRUE:
            cause = self._trace_of(read[0].atom).network
            for sign in cause.signs if cause else ():
                if network.stated and sign.findings == network.stated:
                    ratio = sign.likelihood_ratio
                    text = f"likelihood ratio {times(ratio)}"
                    tone: Tone = "evidence_for" if ratio > 1 else "evidence_against"
                    mark = Mark(text, "muted" if times(ratio) == times(1) else tone)
                    return EdgeRole("back", 0, (mark,))
        return EdgeRole("back", 0, (Mark("flows back", "muted"),))


def is_row(trace: Trace, support: Support) -> bool:
    """Say whether it gives a rate by which a sign is weighed, or would be but for a missing row."""
    network = trace.network
    is_weighed = network and (network.reached or network.is_idle)
    return bool(network and is_weighed and support.statement in network.rules)


def _is_base_rate(statement: object) -> bool:
    return isinstance(statement, Rule) and statement.is_base_rate


def _pull(weight: float, fires: float, marks: tuple[Mark, ...]) -> EdgeRole:
    """`weight` is the logarithm of the class's rate over the reference's."""
    thickness = fires * min(abs(weight) / _HEAVIEST, 1)
    if abs(weight) < _SLIGHTEST:
        return EdgeRole("premise", thickness, marks or (Mark("much the same", "muted"),))
    factor = f"× {exp(min(weight, 700)):.2g}" if weight < 4.5 else "× 90+"
    if weight > 0:
        return EdgeRole("for", thickness, (*marks, Mark(f"raises {factor}", "evidence_for")))
    return EdgeRole("against", thickness, (*marks, Mark(f"lowers {factor}", "evidence_against")))


def _masses(support: Support) -> tuple[float, float]:
    return support.fires * support.strength.low, support.fires * (1 - support.strength.high)


def _defeat_marks(support: Support) -> tuple[Mark, ...]:
    if not (defeaters := defeaters_of(support)):
        return ()
    word = "too vague" if all(each.cause == "vague" for each in defeaters) else "overridden"
    share = f" {per_cent(1 - support.fires / support.applies)}"
    return (Mark(word + share * (support.fires > 0), "text"),)
