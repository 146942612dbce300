"""Whatever is drawn over a plan has the numbers of the base as it stands, not the plan's."""

import random

import pytest

from kbedit.explain.graphs.belief_nodes import atom_key
from kbedit.explain.graphs.dot import to_dot
from kbedit.explain.graphs.lecture_graph import LectureGraph
from kbedit.explain.graphs.wave import Wave
from kbedit.explain.support_graph import Unfolding, support_graphs
from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle import random_advice, random_bases

KINDS = [
    random_bases.propositional,
    random_bases.first_order,
    random_bases.taxonomy,
    random_bases.clauses,
    random_bases.loops,
    random_bases.network,
    random_advice.rates,
    random_advice.attributes,
    random_advice.mixed,
]


def check(diagram, reasoner, absent):
    for key, node in diagram.nodes().items():
        assert "\0" not in node.title + node.subtitle + node.hint
        if node.is_outline:
            assert node.range is None
        elif node.kind == "score":
            assert node.figures == str(reasoner.score(node.atom).totals)
        elif node.atom and key == atom_key(node.atom):
            assert node.range == pytest.approx(reasoner.belief(node.atom).range)
        elif node.statement:
            assert node.statement not in absent
    assert to_dot(diagram, "t")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.sweep
def test_outlines_lend_no_numbers(kind):
    for seed in range(6):
        statements = Document("\n".join(kind(seed))).statements()
        whole, rng = Reasoner(statements), random.Random(seed)
        if not (atoms := sorted(whole.beliefs(), key=Atom.sort_key)):
            continue
        stated = [each for each in statements if isinstance(each, Fact | Rule)]
        off = set(rng.sample(stated, len(stated) // 3))
        on, goal = [each for each in statements if each not in off], rng.choice(atoms)
        now, unfoldings = Reasoner(on), [Unfolding(room=8, onward=2), Unfolding(onward=3)]
        for diagram in support_graphs(now, Literal(goal), unfoldings, False, on, off):
            check(diagram, now, off)
        lecture = LectureGraph([on, sorted(off, key=str)])
        first, last = (lecture.draw(each, statements, (), goal, False) for each in (now, whole))
        check(first, now, off)
        check(last, whole, ())
        wave = Wave(first, last)
        assert all(key in wave.turns for key in last.graph if wave.was(key))
        asked = lecture.draw(now, statements, (), goal, True).node(atom_key(goal))
        assert asked.is_outline or asked.range == pytest.approx(now.belief(goal).range)
