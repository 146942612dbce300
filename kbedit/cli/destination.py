"""The `-o` of a command that converts a file, which never overwrites one unasked."""

import argparse
import errno
from pathlib import Path

from kbedit.cli.output import print_lines
from kbedit.files.disk import write_atomically


def add_destination(parser: argparse.ArgumentParser, metavar: str) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar=metavar, help="default: print it")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def check_destination(args: argparse.Namespace, *sources: Path) -> None:
    """Call it before the work, so that a refusal comes at once."""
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
