"""Scoring an open base on a table of cases, and explaining the answer for one row."""

from collections.abc import Callable, Sequence
from functools import partial

from kbedit.explain.text.why import why
from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Literal
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.picking import pick_verdict
from kbedit.tables.scoring.scores import score_base
from kbedit.tables.scoring.verdicts import Scorecard, Verdict
from kbedit.tables.storing import is_learnt


def scoring_job(
    document: Document,
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None,
    naive_bayes: bool,
) -> Callable[[Progress], list[Scorecard]]:
    """Return the work of scoring the statements. It reads no document, so any thread may do it."""
    learnt = is_learnt(document, target)
    return partial(score_base, statements, table, target, folds, naive_bayes, is_learnt=learnt)


def explain_verdict(
    table: CaseTable, score: Scorecard, verdict: Verdict, progress: Progress
) -> str | None:
    """Say why a row got its answer, with the counts of its fold. None if nothing bears on it."""
    picked = pick_verdict(table, score, verdict)
    reasoner = Reasoner(picked.statements, progress=progress)
    atom = picked.telling_atom(reasoner)
    return str(why(reasoner, Literal(atom))) if atom else None
