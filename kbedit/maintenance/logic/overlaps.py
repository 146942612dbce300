"""An index of boxes."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kbedit.conditions.boxes import Box, Dimension, Region
from kbedit.conditions.intervals import Interval


class Overlaps:
    """It finds among thousands of boxes those that a given one may meet."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self._count = len(boxes)
        self._codes: dict[object, int] = {}
        rows: defaultdict[Dimension, list[tuple[float, float, float]]] = defaultdict(list)
        for number, box in enumerate(boxes):
            for question, region in box.items():
                rows[question].append((number, *self._ends(region)))
        self._columns = {question: np.array(each).T for question, each in rows.items()}

    def meeting(self, box: Box, every_question: bool = False) -> NDArray[np.bool_]:
        """Tell which may meet it. By default a question about someone else rules nothing out."""
        found = np.ones(self._count, dtype=bool)
        for question, region in box.items():
            if (question.is_shared or every_question) and question in self._columns:
                (numbers, lows, highs), (low, high) = self._columns[question], self._ends(region)
                found[numbers[(lows > high) | (highs < low)].astype(int)] = False
        return found

    def _ends(self, region: Region) -> tuple[float, float]:
        if isinstance(region, Interval):
            ends = region.low, region.high
            low, high = (math.nextafter(n, side * math.inf) if side else n for n, side in ends)
            return float(low), float(high)
        codes = [self._codes.setdefault(each, len(self._codes)) for each in sorted(region, key=str)]
        return min(codes), max(codes)
