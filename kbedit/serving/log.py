"""The table of finished cases, which its owner opens in a spreadsheet to fill in the outcomes.

A spreadsheet may lock the table, or save a copy that lacks the cases that came while it was open.
So a case goes first to a journal beside the table, and stays there until another program has
saved the table with that case, or a later one, in it.
"""

import csv
import datetime
import io
import json
import random
import re
import threading
import time
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kbedit.files.disk import bytes_if_any, fingerprint, write_atomically
from kbedit.formats.csv_export import as_text
from kbedit.formats.delimited import read_delimited
from kbedit.formats.grid import error
from kbedit.language.syntax.terms import Constant
from kbedit.tables.reading.header import plain_name

CASE_ID = "^[A-Za-z][A-Za-z0-9_-]{0,63}$"  # a letter first, or a spreadsheet would see a number
OTHER_ANSWERS = "other_answers"  # a column that is added only when some case needs it
_ID_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ"  # none looks like another
_SECONDS_TO_FINISH_SAVING = 1.0
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


def new_case_id(seed: str | None = None) -> str:
    """Return an id that is random, or else always the same for that seed."""
    chance = random.Random(seed)
    return "-".join(["C", *("".join(chance.choices(_ID_LETTERS, k=5)) for _ in "12")])


class _Entry(NamedTuple):
    answered_at: str
    cells: dict[str, Constant]
    outcomes: list[str]  # the columns that are for the owner to fill in


class CaseLog:
    """Any thread may `record`, and one at a time may `write`. Raises as `write` does."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.suffix.lower() != ".csv":
            raise error(path, 1, "the name of a log must end in .csv")
        self._journal = path.with_name(f".{path.name}.journal")
        try:
            kept = json.loads(bytes_if_any(self._journal) or "{}")
        except ValueError:
            raise error(self._journal, 1, "the log's journal is damaged; move it away") from None
        self._entries = {case: _Entry(*each) for case, each in kept.get("entries", {}).items()}
        self._waiting = set[str](kept.get("waiting", ()))  # cases that have yet to be written
        self._written: str | None = kept.get("written")  # the fingerprint of the table then
        self._outcomes = list[str](kept.get("outcomes", ()))
        self._stamp: object = None
        self._closed: set[str] = set()  # cases that have an outcome
        self._lock = threading.Lock()
        self._read()
        self._keep_journal()  # so that a folder that cannot be written is found at once

    def record(self, case_id: str, cells: Mapping[str, Constant], outcomes: list[str]) -> bool:
        """Add the case, or correct it. Returns False if it has an outcome, and so is left alone."""
        # With its offset, a spreadsheet leaves the time as text.
        now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        with self._lock:
            if case_id in self._closed:
                return False
            if case_id not in self._entries or self._entries[case_id].cells != cells:
                self._entries.pop(case_id, None)  # the entries are in order of time
                self._entries[case_id] = _Entry(now, dict(cells), outcomes)
                self._waiting.add(case_id)
                self._outcomes = outcomes
                self._keep_journal()
        return True

    def write(self) -> None:
        """Bring the table up to date. After an OSError or a KBError, the cases go on waiting."""
        status = self.path.stat() if self.path.exists() else None
        stamp = status and (status.st_mtime_ns, status.st_size)
        if not self._waiting and (stamp == self._stamp or not status):
            return
        before = bytes_if_any(self.path)
        is_foreign = fingerprint(before) != self._written
        if is_foreign and status and abs(time.time() - status.st_mtime) < _SECONDS_TO_FINISH_SAVING:
            return
        table = self._read()
        with self._lock:
            if is_foreign:
                self._forget_what_was_seen(table if status else None)
            self._closed = table.cases_with_any(self._outcomes)
            due = {
                case: entry
                for case, entry in self._entries.items()
                if case in self._waiting or not table.has(case, entry)
            }
        for case, entry in due.items():
            table.put(case, entry)
        after = table.as_bytes() if due else before
        if due and after:
            if bytes_if_any(self.path) != before:
                return
            write_atomically(self.path, after)
        with self._lock:
            self._waiting -= {case for case, entry in due.items() if self._entries[case] is entry}
            self._written, self._stamp = fingerprint(after), stamp
            self._keep_journal()

    def _forget_what_was_seen(self, table: "_Table | None") -> None:
        """What the owner has had in sight is theirs to change or delete, as is a whole table."""
        written = [case for case in self._entries if case not in self._waiting]
        while table and written and not table.has(written[-1], self._entries[written[-1]]):
            written.pop()
        for case in written:
            del self._entries[case]

    def _read(self) -> "_Table":
        grid = read_delimited(self.path) if self.path.exists() else None
        if not (grid and grid.rows):
            return _Table([["case_id", "answered_at"]], 0, ",")
        lines = [row.cells for row in grid.rows]
        for top, line in enumerate(lines):
            if {"case_id", "answered_at"} <= set(map(_key, line)):
                return _Table(lines, top, grid.separator or ",")
        cause = "a log has the columns case_id and answered_at, and this table does not"
        raise error(self.path, 1, cause)

    def _keep_journal(self) -> None:
        kept: dict[str, Any] = {"entries": self._entries, "waiting": sorted(self._waiting)}
        kept |= {"written": self._written, "outcomes": self._outcomes}
        write_atomically(self._journal, json.dumps(kept), private=True)


class _Table:
    """It keeps the owner's titles, columns, order, separator and decimal mark."""

    def __init__(self, lines: list[list[str]], top: int, separator: str) -> None:
        self._lines, self._header, self._separator = lines, lines[top], separator
        width = max(map(len, lines))
        for line in lines:
            line += [""] * (width - len(line))
        ids, self._times = self._place("case_id"), self._place("answered_at")
        self._rows = {row[ids]: row for row in lines[top + 1 :]}
        has_commas = any(_DECIMAL_COMMA.fullmatch(cell) for row in lines for cell in row)
        self._decimal_mark = "," if has_commas and separator == ";" else "."

    def has(self, case: str, entry: _Entry) -> bool:
        return case in self._rows and self._rows[case][self._times] == entry.answered_at

    def cases_with_any(self, columns: list[str]) -> set[str]:
        places = [at for at, name in enumerate(self._header) if _key(name) in map(_key, columns)]
        return {case for case, row in self._rows.items() if any(row[at] for at in places)}

    def put(self, case: str, entry: _Entry) -> None:
        if case not in self._rows:
            self._rows[case] = [""] * len(self._header)
            self._lines.append(self._rows[case])
        cells = {"case_id": case, "answered_at": entry.answered_at} | {
            name: as_text(v) if isinstance(v, str) else str(v).replace(".", self._decimal_mark)
            for name, v in entry.cells.items()
        }
        if OTHER_ANSWERS in self._header:
            cells.setdefault(OTHER_ANSWERS, "")
        for name in (*cells, *entry.outcomes):
            place = self._place(name, taken={*cells, *entry.outcomes})
            if name in cells:
                self._rows[case][place] = cells[name]

    def as_bytes(self) -> bytes:
        out = io.StringIO()
        csv.writer(out, delimiter=self._separator).writerows(self._lines)
        return out.getvalue().encode("utf-8-sig")

    def _place(self, name: str, taken: Container[str] = ()) -> int:
        """Find the column, which may have been retyped as "Days late", or else add it."""
        title = as_text(name)
        if title in self._header:
            return self._header.index(title)
        for place, other in enumerate(self._header):
            if other not in taken and _key(other) == _key(title):
                return place
        for line in self._lines:
            line.append(title if line is self._header else "")
        return len(self._header) - 1


def _key(title: str) -> str:
    return plain_name(title).casefold()
