"""From some nodes to the rule instances that read them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any

from kbedit.language.syntax.conditions import binders, literals, tests_in
from kbedit.language.syntax.terms import (
    Atom,
    Signature,
    ValueTest,
    Variable,
    signature,
)
from kbedit.reasoning.grounding.joins import Join, OnFailure
from kbedit.reasoning.grounding.relations import Args, Instance, Node, Picker, Relation, Row, picker
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule

_NODES = attrgetter("nodes")


class Trigger:
    """One place where a rule reads a predicate, and the join that starts from there."""

    def __init__(
        self,
        directed: DirectedRule,
        relations: Mapping[Signature, Relation],
        atoms: list[Atom],
        tests: list[ValueTest],
        seed: int | None,
        tick: Tick,
        on_failure: OnFailure,
    ) -> None:
        self._tick, self._on_failure = tick, on_failure
        self.directed = directed
        self.head_signature = signature(directed.head)
        self._relations = relations
        self._atoms = atoms
        self._tests = tests
        self._seed = seed
        # An exception, an `unknown` or an alternative is only looked up, and makes none.
        self.makes_instances = seed is None or seed < len(directed.joined)

    @property
    def pattern(self) -> Atom:
        assert self._seed is not None
        return self._atoms[self._seed]

    @cached_property
    def _plan(self) -> tuple[Join, Picker, Picker]:
        directed = self.directed
        join = Join(
            directed.compiled,
            self._relations,
            self._atoms,
            self._tests,
            seed=self._seed,
            wanted=[directed.head],
            tick=self._tick,
            on_failure=self._on_failure,
        )
        nodes = picker(join.node_slots[: len(directed.joined)])
        return join, join.picker(directed.head.args), nodes

    @cached_property
    def _read(self) -> list[Relation]:
        return [self._relations[signature(atom)] for atom in self._atoms]

    def heads(self, seeds: Collection[Node]) -> Iterator[Args]:
        join, head, _ = self._plan
        return map(head, join.rows_from(seeds))

    def instances(
        self, seeds: Collection[Node] = (), batch: Collection[Node] = ()
    ) -> Iterable[tuple[Args, Instance]]:
        """Each instance with a seed here and none of the seeds' batch in an earlier place.

        That way a self-join finds each instance once.
        """
        if not all(map(_NODES, self._read)):
            return ()  # planning a join costs more than running it
        join, head, nodes = self._plan
        rows: list[Row]
        if self._seed is None:
            rows = join.rows()
        else:
            own = self._read[self._seed]
            earlier = [n for n in range(self._seed) if self._read[n] is own]
            if earlier and len(batch) == len(own.nodes):
                return ()
            if not (rows := join.rows_from(seeds)):
                return ()
            for number in earlier:
                slot = join.node_slots[number]
                rows = [row for row in rows if row[slot] not in batch]
        prefix: Any = (self.directed,)
        return zip(map(head, rows), map(prefix.__add__, map(nodes, rows)), strict=True)


_Shelf = dict[Trigger, None]


class Triggers:
    """Every trigger, filed by predicate and constants so that ground rules are found at once."""

    def __init__(
        self, relations: Mapping[Signature, Relation], tick: Tick, on_failure: OnFailure
    ) -> None:
        self._hooks = tick, on_failure
        self._relations = relations
        self._of: dict[DirectedRule, list[Trigger]] = {}
        self._filed: defaultdict[Signature, dict[tuple[int, ...], dict[Row, _Shelf]]]
        self._filed = defaultdict(dict)

    def whole(self, directed: DirectedRule) -> Trigger:
        """The join for all of a rule's instances."""
        return Trigger(
            directed, self._relations, directed.joined, directed.tests, None, *self._hooks
        )

    def add(self, directed: DirectedRule) -> None:
        joined, tests = directed.joined, directed.tests
        joins = [(joined, tests, seed) for seed in range(len(joined))]
        for literal in (*directed.unknowns, *directed.alternatives):
            joins.append(([*joined, literal.atom], tests, len(joined)))
        for exception in directed.exceptions:
            for literal in literals(exception):
                others = [other.atom for other in binders(exception) if other != literal]
                atoms = [*joined, literal.atom, *others]
                joins.append((atoms, tests + tests_in(exception), len(joined)))
        self._of[directed] = [
            Trigger(directed, self._relations, *join, *self._hooks) for join in joins
        ]
        for trigger in self._of[directed]:
            self._shelf(trigger)[trigger] = None

    def remove(self, directed: DirectedRule) -> None:
        for trigger in self._of.pop(directed):
            del self._shelf(trigger)[trigger]

    def fired_by(self, seeds: Collection[Node]) -> Iterator[tuple[Trigger, Collection[Node]]]:
        """For nodes of one predicate: each trigger that they fit, with those that fit it."""
        for positions, shelves in self._filed[next(iter(seeds)).signature].items():
            groups: dict[Row, Collection[Node]] = {(): seeds}
            if positions:
                key_of = picker(positions)
                fitting: defaultdict[Row, list[Node]] = defaultdict(list)
                for node in seeds:
                    fitting[key_of(node.args)].append(node)
                groups = dict(fitting)
            for key, group in groups.items():
                for trigger in shelves.get(key, ()):
                    yield trigger, group

    def _shelf(self, trigger: Trigger) -> _Shelf:
        args = trigger.pattern.args
        positions = tuple(i for i, arg in enumerate(args) if not isinstance(arg, Variable))
        shelves = self._filed[signature(trigger.pattern)].setdefault(positions, {})
        return shelves.setdefault(picker(positions)(args), {})
