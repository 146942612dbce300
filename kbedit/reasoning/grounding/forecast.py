"""Seeing early that a recursive rule will have too many instances, without making them.

In `edge(?x, ?y) & path(?y, ?z) -> path(?x, ?z)`, ?z is only carried from `path` to `path`. One
instance that carries some ?z from y to x will in the end carry every ?z that reaches y.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from kbedit.language.syntax.terms import Term, Variable, signature
from kbedit.reasoning.grounding.relations import Args, Node, picker
from kbedit.reasoning.pacing import Tick, paced
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.walks import components


def will_exceed(rule: DirectedRule, heads: Iterable[Node], most: int, tick: Tick) -> bool:
    """True only if it is sure to. `heads` are the nodes so far of the predicate it concludes."""
    if (carried := _carried(rule)) is None:
        return False
    premise, position = carried
    place_of = picker([n for n in range(len(rule.head.args)) if n != position])
    values: defaultdict[Args, list[Term]] = defaultdict(list)
    steps: defaultdict[Args, set[tuple[Args, object]]] = defaultdict(set)  # by where they lead
    for node in paced(heads, tick):
        place = place_of(node.args)
        values[place].append(node.args[position])
        for instance in node.supports:
            if instance[0] is rule:
                nodes = instance[1:]
                others = nodes[:premise] + nodes[premise + 1 :]
                steps[place].add((place_of(nodes[premise].args), others))

    def sources(place: Args) -> list[Args]:
        return [source for source, _ in steps.get(place, ())]

    onward = Counter(source for place in steps for source in sources(place))
    reaching: dict[Args, set[Term]] = {}  # kept only while a step from there is left
    count = 0
    for places in components(list(onward), sources):
        tick()
        found = {value for place in places for value in values[place]}
        feeding = [source for place in places for source in sources(place)]
        found.update(*(reaching[source] for source in set(feeding) if source in reaching))
        count += len(found) * sum(onward[place] for place in places)
        if count > most:
            return True
        reaching.update(dict.fromkeys(places, found))
        onward.subtract(feeding)
        for source in feeding:
            if not onward[source]:
                reaching.pop(source, None)
    return False


def _carried(rule: DirectedRule) -> tuple[int, int] | None:
    """A premise and a position, whose variable the head has there too and nothing else uses."""
    uses = Counter(arg for atom in (rule.head, *rule.joined) for arg in atom.args)
    uses.update(variable for test in rule.tests for variable in test.variables())
    for premise, atom in enumerate(rule.joined):
        if signature(atom) == signature(rule.head):
            for position, arg in enumerate(atom.args):
                if isinstance(arg, Variable) and arg == rule.head.args[position] and uses[arg] == 2:
                    return premise, position
    return None
