"""Reading the Bayesian Interchange Format: from its probability blocks to tables."""

import re
from collections.abc import Sequence

from kbedit.formats.bif_names import heading_names, listed_names
from kbedit.formats.bif_syntax import Parser, Probability
from kbedit.formats.networks import Labels, NetworkBuilder
from kbedit.formats.refusal import Place, quoted
from kbedit.language.syntax.diagnostics import KBError

_NOISY = re.compile(r"\W*(?:function\W+(?:noisy\W*)?|noisy[\W_]*)([a-z]+)", re.IGNORECASE)


def bif_to_kb(text: str) -> str:
    builder = NetworkBuilder()
    for block in Parser(text, builder).probability_blocks():
        names = heading_names(block.child, builder.declared)
        if not names or (block.parents and len(names) > 1):
            raise block.place.refuse(
                "a probability block is for one variable, named before its parents"
            )
        child, *parents = names + heading_names(block.parents, builder.declared)
        builder.add_table(child, parents, _rows(child, parents, block, builder), block.place)
    return builder.text()


def _rows(
    child: str, parents: list[str], block: Probability, builder: NetworkBuilder
) -> dict[Labels, Sequence[float]]:
    wanted = dict.fromkeys(builder.row_labels(child, parents, block.place))
    width = len(builder.labels(child, block.place))
    rows: dict[Labels, Sequence[float]] = {}
    defaults: dict[Labels, Sequence[float]] = {}
    for opening, labels, numbers in block.entries:
        place = opening.place
        if opening.text.lower() == "table":
            new = builder.split_rows(child, parents, numbers, place, child_fastest=False)
        elif len(numbers) != width:
            raise place.refuse(
                f"a row of {quoted(child)} needs {width} numbers, but this has {len(numbers)}"
            )
        elif opening.text == "(":
            key = tuple(listed_names(labels, len(parents)))
            if key not in wanted:
                raise _no_such_row(key, child, parents, builder, place)
            new = {key: numbers}
        elif defaults:
            raise place.refuse(f"the table of {quoted(child)} has two default rows")
        else:
            defaults = dict.fromkeys(wanted, numbers)
            continue
        if not rows.keys().isdisjoint(new):
            raise place.refuse(f"this gives a row of {quoted(child)} for the second time")
        rows.update(new)
    noisy = next(filter(None, map(_NOISY.match, block.properties)), None)
    if noisy and len(rows) < len(wanted):
        raise block.place.refuse(
            f"{quoted(child)} is a noisy-{noisy[1].upper()} node, which leaves rows to be worked "
            "out; only full tables can be imported, so save it as one"
        )
    return defaults | rows


def _no_such_row(
    labels: Labels, child: str, parents: list[str], builder: NetworkBuilder, place: Place
) -> KBError:
    for parent, label in zip(parents, labels, strict=False):
        if label not in builder.labels(parent, place):
            return place.refuse(f"{quoted(parent)} has no value {quoted(label)}")
    return place.refuse(
        f"a row of {quoted(child)} needs {len(parents)} labels, but this has {len(labels)}"
    )
