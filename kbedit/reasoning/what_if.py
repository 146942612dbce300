"""What would follow if the base, or its case, were a little different."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.conditions.alternatives import conjunctions
from kbedit.language.syntax.conditions import binders, literals
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Problem, errors_among
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Counts, Fact, Override, Rule, Statement
from kbedit.language.syntax.substitution import substitute_rule
from kbedit.language.syntax.terms import Atom, Form, Literal, signature
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.search.slicing import statements_for

_MOST_SUPPOSED = 50  # rules, for each of which a small base is made


class WhatIf:
    """It reasons on only the `statements` that bear on the atom. Good until the next edit."""

    def __init__(self, reasoner: Reasoner, atom: Atom) -> None:
        self._base, self._atom = reasoner, atom
        self.statements = statements_for(reasoner.rulebook, atom)

    @cached_property
    def _unchanged(self) -> Reasoner:
        return Reasoner(self.statements, self._base.rulebook.overrides, budget=self._base.budget)

    def atoms_by_recursion(self) -> int:
        """Count the atoms that recursive rules give beneath it, which each try finds again."""
        strata, relations = self._base.rulebook.strata, self._base.forward().network.relations
        recursive = strata.recursive & strata.beneath([signature(self._atom)])
        return sum(len(relations[each].nodes) for each in recursive)

    def belief(
        self,
        without: Iterable[Statement] = (),
        trials: Mapping[Fact | Rule, Counts] | None = None,
        assume: Iterable[Statement] = (),
    ) -> Belief:
        """With some statements taken out, given further trials, or assumed as a case."""
        base, atom = self._base, self._atom
        left_out = {base.rulebook.compiled(s).rule if isinstance(s, Rule) else s for s in without}
        assume, trials = list(assume), trials or {}
        # The rules for a sign bear on the atom only once that sign is stated.
        stated = (each.atom for each in assume if isinstance(each, Fact))
        signs = (each for each in stated if signature(each) in base.rulebook.strata.concluding)
        beneath = {each for sign in signs for each in statements_for(base.rulebook, sign)}
        further = beneath and beneath.difference(self.statements)
        if not (left_out or trials or further):
            self._unchanged.progress = base.progress
            self._unchanged.open_case(assume)
            return self._unchanged.belief(atom)
        kept = (each for each in (*self.statements, *further) if each not in left_out)
        changed = Reasoner(
            [_with_trials(each, trials) for each in kept],
            base.rulebook.overrides,
            base.progress,
            case=assume,
            budget=base.budget,
        )
        if base.settings.c1 or not changed.rulebook.strata.recursive:
            return changed.belief(atom)
        # Recursion gives many atoms that the goal does not rest on, and these are not evaluated.
        answers = changed.ask(Literal(atom), c2=1)
        return answers[0].belief if answers else UNKNOWN


def _with_trials(statement: Statement, trials: Mapping[Fact | Rule, Counts]) -> Statement:
    if not isinstance(statement, Fact | Rule) or statement not in trials:
        return statement
    old, new = statement.strength.counts or Counts(0, 0), trials[statement]
    counts = Counts(old.successes + new.successes, old.trials + new.trials)
    strength = statement.strength._replace(counts=counts)
    if isinstance(statement, Fact):
        return statement._replace(strength=strength)
    return replace(statement, strength=strength)


def inevitable_loops(reasoner: Reasoner) -> Iterator[Problem]:
    """Yield the rules that close a forbidden loop in any case that meets their premises.

    Reasoning finds a loop only once some case closes it, so each suspect is given a case here.
    """
    strata = reasoner.rulebook.strata
    winners = {priority.winner for priority in reasoner.rulebook.priorities}
    recursive = [rule for predicate in strata.recursive for rule in strata.concluding[predicate]]
    rules = {own.rule for each in recursive for own in each.compiled.stated if own.rule}
    suspects = {
        each.compiled.rule
        for each in recursive
        if each.compiled.name in winners
        or any(signature(guard.atom) in strata.recursive for guard in each.guards())
    }
    others = [
        s for s in reasoner.other_statements() if isinstance(s, Declaration | Override | Score)
    ]
    for rule in sorted(filter(None, suspects), key=str)[:_MOST_SUPPOSED]:
        named = {v: f"some_{v.name}" for v in rule.variables()}
        ground = substitute_rule(rule, named)
        premises = [p for p in literals(next(conjunctions(ground.premises))) if not p.variables()]
        premises.append(Literal(Atom("supposed")))  # with none, the rule would be a base rate
        supposed = replace(ground, premises=tuple(premises))
        facts = [Fact(atom, form is not Form.FALSE) for atom, form in binders(premises)]
        base = [*(rules - {rule}), supposed, *facts, *others]
        loops = Reasoner(base, progress=reasoner.progress).forward().loop_problems()
        if found := [problem for problem in errors_among(loops) if problem.statement == supposed]:
            yield Problem(rule, "error", f"whenever its premises are met, {found[0].cause}")
