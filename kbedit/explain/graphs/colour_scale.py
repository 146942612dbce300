"""The fill for a tag's value: a tint of the colour that the tag's part of the bar has."""

from typing import NamedTuple, Protocol

from kbedit.belief.ranges import Range

TAG_MEANINGS = {
    "t": "surely true",
    "nil": "surely false",
    "unc": "not known",
    "mass": "known",
    "poss": "possibly true",
    "poss-not": "possibly false",
}

_DEEPEST_TINT = 0.42  # at which text and the bar still stand out


class Palette(Protocol):
    @property
    def base(self) -> str: ...
    @property
    def muted(self) -> str: ...
    @property
    def evidence_for(self) -> str: ...
    @property
    def evidence_against(self) -> str: ...


class _Paper(NamedTuple):
    """The window's light colours, for files that are written without it."""

    base: str = "#ffffff"
    text: str = "#1c2430"
    muted: str = "#5f6b7a"
    evidence_for: str = "#2170c2"
    evidence_against: str = "#d9680f"
    flow: str = "#2f8f3a"
    uncertain: str = "#d3d8df"
    warning: str = "#8338b8"
    error: str = "#c4203f"


PAPER = _Paper()


def ramp(tag: str, palette: Palette) -> tuple[str, str]:
    """The fills at 0 and at 1. What is possible is partly known and partly not, so it is greyer."""
    hue = {
        "t": palette.evidence_for,
        "nil": palette.evidence_against,
        "poss": blend(palette.evidence_for, palette.muted, 0.5),
        "poss-not": blend(palette.evidence_against, palette.muted, 0.5),
    }.get(tag, palette.muted)
    clear, deep = palette.base, blend(palette.base, hue, _DEEPEST_TINT)
    return (deep, clear) if tag == "mass" else (clear, deep)


def fill_colour(shown: Range, tag: str, palette: Palette) -> str:
    return blend(*ramp(tag, palette), min(max(shown.tag(tag), 0.0), 1.0))


def blend(start: str, end: str, share: float) -> str:
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
