"""Errors in the use of predicates: against their declarations, or for want of one."""

from collections.abc import Iterator
from dataclasses import replace

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.checks.typos import nearest
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import Role
from kbedit.language.entries.respelling import respelled
from kbedit.language.syntax.conditions import atoms_in, comparisons, literals
from kbedit.language.syntax.contents import atoms_of, parts_of
from kbedit.language.syntax.declarations import (
    Choices,
    Declaration,
    Numbers,
    no_value_of,
)
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.naming import unused_name
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Atom,
    Condition,
    Constant,
    Literal,
    Variable,
    show_term,
)


def use_errors(entry: Entry, statement: Statement, base: CheckedBase) -> Iterator[Problem]:
    """`statement` is the entry's own, or one inside its case."""
    if isinstance(statement, Rule | Score):
        yield from _score_tests(entry, statement, base)
    if isinstance(statement, Declaration) or not base.has_declarations:
        return
    for atom in dict.fromkeys(_plain_atoms(statement)):
        yield from _against_declaration(entry, statement, atom, base)
    if isinstance(statement, Fact) and base.declares_inputs:
        yield from _unused_fact(entry, statement, base)
    if isinstance(statement, Rule | Score):
        for scope in _scopes(statement):
            yield from _compared_values(entry, statement, scope, base)
        if base.declares_inputs:
            yield from _unsupplied_premises(entry, statement, base)


def is_sound_fact(atom: Atom, base: CheckedBase) -> bool:
    """A quick first test for the plain facts that make up most of a large base."""
    signature = atom.predicate, len(atom.args)
    declaration = base.declarations.get(atom.predicate)
    if atom.predicate in base.scores:
        return False
    if declaration is None:
        return not base.declares_inputs or signature in base.in_rules
    domain, value = declaration.domain, atom.args[-1]
    fits = domain is None or (isinstance(value, Constant) and domain.allows(value))
    return fits and declaration.signature == signature


def _plain_atoms(statement: Statement) -> list[Atom]:
    """Those that are stated, concluded, expected or read as true or false."""
    if isinstance(statement, Rule):
        return atoms_in(literals([*statement.conditions(), *statement.conclusions]))
    if isinstance(statement, Score):
        return atoms_in(literals(statement.conditions()))
    return atoms_of(statement)


def _scopes(statement: Rule | Score) -> list[list[Condition]]:
    if isinstance(statement, Rule):
        return [statement.conditions()]
    return [replace(statement, criteria=(each,)).conditions() for each in statement.criteria]


def _against_declaration(
    entry: Entry, statement: Statement, atom: Atom, base: CheckedBase
) -> Iterator[Problem]:
    name = show_term(atom.predicate)
    declaration = base.declarations.get(atom.predicate)
    if score := base.scores.get(atom.predicate):
        cause = f"{name} is a score, so a premise compares it with a number: `{score.head} >= 2`"
        yield Problem(statement, "error", cause, about=str(atom))
    elif declaration and declaration.signature[1] != len(atom.args):
        declared = replace(declaration, text=None, affirmation=None, denial=None)
        cause = f"`{atom}` has the wrong number of arguments for `{declared}`"
        yield Problem(statement, "error", cause, about=str(atom))
    elif declaration and declaration.domain:
        if isinstance(value := atom.args[-1], Constant):
            yield from _value_errors(entry, statement, declaration, value, str(atom))
        elif isinstance(statement, Rule) and statement.is_base_rate:
            cause = f"{name} has one value, so a base rate names the value that it is for"
            yield Problem(statement, "error", cause, about=str(value))


def _compared_values(
    entry: Entry, statement: Statement, scope: list[Condition], base: CheckedBase
) -> Iterator[Problem]:
    """`sputum(?p, ?s) & ?s = gren`. A number may be compared with anything past its limits."""
    for atom in atoms_in(literals(scope)):
        declaration = base.declarations.get(atom.predicate)
        if not (declaration and declaration.domain and atom.variables()):
            continue
        for test in comparisons(scope):
            for own, other in ((test.left, test.right), (test.right, test.left)):
                if own != atom.args[-1] or not isinstance(other, Constant):
                    continue
                is_bound = not isinstance(other, str) and (
                    isinstance(declaration.domain, Numbers)
                    or (test.operator[0] in "<>" and isinstance(declaration.domain, Choices))
                )
                if not is_bound:
                    yield from _value_errors(entry, statement, declaration, other, str(test))


def _value_errors(
    entry: Entry, statement: Statement, declaration: Declaration, value: Constant, about: str
) -> Iterator[Problem]:
    domain = declaration.domain
    if domain is None or domain.allows(value):
        return
    cause = no_value_of(declaration.predicate, domain, value)
    fixes: tuple[Fix, ...] = ()
    if isinstance(domain, Choices) and isinstance(value, str):
        names = [each for each in domain.values if isinstance(each, str)]
        if meant := nearest(value, names):
            cause += f"; did you mean {show_term(meant)}?"
            fixes = (
                Fix(f"Write {show_term(meant)}", respelled(entry, "individual", {value: meant})),
            )
    yield Problem(statement, "error", cause, fixes, about)


