"""Offer more specific rules for the rows that the base gets wrong or cannot decide."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import count

from kbedit.cli.base import save_base
from kbedit.cli.options import add_outside_option
from kbedit.cli.output import print_json, print_lines, print_notes, progress
from kbedit.cli.tables.cases import add_base_and_cases, load_base_and_cases
from kbedit.explain.wording import counted
from kbedit.tables.counting.tallies import rule_label
from kbedit.tables.learning.exceptions import find_exceptions
from kbedit.tables.learning.offers import OFFERS, Offer, RuleOffers
from kbedit.tables.messages import NOTHING_FOUND, NOTHING_OFFERED, offer_note
from kbedit.tables.storing import adopt, needs_counts
from kbedit.workspace.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_and_cases(parser)
    parser.add_argument(
        "--top", type=int, default=OFFERS, metavar="N", help="offers for each rule (%(default)s)"
    )
    parser.add_argument(
        "--adopt",
        type=int,
        action="append",
        default=[],
        metavar="N",
        help="write the offer with this number into FILE (repeatable)",
    )
    add_outside_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.top < 1:
        args.wrong_call("--top must be at least 1")
    base, statements, table = load_base_and_cases(args)
    with base.placing_errors():
        findings = find_exceptions(statements, table, base.reasoner.settings, args.top, progress)
    offers = [offer for finding in findings for offer in finding.offers]
    for number in args.adopt:
        if not 1 <= number <= len(offers):
            print_notes([f"{args.file}: error: there is no offer {number}, of {len(offers)} made"])
            return 1
    adopted = [offers[number - 1] for number in sorted(set(args.adopt))]
    if adopted:
        _adopt(base, adopted, args)

    if args.json:
        print_json({"rules": [_as_json(finding) for finding in findings]})
    else:
        print_lines([f"adopted {offer.rule}" for offer in adopted] or _report(findings))
    return 0


def _adopt(base: Workspace, offers: Sequence[Offer], args: argparse.Namespace) -> None:
    settings = base.reasoner.settings
    base.drop_extras()
    parents = {o.parent.rule: o.parent for o in offers if base.document.find(o.parent.rule)}
    for edit in adopt(base.document, offers, settings):
        base.edit(edit, "Adopt an exception")
    save_base(base, args.allow_outside)
    print_notes(
        f"{args.file}: {rule_label(rule)} is now counted, at {tally.counts}"
        for rule, tally in parents.items()
        if needs_counts(tally)
    )


def _as_json(finding: RuleOffers) -> dict[str, object]:
    offers = [
        {
            "rule": str(offer.rule),
            "successes": offer.counts.successes,
            "trials": offer.counts.trials,
            "covers": offer.explains,
            "decisive": offer.decisive,
        }
        for offer in finding.offers
    ]
    name = rule_label(finding.tally.rule)
    return {"name": name, "misjudged": finding.misjudged, "offers": offers}


def _report(findings: Sequence[RuleOffers]) -> Iterator[str]:
    if not findings:
        yield NOTHING_FOUND
    numbers = count(1)
    for tally, misjudged, offers in findings:
        yield f"{rule_label(tally.rule)}: {tally.counts}, {counted(misjudged, 'row')} misjudged"
        for offer in offers:
            yield f"  {next(numbers)}. {offer.rule}  # {offer_note(offer)}"
        if not offers:
            yield f"  {NOTHING_OFFERED}"
