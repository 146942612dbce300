"""Tells which observations moved a variable of the probability model, and from where."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kbedit.explain.wording import figure, listed
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress

if TYPE_CHECKING:
    from kbedit.bayes.model import Model

_MOST_LEFT_OUT = 8  # each takes another run of the model


def observation_lines(model: Model, atom: Atom, now: float, progress: Progress) -> Iterator[str]:
    # Imported late: a base without a model should not wait for numpy and networkx.
    from kbedit.bayes.errors import ModelTooWide
    from kbedit.bayes.posterior import Posterior

    seen, formulas = [each.literal for each in model.observations], model.observed()
    place = model.locate(atom)
    if own := [each for each in seen if place and model.network.locate(each.atom)[0] == place[0]]:
        yield f"Observed: {listed(own)}."
        if now in (0, 1):
            return
    if not seen:
        yield "Nothing has been observed, so this comes from its tables alone."
        return
    try:
        prior = Posterior(model.network, (), progress).probability(atom)
        yield f"Before any observation its chance is {figure(prior)}."
        yield f"Given {listed(seen)}, it is {figure(now)}."
        for index, literal in enumerate(seen if 1 < len(seen) <= _MOST_LEFT_OUT else ()):
            progress("Weighing the observations", index, len(seen))
            others = formulas[:index] + formulas[index + 1 :]
            without = Posterior(model.network, others, progress).probability(atom)
            if figure(without) != figure(now):
                yield f"Had {literal} not been observed, it would be {figure(without)}."
    except ModelTooWide:
        yield f"It is given {listed(seen)}; with less observed, the model is too wide to solve."
