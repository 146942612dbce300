"""Errors in the use of predicates: against their declarations, or for want of one."""

from collections.abc import Iterator
from dataclasses import replace

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.checks.typos import nearest
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.index import Role
from kbedit.language.entries.respelling import respelled
from kbedit.language.syntax.conditions import (
    atoms_in,
    beliefs_read,
    comparisons_made,
    variables_in,
)
from kbedit.language.syntax.contents import atoms_of, parts_of
from kbedit.language.syntax.declarations import (
    Choices,
    Declaration,
    Domain,
    Numbers,
    no_value_of,
)
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.naming import unused_name
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.shadowing import ScoreReader
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import (
    FUNCTIONS,
    HAS_VALUE,
    Atom,
    Condition,
    Constant,
    Literal,
    ScoreTotal,
    Variable,
    show_term,
    signature,
)
from kbedit.limits import MAX_ANSWERS_AS_POINTS, MAX_TOTALS


def use_errors(entry: Entry, statement: Statement, base: CheckedBase) -> Iterator[Problem]:
    """`statement` is the entry's own, or one inside its case."""
    if isinstance(statement, Rule | Score):
        yield from _score_tests(entry, statement, base)
    if isinstance(statement, Score):
        yield from _points_errors(statement, base)
    if isinstance(statement, Declaration) and statement.when:
        as_premises = use_errors(entry, Rule(statement.when, ()), base)
        yield from (replace(each, statement=statement) for each in as_premises)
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
    key = atom.predicate, len(atom.args)
    declaration = base.declarations.get(atom.predicate)
    if atom.predicate in base.scores:
        return False
    if declaration is None:
        return not base.declares_inputs or key in base.in_rules
    domain, value = declaration.domain, atom.args[-1]
    fits = domain is None or (isinstance(value, Constant) and domain.allows(value))
    return fits and declaration.signature == key


def _plain_atoms(statement: Statement) -> list[Atom]:
    """Those that are stated, concluded, expected or read as true or false."""
    if isinstance(statement, Rule):
        return atoms_in(beliefs_read([*statement.conditions(), *statement.conclusions]))
    if isinstance(statement, Score):
        return atoms_in(beliefs_read(statement.conditions()))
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
        declared = Declaration(
            declaration.purpose, declaration.predicate, declaration.subjects, declaration.domain
        )
        cause = f"`{atom}` has the wrong number of arguments for `{declared}`"
        yield Problem(statement, "error", cause, about=str(atom))
    elif declaration and declaration.domain:
        if isinstance(value := atom.args[-1], Constant):
            yield from _value_errors(entry, statement, declaration, value, str(atom))
        elif isinstance(statement, Rule) and not statement.premises:
            kind = "`otherwise`" if statement.is_otherwise else "a base rate"
            cause = f"{name} has one value, so {kind} names the value that it is for"
            yield Problem(statement, "error", cause, about=str(value))


def _compared_values(
    entry: Entry, statement: Statement, scope: list[Condition], base: CheckedBase
) -> Iterator[Problem]:
    """`sputum(?p, ?s) & ?s = gren`. A number may be compared with anything past its limits."""
    for atom in atoms_in(beliefs_read(scope)):
        declaration = base.declarations.get(atom.predicate)
        if not (declaration and declaration.domain and atom.variables()):
            continue
        for test in comparisons_made(scope):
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
    read = {(a.predicate, len(a.args)): a for a in atoms_in(beliefs_read(statement.conditions()))}
    for atom in read.values():
        if not _is_declared(atom.predicate, base) and not _is_supplied(atom, base):
            name = show_term(atom.predicate)
            cause = f"{name} is not declared, and nothing states or concludes {_shape(atom)}"
            yield _unknown_name(entry, statement, atom, cause, base)


def _shape(atom: Atom) -> str:
    count = len(atom.args)
    return "it" if count == 1 else f"it with {count or 'no'} arguments"


