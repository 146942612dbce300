"""Draw the support graph of one belief, or the whole base, into a file. Needs no display."""

import argparse
import errno
from pathlib import Path

from kbedit.cli.base import load_inferred_base
from kbedit.cli.destination import check_link
from kbedit.cli.display import QT_LIBRARIES, library_advice
from kbedit.cli.goal import add_goal_argument, ground_goal, typo_hint
from kbedit.cli.options import add_base_arguments, add_case_option, add_outside_option
from kbedit.cli.output import print_notes
from kbedit.explain.graphs.base_map import whole_base
from kbedit.explain.graphs.diagram import FILE_KINDS, Diagram
from kbedit.explain.graphs.dot import to_dot
from kbedit.explain.graphs.signature import is_signed, signed
from kbedit.explain.support_graph import Unfolding, support_graph
from kbedit.files.disk import write_atomically

_ROOM = 120  # in nodes: a file can be zoomed, and cannot be clicked open


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_case_option(parser)
    add_goal_argument(parser, without="the whole base is drawn")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(FILE_KINDS)
    )
    parser.add_argument(
        "--force", action="store_true", help="replace OUT even if kbedit did not draw it"
    )
    add_outside_option(parser)
    parser.add_argument(
        "--depth",
        type=int,
        default=Unfolding().depth,
        metavar="N",
        help="how many rules deep to go (default %(default)s)",
    )
    parser.add_argument(
        "--consequences", action="store_true", help="also draw what rests on the belief"
    )
    parser.add_argument("--down", action="store_true", help="top to bottom, not left to right")


def run(args: argparse.Namespace) -> int:
    suffix = args.output.suffix.lower()
    if suffix not in FILE_KINDS:
        args.wrong_call(f"the name of OUT must end in one of {', '.join(FILE_KINDS)}")
    if args.depth < 1:
        args.wrong_call("--depth must be at least 1")
    if suffix != ".dot" and (advice := library_advice(QT_LIBRARIES)):
        print_notes([f"kbedit: error: {advice}", "A .dot file can be written without them."])
        return 1
    check_link(args)
    _check_output(args, suffix)
    goal = None if args.atom is None else ground_goal(args)
    base = load_inferred_base(args)
    with base.placing_errors():
        if goal is None:
            diagram = whole_base(base.reasoner)
        else:
            unfolding = Unfolding(args.depth, _ROOM, onward=args.depth * args.consequences)
            diagram = support_graph(base.reasoner, goal, unfolding)
    write_atomically(args.output, _drawn(diagram, base.reasoner.settings.tag, suffix, args.down))
    hint = goal and len(diagram.graph) == 1 and typo_hint(goal.atom, base)
    print_notes([hint] if hint else diagram.notes)
    return 0


def _check_output(args: argparse.Namespace, suffix: str) -> None:
    old = args.output.read_bytes() if args.output.is_file() and not args.force else b""
    if old and not is_signed(old, suffix):
        cause = "it is not a picture as kbedit drew it; add --force to replace it"
        raise FileExistsError(errno.EEXIST, cause, str(args.output))


def _drawn(diagram: Diagram, tag: str, suffix: str, downward: bool) -> bytes:
    if suffix == ".dot":
        return signed(to_dot(diagram, tag, downward).encode(), suffix)
    from kbedit.gui.graph.export import exported

    return exported(diagram, tag, suffix, downward)
