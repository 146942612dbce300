"""What can go wrong when a probability model is asked something."""

_BYTES_PER_CELL = 8


class ModelError(ValueError):
    """A question that the model cannot answer. The message is fit to show."""


class QueryError(ModelError):
    """The question names something that is not in the model, or assumes the impossible."""


class ImpossibleCondition(QueryError):
    """What the question assumes has probability zero."""

    def __init__(self, reason: str = "so the query has no answer") -> None:
        super().__init__(f"the condition has probability zero, {reason}")


class ModelTooWide(ModelError):
    """Raised before any large table is made."""

    def __init__(self, cells: int, limit: int, method: str = "exact inference") -> None:
        size = (
            f"{cells:,} cells ({cells * _BYTES_PER_CELL / 1e9:,.1f} GB)"
            if cells < 10**18
            else "more than 10^18 cells"
        )
        super().__init__(f"the model is too wide: {method} needs {size}; the limit is {limit:,}")
