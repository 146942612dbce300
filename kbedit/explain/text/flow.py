"""The opening of Why for an atom in a network: the chance before, each sign, and the chance after.

`kbedit.explain.text.flow_working` has the sums behind these sentences.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf, log, prod

from kbedit.belief.ranges import SURE, Belief, Range
from kbedit.explain.text.dempster_sums import adds_up_to
from kbedit.explain.text.rates import NAMED, moves
from kbedit.explain.text.signs import Signs, all_of
from kbedit.explain.wording import Pull, Pulls, capital, listed, per_cent, per_cent_range, times
from kbedit.language.syntax.conditions import literals
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Finding, NetworkTrace, Sign, Trace

_FEWEST_CASES, _MOST_CASES = 10**4, 10**9  # that natural frequencies are counted among
_SMALLEST_COUNT = 10
_STATES_NAMED = 2  # and the premises in each
_HEAVIEST = 10.0  # the weight of evidence that is drawn for a decisive sign
_NOTABLE = 0.05  # a weight of evidence


def by_itself(trace: Trace) -> Trace | None:
    """Return what the atom's own facts and rules give, unless they read causes that are in doubt.

    For a sign that is its statement, and for a first cause it is the belief before any sign.
    """
    network = trace.network
    if network is None:
        return trace
    plain = replace(trace, method="independent", network=None)
    if network.stated:
        own = (s for s in trace.supports if s.applies and s.statement not in network.rules)
        supports = tuple(replace(each, defeaters=(), pooled=False, is_start=False) for each in own)
        belief = dict(network.stated).get(trace.atom, trace.belief)
        values = trace.values if network.before is None else ()
        if supports[1:] and not adds_up_to([(each.c, each.d) for each in supports], belief):
            plain = replace(plain, method="shared", scenarios=())
        return replace(
            plain, belief=belief, supports=supports, pools=(), pooled=None, values=values
        )
    if network.impossible or len(network.rows) > 1:
        return None
    if network.before and any(sign.moves for sign in network.signs):
        return replace(plain, belief=Belief(*network.before.evidence))
    return plain


def finding_literal(finding: Finding) -> Literal:
    """Return the side that what is stated of a sign leans to."""
    atom, belief = finding
    return Literal(atom, Form.TRUE if belief.c >= belief.d else Form.FALSE)


def shared_effect(atom: Atom, sign: Sign) -> tuple[Atom, Atom] | None:
    """Return an effect of the atom and its other cause, if the sign bears on the atom that way."""
    way = [atom, *sign.route, *(found for found, _ in sign.findings[:1])]
    for place, (onward, next_onward) in enumerate(pairwise(sign.arrows), 1):
        if onward and not next_onward and place + 1 < len(way):
            return way[place], way[place + 1]
    return None


def natural_frequencies(before: float, rates: tuple[float, float]) -> tuple[int, int, int] | None:
    """Return a round number of cases, and how many show the sign with the atom and without."""
    shares, cases = (before * rates[0], (1 - before) * rates[1]), _FEWEST_CASES
    while any(0 < cases * share < _SMALLEST_COUNT - 0.5 for share in shares):
        cases *= 10
    counts = cases, round(cases * shares[0]), round(cases * shares[1])
    return counts if cases <= _MOST_CASES else None


def leading_rule(atom: Atom, sign: Sign) -> Rule | None:
    """Return the sign's row for when the atom is true, or else any."""

    def fits(written: Atom, wanted: Atom) -> bool:
        pairs = zip(written.args, wanted.args, strict=False)
        constants = (a == b for a, b in pairs if a not in written.variables())
        return written.predicate == wanted.predicate and all(constants)

    def rank(rule: Rule) -> tuple[bool, bool]:
        holding = [each.atom for each in literals(rule.premises) if each.form is Form.TRUE]
        stated = (fits(head.atom, found) for head in rule.conclusions for found, _ in sign.findings)
        return any(fits(each, cause) for each in holding), any(stated)

    cause = sign.route[-1] if sign.route else atom
    return max(sign.rules, key=rank, default=None)


