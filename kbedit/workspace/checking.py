"""A base's own tests: its `expect` lines, and each of its cases."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kbedit.language.syntax.diagnostics import Problem, errors_among
from kbedit.language.syntax.statements import Case, Expectation, ExpectContradiction, Statement
from kbedit.language.syntax.terms import show_term
from kbedit.reasoning.problems.formulas import impossible_premises, is_failed_formula
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.what_if import inevitable_loops
from kbedit.workspace.cases import OpenCase, opened, within
from kbedit.workspace.expectations import failed_expectations, unexpected_contradictions


@dataclass
class Outcome:
    cases: int = 0
    expected: int = 0
    met: int = 0
    failures: list[Problem] = field(default_factory=list)  # and what stopped a case's reasoning
    contradictions: list[Problem] = field(default_factory=list)  # that no line expects
    warnings: list[Problem] = field(default_factory=list)  # they do not fail the check

    @property
    def problems(self) -> list[Problem]:
        return self.failures + self.contradictions


def check(reasoner: Reasoner, statements: Sequence[Statement]) -> Outcome:
    """`reasoner` holds these statements and no case. It is left as it was."""
    expected = _expectations(statements)
    failures = failed_expectations(reasoner, expected)
    contradictions = unexpected_contradictions(reasoner, expected)
    cases = list(dict.fromkeys(each for each in statements if isinstance(each, Case)))
    outcome = Outcome(len(cases), len(expected), len(expected) - len(failures), failures)
    if loops := list(inevitable_loops(reasoner)):
        closed = {problem.statement for problem in errors_among(reasoner.problems())}
        outcome.failures += (each for each in loops if each.statement not in closed)
    outcome.warnings += impossible_premises(statements, reasoner.tick)
    if cases:
        # What is wrong with the base itself is reported once, not again for every case.
        known = {problem.cause for problem in reasoner.problems()}
        allowed = [*expected, *(ExpectContradiction(p.atom) for p in contradictions if p.atom)]
        branch = reasoner.branch()
        for done, case in enumerate(cases):
            reasoner.progress("Checking cases", done, len(cases))
            _check_case(branch, case, known, allowed, outcome)
    outcome.contradictions += contradictions
    return outcome


def problems_of_files(
    reasoner: Reasoner, statements: Sequence[Statement], case: OpenCase | None
) -> list[Problem]:
    """Return all that reasoning and the base's own tests find, whichever case is open."""
    hints = reasoner.hints()
    if case:
        reasoner = (
            Reasoner(statements, progress=reasoner.progress) if case.alone else reasoner.branch()
        )
    outcome = check(reasoner, statements)
    # The base's own contradictions are among the reasoner's problems already.
    in_cases = (p for p in outcome.contradictions if p.within or isinstance(p.statement, Case))
    return [*reasoner.problems(), *outcome.failures, *outcome.warnings, *in_cases, *hints]


def _check_case(
    branch: Reasoner, case: Case, known: set[str], allowed: list[Statement], outcome: Outcome
) -> None:
    branch.open_case(opened(case).statements)
    expected = _expectations(case.statements)
    outcome.expected += len(expected)
    problems = [each for each in branch.problems() if each.cause not in known]
    failures = errors_among(problems)
    # A formula that fails is reported at its place, for the first case in which it does.
    told = {(each.statement, each.about) for each in outcome.warnings}
    outcome.warnings += (
        replace(each, cause=f"in case {show_term(case.name)}, {each.cause}")
        for each in problems
        if is_failed_formula(each) and (each.statement, each.about) not in told
    )
    if not failures:  # or its expectations would fail for the wrong reason
        failures = failed_expectations(branch, expected)
        outcome.met += len(expected) - len(failures)
        contradictions = unexpected_contradictions(branch, [*allowed, *expected])
        outcome.contradictions += (within(case, each) for each in contradictions)
    outcome.failures += (within(case, each) for each in failures)


def _expectations(statements: Sequence[Statement]) -> list[Statement]:
    return list(dict.fromkeys(each for each in statements if isinstance(each, Expectation)))
