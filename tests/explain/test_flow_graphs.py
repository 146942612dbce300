"""Graphs of evidence that flows back against the arrows."""

import networkx as nx
import numpy as np

from kbedit.explain.graphs.base_graph import base_graph
from kbedit.explain.graphs.dot import to_dot
from kbedit.explain.graphs.lecture_graph import LectureGraph
from kbedit.explain.graphs.wave import Wave
from kbedit.explain.support_graph import Unfolding, support_graph, support_graphs
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.resources import SAMPLES
from tests.explain.bases import BURGLARY, SCREENING, reasoner_for
from tests.reasoning.laws.networks import AsRules, random_network

TESTED = SCREENING + "positive(Ann)"


def drawn(text, goal, **unfolding):
    return support_graph(reasoner_for(text), parse_literal(goal), Unfolding(**unfolding))


def edges(diagram):
    title = {key: node.title for key, node in diagram.nodes().items()}
    return {(title[a], title[b]): link.kind for (a, b), link in diagram.links().items()}


def marks(diagram):
    return {node.title: [mark.text for mark in node.marks] for node in diagram.nodes().values()}


def test_a_sign_is_drawn_after_its_cause_and_flows_back():
    diagram = drawn(TESTED, "cancer(Ann)")
    assert edges(diagram) == {
        ("base rate", "cancer(Ann)"): "start",
        ("cancer(Ann)", "cancer → positive"): "back",
        ("cancer → positive", "positive(Ann)"): "back",
        ("cancer(Ann)", "not cancer → positive"): "not back",
        ("not cancer → positive", "positive(Ann)"): "back",
    }
    assert marks(diagram)["cancer → positive"] == ["likelihood ratio 8.3"]
    assert to_dot(diagram, "t").count("dir=both") == 4


def test_nothing_flows_back_from_a_sign_that_is_only_predicted_or_has_one_row():
    predicted = drawn(BURGLARY + "calls", "news")
    assert edges(predicted)["quake → news", "news"] == "for"
    lone = drawn("base ill [0.1]\nill -> rash [0.9]\nrash", "ill")
    assert "back" not in edges(lone).values()
    assert marks(lone)["ill → rash"] == ["moves nothing"]


def test_the_way_to_a_sign_of_another_cause_is_drawn():
    found = edges(drawn(BURGLARY + "calls\nnews", "burglary", depth=1))
    assert found["quake → news", "news"] == found["alarm → calls", "calls"] == "back"
    assert found["quake", "burglary & quake → alarm"] == "back"


def test_the_whole_base_flows_back_only_from_what_is_stated():
    found = edges(base_graph(reasoner_for(BURGLARY + "calls")))
    assert found["alarm → calls", "calls"] == found["burglary & quake → alarm", "alarm"] == "back"
    assert found["burglary", "not burglary & quake → alarm"] == "not back"
    assert (found["quake", "quake → news"], found["quake → news", "news"]) == ("premise", "for")


def turns(before, after):
    wave = Wave(drawn(before, "burglary", onward=3), new := drawn(after, "burglary", onward=3))
    return {new.node(key).title: turn for key, turn in wave.turns.items()}


def test_a_revision_starts_at_a_new_sign_and_ends_at_the_cause():
    for before in (BURGLARY, BURGLARY + "not calls"):
        found = turns(before, BURGLARY + "calls")
        assert 0 == found["calls"] < found["alarm"] < found["burglary"]


def test_a_new_base_rate_still_travels_with_the_arrows():
    found = turns(BURGLARY + "calls", BURGLARY.replace("y [0.001]", "y [0.01]") + "calls")
    assert found["burglary"] < found["alarm"]


def test_a_sign_that_is_switched_off_keeps_its_place_and_its_tick():
    sign, statements = parse_statement("positive(Ann)"), Document(SCREENING).statements()
    [diagram] = support_graphs(
        Reasoner(statements), parse_literal("cancer(Ann)"), [Unfolding()], None, statements, [sign]
    )
    node = diagram.node("atom positive(Ann)")
    assert (node.statement, node.figures) == (sign, "switched off")


def test_a_slide_that_states_a_sign_shows_the_cause_that_it_moves():
    paragraphs = (SAMPLES / "screening.kb").read_text("utf-8").split("\n\n")
    slides = [Document(each).statements() for each in paragraphs]
    everything = [statement for slide in slides for statement in slide]
    diagram = LectureGraph(slides).draw(
        Reasoner(everything), everything, (), None, False, len(slides)
    )
    assert diagram.node("atom cancer(Cora)").figures == "2%"
    assert "back" in edges(diagram).values()


def test_the_strongest_sign_of_a_random_network_is_drawn_and_joined_to_the_goal():
    met = 0
    for seed in range(12):
        rules, random = AsRules(random_network(seed)), np.random.default_rng(seed)
        reasoner, evidence = rules.reasoner(), rules.random_evidence(random, 4)
        reasoner.open_case(rules.case(evidence))
        for atom in rules.posteriors(evidence):
            diagram = support_graph(reasoner, Literal(atom), Unfolding(depth=1, room=1))
            network = reasoner.trace(atom).network
            for sign in [each for each in network.signs if each.moves][:1] if network else ():
                assert f"atom {sign.findings[0][0]}" in diagram.nodes()
                assert nx.is_weakly_connected(diagram.graph)
                met += 1
    assert met > 20
