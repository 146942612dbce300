"""Choose the command, run it, and turn whatever stops it into a message and an exit status."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from kbedit import __version__
from kbedit.cli.output import (
    finish_output,
    prepare_streams,
    print_diagnostics,
    print_notes,
    print_os_error,
)
from kbedit.collector import collector_paused
from kbedit.language.syntax.diagnostics import KBError

# name: (module in kbedit.cli, summary). Each module has `configure(parser)` and
# `run(args) -> int`, and is imported only when its command is called, to keep start-up short.
# It may have `prepare(words) -> words`, to mend its arguments before they are parsed.
COMMANDS = {
    "window": ("window", "open the editor; `kbedit [FILE]` does the same"),
    "infer": ("infer", "print every belief, by forward chaining"),
    "ask": ("ask", "answer one goal, by backward chaining"),
    "consult": ("consult", "run a case through the base, a question at a time"),
    "advise": ("tables.advise", "give each row of a table of new cases its advice"),
    "serve": ("serve", "put the adviser on a web page, with JSON for other programs"),
    "why": ("why", "explain one belief, or what is missing for it"),
    "graph": ("graph", "draw a support graph as SVG, PNG, PDF or DOT"),
    "check": ("check", "report diagnostics and test the `expect` lines"),
    "review": (
        "maintenance.review",
        "look for dead, clashing and redundant rules, gaps and impossible rates",
    ),
    "diff": ("maintenance.diff", "compare two versions of a base, and say what moved"),
    "report": ("maintenance.report", "write the base or a case as HTML or PDF, to be signed"),
    "resolve": ("resolve", "list the rules that resolution derives, or adopt one"),
    "prob": ("prob", "answer a query on the probability model"),
    "import": ("import_", "convert a table, a ProbLog program or a Bayesian network to .kb"),
    "export": ("export", "write the model as BIF, or beliefs or trials as CSV"),
    "learn": ("tables.learn", "learn a short base that predicts one column of a table"),
    "trials": ("tables.trials", "count each rule's trials in a table of cases"),
    "exceptions": (
        "tables.exceptions",
        "offer more specific rules for the cases that go wrong",
    ),
    "score": ("tables.score", "hide a column of a table, infer it and report how well"),
    "naive-bayes": ("tables.naive_bayes", "fit a naive Bayes model to a table of cases"),
}

# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    atexit.register(gc.freeze)  # or Python takes every object apart, for memory that it gives up
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KBError as error:
        print_diagnostics(error.diagnostics)
        return 1
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        print_os_error(error)
        return 1
    except MemoryError:
        print_notes(["kbedit: error: out of memory"])
        return 1
    except KeyboardInterrupt:
        print_notes(["kbedit: interrupted"])
        return INTERRUPTED
    finally:
        finish_output()
    return status


def _run(argv: list[str]) -> int:
    if not argv or not _names_a_command(argv[0]):
        argv = ["window", *argv]
    name = argv[0]
    if name not in COMMANDS:
        overview = _overview()
        overview.parse_known_args(argv[:1])  # exits for help, the version or an unknown command
        overview.error("the COMMAND comes first, and then its options")
    module, summary = COMMANDS[name]
    with collector_paused(importing=True):
        command = import_module(f"kbedit.cli.{module}")
    parser = argparse.ArgumentParser(prog=f"kbedit {name}", description=command.__doc__ or summary)
    command.configure(parser)
    # A command calls args.wrong_call(message) for a misuse that argparse cannot see.
    parser.set_defaults(wrong_call=parser.error)
    words = getattr(command, "prepare", list)(argv[1:])
    return int(command.run(parser.parse_intermixed_args(words)))


def _names_a_command(word: str) -> bool:
    """A bare word that is no file is a mistyped command, rather than a file for the window."""
    if word in COMMANDS or word.startswith("-"):
        return True
    return word.isalpha() and not os.access(word, os.F_OK)


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kbedit",
        usage="kbedit [FILE]\n       kbedit COMMAND ...",
        description="Edit and reason with facts and default rules. Beliefs are probability ranges.",
        epilog="`kbedit COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"kbedit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
