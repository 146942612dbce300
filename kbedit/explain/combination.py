"""Tells how the contributions to an atom combine into its belief."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from math import prod

from kbedit.belief.ranges import Belief
from kbedit.explain.joint_rule import joint_rule
from kbedit.explain.wording import Line, counted, figure, listed, short_name
from kbedit.language.terms import Form
from kbedit.reasoning.accounts import Account, Case

Masses = tuple[float, float]  # for and against

_FACTORS_SHOWN = 6
_NEARLY_TOTAL = 0.95  # past this conflict, dividing by a rounded 1 − K goes visibly wrong
_WIDE_COVER = 0.15
_VALUES = {Form.TRUE: "true", Form.FALSE: "false", Form.UNKNOWN: "unknown"}


def combination_lines(account: Account) -> Iterator[Line]:
    if account.belief.status == "contradiction":
        yield from _contradiction(account)
        return
    yield from _cover(account)
    if account.loop:
        yield from (Line(0, text) for text in _loop(account))
    elif account.method != "independent":
        yield from _by_cases(account)
    elif len(account.supports) > 1:
        yield from (Line(0, text) for text in _dempster(_sources(account)))
    if account.belief.status == "estimate":
        yield Line(
            0,
            "Too much evidence is shared to work this out exactly. It is estimated from samples,"
            f" with a standard error of {account.belief.error:.2g}.",
            "warning",
        )


def _contradiction(account: Account) -> Iterator[Line]:
    for side, masses in (
        ("For", [support.c for support in account.supports]),
        ("Against", [support.d for support in account.supports]),
    ):
        speakers = [(m, s.statement) for m, s in zip(masses, account.supports, strict=True) if m]
        sure = [statement for mass, statement in speakers if mass >= 1]
        names = dict.fromkeys(map(short_name, sure or [statement for _, statement in speakers]))
        yield Line(0, f"{side} it: {listed(list(names))}.", "warning")
    yield Line(0, "The conflict is total, so whatever depends on it takes it as unknown.")


def _cover(account: Account) -> Iterator[Line]:
    covered = [s for s in account.supports if s.covered and s.heard > 0 and not s.cut]
    if not covered:
        return
    reason = "Counted rates in overlapping classes are not independent witnesses"
    if account.cover is None:
        yield Line(0, f"{reason}: those heard speak as one, with the range that covers them.")
    else:
        low, high = account.cover
        yield Line(0, f"{reason}, so these {len(covered):,} speak as one.")
        gives = f"{figure(low)} for and 1 − {figure(high)} = {figure(1 - high)} against"
        yield Line(0, f"The range that covers them is {account.cover}, which gives {gives}.")
    lowest = min(covered, key=lambda support: support.strength.low)
    highest = max(covered, key=lambda support: support.strength.high)
    width = highest.strength.high - lowest.strength.low
    is_wide = width >= _WIDE_COVER and width > max(s.strength.width for s in covered) + 1e-9
    if is_wide and (rule := joint_rule(account.atom, lowest, highest)):
        yield Line(0, "That cover is wide. A rule for both conditions would be more specific:")
        yield Line(1, str(rule), "offer", rule)


def _sources(account: Account) -> list[Masses]:
    alone = [(s.c, s.d) for s in account.supports if not (s.covered and account.cover)]
    cover = [(account.cover.low, 1 - account.cover.high)] if account.cover else []
    return [(c, d) for c, d in cover + alone if c or d]


def _dempster(sources: list[Masses]) -> Iterator[str]:
    if not sources:
        return
    if len(sources) == 1:
        low, against = sources[0]
        high = f"1 − {figure(against)} = {figure(1 - against)}" if against else "1"
        yield f"Nothing else speaks, so low is {figure(low)} and high is {high}."
        return
    opening = f"{counted(len(sources), 'independent source')} combine by Dempster's rule"
    no_for, no_for_text = _product([(1 - c, f"(1 − {figure(c)})") for c, _ in sources if c])
    no_against, no_against_text = _product([(1 - d, f"(1 − {figure(d)})") for _, d in sources if d])
    if not any(d for _, d in sources):
        yield f"{opening}, with nothing against:"
        yield f"low is 1 − {no_for_text} = {figure(1 - no_for)}, and high is 1."
        return
    if not any(c for c, _ in sources):
        yield f"{opening}, with nothing for:"
        yield f"low is 0, and high is {no_against_text} = {figure(no_against)}."
        return
    yield f"{opening}:"
    (c1, d1), (c2, d2) = sources[:2]
    if len(sources) == 2 and (conflict := c1 * d2 + d1 * c2) < _NEARLY_TOTAL:
        clashes = [f"{figure(a)} × {figure(b)}" for a, b in ((c1, d2), (d1, c2)) if a and b]
        rest, kept = f"/ (1 − {figure(conflict)})", 1 - Decimal(conflict)
        yield f"their conflict is {' + '.join(clashes)} = {figure(conflict)};"
        yield f"low is 1 − {no_for_text} {rest} = {figure(1 - no_for / kept)};"
        yield f"high is {no_against_text} {rest} = {figure(no_against / kept)}."
        return
    silences = [max(1 - c - d, 0.0) for c, d in sources]
    silent, silent_text = _product([(chance, figure(chance)) for chance in silences])
    kept = no_for + no_against - silent
    yield f"none speaks for it with chance {no_for_text} = {figure(no_for)};"
    yield f"none speaks against it with chance {no_against_text} = {figure(no_against)};"
    yield f"none speaks at all with chance {silent_text} = {figure(silent)};"
    if kept > 0:
        yield (
            f"so they agree with chance {figure(no_for)} + {figure(no_against)} − {figure(silent)}"
            f" = {figure(kept)}, and the rest is conflict;"
        )
        yield f"low is 1 − {figure(no_for)} / {figure(kept)} = {figure(1 - no_for / kept)};"
        yield f"high is {figure(no_against)} / {figure(kept)} = {figure(no_against / kept)}."


def _product(factors: list[tuple[float, str]]) -> tuple[Decimal, str]:
    """The product and its working, with like factors as a power and a long tail as one figure."""
    tally = Counter(factors).most_common()
    powers = [Decimal(value) ** count for (value, _), count in tally]
    texts = [text + (f"^{n}" if n > 1 else "") for (_, text), n in tally[:_FACTORS_SHOWN]]
    if rest := sum(count for _, count in tally[_FACTORS_SHOWN:]):
        texts.append(f"{figure(prod(powers[_FACTORS_SHOWN:]))} (from {rest:,} more)")
    return prod(powers, start=Decimal(1)), " × ".join(texts)


def _loop(account: Account) -> Iterator[str]:
    yield f"It lies on a loop: {listed(account.loop)}."
    yield "Nothing supports itself, so what only comes back round the loop does not count."
    members = set(account.loop)
    outside = [
        (support.c, support.d)
        for support in account.supports
        if (support.c or support.d) and not any(p.literal.atom in members for p in support.premises)
    ]
    if len(outside) == 1:
        alone = Belief(*outside[0])
        if str(alone) == str(account.belief):
            yield f"From outside the loop it gets {alone}, and the loop adds nothing."
        else:
            yield (
                f"From outside the loop it gets {alone}; evidence that enters the loop"
                f" elsewhere makes that {account.belief}."
            )


def _by_cases(account: Account) -> Iterator[Line]:
    cases = [case for case in account.cases if case.chance > 0]
    by_cases = any(case.given for case in cases)
    if account.shared:
        text = f"The evidence on {listed(account.shared)} is shared, and must count only once."
        yield Line(0, text + " Case by case:" * by_cases)
    elif account.method == "shared":
        yield Line(0, "These are not independent, so they are weighed together.")
    if not cases:
        return
    for case in cases:
        given = " and ".join(f"{each.atom} is {_VALUES[each.form]}" for each in case.given)
        when = f"If {given} (chance {figure(case.chance)})" if given else "Over all the cases"
        yield Line(1, f"{when}: {_heard(case)}.")
    low, low_text = _weighted([(case.chance, case.heard_for) for case in cases])
    against, against_text = _weighted([(case.chance, case.heard_against) for case in cases])
    conflict, conflict_text = _weighted([(case.chance, case.heard_both) for case in cases])
    if by_cases:
        totals = [f"for {low_text}", f"against {against_text}"]
        totals += [f"conflict {conflict_text}"] * (conflict > 0)
        yield Line(0, f"In all: {'; '.join(totals)}.")
    kept = 1 - conflict
    if kept > 0 and account.belief.status != "estimate":
        rest = f" / {figure(kept)}" if conflict else ""
        low_text = f"{figure(low)}{rest} = {figure(low / kept)}" if conflict else figure(low)
        high_text = f"1 − {figure(against)}{rest} = {figure(1 - against / kept)}" if against else 1
        so = f"Setting the conflict aside leaves {figure(kept)}, so" if conflict else "So"
        yield Line(0, f"{so} low is {low_text} and high is {high_text}.")


def _heard(case: Case) -> str:
    sides = {"for": case.heard_for, "against": case.heard_against, "conflict": case.heard_both}
    return ", ".join(f"{side} {figure(p)}" for side, p in sides.items() if p > 0) or "no evidence"


def _weighted(pairs: list[tuple[float, float]]) -> tuple[float, str]:
    total = sum(chance * heard for chance, heard in pairs)
    terms = [f"{figure(chance)} × {figure(heard)}" for chance, heard in pairs if heard > 0]
    return total, f"{' + '.join(terms)} = {figure(total)}" if terms else "0"
