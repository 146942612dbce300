"""What one belief would be if the base were a little different."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.search.slicing import statements_for


class WhatIf:
    """It reasons on only the `statements` that bear on the atom. Good until the next edit."""

    def __init__(self, reasoner: Reasoner, atom: Atom) -> None:
        self._base, self._atom = reasoner, atom
        self.statements = statements_for(reasoner.rulebook, atom)

    @cached_property
    def _unchanged(self) -> Reasoner:
        return Reasoner(self.statements, self._base.rulebook.overrides, budget=self._base.budget)

    def belief(
        self,
        without: Iterable[Statement] = (),
        ranges: Mapping[Fact | Rule, Range] | None = None,
        assume: Iterable[Statement] = (),
    ) -> Belief:
        """With some statements taken out, given other ranges, or assumed as a case."""
        base, atom = self._base, self._atom
        left_out = {base.rulebook.compiled(s).rule if isinstance(s, Rule) else s for s in without}
        if not (left_out or ranges):
            self._unchanged.progress = base.progress
            self._unchanged.open_case(assume)
            return self._unchanged.belief(atom)
        changed = Reasoner(
            [each for each in self.statements if each not in left_out],
            base.rulebook.overrides,
            base.progress,
            case=assume,
            budget=base.budget,
            forced=ranges,
        )
        if base.settings.c1 or not changed.rulebook.strata.recursive:
            return changed.belief(atom)
        # Recursion gives many atoms that the goal does not rest on, and these are not evaluated.
        answers = changed.ask(Literal(atom), c2=1)
        return answers[0].belief if answers else UNKNOWN
