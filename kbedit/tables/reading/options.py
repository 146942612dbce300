"""What a user can say about how a table is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kbedit.language.syntax.diagnostics import refusal
from kbedit.tables.cases import KINDS, Kind

DECIMALS = {"point": ".", "comma": ","}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}


@dataclass(frozen=True, slots=True)
class TableOptions:
    """Whatever is None, or is not in `kinds`, is worked out from the file."""

    id_column: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    missing: tuple[str, ...] = ("?", "NA")  # an empty cell is always missing
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None


def options_from(keywords: Mapping[str, Any]) -> TableOptions:
    """From a caller in Python, who may write a mark or its name, as the commands do."""
    given = dict(keywords)
    for option, marks in (("decimal", DECIMALS), ("separator", SEPARATORS)):
        if (mark := given.get(option)) is not None and mark not in marks.values():
            if mark not in marks:
                raise refusal(f"{option} is one of {', '.join(marks)}, not {mark!r}")
            given[option] = marks[mark]
    for column, kind in given.get("kinds", {}).items():
        if kind not in KINDS:
            raise refusal(f"the kind of {column} is one of {', '.join(KINDS)}, not {kind!r}")
    if (missing := given.get("missing")) is not None:
        given["missing"] = (missing,) if isinstance(missing, str) else tuple(missing)
    return TableOptions(**given)
