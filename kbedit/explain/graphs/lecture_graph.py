"""One graph for a whole lecture, in which each slide fills in a little more."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from kbedit.conditions.unification import Substitution, match
from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.graphs.belief_nodes import BeliefNodes, atom_key
from kbedit.explain.graphs.close_up import cause_moved, close_up, wiring
from kbedit.explain.graphs.diagram import PREMISE_EDGES, Diagram, statement_node
from kbedit.explain.graphs.outlines import as_outline, drawn_over, planner, structure_of
from kbedit.explain.graphs.unfolding import Unfolding, unfolded
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, tested_in
from kbedit.language.syntax.model_statements import Observation, VariableDeclaration, is_boolean
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import CERTAIN, Fact, Override, Rule, Statement, Trial
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Literal, Variable
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable

_MOST_SUBJECTS = 48  # atoms, shared among the slides; each slide has at least one
_INSTANCES_SHOWN = 4  # of one rule
_IDLE_RULES_SHOWN = 3  # of a slide none of whose rules has an instance
_ROOM = 120
_MOST_RULES_AT_ONCE, _MOST_NODES_AT_ONCE = 24, 45  # past these, each slide is drawn by itself
_BENEATH_THE_GOAL = Unfolding(depth=1, room=12)
_NOT_ASKED = "not asked"


class LectureGraph:
    """`slides` holds each slide's statements. For one thread at a time."""

    def __init__(self, slides: Sequence[Sequence[Statement]]) -> None:
        self._slides = slides
        self._plan: Diagram | None = None  # of the whole lecture, if that can be read
        self._whole = Reasoner([])
        self._planned_for: object = None

    def draw(
        self,
        reasoner: Reasoner,
        everything: Sequence[Statement],
        switched_off: Collection[Statement],
        goal: Atom | None,
        backward: bool,
        number: int = 1,
    ) -> Diagram:
        """`everything` is what the reasoner has, what is switched off and what is still to come.

        The slide's `number` counts from 1.
        """
        if (wanted := (frozenset(structure_of(everything)), goal)) != self._planned_for:
            self._whole = planner(reasoner, everything)
            self._plan = self._planned(self._whole, everything, goal)
            self._planned_for = wanted
        plan = self._plan or self._close_up(number, everything, goal, backward)
        if not plan.graph:
            return self._wiring(reasoner, number)
        if goal is None:
            return drawn_over(plan, _forward(reasoner), switched_off)
        nodes = BeliefNodes(reasoner, traces_for(reasoner, Literal(goal), backward))
        if not backward:
            return drawn_over(plan, nodes, switched_off)
        diagram = drawn_over(plan, nodes, switched_off)
        _leave_unasked(diagram, drawn_over(plan, _forward(reasoner)), atom_key(goal))
        return diagram

    def _planned(
        self, reasoner: Reasoner, everything: Sequence[Statement], goal: Atom | None
    ) -> Diagram | None:
        if len(reasoner.rules()) > _MOST_RULES_AT_ONCE:
            return None
        slides = [*self._slides, self._from_the_floor(everything)]
        most = max(_MOST_SUBJECTS, len(slides))
        subjects = [list(islice(_atoms_of(reasoner, slide), most)) for slide in slides]
        in_turn = dict.fromkeys(atom for turn in zip_longest(*subjects) for atom in turn if atom)
        nodes = _forward(reasoner)
        atoms = nodes.declared.leading(in_turn, kept=goal)[:most]
        atoms = nodes.declared.leading([*atoms, *subjects[-1], *filter(None, [goal])], kept=goal)
        plan = Diagram("The lecture")
        unfolded(plan, nodes, atoms, Unfolding(depth=_ROOM, room=_ROOM))
        for key, node in plan.nodes().items():
            plan.add(key, replace(node, is_open=node.is_open or None))
        _ring(plan, goal)
        present = set(everything)
        for slide, about in zip(self._slides, subjects, strict=False):
            if not about and not subject_keys(plan, slide):
                rules = [each for each in slide if isinstance(each, Rule) and each in present]
                _add_idle_rules(plan, nodes, rules[:_IDLE_RULES_SHOWN])
        _add_idle_rules(plan, nodes, slides[-1])
        _save_layers(plan)
        return plan if len(plan.graph) <= _MOST_NODES_AT_ONCE else None

    def _from_the_floor(self, everything: Sequence[Statement]) -> list[Statement]:
        written = set(chain(*self._slides))
        return [each for each in everything if each not in written]

    def _close_up(
        self, number: int, everything: Sequence[Statement], goal: Atom | None, backward: bool
    ) -> Diagram:
        nodes, slide = _forward(self._whole), chain(*self._slides[number - 1 : number])
        own = [*self._from_the_floor(everything), *slide]
        named = {each.name for each in own if isinstance(each, Trial)}
        own += [each for each in everything if isinstance(each, Fact | Rule) and each.name in named]
        subjects = dict.fromkeys(islice(_atoms_of(self._whole, own), _MOST_SUBJECTS))
        plan = close_up(nodes, own, subjects, goal)
        nearby = chain(own, *self._slides[number : number + 1])
        if not backward and (cause := cause_moved(nodes, own)):
            plan = unfolded(Diagram(), nodes, [cause], _BENEATH_THE_GOAL)
        elif goal and (backward or not (plan.graph or _has_rules(nearby))):
            plan = unfolded(Diagram(), nodes, [goal], _BENEATH_THE_GOAL)
        _ring(plan, goal)
        _add_idle_rules(plan, nodes, self._from_the_floor(everything))
        return replace(plan, title=f"Slide {number}")

    def _wiring(self, reasoner: Reasoner, number: int) -> Diagram:
        """A slide with nothing but words has the outline of the next rules, or keeps the last."""
        own, coming = self._slides[number - 1 : number], self._slides[number:]
        slides = (*own, *coming, *reversed(self._slides))
        slide = next(filter(_has_rules, slides), ())
        is_coming = any(slide is each for each in coming)
        diagram = wiring(self._whole if is_coming else reasoner, slide)
        for key, node in diagram.nodes().items():
            diagram.add(key, as_outline(node) if is_coming else replace(node, is_open=None))
        for *_, data in diagram.graph.edges(data=True) if is_coming else ():
            data["link"] = data["link"]._replace(kind="outline")
        return replace(diagram, title=f"Slide {number}")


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


