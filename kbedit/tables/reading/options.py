"""What a user can say about how a table is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kbedit.tables.cases import Kind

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
