from collections import Counter
from random import Random

import pytest

from kbedit.bayes.errors import QueryError
from kbedit.bayes.independence import check_independence, model_saving
from kbedit.bayes.model import Model
from kbedit.resources import SAMPLES
from tests.bayes.random_models import model_of, random_statements, worlds

DENTIST = model_of((SAMPLES / "dentist.kb").read_text()).network


def test_symptoms_are_independent_only_given_their_cause():
    given = check_independence(DENTIST, ["toothache"], ["catch"], ["cavity"])
    assert (given.independent, given.d_separated, given.saving) == (True, True, (5, 7))
    plain = check_independence(DENTIST, ["toothache"], ["catch"])
    assert (plain.independent, plain.saving) == (False, None)
    assert str(model_saving(DENTIST)) == "5 numbers stand for a joint table of 7, saving 2"


def test_a_joint_table_is_tested_by_its_numbers():
    def verdict(rows):
        model = model_of(f"variable a\nvariable b\nP(a, b) {{\n{rows}\n}}")
        return check_independence(model.network, ["a"], ["b"])

    product = verdict("true: 0.06 0.14\nfalse: 0.24 0.56")
    assert (product.independent, product.d_separated, product.saving) == (True, False, (2, 3))
    linked = verdict("true: 0.5 0\nfalse: 0 0.5")
    assert linked.reason == "P(a & b) = 0.5, but P(a) × P(b) = 0.25"


@pytest.mark.parametrize("seed", range(50))
def test_the_verdict_is_the_definition(seed):
    random = Random(seed)
    statements, values = random_statements(random, most=5)
    a, b, *given = random.sample(list(values), random.randint(2, 4))
    sums = Counter()
    for world, chance in worlds(statements, values):
        condition = tuple(world[name] for name in given)
        for x in (world[a], None):
            for y in (world[b], None):
                sums[x, y, condition] += chance
    expected = all(
        abs(chance * sums[None, None, c] - sums[x, None, c] * sums[None, y, c]) < 1e-12
        for (x, y, c), chance in sums.items()
    )
    assert check_independence(Model(statements).network, [a], [b], given).independent == expected


def test_a_variable_has_one_role():
    with pytest.raises(QueryError, match="catch is named twice"):
        check_independence(DENTIST, ["catch"], ["cavity"], ["catch"])
