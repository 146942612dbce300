"""The settings of a knowledge base, with their defaults."""

from dataclasses import dataclass

from kbedit.belief.ranges import TAGS
from kbedit.belief.trials import METHODS

FRACTIONS = ("g", "c1", "c2")
CHOICES = {"method": METHODS, "tag": tuple(TAGS), "combine": ("classes", "dempster")}


@dataclass(frozen=True, slots=True)
class Settings:
    g: float = 0.05
    method: str = "gaussian"
    c1: float = 0.0
    c2: float = 1.0
    tag: str = "t"
    combine: str = "classes"
