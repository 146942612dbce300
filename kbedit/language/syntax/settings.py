"""The settings of a knowledge base, with their defaults."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kbedit.belief.ranges import TAGS
from kbedit.belief.trials import METHODS
from kbedit.language.syntax.statements import Setting

FRACTIONS = ("g", "c1", "c2")
CHOICES = {
    "method": METHODS,
    "tag": tuple(TAGS),
    "combine": ("classes", "dempster"),
    "signs": ("overlapping", "independent"),
}
KEYS = (*FRACTIONS, *CHOICES)


@dataclass(frozen=True, slots=True)
class Settings:
    g: float = 0.05
    method: str = "gaussian"
    c1: float = 0.0
    c2: float = 1.0
    tag: str = "t"
    combine: str = "classes"
    signs: str = "overlapping"


def settings_from(statements: Iterable[object]) -> Settings:
    """A setting given two values is an error, and keeps its default."""
    stated = {each for each in statements if isinstance(each, Setting)}
    given = Counter(each.key for each in stated)
    values: dict[str, Any] = {each.key: each.value for each in stated if given[each.key] == 1}
    return Settings(**values)
