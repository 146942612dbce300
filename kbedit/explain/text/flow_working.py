"""The working of Why for an atom in a network: its rows, and Bayes' rule for each sign in turn."""

from collections.abc import Iterator, Sequence
from math import inf, isclose, prod

from kbedit.belief.ranges import Range
from kbedit.explain.text.flow import (
    finding_literal,
    leading_rule,
    natural_frequencies,
    shared_effect,
)
from kbedit.explain.wording import Line, counted, figure, listed, with_all_trials
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Finding, NetworkTrace, Sign, TableRow, Trace

_RULES_TOLD = 3  # of one row


class FlowWorking:
    """Tells up to `room` rows, signs and rules of a sign, though all count."""

    def __init__(self, reasoner: Reasoner, trace: Trace, network: NetworkTrace, room: int) -> None:
        self._reasoner, self._trace, self._network, self._room = reasoner, trace, network, room
        self._moving = [sign for sign in network.signs if sign.moves]
        self.is_cut = False

    @property
    def has_steps(self) -> bool:
        return bool(self._moving)

    def rests_on(self) -> Iterator[Atom]:
        network = self._network
        if not network.stated:
            yield from (each.atom for row in network.rows[: self._room] for each in row.given)
        for sign in self._moving[: self._room]:
            yield from (atom for atom in sign.route if not atom.variables())
            # A sign that is merely stated has been told, but not one that a reading states.
            for atom, _ in sign.findings[:1]:
                supports = self._reasoner.trace(atom).supports
                if any(
                    each.premises and each.statement not in sign.rules and each.applies
                    for each in supports
                ):
                    yield atom

    def table(self) -> Iterator[Line]:
        """Yield the atom's rows, and for a variable their sum."""
        network = self._network
        if network.impossible:
            stated = listed(list(map(_finding, network.impossible)))
            yield Line(0, f"No state of the causes could give {stated}.", "warning")
            return
        rows = [row for row in network.rows if row.chance]
        causes = listed(list(map(_named, network.causes))) or "premises that are in doubt"
        if network.stated:
            yield Line(0, f"It is a sign of {causes}. Its rules say how likely it was:")
        else:
            yield Line(0, f"It depends on {causes}, state by state:")
        for row in rows[: self._room]:
            yield from self._row(row)
        if network.stated:
            if rows[self._room :]:
                self.is_cut = True
                yield Line(1, "There are more states.")
            return
        centre = network.centre_before if network.signs else network.centre
        terms = [(row.chance, _rate(row)) for row in rows[: self._room]]
        if (left := 1 - sum(chance for chance, _ in terms)) > 1e-9:
            self.is_cut |= len(rows) > self._room
            terms.append((left, max(centre - sum(a * b for a, b in terms), 0) / left))
            others = f"chance {figure(left)}), it averages {figure(terms[-1][1])}"
            yield Line(1, f"In the other states ({others}.")
        yield Line(0, f"In all, its chance is {_sum(terms, centre)}.")

    def _row(self, row: TableRow) -> Iterator[Line]:
        given = " & ".join(map(str, row.given)) or "in one state of its premises"
        given = f"Given {given}" if row.given else given.capitalize()
        if not self._network.stated:
            given += f" (chance {figure(row.chance)})"
        if row.centre is None and row.range == (0, 1):
            gives = "no rule gives it a rate"
        elif row.centre is None and row.range.width:
            gives = f"it is {row.range}"
            gives += ", of which the low end is sure" * (not self._network.stated)
        else:
            gives = f"it is {_with_centre(row.range, _rate(row))}"
        yield Line(1, f"{given}, {gives}.")
        for rule in row.rules[:_RULES_TOLD]:
            yield Line(2, with_all_trials(self._reasoner, rule), "statement", rule)
        if left := len(row.rules[_RULES_TOLD:]):
            yield Line(2, f"And {counted(left, 'more rule')}.")

    def steps(self) -> Iterator[Line]:
        """Yield Bayes' rule for each sign, and then the way from the centres to the range."""
        network, moving = self._network, self._moving
        if moving and network.before:
            start = _with_centre(network.before, network.centre_before)
            yield Line(0, f"So it starts at {start}.")
        rules = [rule for sign in moving for rule in sign.rules]
        if any(self._reasoner.standing(rule).counts.trials for rule in rules):
            yield Line(
                0,
                "A counted rate is taken at its centre, which is its frequency drawn a little"
                " towards its parent class's, or else towards an even share.",
            )
        for sign in moving[: self._room]:
            yield from self._step(sign)
        if weaker := moving[self._room :]:
            self.is_cut = True
            ratio = prod(sign.likelihood_ratio for sign in weaker)
            names = listed([_finding(each) for sign in weaker for each in sign.findings])
            yield Line(0, f"Together, {names} have a likelihood ratio of {_number(ratio)}.")
            yield from _update(weaker[0].before, ratio, weaker[-1].after)
        for sign in (s for s in network.signs if s.is_idle and s.arrows and all(s.arrows)):
            text = f"{_name(sign)} moves nothing: only one state of its causes has a rate for it."
            yield Line(0, text, "warning", leading_rule(self._trace.atom, sign))
        yield from self._range()

    def _step(self, sign: Sign) -> Iterator[Line]:
        atom = self._trace.atom
        way = f", by way of {listed(list(map(_named, sign.route)))}" * bool(sign.route)
        if found := shared_effect(atom, sign):
            way = f", which bears on {_named(found[1])}, another cause of {_named(found[0])}"
        subject = sign.findings[0][0] if sign.findings else None
        yield Line(0, f"Sign: {_name(sign)}{way}.", "heading", subject)
        yield from self._rules(sign)
        if sign.lacks_rows:
            yield Line(1, "A state of its causes that has no rate takes the average of the others.")
        if sign.mixture:
            yield from _mixture(sign)
            return
        if not sign.rates:
            ratio = _number(sign.likelihood_ratio)
            yield Line(1, f"Over the ways the signs may be, its likelihood ratio is {ratio}.")
            yield from _update(sign.before, sign.likelihood_ratio, sign.after)
            return
        earlier = ", with the signs above" * (sign is not self._moving[0])
        for side, case in enumerate((f"If {atom} holds", "If it does not")):
            states = [state for state in sign.states if state.chances[side]]
            terms = [(state.chances[side], state.rate) for state in states]
            if len(states) > 1 and all(state.given for state in states):
                shares = [f"{_given(s.given)} has chance {figure(s.chances[side])}" for s in states]
                yield Line(1, f"{case}{earlier}, {listed(shares, len(shares))}.")
                yield Line(2, f"So the sign has chance {_sum(terms, sign.rates[side])}.")
            else:
                given = earlier * (len(states) != 1)
                yield Line(1, f"{case}{given}, the sign has chance {figure(sign.rates[side])}.")
        if sign.rates[1]:
            quotient = " / ".join(map(figure, sign.rates))
            ratio = _number(sign.likelihood_ratio)
            yield Line(1, f"Its likelihood ratio is {quotient} = {ratio}.")
        yield from _update(sign.before, sign.likelihood_ratio, sign.after)
        if counts := natural_frequencies(sign.before, sign.rates):
            cases, with_it, without = counts
            yield Line(
                1,
                f"Of {cases:,} cases{earlier.removeprefix(',')}, {with_it:,} with it"
                f" and {without:,} without would show this.",
            )

    def _rules(self, sign: Sign) -> Iterator[Line]:
        first = leading_rule(self._trace.atom, sign)
        head = first.conclusions[0].atom if first and first.conclusions else None
        own = [rule for rule in sign.rules if any(c.atom == head for c in rule.conclusions)]
        own.sort(key=lambda rule: (rule != first, str(rule)))
        for rule in own[: self._room]:
            yield Line(1, with_all_trials(self._reasoner, rule), "statement", rule)
        if left := len(own[self._room :]):
            self.is_cut = True
            yield Line(1, f"And {counted(left, 'more rule')}.")

    def _range(self) -> Iterator[Line]:
        network, belief = self._network, self._trace.belief
        is_told = network.before and (self._moving or (network.rows[1:] and not network.stated))
        if not is_told:
            return
        independent = network.independent or belief.range
        if independent.width > 1e-9:
            is_open = any(row.chance and row.centre is None for row in network.rows)
            unknown = ", and with what no rule settles left unknown" * is_open
            yield Line(
                0, f"With the rates moved within their ranges{unknown}, it is {independent}."
            )
        if str(independent) != str(belief.range):
            yield Line(
                0,
                "That takes the signs to be independent. Signs of the same causes may overlap, so"
                " it is solved again with each likelihood raised to the power m / √Σm², where m is"
                " the logarithm of the ratio of its highest rate to its lowest.",
            )
            yield from self._overlap()
            yield Line(0, f"The range spans both results: {belief.range}.")
        if belief.status == "estimate":
            error = f"with a standard error of {belief.error:.2g}"
            yield Line(0, f"It is estimated from samples, {error}.", "warning")

    def _overlap(self) -> Iterator[Line]:
        """The ratios themselves can be raised only where each sign has just two rates."""
        moving = self._moving
        are_direct = all(
            sign.states and all(state.chances in ((1, 0), (0, 1)) for state in sign.states)
            for sign in moving
        )
        if not (moving and are_direct and all(0 < s.likelihood_ratio < inf for s in moving)):
            if raised := [f"{figure(s.power)} for {_name(s)}" for s in moving if s.power < 1]:
                yield Line(1, f"The powers are {listed(raised)}.")
            return
        ratios = [sign.likelihood_ratio**sign.power for sign in moving]
        for sign, ratio in zip(moving, ratios, strict=True):
            power = f"{_number(sign.likelihood_ratio)} to the power {figure(sign.power)}"
            yield Line(1, f"For {_name(sign)}, {power} is {_number(ratio)}.")
        before = _odds(moving[0].before)
        odds, factors = before * prod(ratios), " × ".join(map(_number, [before, *ratios]))
        yield Line(1, f"The odds become {factors} = {_number(odds)}, {_chance(odds)}.")


