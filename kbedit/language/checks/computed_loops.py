"""A computed value or a score that depends on itself, for which inference might never end."""

from collections.abc import Iterator

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.entries.index import Role, computes
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, negate
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Atom,
    Constant,
    Form,
    Literal,
    show_term,
    signature,
)
from kbedit.walks import components


def loop_errors(statement: Rule | Score, base: CheckedBase) -> Iterator[Problem]:
    if not computes(statement):
        return

    loops = _loops(base)
    for need in _needs(statement):
        sources = _sources(need, statement, base)
        if statement in loops and any(loops.get(each) == loops[statement] for each in sources):
            name = show_term(need.atom.predicate)
            if isinstance(statement, Score):
                cause = f"a score may not depend on its own total, and {name} does"
            else:
                cause = (
                    "a rule that computes a value may not depend on its own conclusion, and "
                    f"{name} does; conclude another predicate"
                )
            yield Problem(statement, "error", cause, about=str(need.atom))
            return


def _loops(base: CheckedBase) -> dict[Rule | Score, int]:
    """Statements that depend on each other have the same number."""

    def feeders(reader: Rule | Score) -> Iterator[Rule | Score]:
        return (other for need in _needs(reader) for other in _sources(need, reader, base))

    if "loops" not in base.memo:
        computing = base.enabled.statements(Role.COMPUTES, "")
        groups = components((each for each in computing if isinstance(each, Rule | Score)), feeders)
        base.memo["loops"] = {each: n for n, group in enumerate(groups) for each in group}
    loops: dict[Rule | Score, int] = base.memo["loops"]
    return loops


def _needs(statement: Rule | Score) -> list[Literal]:
    """`p -> q | r` also concludes q from not r."""
    parts = statement.conditions()
    needs = [
        part if isinstance(part, Literal) else Literal(a)
        for part in parts
        for a in atoms_in([part])
    ]
    if isinstance(statement, Score):  # it counts the criteria that are refuted too
        return [Literal(need.atom, Form.KNOWN) for need in needs]
    return needs + [
        negate(each) for each in statement.conclusions if len(statement.conclusions) > 1
    ]


def _sources(need: Literal, reader: Rule | Score, base: CheckedBase) -> Iterator[Rule | Score]:
    for statement in base.enabled.statements(Role.MENTIONS, need.atom.predicate):
        if isinstance(statement, Score):
            heads = [statement.head]
        elif not isinstance(statement, Rule):
            continue
        elif statement is reader and not _reads_as_premise(reader, need):
            continue  # an alternative does not rest on itself
        elif statement.conclusions:
            heads = atoms_in(statement.conclusions)
        else:  # a constraint counts only against its premises
            heads = [p.atom for p in literals(flattened(statement.premises)) if p.form != need.form]
        if any(_may_match(head, need.atom) for head in heads):
            yield statement


def _reads_as_premise(reader: Rule | Score, need: Literal) -> bool:
    return need.atom in atoms_in(reader.conditions())


def _may_match(one: Atom, other: Atom) -> bool:
    if signature(one) != signature(other):
        return False
    pairs = zip(one.args, other.args, strict=True)
    return not any(isinstance(a, Constant) and isinstance(b, Constant) and a != b for a, b in pairs)
