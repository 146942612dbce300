"""Put the adviser on a web page for people who never see a rule, with JSON for other programs."""

import argparse
import logging
import os
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from kbedit import limits
from kbedit.cli.options import add_encoding_option
from kbedit.cli.output import print_lines, print_notes
from kbedit.serving.server import LOOPBACK, Server

_PORT = 8750


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a knowledge base")
    parser.add_argument(
        "--port", type=int, default=_PORT, metavar="N", help=f"0 for any (default: {_PORT})"
    )
    parser.add_argument(
        "--host",
        default=LOOPBACK,
        metavar="ADDRESS",
        help="0.0.0.0 lets in other computers that have the link (default: this computer only)",
    )
    parser.add_argument(
        "--log", type=Path, metavar="CASES.csv", help="add each finished case to this table"
    )
    parser.add_argument("--no-open", action="store_true", help="do not open the page")
    # The window holds the other end of the input, so the server cannot outlive it.
    parser.add_argument("--until-input-ends", action="store_true", help=argparse.SUPPRESS)
    add_encoding_option(parser)
    parser.epilog = (
        "The link for another --host holds a new token, or else the one in KBEDIT_TOKEN. "
        f"A request may have {limits.MAX_REQUEST_BYTES:,} bytes, "
        f"and take {limits.MAX_REQUEST_SECONDS} seconds of reasoning."
    )


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port < 2**16:
        args.wrong_call("a port is a number from 0 to 65535")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kbedit").setLevel(logging.INFO)
    token = os.environ.get("KBEDIT_TOKEN")
    with (
        Server(args.file, args.port, args.host, args.log, token, args.encoding) as server,
        suppress(KeyboardInterrupt),
    ):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the log is written
        print_lines([server.url])
        sys.stdout.flush()
        if args.until_input_ends:
            sys.stdin.read()
            return 0
        print_notes([f"Serving {args.file.name} at that link. Press Ctrl+C to stop."])
        if not args.no_open:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.wait()
    return 0
