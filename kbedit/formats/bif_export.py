"""Writing a network as BIF, in bnlearn's dialect, whose rows are labelled."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from kbedit.bayes.errors import ModelError
from kbedit.bayes.network import BayesianNetwork
from kbedit.formats.bif_names import bif_words, original_comments


def network_to_bif(network: BayesianNetwork) -> str:
    """Raises ModelError if there is no network."""
    if not network.variables:
        raise ModelError("there is no probability model to export")
    words = dict(zip(network.variables, bif_words(list(network.variables), False), strict=True))
    labels = {}
    lines = ["network unknown {", "}"]
    for name, values in network.variables.items():
        # pyAgrum refuses a variable with one value, so that gets a second, of probability zero.
        labels[name] = bif_words(values if len(values) > 1 else (*values, "never"), True)
        padded = (*values, None)[: len(labels[name])]
        comments = original_comments("name", [words[name]], [name])
        comments += original_comments("value", labels[name], padded)
        lines += [
            f"variable {words[name]} {{",
            *(f"  {comment}" for comment in comments),
            f"  type discrete [ {len(labels[name])} ] {{ {', '.join(labels[name])} }};",
            "}",
        ]
    for name in network.variables:
        lines += _probability_block(network, name, words, labels)
    return "\n".join(lines) + "\n"


def _probability_block(
    network: BayesianNetwork, name: str, words: dict[str, str], labels: dict[str, list[str]]
) -> Iterator[str]:
    """BIF has no joint tables: by the chain rule, each variable depends on those before it."""
    scope, array = network.block_of[name].factor
    parents = scope[: scope.index(name)]
    array = array.reshape(*array.shape[: len(parents) + 1], -1).sum(axis=-1)
    # A condition of probability zero can be given any distribution.
    array = np.where(array.any(axis=-1, keepdims=True), array, 1.0)
    array /= array.sum(axis=-1, keepdims=True)
    *extra_rows, extra_column = [(0, int(size == 1)) for size in array.shape]
    array = np.pad(array, [*extra_rows, (0, 0)], mode="edge")
    rows = np.pad(array.reshape(-1, array.shape[-1]), [(0, 0), extra_column])
    condition = f" | {', '.join(words[parent] for parent in parents)}" if parents else ""
    yield f"probability ( {words[name]}{condition} ) {{"
    combinations = product(*(labels[parent] for parent in parents))
    for given, numbers in zip(combinations, rows.tolist(), strict=True):
        opening = f"({', '.join(given)})" if parents else "table"
        yield f"  {opening} {', '.join(repr(float(f'{number:.14g}')) for number in numbers)};"
    yield "}"
