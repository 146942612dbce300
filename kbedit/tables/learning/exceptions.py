"""Find the more specific rules that would account for the rows a rule gets wrong."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import nlargest
from math import log
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.belief.trials import range_from_trials
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Counts, Rule, Statement, Strength
from kbedit.language.syntax.terms import Form, Literal, Variable
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.tallies import Tally, count_trials, new_counts, with_rules
from kbedit.tables.learning.splits import Split, as_bits, splits
from kbedit.tables.scoring.predictions import IGNORANCE, Ranges, infer_by_rules

OFFERS = 3
SPLITS_TO_PAIR = 30


class Offer(NamedTuple):
    rule: Rule
    counts: Counts  # as in the rule's strength
    parent: Tally
    explains: int  # rows that the base now misjudges
    decisive: bool  # its range lies wholly on their side of a half


class Finding(NamedTuple):
    tally: Tally
    misjudged: int  # of the rule's trials, those that the whole base gets wrong or cannot decide
    offers: list[Offer]  # best first; each explains some row that those before it do not


def find_exceptions(
    statements: Sequence[Statement],
    table: CaseTable,
    settings: Settings,
    most: int = OFFERS,
    progress: Progress = quietly,
) -> list[Finding]:
    """The rules that have misjudged rows, those with the most first."""
    tallies = count_trials(statements, table, progress)
    counted = with_rules(statements, new_counts(tallies))
    mixed = [(t, column) for t in tallies if t.failures and (column := _outcome(t.rule, table))]
    inferred: dict[Column, Mapping[int, Ranges]] = {}
    for column in dict.fromkeys(column for _, column in mixed):
        rows = {row for t, each in mixed if each is column for row in t.successes + t.failures}
        inferred[column] = infer_by_rules(counted, table, column, rows, progress)

    findings = []
    for done, (tally, column) in enumerate(mixed):
        progress("Finding exceptions", done, len(mixed))
        search = _Search(tally, column, inferred[column], settings)
        if search.misjudged:
            offers = search.offers(table, most, lambda: progress("Finding exceptions", 0, 0))
            findings.append(Finding(tally, search.misjudged.bit_count(), offers))
    return sorted(findings, key=lambda finding: -finding.misjudged)


def _outcome(rule: Rule, table: CaseTable) -> Column | None:
    """The column that a rule concludes, if the rule claims one fixed value for it."""
    atom = rule.conclusions[0].atom
    is_fixed = not any(isinstance(term, Variable) for term in atom.args[1:])
    is_plain = len(rule.conclusions) == 1 and not rule.derivations
    return table.column_of(atom) if is_plain and is_fixed else None


class _Ranked(NamedTuple):
    decisive: bool
    gain: float
    split: Split
    explained: int  # the rows, as bits


class _Search:
    """Sets of one rule's trials are the bits of ints: its successes, then its failures."""

    def __init__(
        self, tally: Tally, column: Column, inferred: Mapping[int, Ranges], settings: Settings
    ) -> None:
        self._tally, self._column, self._settings = tally, column, settings
        self._rows = tally.successes + tally.failures
        self._successes = (1 << len(tally.successes)) - 1
        self._failures = (1 << len(self._rows)) - 1 - self._successes
        conclusion = tally.rule.conclusions[0]
        believed = [_range_of(conclusion, inferred[row]) for row in self._rows]
        expected = as_bits((n for n, each in enumerate(believed) if each.low > 0.5), len(believed))
        doubted = as_bits((n for n, each in enumerate(believed) if each.high < 0.5), len(believed))
        self.misjudged = (self._successes & ~expected) | (self._failures & ~doubted)

    def offers(self, table: CaseTable, most: int, pulse: Callable[[], None]) -> list[Offer]:
        rule = self._tally.rule
        subject = rule.conclusions[0].atom.args[0]
        taken = {variable for each in rule.conditions() for variable in each.variables()}
        singles: list[Split] = []
        for column in table.columns:
            pulse()
            if column is not self._column:
                singles += splits(column, self._rows, subject, taken)
        singles = [split for split in singles if split.rows & self.misjudged]

        ranked: list[_Ranked] = []
        for side in (self._failures, self._successes):
            if side & self.misjudged:
                ranked += self._rank(singles, side, pulse)
        # Weak offers are mostly looser forms of the decisive ones, so they wait for those to go.
        ranked = [each for each in ranked if each.decisive] or ranked
        ranked.sort(key=lambda each: (-each.gain, str(each.split.premises)))

        offers: list[Offer] = []
        explained = 0
        for each in ranked:
            if len(offers) < most and each.explained & ~explained:
                explained |= each.explained
                offers.append(self._offer(each))
        return offers

    def _rank(
        self, singles: Sequence[Split], side: int, pulse: Callable[[], None]
    ) -> Iterator[_Ranked]:
        """Rate how well each premise, and each promising pair, picks out the misjudged of a side.

        The best of many choices gains something by luck alone. A second premise must beat that,
        and so must a split in which the wanted rows are still a minority.
        """
        wanted = side & self.misjudged
        others = (self._successes | self._failures) & ~side
        totals = wanted.bit_count(), others.bit_count()

        luck = log(len(singles) or 1)

        def gain(split: Split) -> float:
            inside = (split.rows & wanted).bit_count(), (split.rows & others).bit_count()
            return _separation(inside, totals) - (split.tests - 1) * luck

        gains = {split: gain(split) for split in singles}
        for first in nlargest(SPLITS_TO_PAIR, singles, key=gains.__getitem__):
            pulse()
            pair = max((first & second for second in singles), key=gain)
            if gain(pair) > gains[first]:
                gains[pair] = gain(pair)
        for split, value in gains.items():
            leans = 2 * (split.rows & side).bit_count() >= split.rows.bit_count()
            if value > (0 if leans else luck):
                yield _Ranked(self._is_decisive(split, side), value, split, split.rows & wanted)

    def _is_decisive(self, split: Split, side: int) -> bool:
        agreeing, trials = (split.rows & side).bit_count(), split.rows.bit_count()
        return (
            range_from_trials(agreeing, trials, self._settings.g, self._settings.method).low > 0.5
        )

    def _offer(self, ranked: _Ranked) -> Offer:
        rows, parent = ranked.split.rows, self._tally.rule
        counts = Counts((rows & self._successes).bit_count(), rows.bit_count())
        premises = parent.premises + ranked.split.premises
        rule = Rule(premises, parent.conclusions, parent.exceptions, Strength(counts=counts))
        return Offer(rule, counts, self._tally, ranked.explained.bit_count(), ranked.decisive)


def _range_of(conclusion: Literal, ranges: Ranges) -> Range:
    args = conclusion.atom.args
    believed = ranges.get(True if len(args) == 1 else args[1], IGNORANCE)  # type: ignore[arg-type]
    return believed if conclusion.form is Form.TRUE else believed.negated()


def _separation(inside: tuple[int, int], totals: tuple[int, int]) -> float:
    """The log-likelihood gained by splitting, or 0 unless the wanted rows are commoner inside."""
    if inside[0] * totals[1] <= inside[1] * totals[0]:
        return 0.0
    outside = totals[0] - inside[0], totals[1] - inside[1]
    return _log_likelihood(inside) + _log_likelihood(outside) - _log_likelihood(totals)


def _log_likelihood(counts: tuple[int, int]) -> float:
    return sum(count * log(count / sum(counts)) for count in counts if count)
