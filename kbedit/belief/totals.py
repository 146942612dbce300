"""What a score may come to."""

from typing import NamedTuple


class Totals(NamedTuple):
    """The least and the greatest that a score can be, given what is sure."""

    least: int | float
    greatest: int | float

    def __str__(self) -> str:
        return str(self.least) if self.least == self.greatest else "{} to {}".format(*self)
