"""Premises that fail unseen: a formula that has no value, or conditions that cannot all hold."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from kbedit.conditions.alternatives import written_cases
from kbedit.conditions.arithmetic import with_computed
from kbedit.conditions.comparisons import failure_finder, holds, why_meaningless
from kbedit.conditions.logic import ConditionLogic, clashing_parts
from kbedit.language.checks.warnings import names_as_numbers
from kbedit.language.syntax.conditions import (
    binders,
    bound_by,
    flattened,
    inputs_of,
    literals,
    tests_in,
    variables_in,
)
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import (
    Conditions,
    Form,
    Formula,
    Literal,
    Term,
    ValueTest,
    Variable,
    show_term,
)
from kbedit.reasoning.grounding.joins import Join, TooManyInstances
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import CompiledRule, is_helper
from kbedit.reasoning.program.compounds import lowered
from kbedit.reasoning.program.helper_rules import HelperRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import reachable

_Values = dict[Variable, Term]


def failed_formulas(rulebook: Rulebook, network: GroundNetwork) -> Iterator[Problem]:
    """Yield a warning for each such formula. One that another test guards is no mistake."""
    if not network.failed_formulas:
        return
    # Rules share the helpers of a `|`, so a failure in a helper may be that of any of them.
    in_a_helper = any(isinstance(each, HelperRule) for each in network.failed_formulas)
    for compiled in rulebook.rules.values():
        has_helpers = in_a_helper and any(each.compounds for each in compiled.directed_rules)
        if compiled in network.failed_formulas or has_helpers:
            rule = compiled.rule
            search = _Search(rule, compiled, network)
            yield from search.problems(rule.premises, (), rule.exceptions)
            for exception in rule.exceptions:
                yield from search.problems(exception, rule.premises, ())
    for score in rulebook.helpers.scores.values() if in_a_helper else ():
        for criterion in score.score.criteria:
            yield from _Search(score.score, score, network).problems(criterion.conditions, (), ())


def is_failed_formula(problem: Problem) -> bool:
    return problem.cause.startswith(f"`{problem.about}` fails")


def impossible_premises(statements: Sequence[Statement], tick: Tick) -> Iterator[Problem]:
    """Yield a warning for each rule or criterion that no case can meet, by its own terms."""
    declaring = frozenset(
        s for s in statements if isinstance(s, Declaration | VariableDeclaration | Score)
    )
    judge = _judge(declaring)
    for statement in dict.fromkeys(s for s in statements if isinstance(s, Rule | Score)):
        tick()
        if isinstance(statement, Score):
            subject, each_set = "criterion is never met", [c.conditions for c in statement.criteria]
        else:  # a constraint is meant to describe what cannot be
            subject, each_set = (
                "rule never applies",
                [statement.premises] * bool(statement.conclusions),
            )
        for clash in filter(None, map(judge, filter(_may_clash, each_set))):
            together = "together" if clash[1:] else "for any value"
            shown = " and ".join(f"`{part}`" for part in clash)
            cause = f"this {subject}: {shown} cannot hold {together}"
            yield Problem(statement, "warning", cause, about=str(clash[-1]))


def _may_clash(conditions: Conditions) -> bool:
    """Literals of different predicates cannot clash, and the checks report a name as a number."""
    predicates = [literal.atom.predicate for literal in literals(conditions)]
    return len(set(predicates)) < len(conditions) and not any(
        map(names_as_numbers, flattened(conditions))
    )


@lru_cache(maxsize=1)  # the window asks again whenever typing pauses
def _judge(declaring: frozenset[Statement]) -> Callable[[Conditions], Conditions]:
    logic = ConditionLogic(declaring)

    def is_impossible(parts: Conditions) -> bool:
        return logic.can_hold(parts) is False

    @lru_cache(maxsize=100_000)
    def clash(parts: Conditions) -> Conditions:
        """Return parts that cannot hold together, with none to spare, if there are any."""
        return clashing_parts(parts, is_impossible) if is_impossible(parts) else ()

    return clash


class _Search:
    def __init__(
        self, statement: Rule | Score, compiled: CompiledRule, network: GroundNetwork
    ) -> None:
        self._statement, self._compiled, self._network = statement, compiled, network

    def problems(
        self, conditions: Conditions, given: Conditions, exceptions: tuple[Conditions, ...]
    ) -> Iterator[Problem]:
        """Yield a problem for each test among the conditions, with the first example of it."""
        whole = (*given, *conditions)
        conjunctions = [lowered(each, (), ())[0] for each in written_cases(whole)]
        for test in dict.fromkeys(tests_in(flattened(conditions))):
            if names_as_numbers(test):
                continue  # the checks report it
            causes = (
                f"`{test}` fails{_example(test, parts, values)}: {why}"
                for parts in conjunctions
                if test in parts
                for values, why in self._failures(test, parts)
                if not any(self._are_met(each, values) for each in (*exceptions, whole))
            )
            for cause in islice(causes, 1):
                yield Problem(self._statement, "warning", cause, about=str(test))

    def _failures(self, test: ValueTest, parts: Conditions) -> Iterator[tuple[_Values, str]]:
        """Yield the values for which the test means nothing and no other part is false, and why."""
        tests = tests_in(parts)
        # A test that may mean nothing too must not hide this one, so only the plain ones filter.
        filters = [each for each in tests if each != test and not _has_a_formula(each)]
        sources = _sources(test, tests)
        variables = [
            *variables_in(binders(parts)),
            *(v for each in sources for v in bound_by([each])),
        ]
        if not set(variables).issuperset(inputs_of(test)):
            return
        fails = failure_finder(test, {variable: slot for slot, variable in enumerate(variables)})
        rows = filter(fails, self._rows(parts, [*sources, *filters], variables))
        for row in sorted(rows, key=repr):
            self._network.tick()
            values = with_computed(tests, dict(zip(variables, row, strict=True)))
            ground = substitute_all(parts, values)
            decided = (each for each in tests_in(ground) if not each.variables())
            is_open = all(holds(each) or why_meaningless(each, {}) for each in decided)
            why = why_meaningless(test, values)
            if why and is_open and all(map(self._may_hold, literals(ground))):
                yield values, why

    def _are_met(self, conditions: Conditions, values: _Values) -> bool:
        for each in written_cases(conditions):
            parts = substitute_all(lowered(each, (), ())[0], values)
            variables = variables_in(binders(parts))
            for row in self._rows(parts, tests_in(parts), variables):
                ground = substitute_all(parts, dict(zip(variables, row, strict=True)))
                if all(map(self._may_hold, literals(ground))):
                    return True
        return False

    def _rows(
        self, parts: Conditions, tests: list[ValueTest], wanted: list[Variable]
    ) -> list[tuple[Term, ...]]:
        network, atoms = self._network, [literal.atom for literal in binders(parts)]
        join = Join(self._compiled, network.relations, atoms, tests, tick=network.tick)
        with suppress(TooManyInstances):
            return list(map(join.picker(wanted), join.rows()))
        return []

    def _may_hold(self, literal: Literal) -> bool:
        node = self._network.find(literal.atom)
        return chance(literal.form, node.belief) > 0 if node else literal.form is Form.UNKNOWN


def _has_a_formula(test: ValueTest) -> bool:
    return any(isinstance(value, Formula) for value in anatomy(test).values)


def _sources(test: ValueTest, tests: list[ValueTest]) -> list[ValueTest]:
    """Return the assignments on whose values the test rests."""

    def giving(reader: ValueTest) -> list[ValueTest]:
        return [each for each in tests if not bound_by([each]).isdisjoint(inputs_of(reader))]

    return [each for each in reachable([test], giving) if each != test]


def _example(test: ValueTest, parts: Conditions, values: _Values) -> str:
    """Return the premises that gave the test its values, or failing that the values."""
    inputs = {v for each in (test, *_sources(test, tests_in(parts))) for v in inputs_of(each)}
    giving = [each for each in binders(parts) if not inputs.isdisjoint(each.variables())]
    shown = [str(substitute(each, values)) for each in giving if not is_helper(each.atom.predicate)]
    shown = shown or [f"{each} = {show_term(values[each])}" for each in sorted(inputs)]
    return f" for {' and '.join(shown)}" if shown else ""
