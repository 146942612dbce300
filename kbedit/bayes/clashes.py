"""Which parts of an impossible condition, or which observations, rule each other out."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from kbedit.bayes.network import BayesianNetwork
from kbedit.bayes.posterior import Posterior
from kbedit.language.syntax.model_statements import Formula


def is_impossible(network: BayesianNetwork, formulas: Sequence[Formula]) -> bool:
    return Posterior(network, formulas).log_likelihood() == -math.inf


def smallest_clash(network: BayesianNetwork, formulas: list[Formula]) -> list[Formula]:
    """Of formulas that are impossible together, a set that is possible without any one member."""
    clash: list[Formula] = []
    while not is_impossible(network, clash):
        last = bisect_left(
            range(len(formulas)),
            True,
            key=lambda at: is_impossible(network, clash + formulas[: at + 1]),
        )
        clash.insert(0, formulas[last])
    return clash
