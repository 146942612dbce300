import random
from itertools import combinations

import networkx as nx
import pytest

from kbedit.explain.graphs.extension import extended
from kbedit.explain.graphs.layout import layered_layout
from kbedit.explain.graphs.wave import Wave
from kbedit.explain.support_graph import Unfolding, support_graph
from kbedit.language.parsing.parser import parse_literal
from tests.explain.bases import TWEETY, reasoner_for


def order(before, after, goal):
    literal, unfolding = parse_literal(goal), Unfolding(depth=9, onward=9)
    old, new = (support_graph(reasoner_for(text), literal, unfolding) for text in (before, after))
    return [{new.node(key).title for key in step.keys} for step in Wave(old, new).steps]


def test_the_override_lands_before_the_conclusion_moves():
    perhaps = TWEETY.replace("ostrich(Tweety)", "ostrich(Tweety) [0.6, 1]")
    assert order(perhaps, TWEETY, "flies(Tweety)") == [
        {"ostrich(Tweety)"},
        {"kinds", "ostriches"},
        {"birds"},
        {"flies(Tweety)"},
    ]


def test_a_conclusion_waits_for_the_longer_of_two_ways():
    rules = "\nj\nk\nshort: a & j -> z [0.5, 1]\nlong: a -> b\nlast: b & k -> z [0.5, 1]"
    assert order("a [0.2, 1]" + rules, "a" + rules, "z") == [
        {"a"},
        {"short", "long"},
        {"b"},
        {"last"},
        {"z"},
    ]


def test_a_loop_is_gone_round_from_where_the_change_came_in():
    rules = "\nenter: s -> a\nout: a -> b\nback: b -> a"
    steps = order("s [0.2, 1]" + rules, "s [0.7, 1]" + rules, "b")
    assert steps[:5] == [{"s"}, {"enter"}, {"a"}, {"out"}, {"b"}]


def test_nothing_travels_when_nothing_changed():
    assert order(TWEETY, TWEETY + "bird(Robin)", "flies(Tweety)") == []


@pytest.mark.parametrize("downward", [False, True])
def test_an_extended_layout_moves_nothing_and_overlaps_nothing(downward):
    fitted = 0
    for seed in range(30):
        rng, graph = random.Random(seed), nx.DiGraph()
        for n in range(1, 12):
            graph.add_edge(str(n), str(rng.randrange(n)), beside=False)
        sizes = {key: (rng.randint(90, 140), rng.randint(50, 80)) for key in graph}
        smaller = graph.subgraph(map(str, range(9)))
        old = layered_layout(smaller, sizes, downward=downward)
        if new := extended(old, sizes, graph, sizes, downward):
            fitted += 1
            assert new.centres.items() >= old.centres.items() and new.routes.keys() == graph.edges
            for a, b in combinations(graph, 2):
                apart = zip(new.centres[a], new.centres[b], sizes[a], sizes[b], strict=True)
                assert any(abs(p - q) >= (s + t) / 2 for p, q, s, t in apart)
    assert fitted >= 20


def test_a_score_moves_between_its_criterion_and_the_rule_that_tests_it():
    rules = "score s {\n  1: a\n  1: b\n}\nenough: s >= 2 -> z\na\n"
    assert order(rules + "b [0.5, 1]", rules + "b", "z") == [{"b"}, {"s"}, {"enough"}, {"z"}]


def test_a_revision_too_faint_for_whole_percentages_is_told_in_tenths():
    goal, text = parse_literal("a"), "a [0.9, 0.98]\nb [{}, 1]\nb -> not a [0.6, 1]"
    old, new = (support_graph(reasoner_for(text.format(low)), goal) for low in (0.04, 0.05))
    assert old.node(old.goal).figures == new.node(new.goal).figures == "90 to 98%"
    assert Wave(old, new).steps[-1].text == "a is now 89.7 to 97.7%"