class Flow:
    """The sentences that may be said of an atom in a network."""

    def __init__(
        self, reasoner: Reasoner, trace: Trace, network: NetworkTrace, signs: Signs
    ) -> None:
        self._reasoner, self._trace, self._network, self._signs = reasoner, trace, network, signs
        self._moving = [sign for sign in network.signs if sign.moves]
        self._own = by_itself(trace)
        # Otherwise its own facts and rules explain it, as they do any atom.
        self.decides = bool(self._moving or not self._own)

    def pulls(self) -> Pulls | None:
        network = self._network
        if not self._moving or self._trace.belief in SURE:
            return None
        pulls = [
            Pull(
                self._name(sign),
                _weight(sign),
                Range(sign.after, sign.after),
                1,
                leading_rule(self._trace.atom, sign),
                sign.likelihood_ratio,
            )
            for sign in self._moving
        ]
        pulls.sort(key=lambda pull: -abs(pull.weight))
        rule = next((rule for row in network.rows for rule in row.rules), None)
        return Pulls(self._start(), network.centre_before, rule, tuple(pulls))

    def sentences(self) -> Iterator[str]:
        """Yield the main reasons, if the network decides the belief."""
        network = self._network
        if network.impossible:
            stated = listed(list(map(self._finding, network.impossible)), NAMED)
            yield f"By the rules, nothing could give {stated}."
            yield "Correct a fact, or give a rule some doubt."
        elif pulls := self.pulls():
            # What explains a sign away is told after that sign, however much it weighs.
            rises = _weight(self._moving[0]) > 0
            in_order = sorted(pulls.signs, key=lambda pull: (pull.weight > 0) != rises)
            yield f"It is {pulls.figure} {pulls.where}; {moves(in_order)}."
            yield from self._frequencies()
        elif self._moving:
            last = self._moving[-1]
            how = (
                "which nothing else could give"
                if last.after > last.before
                else "which it rules out"
            )
            start = f"It is {per_cent(network.centre_before)} {self._start()}"
            yield f"{start}, but that is settled by {self._name(last)}, {how}."
        else:
            yield from self._prediction()

    def asides(self) -> Iterator[str]:
        """Yield what else is worth saying, the most needful first."""
        network, topic = self._network, self._signs.topic
        causes = listed(list(map(topic, network.causes)), NAMED)
        shown = per_cent_range(self._trace.belief.range)
        if self._own and not self._moving and per_cent_range(self._own.belief.range) != shown:
            yield "Its causes make it surer than what is stated."
        if network.is_idle and causes:
            yield f"It says nothing of {causes}: no rule says how often it holds otherwise."
        elif network.stated and causes:
            yield f"It is a sign of {causes}, to which its evidence flows back."
        idle = [s for s in network.signs if s.is_idle and s.arrows and all(s.arrows)]
        if idle:
            names = capital(listed(list(map(self._name, idle)), NAMED))
            verbs = ("move", "they hold") if idle[1:] else ("moves", "it holds")
            yield f"{names} {verbs[0]} nothing: no rule says how often {verbs[1]} otherwise."
        yield from self._explaining_away()
        independent = network.independent and per_cent_range(network.independent)
        if independent and independent != shown:
            yield f"It allows for signs that overlap; if independent they give {independent}."
        yield from self._hidden_steps()
        if lacking := [self._name(sign) for sign in self._moving if sign.lacks_rows]:
            yield f"Where no rule gives a rate for {listed(lacking, NAMED)}, it takes the average."

    def _finding(self, finding: Finding) -> str:
        text, sure = self._signs.sign(finding_literal(finding)), max(finding[1][:2])
        return text if sure >= 1 else f"{text} ({per_cent(sure)} sure)"

    def _name(self, sign: Sign) -> str:
        if len({atom.predicate for atom, _ in sign.findings}) > 1:
            return "the weaker signs"
        return all_of(map(self._finding, sign.findings))

    def _start(self) -> str:
        supports = self._own.supports if self._own and not self._network.stated else ()
        giving = [each for each in supports if each.fires and (each.c or each.d or each.pooled)]
        if given := [s for s in giving if isinstance(s.statement, Rule) and s.statement.premises]:
            return f"given {listed(list(dict.fromkeys(map(self._signs.source, given))), NAMED)}"
        if any(isinstance(each.statement, Fact) for each in giving):
            return "as stated"
        return "in general" if giving else "before any sign"

    def _frequencies(self) -> Iterator[str]:
        """Count cases for all the signs together if they are few, or else for the strongest."""
        every = self._moving
        for signs in [every] * (len(every) <= NAMED) + [every[:1]]:
            rates = [sign.rates for sign in signs if sign.rates]
            together = prod(rate for rate, _ in rates), prod(rate for _, rate in rates)
            found = natural_frequencies(signs[0].before, together)
            if found and len(rates) == len(signs):
                cases, with_it, without = found
                shown = self._name(signs[0])
                if signs[1:]:
                    shown = "both signs" if len(signs) == 2 else "all these signs"
                ratio = times(prod(sign.likelihood_ratio for sign in signs))
                yield (
                    f"Of {cases:,} cases, {with_it:,} with it and {without:,} without"
                    f" would show {shown}: a likelihood ratio of {ratio}."
                )
                return

    def _prediction(self) -> Iterator[str]:
        network, sign = self._network, self._signs.sign
        rows = [row for row in network.rows if row.chance]
        rated = [row for row in rows if row.range != (0, 1)]
        told = [
            f"{per_cent_range(row.range)} given {all_of(map(sign, row.given))}"
            f" ({per_cent(row.chance)} likely)"
            for row in rated[:_STATES_NAMED]
        ]
        givens = {row.given for row in rows}
        if rated and len(givens) == len(rows) and all(0 < len(g) <= _STATES_NAMED for g in givens):
            rest = "; otherwise no rule gives it a rate" * (len(rated) < len(rows))
            rest = ", among other states" if rated[_STATES_NAMED:] else rest
            yield f"It is {', and '.join(told)}{rest}."
        else:
            causes = network.causes or [each.atom for row in rows for each in row.given]
            names = listed(list(dict.fromkeys(map(self._signs.topic, causes))), NAMED)
            yield f"It depends on {names or 'premises that are in doubt'}, state by state."
        before = network.before and per_cent_range(network.before)
        if before and abs(network.centre - network.centre_before) >= 0.005:
            yield f"Before the signs of its causes were known, it was {before}."

    def _explaining_away(self) -> Iterator[str]:
        topic, atom = self._signs.topic, self._trace.atom
        for sign in self._moving:
            if abs(_weight(sign)) >= _NOTABLE and (found := shared_effect(atom, sign)):
                effect, rival = map(topic, found)
                bears = f"{capital(self._name(sign))} bears on {rival}, another cause of {effect}"
                is_away = sign.after < sign.before > self._network.centre_before
                yield f"{bears}, and so explains that away." if is_away else f"{bears}."
                return
        for sign in self._moving[:1]:
            effect_atom = next(iter([*sign.route, *dict(sign.findings)]))
            if all(sign.arrows) and (known := self._known_causes(effect_atom)):
                also = f"{listed(known, NAMED)}, which also bear{'s' * (len(known) == 1)}"
                yield f"That allows for {also} on {topic(effect_atom)}."

    def _known_causes(self, effect: Atom) -> list[str]:
        """Return the certain premises of the effect that its rules also read the other way."""
        supports = () if effect.variables() else self._reasoner.trace(effect).supports
        read = [premise for support in supports for premise in support.premises]
        denied = {each.atom for each, _ in read if each.form is Form.FALSE}
        holding = {each: None for each, chance in read if each.form is Form.TRUE and chance >= 1}
        return [self._signs.sign(each) for each in holding if each.atom in denied]

    def _hidden_steps(self) -> Iterator[str]:
        hidden = [s for s in self._moving if s.route and not shared_effect(self._trace.atom, s)]
        if hidden:
            first = hidden[0]
            alike = [self._name(each) for each in hidden if each.route == first.route]
            way = listed(list(map(self._signs.topic, first.route)), NAMED)
            verb = "bear" if alike[1:] else "bears"
            yield f"{capital(listed(alike, NAMED))} {verb} on it by way of {way}."


def _weight(sign: Sign) -> float:
    ratio = sign.likelihood_ratio
    return log(ratio) if 0 < ratio < inf else _HEAVIEST if ratio else -_HEAVIEST


def telling_signs(signs: Sequence[Sign]) -> list[Sign]:
    """Return the signs that move the atom, or would but for a missing row, the strongest first."""
    telling = (s for s in signs if s.findings and (s.moves or (s.is_idle and all(s.arrows))))
    return sorted(telling, key=lambda sign: -abs(_weight(sign)))
