"""The fill for a tag's value: viridis, whose order survives colour blindness and grey print."""

# Viridis is by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0).
STOPS = (
    "#440154", "#482475", "#414487", "#355f8d", "#2a788e", "#21918c",
    "#22a884", "#44bf70", "#7ad151", "#bddf26", "#fde725",
)  # fmt: skip

TAG_MEANINGS = {
    "t": "true",
    "nil": "false",
    "unc": "uncertain",
    "mass": "known",
    "poss": "possible",
    "poss-not": "possibly false",
}


def fill_colour(value: float) -> str:
    place = min(max(value, 0.0), 1.0) * (len(STOPS) - 1)
    index = min(int(place), len(STOPS) - 2)
    pairs = zip(_channels(STOPS[index]), _channels(STOPS[index + 1]), strict=True)
    return "#" + bytes(round(a + (b - a) * (place - index)) for a, b in pairs).hex()


def ink_colour(fill: str) -> str:
    """Black or white, whichever has the higher WCAG contrast. That is at least 4.5 on any fill."""
    shares = (channel / 255 for channel in _channels(fill))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#000000" if (luminance + 0.05) / 0.05 >= 1.05 / (luminance + 0.05) else "#ffffff"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))
