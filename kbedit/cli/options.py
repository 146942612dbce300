"""The arguments that several commands share."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from kbedit.files.decoding import encoding_named
from kbedit.language.parsing.parser import parse_setting
from kbedit.language.syntax.diagnostics import KBError, naming_file
from kbedit.language.syntax.settings import CHOICES, FRACTIONS, KEYS

T = TypeVar("T")

SETTING_HELP = {
    "g": "gullibility: the chance that a rate lies outside the range from its trials",
    "c1": "leave out steps that weigh less than this",
    "c2": "stop asking once the goal's tag exceeds this",
    "method": "how trials become ranges",
    "tag": "the number of a range that c2 and colours read",
    "combine": "whether reference classes settle clashes, or Dempster's rule alone",
    "signs": "whether ranges allow for signs that overlap, or take them to be independent",
}


def add_base_arguments(parser: argparse.ArgumentParser) -> None:
    """FILE and the options that `load_base` reads."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a knowledge base")
    add_base_options(parser)


def add_base_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="with_files",
        type=Path,
        action="append",
        default=[],
        metavar="CASE.kb",
        help="add this file's statements; its settings win (repeatable)",
    )
    add_encoding_option(parser)
    group = parser.add_argument_group("settings, which override those in the files")
    for key in FRACTIONS:
        group.add_argument(
            f"--{key}", type=partial(_fraction, key), metavar="0..1", help=SETTING_HELP[key]
        )
    for key, choices in CHOICES.items():
        group.add_argument(f"--{key}", choices=choices, help=SETTING_HELP[key])


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    """A command that reads a base and a table has one such option, for both."""
    with suppress(argparse.ArgumentError):
        parser.add_argument(
            "--encoding",
            type=_encoding,
            metavar="NAME",
            help="of files that are not Unicode, such as windows-1251 (default: a guess)",
        )


def add_case_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--case", metavar="NAME", help="reason on this case of the base")


def add_outside_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-outside",
        action="store_true",
        help="write even where an include or a link leads out of the file's folder",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def given_settings(args: argparse.Namespace) -> dict[str, float | str]:
    values = {key: getattr(args, key) for key in KEYS}
    return {key: value for key, value in values.items() if value is not None}


def parse_argument(parse: Callable[[str], T], text: str, name: str) -> T:
    """Parse a goal or a query, so that its errors read `<name>:1:column: error: cause`."""
    with naming_file(f"<{name}>"):
        return parse(text)


def _encoding(name: str) -> str:
    try:
        return encoding_named(name)
    except KBError as error:
        raise argparse.ArgumentTypeError(error.diagnostics[0].cause) from None


def _fraction(key: str, text: str) -> float:
    try:
        return float(parse_setting(key, text).value)
    except KBError as error:
        raise argparse.ArgumentTypeError(error.diagnostics[0].cause) from None