def _update(before: float, ratio: float, after: float) -> Iterator[Line]:
    if not (0 < before < 1 and 0 < ratio < inf):
        yield Line(1, f"So its chance goes from {figure(before)} to {figure(after)}.")
        return
    odds = _odds(before)
    yield Line(
        1,
        f"A chance of {figure(before)} is odds of {_number(odds)}. They become"
        f" {_number(odds)} × {_number(ratio)} = {_number(odds * ratio)}, {_chance(odds * ratio)}.",
    )


def _mixture(sign: Sign) -> Iterator[Line]:
    yield Line(1, "It is uncertain, so the answers are mixed in its shares:")
    for way in sign.mixture:
        case = f"With {_given(way.given)}" if way.given else "With it left open"
        yield Line(2, f"{case} (share {figure(way.chance)}), it is {figure(way.only_for)}.")
    terms = [(way.chance, way.only_for) for way in sign.mixture]
    yield Line(1, f"That makes a chance of {_sum(terms, sign.after)}.")


def _odds(chance: float) -> float:
    return chance / (1 - chance)


def _chance(odds: float) -> str:
    return f"a chance of {_number(odds)} / (1 + {_number(odds)}) = {figure(odds / (1 + odds))}"


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= value < 1e9 else f"{value:.4g}"


def _sum(terms: Sequence[tuple[float, float]], total: float) -> str:
    working = " + ".join(f"{figure(a)} × {figure(b)}" for a, b in terms)
    return f"{working} = {figure(total)}"


def _rate(row: TableRow) -> float:
    return row.range.low if row.centre is None else row.centre


def _with_centre(shown: Range, centre: float) -> str:
    is_precise = isclose(shown.low, shown.high, abs_tol=1e-9)
    return figure(centre) if is_precise else f"{shown}, with its centre at {figure(centre)}"


def _given(given: Sequence[Literal]) -> str:
    return " & ".join(map(str, given))


def _named(atom: Atom) -> str:
    """Return the atom, or an attribute without its value."""
    return str(atom._replace(args=atom.args[:-1]) if atom.variables() else atom)


def _finding(finding: Finding) -> str:
    atom, belief = finding
    return str(finding_literal(finding)) if max(belief[:2]) >= 1 else f"{atom} {belief.range}"


def _name(sign: Sign) -> str:
    return listed(list(map(_finding, sign.findings)))
