"""Tells how one fact, rule instance or probability model comes to its contribution."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isclose, prod, sqrt
from typing import TYPE_CHECKING, NamedTuple

from kbedit.belief.trials import effective_gullibility, is_moderate, trials_from_range
from kbedit.explain.analysis.instances import defeaters_of
from kbedit.explain.text.derivations import adopted_lines
from kbedit.explain.text.otherwise import awaiting_lines, is_otherwise
from kbedit.explain.text.premises import compound_lines, computed_lines
from kbedit.explain.wording import CAUSES, Line, figure, listed, short_name
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.progress import Progress
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import CompoundReading, Reading, Support

_SHOWN = 6  # exceptions or overriding rules of one instance
if TYPE_CHECKING:
    from kbedit.bayes.model import Model

_MOST_LEFT_OUT = 8  # each takes another run of the model


def range_origin(reasoner: Reasoner, statement: Fact | Rule, support: Support) -> Iterator[str]:
    """Tell where a range comes from, if that is not simply what is written."""
    standing, settings = reasoner.standing(statement), reasoner.settings
    stated, (successes, trials) = statement.strength.stated, standing.counts
    if standing.kind == "derived":
        yield from adopted_lines(reasoner, statement)
    if standing.kind == "counted" and not trials:
        yield f"It has no trials yet, so its range is {standing.range}."
    if standing.kind in ("derived", "certain") or not trials:
        return
    if stated == standing.range:
        yield f"Its trials, {standing.counts}, leave the stated range as it is."
        return
    weight = effective_gullibility(settings.g, settings.method)
    at = f"g = {settings.g:g} ({settings.method})"
    if not (support.fires and is_moderate(settings.g, settings.method)):
        yield f"Its trials, {standing.counts}, make its range {standing.range} at {at}."
        return
    s, t = trials_from_range(stated, settings.g, settings.method) if stated else (0.0, 0.0)
    worth = f"Its stated range is worth {s:.5g} of {t:.5g}; that and its" if stated else "Its"
    yield f"{worth} trials, {standing.counts}, give {standing.range} at {at}:"
    s, t = s + successes, t + trials
    root = sqrt(1 + 4 * weight * s * max(t - s, 0) / t)
    yield (
        f"(1 + 2ws ± √(1 + 4ws(t − s)/t)) / (2 + 2wt) is ({1 + 2 * weight * s:.5g} ± {root:.5g})"
        f" / {2 + 2 * weight * t:.5g}, with s = {s:.8g}, t = {t:.8g}"
        f" and w = {'g' if settings.method == 'chebyshev' else '1/z²'} = {weight:.4g}."
    )


def contribution_lines(
    reasoner: Reasoner, support: Support, is_reference: bool = False
) -> Iterator[Line]:
    if support.is_denial:
        text = f"It is read backwards: it is certain, and yet {support.premises[0].literal}."
        yield Line(0, f"{text} So the one premise that is in doubt must fail.")
    # A step that was skipped never had its premises looked into.
    if is_otherwise(support) and not support.cut:
        yield from awaiting_lines(support)
    elif support.applies or not support.cut:
        for told in _applying(reasoner, support):
            yield told if isinstance(told, Line) else Line(0, told)
    if is_reference and not support.fires:
        yield Line(0, "It is the reference, against which the more specific rates are weighed.")
        return
    yield from _defeating(support)
    if support.cut:
        yield Line(0, _cut(support, reasoner.settings), "warning")
    elif support.fires > 0:
        yield Line(0, _giving(support))


def _readings(read: Sequence[Reading]) -> str:
    return listed([f"{literal} (chance {figure(chance)})" for literal, chance in read])


def _lacks(reasoner: Reasoner, lacking: list[Literal]) -> str:
    def may_be_cut(literal: Literal) -> bool:
        belief = reasoner.belief(literal.atom)
        return belief.status == "cutoff" or chance(literal.form, belief) > 0

    if reasoner.settings.c1 and any(map(may_be_cut, lacking)):
        return f"Once c1 has cut the weak steps, it lacks {listed(lacking)}"
    return f"It lacks {listed(lacking)}"


def _applying(reasoner: Reasoner, support: Support) -> Iterator[str | Line]:
    factors = [(figure(chance), chance) for _, chance in support.premises if chance < 1]
    unmet = [each for each in support.compounds if not each.chance]
    for compound in unmet:
        yield from compound_lines(compound)
    if lacking := [literal for literal, chance in support.premises if not chance]:
        yield f"{_lacks(reasoner, lacking)}, so it does not apply."
        return
    if unmet:
        yield "So it does not apply."
        return
    if factors:
        yield f"It needs {_readings(support.premises)}."
    elif support.premises:
        are = "is" if len(support.premises) == 1 else "are"
        yield f"It needs {listed([p.literal for p in support.premises])}, which {are} certain."
    for compound in support.compounds:
        yield from compound_lines(compound)
    factors += [(figure(each.chance), each.chance) for each in support.compounds if each.chance < 1]
    yield from computed_lines(support)
    mixed = [each for each in support.compound_exceptions if all(part.chance for part in each)]
    for parts in mixed[:_SHOWN]:
        yield from _compound_exception(parts)
    exceptions = [each for each in support.exceptions if all(chance for _, chance in each)]
    for exception in exceptions[:_SHOWN]:
        verb = "is" if all(chance >= 1 for _, chance in exception) else "may be"
        yield f"It {verb} blocked by the exception {_readings(exception)}."
    blocks = [prod(part.chance for part in each) for each in mixed]
    blocks += [prod(chance for _, chance in exception) for exception in exceptions]
    factors += [(f"(1 − {figure(chance)})", 1 - chance) for chance in blocks[:_SHOWN]]
    if others := blocks[_SHOWN:]:
        free = prod(1 - chance for chance in others)
        yield f"The chance that none of {len(others):,} more exceptions holds is {figure(free)}."
        factors.append((figure(free), free))
    product = prod(value for _, value in factors)
    if lacking := [literal for literal, chance in support.alternatives if not chance]:
        yield f"{_lacks(reasoner, lacking)}, so it cannot support this alternative."
    elif support.alternatives:
        yield f"To support this alternative it also needs {_readings(support.alternatives)}."
    if not support.applies and support.alternatives:
        return
    multiplies = figure(product) == figure(support.applies)
    if not multiplies and not support.alternatives:
        yield (
            f"These are not independent, so it applies with chance {figure(support.applies)},"
            f" where multiplying would give {figure(product)}."
        )
    elif not support.applies:
        yield "So it does not apply."
    elif (len(factors) > 1 or blocks) and multiplies:
        working = " × ".join(text for text, _ in factors)
        yield f"So it applies with chance {working} = {figure(support.applies)}."


def _compound_exception(parts: Sequence[Reading | CompoundReading]) -> Iterator[str | Line]:
    verb = "is" if all(part.chance >= 1 for part in parts) else "may be"
    opening = f"It {verb} blocked by an exception that needs"
    for part in parts:
        if isinstance(part, Reading):
            yield f"{opening} {_readings([part])}."
        else:
            yield from compound_lines(part, opening)
        opening = "That also needs"


def _defeating(support: Support) -> Iterator[Line]:
    if not (defeaters := defeaters_of(support)):
        return
    for rule, cause, share in defeaters[:_SHOWN]:
        when = "" if share >= 1 else f" with chance {figure(share)}"
        text = f"It is overridden{when} by {short_name(rule)}: {CAUSES[cause]}."
        yield Line(0, text, "warning", rule)
    if len(defeaters) > _SHOWN:
        yield Line(0, f"{len(defeaters) - _SHOWN:,} more rules override it too.", "warning")
    expected = support.applies * prod(1 - defeater.chance for defeater in defeaters)
    if not support.fires:
        yield Line(0, "So it gives nothing.")
    elif _same(expected, support.fires) and len(defeaters) <= _SHOWN:
        factors = [figure(support.applies), *(f"(1 − {figure(s.chance)})" for s in defeaters)]
        yield Line(0, f"So it counts with chance {' × '.join(factors)} = {figure(expected)}.")
    else:
        yield Line(0, f"It applies and is not overridden with chance {figure(support.fires)}.")


def _giving(support: Support) -> str:
    share_for, share_against = support.strength.evidence
    if support.pooled:
        return "It is a rate, so it counts through the pool of rates."
    if support.rival and support.d:
        return f"Its evidence for {support.rival}, {figure(support.d)}, counts against this value."
    if support.rival:
        return f"It only bears on {support.rival}."
    sides = []
    others = [chance for _, chance in support.alternatives]
    for side, share, given, needs in (
        ("for", share_for, support.c, others),
        ("against", share_against, support.d, []),
    ):
        factors = [value for value in (support.fires, *needs) if value < 1] + [share]
        shows_working = len(factors) > 1 and _same(prod(factors), given)
        working = " × ".join(map(figure, factors)) + " = " if shows_working else ""
        if given > 0:
            sides.append(f"{side}: {working}{figure(given)}")
    return f"Evidence {'; '.join(sides)}." if sides else "It gives no evidence either way."


def _cut(support: Support, settings: Settings) -> str:
    if support.cut == "c2":
        return f"Skipped: the answer had already passed c2 = {settings.c2:g}."
    if support.c or support.d:
        return (
            f"A change in it under c1 = {settings.c1:g} is held back, so it still gives"
            f" {figure(support.c)} for and {figure(support.d)} against."
        )
    return f"Left out: it weighs less than c1 = {settings.c1:g}."


def _same(a: float, b: float) -> bool:
    return isclose(a, b, rel_tol=1e-7, abs_tol=1e-12)


class Shifts(NamedTuple):
    own: list[Literal]  # the observations of the atom's own variable
    prior: float | None  # None if, with less observed, the model is too wide to solve
    without: list[tuple[Literal, float]]  # its chance had each observation not been made


def shifts(model: Model, atom: Atom, progress: Progress) -> Shifts:
    # Imported late: a base without a model should not wait for numpy and networkx.
    from kbedit.bayes.errors import ModelTooWide
    from kbedit.bayes.posterior import Posterior

    seen, formulas = [each.literal for each in model.observations], model.observed()
    place = model.locate(atom)
    own = [each for each in seen if place and model.network.locate(each.atom)[0] == place[0]]
    try:
        prior = Posterior(model.network, (), progress).probability(atom)
        without = []
        for index, literal in enumerate(seen if len(seen) <= _MOST_LEFT_OUT else ()):
            progress("Weighing the observations", index, len(seen))
            others = formulas[:index] + formulas[index + 1 :]
            without.append((literal, Posterior(model.network, others, progress).probability(atom)))
    except ModelTooWide:
        return Shifts(own, None, [])
    return Shifts(own, prior, without)


def observation_lines(model: Model, atom: Atom, now: float, progress: Progress) -> Iterator[str]:
    seen = [each.literal for each in model.observations]
    if not seen:
        yield "Nothing has been observed, so this comes from its tables alone."
        return
    own, prior, without = shifts(model, atom, progress)
    if own:
        yield f"Observed: {listed(own)}."
        if now in (0, 1):
            return
    if prior is None:
        yield f"It is given {listed(seen)}; with less observed, the model is too wide to solve."
        return
    yield f"Before any observation its chance is {figure(prior)}."
    yield f"Given {listed(seen)}, it is {figure(now)}."
    for literal, otherwise in without if len(seen) > 1 else ():
        if figure(otherwise) != figure(now):
            yield f"Had {literal} not been observed, it would be {figure(otherwise)}."
