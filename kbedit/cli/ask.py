"""Answer one goal by backward chaining, which touches only what bears on it, or by resolution."""

import argparse
import time
from collections.abc import Iterator

from kbedit.belief.ranges import UNKNOWN, show_probability, without_dust
from kbedit.cli.base import load_base, load_inferred_base
from kbedit.cli.belief_output import belief_fields, belief_lines, print_beliefs
from kbedit.cli.goal import typo_hint
from kbedit.cli.options import add_base_arguments, add_case_option, add_json_option, parse_argument
from kbedit.cli.output import print_json, print_lines, print_notes
from kbedit.collector import collector_paused
from kbedit.explain.wording import bindings_text, with_all_trials
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.terms import Literal
from kbedit.progress import Cancelled
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import resolution_would_help
from kbedit.reasoning.trace.records import Answer, Step
from kbedit.workspace.asking import WAYS_TO_ASK

# Trying resolution chains forward over the whole base, which can be too dear for a mere hint.
SECONDS_FOR_A_HINT = 1.0


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_case_option(parser)
    parser.add_argument("goal", metavar="GOAL", help="such as 'flies(Tweety)' or 'not flies(?x)'")
    parser.add_argument(
        "--by",
        choices=WAYS_TO_ASK,
        default="chaining",
        help="resolution adds proof by cases and contraposition",
    )
    parser.add_argument("--steps", action="store_true", help="list the steps used and skipped")
    add_json_option(parser)


@collector_paused()
def run(args: argparse.Namespace) -> int:
    goal = parse_argument(parse_literal, args.goal, "goal")
    by_chaining = args.by == "chaining"
    base = load_base(args) if by_chaining else load_inferred_base(args)
    with base.placing_errors():
        answers = WAYS_TO_ASK[args.by](base.reasoner, goal)
    if not args.steps or base.reasoner.is_score(goal.atom):
        print_beliefs([(str(a.literal), a.totals or a.belief) for a in answers], args.json)
    elif args.json:
        print_json({"beliefs": [_answer_fields(answer) for answer in answers]})
    else:
        print_lines(_lines_with_steps(base.reasoner, answers))
    if all(answer.belief == UNKNOWN for answer in answers) and (hint := typo_hint(goal.atom, base)):
        print_notes([hint])
    elif by_chaining and _resolution_soon_helps(base.reasoner, goal, answers):
        print_notes(["chaining finds nothing, but `--by resolution` does"])
    elif not answers and not args.json:
        print_notes([f"nothing bears on {goal}"])
    return 0


def _resolution_soon_helps(reasoner: Reasoner, goal: Literal, answers: list[Answer]) -> bool:
    deadline = time.process_time() + SECONDS_FOR_A_HINT

    def give_up_in_time(stage: str, done: int, total: int) -> None:
        if time.process_time() >= deadline:
            raise Cancelled

    reasoner.progress = give_up_in_time
    try:
        return resolution_would_help(reasoner, goal, answers)
    except Cancelled:
        return False


def _lines_with_steps(reasoner: Reasoner, answers: list[Answer]) -> Iterator[str]:
    for answer in answers:
        yield from belief_lines([(str(answer.literal), answer.belief)])
        for step in answer.steps:
            verdict = f"skipped by {step.skipped}" if step.skipped else step.idle or "used"
            bindings = bindings_text(step.bindings)
            where = f"  with {bindings}" if bindings else ""
            source = with_all_trials(reasoner, step.statement) if step.statement else _source(step)
            yield f"  {verdict:14}  {show_probability(step.weight):6}  {source}{where}"


def _answer_fields(answer: Answer) -> dict[str, object]:
    steps = [
        {
            "atom": str(step.atom),
            "statement": _source(step),
            "bindings": {str(variable): value for variable, value in step.bindings},
            "weight": without_dust(step.weight),
            "skipped": step.skipped,
            "idle": "silenced" if step.idle == "overridden" else step.idle,  # as scripts know it
        }
        for step in answer.steps
    ]
    return {"atom": str(answer.literal), **belief_fields(answer.belief), "steps": steps}


def _source(step: Step) -> str:
    return f"the model, on {step.atom}" if step.statement is None else str(step.statement)
