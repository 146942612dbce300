"""Every check of a review, in one call."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from kbedit.collector import collector_paused
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.maintenance.examples import RowCases
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.bands import faulty_bands
from kbedit.maintenance.review.contradictions import contradictions
from kbedit.maintenance.review.coverage import unused_rules
from kbedit.maintenance.review.findings import Finding, Review, names
from kbedit.maintenance.review.gaps import gaps
from kbedit.maintenance.review.inapplicable import inapplicable_rules
from kbedit.maintenance.review.rates import impossible_rates
from kbedit.maintenance.review.redundancy import redundant_rules
from kbedit.maintenance.review.regions import Regions
from kbedit.maintenance.review.signs import alike_signs, other_prevalences
from kbedit.progress import Progress, quietly
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import CaseTable
from kbedit.workspace.cases import kept_cases, opened


def review(
    statements: Sequence[Statement],
    table: CaseTable | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Progress = quietly,
) -> Review:
    """Return the findings kind by kind, the gravest first, and then in the order of the text."""
    reasoner = Reasoner(statements, {**(overrides or {}), "c1": 0, "c2": 1}, progress)
    columns = [(column.name, column.arity) for column in table.columns] if table else []
    theory = Theory(statements, reasoner, columns)
    result = Review(rules=len(theory.rules))
    place = {each: number for number, each in enumerate(dict.fromkeys(statements))}
    with collector_paused():
        inapplicable = list(inapplicable_rules(theory))
        dead = {finding.rules[0] for finding in inapplicable}
        regions = Regions(theory, table)
        prevalences = list(other_prevalences(theory, dead))
        explained = [set(each.rules) for each in prevalences]
        impossible = impossible_rates(theory, dead)
        for findings in (
            contradictions(theory, dead, result.notes),
            inapplicable,
            gaps(theory, dead, regions, result.notes),
            faulty_bands(theory, regions),
            (f for f in impossible if not any(own.issuperset(f.rules) for own in explained)),
            prevalences,
            alike_signs(theory, statements, table) if table else (),
            redundant_rules(theory, dead),
        ):
            result.findings += sorted(findings, key=lambda each: place[each.statements[0]])
    _add_coverage(result, theory, statements, table, dead)
    return result


def _add_coverage(
    result: Review,
    theory: Theory,
    statements: Sequence[Statement],
    table: CaseTable | None,
    dead: set[Rule],
) -> None:
    kept = kept_cases(statements).values()
    result.cases, result.rows = len(kept), len(table) if table else 0
    if not (kept or table):
        return
    rows = RowCases(table, statements) if table else None
    groups = rows.groups() if rows else []
    cases = chain(
        (opened(case).statements for case in kept),
        (rows.statements(group[0]) for group in groups if rows),
    )
    live = [rule for rule in theory.rules if rule not in dead]
    unused = unused_rules(theory, live, cases, len(kept) + len(groups))
    result.used = len(live) - len(unused)
    tried = " or ".join(["case"] * bool(kept) + ["row"] * bool(table))
    for rule in unused:
        result.findings.append(Finding("unused", (rule,), f"no {tried} uses {names([rule])}"))
