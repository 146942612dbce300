"""Results to standard output and messages to standard error, clear of the progress line."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from kbedit.cli.progress_line import ProgressLine
from kbedit.language.syntax.diagnostics import Diagnostic

progress = ProgressLine()

LINES_PER_WRITE = 4096


def prepare_streams() -> None:
    """Write UTF-8 to files and pipes; on a console, escape what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            has_own_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(
                encoding=stream.encoding if has_own_encoding else "utf-8", errors="backslashreplace"
            )


def finish_output() -> None:
    progress.clear()
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes again as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_lines(lines: Iterable[str]) -> None:
    remaining = iter(lines)
    while batch := list(islice(remaining, LINES_PER_WRITE)):
        progress.clear()
        sys.stdout.write("\n".join(batch) + "\n")


def print_json(value: object) -> None:
    """Pass each probability through `without_dust` first."""
    print_lines([json.dumps(value, allow_nan=False)])


def print_notes(lines: Iterable[str]) -> None:
    """Print to standard error."""
    progress.clear()
    with suppress(OSError):  # this may be the note that says standard output failed
        sys.stdout.flush()  # keeps the two streams in order in one log
    for line in lines:
        print(line, file=sys.stderr)


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    print_notes(map(str, diagnostics))


def print_os_error(error: OSError) -> None:
    print_notes([f"{error.filename or 'kbedit'}: error: {error.strerror or error}"])


def aligned(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Text in columns: the first to the left, the others to the right."""
    texts = [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for first, *others in texts:
        cells = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        yield "  ".join([first.ljust(widths[0]), *cells]).rstrip()
