"""The reasons in the opening of Why: what supports or opposes a belief."""

from collections.abc import Iterator, Sequence

from kbedit.explain.analysis.instances import defeaters_of
from kbedit.explain.text.dempster_sums import adds_up_to
from kbedit.explain.text.rates import NAMED, is_rate, premises_of, rate_lacking_a_base, rates_told
from kbedit.explain.text.signs import AnyReading, Signs
from kbedit.explain.wording import DISPUTED, Pulls, capital, listed, per_cent, per_cent_range
from kbedit.language.syntax.conditions import atoms_in, computes_a_value, negate
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Condition, Form
from kbedit.reasoning.defeat.precedence import Cause
from kbedit.reasoning.program.implicit_rules import ImplicitRule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support, Trace, Value

_BECAUSE: dict[Cause, str] = {
    "overrides": ", as the base says",
    "certain": ", which is certain",
    "specific": ", which is more specific",
}


def _predicates(conditions: Sequence[Condition]) -> Iterator[str]:
    return (atom.predicate for atom in atoms_in(conditions))


class Reasons:
    """The sentences that may be said of one belief. The opening chooses among them."""

    def __init__(self, reasoner: Reasoner, trace: Trace, signs: Signs, pulls: Pulls | None) -> None:
        self._reasoner, self._trace, self._signs, self._pulls = reasoner, trace, signs, pulls
        self.active = [
            each
            for each in trace.supports
            if (each.c or each.d) and not (each.pooled or (pulls and is_rate(each)))
            if not (each.is_start and pulls and pulls.support)
        ]
        # What only comes back round a loop is no reason.
        outside = [s for s in self.active if not {*s.atoms_read()} & {*trace.loop}]
        if trace.loop and outside and adds_up_to([(s.c, s.d) for s in outside], trace.belief):
            self.active = outside
        elif trace.loop:
            self.active = [
                s for s in self.active if trace.atom not in s.atoms_read()
            ] or self.active

    def _source(self, support: Support) -> str:
        statement, text = support.statement, self._signs.source(support)
        if support.rival:
            value = self._signs.value(support.rival)
            return f"the evidence for {value}" + f" from {text}" * isinstance(statement, Rule)
        if not isinstance(statement, Rule):
            return text
        if not statement.conclusions:
            return f"its clash with {text}" if support.premises else text
        if self._reasoner.standing(statement).kind == "derived":
            return f"{text} (by a rule derived by resolution)"
        return text

    def _named(self, supports: Sequence[Support]) -> str:
        return listed(list(dict.fromkeys(map(self._source, supports))), NAMED)

    def sentence(self, has_rates: bool) -> str:
        """Return what supports the belief and what opposes it, apart from pooled rates."""
        active = self.active
        sure = [s for s in active if max(s.c, s.d) >= 1]
        has_rates &= bool(self._pulls or rates_told(self._trace))
        if sure or (len(active) == 1 and not has_rates):
            return self._sole_reason((sure or active)[0])
        own = [s for s in active if not s.rival]
        if own and self._trace.values and all(isinstance(s.statement, Fact) for s in active):
            return self._stated_value(own[0], has_rates)
        sides = [
            f"{verb} by {self._named(side)}"
            for verb, side in (
                ("supported", [s for s in active if s.c >= s.d]),
                ("opposed", [s for s in active if s.c < s.d]),
            )
            if side
        ]
        if active[0].c < active[0].d:
            sides.reverse()
        return f"It is {'also ' * has_rates}{', and '.join(sides)}."

    def _stated_value(self, own: Support, has_rates: bool) -> str:
        stated = per_cent_range(own.strength)
        if has_rates:
            return f"It is also stated as {stated}."
        if stated == per_cent_range(self._trace.belief.range):
            return "That is stated as a fact."
        return f"It is stated as {stated}, but weighed against the other values: only one can hold."

    def _sole_reason(self, support: Support) -> str:
        statement = support.statement
        if isinstance(statement, Fact):
            if support.rival:
                return f"It is opposed by {self._source(support)}: only one value can hold."
            counts = self._reasoner.standing(statement).counts
            against = " against" * (statement.literal.form is Form.FALSE)
            if statement.strength.is_counted:
                return f"That was counted: {counts}{against}."
            return "That is stated as a fact."
        if statement and statement.is_otherwise and support.fires >= 1:
            given = f", given {causes}" if (causes := self._signs.premises(support)) else ""
            return f"No rule for it can apply{given}, so the “otherwise” line decides."
        if support.is_denial and not support.rival:
            return self._denial(support)
        source = self._source(support)
        if support.c >= 1 and computes_a_value(premises_of(support)):
            return f"That is worked out from {source}."
        if statement is None or (max(support.strength.evidence) >= 1 and not support.rival):
            return f"That follows from {source}."
        verb = "supported" if support.c >= support.d else "opposed"
        if support.rival or not statement.conclusions:
            return f"It is {verb} by {source}."
        strength = per_cent_range(support.strength)
        if statement.is_base_rate:
            return "That is the base rate: nothing that is known moves it."
        if is_rate(support):
            counts = self._reasoner.standing(statement).counts
            against = " against" * (statement.conclusions[0].form is Form.FALSE)
            counted = f", counted as {counts}{against}" * statement.strength.is_counted
            if support.fires >= 1:
                return f"That is the rate given {source}{counted}."
            return f"The rate is {strength} given {source}{counted}."
        if support.fires >= 1:
            return f"That follows from {source}, as a rule but not always."
        return f"It is {verb} by {source}, which if certain would give {strength}."

    def _denial(self, support: Support) -> str:
        found, *others = (each.literal for each in support.premises)
        sign = self._signs.sign
        along = f", with {listed(list(map(sign, others)), NAMED)}," if others else ""
        case = "If it held" if support.d else "If it did not hold"
        return (
            f"{case}, a certain rule would{along} give {sign(negate(found))}."
            f" But {sign(found)} is certain."
        )

    def contradiction(self) -> Iterator[str]:
        supports = [s for s in self._trace.supports if s.c or s.d]
        in_favour = [s for s in supports if s.c >= 1] or [s for s in supports if s.c]
        against = [s for s in supports if s.d >= 1] or [s for s in supports if s.d]
        if in_favour and against:
            yes, no = self._named(in_favour), self._named(against)
            yield f"It is certain from {yes}, and ruled out by {no}."
        else:
            yield "The certain facts and rules that bear on it cannot all hold."
        if any(isinstance(s.statement, Rule) for s in in_favour + against):
            yield "Correct a fact, or make a rule a default so that it can be overridden."
        else:
            yield "One of the facts must be corrected."

    def _is_starting_point(self, support: Support, winner: Fact | Rule) -> bool:
        """Return whether the sentence on the rates has said all there is to say of its defeat."""
        if isinstance(support.statement, Rule) and support.statement.is_base_rate:
            return True
        if isinstance(support.statement, ImplicitRule):
            return True
        if not (self._pulls and is_rate(support) and isinstance(winner, Rule)):
            return False
        narrows = {*_predicates(premises_of(support))} <= {*_predicates(winner.premises)}
        return narrows or len(self._pulls.signs) > 1

    def _agrees_with_certainty(self, support: Support) -> bool:
        """Return whether it only urged what is now certain, so that its defeat is no news."""
        (c, d), belief = support.strength.evidence, self._trace.belief
        return not support.rival and ((belief.c >= 1 and not d) or (belief.d >= 1 and not c))

    def overridden(self) -> Iterator[str]:
        """Yield a sentence on the first rule that another overrides."""
        supports, name = self._trace.supports, self._signs.rule
        standing = {support.statement for support in supports if support.fires}
        lost = [
            (support, defeater)
            for support in supports
            for defeater in sorted(defeaters_of(support), key=lambda d: d.rule not in standing)[:1]
            if defeater.cause != "specific" or not self._is_starting_point(support, defeater.rule)
            if defeater.cause != "certain" or not self._agrees_with_certainty(support)
        ]
        beaten = [(support, defeater) for support, defeater in lost if defeater.cause != "vague"]
        if beaten:
            support, (winner, cause, _) = beaten[0]
            losers = [name(s.statement, supports) for s, other in beaten if other.rule == winner]
            losers = list(dict.fromkeys(losers))
            share = 1 - support.fires / support.applies
            how = f"overridden, with chance {per_cent(share)}," if support.fires else "overridden"
            by = name(winner, supports)
            by = by.replace("the", "another", 1) if by in losers else by
            yield (
                f"{capital(listed(losers, NAMED))} {'are' if losers[1:] else 'is'} {how}"
                f" by {by}{_BECAUSE[cause]}."
            )
            return
        dropped = {each.rule for pool in self._trace.pools[:1] for each in pool.dropped}
        vague = [s for s, _ in lost] + [s for s in supports if s.statement in dropped]
        if vague and not (self._pulls and self._pulls.signs[1:]):
            rules = list(dict.fromkeys(name(s.statement, supports) for s in vague))
            has = "have" if rules[1:] else "has"
            yield f"{capital(listed(rules, NAMED))} {has} too few trials yet to count."

    def blocked(self) -> Iterator[str]:
        """Yield a sentence on the first rule that an exception stops, wholly or in part."""
        for support in self._trace.supports:
            needs: list[AnyReading] = [*support.premises, *support.compounds]
            exceptions: list[Sequence[AnyReading]] = [
                *support.exceptions,
                *support.compound_exceptions,
            ]
            holding = [each for each in exceptions if all(read.chance for read in each)]
            if holding and all(read.chance for read in needs):
                rule = capital(self._signs.rule(support.statement, [support]))
                exception = " with ".join(map(self._signs.reading, holding[0]))
                if len(holding[0]) == 1 and (chance := holding[0][0].chance) < 1:
                    exception += f" ({per_cent(chance)} sure)"
                verb = "may not" if support.applies else "does not"
                yield f"{rule} {verb} apply, because of the exception for {exception}."
                return

    def ruled_out_rivals(self) -> Iterator[str]:
        """Evidence against a rival leaves more for this value, if the rival had any to lose."""
        trace, value = self._trace, self._signs.value
        rivals = [each for each in trace.values if each.atom != trace.atom]
        is_unsettled = trace.pools and any(each.pooled is None for each in rivals)

        def had_support(rival: Value) -> bool:
            if rival.reasons.c or any(each.low for each in (rival.stated, rival.pooled) if each):
                return True
            # Where the rates differ from world to world, only the conflict shows what was lost.
            return bool(trace.belief.conflict and (rival.reasons.conflict or is_unsettled))

        if not all(each.reasons.d for each in rivals):  # or else it gains as the last one left
            rivals = list(filter(had_support, rivals))
        others = {each.atom: each.reasons.d for each in rivals if each.atom}
        opposed = sorted((atom for atom in others if others[atom]), key=lambda atom: -others[atom])
        if opposed and trace.belief.c:
            how = "by ruling out" if others[opposed[-1]] >= 1 else "from the evidence against"
            yield f"It gains {how} {listed(list(map(value, opposed)), NAMED)}."

    def nearest_rival(self) -> Iterator[str]:
        trace = self._trace
        others = [
            (value.atom, value.belief)
            for value in trace.values
            if value.atom and value.atom != trace.atom and value.belief.c
        ]
        if others and trace.belief.c < 1:
            atom, belief = max(others, key=lambda each: each[1].range.middle)
            leads = belief.range.middle > trace.belief.range.middle + 1e-9
            rival = f"{self._signs.value(atom)} ({per_cent_range(belief.range)})"
            if belief.c < 1 or not any(s.rival == atom for s in self.active):
                yield f"The likeliest is {rival}." if leads else f"Its nearest rival is {rival}."

    def caveats(self) -> Iterator[str]:
        trace, topic = self._trace, self._signs.topic
        if max(trace.belief[:2]) >= 1:
            return
        are_several = len({*map(self._source, self.active)}) > 1 and not trace.group
        if trace.belief.conflict >= DISPUTED and not (trace.group or trace.values):
            share = per_cent(trace.belief.conflict)
            clash = f"The two sides conflict with chance {share}, and neither overrides the other."
            advice = " With a base rate, the rates would move the reasons rather than oppose them."
            yield clash + advice * bool(rate_lacking_a_base(self._reasoner, trace))
        if others := [topic(atom) for atom in trace.loop if atom != trace.atom]:
            yield f"It is on a loop with {listed(others, NAMED)}, but nothing supports itself."
        if trace.shared and are_several:
            shared = listed([topic(atom) for atom in trace.shared], NAMED)
            yield f"They share the evidence on {shared}, which counts only once."

    def constraints(self) -> Iterator[str]:
        trace = self._trace
        members = trace.group.members if trace.group else ()
        others = [self._signs.topic(m.atom) for m in members if m.atom != trace.atom]
        for own in (member for member in members if member.atom == trace.atom):
            if per_cent_range(own.alone.range) == per_cent_range(trace.belief.range):
                return
            alone = f"By itself it would be {per_cent_range(own.alone.range)}"
            if own.alone.range == (0, 1):
                alone = "By itself it would not be known"
            if trace.group and trace.group.are_independent_rivals:
                yield f"{alone}, but it competes with {listed(others, NAMED)}: only one can hold."
            else:
                yield f"{alone}, but constraints or alternatives tie it to {listed(others, NAMED)}."
