"""Two versions of a base, run side by side: alone, on each kept case, and on each row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief, clear_best
from kbedit.explain.wording import counted, range_or_contradiction
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.statements import Fact, Statement
from kbedit.language.syntax.terms import Atom, Constant, Variable, show_term, sorted_atoms
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.maintenance.diff.statements import Difference, differences
from kbedit.maintenance.examples import RowCases
from kbedit.progress import Progress, quietly
from kbedit.reasoning.pacing import Pacer, paced
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Change
from kbedit.tables.cases import CaseTable
from kbedit.tables.counting.base_rates import common_causes
from kbedit.workspace.cases import kept_cases, opened

_STANDARD_ERRORS = 3  # that two estimates must differ by
_NO_ANSWER = "undecided"


class AnswerChange(NamedTuple):
    """A goal went from yes to no, say, or its best value or a score's total is another."""

    about: Atom  # of an attribute, without its value
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.about}: {self.before} → {self.after}"


class Moved(NamedTuple):
    """What moved in one kept case or row."""

    name: Constant
    changes: list[Change]
    answers: list[AnswerChange]
    row: int | None = None


@dataclass
class Diff:
    statements: list[Difference] = field(default_factory=list)
    beliefs: list[Change] = field(default_factory=list)  # with no case open
    scores: list[AnswerChange] = field(default_factory=list)
    cases: list[Moved] = field(default_factory=list)
    rows: list[Moved] = field(default_factory=list)
    cases_run: int = 0  # those that both versions keep
    rows_run: int = 0
    row_source: RowCases | None = None  # opens a row as it was run

    def __bool__(self) -> bool:
        return bool(self.statements)

    def summary(self) -> str:
        if not self.statements:
            return "no differences"
        kinds = [each.kind for each in self.statements]
        parts = [f"{kinds.count(k):,} {k}" for k in ("added", "removed", "changed") if k in kinds]
        moved = [counted(len(self.beliefs), "belief")]
        moved += [f"{len(self.cases):,} of {counted(self.cases_run, 'case')}"] * bool(
            self.cases_run
        )
        moved += [f"{len(self.rows):,} of {counted(self.rows_run, 'row')}"] * bool(self.rows_run)
        return f"{', '.join(parts)}; moved: {', '.join(moved)}"


def compare(
    old: Sequence[Statement],
    new: Sequence[Statement],
    table: CaseTable | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Progress = quietly,
) -> Diff:
    """A row is run without its columns that are goals, so that the rules must answer."""
    pacer = Pacer(progress)
    pacer.begin("Comparing statements", 0)
    result = Diff(differences(old, new, pacer.tick))
    if not result:
        return result
    pair = _Pair(old, new, overrides, pacer)
    result.beliefs, result.scores = pair.base_changes(), list(pair.scores)
    before, after = kept_cases(old), kept_cases(new)
    shared = [name for name in after if name in before]
    result.cases_run = len(shared)
    for done, name in enumerate(shared):
        progress("Comparing cases", done, len(shared))
        changes = pair.open(opened(before[name]).statements, opened(after[name]).statements)
        if (answers := pair.answers(changes)) or changes:
            result.cases.append(Moved(name, changes, answers))
    if table:
        result.rows_run = len(table)
        if not any(isinstance(s, Declaration) and s.purpose == "goal" for s in (*old, *new)):
            pair.goals = {cause.name for cause in common_causes(new, table)} or pair.goals
        result.row_source = RowCases(table, [*old, *new], hidden=pair.goals)
        result.rows = sorted(
            _moved_rows(pair, result.row_source, progress), key=lambda m: m.row or 0
        )
    return result


def _moved_rows(pair: "_Pair", rows: RowCases, progress: Progress) -> Iterator[Moved]:
    groups = rows.groups()
    for done, group in enumerate(groups):
        progress("Comparing rows", done, len(groups))
        case = rows.statements(group[0])
        changes = [each for each in pair.open(case, case) if each.atom.predicate in pair.goals]
        answers = pair.answers(changes)
        for row in group if changes or answers else ():
            yield Moved(
                rows.table.ids[row],
                [each._replace(atom=rows.about(row, each.atom)) for each in changes],
                [each._replace(about=rows.about(row, each.about)) for each in answers],
                row,
            )


