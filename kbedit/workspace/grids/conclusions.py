"""A base's conclusions, each with the grids that hold its rules."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from kbedit.explain.analysis.rate_tables import rules_by_conclusion
from kbedit.explain.wording import per_cent_range
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import CERTAIN, Rule, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.wording import Wording
from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.decisions import DecisionGrid, ScoreGrid
from kbedit.workspace.grids.grid import BaseFigures, Grid, Marks, title_of

CONSTRAINTS = "What cannot be"
_G = TypeVar("_G", bound=Grid)


class ConclusionGrids(NamedTuple):
    """Every rule of one conclusion is in one of its grids, or else among the `others`."""

    grids: list[Grid]
    others: list[Rule]

    @property
    def statements(self) -> list[Rule | Score]:
        return [*(each for grid in self.grids for each in grid.statements), *self.others]


class Conclusions(BaseFigures):
    def __init__(self, statements: Sequence[Statement], settings: Settings) -> None:
        super().__init__(statements, settings)
        vocabulary = self.vocabulary
        rules = dict.fromkeys(each for each in statements if isinstance(each, Rule))
        self.rules = rules_by_conclusion(rules, vocabulary)
        self._scores = {s.head.predicate: s for s in statements if isinstance(s, Score)}
        names = [*(each.name for each in vocabulary.goals), *self._scores, *self.rules]
        # By name, with the goals first.
        self.titles = {
            name: title_of(own) if (own := vocabulary.named(name)) else CONSTRAINTS
            for name in names
        }

    def sheet(
        self, name: str, marks: Marks | None = None, inputs: Sequence[str] = ()
    ) -> ConclusionGrids:
        """`inputs` are the titles of columns to add to its decision table."""
        predicate, rules = self.vocabulary.named(name), self.rules.get(name, [])
        if predicate is None:
            return ConclusionGrids([], rules)
        marks = marks or Marks()
        if name in self._scores:
            return ConclusionGrids([ScoreGrid(self, predicate, self._scores[name], marks)], rules)
        chances = ChanceGrid(self, predicate, rules, marks)
        decisions = DecisionGrid(self, predicate, chances.others, marks, inputs)
        return ConclusionGrids([chances, decisions], decisions.others)

    def grid(self, predicate: Predicate, kind: type[_G]) -> _G | None:
        grids = self.sheet(predicate.name).grids
        return next((each for each in grids if isinstance(each, kind)), None)

    def sentence(self, rule: Rule) -> str:
        words = Wording(self.vocabulary).sentence(rule)
        is_certain = rule.strength == CERTAIN
        return words if is_certain else f"{words} ({per_cent_range(self.rate(rule).range)})"

    def holding(self, statement: Statement | None) -> str | None:
        """Return the name of the conclusion whose sheet shows the statement."""
        if isinstance(statement, Score):
            return statement.head.predicate
        return next((name for name, own in self.rules.items() if statement in own), None)

    def about(self, atom: Atom) -> str | None:
        """Return the name of the atom's own conclusion, or else of the first that it bears on."""
        if (name := self.vocabulary.described(atom).name) in self.titles:
            return name
        scores = ((name, score.atoms()) for name, score in self._scores.items())
        rules = ((name, rule.atoms()) for name, own in self.rules.items() for rule in own)
        described = self.vocabulary.described
        for other, atoms in chain(rules, scores):
            if any(described(each).name == name for each in atoms):
                return other
        return None
