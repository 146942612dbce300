"""Which names are one typo apart, or otherwise close."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import takewhile

# Among shorter names nearly any two are one typo apart; longer ones are not typed by hand.
_LENGTHS = range(3, 60)
_SHORTEST_STEM, _LONGEST_ENDING = 5, 3
_NO_DIGITS = str.maketrans("", "", "0123456789")


def one_typo_apart(one: str, other: str) -> bool:
    """At most one letter added, dropped or changed, or two neighbours swapped."""
    if abs(len(one) - len(other)) > 1:
        return False
    same = 0
    while same < len(one) and one[same] == other[same : same + 1]:
        same += 1
    one, other = one[same:], other[same:]
    swapped = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return swapped or one[1:] in (other, other[1:]) or one == other[1:]


def _shortenings(name: str) -> set[str]:
    """Two names one typo apart share one of these."""
    return {name[:position] + name[position + 1 :] for position in range(len(name) + 1)}


def likely_meanings(doubtful: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """For each doubtful name that is one typo from a known one, the first such in the alphabet.

    Names that differ only in digits, like step1 and step2, or only in case, do not count.
    """
    # Digits are left out of the index, or a numbered family would be compared pair by pair.
    families = defaultdict(list)
    for name in doubtful:
        if len(name) in _LENGTHS:
            families[name.translate(_NO_DIGITS)].append(name)
    if not families:
        return {}
    index = defaultdict(set)
    for letters in families:
        for shortening in _shortenings(letters):
            index[shortening].add(letters)
    by_digits = {
        (letters, _digits(name)): name for letters, names in families.items() for name in names
    }
    near: dict[str, set[str]] = {}
    meanings: dict[str, str] = {}
    for name in known:
        letters = name.translate(_NO_DIGITS)
        if letters not in near:
            shortenings = _shortenings(letters) if len(name) in _LENGTHS else ()
            near[letters] = {other for key in shortenings for other in index.get(key, ())}
        for other in near[letters]:
            typo = by_digits.get((other, _digits(name)))
            if typo and _is_typo(typo, name):
                meanings[typo] = min(name, meanings.get(typo, name))
    return meanings


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))


def _is_typo(typo: str, name: str) -> bool:
    long_enough = max(len(typo), len(name)) > _LENGTHS.start
    return long_enough and typo.casefold() != name.casefold() and one_typo_apart(typo, name)


def same_stems(doubtful: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each doubtful name, a known one with another short ending: confusion and confused."""
    by_start = defaultdict(list)
    for name in sorted(known):
        by_start[name[:_SHORTEST_STEM], _digits(name)].append(name)
    meanings: dict[str, str] = {}
    for name in doubtful:
        for other in by_start.get((name[:_SHORTEST_STEM], _digits(name)), ()):
            stem = "".join(
                a for a, _ in takewhile(lambda p: p[0] == p[1], zip(name, other, strict=False))
            )
            endings = name[len(stem) :], other[len(stem) :]
            is_one_word = len(stem.rpartition("_")[2]) >= _SHORTEST_STEM and "_" not in "".join(
                endings
            )
            if is_one_word and max(map(len, endings)) <= _LONGEST_ENDING and name != other:
                meanings.setdefault(name, other)
    return meanings


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The most similar name, if any is at all similar. For a name that is known to be wrong."""
    folded = {each.casefold(): each for each in sorted(known) if len(each) < _LENGTHS.stop}
    close = get_close_matches(name.casefold()[: _LENGTHS.stop], folded, n=1)
    return folded[close[0]] if close else None
