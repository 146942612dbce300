"""The knowledge base that a command works on: FILE, then each `--with` file."""

import argparse
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kbedit.cli.options import given_settings
from kbedit.cli.output import print_diagnostics, progress
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.document.several_files import diagnostics_together
from kbedit.language.entries.index import Role
from kbedit.language.syntax.diagnostics import (
    Diagnostic,
    KBError,
    Problem,
    errors_among,
    naming_file,
    refusal,
)
from kbedit.language.syntax.settings import KEYS
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.text_file import TextFile


class Base:
    """`document` is FILE alone, so it is safe to edit and save; the rest is of every file."""

    def __init__(
        self, paths: Sequence[Path], settings: dict[str, float | str], encoding: str | None
    ) -> None:
        distinct: dict[str, Path] = {}  # a file read twice would double its trials
        for path in paths:
            distinct.setdefault(os.path.realpath(path), path)
        files = {str(path): _read(path, encoding) for path in distinct.values()}
        self._file, self.document = files[str(paths[0])]
        documents = {path: document for path, (_, document) in files.items()}
        self._documents = _with_last_settings(documents)
        self.statements = [each for file in self._documents.values() for each in file.statements()]
        self.reasoner = Reasoner(self.statements, overrides=settings, progress=progress)

    def save(self) -> None:
        self._file = self._file.save(self.document.text)

    def diagnostics(self, problems: Iterable[Problem]) -> list[Diagnostic]:
        """The text's own diagnostics and the given problems, each placed in its file."""
        return diagnostics_together(self._documents, problems)

    def report(self, problems: Iterable[Problem]) -> None:
        """Print the diagnostics. If any is an error, the command ends with status 1."""
        diagnostics = self.diagnostics(problems)
        if errors_among(diagnostics):
            raise KBError(diagnostics)
        print_diagnostics(diagnostics)

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Wrap backward chaining, which meets a ground loop or a limit only as it goes."""
        try:
            yield
        except ReasoningError as error:
            raise KBError(errors_among(self.diagnostics(error.problems))) from None


def load_base(args: argparse.Namespace) -> Base:
    """Read and check the files, without forward chaining."""
    base = Base([args.file, *args.with_files], given_settings(args), args.encoding)
    base.report(base.reasoner.static_problems())
    return base


def load_inferred_base(args: argparse.Namespace) -> Base:
    """Read the files, chain forward, and report what that finds too."""
    base = Base([args.file, *args.with_files], given_settings(args), args.encoding)
    base.report(base.reasoner.problems())
    return base


def _read(path: Path, encoding: str | None) -> tuple[TextFile, Document]:
    file, text = TextFile.read(path, encoding)
    print_diagnostics([file.notice] if file.notice else [])
    document = Document(text, progress)
    if path.suffix.lower() != ".kb" and document.errors():
        from kbedit.formats.grid import TABLE_SUFFIXES
        from kbedit.formats.importing import SUFFIXES

        if path.suffix.lower() in (*TABLE_SUFFIXES, *SUFFIXES):
            cause = "a knowledge base belongs here; `kbedit import` converts this kind of file"
            with naming_file(path):
                raise refusal(cause)
    return file, document


def _with_last_settings(documents: dict[str, Document]) -> dict[str, Document]:
    """Where files set the same key, switch off all but the last file's lines, in copies."""
    settled = dict(documents)
    for key in KEYS:
        setters = [path for path, document in settled.items() if document.linked(Role.SETS, key)]
        for path in setters[:-1]:
            document = settled[path] = settled[path].copy()
            for entry in document.linked(Role.SETS, key):
                document.apply(edits.switch(document, entry, enabled=False))
    return settled
