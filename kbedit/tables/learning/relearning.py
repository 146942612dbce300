"""Score learnt rules fairly: each fold gets rules that were chosen without its rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.learning.drafts import Learning
from kbedit.tables.scoring.scores import Relearn


def relearning(
    statements: Sequence[Statement], table: CaseTable, target: Column, settings: Settings
) -> Relearn:
    """For a base whose counted rules about the target were all learnt. As many may be again."""

    def relearn(held_out: Collection[int], progress: Progress) -> list[Statement]:
        whole = Learning(statements, table, target, settings)
        learnt = {r for r in whole.known_rules() if r.strength.is_counted and not r.is_base_rate}
        rest = replace(whole, statements=[each for each in statements if each not in learnt])
        return learning_again(rest, len({rule.premises for rule in learnt}))(held_out, progress)

    return relearn


def learning_again(learning: Learning, most: int) -> Relearn:
    def relearn(held_out: Collection[int], progress: Progress) -> list[Statement]:
        fold = replace(learning, held_out=held_out)
        return [*fold.statements, *fold.draft(fold.classes(most, progress)).statements]

    return relearn
