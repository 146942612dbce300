"""One slide's own part of a lecture that is too large to be read all at once."""

from collections.abc import Iterable, Sequence

from kbedit.explain.graphs.base_map import whole_base
from kbedit.explain.graphs.belief_nodes import BeliefNodes, atom_key, keyed
from kbedit.explain.graphs.diagram import Diagram
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support

_MOST_ATOMS = 3
_MOST_SUPPORTS = 4  # shared among them


def close_up(
    nodes: BeliefNodes, statements: Iterable[Statement], subjects: Iterable[Atom], goal: Atom | None
) -> Diagram:
    """Those `subjects` that the statements move, each with those statements and their premises."""
    own = {_bare(each) for each in statements if isinstance(each, Fact | Rule)}

    def moving(atom: Atom) -> list[Support]:
        supports = (support for support in nodes.trace(atom).supports if support.applies)
        found = (s for s in supports if s.statement and _bare(s.statement) in own)
        return sorted(found, key=lambda support: bool(support.rival))

    diagram = Diagram()
    moved = (atom for atom in subjects if not own or moving(atom) or nodes.trace(atom).score)
    atoms = nodes.declared.leading(moved, kept=goal)[:_MOST_ATOMS]
    read = []
    for atom in atoms:
        diagram.add(atom_key(atom), node := nodes.atom(atom, None))
        if node.kind == "conclusion":
            shown = moving(atom)[: _MOST_SUPPORTS // len(atoms)]
            read += nodes.add_supports(diagram, atom, keyed(atom, shown), [])
    for atom in read:
        if atom not in atoms:
            diagram.add(atom_key(atom), nodes.atom(atom, None))
    return diagram


def cause_moved(nodes: BeliefNodes, statements: Iterable[Statement]) -> Atom | None:
    """Return a cause to which one of these facts flows back: a goal, or else the furthest."""
    vocabulary = nodes.declared.vocabulary
    for fact in (each for each in statements if isinstance(each, Fact)):
        network = nodes.trace(fact.atom).network
        if network and network.stated and network.reached:
            causes = network.reached[::-1]
            goals = (each for each in causes if vocabulary.described(each).purpose == "goal")
            return nodes.likeliest(next(goals, causes[0]))
    return None


def wiring(reasoner: Reasoner, statements: Sequence[Statement]) -> Diagram:
    """What the statements read and conclude, for a slide that moves no belief."""
    return whole_base(reasoner, statements)


def _bare(statement: Fact | Rule) -> Fact | Rule:
    """The sandbox may have given it another strength, or a name."""
    return statement.with_strength(CERTAIN).with_name(None)
