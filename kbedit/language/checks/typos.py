"""Which names are one typo apart."""

from collections import defaultdict
from collections.abc import Collection, Iterable

# Among shorter names nearly any two are one typo apart; longer ones are not typed by hand.
_LENGTHS = range(3, 60)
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
