"""Indexed joins, a batch of rows at a time."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress, repeat
from typing import NamedTuple

from kbedit.conditions.arithmetic import Exact, as_constant, calculator
from kbedit.conditions.comparisons import tester
from kbedit.language.syntax.conditions import inputs_of
from kbedit.language.syntax.terms import (
    Assignment,
    Atom,
    Signature,
    Term,
    ValueTest,
    Variable,
    signature,
)
from kbedit.limits import MAX_INSTANCES
from kbedit.reasoning.grounding.relations import Node, Picker, Relation, Row, picker
from kbedit.reasoning.pacing import ITEMS_IN_A_STEP, Tick, no_tick, paced
from kbedit.reasoning.program.compiled_rules import CompiledRule


class TooManyInstances(Exception):
    def __init__(self, compiled: CompiledRule) -> None:
        self.compiled = compiled


# It is told of a rule in which some formula has come to no value.
OnFailure = Callable[[CompiledRule], None]
# From some rows to those that pass a test, or to each with a computed value at its end.
_Stage = Callable[[Iterable[Row]], Iterable[Row]]


class _Step(NamedTuple):
    relation: Relation
    positions: tuple[int, ...]  # the arguments that are already known
    key: Picker
    is_lookup: bool  # all of them are
    tests: list[_Stage]


class Join:
    """Finds the ways to match some atoms against the known nodes.

    A row is a flat tuple: the join's constants, the values of the `given` variables, and then,
    for each atom matched so far, its node and that node's arguments, and each value once it can
    be computed. If `seed` is the index of an atom, the caller supplies that atom's nodes, which
    is how only what is new gets joined.
    """

    def __init__(
        self,
        compiled: CompiledRule,
        relations: Mapping[Signature, Relation],
        atoms: Sequence[Atom],
        tests: Iterable[ValueTest] = (),
        *,
        seed: int | None = None,
        given: Sequence[Variable] = (),
        wanted: Iterable[Atom] = (),
        tick: Tick = no_tick,
        on_failure: OnFailure = lambda compiled: None,
    ) -> None:
        self._compiled = compiled
        self._tick = tick
        self._on_failure = partial(on_failure, compiled)
        mentioned = (arg for atom in (*atoms, *wanted) for arg in atom.args)
        self._constants = tuple({arg: 0 for arg in mentioned if not isinstance(arg, Variable)})
        self._slots: dict[Term, int] = {t: i for i, t in enumerate((*self._constants, *given))}
        self._width = len(self._slots)
        self._untested = {test: set(inputs_of(test)) for test in tests}
        self.node_slots = [0] * len(atoms)

        waiting = dict(enumerate(atoms))
        self._first_tests = [] if seed is None else self._place(seed, waiting.pop(seed), ())
        self._first_tests += self._ready_tests()
        self._steps = []
        while waiting:
            number = max(waiting, key=lambda n: self._selectivity(waiting[n]))
            atom = waiting.pop(number)
            known = tuple(i for i, arg in enumerate(atom.args) if arg in self._slots)
            key = self.picker([atom.args[i] for i in known])
            stages = self._place(number, atom, known) + self._ready_tests()
            relation = relations[signature(atom)]
            self._steps.append(_Step(relation, known, key, len(known) == len(atom.args), stages))

    def picker(self, terms: Iterable[Term]) -> Picker:
        """Reads the values of these terms from a finished row."""
        return picker([self._slots[term] for term in terms])

    def rows(self, given: Row = ()) -> list[Row]:
        return self._extend([self._constants + given])

    def rows_from(self, seeds: Collection[Node]) -> list[Row]:
        constants = self._constants
        rows = [constants + (node,) + node.args for node in paced(seeds, self._tick)]  # noqa: RUF005
        return self._extend(rows)

    def _extend(self, rows: list[Row]) -> list[Row]:
        for test in self._first_tests:
            if not (rows := list(test(paced(rows, self._tick)))):
                return rows
        for relation, positions, key, is_lookup, tests in self._steps:
            if not rows:
                break
            extended: Iterable[Row]
            size = len(rows)
            if is_lookup:
                found = zip(rows, map(relation.nodes.get, map(key, rows)), strict=True)
                extended = ((*row, node, *node.args) for row, node in found if node)
            else:
                index = relation.index(positions)
                buckets = list(map(index.get, map(key, paced(rows, self._tick)), repeat(())))
                if (size := sum(map(len, buckets))) > MAX_INSTANCES:
                    raise TooManyInstances(self._compiled)
                pairs = compress(zip(rows, buckets, strict=True), buckets)
                extended = (row + (n,) + n.args for row, bucket in pairs for n in bucket)  # noqa: RUF005
            if size > ITEMS_IN_A_STEP:
                extended = paced(extended, self._tick)
            for test in tests:
                extended = test(extended)
            rows = list(extended)
        return rows

    def _selectivity(self, atom: Atom) -> tuple[bool, int, int]:
        known = [arg for arg in atom.args if arg in self._slots]
        joined = sum(isinstance(arg, Variable) for arg in known)
        return len(known) == len(atom.args), joined, len(known)

    def _place(self, number: int, atom: Atom, indexed: Collection[int]) -> list[_Stage]:
        """Give the atom its slots. Returns tests for the arguments that no index has matched."""
        self.node_slots[number] = self._width
        tests = []
        for position, arg in enumerate(atom.args):
            slot = self._width + 1 + position
            if self._slots.setdefault(arg, slot) != slot and position not in indexed:
                tests.append(_equality(self._slots[arg], slot))
        self._width += 1 + len(atom.args)
        return tests

    def _ready_tests(self) -> list[_Stage]:
        stages: list[_Stage] = []
        while ready := [t for t, inputs in self._untested.items() if self._slots.keys() >= inputs]:
            slots = {term: slot for term, slot in self._slots.items() if isinstance(term, Variable)}
            for test in ready:
                del self._untested[test]
                stages += self._stages(test, slots)
        return stages

    def _stages(self, test: ValueTest, slots: Mapping[Variable, int]) -> list[_Stage]:
        if not isinstance(test, Assignment):
            return [partial(filter, tester(test, slots, self._on_failure))]
        stages: list[_Stage] = [partial(self._computed, calculator(test.expression, slots))]
        # The atom that seeds a join may have given the variable a value already.
        if (slot := self._slots.setdefault(test.variable, self._width)) != self._width:
            stages.append(_equality(slot, self._width))
        self._width += 1
        return stages

    def _computed(
        self, calculate: Callable[[Row], Exact | None], rows: Iterable[Row]
    ) -> Iterable[Row]:
        for row in rows:
            if (value := as_constant(calculate(row))) is None:
                self._on_failure()
            else:
                yield (*row, value)


def _equality(first: int, second: int) -> _Stage:
    return lambda rows: (row for row in rows if row[first] == row[second])
