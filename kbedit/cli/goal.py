"""The ATOM or GOAL argument of the commands that are about one belief."""

import argparse
from collections.abc import Collection

from kbedit.cli.options import parse_argument
from kbedit.explain.wording import counted
from kbedit.language.checks.typos import likely_meanings
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.contents import NameCounts
from kbedit.language.syntax.statements import Case
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Literal, show_term
from kbedit.workspace.cases import kept_cases, subject_of
from kbedit.workspace.workspace import Workspace


def add_goal_argument(parser: argparse.ArgumentParser, without: str = "") -> None:
    """`without` says what happens if it is left out, and so makes it optional."""
    description = "such as 'flies(Tweety)'" + (f"; without it, {without}" if without else "")
    parser.add_argument("atom", metavar="ATOM", nargs="?" if without else None, help=description)


def ground_goal(args: argparse.Namespace) -> Literal:
    goal = parse_argument(parse_literal, args.atom, "atom")
    if variables := goal.variables():
        args.wrong_call(f"put a name in place of {variables[0]}; `kbedit ask` lists the candidates")
    return goal


def typo_hint(goal: Atom, base: Workspace) -> str | None:
    """What the base never mentions, lest [0, 1] for a mistyped goal be taken as an answer."""
    if goal.predicate == HAS_VALUE:
        return None
    stated = [each for each in base.statements if not isinstance(each, Case)]
    words = NameCounts([*stated, *(base.case.statements if base.case else ())])
    subjects = [subject_of(base.case.kept)] if base.case and base.case.kept else []
    words.individuals.update(each for each in subjects if isinstance(each, str))
    strangers = [name for name in goal.args if name not in words.individuals]
    for case in kept_cases(base.statements).values():
        if (subject := subject_of(case)) in strangers and subject not in subjects:
            return f"{show_term(subject)} is in a case; add --case {show_term(case.name)}"
    if goal.predicate not in words.predicates:
        return _never_mentioned(goal.predicate, words.predicates)
    arities = [arity for name, arity in words.signatures if name == goal.predicate]
    if len(goal.args) not in arities:
        return f"{show_term(goal.predicate)} has {counted(arities[0], 'argument')} in this base"
    for name in goal.args:
        if isinstance(name, str) and name not in words.individuals:
            if len(name) == 1 and name.isascii():
                return f"{show_term(name)} is a name here; a variable is written ?x"
            return _never_mentioned(name, words.individuals)
    return None


def _never_mentioned(name: str, known: Collection[str]) -> str:
    same_letters = (other for other in known if other.casefold() == name.casefold())
    meant = next(same_letters, None) or likely_meanings([name], known).get(name)
    hint = f"; did you mean {show_term(meant)}?" if meant else ""
    return f"the base never mentions {show_term(name)}{hint}"