def _is_supplied(atom: Atom, base: CheckedBase) -> bool:
    key = signature(atom)
    for index in (base.enabled, base.switched_off):
        for statement in index.statements(Role.MENTIONS, atom.predicate):
            parts = (part for part in parts_of(statement) if isinstance(part, Fact | Rule))
            heads = (head.atom for part in parts for head in part.conclusions)
            if any(signature(head) == key for head in heads):
                return True
    return any(index.fact_counts[key] for index in (base.enabled, base.switched_off))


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
    if not FUNCTIONS.keys().isdisjoint(base.scores):
        yield from _shadowed_functions(statement, base)
    for test in statement.conditions():
        if isinstance(test, Literal) or (atom := anatomy(test).score) is None:
            continue
        name = atom.predicate
        score = base.statement(Role.SCORES, name)
        if isinstance(score, Score):
            if len(score.head.args) != len(atom.args):
                cause = f"`{atom}` has the wrong number of arguments for `score {score.head}`"
                yield Problem(statement, "error", cause, about=str(atom))
            elif isinstance(test, ScoreTotal) and score.has_too_many_totals():
                cause = (
                    f"the points of {show_term(name)} add up in over {MAX_TOTALS:,} ways, too many "
                    "to name the total; round them to fewer digits"
                )
                yield Problem(statement, "error", cause, about=str(test))
        elif name not in base.declarations and (meant := nearest(name, base.scores)):
            cause = f"there is no score {show_term(name)}; did you mean {show_term(meant)}?"
            fix = Fix(f"Write {show_term(meant)}", respelled(entry, "predicate", {name: meant}))
            yield Problem(statement, "error", cause, (fix,), str(atom))
        elif len(atom.args) in FUNCTIONS.get(name, ()) and name not in base.declarations:
            cause = (
                f"there is no score {name}, and for the function some other premise must give "
                f"{' and '.join(map(str, atom.variables())) or 'a variable in it'} a value"
            )
            yield Problem(statement, "error", cause, about=str(atom))
        else:
            yield _not_a_score(statement, test, atom)


def _points_errors(score: Score, base: CheckedBase) -> Iterator[Problem]:
    def domain_of(atom: Atom) -> Domain | None:
        declared = base.declarations.get(atom.predicate)
        return declared.domain if declared and declared.signature == signature(atom) else None

    for criterion in score.criteria:
        if (
            isinstance(criterion.points, Variable)
            and score.answers_behind(criterion, domain_of) is None
        ):
            cause = (
                f"to give the points, {criterion.points} must come from the subject's own answers, "
                f"declared with up to {MAX_ANSWERS_AS_POINTS} values in all, as in "
                "`input sleep(?p, whole 0 to 3)` or `{0, 0.5, 1}`"
            )
            yield Problem(score, "error", cause, about=str(criterion))


def _shadowed_functions(statement: Rule | Score, base: CheckedBase) -> Iterator[Problem]:
    """The parser takes a score for a function in a line that is new."""
    heads = {signature(score.head) for score in base.scores.values()}
    reader = ScoreReader(lambda score: signature(score.atom) in heads)
    for test in statement.conditions():
        if (meant := reader(test)) != test:
            cause = f"this could be a function or a score; for the score, write `{meant}`"
            fix = Fix(f"Write {meant}", str(reader.statement(statement)))
            yield Problem(statement, "error", cause, (fix,), str(test))


def _not_a_score(statement: Rule | Score, test: Condition, atom: Atom) -> Problem:
    name = show_term(atom.predicate)
    if totals := [each for each in test.variables() if each not in atom.args]:
        written = str(Atom(atom.predicate, (*atom.args, *totals)))
        wrong = f"{name} is not a score, nor one of the functions ({', '.join(sorted(FUNCTIONS))})"
    else:
        taken = {variable.name for variable in variables_in(statement.conditions())}
        value = Variable(unused_name("value", taken.__contains__))
        threshold = " ".join(str(test).split()[-2:])
        written = f"{Atom(atom.predicate, (*atom.args, value))} & {value} {threshold}"
        wrong = f"{name} is not a score"
    cause = f"{wrong}, and an atom has no value; make the value an argument, as in `{written}`"
    text = str(statement)
    fixes = (Fix(f"Write {written}", text.replace(str(test), written)),)
    return Problem(statement, "error", cause, fixes * (text.count(str(test)) == 1), str(atom))
