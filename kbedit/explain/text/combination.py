"""Tells how the contributions to an atom combine into its belief."""

from collections.abc import Iterator
from itertools import combinations, count
from math import isclose

from kbedit.belief.ranges import Belief, cover
from kbedit.explain.text.dempster_sums import Masses, adds_up_to, dempster_lines
from kbedit.explain.text.pools import pool_lines
from kbedit.explain.text.values import value_lines
from kbedit.explain.wording import Line, figure, listed, short_name
from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.substitution import substitute_rule
from kbedit.language.syntax.terms import Atom, Form, Term, Variable
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import GroupTrace, Member, Scenario, Support, Trace

_WIDE_COVER = 0.15
_MOST_PAIRED = 3  # counted rules; of more, only the cover of them all is given
_VALUES = {Form.TRUE: "true", Form.FALSE: "false", Form.UNKNOWN: "unknown"}
_MOST_LISTED = 12
_LONGEST_OPENED = 8  # atoms; a longer loop is not worked through


def combination_lines(reasoner: Reasoner, trace: Trace) -> Iterator[Line]:
    if trace.belief.status == "contradiction" and not trace.group:
        yield from _contradiction(trace)
        return
    methods = {pool.method for pool in trace.pools}
    has_reference = "cover" not in methods and any(pool.reference for pool in trace.pools)
    is_covered = not (trace.values or has_reference or methods - {"cover", "one class"})
    yield from _cover(trace) if is_covered else pool_lines(reasoner, trace)
    sources = _sources(trace)
    is_only_source = len(sources) == 1 and adds_up_to(sources, trace.belief)
    if trace.group:
        yield from _group_lines(trace, trace.group)
    elif trace.values:
        yield from value_lines(trace)
    elif trace.loop:
        yield from _loop_lines(reasoner, trace)
    elif trace.method != "independent" and not is_only_source:
        yield from _by_scenarios(trace)
    elif len(trace.supports) > 1:
        yield from (Line(0, text) for text in dempster_lines(sources))
    if trace.belief.status == "estimate":
        yield Line(
            0,
            "Too much evidence is shared to work this out exactly. It is estimated from samples,"
            f" with a standard error of {trace.belief.error:.2g}.",
            "warning",
        )


def _contradiction(trace: Trace) -> Iterator[Line]:
    for side, masses in (
        ("For", [support.c for support in trace.supports]),
        ("Against", [support.d for support in trace.supports]),
    ):
        firing = [(m, s.statement) for m, s in zip(masses, trace.supports, strict=True) if m]
        sure = [statement for mass, statement in firing if mass >= 1]
        names = dict.fromkeys(map(short_name, sure or [statement for _, statement in firing]))
        if names:
            yield Line(0, f"{side} it: {listed(list(names))}.", "warning")
    yield Line(0, "The conflict is total, so whatever depends on it takes it as unknown.")


def _cover(trace: Trace) -> Iterator[Line]:
    covered = [s for s in trace.supports if s.pooled and s.fires > 0 and not s.cut]
    if not covered:
        return
    reason = "Rates in overlapping classes are not independent witnesses"
    if trace.pooled is None:
        yield Line(0, f"{reason}: those that count give one range, their cover.")
        sizes = range(2, len(covered) + 1) if len(covered) <= _MOST_PAIRED else [len(covered)]
        for group in (each for size in sizes for each in combinations(covered, size)):
            names = listed(list(dict.fromkeys(short_name(s.statement) for s in group)))
            together = cover([s.strength for s in group])
            yield Line(1, f"Together, {names} would give {together}.")
    else:
        low, high = trace.pooled
        yield Line(0, f"{reason}, so these {len(covered):,} count as one.")
        gives = f"{figure(low)} for and 1 − {figure(high)} = {figure(1 - high)} against"
        yield Line(0, f"The range that covers them is {trace.pooled}, which gives {gives}.")
    lowest = min(covered, key=lambda support: support.strength.low)
    highest = max(covered, key=lambda support: support.strength.high)
    width = highest.strength.high - lowest.strength.low
    is_wide = width >= _WIDE_COVER and width > max(s.strength.width for s in covered) + 1e-9
    if is_wide and (rule := _joint_rule(trace.atom, lowest, highest)):
        yield Line(0, "That cover is wide. A rule for both conditions would be more specific:")
        yield Line(1, f"Add {rule}", "offer", rule)


def _sources(trace: Trace) -> list[Masses]:
    alone = [(s.c, s.d) for s in trace.supports if not (trace.pooled and (s.pooled or s.is_start))]
    as_one = [trace.pooled.evidence] if trace.pooled else []
    return [(c, d) for c, d in as_one + alone if c or d]


