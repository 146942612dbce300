"""Errors that lie between statements, each of which is fine by itself."""

from collections.abc import Iterator
from dataclasses import replace

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.checks.computed_loops import loop_errors
from kbedit.language.checks.declared_use import is_sound_fact, use_errors
from kbedit.language.checks.rate_sums import rate_errors
from kbedit.language.checks.typos import one_typo_apart
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import Role, cited_names, is_unlinked_fact, model_variable
from kbedit.language.entries.respelling import respelled
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.contents import parts_of
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.model_statements import Observation, VariableDeclaration, is_boolean
from kbedit.language.syntax.naming import unused_name
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import (
    CERTAIN,
    Case,
    CountedOutcome,
    Fact,
    Rule,
    Setting,
    Statement,
)
from kbedit.language.syntax.terms import HAS_VALUE, Atom, show_term

REMOVE = Fix("Remove this line", "")


def errors_in(entry: Entry, base: CheckedBase) -> Iterator[Problem]:
    statement = entry.statement
    if statement is None or not entry.enabled:
        return
    if isinstance(statement, CountedOutcome):
        yield Problem(statement, "error", "an outcome belongs inside its case", (REMOVE,))
    if isinstance(statement, Setting):
        yield from _set_twice(entry, statement, base)
    if isinstance(statement, Fact | Rule):
        yield from _named_twice(entry, statement, base)
    if isinstance(statement, Declaration | Score | Case):
        yield from _defined_twice(entry, statement, base)
    if isinstance(statement, Rule | Score):
        yield from loop_errors(statement, base)
    for name in dict.fromkeys(cited_names(statement)):
        yield from _citation_errors(entry, statement, name, base)
    case = statement if isinstance(statement, Case) else None
    for part in dict.fromkeys(parts_of(statement)):
        yield from use_errors(entry, part, base)
        if isinstance(part, Fact | Rule | Score):
            yield from (replace(each, within=case) for each in _model_errors(part, base))
        if isinstance(part, Fact | Rule) and base.has_declarations:
            yield from rate_errors(part, case, base)


def may_have_errors(entry: Entry, base: CheckedBase) -> bool:
    """False, and quickly, for nearly every fact."""
    fact = entry.statement
    if not (isinstance(fact, Fact) and is_unlinked_fact(fact)):
        return fact is not None
    return base.has_declarations and (fact.strength.is_rate or not is_sound_fact(fact.atom, base))


def _defined_twice(
    entry: Entry, statement: Declaration | Score | Case, base: CheckedBase
) -> Iterator[Problem]:
    if isinstance(statement, Declaration):
        role, name, what = Role.DESCRIBES, statement.predicate, "declared"
    elif isinstance(statement, Score):
        role, name, what = Role.SCORES, statement.head.predicate, "a score"
    else:
        role, name, what = Role.CASE, statement.name, "a case"
    shown = show_term(name)
    if rival := _rival(entry, role, name, base):
        cause = f"{shown} is also {what} on {base.place(rival)}; keep one of them"
        yield Problem(statement, "error", cause, (REMOVE,) * (role is Role.DESCRIBES), shown)
    elif isinstance(statement, Declaration):
        score, variable = base.scores.get(name), base.enabled.statement(Role.DECLARES, name)
        subjects = score.head.variables() if score else []
        if (score or variable) and (statement.domain or len(statement.subjects) != len(subjects)):
            plain = replace(statement, subjects=tuple(subjects), domain=None)
            cause = f"{shown} is a {'score' if score else 'variable of the model'}: write `{plain}`"
            yield Problem(statement, "error", cause, (Fix(f"Write {plain}", str(plain)),), shown)


def _rival(entry: Entry, role: Role, name: str, base: CheckedBase) -> Entry | None:
    """An entry with the same link that states something else."""
    groups = base.enabled.distinct(role, name)
    return next((next(iter(group)) for group in groups if entry not in group), None)


