"""What a user can do to a base, each as one edit with the words that Undo shows for it.

A command only builds its edit. One that cannot be done raises ValueError, with the reason.
"""

import datetime
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kbedit.explain.wording import counted, short_name
from kbedit.language import edits
from kbedit.language.document import renaming
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.entries.index import Role
from kbedit.language.syntax.statements import Case, Fact, Override, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import Constant, show_term
from kbedit.workspace.adopting import adoption

if TYPE_CHECKING:
    from kbedit.reasoning.resolution.deriving import DerivedRule


class Command(NamedTuple):
    edit: Edit
    label: str


def tell(document: Document, statements: str | Statement | Iterable[str | Statement]) -> Command:
    """Append statements. `set` lines told alone replace the earlier ones."""
    edit = edits.add(document, statements)
    told = edit.added_statements
    settings = {each.key: each.value for each in told if isinstance(each, Setting)}
    if settings and len(settings) == len(told) and not any(e.diagnostic for e in edit.added):
        edit = edits.set_values(document, **settings)
    return Command(edit, f"Add {told[0] if len(told) == 1 else counted(len(told), 'statement')}")


def state(document: Document, statement: Fact | Rule) -> Command:
    """Add a fact or a rule, or switch it on if it is there and off.

    In a base of several files, a rule goes to the first file that has rules.
    """
    if document.find(statement):
        raise ValueError(f"{statement} is already there")
    if off := document.find(statement, enabled=False):
        return Command(edits.switch(document, off[0], True), f"Add {statement}")
    rules = (entry for entry in document if isinstance(entry.statement, Rule))
    beside = next(rules, None) if document.ends and isinstance(statement, Rule) else None
    return Command(edits.add(document, statement, beside), f"Add {statement}")


def restate(document: Document, entry: Entry, statement: Fact | Rule) -> Command:
    """A new name is also given to the trials and overrides that used the old one."""
    old, line = entry.statement, document.line_of(entry)
    renamed = Edit()
    if entry.enabled and isinstance(old, Fact | Rule) and old.name and statement.name:
        renamed = renaming.rename(document, "rule", old.name, statement.name)
    edit = _then(
        document, renamed, lambda: edits.replace(document, document.entry_at(line), statement)
    )
    return Command(edit, f"Edit {statement}")


def delete(document: Document, entries: Sequence[Entry], noun: str = "statement") -> Command:
    """Their trials and overrides go too, unless a namesake stays: alone they would be errors."""

    def linked(role: Role, name: str) -> list[Entry]:
        return document.linked(role, name) + document.linked(role, name, enabled=False)

    doomed = set(entries)
    names = {entry.statement.name for entry in entries if isinstance(entry.statement, Fact | Rule)}
    citing = dict.fromkeys(
        entry
        for name in names
        if name is not None and doomed.issuperset(linked(Role.NAMED, name))
        for entry in linked(Role.CITES, name)
        if entry not in doomed
    )
    for heir in citing:
        if heir.enabled and isinstance(heir.statement, Rule):
            raise ValueError(f"first retract `{heir.statement}`, which derives from it")
    trials = [entry for entry in citing if isinstance(entry.statement, Trial)]
    overrides = [entry for entry in citing if isinstance(entry.statement, Override)]
    extras = {"trial": len(trials), "override": len(overrides)}
    parts = [str(entries[0].statement) if len(entries) == 1 else counted(len(entries), noun)]
    parts += [counted(count, kind) for kind, count in extras.items() if count]
    edit = edits.remove(document, [*entries, *trials, *overrides])
    return Command(edit, f"Delete {' and '.join(parts)}")


def obstacle_to_trials(entry: Entry) -> str | None:
    statement = entry.statement
    if not isinstance(statement, Fact | Rule):
        return f"`{statement}` is not a fact or a rule, so it cannot have trials."
    if not entry.enabled:
        return f"{short_name(statement)} is switched off. Switch it on to log trials."
    if isinstance(statement, Rule) and statement.derivations:
        return f"{short_name(statement)} is derived. Log trials on the rules it comes from."
    return None


def log_trial(
    document: Document,
    entry: Entry,
    success: bool,
    note: str | None = None,
    date: datetime.date | None = None,
    *,
    make_counted: bool = False,
) -> Command:
    """The fact or rule is given a name if it has none."""
    if entry not in document:
        raise ValueError("The statement has changed, so no trial was logged.")
    if obstacle := obstacle_to_trials(entry):
        raise ValueError(obstacle)
    line = document.line_of(entry)
    edit = _then(
        document,
        edits.make_counted(document, entry) if make_counted else Edit(),
        lambda: edits.log_trial(document, document.entry_at(line), success, note, date),
    )
    outcome = "success" if success else "failure"
    return Command(edit, f"Log a {outcome} of {short_name(entry.statement)}")


def log_class_trial(document: Document, member: Rule, value: Constant | bool) -> Command:
    """Add one trial, in which this value came true, to each rate in the rule's class."""
    from kbedit.tables.counting.gains import RulesWithTrials  # slow to import
    from kbedit.workspace.outcomes import store_gains

    if not (gains := RulesWithTrials(document.statements()).gains_of_class(member, value)):
        raise ValueError("this class has no counted rule and no range, so it takes no trials")
    return Command(store_gains(document, gains), f"Log a trial of {short_name(member)}")


def rename(document: Document, kind: renaming.SymbolKind, old: str, new: str) -> Command:
    return Command(renaming.rename(document, kind, old, new), f"Rename {old} to {new}")


def adopt(document: Document, derived: "DerivedRule") -> Command:
    return Command(adoption(document, derived), f"Adopt {derived.rule}")


def keep_case(document: Document, case: Case, marked: Collection[Statement]) -> Command:
    """Write the case, with a mark on the expectations that a later Keep may renew.

    If its outcome has been counted, its trials follow its answers.
    """
    from kbedit.workspace.outcomes import store_case  # slow to import

    edit, _ = store_case(document, case, marked)
    if errors := document.errors_from(edit):
        raise ValueError(errors[0].cause)
    return Command(edit, f"Keep case {show_term(case.name)}")


def draft_declarations(document: Document) -> Command:
    if not (edit := edits.draft_declarations(document)):
        raise ValueError("there is nothing left to declare")
    return Command(edit, f"Draft {counted(len(edit.added_statements), 'declaration')}")


def _then(document: Document, first: Edit, build: Callable[[], Edit]) -> Edit:
    """One edit for `first` and another that can only be built once that is made."""
    document.apply(first)
    try:
        return first.then(build())
    finally:
        document.apply(first.inverse())
