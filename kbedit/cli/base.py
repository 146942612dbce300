"""The knowledge base that a command works on: FILE, then each `--with` file."""

import argparse
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from kbedit.cli.destination import naming_the_option
from kbedit.cli.options import given_settings
from kbedit.cli.output import print_diagnostics, progress
from kbedit.language.syntax.diagnostics import KBError, Problem, errors_among, naming_file, refusal
from kbedit.workspace.cases import case_named, opened
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.workspace import Workspace


def open_base(path: Path, args: argparse.Namespace) -> Workspace:
    """Read the files, and open the case that `--case` names. Nothing is checked yet."""
    main, *extras = (_read(each, args.encoding) for each in (path, *args.with_files))
    files = Files(main, extras, encoding=args.encoding, progress=progress)
    print_diagnostics(files.notices())
    base = Workspace(files, given_settings(args), progress)
    if (name := getattr(args, "case", None)) is not None:
        try:
            base.open_case(opened(case_named(base.document, unicodedata.normalize("NFC", name))))
        except ValueError as error:
            _report(base, ())  # a mistake in the case may be why it was not found
            with naming_file("<case>"):
                raise refusal(str(error)) from None
    return base


def load_base(args: argparse.Namespace) -> Workspace:
    """Read and check the files, without forward chaining."""
    base = open_base(args.file, args)
    _report(base, base.reasoner.static_problems())
    return base


def load_inferred_base(args: argparse.Namespace) -> Workspace:
    """Read the files, chain forward, and report what that finds too."""
    base = open_base(args.file, args)
    _report(base, base.reasoner.problems())
    return base


def checked_files(path: Path, encoding: str | None) -> Files:
    """For a command that has none of the options of a base."""
    files = Files(_read(path, encoding), encoding=encoding, progress=progress)
    print_diagnostics(files.notices())
    base = Workspace(files, progress=progress)
    _report(base, base.reasoner.problems())
    return files


def save_base(base: Workspace, allow_outside: bool) -> list[File]:
    """Write the files that the command has edited, and return them."""
    with naming_the_option():
        return base.files.save(allow_outside)


def _report(base: Workspace, problems: Iterable[Problem]) -> None:
    """Print the diagnostics. If any is an error, the command ends with status 1."""
    diagnostics = base.diagnostics(problems)
    if errors_among(diagnostics):
        raise KBError(diagnostics)
    print_diagnostics(diagnostics)


def _read(path: Path, encoding: str | None) -> File:
    file = File.read(path, encoding, progress)
    if path.suffix.lower() != ".kb" and file.document.errors():
        from kbedit.formats.grid import TABLE_SUFFIXES
        from kbedit.formats.importing import SUFFIXES

        if path.suffix.lower() in (*TABLE_SUFFIXES, *SUFFIXES):
            cause = "a knowledge base belongs here; `kbedit import` converts this kind of file"
            with naming_file(path):
                raise refusal(cause)
    return file
