"""The facts and rules behind one conclusion, as a graph that opens a part at a time."""

from collections.abc import Collection, Iterable, Sequence

from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.graphs.belief_nodes import BeliefNodes, atom_key
from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.graphs.outlines import drawn_over, planner
from kbedit.explain.graphs.unfolding import Unfolding, unfolded
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner

__all__ = ["Unfolding", "support_graph", "support_graphs"]


def support_graph(reasoner: Reasoner, goal: Literal, unfolding: Unfolding | None = None) -> Diagram:
    return support_graphs(reasoner, goal, [unfolding or Unfolding()])[0]


def support_graphs(
    reasoner: Reasoner,
    goal: Literal,
    unfoldings: Iterable[Unfolding],
    asked: bool | None = None,
    statements: Sequence[Statement] = (),
    switched_off: Collection[Statement] = (),
) -> list[Diagram]:
    """One for each unfolding, from a single round of reasoning.

    Backward chaining, if `asked`, has no consequences to draw. Given the base's `statements`, those
    that are `switched_off` keep their places as outlines.
    """
    asked = reasoner.settings.c2 < 1 if asked is None else asked
    nodes = planned = BeliefNodes(reasoner, traces_for(reasoner, goal, asked))
    if switched_off:
        whole = planner(reasoner, [*statements, *switched_off])
        planned = BeliefNodes(whole, traces_for(whole, goal, False))
    diagrams = []
    for unfolding in unfoldings:
        notes = [planned.note] * bool(planned.note)
        diagram = Diagram(
            f"Support of {nodes.declared.title(goal.atom)}", atom_key(goal.atom), notes
        )
        unfolded(
            diagram, planned, [goal.atom], unfolding._replace(onward=0) if asked else unfolding
        )
        diagrams.append(drawn_over(diagram, nodes, switched_off) if switched_off else diagram)
    return diagrams
