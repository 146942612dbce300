"""The probability model of a knowledge base: its network, given its observations."""

import copy
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.checking import check_network
from kbedit.bayes.clashes import is_impossible, smallest_clash
from kbedit.bayes.errors import ImpossibleCondition, ModelTooWide, QueryError
from kbedit.bayes.factors import Array
from kbedit.bayes.formulas import as_formula, conjuncts, whole_variable
from kbedit.bayes.network import variable_of
from kbedit.bayes.posterior import Posterior
from kbedit.bayes.values import Values
from kbedit.belief.ranges import without_dust
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.model_statements import Formula, Observation, Query, is_boolean
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Constant
from kbedit.progress import Progress, quietly

Answer = float | dict[Constant, float]

# After this many separate impossible groups of observations, the rest are not sorted out.
_GROUPS_NAMED = 10


class Model:
    """Never raises on bad statements: it reports them in `problems` and answers without them.

    `variables` are those that `marginal` and `sample` cover, so none if the model is too wide.
    `observations` are the ones in force.
    """

    def __init__(self, statements: Iterable[object], progress: Progress = quietly) -> None:
        statements = list(statements)
        self.network, self.problems = check_network(statements)
        self.declared = self.network.declared
        self.variables: dict[str, Values] = self.network.variables
        stated = {found for found in statements if isinstance(found, Observation)}
        self.observations = [found for found in sorted(stated, key=str) if self._usable(found)]
        self._posterior = Posterior(self.network, self.observed(), progress)
        try:
            if self._posterior.whole_tree().log_total == -math.inf:
                self._drop_impossible_observations(progress)
        except ModelTooWide as error:
            widest = max(self.network.blocks, key=lambda block: block.factor.array.size)
            self.problems.append(Problem(widest.table, "error", str(error)))
            self.variables = {}
        self._posterior.progress = quietly  # a model is cached, and outlives the job that made it

    def prepare_marginals(self, progress: Progress) -> None:
        """The work that `marginal` would do for each variable, with a chance to cancel it."""
        for name in self.variables:
            self._posterior.marginal(name, progress)

    def observed(self) -> list[Formula]:
        return [as_formula(observation.literal) for observation in self.observations]

    def locate(self, atom: Atom) -> tuple[str, int] | None:
        """`BayesianNetwork.locate`, or None for an atom that is not about a declared variable."""
        if (atom.args and atom.predicate != HAS_VALUE) or variable_of(atom) not in self.declared:
            return None
        return self.network.locate(atom)

    def atoms(self, name: str) -> list[Atom]:
        """`wind` alone for a true-or-false variable; `sky = rain` and so on for any other."""
        values = self.network.values_of(name)
        if is_boolean(values):
            return [Atom(name)]
        return [Atom(HAS_VALUE, (name, value)) for value in values]

    def marginal(self, name: str, progress: Progress = quietly) -> dict[Constant, float]:
        """Rounded, or every edit would seem to move the variables that it has no bearing on."""
        values = self.network.values_of(name)
        chances = map(without_dust, self._posterior.marginal(name, progress).tolist())
        return dict(zip(values, chances, strict=True))

    def joint(self, names: Sequence[str], progress: Progress = quietly) -> Array:
        """The posterior of distinct variables, an axis each, in order."""
        posterior = copy.copy(self._posterior)
        posterior.progress = progress
        return posterior.joint(names)

    def sample(self, count: int) -> dict[str, NDArray[np.intp]]:
        """Value indices drawn from the posterior: the same ones on every call."""
        return self._posterior.sample(count)

    def answer(self, query: Query, progress: Progress = quietly) -> Answer:
        """Raises ModelError."""
        name = whole_variable(self.network, query)
        given = [] if query.given is None else [query.given]
        posterior = Posterior(self.network, [*self.observed(), *given], progress)
        try:
            if name is None:
                return posterior.probability(query.target)
            weights = posterior.joint([name]).tolist()
        except ImpossibleCondition:
            raise self.impossible_condition(query, progress) from None
        return dict(zip(self.network.variables[name], weights, strict=True))

    def impossible_condition(
        self, query: Query, progress: Progress = quietly
    ) -> ImpossibleCondition:
        """The error that names the parts of a condition, and the observations, that clash."""
        asked = list(conjuncts([] if query.given is None else [query.given]))
        parts = asked + self.observed()
        if not is_impossible(self.network, parts, progress):
            return ImpossibleCondition("or too near it for enumeration: use the junction tree")
        clash = smallest_clash(self.network, parts, progress)
        names = ", ".join(str(part) if part in asked else f"{part} (observed)" for part in clash)
        if len(clash) == 1:
            return ImpossibleCondition(f"because this never holds: {names}")
        return ImpossibleCondition(f"because these never hold together: {names}")

    def _usable(self, observation: Observation) -> bool:
        try:
            self.network.locate(observation.literal.atom)
        except QueryError as error:
            self.problems.append(Problem(observation, "error", str(error)))
            return False
        return True

    def _drop_impossible_observations(self, progress: Progress) -> None:
        groups = 0
        while is_impossible(self.network, self.observed(), progress):
            groups += 1
            group = self.observations
            if groups <= _GROUPS_NAMED:
                clash = smallest_clash(self.network, self.observed(), progress)
                group = [found for found in group if as_formula(found.literal) in clash]
            self.problems.append(_impossibility(group))
            self.observations = [found for found in self.observations if found not in group]
        self._posterior = Posterior(self.network, self.observed(), progress)
        self._posterior.whole_tree()


def _impossibility(group: list[Observation]) -> Problem:
    names = ", ".join(str(observation.literal) for observation in group)
    cause = (
        f"the observation {names} has probability zero"
        if len(group) == 1
        else f"these observations have probability zero together: {names}"
    )
    return Problem(group[-1], "error", cause, (Fix("Remove this observation", ""),))