def _set_twice(entry: Entry, setting: Setting, base: CheckedBase) -> Iterator[Problem]:
    others = (e for e in base.enabled.linked(Role.SETS, setting.key) if e.statement != setting)
    if rival := next((e for e in others if base.file_of(e) == base.file_of(entry)), None):
        cause = f"{setting.key} is set to another value on {base.place(rival)}; keep one of them"
        yield Problem(setting, "error", cause, (REMOVE,))


def _named_twice(entry: Entry, statement: Fact | Rule, base: CheckedBase) -> Iterator[Problem]:
    if statement.name is not None and (rival := _rival(entry, Role.NAMED, statement.name, base)):
        fresh = unused_name(statement.name, lambda name: bool(base.statement(Role.NAMED, name)))
        fix = Fix(f"Name this one {show_term(fresh)}", str(statement.with_name(fresh)))
        shown = show_term(statement.name)
        cause = f"duplicate name: {shown} is also the name on {base.place(rival)}"
        yield Problem(statement, "error", cause, (fix,), shown)


def _citation_errors(
    entry: Entry, statement: Statement, name: str, base: CheckedBase
) -> Iterator[Problem]:
    shown = show_term(name)
    cited = base.statement(Role.NAMED, name)
    if cited is None:
        likely = _likely_names(name, base)
        fixes = [
            Fix(f"Write {show_term(other)}", respelled(entry, "rule", {name: other}))
            for other in likely[:3]
        ]
        guess = f"; did you mean {show_term(likely[0])}?" if likely else ""
        cause = f"unknown name: no rule or fact is named {shown}{guess}"
        yield Problem(statement, "error", cause, (*fixes, REMOVE), shown)
    elif isinstance(statement, Rule):
        variables = cited.variables() if isinstance(cited, Rule) else []
        parents = [parent.atom for proof in statement.derivations for parent in proof]
        if any(atom.predicate == name and len(atom.args) != len(variables) for atom in parents):
            wanted = Atom(name, tuple(variables))
            cause = f"{shown} takes one argument for each of its variables: {wanted}"
            yield Problem(statement, "error", cause, about=shown)


def _likely_names(name: str, base: CheckedBase) -> list[str]:
    def find() -> list[str]:
        return sorted(n for n in base.enabled.names() if one_typo_apart(name.lower(), n.lower()))

    return base.guess(name, find)


def _model_errors(statement: Fact | Rule | Score, base: CheckedBase) -> Iterator[Problem]:
    concluded = (
        [statement.head] if isinstance(statement, Score) else atoms_in(statement.conclusions)
    )
    for atom in dict.fromkeys(statement.atoms()):
        if (name := model_variable(atom)) is None:
            continue
        declared = base.enabled.statement(Role.DECLARES, name)
        shown = show_term(name)
        if not isinstance(declared, VariableDeclaration):
            if atom.predicate == HAS_VALUE and not base.statement(Role.DECLARES, name):
                cause = (
                    f"{shown} is not a model's variable; declare it with `variable {shown} in "
                    f"{{…}}`, or write {Atom(name, atom.args[1:])}"
                )
                yield Problem(statement, "error", cause, about=shown)
        elif atom in concluded:
            yield _concludes_variable(statement, shown)
        elif not (atom.args[1] in declared.values if atom.args else is_boolean(declared.values)):
            values = ", ".join(map(show_term, declared.values))
            cause = f"`{atom}` names no value of {shown}; its values are {values}"
            yield Problem(statement, "error", cause, about=str(atom))


def _concludes_variable(statement: Fact | Rule | Score, shown: str) -> Problem:
    if not isinstance(statement, Fact):
        return Problem(statement, "error", f"a rule cannot conclude {shown}, a model's variable")
    cause = f"{shown} is a model's variable, so it is observed rather than stated"
    fix = Fix("Observe it", str(Observation(statement.literal)))
    return Problem(statement, "error", cause, (fix,) if statement.strength == CERTAIN else ())
