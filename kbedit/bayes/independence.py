"""Whether variables are independent, and how many numbers that saves.

Independence is a property of the tables, so `observe` lines play no part in it.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import networkx as nx
import numpy as np

from kbedit.bayes.errors import QueryError
from kbedit.bayes.network import BayesianNetwork
from kbedit.bayes.posterior import Posterior
from kbedit.bayes.values import literal_for
from kbedit.belief.ranges import show_probability
from kbedit.language.syntax.terms import show_term
from kbedit.progress import Progress, quietly

_RELATIVE_TOLERANCE = 1e-9


class Saving(NamedTuple):
    """Counts of free numbers: a distribution over n values has n - 1."""

    needed: int
    full: int

    def __str__(self) -> str:
        numbers = "1 number stands" if self.needed == 1 else f"{self.needed:,} numbers stand"
        saved = _show_count(self.full - self.needed)
        return f"{numbers} for a joint table of {_show_count(self.full)}, saving {saved}"


class Independence(NamedTuple):
    claim: str  # such as "a and b are independent given c"
    independent: bool
    d_separated: bool
    reason: str
    saving: Saving | None  # over just the variables asked about

    def __str__(self) -> str:
        saving = f"\nOver these variables, {self.saving}." if self.saving else ""
        return f"{self.claim}.\n{self.reason}.{saving}"


def model_saving(network: BayesianNetwork) -> Saving:
    needed = sum(
        network.size(table.parents) * (network.size(table.variables) - 1)
        for table, _ in network.blocks
    )
    return Saving(needed, network.size(network.variables) - 1)


def check_independence(
    network: BayesianNetwork,
    first: Sequence[str],
    second: Sequence[str],
    given: Sequence[str] = (),
    progress: Progress = quietly,
) -> Independence:
    """By d-separation if that settles it, and otherwise from the joint table's numbers."""
    for name, count in Counter([*first, *second, *given]).items():
        network.values_of(name)
        if count > 1:
            raise QueryError(f"{show_term(name)} is named twice; each variable can have one role")
    separated = nx.is_d_separator(network.graph, set(first), set(second), set(given))
    if separated:
        independent, reason = True, "They are d-separated: every path between them is blocked"
    elif example := _counterexample(network, first, second, given, progress):
        independent, reason = False, example
    else:
        independent = True
        reason = "They are not d-separated, but each cell of their joint table is the product"
        reason += " of its marginals"
    condition = f" given {_listed(given)}" if given else ""
    verdict = "independent" if independent else "not independent"
    claim = f"{_listed(first)} and {_listed(second)} are {verdict}{condition}"
    a, b, c = map(network.size, (first, second, given))
    saving = Saving(c - 1 + c * (a - 1 + b - 1), a * b * c - 1) if independent else None
    return Independence(claim, independent, separated, reason, saving)


def _counterexample(
    network: BayesianNetwork,
    first: Sequence[str],
    second: Sequence[str],
    given: Sequence[str],
    progress: Progress,
) -> str | None:
    """The cell that is furthest from the product of its marginals, if any differs."""
    groups = (given, first, second)
    joint = Posterior(network, (), progress).joint([name for group in groups for name in group])
    joint = joint.reshape([network.size(group) for group in groups])
    totals = joint.sum(axis=(1, 2), keepdims=True)
    joint = joint / np.where(totals > 0, totals, 1)
    left, right = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
    gaps = np.abs(joint - left * right)
    gaps[gaps <= _RELATIVE_TOLERANCE * joint] = 0
    if not gaps.any():
        return None
    c, a, b = map(int, np.unravel_index((gaps / gaps.max()).round(6).argmax(), gaps.shape))
    condition, one, other = (_cell(network, *pair) for pair in zip(groups, (c, a, b), strict=True))
    bar = f" | {condition}" if given else ""
    places = 4 if gaps[c, a, b] > 1e-3 else 12
    both, product = (
        show_probability(float(value), places)
        for value in (joint[c, a, b], left[c, a, 0] * right[c, 0, b])
    )
    return f"P({one} & {other}{bar}) = {both}, but P({one}{bar}) × P({other}{bar}) = {product}"


def _cell(network: BayesianNetwork, names: Sequence[str], index: int) -> str:
    literals = []
    for name in reversed(names):
        values = network.variables[name]
        index, position = divmod(index, len(values))
        literals.append(str(literal_for(name, values, values[position])))
    return " & ".join(reversed(literals))


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(show_term, names))
    return f"({shown})" if len(names) > 1 else shown


def _show_count(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"{Decimal(count):.2g}".replace("e+", " × 10^")
