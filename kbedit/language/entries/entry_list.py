"""A document's entries in order, in blocks, so that an edit renumbers blocks rather than lines."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from operator import attrgetter

from kbedit.language.entries.entry import Entry

_BLOCK_SIZE = 512
_line_count = attrgetter("line_count")


@dataclass(slots=True, eq=False)
class _Block:
    entries: list[Entry]
    line_count: int

    def lines_before(self, position: int) -> int:
        if self.line_count == len(self.entries):
            return position
        return sum(map(_line_count, self.entries[:position]))

    def position_at(self, offset: int) -> int:
        if self.line_count == len(self.entries):
            return offset
        return bisect_right(list(accumulate(map(_line_count, self.entries))), offset)


def _in_blocks(entries: list[Entry]) -> list[_Block]:
    starts = range(0, len(entries), _BLOCK_SIZE)
    chunks = (entries[start : start + _BLOCK_SIZE] for start in starts)
    return [_Block(chunk, sum(map(_line_count, chunk))) for chunk in chunks]


class EntryList:
    """There is always a block, and only a lone block is ever empty."""

    def __init__(self, entries: list[Entry]) -> None:
        self._blocks = _in_blocks(entries) or [_Block([], 0)]
        self._length = len(entries)
        self._renumber()

    def _renumber(self) -> None:
        self._first_lines = list(accumulate(map(_line_count, self._blocks), initial=1))

    @cached_property
    def _homes(self) -> dict[Entry, _Block]:
        return {entry: block for block in self._blocks for entry in block.entries}

    def prepare(self) -> None:
        """Does now what the first edit would otherwise wait for."""
        _ = self._homes

    def copy(self) -> "EntryList":
        twin = EntryList([])
        twin._blocks = [_Block(block.entries.copy(), block.line_count) for block in self._blocks]
        twin._length, twin._first_lines = self._length, self._first_lines
        return twin

    def __iter__(self) -> Iterator[Entry]:
        return chain.from_iterable(block.entries for block in self._blocks)

    def __len__(self) -> int:
        return self._length

    def __contains__(self, entry: object) -> bool:
        return entry in self._homes

    @property
    def line_count(self) -> int:
        return self._first_lines[-1] - 1

    def line_of(self, entry: Entry) -> int:
        if (block := self._homes.get(entry)) is None:
            raise ValueError(f"{entry.text.strip()!r} is no longer in the document")
        first_line = self._first_lines[self._blocks.index(block)]
        return first_line + block.lines_before(block.entries.index(entry))

    def _place(self, line: int) -> tuple[int, int]:
        """The block and position of the entry at a line, or of the end."""
        number = min(bisect_right(self._first_lines, line), len(self._blocks)) - 1
        return number, self._blocks[number].position_at(line - self._first_lines[number])

    def entry_at(self, line: int) -> Entry:
        if not 1 <= line <= self.line_count:
            raise IndexError(f"there is no line {line}")
        number, position = self._place(line)
        return self._blocks[number].entries[position]

    def following(self, line: int) -> Iterable[Entry]:
        """The entries from the one at this line onwards."""
        number, position = self._place(line)
        yield from self._blocks[number].entries[position:]
        for later in range(number + 1, len(self._blocks)):
            yield from self._blocks[later].entries

    def splice(self, line: int, removed: Sequence[Entry], added: Sequence[Entry]) -> None:
        number, position = self._place(line)
        block, homes = self._blocks[number], self._homes
        while len(block.entries) < position + len(removed):
            absorbed = self._blocks.pop(number + 1)
            block.entries += absorbed.entries
            block.line_count += absorbed.line_count
            homes.update(dict.fromkeys(absorbed.entries, block))
        block.entries[position : position + len(removed)] = added
        block.line_count += sum(map(_line_count, added)) - sum(map(_line_count, removed))
        for entry in removed:
            del homes[entry]
        homes.update(dict.fromkeys(added, block))
        self._length += len(added) - len(removed)
        if len(block.entries) > 2 * _BLOCK_SIZE or (not block.entries and self._length):
            self._blocks[number : number + 1] = parts = _in_blocks(block.entries)
            for part in parts:
                homes.update(dict.fromkeys(part.entries, part))
        self._renumber()
