"""List the rules that probabilistic resolution derives from the base's rules, or adopt some."""

import argparse
from collections.abc import Iterator
from difflib import get_close_matches

from kbedit.belief.ranges import without_dust
from kbedit.cli.base import load_base, save_base
from kbedit.cli.options import (
    add_base_arguments,
    add_json_option,
    add_outside_option,
    parse_argument,
)
from kbedit.cli.output import print_json, print_lines, print_notes
from kbedit.explain.text.derivations import derivation_lines
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.diagnostics import KBError, naming_file, refusal
from kbedit.language.syntax.statements import CERTAIN, Rule, Statement
from kbedit.reasoning.resolution.deriving import MOST_RULES, DerivedRule, derive_rules
from kbedit.workspace import commands
from kbedit.workspace.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    parser.add_argument("--steps", action="store_true", help="show each derivation as a comment")
    parser.add_argument(
        "--most", type=int, default=MOST_RULES, metavar="N", help="stop at N rules (%(default)s)"
    )
    parser.add_argument(
        "--adopt",
        metavar="RULE",
        help="write this listed rule into FILE, tied to its parents; pasting it would count twice",
    )
    add_outside_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    base = load_base(args)
    rules, complete = derive_rules(base.reasoner, args.most)
    if args.adopt:
        _adopt(base, rules, args)
    elif args.json:
        print_json({"rules": list(map(_fields, rules)), "complete": complete})
    else:
        print_lines(_lines(rules, args.steps))
        if not complete:
            print_notes(["the search stopped at c1 or at a limit, so there may be more"])
        elif not rules:
            print_notes(["no two rules resolve"])
    return 0


def _lines(rules: list[DerivedRule], with_steps: bool) -> Iterator[str]:
    for derived in rules:
        yield str(derived)
        if with_steps:
            yield from (f"  # {line}" for line in derivation_lines(derived))


def _fields(derived: DerivedRule) -> dict[str, object]:
    return {
        "rule": str(derived.rule),
        "low": without_dust(derived.range.low),
        "high": derived.range.high,
        "new": derived.is_new,
    }


def _adopt(base: Workspace, rules: list[DerivedRule], args: argparse.Namespace) -> None:
    wanted = parse_argument(parse_statement, args.adopt, "rule")
    base.drop_extras()
    with naming_file("<rule>"):
        try:
            edit = commands.adopt(base.document, _listed_rule(wanted, rules)).edit
        except ValueError as error:
            raise refusal(str(error)) from None
        try:
            base.commit(edit)
        except KBError as error:
            raise refusal(f"with it, {error.diagnostics[0].cause}") from None
    save_base(base, args.allow_outside)
    written = str(edit.added[-1].statement)
    if args.json:
        print_json({"adopted": written})
    else:
        print_lines([written])


def _listed_rule(wanted: Statement, rules: list[DerivedRule]) -> DerivedRule:
    listed = {canonical_key(derived.rule): derived for derived in rules}
    key = canonical_key(wanted.with_strength(CERTAIN)) if isinstance(wanted, Rule) else ""
    if key not in listed:
        close = get_close_matches(key, listed, 1)
        hint = f"; did you mean `{listed[close[0]].rule}`?" if close else ""
        raise refusal(f"this is not among the rules that `resolve` lists{hint}")
    return listed[key]
