"""Write the probability model as BIF, or the beliefs or the trial log as CSV."""

import argparse

from kbedit.bayes.errors import ModelError
from kbedit.cli.base import load_base, load_inferred_base
from kbedit.cli.destination import add_destination, check_destination, deliver
from kbedit.cli.options import add_base_arguments
from kbedit.cli.output import print_notes
from kbedit.files.disk import write_atomically
from kbedit.formats.csv_export import beliefs_csv, trials_csv


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_destination(parser, "OUT.bif|OUT.csv")
    parser.add_argument("--trials", action="store_true", help="as CSV, the trial log")


def run(args: argparse.Namespace) -> int:
    suffix = args.output.suffix.lower() if args.output else ".bif"
    if suffix not in (".bif", ".csv"):
        args.wrong_call("the output's name must end in .bif or .csv")
    if args.trials and suffix != ".csv":
        args.wrong_call("--trials needs -o OUT.csv")
    check_destination(args, args.file, *args.with_files)
    if suffix == ".bif":
        return _export_model(args)
    if args.trials:
        write_atomically(args.output, trials_csv(load_base(args).statements))
    else:
        write_atomically(args.output, beliefs_csv(load_inferred_base(args).reasoner.beliefs()))
    return 0


def _export_model(args: argparse.Namespace) -> int:
    from kbedit.formats.bif_export import network_to_bif  # numpy is not needed for CSV

    reasoner = load_base(args).reasoner
    try:
        if reasoner.model is None:
            raise ModelError("there is no probability model to export")
        deliver(args, network_to_bif(reasoner.model.network))
    except ModelError as error:
        print_notes([f"{args.file}: error: {error}"])
        return 1
    if reasoner.model.observations or reasoner.rules() or reasoner.facts():
        print_notes(
            ["BIF holds variables and tables only: observations, facts and rules are not in it"]
        )
    return 0
