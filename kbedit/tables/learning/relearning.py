"""Score the learner fairly: each fold gets rules that were chosen without its rows."""

from collections.abc import Collection
from dataclasses import replace

from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.learning.drafts import Learning
from kbedit.tables.scoring.scores import Relearn


def learning_again(learning: Learning, most: int) -> Relearn:
    def relearn(held_out: Collection[int], progress: Progress) -> list[Statement]:
        fold = replace(learning, held_out=held_out)
        return [*fold.statements, *fold.draft(fold.classes(most, progress)).statements]

    return relearn
