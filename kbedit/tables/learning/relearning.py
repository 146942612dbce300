"""Score the learner fairly: each fold gets rules that were chosen without its rows."""

from collections.abc import Collection
from dataclasses import replace

from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.learning.drafts import Learning
from kbedit.tables.scoring.scores import Relearn


def learning_again(learning: Learning, most: int, from_cause: bool = False) -> Relearn:
    def relearn(held_out: Collection[int], progress: Progress) -> list[Statement]:
        fold = replace(learning, held_out=held_out)
        draft = fold.from_cause(progress) if from_cause else fold.whole_draft(most, progress)
        return [*fold.statements, *draft.statements]

    return relearn
