"""The opening of Why: the answer and its main reasons, for a reader who knows no rules."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from math import log

from kbedit.belief.ranges import UNKNOWN
from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.analysis.near_misses import near_misses
from kbedit.explain.text.contributions import shifts
from kbedit.explain.text.flow import Flow, by_itself
from kbedit.explain.text.implicit_classes import implicit_sentences
from kbedit.explain.text.otherwise import pending_sentence
from kbedit.explain.text.rates import (
    NAMED,
    moves,
    pull_sentence,
    pulls_of,
    rate_lacking_a_base,
    rate_sentences,
)
from kbedit.explain.text.reasons import Reasons
from kbedit.explain.text.signs import Signs
from kbedit.explain.text.why_not import lack_sentence, probably_meant
from kbedit.explain.wording import Line, Pull, listed, per_cent
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import quoted
from kbedit.reasoning.program.base_rates import untried_base_rates
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import resolution_would_help
from kbedit.reasoning.trace.records import Scored, Trace

Notes = Mapping[Statement, str]


def opening(
    reasoner: Reasoner,
    literal: Literal,
    about: Constant | None = None,
    asked: bool | None = None,
    vocabulary: Vocabulary | None = None,
    proviso: str = "",
) -> str:
    """Return the answer and its main reasons, in two or three sentences.

    `about` goes unnamed, as the subject of the open case does anyway. `proviso` is what the
    answer still depends on, in words.
    """
    trace = traces_for(reasoner, literal, asked).of(literal.atom)
    told = Opening(reasoner, literal, trace, about, vocabulary)
    return " ".join([told.headline(proviso), *told.sentences()])


def joint_opening(
    reasoner: Reasoner,
    atoms: Sequence[Atom],
    about: Constant | None,
    notes: Notes,
    vocabulary: Vocabulary,
    proviso: str,
) -> tuple[str, str]:
    """Return the headline and the reasons for one atom, or for values that tie or clash.

    Reasons that they share are given once.
    """
    first, *others = (
        Opening(reasoner, each, traces_for(reasoner, each, False).of(each.atom), about, vocabulary)
        for each in map(Literal, atoms)
    )
    shared = first.sentences_but_for_rivals() if others else first.sentences()
    alike, apart = [], []
    for atom, other in zip(atoms[1:], others, strict=True):
        if (own := other.sentences_but_for_rivals()) == shared:
            alike.append(quoted(atom.args[-1]))
        else:
            apart += [other.headline(), *own, *other.note(notes)]
    same = [f"The same goes for {listed(alike)}."] if alike else []
    return first.headline(proviso), " ".join([*shared, *same, *first.note(notes), *apart])


def vocabulary_of(reasoner: Reasoner) -> Vocabulary:
    return Vocabulary([*reasoner.other_statements(), *reasoner.rules()])


class Opening:
    """The sentences that open Why for one goal."""

    def __init__(
        self,
        reasoner: Reasoner,
        goal: Literal,
        trace: Trace,
        about: Constant | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self._tries_resolution = about is None  # it is slow, and no use to whoever is consulting
        if about is None:
            about = reasoner.subject
        self._signs = Signs(reasoner, vocabulary or vocabulary_of(reasoner), goal.atom, about)
        self._flow = trace.network and Flow(reasoner, trace, trace.network, self._signs)
        self._whole = trace
        if not (self._flow and self._flow.decides):
            trace = by_itself(trace) or trace
        self._reasoner, self._goal, self._trace = reasoner, goal, trace
        # Rates that certain evidence has made beside the point are not drawn or told.
        is_settled = max(trace.belief[:2]) >= 1 or trace.belief.status == "contradiction"
        self.pulls = None if is_settled else pulls_of(trace, self._signs)
        self._has_rates = bool(self.pulls or trace.pools) and not is_settled
        if self._flow and self._flow.decides:
            self.pulls, self._has_rates = self._flow.pulls(), False
        self._reasons = Reasons(reasoner, trace, self._signs, self.pulls)

    def headline(self, proviso: str = "") -> str:
        trace = self._whole
        if trace.score:
            return f"{self._signs.heading(trace.atom)} {trace.score.totals}."
        rivals = [each.belief for each in trace.values if each.atom != trace.atom]
        best = max((each.range.middle for each in rivals), default=1)
        lead = round(trace.belief.range.middle - best, 9) if any(each.c for each in rivals) else -1
        return self._signs.headline(trace.atom, trace.belief, lead, proviso)

    def sentences(self) -> list[str]:
        trace, reasons = self._trace, self._reasons
        if trace.score:
            return list(self._score(trace.score))
        flow_asides = self._flow.asides() if self._flow else iter(())
        if self._flow and self._flow.decides:
            main = [*self._flow.sentences(), *islice(flow_asides, 2)]
            return main + (
                list(self._caveats()) or list(islice(reasons.nearest_rival(), 4 - len(main)))
            )
        if trace.belief.status == "contradiction":
            return list(reasons.contradiction())
        main = [*self._causes(), *islice(flow_asides, 2)]
        asides = chain(
            pending_sentence(trace, self._signs),
            reasons.ruled_out_rivals(),
            reasons.nearest_rival(),
            reasons.overridden(),
            reasons.blocked(),
            reasons.caveats(),
        )
        main += islice(asides, 1 if main else 2)
        if max(trace.belief[:2]) < 1:
            main += implicit_sentences(self._reasoner, trace, self._signs)
        if self._has_rates and trace.belief.range == (0, 1):
            main.append("The signs are so sharply opposed that the trials settle nothing.")
        elif self.meant or (len(main) < 2 and not (trace.belief.c or trace.belief.d)):
            main += self._why_not(is_explained=bool(main))
        return main + list(self._caveats())

    def sentences_but_for_rivals(self) -> list[str]:
        rivals = set(self._reasons.nearest_rival())
        return [each for each in self.sentences() if each not in rivals]

    def note(self, notes: Notes) -> Iterator[str]:
        if (rule := self.leading) and rule in notes:
            yield f"Note: {notes[rule]}"

    @cached_property
    def leading(self) -> Statement | None:
        """The statement that counts most."""
        if self._trace.score:
            return self._trace.score.statement
        if self.pulls and self.pulls.signs:
            return self.pulls.signs[0].rule
        giving = (s for s in self._trace.supports if s.c or s.d or (s.pooled and s.fires))
        return next((support.statement for support in giving), None)

    @cached_property
    def meant(self) -> Atom | None:
        is_blank = not (self._trace.supports or self._trace.score or self._trace.values)
        return probably_meant(self._reasoner, self._goal.atom) if is_blank else None

    def base_rates(self) -> tuple[Rule, ...]:
        """Return the base rates, with no trials yet, that would let the rates be pooled."""
        trace = self._trace
        rate = rate_lacking_a_base(self._reasoner, trace)
        if rate is None or max(trace.belief[:2]) >= 1 or trace.belief.status == "contradiction":
            return ()
        conclusion = rate.conclusions[0].atom
        values = (each.atom.args[-1] for each in trace.values if each.atom)
        return tuple(untried_base_rates(conclusion, values))

    def base_rate_lines(self, base_rates: tuple[Rule, ...]) -> Iterator[Line]:
        if not base_rates:
            return
        written = (s.statement for s in self._trace.supports if s.strength == (0, 1))
        if rule := next((r for r in written if isinstance(r, Rule) and r.is_base_rate), None):
            yield Line(0, f"Give it trials or a range: {rule}", "statement", rule)
        else:
            more = ", and so for each value" * (len(base_rates) > 1)
            text = f"Add a base rate, and fill in its counts: {base_rates[0]}{more}"
            yield Line(0, text, "offer", base_rates[0])

    def _causes(self) -> Iterator[str]:
        trace, reasons = self._trace, self._reasons
        active = reasons.active
        if tied := list(reasons.constraints()):
            yield from tied
            return
        if self.pulls:
            yield pull_sentence(self.pulls)
        elif self._has_rates:
            is_alone = not active and trace.pooled is not None
            yield from rate_sentences(trace, self._signs, is_alone)
        if len(active) == 1 and active[0].statement is None:
            yield self._model()
        elif active:
            yield reasons.sentence(self._has_rates)

    def _model(self) -> str:
        model, trace = self._reasoner.model, self._trace
        if not (model and model.observations):
            return "Nothing has been observed, so that comes from the model's tables alone."
        now = trace.belief.low
        found = shifts(model, trace.atom, self._reasoner.progress)
        if found.own and now in (0, 1):
            return f"It was observed: {listed(list(map(self._signs.sign, found.own)))}."
        seen = listed([self._signs.sign(each.literal) for each in model.observations], NAMED)
        if found.prior is None:
            return f"That comes from the probability model, given {seen}."
        sign, given = self._signs.sign, trace.belief.range
        pulls = [
            Pull(sign(literal), _log_odds(now) - _log_odds(without), given, 1, None)
            for literal, without in found.without
        ]
        pulls.sort(key=lambda pull: -abs(pull.weight))
        start = f"It is {per_cent(found.prior)} in general"
        if abs(_log_odds(now) - _log_odds(found.prior)) > 0.1 > sum(abs(p.weight) for p in pulls):
            pulls = []  # each observation makes the others redundant
        return f"{start}; {moves(pulls)}." if pulls else f"{start}, before observing {seen}."

    def _score(self, scored: Scored) -> Iterator[str]:
        option, criteria = self._signs.option, scored.criteria
        met = [f"{each.shown_points} for {option(each)}" for each in criteria if each.met >= 1]
        yield f"It scores {listed(met)}." if met else "No criterion is surely met."
        unsettled = (each for each in criteria if max(each.met, each.refuted) < 1)
        if topics := [topic for each in unsettled for topic in self._signs.unanswered(each)]:
            yield f"Still open: {listed(list(dict.fromkeys(topics)))}."

    def _why_not(self, is_explained: bool) -> Iterator[str]:
        reasoner, trace, goal = self._reasoner, self._trace, self._goal
        if self.meant:
            yield f"Did you mean {self.meant}?"
            return
        may_resolve = self._tries_resolution and trace.belief == UNKNOWN
        if may_resolve and resolution_would_help(reasoner, goal, []):
            yield "No rule gives it directly, but asking by resolution finds an answer."
            return
        if any(s.applies and s.strength == (0, 1) and not s.rival for s in trace.supports):
            yield "What applies has no trials yet, or says nothing either way."
            return
        if is_explained:
            return
        present = {support.statement for support in trace.supports}
        misses = [m for m in near_misses(reasoner, trace.atom) if m.rule not in present]
        against = goal.form is Form.FALSE
        misses = [m for m in misses if (m.strength.middle < 0.5) == against] or misses
        idle = [s for s in trace.supports if not (s.applies or s.cut or s.rival)]
        if lacks := list(lack_sentence(self._signs, misses, idle)):
            yield from ("No rule for it applies.", *lacks)
        elif not trace.supports:
            yield "No fact states it, and no rule concludes it."
        elif trace.belief.status != "cutoff":
            yield "Nothing that applies gives evidence either way."

    def _caveats(self) -> Iterator[str]:
        belief = self._trace.belief
        if belief.status == "estimate":
            error = per_cent(min(2 * belief.error, 1))
            yield f"The figures are estimated from samples, and may be off by {error}."
        elif belief.status == "cutoff":
            yield "A cutoff skipped steps that would change this answer."


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-12), 1 - 1e-12)
    return log(chance / (1 - chance))
