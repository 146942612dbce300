"""The public object: an edit goes in, and the beliefs that it moved come out."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbedit.bayes.errors import ModelError
from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.files.disk import FilePath, write_atomically
from kbedit.files.text_file import TextFile
from kbedit.language import edits
from kbedit.language.document.document import Document, Edit
from kbedit.language.document.renaming import SymbolKind, uses
from kbedit.language.parsing.parser import parse_literal, parse_query, parse_setting
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, errors_among, refusal
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Statement, Trial
from kbedit.language.syntax.terms import Atom, Constant, Literal, sorted_atoms
from kbedit.progress import Progress, quietly
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Answer, Change
from kbedit.workspace import commands
from kbedit.workspace.asking import WAYS_TO_ASK, probability
from kbedit.workspace.cases import case_named, opened
from kbedit.workspace.checking import check
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.folder import check_inside
from kbedit.workspace.lookup import entries_meant
from kbedit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from kbedit.consulting.interview import Interview
    from kbedit.maintenance.diff.comparing import Diff
    from kbedit.maintenance.review.findings import Review
    from kbedit.reasoning.resolution.deriving import Derivation, DerivedRule
    from kbedit.serving.server import Server
    from kbedit.tables.counting.ledger import Addition

Goal = str | Atom | Literal


def load(
    path: FilePath, progress: Progress = quietly, encoding: str | None = None
) -> "KnowledgeBase":
    """Read a file. Raises KBError with every error in it, or OSError."""
    file, text = TextFile.read(path, encoding)
    return KnowledgeBase(Document(text, progress), path, progress, file, encoding)


def loads(text: str, progress: Progress = quietly) -> "KnowledgeBase":
    return KnowledgeBase(Document(text, progress), progress=progress)


def learn(
    cases: FilePath, target: str, progress: Progress = quietly, **options: Any
) -> "KnowledgeBase":
    """A first draft of a base that predicts one column of a table. See `KnowledgeBase.learn`."""
    kb = KnowledgeBase(progress=progress)
    kb.learn(cases, target, **options)
    return kb


def serve(path: FilePath, **options: Any) -> "Server":
    """Start to serve a file as a web page, at the result's `url`. The options are `Server`'s."""
    from kbedit.serving.server import Server

    return Server(path, **options)


class KnowledgeBase:
    """A text with no errors, and the beliefs that follow from it, always in step.

    Bad input raises KBError. A call that raises leaves the base as it was. Use it from one thread
    at a time.
    """

    def __init__(
        self,
        document: Document | None = None,
        path: FilePath | None = None,
        progress: Progress = quietly,
        file: TextFile | None = None,
        encoding: str | None = None,
    ) -> None:
        if file is None and path is not None:
            file = TextFile(Path(path)).as_now()
        self.path = path
        main = File(Document() if document is None else document, file)
        files = Files(main, encoding=encoding, progress=progress)
        self._workspace = Workspace(files, progress=progress)
        if errors_among(self.reasoner.problems()) or self._workspace.errors():
            raise KBError([*files.notices(), *errors_among(self.diagnostics())])

    @property
    def document(self) -> Document:
        return self._workspace.document

    @property
    def reasoner(self) -> Reasoner:
        return self._workspace.reasoner

    @property
    def text(self) -> str:
        return self._workspace.files.main.document.text

    @property
    def settings(self) -> Settings:
        return self._workspace.settings

    def save(
        self,
        path: FilePath | None = None,
        encoding: str | None = None,
        force: bool = False,
        *,
        allow_outside: bool = False,
    ) -> None:
        """Write the text and any edited included files; by default where they were last saved.

        Under a new name, those included files are copied, so that the original stays as it was.

        Raises OSError if a file has changed since, unless forced, or is outside the base's folder,
        unless allowed; and KBError if a character does not fit its encoding. None is written then.
        """
        target = self.path if path is None else path
        if target is None:
            raise ValueError("this base came from no file, so save needs a path")
        self._workspace.save_all(Path(target), encoding, force, allow_outside)
        self.path = target

    def diagnostics(self) -> list[Diagnostic]:
        """The warnings, such as contradictions and likely typos."""
        workspace = self._workspace
        return workspace.files.notices() + workspace.diagnostics(self.reasoner.problems())

    def check(self) -> list[Diagnostic]:
        """What would fail `kbedit check`: unmet `expect` lines and contradictions, cases' too."""
        outcome = check(self.reasoner, self._workspace.statements)
        return errors_among(self._workspace.diagnostics(outcome.problems))

    def review(self, cases: FilePath | None = None, **options: Any) -> "Review":
        """Faults that no case has shown yet. `cases` is a table, read as by `learn`."""
        from kbedit.maintenance.review.review import review
        from kbedit.workspace.learning import table_from

        statements, progress = self._workspace.statements, self.reasoner.progress
        table = table_from(Path(cases), options, statements, progress) if cases else None
        return review(statements, table, progress=progress)

    def diff(
        self, old: "KnowledgeBase | FilePath", cases: FilePath | None = None, **options: Any
    ) -> "Diff":
        """What has changed since an older version, and what moved. False if nothing has."""
        from kbedit.maintenance.diff.comparing import compare
        from kbedit.workspace.learning import table_from

        new, progress = self._workspace.statements, self.reasoner.progress
        if not isinstance(old, KnowledgeBase):
            old = load(old, progress, self._workspace.files.encoding)
        before = old.document.statements()
        table = table_from(Path(cases), options, before + new, progress) if cases else None
        return compare(before, new, table, progress=progress)

    def report(
        self,
        path: FilePath,
        case: str | None = None,
        force: bool = False,
        *,
        allow_outside: bool = False,
    ) -> None:
        """Write the base, or one kept case, as .html or .pdf. Only a PDF loads Qt.

        Raises OSError rather than replace a file that kbedit did not write, unless forced, or
        follow a link out of its folder, unless allowed.
        """
        from kbedit.maintenance.report.report import (
            ReportedBase,
            check_replaceable,
            report,
            suffix_of,
        )

        try:
            suffix = suffix_of(Path(path))
            chosen = None if case is None else opened(case_named(self.document, case))
        except ValueError as error:
            raise _refusal(path if case is None else case, str(error)) from None
        if not allow_outside:
            check_inside(Path(path), Path(path))
        if not force:
            check_replaceable(Path(path), "pass force=True")
        source, progress = ReportedBase.of(self._workspace.files), self.reasoner.progress
        printer = None
        if suffix == ".pdf":
            from kbedit.gui.graph.printing import print_pdf

            printer = print_pdf
        write_atomically(Path(path), report(source, printer, chosen, progress=progress))

    def belief(self, goal: Goal) -> Belief:
        """The belief in `p` or `not p`, by forward chaining."""
        literal = _ground(goal)
        if self.reasoner.is_score(literal.atom):
            raise _refusal(goal, f"{literal.atom} is a score; `total` gives what it comes to")
        return belief_in(literal.form, self.reasoner.belief(literal.atom))

    def beliefs(self) -> dict[str, Belief]:
        """Every atom with any evidence, as text, in the order of `kbedit infer`."""
        beliefs = self.reasoner.beliefs()
        return {str(atom): beliefs[atom] for atom in sorted_atoms(beliefs)}

    def total(self, score: Goal) -> Totals:
        """The `.least` and the `.greatest` that someone's score can be."""
        atom = _ground(score).atom
        if (scored := self.reasoner.score(atom)) is None:
            raise _refusal(score, f"{atom} is no score of this base")
        return scored.totals

    def totals(self) -> dict[str, Totals]:
        """Every score of everyone who has it."""
        totals = self.reasoner.scores()
        return {str(atom): totals[atom] for atom in sorted_atoms(totals)}

    def ask(
        self,
        goal: Goal,
        c1: float | None = None,
        c2: float | None = None,
        tag: str | None = None,
        by: str = "chaining",
    ) -> list[Answer]:
        """Work back from a goal, which may hold variables. Cutoffs last for this call only."""
        if by not in WAYS_TO_ASK:
            raise _refusal(by, f"ask by {' or '.join(WAYS_TO_ASK)}, not {by}")
        given = {"c1": c1, "c2": c2, "tag": tag}
        cutoffs = {k: parse_setting(k, str(v)).value for k, v in given.items() if v is not None}
        return WAYS_TO_ASK[by](self.reasoner, parse_literal(str(goal)), **cutoffs)

    def resolve(self) -> "Derivation":
        """The `.rules` that resolution derives, and whether the search was `.complete`."""
        from kbedit.reasoning.resolution.deriving import derive_rules

        return derive_rules(self.reasoner)

    def why(self, goal: Goal) -> str:
        """The support for a belief, with its arithmetic; or what is missing."""
        from kbedit.consulting.adviser import proviso_in
        from kbedit.explain.text.why import why  # slow to import, and few programs need it

        literal = _ground(goal)
        proviso = proviso_in(self.reasoner, literal.atom).text
        return str(why(self.reasoner, literal, document=self.document, proviso=proviso))

    def case(self, name: str | None = None) -> "Interview":
        """Consult the base on a kept case, or on a new one."""
        from kbedit.consulting.interview import Interview

        return Interview(self._workspace, name)

    def advise(self, cases: Any, brief: bool = False, **options: Any) -> Any:
        """Advise on each case of a table's file, of some dicts or of a pandas data frame.

        Return a dict for each case, with its own columns and then the advice; or for a frame, a
        copy with those added. `options` are those of TableOptions.
        """
        from kbedit.consulting.advising import advised  # loads numpy

        return advised(self._workspace, cases, brief, options)

    def prob(self, query: str) -> float | dict[Constant, float]:
        """Ask the probability model: `P(rain | wind)` is a number, `P(sky)` a distribution."""
        try:
            return probability(self.reasoner, parse_query(query))
        except ModelError as error:
            raise _refusal(query, str(error)) from None

    def tell(self, statements: str | Statement | Iterable[str | Statement]) -> list[Change]:
        """Append one statement or several, all or none. `set` lines alone replace earlier ones."""
        edit = commands.tell(self.document, statements).edit
        main = self._workspace.files.main
        try:
            return self.apply(edit)
        except KBError as error:
            raise KBError(_in_told_text(each, main) for each in error.diagnostics) from None

    def retract(self, text_or_name: str | Statement) -> list[Change]:
        """Remove a statement and its repeats. A rule takes its trials and `overrides` with it."""
        entries = entries_meant(self.document, str(text_or_name))
        if isinstance(entries[0].statement, Trial):
            entries = entries[-1:]  # like lines are separate trials, not repeats
        return self._do(text_or_name, commands.delete, entries)

    def log_trial(
        self,
        text_or_name: str | Statement,
        success: bool,
        note: str | None = None,
        date: datetime.date | None = None,
    ) -> list[Change]:
        """Record one trial of a fact or a rule, which is given a name if it has none."""
        if success not in (True, False):
            raise TypeError(f"success is True or False, not {success!r}")
        entry = entries_meant(self.document, str(text_or_name))[0]
        return self._do(text_or_name, commands.log_trial, entry, bool(success), note, date)

    def add_trials(self, cases: FilePath, *, new: bool = False, **options: Any) -> "Addition":
        """Add the outcomes in a table, read as by `learn`, to the counts. No case counts twice.

        A further table without ids is refused, unless its rows are said to be `new`.
        """
        from kbedit.workspace.outcomes import add_table  # most programs read no table

        return add_table(self._workspace, Path(cases), new, options)

    def adopt(self, derived: "DerivedRule") -> list[Change]:
        """Append a rule from `resolve`, tied to its parents so that no evidence counts twice."""
        return self._do(derived, commands.adopt, derived)

    def learn(
        self,
        cases: FilePath,
        target: str,
        classes: int | None = None,
        *,
        from_cause: bool = False,
        **options: Any,
    ) -> list[Change]:
        """Append the rules that a table suggests for one of its columns, in at most `classes`.

        With `from_cause`, count instead a rate from each of its values to every other column.
        `options` are those of TableOptions. Doubts about the table are issued as warnings.
        """
        from kbedit.workspace.learning import learn_from  # most programs read no table

        progress = self.reasoner.progress
        return self.apply(
            learn_from(self.document, Path(cases), target, classes, from_cause, options, progress)
        )

    def rename(self, kind: SymbolKind, old: str, new: str) -> list[Change]:
        """Rename a "predicate", an "individual" or a "rule" in every statement."""
        if next(uses(self.document, kind, old), None) is None:
            raise _refusal(old, f"the base has no {kind} called {old}")
        return self._do(new, commands.rename, kind, old, new)

    def set(self, **settings: float | str) -> list[Change]:
        """Change any of g, method, combine, c1, c2 and tag, in the text."""
        return self.apply(edits.set_values(self.document, **settings))

    def apply(self, edit: Edit) -> list[Change]:
        """Make an edit from `kbedit.language.edits`, unless it would bring an error."""
        return self._workspace.commit(edit)

    def _do(
        self, about: object, command: Callable[..., commands.Command], *arguments: object
    ) -> list[Change]:
        try:
            edit = command(self.document, *arguments).edit
        except ValueError as error:
            raise _refusal(about, str(error)) from None
        return self.apply(edit)


def _ground(goal: Goal) -> Literal:
    literal = parse_literal(str(goal))
    if variables := literal.variables():
        raise _refusal(goal, f"put a name in place of {variables[0]}, or use `ask`")
    return literal


def _refusal(argument: object, cause: str) -> KBError:
    return refusal(cause, len(str(argument)))


def _in_told_text(diagnostic: Diagnostic, main: File) -> Diagnostic:
    """A refused line never reaches the file, so it is numbered within what was told."""
    lines_before = main.document.line_count
    if diagnostic.line <= lines_before or diagnostic.path not in (None, str(main.disk.path)):
        return diagnostic
    return replace(diagnostic, line=diagnostic.line - lines_before, path="<tell>")
