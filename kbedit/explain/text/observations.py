"""Tells which observations moved a variable of the probability model, and from where."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from kbedit.explain.wording import figure, listed
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.progress import Progress

if TYPE_CHECKING:
    from kbedit.bayes.model import Model

_MOST_LEFT_OUT = 8  # each takes another run of the model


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
    for literal, chance in without if len(seen) > 1 else ():
        if figure(chance) != figure(now):
            yield f"Had {literal} not been observed, it would be {figure(chance)}."
