import math
from random import Random

import numpy as np
import pytest

from kbedit.bayes.enumeration import answer_by_enumeration
from kbedit.bayes.errors import ModelTooWide, QueryError
from kbedit.bayes.model import Model
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.model_statements import Observation, Query
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Form, Literal
from tests.bayes.random_models import holds, model_of, random_formula, random_statements, worlds


def observed_model(seed):
    """Its observations all hold in one possible world. Returns the posterior of each world too."""
    random = Random(seed)
    statements, values = random_statements(random)
    table = [(world, chance) for world, chance in worlds(statements, values) if chance]
    actual = random.choice(table)[0]
    for name in random.sample(list(values), random.randint(0, 3)):
        value = random.choice(values[name])
        is_actual = value == actual[name]
        form = Form.TRUE if is_actual else Form.FALSE
        statements.append(Observation(Literal(Atom(HAS_VALUE, (name, value)), form)))
        table = [(world, chance) for world, chance in table if (world[name] == value) == is_actual]
    total = sum(chance for _, chance in table)
    return random, statements, values, [(world, chance / total) for world, chance in table]


@pytest.mark.parametrize("seed", range(80))
def test_junction_tree_and_enumeration_equal_the_joint_table(seed):
    random, statements, values, table = observed_model(seed)
    model = Model(statements)
    assert model.problems == []
    for name in values:
        expected = {v: sum(p for world, p in table if world[name] == v) for v in values[name]}
        assert model.marginal(name) == pytest.approx(expected, abs=1e-12)
        assert model.answer(Query(Atom(name))) == pytest.approx(expected, abs=1e-12)
        assert answer_by_enumeration(model, Query(Atom(name))) == pytest.approx(expected, abs=1e-12)
    for _ in range(4):
        query = Query(random_formula(random, values), random_formula(random, values))
        kept = [(world, chance) for world, chance in table if holds(query.given, world)]
        for method in (Model.answer, answer_by_enumeration):
            if not kept:
                with pytest.raises(QueryError, match="probability zero"):
                    method(model, query)
                continue
            hits = sum(chance for world, chance in kept if holds(query.target, world))
            assert method(model, query) == pytest.approx(hits / sum(p for _, p in kept), abs=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_joints_and_samples_follow_the_posterior(seed):
    random, statements, values, table = observed_model(seed)
    model, names = Model(statements), random.sample(list(values), 3)
    expected = np.zeros([len(values[name]) for name in names])
    for world, chance in table:
        expected[tuple(values[name].index(world[name]) for name in names)] += chance
    assert model.joint(names) == pytest.approx(expected, abs=1e-12)

    drawn, counts = model.sample(20_000), np.zeros_like(expected)
    np.add.at(counts, tuple(drawn[name] for name in names), 1)
    assert counts / 20_000 == pytest.approx(expected, abs=0.018)  # five standard errors
    assert not counts[expected == 0].any()

    random.shuffle(statements)
    again = Model(statements).sample(20_000)
    assert all((again[name] == drawn[name]).all() for name in values)


def coins(count, chance=0.5):
    return "".join(f"variable c{n}\nP(c{n}) {{ {chance} {1 - chance} }}\n" for n in range(count))


def test_a_formula_over_many_variables_needs_no_joint_table():
    model = model_of(coins(80, 0.01))
    query = parse_query(f"P(c0 | {' or '.join(f'c{n}' for n in range(80))})")
    assert model.answer(query) == pytest.approx(0.01 / (1 - 0.99**80))
    with pytest.raises(ModelTooWide, match="enumeration"):
        answer_by_enumeration(model, query)
    with pytest.raises(ModelTooWide):
        model.joint(list(model.variables))


def test_thousands_of_observations_do_not_underflow():
    """1,000 signs for the cause and 999 against it leave the odds at 9 to 1."""
    signs = (
        f"variable s{n}\nP(s{n} | c0) {{\ntrue: 0.9 0.1\nfalse: 0.1 0.9\n}}\n"
        f"observe {'not ' * (n >= 1000)}s{n}\n"
        for n in range(1999)
    )
    assert model_of(coins(1) + "".join(signs)).marginal("c0")["true"] == pytest.approx(0.9)


def test_a_long_chain_needs_no_recursion():
    links = (
        f"variable c{n}\nP(c{n} | c{n - 1}) {{\ntrue: 0.999 0.001\nfalse: 0 1\n}}\n"
        for n in range(1, 2001)
    )
    model = model_of(coins(1) + "".join(links))
    assert model.answer(parse_query("P(c2000)")) == pytest.approx(0.5 * 0.999**2000)


def test_a_model_too_wide_is_refused_with_its_size():
    """A child of every pair joins 30 roots into one clique."""
    rows = "true, true: 1 0\ntrue, false: 1 0\nfalse, true: 1 0\nfalse, false: 0 1"
    pairs = (
        f"variable p{a}_{b}\nP(p{a}_{b} | c{a}, c{b}) {{\n{rows}\n}}\n"
        for a in range(30)
        for b in range(a)
    )
    model = model_of(coins(30) + "".join(pairs))
    (problem,) = model.problems
    assert f"{2**30 + 8 * math.comb(30, 2) + 1:,} cells (8.6 GB)" in problem.cause
    assert model.variables == {}
