"""The probability model as the rules see it: one source, whose values are precise beliefs."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.language.syntax.statements import ModelStatement
from kbedit.language.syntax.terms import HAS_VALUE, Atom
from kbedit.progress import Progress, quietly
from kbedit.reasoning.program.compiled_rules import Claim
from kbedit.reasoning.program.kinds import ModelValue

if TYPE_CHECKING:
    from kbedit.bayes.model import Model


@lru_cache(maxsize=2)
def _kept_for(statements: tuple[ModelStatement, ...]) -> list[Model]:
    """A place for their model, so that the cache is not keyed by the callback too."""
    return []


def _solved(statements: tuple[ModelStatement, ...], progress: Progress) -> Model:
    from kbedit.bayes.model import Model  # loads numpy, which most bases never need

    kept = _kept_for(statements)
    if not kept:
        model = Model(statements, progress)
        model.prepare_marginals(progress)
        kept.append(model)
    return kept[0]


class ModelSource:
    def __init__(self, statements: Iterable[ModelStatement], progress: Progress = quietly) -> None:
        stated = tuple(statements)
        self.solved = _solved(stated, progress) if stated else None
        self.claims: list[Claim] = []
        if self.solved:
            for name in self.solved.variables:
                self._claim_values(self.solved, name)

    def owns(self, atom: Atom) -> bool:
        """Whether the atom is about a variable of the model, which no rule may conclude."""
        if self.solved is None:
            return False
        return atom.predicate == HAS_VALUE or (
            not atom.args and atom.predicate in self.solved.declared
        )

    def _claim_values(self, model: Model, name: str) -> None:
        chances = list(model.marginal(name).values())
        spellings = [Atom(HAS_VALUE, (name, value)) for value in model.variables[name]]
        listed = model.atoms(name)
        # An imported Boolean has values such as TRUE, so rules may name it either way.
        for atom in dict.fromkeys(
            [*listed, *(a for a in spellings if a.args[1] not in ("true", "false"))]
        ):
            place = model.locate(atom)
            assert place is not None
            possible = [index for index, chance in enumerate(chances) if chance]
            chance = 1.0 if possible == [place[1]] else min(chances[place[1]], ALMOST_CERTAIN)
            self.claims.append((atom, ModelValue(place, chance).directed))