def _ring(plan: Diagram, goal: Atom | None) -> None:
    """Ring the goal, or if that is not drawn, the belief that is most argued about."""
    drawn = (a for a in (goal, most_argued(plan)) if a and atom_key(a) in plan.graph)
    plan.goal = next(map(atom_key, drawn), None)


def _add_idle_rules(plan: Diagram, nodes: BeliefNodes, statements: Iterable[Statement]) -> None:
    """Draw each rule that applies to nobody yet, as it would apply to someone on stage."""
    for rule in statements:
        drawn = [plan.node(key) for key in sorted(plan.graph, key=lambda key: key != plan.goal)]
        if not isinstance(rule, Rule) or any(node.statement == rule for node in drawn):
            continue
        bindings: Substitution = {}
        for pattern in rule.atoms():
            fits = (match(pattern, node.atom, bindings) for node in drawn if node.atom)
            bindings = next(filter(None, fits), bindings)
        key = f"idle {rule.with_strength(CERTAIN).with_name(None)}"
        plan.add(key, nodes.declared.worded(statement_node(rule, nodes.reasoner.standing(rule))))
        premises = flattened(rule.premises)
        ends = [(each.atom, PREMISE_EDGES[each.form]) for each in literals(premises)]
        ends += [(atom, "premise") for atom in tested_in(premises)]
        ends += [(atom, "unless") for atom in atoms_in(chain(*rule.exceptions))]
        ends += [(each.atom, "idle") for each in rule.conclusions]
        for pattern, kind in ends:
            atom = _bound(pattern, bindings)
            if (end := atom_key(atom)) not in plan.graph:
                plan.add(end, nodes.atom(atom, None))
            plan.join(*((key, end) if kind == "idle" else (end, key)), kind)


def _bound(pattern: Atom, bindings: Substitution) -> Atom:
    args = (bindings.get(arg, arg) if isinstance(arg, Variable) else arg for arg in pattern.args)
    return Atom(pattern.predicate, tuple(args))


def _save_layers(plan: Diagram) -> None:
    """Put a lone base rate beside its atom, and a result beside its sign, for larger type."""
    for key in plan.graph:
        kinds = {source: data["link"].kind for source, data in plan.graph.pred[key].items()}
        for source in kinds:
            is_result = plan.node(source).kind == "fact" and "back" in kinds.values()
            if plan.node(source).instance and (is_result or [*kinds.values()] == ["start"]):
                plan.graph.edges[source, key]["beside"] = True


def _has_rules(statements: Iterable[Statement]) -> bool:
    return any(isinstance(each, Rule | Score) for each in statements)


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
