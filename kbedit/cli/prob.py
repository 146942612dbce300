"""Ask the probability model. With no query, print the posterior of every variable."""

import argparse
import unicodedata

from kbedit.bayes.enumeration import answer_by_enumeration
from kbedit.bayes.errors import ModelError
from kbedit.bayes.independence import check_independence, model_saving
from kbedit.bayes.model import Answer, Model
from kbedit.bayes.steps import show_answer, worked_steps
from kbedit.belief.ranges import without_dust
from kbedit.cli.base import load_base
from kbedit.cli.options import add_base_arguments, add_case_option, add_json_option, parse_argument
from kbedit.cli.output import print_json, print_lines, print_notes
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.model_statements import BOOLEAN, Query
from kbedit.language.syntax.terms import Atom, Constant

Report = tuple[list[str], dict[str, object]]  # as text and as JSON


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_case_option(parser)
    parser.add_argument(
        "query", nargs="?", metavar="QUERY", help="such as 'P(sky = rain | wind)' or 'P(sky)'"
    )
    parser.add_argument("--steps", action="store_true", help="show the working")
    parser.add_argument(
        "--by",
        choices=("junction-tree", "enumeration"),
        default="junction-tree",
        help="the method; enumeration is the plain reference, for small models",
    )
    parser.add_argument(
        "--independent",
        nargs=2,
        metavar=("A", "B"),
        help="test two variables, or two comma-separated groups, for independence",
    )
    parser.add_argument(
        "--given", action="append", default=[], metavar="C", help="for --independent (repeatable)"
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.query is not None and args.independent:
        args.wrong_call("give a query or --independent, not both")
    if args.given and not args.independent:
        args.wrong_call("--given goes with --independent; in a query, write P(a | c)")
    if args.query is None and (args.steps or args.by == "enumeration"):
        args.wrong_call("--steps and --by need a query")
    query = None if args.query is None else parse_argument(parse_query, args.query, "query")
    model = load_base(args).reasoner.model
    if model is None:
        print_notes([f"{args.file}: error: there is no probability model: no `variable` line"])
        return 1
    try:
        if query is not None:
            lines, fields = _answer(model, query, args)
        else:
            lines, fields = _independence(model, args) if args.independent else _marginals(model)
    except ModelError as error:
        print_notes([f"<query>:1:1: error: {error}"])
        return 1
    if args.json:
        print_json(fields)
    else:
        print_lines(lines)
    return 0


def _answer(model: Model, query: Query, args: argparse.Namespace) -> Report:
    answer = (
        answer_by_enumeration(model, query) if args.by == "enumeration" else model.answer(query)
    )
    lines, fields = show_answer(query, answer), _answer_fields(model, query, answer)
    if args.steps:
        fields["steps"] = steps = worked_steps(model, query)
        lines += ["", *steps]
    return lines, fields


def _answer_fields(model: Model, query: Query, answer: Answer) -> dict[str, object]:
    if isinstance(answer, dict):
        return {"distribution": _by_name(answer)}
    fields: dict[str, object] = {"probability": without_dust(answer)}
    target = query.target
    if isinstance(target, Atom) and not target.args:
        values = model.variables[target.predicate]
        # Of a variable in {TRUE, FALSE}, P(x) is as much a distribution as a probability.
        if set(values) != set(BOOLEAN):
            chances = {"true": answer, "false": 1 - answer}
            fields["distribution"] = _by_name({v: chances[str(v).lower()] for v in values})
    return fields


def _marginals(model: Model) -> Report:
    marginals = {name: model.marginal(name) for name in model.variables}
    lines = [line for name in marginals for line in show_answer(Query(Atom(name)), marginals[name])]
    saving = model_saving(model.network)
    fields = {"marginals": {name: _by_name(found) for name, found in marginals.items()}}
    return [*lines, f"{saving}."], {**fields, "numbers": saving.needed}


def _independence(model: Model, args: argparse.Namespace) -> Report:
    def names(*words: str) -> list[str]:
        typed = [unicodedata.normalize("NFC", word) for word in words]
        groups = ([word] if word in model.declared else word.split(",") for word in typed)
        return [name if name in model.declared else name.strip() for g in groups for name in g]

    first, second = map(names, args.independent)
    result = check_independence(model.network, first, second, names(*args.given))
    fields: dict[str, object] = {
        "independent": result.independent,
        "d_separated": result.d_separated,
    }
    if result.saving:
        fields |= {"numbers": result.saving.needed, "full_table": result.saving.full}
    return [str(result)], fields


def _by_name(distribution: dict[Constant, float]) -> dict[str, float]:
    return {str(value): without_dust(chance) for value, chance in distribution.items()}
