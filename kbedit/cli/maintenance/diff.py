"""Compare two versions of a base: its statements, and the beliefs, cases and rows that moved.

OLD and NEW may be two folders. It also takes what `git difftool` and a diff driver hand it.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kbedit.cli.maintenance.diff_output import as_json, lines_of
from kbedit.cli.maintenance.git_arguments import (
    Side,
    Sides,
    from_driver,
    from_folders,
    from_pair,
    is_under_git,
    last_tracked,
    with_dashes_guarded,
)
from kbedit.cli.options import add_base_options, add_json_option, given_settings
from kbedit.cli.output import print_diagnostics, print_json, print_lines, print_notes, progress
from kbedit.cli.tables.options import add_table_options, load_table
from kbedit.files.decoding import decode_text
from kbedit.files.disk import real_path
from kbedit.files.text_file import TextFile
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, naming_file
from kbedit.maintenance.diff.comparing import Diff, compare
from kbedit.maintenance.diff.versions import (
    errors_in,
    read_or_empty,
    read_version,
    standing_at,
    unread_includes,
)
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.includes import SUFFIX


class _Versions(NamedTuple):
    name: str
    old: Files
    new: Files


class _BadLink(Exception):
    """A link in git leads to no base."""


def prepare(words: list[str]) -> list[str]:
    return with_dashes_guarded(words)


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
        print_notes([f"{Path(words[0])}: unmerged, so there are no two versions to compare"])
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
    old, new = sides
    name = new.home or new.path or old.path
    is_foreign = new.home is not None and new.home.suffix.lower() != SUFFIX
    try:
        versions = _version(old, new, args), _version(new, old, args)
    except _BadLink as fault:
        print_notes([f"{name}: not compared, as {fault}"])
        return
    except KBError:
        if not is_foreign:
            raise
    else:
        if not (is_foreign and any(map(errors_in, versions))):
            yield _Versions(str(name), *versions)
            return
    print_notes([f"{name}: not a knowledge base"])


def _version(side: Side, other: Side, args: argparse.Namespace) -> Files:
    """A copy that is not beside its includes borrows those of its home, or of the other side."""
    path = side.path
    is_copy = side.home is not None and path is not None and path.is_absolute()
    homes = [each for each in (side.home if is_copy else None, path, other.path) if each]
    files = _with_includes(_read_side(side, args), homes or [Path()], (), is_copy, args)
    if path and files.main.path != path and any(m.disk.fingerprint for m in files.members[1:]):
        folder = files.main.disk.path.parent.resolve()
        print_notes([f"{path.name}: its includes are read as they now are, from {folder}"])
    return files


def _in_folders(old: Path, new: Path, args: argparse.Namespace) -> Iterator[_Versions]:
    """Yield each file that no other includes. Git leaves out those that did not change."""
    every = from_folders(old, new)
    pairs: dict[Path, list[File]] = {}
    for name, sides in every.items():
        try:
            pairs[name] = [standing_at(_read_side(s, args), s.home or name) for s in sides]
        except _BadLink as fault:
            print_notes([f"{name}: not compared, as {fault}"])
    read = []
    for at in (0, 1):
        present = [pair[at] for name, pair in pairs.items() if every[name][at].path]
        files = [pair[at] for pair in pairs.values()]
        read.append([_with_includes(f, [f.disk.path], present, at == 0, args) for f in files])
    included = [{m.disk.path for files in side for m in files.members[1:]} for side in read]
    for name, *pair in zip(pairs, *read, strict=True):
        if not any(f.main.disk.path in own for f, own in zip(pair, included, strict=True)):
            yield _Versions(str(name), *pair)


def _read_side(side: Side, args: argparse.Namespace) -> File:
    """A link stands for the base that it leads to. Raises _BadLink if there is none."""
    if side.home is None or (written := side.link_target()) is None:
        return read_or_empty(side.path, args.encoding, progress)
    target = real_path(side.home.parent / written)
    if target.suffix.lower() == SUFFIX:
        if target.is_file():
            print_notes([f"{side.home.name}: a link to {written}, which is read as it now is"])
            return File.read(target, args.encoding, progress)
        if file := _from_history(target, args):
            return file
    raise _BadLink(f"it is a link to {written}, which is missing or no {SUFFIX} file")


def _with_includes(
    file: File, homes: list[Path], in_hand: Sequence[File], is_past: bool, args: argparse.Namespace
) -> Files:
    """A past version may include files that only git still has."""
    extras = [File.read(each, args.encoding, progress) for each in args.with_files]
    sought: set[Path] = set()
    while True:
        files = read_version(file, homes, extras, in_hand, args.encoding, progress)
        missing = sorted(unread_includes(files) - sought) if is_past else []
        sought.update(missing)
        if not (found := [old for path in missing if (old := _from_history(path, args))]):
            return files
        in_hand = [*in_hand, *found]


def _from_history(path: Path, args: argparse.Namespace) -> File | None:
    if (data := last_tracked(path)) is None:
        return None
    print_notes([f"{path.name}: not in the working tree, so it is read as git last had it"])
    with naming_file(path):
        return File(Document(decode_text(data, args.encoding).text, progress), TextFile(path))
