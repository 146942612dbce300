"""One graph for a whole lecture, in which each slide fills in a little more."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.graphs.belief_nodes import BeliefNodes, atom_key
from kbedit.explain.graphs.diagram import Diagram, statement_node
from kbedit.explain.graphs.outlines import as_outline, drawn_over, planner, structure_of
from kbedit.explain.graphs.unfolding import Unfolding, unfolded
from kbedit.language.syntax.model_statements import Observation, VariableDeclaration, is_boolean
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Override, Rule, Statement, Trial
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable

_MOST_SUBJECTS = 48  # atoms, shared among the slides; each slide has at least one
_INSTANCES_SHOWN = 4  # of one rule
_IDLE_RULES_SHOWN = 3  # of a slide none of whose rules has an instance
_ROOM = 120
_NOT_ASKED = "not asked"


class LectureGraph:
    """`slides` holds each slide's statements. For one thread at a time."""

    def __init__(self, slides: Sequence[Sequence[Statement]]) -> None:
        self._slides = slides
        self._plan = Diagram()
        self._planned_for: object = None

    def draw(
        self,
        reasoner: Reasoner,
        everything: Sequence[Statement],
        switched_off: Collection[Statement],
        goal: Atom | None,
        backward: bool,
    ) -> Diagram:
        """`everything` is what the reasoner has, what is switched off and what is still to come."""
        if (wanted := (frozenset(structure_of(everything)), goal)) != self._planned_for:
            self._plan = self._planned(planner(reasoner, everything), everything, goal)
            self._planned_for = wanted
        if goal is None:
            return drawn_over(self._plan, _forward(reasoner), switched_off)
        nodes = BeliefNodes(reasoner, traces_for(reasoner, Literal(goal), backward))
        if not backward:
            return drawn_over(self._plan, nodes, switched_off)
        diagram = drawn_over(self._plan, nodes, switched_off)
        _leave_unasked(diagram, drawn_over(self._plan, _forward(reasoner)), atom_key(goal))
        return diagram

    def _planned(
        self, reasoner: Reasoner, everything: Sequence[Statement], goal: Atom | None
    ) -> Diagram:
        written = set(chain(*self._slides))
        slides = [*self._slides, [each for each in everything if each not in written]]
        most = max(_MOST_SUBJECTS, len(slides))
        subjects = [list(islice(_atoms_of(reasoner, slide), most)) for slide in slides]
        in_turn = dict.fromkeys(atom for turn in zip_longest(*subjects) for atom in turn if atom)
        nodes = _forward(reasoner)
        atoms = nodes.declared.leading(in_turn, kept=goal)[:most]
        atoms = nodes.declared.leading([*atoms, *subjects[-1], *filter(None, [goal])], kept=goal)
        plan = Diagram("The lecture", goal and atom_key(goal))
        unfolded(plan, nodes, atoms, Unfolding(depth=_ROOM, room=_ROOM))
        for key, node in plan.nodes().items():
            plan.add(key, replace(node, is_open=node.is_open or None))
        present = set(everything)
        for slide, about in zip(slides, subjects, strict=True):
            if not about and not subject_keys(plan, slide):
                rules = (each for each in slide if isinstance(each, Rule) and each in present)
                for rule in islice(rules, _IDLE_RULES_SHOWN):
                    plan.add(f"idle {rule}", statement_node(rule, reasoner.standing(rule)))
        return plan


def subject_keys(diagram: Diagram, statements: Iterable[Statement]) -> list[str]:
    """The nodes that these statements are about."""
    stated, names = set(statements), set()
    for statement in stated:
        if isinstance(statement, Trial):
            names.add(statement.name)
        elif isinstance(statement, Override):
            names |= {statement.winner, statement.loser}
    scores = {each.head.predicate for each in stated if isinstance(each, Score)}
    atoms = {atom_key(atom) for each in stated for atom in _named_by(each)}
    return [
        key
        for key, node in diagram.nodes().items()
        if key in atoms
        or (node.atom and node.atom.predicate in scores)
        or (node.statement and (node.statement in stated or node.statement.name in names))
    ]


def most_argued(diagram: Diagram) -> Atom | None:
    """The atom with most rules for and against it, which is where c2 has most to cut."""
    nodes = diagram.nodes().values()
    argued = Counter(node.instance.atom for node in nodes if node.instance and node.kind == "rule")
    return max(argued, key=argued.__getitem__, default=None)


def _forward(reasoner: Reasoner) -> BeliefNodes:
    return BeliefNodes(reasoner, traces_for(reasoner, Literal(Atom("")), False))


def _named_by(statement: Statement) -> list[Atom]:
    if isinstance(statement, VariableDeclaration):
        values = [Atom(HAS_VALUE, (statement.name, value)) for value in statement.values]
        return [Atom(statement.name)] if is_boolean(statement.values) else values[:_INSTANCES_SHOWN]
    if isinstance(statement, Observation):
        return [statement.literal.atom]
    return [statement.atom] if isinstance(statement, Fact) else []


def _atoms_of(reasoner: Reasoner, statements: Iterable[Statement]) -> Iterator[Atom]:
    for statement in statements:
        yield from _named_by(statement)
        if isinstance(statement, Score):
            scores = sorted(reasoner.scores(statement.head), key=Atom.sort_key)
            yield from scores[:_INSTANCES_SHOWN]
        if isinstance(statement, Rule):
            for literal in statement.conclusions or statement.atoms():
                pattern = literal.atom if isinstance(literal, Literal) else literal
                atoms = sorted(reasoner.matching(pattern)[:_MOST_SUBJECTS], key=Atom.sort_key)
                reached = (a for a in atoms if _is_supported(reasoner, a, statement))
                yield from islice(reached, _INSTANCES_SHOWN)


def _is_supported(reasoner: Reasoner, atom: Atom, rule: Rule) -> bool:
    """The sandbox may have given the rule another strength."""
    statements = (support.statement for support in reasoner.trace(atom).supports)
    return any(isinstance(each, Rule) and each.premises == rule.premises for each in statements)


def _leave_unasked(diagram: Diagram, forward: Diagram, goal: str) -> None:
    """Backward chaining looks only beneath its goal, and has no numbers for the rest."""
    beneath = set(reachable([goal], diagram.graph.predecessors))
    for key, node in forward.nodes().items():
        if key in diagram.graph and key not in beneath and not node.is_outline:
            diagram.add(key, replace(as_outline(node), figures=_NOT_ASKED))
    for source, target, data in diagram.graph.edges(data=True):
        if not {source, target} <= beneath and data["link"].kind != "outline":
            data["link"] = data["link"]._replace(kind="outline", weight=1.0)
