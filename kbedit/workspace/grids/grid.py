"""What every grid is made of. A row words its own cells, and writes what is typed in them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from kbedit.belief.rates import Rate
from kbedit.explain.analysis.rate_tables import Value
from kbedit.explain.wording import capital
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Counts, Rule, Statement, Strength, Trial
from kbedit.language.syntax.terms import Atom, Conditions
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.typed import Refusal, Typed


class Part(Enum):
    """A column that is no value and no input."""

    TEST = "Test"
    POINTS = "Points"
    UNLESS = "Unless"
    THEN = "Then"
    STRENGTH = "How sure"


Key = Part | Value  # an input's is its name
Texts = Mapping[Key, Typed]


class Cell(NamedTuple):
    text: str = ""
    source: str = ""  # in full, to be edited or copied
    tip: str = ""
    rule: Rule | None = None  # that it shows, if that is in the file
    pull: float = 0  # from -1, against its column's value, to 1, for it
    is_grey: bool = False  # it follows from other cells

    @property
    def tint(self) -> float:
        """The depth of its colour. What speaks against a value is commoner, and so is paler."""
        return abs(self.pull) * (0.6 if self.pull > 0 else 0.3) / (1 + self.is_grey)


@dataclass
class Marks:
    """What only reasoning can tell about one conclusion's rules."""

    rests: dict[Rule, Rate] = field(default_factory=dict)  # each as the line that would state it
    missing: list[Conditions] = field(default_factory=list)  # about the predicate's own subjects
    clashes: dict[Rule, str] = field(default_factory=dict)
    # In the open case, what applies, and the rules from cause to sign whose sign is absent.
    applying: set[Rule | Criterion] = field(default_factory=set)
    absent: set[Rule] = field(default_factory=set)


class BaseFigures:
    """The words and the figures of a base, which need no reasoner."""

    def __init__(self, statements: Sequence[Statement], settings: Settings) -> None:
        self.vocabulary, self.settings = Vocabulary(statements), settings
        self._outcomes = defaultdict(list)
        for each in statements:
            if isinstance(each, Trial):
                self._outcomes[each.name].append(each.success)

    def logged(self, rule: Rule) -> Counts:
        outcomes = self._outcomes.get(rule.name or "", [])
        return Counts(sum(outcomes), len(outcomes))

    def strength(self, rule: Rule) -> Strength:
        """Return its strength, with its logged trials added if it goes by trials alone."""
        if not (rule.name and rule.strength.is_counted):
            return rule.strength
        return Strength(counts=self._counts(rule))

    def with_strength(self, rule: Rule, strength: Strength) -> Rule:
        """Return the rule whose `strength` is this one."""
        if strength.is_counted and strength.counts:
            (successes, trials), logged = strength.counts, self.logged(rule)
            own = Counts(successes - logged.successes, trials - logged.trials)
            if not 0 <= own.successes <= own.trials:
                raise ValueError(f"that leaves no room for the {logged} logged as trials")
            strength = Strength(counts=own)
        return rule.with_strength(strength)

    def rate(self, rule: Rule) -> Rate:
        counts, own = self._counts(rule), rule.strength
        span = own.range_after(*counts, self.settings.g, self.settings.method)
        return Rate(span, counts if own.is_counted else None)

    def words(self, conditions: Conditions, about: Predicate) -> str:
        """Return conditions on the predicate's subject as a row's label."""
        wording = Wording(self.vocabulary, about.subjects[0] if about.subjects else None)
        phrases = wording.within(conditions).phrases(conditions)
        return capital(" and ".join(f"({p})" if p.needs_brackets else str(p) for p in phrases))

    def _counts(self, rule: Rule) -> Counts:
        (successes, trials), logged = rule.strength.counts or (0, 0), self.logged(rule)
        return Counts(successes + logged.successes, trials + logged.trials)


class Row:
    """By itself it is a heading over the rows that follow."""

    label = ""  # beside the row, or across it if it is a heading
    depth = 0  # under the rows of wider classes
    prompt = ""  # only an empty row for adding to has one
    is_grey = False  # no line states it yet
    rules: Sequence[Rule] = ()
    shown: Sequence[Rule | Criterion] = ()  # its rules and its rests, or its criterion

    def __init__(self, label: str = "") -> None:
        self.label = label

    @property
    def is_heading(self) -> bool:
        return type(self) is Row

    def cell(self, key: Key) -> Cell:
        return Cell()

    def write(self, draft: GridEdit, texts: Texts) -> None:
        raise next(iter(texts.values())).refusal("this row is a heading")

    def remove(self, draft: GridEdit) -> None:
        for rule in self.rules:
            draft.remove(rule)

    def outcomes(self, key: Key) -> dict[str, tuple[Rule, Value]]:
        """Return what a trial at this cell could show, each with a rule of its class."""
        return {}

    def changed(self, texts: Texts) -> dict[Key, Typed]:
        """Return the texts that differ from what their cells show."""
        is_new = self.is_grey or self.prompt
        return {
            key: each for key, each in texts.items() if is_new or each.text != self.cell(key).source
        }


class Grid:
    """One table of a conclusion's rules."""

    kind = ""  # as its tab is called
    column_noun = ""  # what a column that can be added is

    def __init__(self, base: BaseFigures, predicate: Predicate, marks: Marks) -> None:
        self.base, self.predicate, self.marks = base, predicate, marks
        self.title = title_of(predicate)
        self.columns: dict[Key, str] = {}
        self.rows: list[Row] = []

    @property
    def statements(self) -> list[Rule | Score]:
        return [rule for row in self.rows for rule in row.rules]

    def clash(self, row: Row) -> str:
        """Return what Review finds wrong between the row and others, if anything."""
        return "\n".join(dict.fromkeys(filter(None, map(self.marks.clashes.get, row.rules))))

    def remove_column(self, draft: GridEdit, key: Key) -> None:
        raise Refusal(f"the column “{self.columns[key]}” cannot be removed")

    def place_of(self, wanted: Statement | Atom) -> tuple[int, int] | None:
        """Return the row and the column of the cell that shows a rule."""
        for number, row in enumerate(self.rows):
            if wanted in row.rules:
                own = [at for at, key in enumerate(self.columns) if row.cell(key).rule == wanted]
                return number, own[0]
        return None

    def typed(self, row: Row, key: Key, text: str) -> Typed:
        """Return the text as typed in that cell, which is named by its row and its column."""
        name = row.label or row.cell(Part.TEST).source or "new"
        return Typed(text, f"Row “{name}”, column “{self.columns[key]}”")

    def as_table(self) -> list[list[str]]:
        """Return the headings and the written rows, in a form that pastes back."""
        rows = (row for row in self.rows if row.shown and not row.is_grey)
        cells = ([row.cell(key).source for key in self.columns] for row in rows)
        return [list(self.columns.values()), *cells]


def title_of(predicate: Predicate) -> str:
    """Return its topic, in which the first subject goes without saying."""
    names = tuple(each.name.capitalize() for each in predicate.subjects)
    return capital(predicate.filled_in(predicate.topic, names, next(iter(names), None)))
