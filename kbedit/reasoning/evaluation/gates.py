"""From the arguments at the members of a loop or a group to the gates that join them."""

from collections.abc import Iterator

from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.classes import OTHER
from kbedit.reasoning.evaluation.arguments import Argument, Arguments
from kbedit.reasoning.evaluation.cyclic.loops import Loop
from kbedit.reasoning.evaluation.cyclic.propagation import Gate, Slot
from kbedit.reasoning.grounding.relations import Node


def gates_of(circuit: Arguments, loop: Loop, node: Node, argument: Argument) -> Iterator[Gate]:
    ground = argument.ground
    for head, each in _by_slot(loop, node, argument):
        for side, open_in in enumerate(circuit.evidence_of(each)):
            needed = ground.premises if ground else ()
            if ground and side == (not each.positive):
                needed += ground.alternatives
            needs = [_need(loop, form, other) for form, other in needed if other in loop.members]
            if open_in != circuit.worlds.never and all(needs):
                yield Gate(head, side, open_in, list(filter(None, needs)))


def _by_slot(loop: Loop, node: Node, argument: Argument) -> Iterator[tuple[Slot, Argument]]:
    ground = argument.ground
    if ground is None or ground.directed.attribute is None:
        yield loop.slot(node), argument
    elif ground.directed.members == [ground.directed]:
        yield (node, ground.directed.value), argument
    else:
        # Rates that rest on their own conclusion are not pooled, so each of a table stands alone.
        for rate in ground.directed.members:
            source = rate.compiled.source(ground.bindings, node.atom)
            yield (node, rate.value), argument._replace(source=source, positive=rate.positive)


def _need(loop: Loop, form: Form, node: Node) -> tuple[Form, Slot] | None:
    """A value that nothing mentions is false where all such are, and is never true."""
    slot = loop.slot(node)
    if isinstance(slot, tuple) and slot[1] is OTHER:
        return None if form is Form.TRUE else (Form.FALSE, slot)
    return form, slot
