"""A table model that stays sorted and filtered at a million rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal

from kbedit.gui.app.worker import Job, Worker
from kbedit.gui.widgets.folded_text import Index
from kbedit.progress import Progress, quietly

T = TypeVar("T")

_ROWS_AT_ONCE = 3_000  # few enough to sort without a noticeable pause
_MOST_PATCHES = 200
_ROOT = QModelIndex()
# Anywhere, at the start of a word, and as a whole word. `_` parts words.
_MATCHES = ("{}", r"(?<![^\W_]){}", r"(?<![^\W_]){}(?![^\W_])")


class Arrangement(NamedTuple):
    """Which items are listed and in what order. Its functions may run on another thread."""

    accepts: Callable[[Any], bool]
    key: Callable[[Any], Any] | None  # None keeps the order they come in
    descending: bool = False
    text: Callable[[Any], str] = str  # what the filter searches
    group: Callable[[Any], str] | None = None  # the heading that an item comes under


_NOTHING = Arrangement(lambda _: False, None)


class Listing(QAbstractTableModel, Generic[T]):
    """Small changes patch the rows. A large table is rebuilt on a thread, showing the old rows."""

    settled = Signal()  # the rows or `working` changed

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.headings = list(headings)
        self.filter_words: list[str] = []
        self.sort_column = -1
        self.descending = False
        self.shifting = False  # rows are coming and going, so a view's current row means nothing
        self._rows: list[T] = []  # always ascending
        self._arrangement = _NOTHING
        self._outdated = False
        self._worker = Worker(self)
        self._worker.freed.connect(self._rebuild_if_outdated)

    def items(self) -> Collection[T]:
        """A list must be a new one, since another thread may read it."""
        raise NotImplementedError

    def arrangement(self) -> Arrangement:
        raise NotImplementedError

    def natural_place(self, item: T) -> int:
        """Where a listed item comes among `items`. Needed if an arrangement has no key."""
        raise NotImplementedError

    @property
    def working(self) -> bool:
        return self._worker.job is not None

    def item(self, row: int) -> T:
        return self._rows[self._flipped(row)]

    def row_of(self, item: T) -> int | None:
        place = self._place_of(item)
        return None if place is None else self._flipped(place)

    def set_filter(self, text: str) -> None:
        self.filter_words = text.casefold().split()
        self.rebuild()

    def group_starting_at(self, row: int) -> str | None:
        if (group := self._arrangement.group) is None:
            return None
        heading = group(self.item(row))
        return None if row and group(self.item(row - 1)) == heading else heading

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sort_column = column
        self.descending = column >= 0 and order == Qt.SortOrder.DescendingOrder
        self.rebuild()

    def clear(self) -> None:
        self._show((_NOTHING, []))

    def rebuild(self) -> None:
        self._worker.abandon()
        self._outdated = self.working
        if self._outdated and len(self._rows) > _ROWS_AT_ONCE:
            return  # before the items are copied, which is a stall of its own
        items = self.items()
        items = items if isinstance(items, list) else list(items)
        arrange = partial(_arrange, items, self.arrangement(), self.filter_words)
        if len(items) <= _ROWS_AT_ONCE:
            self._outdated = False
            self._show(arrange(quietly))
        elif not self.working:
            self._worker.start(Job(arrange, self._show))
            self.settled.emit()

    def patch(self, removed: Sequence[T], added: Sequence[T]) -> None:
        if len(removed) + len(added) > _MOST_PATCHES:
            self.clear()
            self.rebuild()
        elif removed or added:
            self.shifting = True
            self._remove(removed)
            for item in filter(self._arrangement.accepts, added):
                self._insert(item)
            self.shifting = False
            if self.working or self.filter_words:  # which may now match more or less strictly
                self.rebuild()
            self.settled.emit()

    def close(self) -> None:
        self._outdated = False
        self._worker.close()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.headings[section]
        return None

    def _flipped(self, row: int) -> int:
        return len(self._rows) - 1 - row if self._arrangement.descending else row

    def _place_of(self, item: T) -> int | None:
        accepts, key, *_ = self._arrangement
        if not accepts(item):
            return None
        start, end = 0, len(self._rows)
        if key:
            start = bisect_left(self._rows, key(item), key=key)
            if self._rows[start : start + 1] == [item]:
                return start
            end = bisect_right(self._rows, key(item), start, key=key)
        try:
            return self._rows.index(item, start, end)
        except ValueError:
            return None

    def _remove(self, items: Sequence[T]) -> None:
        """Neighbours go together, since Qt goes through all the rows at each removal."""
        places = sorted({at for at in map(self._place_of, items) if at is not None}, reverse=True)
        for _, numbered in groupby(enumerate(places), key=sum):
            run = [place for _, place in numbered]
            self.beginRemoveRows(_ROOT, *sorted(map(self._flipped, (run[0], run[-1]))))
            del self._rows[run[-1] : run[0] + 1]
            self.endRemoveRows()

    def _insert(self, item: T) -> None:
        key = self._arrangement.key or self.natural_place
        place = bisect_right(self._rows, key(item), key=key)
        row = len(self._rows) - place if self._arrangement.descending else place
        self.beginInsertRows(_ROOT, row, row)
        self._rows.insert(place, item)
        self.endInsertRows()

    def _show(self, arranged: tuple[Arrangement, list[T]]) -> None:
        if (arranged[0].descending, arranged[1]) == (self._arrangement.descending, self._rows):
            self._arrangement = arranged[0]  # a reset would lose the selection and a cell's editor
        else:
            self.beginResetModel()
            self._arrangement, self._rows = arranged
            self.endResetModel()
        self.settled.emit()

    def _rebuild_if_outdated(self) -> None:
        if self._outdated:
            self.rebuild()


def _arrange(
    items: list[T], arrangement: Arrangement, words: list[str], progress: Progress
) -> tuple[Arrangement, list[T]]:
    """The rows, and the arrangement with the filter in its `accepts`."""
    accepts, key, _, text, _ = arrangement
    rows = _kept(items, accepts, progress)
    # Each test is stricter than the last, and stands if any row passes: "Eve" finds `fever` only
    # where there is no Eve, and no Evelyn either.
    for number, pattern in enumerate(_MATCHES if words else ()):
        searches = [re.compile(pattern.format(re.escape(word))).search for word in words]
        test = partial(_matches, accepts, text, searches)
        if not (passed := _kept(rows, test, progress)) and number:
            break
        rows, arrangement = passed, arrangement._replace(accepts=test)
    return arrangement, _sorted(rows, key, progress) if key else rows


def _matches(
    accepts: Callable[[T], bool],
    text: Callable[[T], str],
    searches: Sequence[Callable[[str], object]],
    item: T,
) -> bool:
    folded = text(item).casefold() if accepts(item) else ""
    return all(search(folded) for search in searches)


def _batches(items: list[T], stage: str, progress: Progress) -> Iterator[list[T]]:
    for start in range(0, len(items), _ROWS_AT_ONCE):
        progress(stage, start, len(items))
        yield items[start : start + _ROWS_AT_ONCE]


def _kept(items: list[T], test: Callable[[T], bool], progress: Progress) -> list[T]:
    return [
        item for batch in _batches(items, "Filtering", progress) for item in filter(test, batch)
    ]


def _sorted(items: list[T], key: Callable[[T], Any], progress: Progress) -> list[T]:
    """A sample sort, since one long sort would hold the interpreter's lock."""
    bounds = sorted(map(key, items[_ROWS_AT_ONCE :: 1 + _ROWS_AT_ONCE // 3]))
    buckets: list[list[tuple[Any, T]]] = [[] for _ in range(len(bounds) + 1)]
    for batch in _batches(items, "Sorting", progress):
        for pair in zip(map(key, batch), batch, strict=True):
            buckets[bisect_right(bounds, pair[0])].append(pair)
    rows: list[T] = []
    for bucket in buckets:
        progress("Sorting", len(rows), len(items))
        bucket.sort(key=itemgetter(0))
        rows += map(itemgetter(1), bucket)
        bucket.clear()
    return rows
