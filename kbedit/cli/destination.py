"""The `-o` of a command that converts a file, which never overwrites one unasked."""

import argparse
import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kbedit.cli.options import add_outside_option
from kbedit.cli.output import print_lines
from kbedit.files.disk import write_atomically
from kbedit.workspace.folder import OutsideFolder, check_inside


def add_destination(parser: argparse.ArgumentParser, metavar: str) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar=metavar, help="default: print it")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    add_outside_option(parser)


@contextmanager
def naming_the_option() -> Iterator[None]:
    """Have a refusal to write outside the folder say how a command is told to."""
    try:
        yield
    except OutsideFolder as error:
        raise OutsideFolder(error.target, error.folder, "add --allow-outside") from None


def check_link(args: argparse.Namespace) -> None:
    """Refuse an output that is a link out of its folder, as one that came with a base may be."""
    if args.output is not None and not args.allow_outside:
        with naming_the_option():
            check_inside(args.output, args.output)


def check_destination(args: argparse.Namespace, *sources: Path) -> None:
    """Call it before the work, so that a refusal comes at once."""
    check_link(args)
    output = args.output
    if output is None or not output.is_file():
        return
    if any(output.samefile(source) for source in sources):
        raise FileExistsError(errno.EEXIST, "this is also the file being read", str(output))
    if not args.force and output.stat().st_size:
        raise FileExistsError(errno.EEXIST, "it exists; add --force to replace it", str(output))


def deliver(args: argparse.Namespace, text: str) -> None:
    if args.output is None:
        print_lines([text.removesuffix("\n")])
    else:
        write_atomically(args.output, text)
