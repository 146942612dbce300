"""Long work must offer a chance to cancel every so many steps, however large the base."""

import sys
from itertools import pairwise

import networkx as nx
import pytest

from kbedit.explain.graphs.layout import layered_layout
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Cancelled
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram


def longest_share(work):
    """The most function calls between two reports of progress, as a share of all calls."""
    calls = [0]

    def count(frame, event, argument):
        calls[-1] += event == "call"

    sys.setprofile(count)
    try:
        work(lambda *_: calls.append(0))
    finally:
        sys.setprofile(None)
    return max(calls) / sum(calls)


def statements(count, rules):
    facts = "".join(f"a({n}) [0.{10_000 + n}, 1]\n" for n in range(count))
    return list(Document(facts + rules).statements())


def test_one_large_join_is_taken_in_parts():
    base = statements(250, "a(?x) & a(?y) & ?x - ?y > 248 -> far")
    assert longest_share(lambda progress: Reasoner(base, progress=progress).beliefs()) < 0.2


def test_many_statements_are_compiled_in_parts():
    base = statements(15_000, "")
    assert longest_share(lambda progress: Reasoner(base, progress=progress)) < 0.5


def test_an_atom_with_thousands_of_supports_is_explained_in_parts():
    reasoner = Reasoner(statements(3_000, "a(?x) -> goal [0.001, 1]"))
    reasoner.beliefs()

    def explain(progress):
        reasoner.progress = progress
        reasoner.trace(Atom("goal"))

    assert longest_share(explain) < 0.4


def test_an_explanation_that_was_cancelled_leaves_the_reasoner_sound():
    base = statements(3_000, "a(?x) -> goal [0.001, 1]")
    reasoner = Reasoner(base)
    reasoner.beliefs()

    def cancel(*_):
        raise Cancelled

    quiet, reasoner.progress = reasoner.progress, cancel
    with pytest.raises(Cancelled):
        reasoner.trace(Atom("goal"))
    reasoner.progress = quiet
    assert reasoner.trace(Atom("goal")) == Reasoner(base).trace(Atom("goal"))


def test_a_tangled_graph_is_laid_out_in_parts():
    graph = nx.gnm_random_graph(60, 150, seed=1, directed=True)
    sizes = dict.fromkeys(graph, (80, 30))
    assert longest_share(lambda progress: layered_layout(graph, sizes, progress=progress)) < 0.25


def test_a_model_is_solved_and_asked_a_clique_at_a_time():
    text = "variable link0\nP(link0) { 0.5 0.5 }\n" + "".join(
        f"variable link{n + 1}\nP(link{n + 1} | link{n}) {{\ntrue: 0.9 0.1\nfalse: 0.2 0.8\n}}\n"
        for n in range(20)
    )
    loading, asking = [], []
    reasoner = Reasoner(Document(text).statements(), progress=lambda *each: loading.append(each))
    reasoner.model.answer(parse_query("P(link20)"), lambda *each: asking.append(each))
    assert len(loading) >= 2 * 20
    assert len(asking) >= 20


def test_a_growing_decision_diagram_ticks():
    ticks = []
    diagram = DecisionDiagram(10**6, lambda: ticks.append(diagram.steps))
    coins = [diagram.coin(str(n), 0.5, 0.5) for n in range(24)]
    diagram.any_of(diagram.both(coins[n], coins[n + 12]) for n in range(12))
    assert diagram.steps > 4_000
    assert max(b - a for a, b in pairwise([0, *ticks, diagram.steps])) <= 1024
