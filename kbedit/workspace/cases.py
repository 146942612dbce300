"""Cases: statements that are reasoned on with the base, but held apart from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kbedit.language.checks.typos import likely_meanings
from kbedit.language.document.document import Document, Edit
from kbedit.language.entries.splicing import Renaming
from kbedit.language.syntax.contents import atoms_of
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Case, Fact, Statement, Subject
from kbedit.language.syntax.terms import HAS_VALUE, Constant, show_term

_NAMES_LISTED = 8


class OpenCase(NamedTuple):
    """A row of a table, a kept case, or the answers of a consultation so far."""

    title: str  # to tell the user that it is open
    statements: tuple[Statement, ...]  # facts, observations and subjects
    alone: bool = False  # they are a whole base, which stands in for the files until an edit
    kept: Case | None = None  # the case in the text that this is, and follows through edits
    is_consulted: bool = False

    def after(self, edit: Edit) -> "OpenCase | None":
        """As an edit leaves it. One that is half typed stays open as it last stood."""
        if self.alone:
            return None
        if self.kept is None:
            case = self
            for renaming in edit.renamings if self.is_consulted else ():
                case = case._replace(statements=_renamed(case.statements, renaming))
            return case
        new = kept_cases(edit.added_statements)
        if namesake := new.get(self.kept.name):
            return self if namesake == self.kept else opened(namesake)
        old = kept_cases(edit.removed_statements)
        if self.kept.name not in old:
            return self
        if len(new) == len(old):  # renamed
            return opened([*new.values()][[*old].index(self.kept.name)])
        return self if any(entry.diagnostic for entry in edit.added) else None


def renamed_finding(finding: Fact | Observation, renaming: Renaming) -> Fact | Observation:
    atom = renaming.of_atom(finding.literal.atom)
    if isinstance(finding, Fact):
        return finding._replace(atom=atom)
    return Observation(finding.literal._replace(atom=atom))


def _renamed(statements: Sequence[Statement], renaming: Renaming) -> tuple[Statement, ...]:
    subjects = [Subject(renaming.of_name(s.individual)) for s in statements if type(s) is Subject]
    findings = (each for each in statements if isinstance(each, Fact | Observation))
    return *subjects, *(renamed_finding(each, renaming) for each in findings)


def kept_cases(statements: Iterable[Statement]) -> dict[str, Case]:
    return {each.name: each for each in statements if isinstance(each, Case)}


def case_named(document: Document, name: str) -> Case:
    """Raises ValueError if there is none, with the names that there are."""
    cases = kept_cases(document.statements())
    if name in cases:
        return cases[name]
    same_letters = (other for other in cases if other.casefold() == name.casefold())
    if meant := next(same_letters, None) or likely_meanings([name], cases).get(name):
        hint = f"did you mean {show_term(meant)}?"
    else:
        listed = [*map(show_term, cases)][:_NAMES_LISTED] + ["…"] * (len(cases) > _NAMES_LISTED)
        hint = f"the cases are {', '.join(listed)}" if cases else "the base has no cases"
    raise ValueError(f"no case is named {show_term(name)}; {hint}")


def opened(case: Case) -> OpenCase:
    findings = (each for each in case.statements if isinstance(each, Fact | Observation))
    title = f"Reasoning on case {show_term(case.name)}."
    return OpenCase(title, (Subject(subject_of(case)), *findings), kept=case)


def subject_of(case: Case) -> Constant:
    """The case's own name, unless its lines never use that: then the name they most start with."""
    atoms = atoms_of(case)
    arguments = [atom.args for atom in atoms if atom.args and atom.predicate != HAS_VALUE]
    named = (arg for args in arguments for arg in args if str(arg) == case.name)
    firsts = Counter(args[0] for args in arguments if isinstance(args[0], str))
    subject = next(named, max(firsts, key=firsts.__getitem__, default=case.name))
    assert not isinstance(subject, tuple)  # a case has no variables
    return subject


def within(case: Case, problem: Problem) -> Problem:
    """A problem that was found with this case open, placed in the case."""
    cause = f"in case {show_term(case.name)}, {problem.cause}"
    if problem.statement in case.statements:
        return replace(problem, cause=cause, within=case)
    return Problem(case, problem.severity, cause, atom=problem.atom)
