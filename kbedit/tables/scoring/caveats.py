"""What a reader must be told beside a score, lest it seem to mean more than it does."""

from collections.abc import Iterator, Sequence

from kbedit.explain.wording import counted
from kbedit.language.syntax.statements import UNTRIED, Rule, Statement, Trial
from kbedit.tables.scoring.verdicts import Scorecard


def folds_note(score: Scorecard) -> str:
    """Say why there are folds that were not asked for, and what they leave unguarded."""
    if not score.unasked:
        return ""
    source = {"rules": "the rules were counted in", "model": "the model was fitted to"}
    note = (
        f"{source.get(score.method, 'naive Bayes is fitted to')} this table, so each of "
        f"{score.folds} folds is scored with the counts of the others"
    )
    if score.method == "rules" and not score.learnt_from:
        note += "; that still flatters any rule that was chosen by looking at these rows"
    return note


def score_warnings(scores: Sequence[Scorecard], statements: Sequence[Statement]) -> Iterator[str]:
    """Yield each reason why a score may mislead."""
    for score in scores:
        if score.learnt_from == "this table":
            yield (
                "the rules were learnt from these very rows, so this is no held-out score: "
                "they may do worse on new ones"
            )
        elif score.learnt_from:
            yield "the rules were learnt from a table; any of its rows here will flatter them"
        if score.counts_set_aside:
            yield (
                f"the folds use this table's counts for {counted(score.counts_set_aside, 'rule')} "
                "written with others; score without folds to keep those"
            )
        if score.method == "naive Bayes" and score.folds == 1:
            yield "without folds, naive Bayes is scored on the rows it was fitted to"
        elif score.method == "rules" and score.folds == 1 and _awaits_counts(score, statements):
            yield "a rule at 0 of 0 decides nothing: store its counts first, or score with folds"
        elif not any(verdict.ranges for verdict in score.verdicts):
            yield f"on no row is there any evidence about {score.target.name}"


def _awaits_counts(score: Scorecard, statements: Sequence[Statement]) -> bool:
    logged = {each.name for each in statements if isinstance(each, Trial)}
    return bool(score.having("undecided")) and any(
        conclusion.atom.predicate == score.target.name
        for each in statements
        if isinstance(each, Rule) and each.strength == UNTRIED and each.name not in logged
        for conclusion in each.conclusions
    )
