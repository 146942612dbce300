"""Putting a question to the reasoner, in whichever way the user chose."""

from collections.abc import Callable
from typing import Any

from kbedit.bayes.errors import ModelError
from kbedit.language.syntax.model_statements import Query
from kbedit.language.syntax.terms import Constant, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Answer


def _by_resolution(reasoner: Reasoner, goal: Literal, **settings: Any) -> list[Answer]:
    # Imported late: every command starts with this module, and few of them resolve.
    from kbedit.reasoning.resolution.answering import ask_by_resolution

    return ask_by_resolution(reasoner, goal, **settings)


# Each takes a reasoner and a goal, and may take c1, c2 and a tag for that question alone.
WAYS_TO_ASK: dict[str, Callable[..., list[Answer]]] = {
    "chaining": Reasoner.ask,
    "resolution": _by_resolution,
}


def probability(reasoner: Reasoner, query: Query) -> float | dict[Constant, float]:
    """The model's answer. Raises ModelError if it has none."""
    if reasoner.model is None:
        raise ModelError("there is no probability model to ask: declare a `variable` and its table")
    return reasoner.model.answer(query, reasoner.progress)
