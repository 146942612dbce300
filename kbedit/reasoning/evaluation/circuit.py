"""What a base means, world by world: where each atom is true, and where it is false."""

from collections.abc import Callable, Collection, Container, Iterator

from kbedit.belief.values import Choice, JointBelief
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Pooled
from kbedit.reasoning.evaluation.arguments import Argument, Arguments
from kbedit.reasoning.evaluation.cyclic.fixpoint import loop_values
from kbedit.reasoning.evaluation.cyclic.group_values import drawn_rivals, group_values
from kbedit.reasoning.evaluation.cyclic.loops import Group, Loop, Rivals, Tree
from kbedit.reasoning.evaluation.cyclic.propagation import Gate, Holder, Propagation, SlotSides
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.evaluation.gates import gates_of
from kbedit.reasoning.evaluation.trees import tree_values
from kbedit.reasoning.evaluation.value_sets import (
    ValueSides,
    chosen,
    drawn,
    excluding,
    stated_choice,
)
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Sides, Worlds

ValueOf = Callable[[Node], Sides]


class Circuit(Arguments):
    """Evaluates nodes over sets of worlds.

    `known` may give a node's value outright: that of an independent leaf, or of a model variable.
    It is handed the way to other nodes' values, since holding the circuit would keep both alive.
    Any other node is worked out from its active rules. `values_read` may say which of a holder's
    values are needed, and `read` which of a group's members.
    """

    def __init__(
        self,
        worlds: Worlds,
        evaluation_of: Callable[[Node], Evaluation],
        known: Callable[[Node, ValueOf], Sides | ValueSides | None],
        tick: Tick,
        values_read: Callable[[Node], Collection[object]] | None = None,
        read: Container[Node] | None = None,
    ) -> None:
        super().__init__(worlds)
        self.values: dict[Node, Sides] = {}
        self.held: dict[Node, ValueSides] = {}  # by the holders of attributes
        self._values_read = values_read
        self._read = read
        self._evaluation_of = evaluation_of
        self._known = known
        self.tick = tick

    def value(self, node: Node) -> Sides:
        if node not in self.values:
            self._run(iter([node]))
        return self.values[node]

    def evidence_at(self, node: Node) -> tuple[Sides, int]:
        """Like `evidence`, for any node, with the worlds in which its group is in conflict."""
        active = self._evaluation_of(node).active
        decided = self._evaluation_of(active.holder or node)
        group = decided.loop
        if decided.network or decided.is_settled:
            return self.value(node), self.worlds.never
        if not isinstance(group, Group):
            return self.evidence(active), self.worlds.never
        if isinstance(group, Tree):
            return self.value(node), self.worlds.never
        propagation = self.propagation(group)
        evidence, _ = propagation.spread()
        if active.holder:
            values = {
                value: evidence[active.holder, value] for value in group.frames[active.holder]
            }
            own = self._value_among(values, node)
        else:
            own = evidence[group.slot(node)]
        return own, propagation.conflict(evidence, propagation.slots)

    def evidence(self, active: ActiveRules) -> Sides:
        """The worlds in which an atom has evidence for it, and those with evidence against."""
        if holder := active.holder:
            values, conflict = self.value_evidence(self._evaluation_of(holder).active)
            true, false = self._value_among(values, active.live[0].head)
            return self.worlds.either(true, conflict), self.worlds.either(false, conflict)
        self._run(self._needs(active))
        each = [self.evidence_of(argument) for argument in self.arguments(active)]
        return self.worlds.any_of(s[0] for s in each), self.worlds.any_of(s[1] for s in each)

    def propagation(self, loop: Loop) -> Propagation:
        gates: list[Gate] = []
        holders = {holder: Holder(frame, []) for holder, frame in loop.frames.items()}
        for node, active in loop.members.items():
            if active.holder:
                continue
            self._run(self._needs(active, loop.members))
            if node in holders:
                arguments, choices = self._value_sources(active, loop.members)
                holders[node] = Holder(active.frame, choices)
            else:
                arguments = self.arguments(active, loop.members)
            for argument in arguments:
                # That rivals exclude each other is their holder's business.
                if not (isinstance(loop, Rivals) and _is_circular(argument, active)):
                    gates += gates_of(self, loop, node, argument)
        atoms = [n for n in loop.members if n not in holders and loop.slot(n) is n]
        return Propagation(self.worlds, gates, atoms, holders, self.tick)

    def _decide_together(self, loop: Loop, asked: Node) -> None:
        held = {
            holder: self._values_read(holder) if self._values_read else frame
            for holder, frame in loop.frames.items()
            if holder in loop.members
        }
        atoms = [n for n, active in loop.members.items() if n not in held and not active.holder]
        if isinstance(loop, Group) and self._read is not None:
            atoms = [node for node in atoms if node in self._read or node is asked]
        wanted = [*map(loop.slot, atoms), *((h, v) for h, each in held.items() for v in each)]
        values: SlotSides
        if isinstance(loop, Rivals) and loop.joint and self._shares_nothing(asked):
            values = drawn_rivals(self.worlds, loop, wanted)
        elif isinstance(loop, Tree):
            whole = None if self._shares_nothing(asked) else self.propagation(loop)
            values = tree_values(self, loop, atoms, whole, self.tick)
        elif isinstance(loop, Group):
            values = group_values(loop, self.propagation(loop), wanted)
        else:
            values = loop_values(self.propagation(loop), loop.odds)
        self.values.update((node, values[loop.slot(node)]) for node in atoms)
        for holder, each in held.items():
            self.held[holder] = {value: values[holder, value] for value in each}
            self.values[holder] = self.worlds.always, self.worlds.never
        for node, active in loop.members.items():
            if active.holder:
                self.values[node] = self._value_among(self.held[active.holder], node)

    def _shares_nothing(self, member: Node) -> bool:
        """Whether its values can be drawn outright, as nothing else here asks its sources."""
        evaluation = self._evaluation_of(member)
        is_private = not evaluation.inputs() and evaluation.common_sources() <= {evaluation.loop}
        return is_private and self._read is not None

    def _run(self, needs: Iterator[Node]) -> None:
        """Evaluate depth first, which keeps related sources together in a diagram's order."""
        path = [needs]
        while path:
            node = next(path[-1], None)
            if node is None:
                path.pop()
            elif node not in self.values:
                path.append(self._evaluate(node))

    def _evaluate(self, node: Node) -> Iterator[Node]:
        """Yields each node that must have its value first."""
        known = self._known(node, self.value)
        if isinstance(known, dict):
            self.held[node], known = known, (self.worlds.always, self.worlds.never)
        if known is not None:
            self.values[node] = known
            return
        self.tick()
        evaluation = self._evaluation_of(node)
        if loop := evaluation.loop:
            if loop.inputs or not isinstance(loop, Tree):
                for active in loop.members.values():
                    yield from self._needs(active, loop.members)
            self._decide_together(loop, node)
        elif holder := evaluation.active.holder:
            yield holder
            self.values[node] = self._value_among(self.held.get(holder, {}), node)
        elif evaluation.active.frame is not YES_NO:
            yield from evaluation.inputs()
            self.held[node] = self._decide_values(node, evaluation)
            self.values[node] = self.worlds.always, self.worlds.never
        else:
            yield from self._needs(evaluation.active)
            self.values[node] = self._decide(node, self.evidence(evaluation.active))

    def _needs(self, active: ActiveRules, looping: Container[Node] = ()) -> Iterator[Node]:
        for ground in active.relevant:
            yield from (node for node in ground.inputs() if node not in looping)
            is_certain = ground.directed.compiled.strength.is_certain
            if not is_certain and ground.instance not in active.pooled:
                self.draw(ground.source)

    def _decide(self, node: Node, evidence: Sides) -> Sides:
        """Where the evidence conflicts, the value is drawn afresh in the belief's proportions."""
        worlds = self.worlds
        conflict = worlds.both(*evidence)
        if conflict == worlds.never:
            return evidence
        fresh = worlds.draw(f"redraw {node.label}", node.belief.c, node.belief.d)
        true, false = (
            worlds.without(side, worlds.without(conflict, again))
            for side, again in zip(evidence, fresh, strict=True)
        )
        return true, false

    def value_arguments(
        self, active: ActiveRules, looping: Container[Node] = ()
    ) -> tuple[list[Argument], list[tuple[int, Pooled]]]:
        """For a holder: the arguments about its values, and the pool in each set of worlds."""
        self._run(self._needs(active, looping))
        found, pooling, _ = self._firing(active, looping)
        return found, pooling.weighed_pools if pooling else []

    def value_evidence(self, active: ActiveRules) -> tuple[ValueSides, int]:
        """For a holder: where each value comes out true and false, and the worlds of conflict."""
        worlds = self.worlds
        arguments, choices = self._value_sources(active, ())
        reasons: ValueSides = dict.fromkeys(active.frame, (worlds.never, worlds.never))
        for argument in arguments:
            assert argument.ground is not None
            value = argument.ground.directed.value
            true, false = map(worlds.either, reasons[value], self.evidence_of(argument))
            reasons[value] = true, false
        return excluding(worlds, reasons, choices)

    def _value_sources(
        self, active: ActiveRules, looping: Container[Node]
    ) -> tuple[list[Argument], list[ValueSides]]:
        """The arguments about one value each, and what the sources for all the values say."""
        arguments, pools = self.value_arguments(active, looping)
        worlds, frame, name = self.worlds, active.frame, active.all_rules[0].head.atom
        reasons, stated = [], dict[DirectedRule, int]()
        for argument in arguments:
            if argument.ground and argument.ground.directed.compiled.is_stated_rate:
                stated[argument.ground.directed] = argument.reach[0]
            else:
                reasons.append(argument)
        facts = [
            (where, stated_choice((f for f, fires in stated.items() if fires in inside), frame))
            for where, inside in worlds.partition(stated.values(), worlds.any_of(stated.values()))
        ]
        rates = [(where, Choice.of(pool.ranges)) for where, pool in pools]
        sources = (f"facts {name}", facts), (f"rates {name}", rates)
        return reasons, [chosen(worlds, source, frame, cases) for source, cases in sources if cases]

    def _decide_values(self, node: Node, evaluation: Evaluation) -> ValueSides:
        """Where the evidence conflicts, all the values are drawn afresh together."""
        worlds, joint, name = self.worlds, node.belief, f"redraw {node.label}"
        assert isinstance(joint, JointBelief)
        wanted = self._values_read(node) if self._values_read else joint.values
        if joint.factorises and not (evaluation.inputs() or evaluation.common_sources()):
            return drawn(worlds, name, joint, wanted)
        values, conflict = self.value_evidence(evaluation.active)
        if conflict == worlds.never:
            return values
        sets = [side for value in wanted for side in values[value]]
        if joint.factorises:
            fresh = (
                side for sides in drawn(worlds, name, joint, wanted).values() for side in sides
            )
            sets = worlds.replaced(sets, fresh, conflict)
        else:
            sets = worlds.redrawn(name, sets, conflict)
        return dict(zip(wanted, zip(sets[0::2], sets[1::2], strict=True), strict=True))

    def _value_among(self, values: ValueSides, node: Node) -> Sides:
        """A value that nothing mentions is false where all such are, and is never true."""
        never = self.worlds.never
        return values.get(node.args[-1]) or (never, values.get(OTHER, (never, never))[1])


def _is_circular(argument: Argument, active: ActiveRules) -> bool:
    return argument.ground is not None and argument.ground.instance in active.circular
