"""A diagnostic test's figures, as leaflets and papers give them."""

from math import inf
from typing import NamedTuple

from kbedit.belief.ranges import without_dust


class Accuracy(NamedTuple):
    """How often a test is positive with its cause, and how often without it."""

    sensitivity: float
    false_alarms: float

    @classmethod
    def from_percentages(cls, sensitivity: float, specificity: float) -> "Accuracy":
        """Raises ValueError if no useful test has these figures."""
        if not (0 <= sensitivity <= 100 and 0 <= specificity <= 100):
            raise ValueError("sensitivity and specificity are percentages, from 0 to 100")
        if sensitivity + specificity <= 100:
            raise ValueError(
                "sensitivity and specificity are percentages, such as 90, and those of a test "
                "that tells anything add up to more than 100"
            )
        return cls(without_dust(sensitivity / 100), without_dust((100 - specificity) / 100, 9))

    @classmethod
    def from_ratios(cls, positive: float, negative: float) -> "Accuracy":
        """Solve the definitions of the two likelihood ratios. Raises ValueError if none can."""
        if not 0 <= negative < 1 < positive < inf:
            raise ValueError(
                "the positive ratio must be above 1, and the negative from 0 to under 1"
            )
        false_alarms = (1 - negative) / (positive - negative)
        return cls(without_dust(positive * false_alarms, 6), without_dust(false_alarms, 6))

    @classmethod
    def from_table(cls, hits: int, misses: int, false_alarms: int, all_clears: int) -> "Accuracy":
        """Raises ValueError unless there are cases both with the cause and without it."""
        if not (hits + misses and false_alarms + all_clears):
            raise ValueError("the table needs some cases with the cause, and some without")
        return cls(hits / (hits + misses), false_alarms / (false_alarms + all_clears))

    @property
    def ratios(self) -> tuple[float, float]:
        """What a positive result multiplies the odds by, and what a negative one does."""
        present, absent = self
        return _ratio(present, absent), _ratio(1 - present, 1 - absent)


def _ratio(present: float, absent: float) -> float:
    return present / absent if absent else inf if present else 1.0
