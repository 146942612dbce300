"""Explain one belief, with its arithmetic; or say what is missing for it to be concluded."""

import argparse

from kbedit.belief.ranges import UNKNOWN
from kbedit.cli.base import load_inferred_base
from kbedit.cli.goal import add_goal_argument, ground_goal, typo_hint
from kbedit.cli.options import add_base_arguments, add_case_option
from kbedit.cli.output import print_lines, print_notes
from kbedit.explain.text.why import PAGE_LINES, why
from kbedit.explain.what_matters import what_matters
from kbedit.workspace.cases import kept_cases


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_case_option(parser)
    add_goal_argument(parser)
    parser.add_argument(
        "--lines",
        type=int,
        default=PAGE_LINES,
        metavar="N",
        help="go on to what it rests on for about this many lines (default %(default)s)",
    )
    parser.add_argument(
        "--matters",
        action="store_true",
        help="instead rank its sources, the rules worth more trials and what is worth finding out",
    )


def run(args: argparse.Namespace) -> int:
    goal = ground_goal(args)
    base = load_inferred_base(args)
    with base.placing_errors():
        if args.matters:
            explanation = what_matters(base.reasoner, goal.atom).explanation()
        else:
            explanation = why(base.reasoner, goal, length=args.lines, document=base.document)
    print_lines([str(explanation)])
    is_blank = (args.matters or kept_cases(base.statements)) and base.reasoner.belief(
        goal.atom
    ) == UNKNOWN
    if is_blank and (hint := typo_hint(goal.atom, base)):
        print_notes([hint])
    return 0
