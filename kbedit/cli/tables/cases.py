"""What the commands on a base and a table of cases share."""

import argparse
from dataclasses import asdict
from typing import NamedTuple

from kbedit.cli.base import load_base
from kbedit.cli.options import add_base_arguments, add_json_option
from kbedit.cli.output import print_diagnostics
from kbedit.cli.tables.options import add_cases_argument, load_table
from kbedit.language.syntax.statements import Setting, Statement
from kbedit.tables.cases import CaseTable
from kbedit.tables.reading.mismatches import mismatches
from kbedit.workspace.workspace import Workspace


class BaseAndCases(NamedTuple):
    base: Workspace
    statements: list[Statement]  # of every file, with the settings in force
    table: CaseTable


def add_base_and_cases(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_cases_argument(parser)
    add_json_option(parser)


def load_base_and_cases(args: argparse.Namespace) -> BaseAndCases:
    base = load_base(args)
    statements: list[Statement] = [s for s in base.statements if not isinstance(s, Setting)]
    statements += [Setting(*each) for each in asdict(base.reasoner.settings).items()]
    table = load_table(args.cases, args, statements)
    if problems := mismatches(statements, table):
        causes = {problem.cause for problem in problems}
        print_diagnostics(each for each in base.diagnostics(problems) if each.cause in causes)
    return BaseAndCases(base, statements, table)
