"""Print the belief in every atom that has any evidence, found by forward chaining."""

import argparse

from kbedit.cli.base import load_inferred_base
from kbedit.cli.belief_output import print_beliefs
from kbedit.cli.options import add_base_arguments, add_case_option, add_json_option
from kbedit.cli.output import print_notes
from kbedit.collector import collector_paused
from kbedit.language.syntax.terms import sorted_atoms
from kbedit.workspace.cases import kept_cases


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_case_option(parser)
    add_json_option(parser)


@collector_paused()
def run(args: argparse.Namespace) -> int:
    base = load_inferred_base(args)
    beliefs = base.reasoner.beliefs() | base.reasoner.scores()
    rows = ((str(atom), beliefs[atom]) for atom in sorted_atoms(beliefs))
    print_beliefs(rows, args.json)
    if not beliefs and not args.json:
        hint = "; --case NAME opens a case" if kept_cases(base.statements) and not base.case else ""
        print_notes([f"{args.file}: no atom has any evidence{hint}"])
    return 0
