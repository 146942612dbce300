"""What stops reasoning."""

from collections.abc import Sequence

from kbedit.language.syntax.diagnostics import Problem


class ReasoningError(ValueError):
    """A question that cannot be answered until these problems are mended."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("; ".join(problem.cause for problem in problems))
        self.problems = list(problems)
