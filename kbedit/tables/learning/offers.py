"""What the search offers, as plain records."""

from typing import NamedTuple

from kbedit.language.syntax.statements import Counts, Rule
from kbedit.tables.counting.tallies import Tally

OFFERS = 3


class Offer(NamedTuple):
    rule: Rule
    counts: Counts  # as in the rule's strength
    parent: Tally
    explains: int  # rows that the base now misjudges
    decisive: bool  # its range lies wholly on their side of a half


class RuleOffers(NamedTuple):
    tally: Tally
    misjudged: int  # of the rule's trials, those that the whole base gets wrong or cannot decide
    offers: list[Offer]  # best first; each explains some row that those before it do not
