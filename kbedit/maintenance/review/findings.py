"""What a review finds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal as OneOf

from kbedit.explain.wording import counted, listed, short_name
from kbedit.language.syntax.statements import Case, Rule
from kbedit.language.syntax.terms import Atom

Kind = OneOf["never applies", "contradiction", "gap", "redundant", "impossible rates", "unused"]


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    rules: tuple[Rule, ...]  # the one to look at first, then the others that take part
    message: str
    case: Case | None = None  # of a contradiction: it has been run, and shows it
    atom: Atom | None = None  # that is contradicted in that case


@dataclass
class Review:
    findings: list[Finding] = field(default_factory=list)
    rules: int = 0
    cases: int = 0
    rows: int = 0
    used: int | None = None  # how many of the rules some case or row uses, if there are any
    notes: list[str] = field(default_factory=list)  # where a search stopped at its limit

    def summary(self) -> str:
        found = counted(len(self.findings), "finding") if self.findings else "nothing found"
        text = f"{found} in {counted(self.rules, 'rule')}"
        if self.used is None:
            return text
        sizes = ((self.cases, "case"), (self.rows, "row"))
        tried = " and ".join(counted(size, noun) for size, noun in sizes if size)
        verb = "is" if self.used == 1 else "are"
        return f"{text}; {self.used:,} of the rules {verb} used by {tried}"


def names(rules: Iterable[Rule]) -> str:
    """A rule with no name is quoted, so that it stands out from the sentence."""
    return listed([short_name(r) if r.name else f"“{short_name(r)}”" for r in dict.fromkeys(rules)])
