"""What a review finds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.conditions.boxes import Region
from kbedit.explain.wording import counted, listed, short_name
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Rule
from kbedit.language.syntax.terms import Atom, Conditions

Kind = OneOf[
    "never applies",
    "contradiction",
    "gap",
    "overlap",
    "redundant",
    "impossible rates",
    "other prevalence",
    "alike signs",
    "unused",
]


class InputTest(NamedTuple):
    """What a missing row asks of one input, term or score."""

    name: str
    accepted: Region  # an interval, a set of values, or True or False in a set
    conditions: Conditions  # the same, as the premises of a rule would say it


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    rules: tuple[Rule, ...]  # the one to look at first, then the others that take part
    message: str
    case: Case | None = None  # it has been run, and shows the fault
    atom: Atom | None = None  # the conclusion or score at which that case shows it
    row: tuple[InputTest, ...] = ()  # the answers in a gap or an overlap; any other input is free
    score: Score | None = None  # whose bands are at fault; `rules` are then those that test it
    turned_round: tuple[Rule, ...] = ()  # offered in place of all but the first of the `rules`

    @property
    def statements(self) -> tuple[Rule | Score, ...]:
        """All that take part, with the one to look at first."""
        return self.rules if self.score is None else (self.score, *self.rules)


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
    """List the rules. One with no name is quoted, so that it stands out from the sentence."""
    return listed([short_name(r) if r.name else f"“{short_name(r)}”" for r in dict.fromkeys(rules)])


def given_in(case: Case) -> str:
    """Word what a case states, to begin a clause."""
    stated = [str(each).removeprefix("observe ") for each in case.statements]
    return f"given {', '.join(stated)}" if stated else "as the base stands"
