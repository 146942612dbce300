"""Find the more specific rules that would account for the rows a rule gets wrong."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from kbedit.belief.ranges import Range
from kbedit.belief.trials import range_from_trials
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Counts, Rule, Statement, Strength
from kbedit.language.syntax.terms import Condition, Form, Literal, Variable
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.cell_tests import Rows
from kbedit.tables.counting.tallies import Tally, count_trials, new_counts, with_rules
from kbedit.tables.learning.offers import OFFERS, Offer, RuleOffers
from kbedit.tables.learning.search import Search
from kbedit.tables.learning.splits import Figures, Splits
from kbedit.tables.scoring.predictions import IGNORANCE, Ranges, infer_by_rules
from kbedit.tables.usage import Usage

SPLITS_TO_RANK = 500
SPLITS_TO_PAIR = 30


def find_exceptions(
    statements: Sequence[Statement],
    table: CaseTable,
    settings: Settings,
    most: int = OFFERS,
    progress: Progress = quietly,
) -> list[RuleOffers]:
    """The rules that have misjudged rows, those with the most first."""
    tallies = count_trials(statements, table, progress)
    counted = with_rules(statements, new_counts(tallies))
    mixed = [(t, column) for t in tallies if t.failures and (column := _outcome(t.rule, table))]
    inferred: dict[Column, Mapping[int, Ranges]] = {}
    usage = Usage(statements)
    for column in dict.fromkeys(column for _, column in mixed):
        rows = {row for t, each in mixed if each is column for row in t.successes + t.failures}
        # What follows from the conclusion would give it away, and hide where the rules are wrong.
        signs = usage.signs_of(column.name)
        before = replace(table, columns=[c for c in table.columns if c.name not in signs])
        inferred[column] = infer_by_rules(counted, before, column, rows, progress)

    findings = []
    for done, (tally, column) in enumerate(mixed):
        progress("Finding exceptions", done, len(mixed))
        trials = _Trials(tally, inferred[column], settings)
        if trials.misjudged.any():
            # A premise that rests on the conclusion would close a loop, and count twice.
            signs = usage.signs_of(column.name)
            columns = [each for each in table.columns if each.name not in signs]
            offers = trials.offers(columns, most, lambda: progress("Finding exceptions", 0, 0))
            for offer in offers:
                usage.add_rule(offer.rule)
            findings.append(RuleOffers(tally, int(trials.misjudged.sum()), offers))
    return sorted(findings, key=lambda finding: -finding.misjudged)


def _outcome(rule: Rule, table: CaseTable) -> Column | None:
    """The column that a rule concludes, if the rule claims one fixed value for it."""
    atom = rule.conclusions[0].atom
    is_fixed = not any(isinstance(term, Variable) for term in atom.args[1:])
    is_plain = len(rule.conclusions) == 1 and not rule.derivations and rule.premises
    return table.column_of(atom) if is_plain and is_fixed else None


class _Ranked(NamedTuple):
    decisive: bool
    gain: float
    premises: tuple[Condition, ...]
    rows: Rows
    explained: Rows


class _Trials:
    """One rule's trials: its successes, then its failures."""

    def __init__(self, tally: Tally, inferred: Mapping[int, Ranges], settings: Settings) -> None:
        self._tally, self._settings = tally, settings
        self._rows = tally.successes + tally.failures
        self._successes = np.arange(len(self._rows)) < len(tally.successes)
        conclusion = tally.rule.conclusions[0]
        lows, highs = np.array([_range_of(conclusion, inferred[row]) for row in self._rows]).T
        self.misjudged: Rows = np.where(self._successes, lows <= 0.5, highs >= 0.5)

    def offers(self, columns: list[Column], most: int, pulse: Callable[[], None]) -> list[Offer]:
        search = Search(Splits(columns, self._rows, negations=False), pulse)
        ranked: list[_Ranked] = []
        for side in (~self._successes, self._successes):
            if (side & self.misjudged).any():
                ranked += self._rank(search, side)
        # Weak offers are mostly looser forms of the decisive ones, so they wait for those to go.
        ranked = [each for each in ranked if each.decisive] or ranked
        ranked.sort(key=lambda each: (-each.gain, str(each.premises)))

        offers: list[Offer] = []
        explained = np.zeros_like(self.misjudged)
        for each in ranked:
            if len(offers) < most and (each.explained & ~explained).any():
                explained |= each.explained
                offers.append(self._offer(each))
        return offers

    def _rank(self, search: Search, side: Rows) -> Iterator[_Ranked]:
        """Rate how well each narrowing picks out the misjudged of a side.

        One in which that side is still a minority has to gain more than luck would.
        """
        rule, wanted = self._tally.rule, side & self.misjudged
        subject = rule.conclusions[0].atom.args[0]
        taken = tuple(variable for each in rule.conditions() for variable in each.variables())
        figures = np.column_stack([wanted, ~side]).astype(np.float32)
        gain = partial(_separation, figures.sum(axis=0, dtype=float))
        everyone = np.ones_like(side)
        found = search.singles(everyone, figures, gain, SPLITS_TO_RANK)
        for one in found[:SPLITS_TO_PAIR]:
            found += search.paired(everyone, figures, gain, one)
        for each in found:
            rows = search.rows(everyone, each)
            agreeing, trials = int((rows & side).sum()), int(rows.sum())
            if 2 * agreeing >= trials or each.gain > search.luck:
                rate = range_from_trials(agreeing, trials, self._settings.g, self._settings.method)
                premises = search.premises(each, rule.premises, subject, taken)
                yield _Ranked(rate.low > 0.5, each.gain, premises, rows, rows & wanted)

    def _offer(self, ranked: _Ranked) -> Offer:
        parent = self._tally.rule
        counts = Counts(int((ranked.rows & self._successes).sum()), int(ranked.rows.sum()))
        rule = Rule(ranked.premises, parent.conclusions, parent.exceptions, Strength(counts=counts))
        return Offer(rule, counts, self._tally, int(ranked.explained.sum()), ranked.decisive)


def _range_of(conclusion: Literal, ranges: Ranges) -> Range:
    args = conclusion.atom.args
    believed = ranges.get(True if len(args) == 1 else args[1], IGNORANCE)  # type: ignore[arg-type]
    return believed if conclusion.form is Form.TRUE else believed.negated()


def _separation(totals: Figures, inside: Figures) -> Figures:
    """The log-likelihood gained by splitting, or 0 unless the wanted rows are commoner inside."""
    gains = _log_likelihood(inside) + _log_likelihood(totals - inside) - _log_likelihood(totals)
    return np.where(inside[:, 0] * totals[1] > inside[:, 1] * totals[0], gains, 0)


def _log_likelihood(counts: Figures) -> Figures:
    shares = np.maximum(counts, 1) / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    logs: Figures = (counts * np.log(shares)).sum(axis=-1)
    return logs
