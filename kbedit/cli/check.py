"""Report each file's diagnostics and test its `expect` lines, those of every case too.

An error, an expectation that fails, or a contradiction that no line expects makes the status 1.
"""

import argparse
from pathlib import Path

from kbedit.cli.base import open_base
from kbedit.cli.options import add_base_options
from kbedit.cli.output import print_diagnostics, print_lines, print_os_error
from kbedit.explain.wording import counted
from kbedit.language.syntax.diagnostics import KBError, errors_among
from kbedit.workspace.checking import check


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="knowledge bases")
    add_base_options(parser)


def run(args: argparse.Namespace) -> int:
    status = 0
    for path in args.files:
        passed, summary = _check(path, args)
        print_lines([f"{path}: {'ok' if passed else 'failed'}, {summary}"])
        status |= not passed
    return status


def _check(path: Path, args: argparse.Namespace) -> tuple[bool, str]:
    try:
        base = open_base(path, args)
    except KBError as error:
        print_diagnostics(error.diagnostics)
        return False, "not read"
    except OSError as error:
        print_os_error(error)
        return False, "not read"
    problems = base.reasoner.problems()
    diagnostics = base.diagnostics(problems)
    if errors := len(errors_among(diagnostics)):
        # With statements left out, expectations would fail for the wrong reason.
        print_diagnostics(diagnostics)
        return False, counted(errors, "error")

    outcome = check(base.reasoner, base.statements)
    if outcome.problems or outcome.warnings:
        diagnostics = base.diagnostics([*problems, *outcome.problems, *outcome.warnings])
    print_diagnostics(diagnostics)
    summary = f"{outcome.met} of {counted(outcome.expected, 'expectation')} met"
    if outcome.cases:
        summary += f", {counted(outcome.cases, 'case')}"
    if outcome.contradictions:
        summary += f", {counted(len(outcome.contradictions), 'unexpected contradiction')}"
    return not outcome.problems, summary
