"""Long work must offer a chance to cancel every so many steps, however large the base."""

import sys
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from kbedit.bayes.factors import Factor, product
from kbedit.explain.graphs.layout import layered_layout
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.explain.questions.relevance import Relevance
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Cancelled
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.workspace import Workspace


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


def test_a_large_table_is_multiplied_and_summed_in_slabs():
    generator, scope, ticks = np.random.default_rng(1), "abc", []
    first, second = generator.random((3, 1024)), generator.random((1024, 1024))
    factors = [Factor(("a", "c"), first), Factor(("c", "b"), second)]
    table, _ = product(factors, scope, (3, 1024, 1024), lambda: ticks.append(1))
    assert np.array_equal(table, first[:, None, :] * second.T)
    assert len(ticks) == 3
    for kept, axes in (("ac", 1), ("b", (0, 2))):
        summed = Factor(("a", "b", "c"), table).summed_onto(kept, lambda: ticks.append(1))
        assert np.allclose(summed, table.sum(axis=axes))
    assert len(ticks) == 9


def edited(text, added):
    """A workspace whose reasoner has yet to follow the edit."""
    workspace = Workspace(Files(File(Document(text))))
    workspace.reasoner.beliefs()
    workspace.edit(edits.replace_lines(workspace.document, 1, 0, added), "Paste")
    return workspace


def test_an_edit_to_a_model_can_be_cancelled_and_still_stands():
    workspace = edited("variable sky\nP(sky) { 0.25 0.75 }\n", "observe sky\n")

    def cancel(stage, *_):
        if stage == "Solving the model":
            raise Cancelled

    workspace.reviser.reasoner.progress = cancel
    with pytest.raises(Cancelled):
        workspace.reasoner.beliefs()
    workspace.reviser.reasoner.progress = lambda *_: None
    assert workspace.reasoner.belief(Atom("sky")).low == 1


def test_a_huge_paste_is_compiled_in_parts():
    pasted = "".join(f"a({n}) [0.{10_000 + n}, 1]\n" for n in range(15_000))
    workspace = edited("b\n", pasted)

    def follow(progress):
        workspace.reviser.reasoner.progress = progress
        workspace.reasoner.beliefs()

    assert longest_share(follow) < 0.1


def test_opening_a_case_with_observations_can_be_cancelled():
    base = Document("variable hail\nP(hail) { 0.25 0.75 }\n").statements()
    reasoner, seen = Reasoner(base), Document("observe hail\n").statements()
    reasoner.beliefs()

    def cancel(stage, *_):
        if stage == "Solving the model":
            raise Cancelled

    quiet, reasoner.progress = reasoner.progress, cancel
    with pytest.raises(Cancelled):
        reasoner.open_case(seen)
    reasoner.progress = quiet
    reasoner.open_case(seen)
    assert reasoner.belief(Atom("hail")).low == 1


def test_questions_are_sought_among_thousands_of_atoms_in_parts():
    base = statements(15_000, "a(?x) & b -> found\ngoal found\n")
    reasoner, questionnaire = Reasoner(base), Questionnaire(base)
    reasoner.beliefs()

    def seek(progress):
        reasoner.progress = progress
        Relevance(questionnaire, reasoner, [Atom("found")], frozenset())

    assert longest_share(seek) < 0.3
