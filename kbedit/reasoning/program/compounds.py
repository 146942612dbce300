"""Puts helper atoms in the place of `|`, `at least`, scores and the tests of tags.

So a rule has one instance however its premise is met, and is grounded like any other.
`helper_rules.py` makes the rules that conclude those atoms.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import assert_never

from kbedit.conditions.domains import total_atom
from kbedit.conditions.tags import needs_no_evidence
from kbedit.language.syntax.conditions import (
    atoms_in,
    bound_by,
    flattened,
    has_options,
    inputs_of,
    variables_in,
)
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Condition,
    Conditions,
    Literal,
    ScoreTest,
    ScoreTotal,
    TagTest,
    ValueTest,
    Variable,
)
from kbedit.reasoning.program.compiled_rules import Compound, helper_atom, subject_atom


def scored(score: Atom) -> Atom:
    """Return the atom that exists for each individual who has the score."""
    return helper_atom("population scored", score)


def looked_at(conditions: Iterable[Condition]) -> list[Atom]:
    """Return the atoms whose existence shows that the conditions have something to go on."""
    parts = map(anatomy, flattened(conditions))
    return [atom for each in parts if (atom := scored(each.score) if each.score else each.atom)]


def sides_of(test: ScoreTest) -> list[ScoreTest]:
    """`=` says that the least total is no less, and that the greatest is no greater."""
    operators = (">=", "<=") if test.operator == "=" else (test.operator,)
    return [ScoreTest(test.atom, operator, test.threshold) for operator in operators]


def passed(test: ScoreTest) -> Atom:
    return helper_atom(f"test {test.operator} {test.threshold}", test.atom)


def lowered(
    conditions: Conditions, outer: Collection[Variable], around: Conditions
) -> tuple[Conditions, list[Compound]]:
    """Return the conditions with helper atoms in the place of compounds, and those compounds.

    `outer` holds the variables that are read elsewhere, and `around` what else gives them values.
    """
    plain: list[Condition] = []
    compounds = []
    for place, part in enumerate(conditions):
        if isinstance(part, Literal | ValueTest):
            plain.append(part)
            continue
        siblings = (*conditions[:place], *conditions[place + 1 :])
        match part:
            case ScoreTest():
                contexts = tuple(suppliers(part.variables(), (*siblings, *around)))
                compound = Compound(part, passed(part), contexts)
            case ScoreTotal():
                contexts = tuple(suppliers(part.atom.variables(), (*siblings, *around)))
                compound = Compound(part, total_atom(part.atom, part.total), contexts)
            case TagTest():
                contexts = tuple(_tried_on(part.variables(), part, (*siblings, *around)))
                compound = _named("tag", part, tuple(variables_in([part])), contexts)
            case AtLeast():
                compound = _counted(part, outer, siblings, around)
            case _:
                assert_never(part)
        compounds.append(compound)
        plain.append(Literal(compound.atom))
    return (tuple(plain) if compounds else conditions), compounds


def _counted(
    part: AtLeast, outer: Collection[Variable], siblings: Conditions, around: Conditions
) -> Compound:
    own = bound_by([part])
    joined = own if part.count > 1 else own.intersection(variables_in(siblings))
    visible = {*outer, *bound_by(siblings), *joined}
    shared = tuple(v for v in variables_in([part]) if v in visible)
    lacking = [v for v in shared if v not in own]
    contexts = tuple(suppliers(lacking, (*siblings, *around, part))) if lacking else ()
    if needs_no_evidence([part]):
        contexts = tuple(_tried_on(shared, part, (*siblings, *around)))
    return _named("enough", part, shared, contexts)


def _named(
    role: str,
    part: TagTest | AtLeast,
    shared: tuple[Variable, ...],
    contexts: tuple[Conditions, ...],
) -> Compound:
    """The name goes by the shape alone, so that premises alike in two rules are one atom."""
    everything = dict.fromkeys([*shared, *variables_in([part, *(c for w in contexts for c in w)])])
    numbered = {variable: Variable(str(n)) for n, variable in enumerate(everything)}
    shape = len(shared), substitute(part, numbered), [substitute_all(w, numbered) for w in contexts]
    name = blake2b(ascii(shape).encode(), digest_size=10).hexdigest()
    return Compound(part, helper_atom(role, Atom(name, shared)), contexts)


def _tried_on(
    needed: Sequence[Variable], part: TagTest | AtLeast, others: Conditions
) -> Iterator[Conditions]:
    """Yield the ways to find whom a test of a tag, or a compound that holds one, may be true of.

    One that needs no evidence is true of anyone. So it is tried on those whom the other premises
    give, or failing that on the subject of a case and on whoever is mentioned where it looks.
    """
    scope: Conditions = (part,)
    if needs_no_evidence(scope):
        firm = tuple(each for each in others if not needs_no_evidence([each]))
        if found := list(suppliers(needed, firm)):
            yield from found
            return
        scope += others
        if len(set(needed)) == 1 and any(a.args[:1] == (needed[0],) for a in atoms_in([part])):
            yield (Literal(subject_atom(needed[0])),)
    for atom in dict.fromkeys(looked_at(scope)):
        if not needed or not set(needed).isdisjoint(atom.args):
            yield from suppliers(needed, scope, (Literal(atom),))


def suppliers(
    needed: Collection[Variable], scope: Conditions, found: Conditions = ()
) -> Iterator[Conditions]:
    """Yield sets of conditions that give the variables every value that the scope can give."""
    bound = bound_by(found)
    lacking = [variable for variable in needed if variable not in bound]
    if not lacking:
        yield found
        return
    able = [part for part in scope if lacking[0] in bound_by([part])]
    if not able:
        return
    part = min(able, key=lambda each: (has_options(each), not isinstance(each, Literal)))
    rest = tuple(other for other in scope if other is not part)
    parts = anatomy(part)
    for option in parts.options:
        yield from suppliers(needed, (*option, *rest), found)
    if not parts.options:
        supplier = Literal(part.atom) if isinstance(part, TagTest) else part
        if parts.score:
            is_subject = lacking[0] in parts.score.args
            supplier = Literal(
                scored(parts.score) if is_subject else total_atom(parts.score, lacking[0])
            )
        yield from suppliers([*needed, *inputs_of(part)], rest, (*found, supplier))
