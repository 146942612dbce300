"""All that a table adds to a base's rules: their counts, and the lines that they lack."""

from collections.abc import Sequence
from typing import NamedTuple

from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable
from kbedit.tables.counting.base_rates import BaseRates, lacking_base_rates
from kbedit.tables.counting.rests import CountedRest, lacking_rests
from kbedit.tables.counting.tallies import Tally, count_trials, new_counts, tried, with_rules


class TableCounts(NamedTuple):
    tallies: list[Tally]
    base_rates: list[BaseRates]
    rests: list[CountedRest]
    source: CaseTable | None = None

    @property
    def added(self) -> list[Tally]:
        """The base rates, and then the rests."""
        base_rates = (tally for each in self.base_rates for tally in each.tallies)
        return [*base_rates, *(each.tally for each in self.rests)]


def count_base(
    statements: Sequence[Statement], table: CaseTable, progress: Progress = quietly
) -> TableCounts:
    tallies = count_trials(statements, table, progress)
    found = TableCounts(tallies, lacking_base_rates(statements, table, tallies), [], table)
    added = [tally.counted_rule() for tally in found.added]
    base = [*with_rules(statements, new_counts(tallies)), *added]
    counted = [*added, *(tally.counted_rule() for tally in tried(tallies))]
    return found._replace(rests=lacking_rests(base, table, counted, progress))
