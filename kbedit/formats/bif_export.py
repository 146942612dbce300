"""Writing a network as BIF, in bnlearn's dialect, whose rows are labelled."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from kbedit.bayes.errors import ModelError
from kbedit.bayes.network import BayesianNetwork, Block
from kbedit.formats.refusal import quoted
from kbedit.language.syntax.terms import Constant

_BARE_WORD = re.compile(r"[\w.+<>=-]+(?:/[\w.+<>=-]+)*")


def network_to_bif(network: BayesianNetwork) -> str:
    """Raises ModelError if there is no network, or if BIF cannot spell one of its names."""
    if not network.variables:
        raise ModelError("there is no probability model to export")
    lines = ["network unknown {", "}"]
    for name, values in network.variables.items():
        if len(set(map(str, values))) < len(values):
            raise ModelError(
                f"BIF cannot tell a number from a name in the values of {quoted(name)}"
            )
        listed = ", ".join(map(_word, values))
        lines += [
            f"variable {_word(name)} {{",
            f"  type discrete [ {len(values)} ] {{ {listed} }};",
            "}",
        ]
    for name in network.variables:
        lines += _probability_block(network, network.block_of[name], name)
    return "\n".join(lines) + "\n"


def _probability_block(network: BayesianNetwork, block: Block, name: str) -> Iterator[str]:
    """BIF has no joint tables: by the chain rule, each variable depends on those before it."""
    scope, array = block.factor
    parents = scope[: scope.index(name)]
    width = len(network.variables[name])
    rows = array.reshape(network.size(parents), width, -1).sum(axis=2)
    # A condition of probability zero can be given any distribution.
    rows = np.where(rows.any(axis=1, keepdims=True), rows, 1.0)
    rows /= rows.sum(axis=1, keepdims=True)
    condition = f" | {', '.join(map(_word, parents))}" if parents else ""
    yield f"probability ( {_word(name)}{condition} ) {{"
    combinations = product(*(map(_word, network.variables[parent]) for parent in parents))
    for labels, numbers in zip(combinations, rows.tolist(), strict=True):
        opening = f"({', '.join(labels)})" if parents else "table"
        yield f"  {opening} {', '.join(repr(float(f'{number:.14g}')) for number in numbers)};"
    yield "}"


def _word(name: Constant) -> str:
    text = str(name)
    if re.search(r'["\r\n]', text):
        raise ModelError(f"BIF cannot spell {quoted(text)}, which holds a quote or a line break")
    return text if _BARE_WORD.fullmatch(text) else f'"{text}"'