class _Pair:
    def __init__(
        self,
        old: Sequence[Statement],
        new: Sequence[Statement],
        overrides: Mapping[str, Any] | None,
        pacer: Pacer,
    ) -> None:
        self._reasoners = [Reasoner(each, overrides, pacer.progress) for each in (old, new)]
        self._vocabularies: list[Vocabulary] = []
        for done, statements in enumerate((new, old)):
            pacer.report("Comparing statements", done, 2)
            self._vocabularies.append(Vocabulary(statements))
        self.goals = {goal.name for each in self._vocabularies for goal in each.goals}
        before, after = (each.beliefs() for each in self._reasoners)
        self._in_base = {
            atom: change
            for atom in paced(before | after, pacer.tick)
            if _differs(change := Change(atom, before.get(atom, UNKNOWN), after.get(atom, UNKNOWN)))
        }
        self._in_case: dict[Atom, Change] = {}  # those that the base alone does not show
        self.scores = dict.fromkeys(self._score_changes())  # in the base alone

    def base_changes(self) -> list[Change]:
        return self._in_order(self._in_base)

    def open(self, old: Sequence[Statement], new: Sequence[Statement]) -> list[Change]:
        """Open a case in each. Returns the conclusions that differ."""
        first, second = self._reasoners
        for atom in {change.atom for change in (*first.open_case(old), *second.open_case(new))}:
            change = Change(atom, first.belief(atom), second.belief(atom))
            if _differs(change) and change != self._in_base.get(atom):
                self._in_case[atom] = change
            else:
                self._in_case.pop(atom, None)
        stated = {each.atom for each in (*old, *new) if isinstance(each, Fact)}
        return [each for each in self._in_order(self._in_case) if each.atom not in stated]

    def answers(self, changes: Iterable[Change]) -> list[AnswerChange]:
        scores = (each for each in self._score_changes() if each not in self.scores)
        return [*self._goal_changes(changes), *scores]

    def _score_changes(self) -> Iterator[AnswerChange]:
        before, after = (each.scores() for each in self._reasoners)
        for atom in sorted_atoms(before | after):
            if before.get(atom) != after.get(atom):
                yield AnswerChange(atom, *(str(each.get(atom, "none")) for each in (before, after)))

    def _goal_changes(self, changes: Iterable[Change]) -> Iterator[AnswerChange]:
        ranked = set()
        for atom, *beliefs in changes:
            predicate = self._vocabularies[0].of(atom) or self._vocabularies[1].of(atom)
            if predicate is None or predicate.name not in self.goals:
                continue
            if not predicate.is_attribute:
                change = AnswerChange(atom, *map(_side, beliefs))
            elif (about := Atom(atom.predicate, atom.args[:-1])) not in ranked:
                ranked.add(about)
                change = AnswerChange(about, *(_best(each, about) for each in self._reasoners))
            else:
                continue
            if change.before != change.after:
                yield change

    def _in_order(self, changes: Mapping[Atom, Change]) -> list[Change]:
        atoms = sorted(sorted_atoms(changes), key=lambda atom: atom.predicate not in self.goals)
        return [changes[atom] for atom in atoms]


def _differs(change: Change) -> bool:
    _, before, after = change
    if before == after or str(range_or_contradiction(before)) == str(range_or_contradiction(after)):
        return False
    gap = max(abs(before.c - after.c), abs(before.d - after.d))
    return gap >= _STANDARD_ERRORS * (before.error + after.error)


def _side(belief: Belief) -> str:
    if belief.status == "contradiction":
        return "contradiction"
    return "yes" if belief.c > 0.5 else "no" if belief.d > 0.5 else _NO_ANSWER


def _best(reasoner: Reasoner, about: Atom) -> str:
    values = reasoner.matching(Atom(about.predicate, (*about.args, Variable("value"))))
    beliefs = {atom: reasoner.belief(atom) for atom in values}
    if any(each.status == "contradiction" for each in beliefs.values()):
        return "contradiction"
    best = clear_best({atom: each.range for atom, each in beliefs.items() if each.c})
    return show_term(best.args[-1]) if best else _NO_ANSWER
