"""Compare two versions of a base: its statements, and the beliefs, cases and rows that moved.

OLD and NEW may be two folders. It also takes what `git difftool` and a diff driver hand it.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kbedit.cli.maintenance.diff_output import as_json, lines_of
from kbedit.cli.maintenance.git_arguments import (
    Sides,
    from_driver,
    from_folders,
    from_pair,
    is_under_git,
    working_tree,
)
from kbedit.cli.options import add_base_options, add_json_option, given_settings
from kbedit.cli.output import print_diagnostics, print_json, print_lines, print_notes, progress
from kbedit.cli.tables.options import add_table_options, load_table
from kbedit.language.syntax.diagnostics import Diagnostic, KBError
from kbedit.maintenance.diff.comparing import Diff, compare
from kbedit.maintenance.diff.versions import errors_in, read_or_empty, read_version, standing_at
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.includes import SUFFIX


class _Versions(NamedTuple):
    name: str
    old: Files
    new: Files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] OLD NEW [CASES]"
    parser.add_argument(
        "words", nargs="+", metavar="OLD NEW [CASES]", help="two bases, and a table"
    )
    parser.add_argument("--cases", type=Path, metavar="CASES", help="the table, for use from git")
    parser.add_argument("--all", action="store_true", help="list all that moved, however much")
    parser.add_argument("--exit-code", action="store_true", help="give status 1 if they differ")
    add_base_options(parser)
    add_table_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    words = args.words
    if len(words) == 1 and is_under_git():  # how a driver is told of a merge conflict
        print_notes([f"{words[0]}: unmerged, so there are no two versions to compare"])
        return 0
    if (sides := from_driver(words)) is None:
        if len(words) not in (2, 3):
            args.wrong_call("give OLD and NEW, and at most a table of cases after them")
        args.cases = Path(words[2]) if words[2:] else args.cases
    are_folders = sides is None and all(Path(word).is_dir() for word in words[:2])
    if are_folders:
        pairs = list(_in_folders(Path(words[0]), Path(words[1]), args))
    else:
        pairs = list(_in_files(sides or from_pair(*words[:2]), args))
    outcomes = [_compare(each, args) for each in pairs]
    if args.json:
        fields = [
            {"file": pair.name, **as_json(result, pair.old, pair.new)}
            for pair, result in zip(pairs, outcomes, strict=True)
            if result is not None
        ]
        if are_folders or fields:
            print_json({"files": fields} if are_folders else fields[0])
    # Git gives up on all the other files if a driver fails on one.
    has_failed = None in outcomes and not is_under_git()
    return int(has_failed or (args.exit_code and any(outcomes)))


def _compare(versions: _Versions, args: argparse.Namespace) -> Diff | None:
    name, *sides = versions
    errors: list[Diagnostic] = []
    for side, files in zip(("old", "new"), sides, strict=True):
        print_diagnostics(files.notices())
        if own := errors_in(files):
            print_notes([f"{name}: not compared, as the {side} version has errors:"])
            print_diagnostics(own)
        errors += own
    if errors:
        return None
    old, new = (files.document.statements() for files in sides)
    table = load_table(args.cases, args, [*old, *new]) if args.cases else None
    result = compare(old, new, table, given_settings(args), progress)
    if not args.json:
        print_lines([*lines_of(result, args.all), f"{name}: {result.summary()}"])
    return result


def _in_files(sides: Sides, args: argparse.Namespace) -> Iterator[_Versions]:
    name = sides.home or sides.new or sides.old
    is_foreign = sides.home is not None and sides.home.suffix.lower() != SUFFIX
    try:
        old, new = (
            _version(path, sides.home, other, args)
            for path, other in ((sides.old, sides.new), (sides.new, sides.old))
        )
    except KBError:
        if not is_foreign:
            raise
    else:
        if not (is_foreign and (errors_in(old) or errors_in(new))):
            yield _Versions(str(name), old, new)
            return
    print_notes([f"{name}: not a knowledge base"])


def _version(
    path: Path | None, home: Path | None, other: Path | None, args: argparse.Namespace
) -> Files:
    """A copy that is not beside its includes borrows those of its home, or of the other side."""
    file = read_or_empty(path, args.encoding, progress)
    is_copy = home is not None and path is not None and path.is_absolute()
    homes = [each for each in (home if is_copy else None, path, other) if each] or [Path()]
    files = _read(file, homes, (), args)
    if path and files.main.path != path and len(files.members) > 1:
        folder = files.main.disk.path.parent.resolve()
        print_notes([f"{path.name}: its includes are read as they now are, from {folder}"])
    return files


def _in_folders(old: Path, new: Path, args: argparse.Namespace) -> Iterator[_Versions]:
    """Each file that no other includes. Git leaves out those that did not change."""
    every, tree = from_folders(old, new), working_tree()
    read = []
    for at, folder in enumerate((old, new)):
        files = [
            standing_at(
                read_or_empty(s[at], args.encoding, progress), (tree or folder) / str(s.home)
            )
            for s in every
        ]
        present = [file for file, sides in zip(files, every, strict=True) if sides[at]]
        read.append([_read(file, [file.disk.path], present, args) for file in files])
    included = [{m.disk.path for files in side for m in files.members[1:]} for side in read]
    for sides, *pair in zip(every, *read, strict=True):
        if not any(f.main.disk.path in own for f, own in zip(pair, included, strict=True)):
            yield _Versions(str(sides.home), *pair)


def _read(
    file: File, homes: list[Path], in_hand: Sequence[File], args: argparse.Namespace
) -> Files:
    extras = [File.read(each, args.encoding, progress) for each in args.with_files]
    return read_version(file, homes, extras, in_hand, args.encoding, progress)
