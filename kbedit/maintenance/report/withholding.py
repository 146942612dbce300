"""Keeping other people's names out of a report on one case.

Its reasons, graphs and open questions are worked out from a copy of the base in which those
names are replaced, so no sentence or node can let one slip.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from kbedit.consulting.view import CaseView
from kbedit.language.entries.respelling import respelled
from kbedit.language.entries.scanning import scan
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.contents import atoms_of
from kbedit.language.syntax.declarations import Declaration, as_date
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Override, Rule, Statement, Trial
from kbedit.language.syntax.terms import Atom, Term


def without_others(
    statements: Sequence[Statement], view: CaseView, kept: Case | None
) -> tuple[list[Statement], bool]:
    """Return the base with no cases and with the names of others replaced, and whether any were.

    A name stays if the case's lines or results have it, or if a rule or a declaration does.
    """
    facts = [each for each in statements if isinstance(each, Fact)]
    shown = [each.literal.atom for each in view.consultation.findings]
    shown += [each.atom for each in view.results] + (atoms_of(kept) if kept else [])
    public = {view.consultation.subject, *(name for atom in shown for name in atom.args)}
    others = [name for fact in facts for name in _names_in(fact.atom) if name not in public]
    if others:
        public.update(_names_in_knowledge(statements))
    unused = (name for n in count(1) if (name := f"Withheld{n}") not in public)
    hidden = dict(zip(dict.fromkeys(n for n in others if n not in public), unused, strict=False))
    # A fact's own name, such as bob_has_fever, may tell as much as its arguments.
    named = (f.name for f in facts if f.name and not hidden.keys().isdisjoint(f.atom.args))
    labels = {name: f"withheld_fact_{n}" for n, name in enumerate(named, 1)}
    base = (each for each in statements if not isinstance(each, Case))
    return [_replaced(each, hidden, labels) for each in base], bool(hidden)


def _names_in(atom: Atom) -> list[str]:
    return [each for each in atom.args if isinstance(each, str) and not as_date(each)]


def _names_in_knowledge(statements: Iterable[Statement]) -> Iterator[str]:
    for each in statements:
        if isinstance(each, Rule | Score | Declaration | VariableDeclaration):
            for entry in scan(str(each)):
                yield from (token.value for _, token in entry.mentions())


def _replaced(
    statement: Statement, hidden: Mapping[str, Term], labels: Mapping[str, str]
) -> Statement:
    if isinstance(statement, Fact):
        predicate, names = statement.atom
        atom = Atom(predicate, tuple(hidden.get(n, n) if isinstance(n, str) else n for n in names))
        return statement._replace(atom=atom, name=labels.get(statement.name or "", statement.name))
    cites = isinstance(statement, Trial | Override) or (
        isinstance(statement, Rule) and statement.derivations
    )
    if labels and cites:
        return parse_statement(respelled(next(iter(scan(str(statement)))), "rule", labels))
    return statement
