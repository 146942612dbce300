"""The reasoner: statements and edits go in; beliefs, and traces of them, come out."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from heapq import nsmallest
from itertools import chain
from typing import TYPE_CHECKING, Any

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.belief.totals import Totals
from kbedit.collector import collector_paused
from kbedit.conditions.unification import match
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Fact, Rule, Statement, Subject
from kbedit.language.syntax.terms import Atom, Constant, Literal, signature, sorted_atoms
from kbedit.progress import Progress, quietly
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.evaluation.solver import BUDGET
from kbedit.reasoning.grounding.joins import TooManyInstances
from kbedit.reasoning.pacing import Pacer, paced
from kbedit.reasoning.problems.contradictions import contradiction
from kbedit.reasoning.problems.formulas import failed_formulas
from kbedit.reasoning.problems.omissions import irrefutable_criteria, missing_base_rates
from kbedit.reasoning.problems.otherwise import endless_waits
from kbedit.reasoning.problems.overrides import priority_cycles, suspect_overrides
from kbedit.reasoning.problems.rests import subtracted_lines
from kbedit.reasoning.problems.sizes import overlong_constraints, too_many_instances
from kbedit.reasoning.problems.stray_values import stray_values
from kbedit.reasoning.problems.wording import one_for_each_statement
from kbedit.reasoning.program.compiled_rules import DirectedRule, Use, is_helper
from kbedit.reasoning.program.derived_rules import chance_of_any
from kbedit.reasoning.program.implicit_rules import ImplicitRate, ImplicitRule, RestRate
from kbedit.reasoning.program.kinds import AdoptedRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.search.backward import BackwardChainer
from kbedit.reasoning.search.forward import ForwardChainer
from kbedit.reasoning.trace.builder import empty_trace, opened_trace, trace_of
from kbedit.reasoning.trace.compounds import CompoundReader
from kbedit.reasoning.trace.dependants import dependants
from kbedit.reasoning.trace.records import Answer, Change, ScoreAnswer, Scored, Standing, Trace

if TYPE_CHECKING:
    from kbedit.bayes.model import Model

_MOST_ATOMS_REPORTED = 200


class Reasoner:
    """For one thread at a time. Forward chaining runs when a belief is first needed.

    `overrides` are settings that win over the statements'. `budget` is the steps that an exact
    computation may take. `case` is the case that is open at first; see `open_case`.
    """

    def __init__(
        self,
        statements: Iterable[Statement] = (),
        overrides: Mapping[str, Any] | None = None,
        progress: Progress = quietly,
        *,
        case: Iterable[Statement] = (),
        budget: int = BUDGET,
    ) -> None:
        self.rulebook = Rulebook(overrides or {})
        self.pacer = Pacer(progress)
        self.precedence = Precedence(self.rulebook, self.pacer.tick)
        self.budget = budget
        self._chainer: ForwardChainer | None = None
        self._rule_problems: list[Problem] | None = None
        self.case = dict.fromkeys(case)
        with collector_paused():
            self.rulebook.update((), chain(statements, self.case), progress)

    @property
    def progress(self) -> Progress:
        return self.pacer.progress

    @progress.setter
    def progress(self, progress: Progress) -> None:
        self.pacer.progress = progress

    @property
    def settings(self) -> Settings:
        return self.rulebook.settings

    @property
    def model(self) -> Model | None:
        return self.rulebook.model.solved

    @property
    def subject(self) -> Constant | None:
        """Whom the open case is about."""
        return next((each.individual for each in self.case if isinstance(each, Subject)), None)

    def settings_with(self, c1: float | None, c2: float | None, tag: str | None) -> Settings:
        given: dict[str, Any] = {"c1": c1, "c2": c2, "tag": tag}
        return replace(self.settings, **{k: v for k, v in given.items() if v is not None})

    def facts(self) -> list[Fact]:
        return [fact for fact in self.rulebook.facts if not is_helper(fact.atom.predicate)]

    def rules(self) -> list[Rule]:
        return [compiled.rule for compiled in self.rulebook.rules.values()]

    def directed_rules(self) -> Iterator[tuple[Rule, DirectedRule]]:
        """Yield each rule, once for each atom that it can conclude."""
        for compiled in self.rulebook.rules.values():
            for directed in compiled.directed_rules:
                yield compiled.rule, directed

    def other_statements(self) -> list[Statement]:
        """Return the statements that are neither facts nor rules, such as declarations."""
        return list(self.rulebook.others)

    def tick(self) -> None:
        """Count one step of a caller's long work, so that `progress` can cancel it."""
        self.pacer.tick()

    def standing(self, statement: Fact | Rule) -> Standing:
        compiled = self.rulebook.compiled(statement)
        if isinstance(compiled, AdoptedRule):
            return Standing(
                Range(chance_of_any(compiled.derivations), 1.0), compiled.counts, "derived"
            )
        if isinstance(compiled, ImplicitRate):
            return Standing(compiled.range, compiled.counts, "implicit")
        if compiled.strength.is_certain:
            return Standing(compiled.range, compiled.counts, "certain")
        return Standing(
            compiled.range, compiled.counts, "counted" if compiled.strength.is_counted else "stated"
        )

    def rests(self, conclusion: Atom) -> list[RestRate]:
        """Return the rests for a conclusion, which may have variables, with their ranges."""
        return self.rulebook.implicit.rests(conclusion)

    def rest_rate(self, rest: ImplicitRule) -> RestRate:
        return self.rulebook.implicit.rest_rate(rest)

    def derivations(self, statement: Fact | Rule) -> list[list[Use]]:
        """The groups of parents that give an adopted rule, as they now stand."""
        compiled = self.rulebook.compiled(statement)
        return compiled.derivations if isinstance(compiled, AdoptedRule) else []

    def update(
        self,
        removed: Iterable[Statement],
        added: Iterable[Statement],
        compiling: Progress = quietly,
    ) -> list[Change]:
        """Returns the beliefs that moved. If it is cancelled, the edit still stands.

        `compiling` can cancel the edit itself, and then the reasoner must be thrown away.
        """
        with collector_paused():
            try:
                chainer = self.forward()
            finally:
                self._chainer = None
                delta = self.rulebook.update(removed, added, compiling)
                if delta.reranked or delta.from_scratch:
                    self._rule_problems = None
                reranked = self.precedence.revise(delta.moved) if delta.reranked else ()
            changes: list[Change] = []
            if chainer.can_follow(delta):
                try:
                    chainer.follow(delta, reranked, changes)
                    self._chainer = chainer
                    return changes
                except TooManyInstances as refusal:
                    # What this edit removes was still in the join, so a fresh start may fit.
                    if not (delta.removed_claims or delta.removed_rules):
                        self.rulebook.refuse(refusal.compiled)
            before = chainer.beliefs() | {change.atom: change.before for change in changes}
            return _differences(before, self.beliefs())

    def open_case(self, statements: Iterable[Statement]) -> list[Change]:
        """Hold these facts, observations and subjects beside the base, in place of the last case's.

        Only what differs between the two is reasoned on again. Returns the beliefs that moved.
        If it is cancelled, either may be open, and `case` says which.
        """
        new = dict.fromkeys(statements)
        removed = [each for each in self.case if each not in new]
        added = [each for each in new if each not in self.case]
        if any(isinstance(each, Observation) for each in (*removed, *added)):
            # The solved model is cached, so this part can be cancelled with nothing half done.
            self.rulebook.branch().update(removed, added, self.progress)
        self.case = new
        if not (removed or added):
            return []
        if self.settings.c1 == 0:
            return self.update(removed, added)
        # What c1 holds back depends on the order of edits, so one case could tell on the next.
        try:
            before = self.beliefs()
        finally:
            self.rulebook.update(removed, added)
            self._chainer = None
        return _differences(before, self.beliefs())

    def branch(self, case: Iterable[Statement] = ()) -> Reasoner:
        """The same base with another case open, for trying cases without disturbing this one.

        It shares the compiled rules and their precedence. So change it only by `open_case`, and
        use it only until this reasoner is next updated.
        """
        twin = copy.copy(self)
        twin.rulebook, twin.case = self.rulebook.branch(), dict.fromkeys(case)
        twin.rulebook.update(self.case, twin.case, self.progress)
        twin._chainer = None
        return twin

    def belief(self, atom: Atom) -> Belief:
        node = self.forward().find(atom)
        return node.belief if node else UNKNOWN

    def beliefs(self) -> dict[Atom, Belief]:
        """Every atom with any evidence or a mark, in no particular order."""
        with collector_paused():
            return self.forward().beliefs()

    def forecasts(
        self, findings: Iterable[Literal], goals: Iterable[Atom], tested: Collection[Atom] = ()
    ) -> dict[Literal, dict[Atom, Belief]]:
        """Return what each finding would make of the goals in its network, all from one solve.

        With precise rates and independent signs these are exact. Otherwise they are estimates,
        whose ranges are the present ones moved. A finding that cannot be forecast is left out.
        The `tested` atoms are forecast too, and exactly wherever their rates are counted.
        """
        if not (self.rulebook.links.linked or self.model):
            return {}
        from kbedit.reasoning.forecasts import forecasts  # loads numpy

        now = {atom: self.belief(atom) for atom in (*goals, *tested)}
        return forecasts(self.forward(), findings, now, tested)

    def scores(self, pattern: Atom | None = None) -> dict[Atom, Totals]:
        """Every score of everyone who has it, or those of this shape."""
        return self.compounds().totals(pattern) if self.rulebook.helpers.scores else {}

    def is_score(self, atom: Atom) -> bool:
        return signature(atom) in self.rulebook.helpers.scores

    def score(self, atom: Atom) -> Scored | None:
        """A ground score with its criteria, or None if the atom is no score."""
        return self.compounds().score(atom) if self.is_score(atom) else None

    def compounds(self) -> CompoundReader:
        return CompoundReader(self.rulebook, self.forward().network)

    def matching(self, pattern: Atom) -> list[Atom]:
        """The ground atoms of this shape that some fact or rule instance bears on."""
        nodes = self.forward().network.relations[signature(pattern)].fitting(pattern.args)
        atoms = (node.atom for node in paced(nodes, self.pacer.tick))
        return [atom for atom in atoms if match(pattern, atom) is not None]

    def dependants(self, atom: Atom) -> Iterator[Atom]:
        """Yield the atoms and scores that read this atom or score."""
        return dependants(self.rulebook, self.forward().network, atom)

    def trace(self, atom: Atom) -> Trace:
        chainer = self.forward()
        node = chainer.find(atom)
        found = (
            trace_of(node, chainer.evaluator, chainer.stored(node)) if node else empty_trace(atom)
        )
        return self.compounds().as_written(found)

    def opened_trace(self, atom: Atom, without: Collection[Atom] = ()) -> Trace:
        """The trace of an atom on a loop, as it stands with no help from itself or these others."""
        chainer = self.forward()
        node = chainer.find(atom)
        found = opened_trace(node, chainer.evaluator, without) if node else empty_trace(atom)
        return self.compounds().as_written(found)

    def static_problems(self) -> list[Problem]:
        """The problems that can be found without grounding any rule."""
        if self._rule_problems is None:
            found = [
                *priority_cycles(self.rulebook),
                *irrefutable_criteria(self.rulebook),
                *endless_waits(self.rulebook),
                *overlong_constraints(self.rulebook),
                *suspect_overrides(self.rulebook, self.precedence),
            ]
            self._rule_problems = sorted(found, key=lambda p: (str(p.statement), p.cause))
        return [*self._rule_problems, *(self.model.problems if self.model else ())]

    def problems(self) -> list[Problem]:
        chainer = self.forward()
        found = [
            *self.static_problems(),
            *(too_many_instances(each, self.rulebook) for each in self.rulebook.refused),
        ]
        contradictions = nsmallest(
            _MOST_ATOMS_REPORTED, chainer.contradictions, key=lambda node: node.label
        )
        for node in contradictions:
            active = chainer.evaluator.evaluation(node).active
            found += contradiction(node, active, self.precedence)
        found += missing_base_rates(set(chainer.covers.values()), self.rulebook)
        found += failed_formulas(self.rulebook, chainer.network)
        strays = stray_values(self.rulebook, chainer.network, chainer.evaluator.rules_of)
        return found + one_for_each_statement([*chainer.loop_problems(), *strays])

    def hints(self) -> list[Problem]:
        """Return what is not wrong, but could be said better."""
        return list(subtracted_lines(self.rulebook, self.forward().network))

    def ask(
        self,
        goal: Literal,
        c1: float | None = None,
        c2: float | None = None,
        tag: str | None = None,
    ) -> list[Answer]:
        """Backward chaining. Raises ReasoningError if the goal rests on something faulty."""
        with self._backward(goal, c1, c2, tag) as chainer:
            if not self.is_score(goal.atom):
                return chainer.answers()
            reader = self._compounds_in(chainer)
            totals = reader.totals(goal.atom)
            if not goal.variables() and (stranger := reader.score(goal.atom)):
                totals[goal.atom] = stranger.totals
            return [ScoreAnswer(atom, totals[atom]) for atom in sorted_atoms(totals)]

    def ask_trace(
        self,
        goal: Literal,
        c1: float | None = None,
        c2: float | None = None,
        tag: str | None = None,
    ) -> Callable[[Atom], Trace]:
        """Traces of the atoms beneath a ground goal, as backward chaining leaves them."""
        with self._backward(goal, c1, c2, tag) as chainer:
            goal_node = chainer.find(goal.atom)
            search = chainer.search(goal_node) if goal_node and chainer.cuts else None

        def trace(atom: Atom) -> Trace:
            node = chainer.find(atom)
            if node is None:
                return empty_trace(atom)
            if search and node in search.copies:
                return trace_of(search.copies[node], search.evaluator)
            return trace_of(chainer.uncut(node), chainer.evaluator)

        reader = self._compounds_in(chainer)
        return lambda atom: reader.as_written(trace(atom))

    def _compounds_in(self, chainer: BackwardChainer) -> CompoundReader:
        return CompoundReader(self.rulebook, chainer.network, lambda n: chainer.uncut(n).belief)

    def forward(self) -> ForwardChainer:
        while self._chainer is None:
            try:
                with collector_paused():
                    self._chainer = ForwardChainer(
                        self.rulebook, self.precedence, self.pacer, self.budget
                    )
            except TooManyInstances as refusal:
                self.rulebook.refuse(refusal.compiled)
        return self._chainer

    @contextmanager
    def _backward(
        self, goal: Literal, c1: float | None, c2: float | None, tag: str | None
    ) -> Iterator[BackwardChainer]:
        settings = self.settings_with(c1, c2, tag)
        try:
            with collector_paused():
                yield BackwardChainer(
                    self.rulebook, self.precedence, self.pacer, self.budget, goal, settings
                )
        except TooManyInstances as refusal:
            raise ReasoningError([too_many_instances(refusal.compiled, self.rulebook)]) from None


def _differences(before: dict[Atom, Belief], after: dict[Atom, Belief]) -> list[Change]:
    pairs = ((atom, before.get(atom, UNKNOWN), after.get(atom, UNKNOWN)) for atom in before | after)
    return [Change(atom, old, new) for atom, old, new in pairs if old != new]
