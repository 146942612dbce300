"""The public object: an edit goes in, and the beliefs that it moved come out."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from kbedit.adopting import adoption
from kbedit.bayes.errors import ModelError
from kbedit.belief.ranges import Belief
from kbedit.expectations import failed_expectations, probability, unexpected_contradictions
from kbedit.files import FilePath
from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.entries.index import Role
from kbedit.language.parsing.parser import (
    parse_literal,
    parse_query,
    parse_setting,
    parse_statement,
)
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, errors_among, refusal
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Fact, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import Atom, Constant, Literal, sorted_atoms
from kbedit.progress import Progress, quietly
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import ask_by_resolution
from kbedit.reasoning.resolution.deriving import Derivation, DerivedRule, derive_rules
from kbedit.reasoning.trace.records import Answer, Change
from kbedit.text_file import TextFile

Goal = str | Atom | Literal

_WAYS_TO_ASK: dict[str, Callable[..., list[Answer]]] = {
    "chaining": Reasoner.ask,
    "resolution": ask_by_resolution,
}


def load(
    path: FilePath, progress: Progress = quietly, encoding: str | None = None
) -> "KnowledgeBase":
    """Read a file. Raises KBError with every error in it, or OSError."""
    file, text = TextFile.read(path, encoding)
    return KnowledgeBase(Document(text, progress), path, progress, file)


def loads(text: str, progress: Progress = quietly) -> "KnowledgeBase":
    return KnowledgeBase(Document(text, progress), progress=progress)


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
    ) -> None:
        self.document = Document() if document is None else document
        self.path = path
        self._file = file
        self.reasoner = Reasoner(self.document.statements(), progress=progress)
        if self._reasoning_fails() or self.document.errors():
            raise KBError([*self._notices(), *errors_among(self.diagnostics())])

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def settings(self) -> Settings:
        return self.document.settings

    def save(
        self, path: FilePath | None = None, encoding: str | None = None, force: bool = False
    ) -> None:
        """Write the text atomically; by default to where it was last loaded or saved.

        Raises OSError if that file has changed since, unless forced, and KBError if a character
        does not fit its encoding.
        """
        target = self.path if path is None else path
        if target is None:
            raise ValueError("this base came from no file, so save needs a path")
        file = self._file or TextFile(Path(target)).as_now()
        self._file = file.save(self.text, target, encoding, force)
        self.path = target

    def diagnostics(self) -> list[Diagnostic]:
        """The warnings, such as contradictions and likely typing slips."""
        return self._notices() + self._in_file(self.document.diagnostics(self.reasoner.problems()))

    def check(self) -> list[Diagnostic]:
        """What would fail `kbedit check`: unmet `expect` lines and unexpected contradictions."""
        statements = self.document.statements()
        failures = failed_expectations(self.reasoner, statements)
        failures += unexpected_contradictions(self.reasoner, statements)
        return self._in_file(errors_among(self.document.diagnostics(failures)))

    def belief(self, goal: Goal) -> Belief:
        """The belief in `p` or `not p`, by forward chaining."""
        literal = _ground(goal)
        return belief_in(literal.form, self.reasoner.belief(literal.atom))

    def beliefs(self) -> dict[str, Belief]:
        """Every atom with any evidence, as text, in the order of `kbedit infer`."""
        beliefs = self.reasoner.beliefs()
        return {str(atom): beliefs[atom] for atom in sorted_atoms(beliefs)}

    def ask(
        self,
        goal: Goal,
        c1: float | None = None,
        c2: float | None = None,
        tag: str | None = None,
        by: str = "chaining",
    ) -> list[Answer]:
        """Work back from a goal, which may hold variables. Cutoffs last for this call only."""
        if by not in _WAYS_TO_ASK:
            raise _refusal(by, f"ask by {' or '.join(_WAYS_TO_ASK)}, not {by}")
        given = {"c1": c1, "c2": c2, "tag": tag}
        cutoffs = {k: parse_setting(k, str(v)).value for k, v in given.items() if v is not None}
        return _WAYS_TO_ASK[by](self.reasoner, parse_literal(str(goal)), **cutoffs)

    def resolve(self) -> Derivation:
        """The `.rules` that resolution derives, and whether the search was `.complete`."""
        return derive_rules(self.reasoner)

    def why(self, goal: Goal) -> str:
        """The support for a belief, with its arithmetic; or what is missing."""
        from kbedit.explain.text.why import (
            why,  # most programs never need it, and it is slow to import
        )

        return str(why(self.reasoner, _ground(goal)))

    def prob(self, query: str) -> float | dict[Constant, float]:
        """Ask the probability model: `P(rain | wind)` is a number, `P(sky)` a distribution."""
        try:
            return probability(self.reasoner, parse_query(query))
        except ModelError as error:
            raise _refusal(query, str(error)) from None

    def tell(self, statements: str | Statement | Iterable[str | Statement]) -> list[Change]:
        """Append one statement or several, all or none. `set` lines alone replace earlier ones."""
        edit = edits.add(self.document, statements)
        told = edit.added_statements
        settings = {each.key: each.value for each in told if isinstance(each, Setting)}
        if settings and len(settings) == len(told) and not any(e.diagnostic for e in edit.added):
            return self.set(**settings)
        lines_before = self.document.line_count
        try:
            return self.apply(edit)
        except KBError as error:
            raise KBError(_in_told_text(d, lines_before) for d in error.diagnostics) from None

    def retract(self, text_or_name: str | Statement) -> list[Change]:
        """Remove a statement and its repeats. A rule takes its trials and `overrides` with it."""
        entries = self._entries(text_or_name)
        statement = entries[0].statement
        if isinstance(statement, Trial):
            entries = entries[-1:]  # like lines are separate trials, not repeats
        elif isinstance(statement, Fact | Rule) and statement.name is not None:
            citing = self.document.linked(Role.CITES, statement.name)
            for heir in (entry.statement for entry in citing):
                if isinstance(heir, Rule) and heir != statement:
                    raise _refusal(text_or_name, f"first retract `{heir}`, which derives from it")
            entries += citing
        return self.apply(edits.remove(self.document, entries))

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
        entry = self._entries(text_or_name)[0]
        if not isinstance(entry.statement, Fact | Rule):
            raise _refusal(text_or_name, f"`{entry.statement}` is not a fact or a rule")
        return self.apply(edits.log_trial(self.document, entry, bool(success), note, date))

    def adopt(self, derived: DerivedRule) -> list[Change]:
        """Append a rule from `resolve`, tied to its parents so that no evidence counts twice."""
        try:
            edit = adoption(self.document, derived)
        except ValueError as error:
            raise _refusal(derived, str(error)) from None
        return self.apply(edit)

    def set(self, **settings: float | str) -> list[Change]:
        """Change any of g, method, combine, c1, c2 and tag, in the text."""
        return self.apply(edits.set_values(self.document, **settings))

    def apply(self, edit: Edit) -> list[Change]:
        """Make an edit from `kbedit.language.edits`, unless it would bring an error."""
        if errors := self.document.errors_from(edit):
            raise KBError(self._in_file(errors))
        removed, added = edit.removed_statements, edit.added_statements
        self.document.apply(edit)
        try:
            changes = self.reasoner.update(removed, added)
            if self._reasoning_fails():
                raise KBError(errors_among(self.diagnostics()))
        except BaseException as stop:
            self.document.apply(edit.inverse())
            if isinstance(stop, KBError):
                self.reasoner.update(added, removed)
            else:  # one stopped halfway, as by Ctrl-C, cannot be trusted to undo its work
                progress = self.reasoner.progress
                self.reasoner = Reasoner(self.document.statements(), progress=progress)
            raise
        return changes

    def _reasoning_fails(self) -> bool:
        return bool(errors_among(self.reasoner.problems()))

    def _notices(self) -> list[Diagnostic]:
        return [self._file.notice] if self._file and self._file.notice else []

    def _in_file(self, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        return [each if self.path is None else each.in_file(self.path) for each in diagnostics]

    def _entries(self, text_or_name: str | Statement) -> list[Entry]:
        """Text comes first: a named rule can also be given in full, but a bare fact cannot."""
        text = str(text_or_name)
        named = self.document.linked(Role.NAMED, text)
        try:
            statement = parse_statement(text)
        except KBError:
            if named:
                return named
            raise
        if entries := self.document.find(statement) or named:
            return entries
        if entries := self._named_copy(statement):
            return entries
        similar = (each for each in self.document.statements() if _look_alike(each, statement))
        hint = next((f"; did you mean `{each}`?" for each in similar), "")
        raise _refusal(text, f"nothing in the base is written or named `{text}`{hint}")

    def _named_copy(self, statement: Statement) -> list[Entry]:
        """Logging a trial names a statement, and its old text should still find it."""
        if not isinstance(statement, Fact | Rule) or statement.name is not None:
            return []
        named = (each for each in self.document.statements() if isinstance(each, Fact | Rule))
        copies = [
            entries
            for name in {each.name for each in named if each.strength == statement.strength}
            if name is not None and (entries := self.document.find(statement.with_name(name)))
        ]
        return copies[0] if len(copies) == 1 else []


def _look_alike(one: Statement, other: Statement) -> bool:
    """Whether two facts or rules differ at most in name, strength or exceptions."""
    if isinstance(one, Rule) and isinstance(other, Rule):
        return (one.premises, one.conclusions) == (other.premises, other.conclusions)
    return isinstance(one, Fact) and isinstance(other, Fact) and one.atom == other.atom


def _ground(goal: Goal) -> Literal:
    literal = parse_literal(str(goal))
    if variables := literal.variables():
        raise _refusal(goal, f"put a name in place of {variables[0]}, or use `ask`")
    return literal


def _refusal(argument: object, cause: str) -> KBError:
    return refusal(cause, len(str(argument)))


def _in_told_text(diagnostic: Diagnostic, lines_before: int) -> Diagnostic:
    """A refused line never reaches the file, so it is numbered within what was told."""
    if diagnostic.line <= lines_before:
        return diagnostic
    return replace(diagnostic, line=diagnostic.line - lines_before, path="<tell>")
