"""Which entries an edit could make wrong, so that only those are checked again."""

from collections.abc import Iterable, Iterator

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import Role, cited_names, links
from kbedit.language.syntax.contents import atoms_of
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Setting, Statement

# Who must be checked again when a statement with this role comes or goes.
_DEPENDANTS = {Role.NAMED: Role.CITES, Role.DECLARES: Role.USES}


def affected_by(removed: list[Entry], added: list[Entry], base: CheckedBase) -> list[Entry]:
    """`base` is as it stands before the edit."""
    gone = [entry.statement for entry in removed if entry.statement is not None]
    touched = gone + [entry.statement for entry in added if entry.statement is not None]
    if any(isinstance(each, Declaration | Score) for each in touched):
        return list(base.entries)
    return list(dict.fromkeys(_dependants(gone, touched, base)))


def _dependants(
    gone: list[Statement], touched: list[Statement], base: CheckedBase
) -> Iterator[Entry]:
    linked = base.enabled.linked
    for role, name in {link for statement in touched for link in links(statement)}:
        if role in _DEPENDANTS:
            yield from linked(_DEPENDANTS[role], name)
    if any(isinstance(each, Rule) for each in touched):
        yield from linked(Role.COMPUTES, "")
    if base.has_declarations:
        yield from _rates_moved(touched, base)
    if base.declares_inputs:
        yield from _left_undeclared(gone, base)


def _rates_moved(touched: list[Statement], base: CheckedBase) -> Iterator[Entry]:
    """A class whose lows come to sum past 1 has the error on each member, so one is enough."""
    for statement in touched:
        for name in cited_names(statement):
            yield from base.enabled.linked(Role.NAMED, name)
        if isinstance(statement, Setting) and statement.key in ("g", "method", "combine"):
            for name in base.attributes:
                yield from base.enabled.linked(Role.MENTIONS, name)


def _left_undeclared(gone: Iterable[Statement], base: CheckedBase) -> Iterator[Entry]:
    """A premise may lose the last thing that supplies it, and a fact the last rule to use it."""
    unread = set()
    for statement in gone:
        names = {atom.predicate for atom in atoms_of(statement)} - base.declarations.keys()
        for name in names:
            yield from base.enabled.linked(Role.MENTIONS, name)
        if isinstance(statement, Rule):
            unread |= names
    for entry in base.entries if unread else ():
        if type(entry.statement) is Fact and entry.statement.atom.predicate in unread:
            yield entry