def _by_scenarios(trace: Trace) -> Iterator[Line]:
    scenarios = [scenario for scenario in trace.scenarios if scenario.chance > 0]
    by_cases = any(scenario.given for scenario in scenarios)
    if trace.shared:
        text = f"The evidence on {listed(trace.shared)} is shared, and must count only once."
        yield Line(0, text + " Case by case:" * by_cases)
    elif trace.method == "shared":
        yield Line(0, "These are not independent, so they are weighed together.")
    if not scenarios:
        return
    for scenario in scenarios:
        given = " and ".join(f"{each.atom} is {_VALUES[each.form]}" for each in scenario.given)
        when = f"If {given} (chance {figure(scenario.chance)})" if given else "Over all the cases"
        yield Line(1, f"{when}: {_evidence(scenario)}.")
    low, low_text = _weighted([(scenario.chance, scenario.only_for) for scenario in scenarios])
    against, against_text = _weighted(
        [(scenario.chance, scenario.only_against) for scenario in scenarios]
    )
    conflict, conflict_text = _weighted(
        [(scenario.chance, scenario.conflict) for scenario in scenarios]
    )
    if by_cases:
        totals = [f"for {low_text}", f"against {against_text}"]
        totals += [f"conflict {conflict_text}"] * (conflict > 0)
        yield Line(0, f"In all: {'; '.join(totals)}.")
    kept = 1 - conflict
    if kept > 0 and trace.belief.status != "estimate":
        rest = f" / {figure(kept)}" if conflict else ""
        low_text = f"{figure(low)}{rest} = {figure(low / kept)}" if conflict else figure(low)
        high_text = f"1 − {figure(against)}{rest} = {figure(1 - against / kept)}" if against else 1
        so = f"Setting the conflict aside leaves {figure(kept)}, so" if conflict else "So"
        yield Line(0, f"{so} low is {low_text} and high is {high_text}.")


def _evidence(scenario: Scenario) -> str:
    sides = {
        "for": scenario.only_for,
        "against": scenario.only_against,
        "conflict": scenario.conflict,
    }
    return ", ".join(f"{side} {figure(p)}" for side, p in sides.items() if p > 0) or "no evidence"


def _weighted(pairs: list[tuple[float, float]]) -> tuple[float, str]:
    total = sum(chance * fires for chance, fires in pairs)
    terms = [f"{figure(chance)} × {figure(fires)}" for chance, fires in pairs if fires > 0]
    return total, f"{' + '.join(terms)} = {figure(total)}" if terms else "0"


def _group_lines(trace: Trace, group: GroupTrace) -> Iterator[Line]:
    clauses = listed([short_name(clause) for clause in group.clauses])
    size = len(group.members)
    yield Line(0, f"It is one of {size:,} atoms that are weighed together, tied by {clauses}.")
    members = sorted(group.members, key=lambda each: (each.atom != trace.atom, -each.alone.c))
    has_odds = group.are_independent_rivals and all(each.alone.c < 1 for each in members)
    yield Line(0, "They all exclude each other. By itself:" if has_odds else "By itself:")
    for atom, alone, _ in members[:_MOST_LISTED]:
        odds = f", with odds {figure(alone.c)} / {figure(1 - alone.c)} = {_odds(alone):.4g}"
        yield Line(1, f"{atom} is {alone.range}{odds * has_odds}.")
    if rest := members[_MOST_LISTED:]:
        odds = f", with odds of {sum(_odds(each.alone) for each in rest):.4g} in all" * has_odds
        yield Line(1, f"There are {len(rest):,} more{odds}.")
    if trace.belief.status == "contradiction":
        yield Line(0, "However these turn out, some atom comes out both ways.", "warning")
    elif has_odds:
        yield from _by_odds(trace.belief, members)
    elif not trace.belief.error:
        yield from _by_conflict(trace.belief)


def _odds(belief: Belief) -> float:
    return belief.c / (1 - belief.c) if belief.c < 1 else float("inf")


def _by_odds(belief: Belief, members: list[Member]) -> Iterator[Line]:
    own = members[0].alone
    odds, total = f"{_odds(own):.4g}", f"{1 + sum(_odds(each.alone) for each in members):.5g}"
    left_open = figure(own.range.width / (1 - own.c))
    yield Line(0, f"With 1 for none of them being known, the odds add up to {total}.")
    if own.d:
        yield Line(0, f"Where none is known, it stays open with chance {left_open}.")
    low = f"{odds} / {total} = {figure(belief.low)}"
    high = f"{figure(belief.low)} + {left_open} / {total} = {figure(belief.high)}"
    yield Line(0, f"So low is {low} and high is {high}.")