def _is_declared(name: str, base: CheckedBase) -> bool:
    """What is switched off counts, here and below, so that a what-if raises no errors."""
    roles = (Role.DESCRIBES, Role.DECLARES, Role.SCORES)
    return name == HAS_VALUE or any(base.statement(role, name) for role in roles)


def _unused_fact(entry: Entry, fact: Fact, base: CheckedBase) -> Iterator[Problem]:
    name, args = fact.atom
    if not _is_declared(name, base) and (name, len(args)) not in base.in_rules:
        cause = f"{show_term(name)} is not declared, and no rule uses {_shape(fact.atom)}"
        yield _unknown_name(entry, fact, fact.atom, cause, base)


def _unsupplied_premises(
    entry: Entry, statement: Rule | Score, base: CheckedBase
) -> Iterator[Problem]:
    read = {(a.predicate, len(a.args)): a for a in atoms_in(literals(statement.conditions()))}
    for atom in read.values():
        if not _is_declared(atom.predicate, base) and not _is_supplied(atom, base):
            name = show_term(atom.predicate)
            cause = f"{name} is not declared, and nothing states or concludes {_shape(atom)}"
            yield _unknown_name(entry, statement, atom, cause, base)


def _shape(atom: Atom) -> str:
    count = len(atom.args)
    return "it" if count == 1 else f"it with {count or 'no'} arguments"


def _is_supplied(atom: Atom, base: CheckedBase) -> bool:
    signature = atom.predicate, len(atom.args)
    for index in (base.enabled, base.switched_off):
        for statement in index.statements(Role.MENTIONS, atom.predicate):
            parts = (part for part in parts_of(statement) if isinstance(part, Fact | Rule))
            heads = (head.atom for part in parts for head in part.conclusions)
            if any((head.predicate, len(head.args)) == signature for head in heads):
                return True
    return any(index.fact_counts[signature] for index in (base.enabled, base.switched_off))


def _unknown_name(
    entry: Entry, statement: Statement, atom: Atom, cause: str, base: CheckedBase
) -> Problem:
    def guess() -> list[str]:
        known = {*base.in_rules, *(each.signature for each in base.declarations.values())}
        known = {each for each in known if each[0] not in (atom.predicate, HAS_VALUE)}
        alike = [name for name, arity in known if arity == len(atom.args)]
        meant = nearest(atom.predicate, alike) or nearest(atom.predicate, [n for n, _ in known])
        return [meant] if meant else []

    fixes: tuple[Fix, ...] = ()
    if likely := base.guess((atom.predicate, len(atom.args)), guess):
        cause += f"; did you mean {show_term(likely[0])}?"
        text = respelled(entry, "predicate", {atom.predicate: likely[0]})
        fixes = (Fix(f"Write {show_term(likely[0])}", text),)
    else:
        subjects = tuple(Variable(f"x{n + 1}" if n else "x") for n in range(len(atom.args)))
        cause += f"; if it is new, declare it: `{Declaration('input', atom.predicate, subjects)}`"
    return Problem(statement, "error", cause, fixes, str(atom))


def _score_tests(entry: Entry, statement: Rule | Score, base: CheckedBase) -> Iterator[Problem]:
    for test in statement.conditions():
        if isinstance(test, Literal) or (atom := anatomy(test).score) is None:
            continue
        name = atom.predicate
        score = base.statement(Role.SCORES, name)
        if isinstance(score, Score):
            if len(score.head.args) != len(atom.args):
                cause = f"`{atom}` has the wrong number of arguments for `score {score.head}`"
                yield Problem(statement, "error", cause, about=str(atom))
        elif name not in base.declarations and (meant := nearest(name, base.scores)):
            cause = f"there is no score {show_term(name)}; did you mean {show_term(meant)}?"
            fix = Fix(f"Write {show_term(meant)}", respelled(entry, "predicate", {name: meant}))
            yield Problem(statement, "error", cause, (fix,), str(atom))
        else:
            yield _not_a_score(statement, test, atom)


def _not_a_score(statement: Rule | Score, test: Condition, atom: Atom) -> Problem:
    taken = {variable.name for part in statement.conditions() for variable in part.variables()}
    value = Variable(unused_name("value", taken.__contains__))
    compared = str(test).removeprefix(str(atom)).removeprefix("()")
    written = f"{Atom(atom.predicate, (*atom.args, value))} & {value}{compared}"
    cause = (
        f"{show_term(atom.predicate)} is not a score, and an atom has no value; make the "
        f"value an argument, as in `{written}`"
    )
    text = str(statement)
    fixes = (Fix(f"Write {written}", text.replace(str(test), written)),)
    return Problem(statement, "error", cause, fixes * (text.count(str(test)) == 1), str(atom))
