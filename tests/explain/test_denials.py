"""A certain rule that denies a premise is told and drawn as one that is read backwards."""

import pytest

from kbedit.explain.support_graph import support_graph
from kbedit.explain.text.opening import opening
from kbedit.language.parsing.parser import parse_literal
from tests.explain.bases import reasoner_for
from tests.explain.test_why import told

BOB = "base pregnant(?p) 50 of 1000\npregnant(?p) -> female(?p)\nnot female(Bob)"


@pytest.mark.parametrize(
    ("text", "goal", "sentences"),
    [
        (
            BOB,
            "pregnant(Bob)",
            "If it held, a certain rule would give “female”. But “female: no” is certain.",
        ),
        (
            "bird & adult -> feathered\nadult\nnot feathered",
            "bird",
            "If it held, a certain rule would, with “adult”, give “feathered”.",
        ),
        (
            "not paid -> not shipped\nshipped",
            "paid",
            "If it did not hold, a certain rule would give “shipped: no”.",
        ),
    ],
)
def test_the_opening_says_what_would_have_followed(text, goal, sentences):
    assert sentences in opening(reasoner_for(text), parse_literal(goal))


def test_the_working_and_the_graph_read_the_users_rule_backwards():
    assert "read backwards: it is certain, and yet not female(Bob)." in told(BOB, "pregnant(Bob)")
    diagram = support_graph(reasoner_for(BOB), parse_literal("pregnant(Bob)"))
    [key] = [
        k for k, node in diagram.nodes().items() if node.marks[:1] == (("read backwards", "text"),)
    ]
    assert diagram.node(key).title == "pregnant → female"
    links = diagram.links()
    assert links["atom female(Bob)", key].kind == "not"
    assert links[key, "atom pregnant(Bob)"].kind == "against"
