"""Open the editor on FILE, or on its start page."""

import argparse
from pathlib import Path

from kbedit.cli.display import window_advice
from kbedit.cli.output import print_notes
from kbedit.collector import collector_paused


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help="a knowledge base, or a new .kb file"
    )


def run(args: argparse.Namespace) -> int:
    if args.file:  # a mistyped name is better told here than behind a window
        (args.file.parent if args.file.suffix.lower() == ".kb" else args.file).stat()
    if advice := window_advice():
        print_notes([f"kbedit: error: {advice}"])
        return 1
    with collector_paused(importing=True):
        from kbedit.gui import launch

    return launch.run(args.file)
