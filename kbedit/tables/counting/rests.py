"""The true rate of the rest of a class, which the reasoner could only find by subtraction."""

from collections.abc import Sequence
from typing import NamedTuple

from kbedit.language.syntax.statements import UNTRIED, Rule, Statement
from kbedit.language.syntax.terms import any_atom, signature
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable
from kbedit.tables.counting.tallies import Tally, count_trials, tried


class CountedRest(NamedTuple):
    tally: Tally
    sibling: Rule  # the last of the classes that it is the rest of


def lacking_rests(
    statements: Sequence[Statement], table: CaseTable, counted: Sequence[Rule], progress: Progress
) -> list[CountedRest]:
    """Return the rests among the `counted` rules, which have their counts from this table."""
    heads = dict.fromkeys(signature(rule.conclusions[0].atom) for rule in counted if rule.premises)
    if not heads:
        return []
    reasoner = Reasoner([*statements, *undeclared_attributes(statements, table)], progress=progress)
    places = {rule: place for place, rule in enumerate(counted)}
    siblings = {
        Rule(rest.premises, rest.conclusions, strength=UNTRIED): max(
            rest.siblings, key=places.__getitem__
        )
        for head in heads
        for rest, remainder, _ in reasoner.rests(any_atom(*head))
        if remainder.is_stretched and places.keys() >= {*rest.parents, *rest.siblings}
    }
    tallies = count_trials(statements, table, progress, siblings) if siblings else []
    return [CountedRest(tally, siblings[tally.rule]) for tally in tried(tallies)]
