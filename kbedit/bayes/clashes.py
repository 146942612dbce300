"""Which parts of an impossible condition, or which observations, rule each other out."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from kbedit.bayes.network import BayesianNetwork
from kbedit.bayes.posterior import Posterior
from kbedit.language.syntax.model_statements import Formula
from kbedit.progress import Progress, quietly


def is_impossible(
    network: BayesianNetwork, formulas: Sequence[Formula], progress: Progress = quietly
) -> bool:
    return Posterior(network, formulas, progress).log_likelihood() == -math.inf


def smallest_clash(
    network: BayesianNetwork, formulas: list[Formula], progress: Progress = quietly
) -> list[Formula]:
    """Of formulas that are impossible together, a set that is possible without any one member."""
    clash: list[Formula] = []
    while not is_impossible(network, clash, progress):
        last = bisect_left(
            range(len(formulas)),
            True,
            key=lambda at: is_impossible(network, clash + formulas[: at + 1], progress),
        )
        clash.insert(0, formulas[last])
    return clash
