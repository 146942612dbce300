"""A case that is being worked on: its answers now, the steps back, and how both follow the base."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from kbedit.consulting.consultation import Consultation
from kbedit.explain.questions.questionnaire import Finding
from kbedit.language.entries.case_text import marked_in
from kbedit.language.entries.splicing import Renaming
from kbedit.language.syntax.statements import Case, CaseStatement
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.workspace.cases import renamed_finding
from kbedit.workspace.workspace import Workspace


class Draft:
    """Its holder calls `follow` after the base is edited, once the whole step is done."""

    def __init__(self, workspace: Workspace, consultation: Consultation) -> None:
        self._workspace = workspace
        self._steps = [consultation]
        self._renamings_followed = len(workspace.renamings)
        self._before_renamings: list[Consultation] = []
        self._written = self.as_kept().findings  # as the text last had them

    @classmethod
    def named(cls, workspace: Workspace, name: str) -> "Draft":
        """Start from the kept case of that name, or else from no answers."""
        return cls(workspace, cls(workspace, Consultation(name, name)).as_kept())

    @property
    def consultation(self) -> Consultation:
        return self._steps[-1]

    @property
    def kept(self) -> Case | None:
        """The case of this name in the text."""
        entry = self._workspace.document.case(self.consultation.name)
        return entry.statement if entry and isinstance(entry.statement, Case) else None

    @property
    def marked(self) -> list[CaseStatement]:
        """The expectations that Keep wrote in the kept case."""
        entry = self._workspace.document.case(self.consultation.name)
        return marked_in(entry) if entry else []

    @property
    def is_unkept(self) -> bool:
        return set(self.consultation.findings) != set(self.as_kept().findings)

    @property
    def can_step_back(self) -> bool:
        return len(self._steps) > 1

    def as_kept(self) -> Consultation:
        name, kept = self.consultation.name, self.kept
        return Consultation.of(kept) if kept else Consultation(name, name)

    def change(self, consultation: Consultation) -> None:
        if consultation != self.consultation:
            self._steps.append(consultation)

    def step_back(self) -> None:
        if self.can_step_back:
            self._steps.pop()

    def follow(self, taken: Collection[str] = ()) -> None:
        """Follow renames, and edits of the kept case's lines. `taken` are other drafts' names."""
        renamings = self._workspace.renamings
        for renaming in renamings[self._renamings_followed :]:
            self._rename(renaming, taken)
        self._renamings_followed = len(renamings)
        if self.kept:  # one that is half typed or deleted leaves the answers as they are
            self._follow_text(self.as_kept())

    def _rename(self, renaming: Renaming, taken: Collection[str]) -> None:
        before = None
        if not renaming.is_undone:
            self._before_renamings.append(self.consultation)
        elif self._before_renamings:
            before = self._before_renamings.pop()
        self._steps = [_renamed(step, renaming, before, taken) for step in self._steps]
        self._written = _renamed_findings(self._written, renaming, before)

    def _follow_text(self, as_kept: Consultation) -> None:
        """Make the same changes to the answers, so that Keep does not take them back."""
        old, new, now = self._written, as_kept.findings, self.consultation.findings
        added = [each for each in new if each not in old and each not in now]
        removed = [each for each in old if each not in new and each in now]
        if added or removed:
            self._steps = [self._edited(step, removed, added) for step in self._steps]
        if not self.is_unkept:
            self._steps[-1] = replace(self.consultation, subject=as_kept.subject, findings=new)
        self._written = new

    def _edited(
        self, step: Consultation, removed: Sequence[Finding], added: Sequence[Finding]
    ) -> Consultation:
        left = (
            each
            for each in step.findings
            if each not in removed and not any(self._replaces(new, each) for new in added)
        )
        return replace(step, findings=(*left, *added))

    def _replaces(self, new: Finding, old: Finding) -> bool:
        """Whether a line typed into the case answers the same question as an unkept answer."""
        one, other = new.literal.atom, old.literal.atom
        if old in self._written or one.predicate != other.predicate:
            return False
        return one == other or (
            one.args[:-1] == other.args[:-1]
            and Vocabulary(self._workspace.statements).is_attribute(one)
        )


def _renamed(
    step: Consultation, renaming: Renaming, before: Consultation | None, taken: Collection[str]
) -> Consultation:
    """`before` is the case as it stood before the rename that is now undone."""
    name, subject = renaming.of_name(step.name), renaming.of_name(step.subject)
    if before:
        name, subject = before.name, before.subject
    return Consultation(
        step.name if name in taken else name,
        subject,
        _renamed_findings(step.findings, renaming, before),
        tuple(map(renaming.of_atom, step.skipped)),
        tuple(map(renaming.of_atom, step.denied)),
        step.ignores_cutoffs,
    )


def _renamed_findings(
    findings: Sequence[Finding], renaming: Renaming, before: Consultation | None
) -> tuple[Finding, ...]:
    """Two names may have become one, so an undo gives back the findings that there were."""
    origins: defaultdict[Finding, list[Finding]] = defaultdict(list)
    for each in before.findings if before else ():
        origins[renamed_finding(each, renaming.inverse())].append(each)
    found = (origins.get(each) or [renamed_finding(each, renaming)] for each in findings)
    return tuple(dict.fromkeys(each for group in found for each in group))