def _by_conflict(belief: Belief) -> Iterator[Line]:
    kept = 1 - belief.conflict
    true, false = figure(belief.c * kept), figure(belief.d * kept)
    low, high = map(figure, belief.range)
    yield Line(0, "However these turn out, the clauses are applied until nothing new follows.")
    if not belief.conflict:
        yield Line(0, f"It comes out true with chance {true}, and false with chance {false}.")
        return
    yield Line(1, f"Some atom comes out both ways with chance {figure(belief.conflict)}.")
    yield Line(1, f"None does and this one is true: {true}. None does and it is false: {false}.")
    yield Line(
        0,
        f"Setting the conflict aside leaves {figure(kept)}, so low is {true} / {figure(kept)}"
        f" = {low} and high is 1 − {false} / {figure(kept)} = {high}.",
    )


def _loop_lines(reasoner: Reasoner, trace: Trace) -> Iterator[Line]:
    """Work out an atom on a loop, by cutting the loop open at that atom."""
    yield Line(0, f"It lies on a loop: {listed(trace.loop)}.")
    yield Line(0, "Nothing supports itself, so what only comes back round the loop does not count.")
    members = set(trace.loop)
    outside = [(s.c, s.d) for s in trace.supports if (s.c or s.d) and not _reads(s, members)]
    sources, working = outside, [Line(0, "Here the loop adds nothing.")]
    if not adds_up_to(outside, trace.belief) and len(members) <= _LONGEST_OPENED:
        opened = reasoner.opened_trace(trace.atom)
        sources, working = _contributions(opened), list(_ways_round(reasoner, opened, members))
    if adds_up_to(sources, trace.belief):
        yield from working
        yield from (Line(0, text) for text in dempster_lines(sources))
        return
    yield Line(
        0,
        "The ways round the loop are too many, or share too much, for a short sum."
        f" With each source counted once, it comes to {trace.belief}.",
    )


def _reads(support: Support, members: set[Atom]) -> bool:
    return not members.isdisjoint(support.atoms_read())


def _contributions(trace: Trace) -> list[Masses]:
    return [(support.c, support.d) for support in trace.supports if support.c or support.d]


def _ways_round(reasoner: Reasoner, opened: Trace, members: set[Atom]) -> Iterator[Line]:
    """Yield what each rule that reads the loop gives, once the loop is cut open at the atom."""
    for support in opened.supports:
        if not (support.c or support.d) or not _reads(support, members):
            continue
        for atom in (literal.atom for literal, _ in support.premises if literal.atom in members):
            premise = reasoner.opened_trace(atom, [opened.atom])
            sources = _contributions(premise)
            has_sum = len(sources) > 1 and adds_up_to(sources, premise.belief)
            end = ":" if has_sum else "."
            yield Line(0, f"Without {opened.atom}, {atom} is {premise.belief}{end}")
            yield from (Line(1, text) for text in dempster_lines(sources) if has_sum)
        c, d = support.strength.evidence
        shares = ("for", c, support.c), ("against", d, support.d)
        sums = [
            f"{figure(support.fires)} × {figure(share)} = {figure(given)} {side}"
            for side, share, given in shares
            if given and isclose(support.fires * share, given)
        ]
        if sums:
            yield Line(0, f"So {short_name(support.statement)} gives {listed(sums)}.")


def _joint_rule(atom: Atom, one: Support, other: Support) -> Rule | None:
    """Return an untried rule for the cases that both rules cover, unless that adds nothing."""
    first, second = one.statement, other.statement
    if not (isinstance(first, Rule) and isinstance(second, Rule)) or first == second:
        return None
    if not first.conclusions or not second.conclusions:
        return None
    second = _standardised_apart(first, second)
    for position, value in enumerate(atom.args):
        ours, theirs = (rule.conclusions[0].atom.args[position] for rule in (first, second))
        if ours != theirs:
            merged = ours if isinstance(ours, Variable) and isinstance(theirs, Variable) else value
            same = {term: merged for term in (ours, theirs) if isinstance(term, Variable)}
            first, second = substitute_rule(first, same), substitute_rule(second, same)
    premises = tuple(dict.fromkeys(first.premises + second.premises))
    if len(premises) == max(len(first.premises), len(second.premises)):
        return None
    exceptions = tuple(dict.fromkeys(first.exceptions + second.exceptions))
    if any(set(each) <= set(premises) for each in exceptions):
        return None  # the two never apply together
    return Rule(premises, first.conclusions, exceptions, UNTRIED)


def _all_variables(rule: Rule) -> list[Variable]:
    own = (variable for part in rule.conditions() for variable in part.variables())
    return list(dict.fromkeys([*rule.variables(), *own]))


def _standardised_apart(first: Rule, second: Rule) -> Rule:
    ours, theirs = _all_variables(first), _all_variables(second)
    taken = {*ours, *theirs}
    renamed: dict[Variable, Term] = {}
    for variable in theirs:
        if variable in ours:
            fresh = (Variable(f"{variable.name}{number}") for number in count(2))
            renamed[variable] = name = next(each for each in fresh if each not in taken)
            taken.add(name)
    return substitute_rule(second, renamed)
