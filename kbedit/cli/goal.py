"""The ATOM argument of the commands that explain one belief."""

import argparse

from kbedit.cli.options import parse_argument
from kbedit.language.parser import parse_literal
from kbedit.language.terms import Literal


def add_goal_argument(parser: argparse.ArgumentParser, without: str = "") -> None:
    """`without` says what happens if it is left out, and so makes it optional."""
    description = "such as 'flies(Tweety)'" + (f"; without it, {without}" if without else "")
    parser.add_argument("atom", metavar="ATOM", nargs="?" if without else None, help=description)


def ground_goal(args: argparse.Namespace) -> Literal:
    goal = parse_argument(parse_literal, args.atom, "atom")
    if variables := goal.variables():
        args.wrong_call(f"put a name in place of {variables[0]}; `kbedit ask` lists the candidates")
    return goal
