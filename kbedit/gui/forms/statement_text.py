"""Turning what was typed in a form or a cell into a statement."""

from contextlib import suppress

from kbedit.language.document.document import Document, Entry
from kbedit.language.entries.index import Role
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import (
    CERTAIN,
    Counts,
    Fact,
    Rule,
    Statement,
    Strength,
    Trial,
)
from kbedit.language.syntax.terms import show_term

NOUNS = {Fact: "fact", Rule: "rule"}


class Refusal(Exception):
    """Why the text cannot be used, in words for the user."""


def wording_of(statement: Fact | Rule) -> str:
    """The statement without its name and strength."""
    return str(statement.with_name(None).with_strength(CERTAIN))


def read_statement(
    kind: type[Fact] | type[Rule], name: str, wording: str, strength: Strength | str
) -> Fact | Rule:
    """A name or a strength typed along with the wording wins over the separate ones."""
    try:
        statement = _read_wording(wording)
        if not isinstance(statement, kind):
            raise Refusal(f"that is not a {NOUNS[kind]}")
        name = statement.name or name.strip()
        label = f"{show_term(name)}: " if name else ""
        if statement.strength != CERTAIN:
            strength = statement.strength
        whole = parse_statement(f"{label}{wording_of(statement)} {strength}")
    except KBError as error:
        raise Refusal(error.diagnostics[0].cause) from error
    if not isinstance(whole, kind):
        raise Refusal(f"that is not a {NOUNS[kind]}")
    return whole


def _read_wording(wording: str) -> Statement:
    try:
        return parse_statement(wording)
    except KBError:
        # A base rate does not parse without a strength.
        with suppress(KBError):
            if isinstance(rate := parse_statement(f"{wording} 0 of 0"), Rule) and rate.is_base_rate:
                return rate.with_strength(CERTAIN)
        raise


def check_name(document: Document, statement: Fact | Rule, entry: Entry | None) -> None:
    other = document.named(statement.name) if statement.name else None
    if other and other is not entry:
        raise Refusal(f"{document.place_of(other)} already has the name {statement.name}")


def log_of(document: Document, statement: Fact | Rule | None) -> Counts:
    """The trials that are logged for it on lines of their own."""
    citing = document.linked(Role.CITES, statement.name) if statement and statement.name else []
    outcomes = [each.statement.success for each in citing if isinstance(each.statement, Trial)]
    return Counts(sum(outcomes), len(outcomes))


def with_log(strength: Strength, log: Counts) -> Strength:
    """The user sees and types all of a statement's trials. Its line holds those not logged."""
    if strength.counts is None:
        return strength
    successes, trials = strength.counts
    return strength._replace(counts=Counts(successes + log.successes, trials + log.trials))


def less_log(strength: Strength, log: Counts) -> Strength:
    if strength.counts is None:
        return strength
    successes, trials = strength.counts
    rest = Counts(successes - log.successes, trials - log.trials)
    if not 0 <= rest.successes <= rest.trials:
        raise Refusal(f"its log alone holds {log}; correct those in Trials")
    return strength._replace(counts=rest)
