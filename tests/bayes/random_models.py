"""Seeded random models, with a joint table worked out from their statements by plain loops."""

import itertools
import math

from kbedit.bayes.model import Model
from kbedit.language.document.document import Document
from kbedit.language.syntax.model_statements import And, Not, Or, Table, VariableDeclaration
from kbedit.language.syntax.terms import HAS_VALUE, Atom


def model_of(text):
    document = Document(text)
    assert not document.errors()
    return Model(document.statements())


def random_statements(random, most=7):
    """Conditional and joint tables, with zeros, one-valued variables and shuffled rows."""
    values, tables = {}, []
    while len(values) < most:
        parents = tuple(random.sample(list(values), min(len(values), random.randint(0, 3))))
        own = tuple(f"v{random.random():.6f}"[3:] + "x" for _ in range(random.choice([1, 1, 1, 2])))
        values.update({name: tuple("abc"[: random.choice([1, 2, 2, 2, 3])]) for name in own})
        rows = []
        for given in itertools.product(*(values[name] for name in parents)):
            labels = list(itertools.product(*(values[name] for name in own[:-1])))
            weights = [[random.choice([0, 1, 2, 5, 9]) for _ in values[own[-1]]] for _ in labels]
            weights[0][0] += not any(map(any, weights))
            total = sum(map(sum, weights))
            for label, row in zip(labels, weights, strict=True):
                rows.append((given + label, tuple(weight / total for weight in row)))
        random.shuffle(rows)
        tables.append(Table(own, parents, tuple(rows)))
    return [*itertools.starmap(VariableDeclaration, values.items()), *tables], values


def random_formula(random, values, depth=2):
    kind = random.choice([Atom, Not, And, Or]) if depth else Atom
    if kind is Atom:
        name = random.choice(list(values))
        return Atom(HAS_VALUE, (name, random.choice(values[name])))
    parts = tuple(random_formula(random, values, depth - 1) for _ in range(random.randint(2, 3)))
    return Not(parts[0]) if kind is Not else kind(parts)


def worlds(statements, values):
    tables = [(found, dict(found.rows)) for found in statements if isinstance(found, Table)]

    def entry(table, rows, world):
        *labelled, last = table.parents + table.variables
        return rows[tuple(world[name] for name in labelled)][values[last].index(world[last])]

    for choice in itertools.product(*values.values()):
        world = dict(zip(values, choice, strict=True))
        yield world, math.prod(entry(table, rows, world) for table, rows in tables)


def holds(formula, world):
    if isinstance(formula, Atom):
        return world[formula.args[0]] == formula.args[1]
    if isinstance(formula, Not):
        return not holds(formula.operand, world)
    return (all if isinstance(formula, And) else any)(holds(f, world) for f in formula.operands)
