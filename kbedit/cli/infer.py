"""Print the belief in every atom that has any evidence, found by forward chaining."""

import argparse

from kbedit.cli.base import load_inferred_base
from kbedit.cli.belief_output import print_beliefs
from kbedit.cli.options import add_base_arguments, add_json_option
from kbedit.cli.output import print_notes
from kbedit.collector import collector_paused
from kbedit.language.syntax.terms import sorted_atoms


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_json_option(parser)


@collector_paused()
def run(args: argparse.Namespace) -> int:
    beliefs = load_inferred_base(args).reasoner.beliefs()
    rows = ((str(atom), beliefs[atom]) for atom in sorted_atoms(beliefs))
    print_beliefs(rows, args.json)
    if not beliefs and not args.json:
        print_notes([f"{args.file}: no atom has any evidence"])
    return 0
