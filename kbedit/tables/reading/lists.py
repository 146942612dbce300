"""Read a list in a cell, or spread over numbered columns, as a set of signs.

Each sign becomes a yes/no column, such as `symptom_cough`. A list that lacks a sign says no to it,
and a blank list says nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kbedit.language.checks.typos import likely_meanings, same_stems
from kbedit.tables.cases import Column, letters
from kbedit.tables.reading.columns import YES_NO
from kbedit.tables.reading.header import plain_name

MOST_SIGNS = 1000
_BETWEEN = re.compile(r"[,;|\n]")
_JOINED = re.compile(r"[/&+]|\s(?:and|or)\s")
_NUMBERED = re.compile(r"(.*[^\W\d_])_?\d+")
_NOTHING = ("none", "nil", "nothing")

Items = tuple[str, ...]


class SignList(NamedTuple):
    name: str
    places: list[int]  # of its columns in the file
    rows: list[Items]

    def columns(self, known: Iterable[str]) -> Iterator[Column]:
        """Yield its signs, and those of the base's `known` ones which no row happens to list.

        A row that seems to misspell a known sign says nothing of it.
        """
        holders = defaultdict(list)
        for row, items in enumerate(self.rows):
            for item in items:
                holders[item].append(row)
        single = (item for item in holders if item not in _NOTHING and not _JOINED.search(item))
        signs = known_signs(self.name, known)
        names = {item: f"{self.name}_{item}" for item in single} | signs
        absent = [False if items else None for items in self.rows]
        slips = misspellings(holders, signs)
        for item, name in sorted(names.items()):
            cells = absent.copy()
            for row in (r for slip, meant in slips if meant == item for r in holders[slip]):
                cells[row] = None
            for row in holders[item]:
                cells[row] = True
            yield Column(name, "yes-no", cells)

    def is_evident(self, known: Iterable[str]) -> bool:
        """Whether the base has its signs, or they recur and at more than one place in a list.

        That tells it from remarks, and from "Smith, Ann" or "Paris, France".
        """
        lists = Counter(self.rows)
        places, mentions = defaultdict(set), Counter[str]()
        for items, rows in lists.items():
            for place, item in enumerate(items):
                places[item].add(place)
                mentions[item] += rows
        if not mentions.keys().isdisjoint(known_signs(self.name, known)):
            return True
        moving = sum(rows for item, rows in mentions.items() if len(places[item]) > 1)
        several = sum(rows for items, rows in lists.items() if len(items) > 1)
        with_repeats = sum(rows for items, rows in lists.items() if len(set(items)) < len(items))
        is_ragged = len({len(items) for items in lists if items}) > 1
        return (
            0 < len(mentions) <= min(mentions.total() / 2, MOST_SIGNS)
            and 4 * moving > mentions.total()
            and 20 * several > len(self.rows)
            and 10 * with_repeats < several  # as answers on one scale have
            and (is_ragged or max(map(len, lists)) > 2)  # a pair is as often home and away
            and not all(item in YES_NO or not any(map(str.isalpha, item)) for item in mentions)
        )


def numbered_alike(names: dict[int, str]) -> dict[str, list[int]]:
    """Group the places of Symptom_1, Symptom_2 and so on under Symptom. Others stand alone."""
    groups = defaultdict(list)
    for place, name in names.items():
        numbered = _NUMBERED.fullmatch(name)
        groups[numbered[1] if numbered else name].append(place)
    return groups


def may_be_listed(name: str, cells: Sequence[Collection[str]], known: Iterable[str]) -> bool:
    """A quick look at the distinct cells of each column, which spares most tables a closer one."""
    texts = [text for each in cells for text in each]
    has_several = len(cells) > 1 or any(map(_BETWEEN.search, texts))
    is_known = bool(known_signs(name, known))
    return is_known or (has_several and any(any(map(str.isalpha, text)) for text in texts))


def known_signs(name: str, known: Iterable[str]) -> dict[str, str]:
    """Return those of the `known` predicates that are signs of this list, each by its item."""
    start = f"{name}_".lower()
    return {n.lower().removeprefix(start): n for n in known if n.lower().startswith(start)}


def misspellings(items: Iterable[str], signs: Collection[str]) -> list[tuple[str, str]]:
    """Pair each item with the signs that it nearly matches. Hepatitis B is no slip for A."""
    unknown = [item for item in items if item not in signs]
    others = [item for item in unknown if item[-2:-1] != "_"]
    near = same_stems(others, signs) | likely_meanings(others, signs)
    joined = [(item, sign) for item in unknown for sign in _signs_joined_in(item, signs)]
    return list(dict.fromkeys([*near.items(), *joined]))


def items_in(text: str, signs: Collection[str]) -> Items:
    """Return the items of a cell in order, spelled as names.

    One that joins a known sign to something else stays as typed, since "no nausea/vomiting" and
    "cough/fever" mean different things by it.
    """
    parts = (part.strip() for part in _BETWEEN.split(text.lower()) if letters(part))
    return tuple(part if _signs_joined_in(part, signs) else _spelled(part) for part in parts)


def listed_items(
    columns: Sequence[Sequence[str]], given: Iterable[str], signs: Collection[str]
) -> list[Items]:
    """Return each row's items. Cells that are not among `given` are missing."""
    items = defaultdict(tuple, {text: items_in(text, signs) for text in given})
    return [sum(map(items.__getitem__, cells), ()) for cells in zip(*columns, strict=True)]


def _signs_joined_in(text: str, signs: Collection[str]) -> list[str]:
    if not _JOINED.search(text) or _spelled(text) in signs:
        return []
    return [piece for piece in map(_spelled, _JOINED.split(text)) if piece in signs]


def _spelled(text: str) -> str:
    return plain_name(text).strip("_")
