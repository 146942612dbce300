"""The headings by which an author cuts a base into parts."""

import re

_HEADING = re.compile(r"\s*(?:##|#\s*[-=*]{2})(.*)")


def heading_in(comment: str) -> str | None:
    """Return the words of a comment such as `## Brakes` or `# ---- Brakes`."""
    return ruled[1].strip("-=*# \t") if (ruled := _HEADING.match(comment)) else None
