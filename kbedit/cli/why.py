"""Explain one belief, with its arithmetic; or say what is missing for it to be concluded."""

import argparse

from kbedit.belief.ranges import UNKNOWN
from kbedit.cli.base import load_inferred_base
from kbedit.cli.goal import add_goal_argument, ground_goal, typo_hint
from kbedit.cli.options import add_base_arguments, add_case_option
from kbedit.cli.output import print_json, print_lines, print_notes
from kbedit.consulting.adviser import advice_at, proviso_in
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
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--json", action="store_true", help="instead print the advice and its reasons as JSON"
    )
    instead.add_argument(
        "--matters",
        action="store_true",
        help="instead rank its sources, the rules worth more trials and what is worth finding out",
    )


def run(args: argparse.Namespace) -> int:
    goal = ground_goal(args)
    base = load_inferred_base(args)
    with base.placing_errors():
        if args.json:
            if base.reasoner.is_score(goal.atom):
                args.wrong_call("a score has no advice; `consult --json` gives its totals")
            print_json(advice_at(base.reasoner, goal.atom, base.document.notes()).as_data())
            return 0
        if args.matters:
            explanation = what_matters(base.reasoner, goal.atom).explanation()
        else:
            proviso = proviso_in(base.reasoner, goal.atom).text
            explanation = why(
                base.reasoner, goal, length=args.lines, document=base.document, proviso=proviso
            )
    print_lines([str(explanation)])
    is_blank = (args.matters or kept_cases(base.statements)) and base.reasoner.belief(
        goal.atom
    ) == UNKNOWN
    if is_blank and (hint := typo_hint(goal.atom, base)):
        print_notes([hint])
    return 0
