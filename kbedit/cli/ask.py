"""Answer one goal by backward chaining, touching only what bears on it."""

import argparse
from collections.abc import Iterator

from kbedit.belief.ranges import show_probability
from kbedit.cli.base import load_base
from kbedit.cli.belief_output import belief_fields, belief_lines, print_beliefs
from kbedit.cli.options import add_base_arguments, add_json_option, parse_argument
from kbedit.cli.output import json_probability, print_json, print_lines, print_notes
from kbedit.collector import collector_paused
from kbedit.language.parser import parse_literal
from kbedit.language.terms import show_term
from kbedit.reasoning.accounts import Answer, Step


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    parser.add_argument("goal", metavar="GOAL", help="such as 'flies(Tweety)' or 'not flies(?x)'")
    parser.add_argument("--steps", action="store_true", help="list the steps used and skipped")
    add_json_option(parser)


@collector_paused()
def run(args: argparse.Namespace) -> int:
    goal = parse_argument(parse_literal, args.goal, "goal")
    base = load_base(args)
    with base.placing_errors():
        answers = base.reasoner.ask(goal)
    if not args.steps:
        print_beliefs([(str(answer.literal), answer.belief) for answer in answers], args.json)
    elif args.json:
        print_json({"beliefs": [_answer_fields(answer) for answer in answers]})
    else:
        print_lines(_lines_with_steps(answers))
    if not answers and not args.json:
        print_notes([f"nothing bears on {goal}"])
    return 0


def _lines_with_steps(answers: list[Answer]) -> Iterator[str]:
    for answer in answers:
        yield from belief_lines([(str(answer.literal), answer.belief)])
        for step in answer.steps:
            verdict = f"skipped by {step.skipped}" if step.skipped else "used"
            bindings = ", ".join(f"{name} = {show_term(value)}" for name, value in step.bindings)
            where = f"  with {bindings}" if bindings else ""
            yield f"  {verdict:13}  {show_probability(step.weight):6}  {_source(step)}{where}"


def _answer_fields(answer: Answer) -> dict[str, object]:
    steps = [
        {
            "atom": str(step.atom),
            "statement": _source(step),
            "bindings": {str(variable): value for variable, value in step.bindings},
            "weight": json_probability(step.weight),
            "skipped": step.skipped,
        }
        for step in answer.steps
    ]
    return {"atom": str(answer.literal), **belief_fields(answer.belief), "steps": steps}


def _source(step: Step) -> str:
    return f"the model, on {step.atom}" if step.statement is None else str(step.statement)
