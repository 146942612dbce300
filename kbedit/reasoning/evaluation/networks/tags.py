"""Tests of tags among linked nodes. Each reads a finished belief, and nothing flows back by it."""

from collections import defaultdict
from collections.abc import Callable

from kbedit.language.syntax.diagnostics import Problem
from kbedit.reasoning.evaluation.cyclic import cycles
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks.sorting import LinkedNodes, Outcome, inputs_of
from kbedit.reasoning.grounding.ground_rules import GroundTag, Subnetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems.loops import guarded_loop, loop_through_a_sign
from kbedit.walks import reachable


def in_stages(
    evaluator: Evaluator, nodes: Subnetwork, evaluate: Callable[[LinkedNodes], None]
) -> Outcome:
    """Evaluate the nodes, and again each time that the beliefs found settle more tests.

    A test counts as false until all the tests beneath the atom that it reads are settled.
    """
    tests = {
        node: ground
        for node, rules in nodes.items()
        for ground in rules[:1]
        if isinstance(ground, GroundTag) and any(each in nodes for each in ground.inputs())
    }
    rules, problems = dict(nodes), list[Problem]()
    rules |= {node: [ground.disabled_at(node)] for node, ground in tests.items()}
    for part in cycles.parts_of(cycles.in_fixed_order(nodes)) if tests else ():
        if cycles.is_loop(part):
            problems += (guarded_loop(tests.pop(node), part) for node in part if node in tests)
    readers: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in nodes if tests else ():
        for other in inputs_of(nodes[node]):
            readers[other].append(node)
    due = dict(tests)
    while True:
        evaluate(linked := LinkedNodes(evaluator, rules))
        for node, ground in tests.items():
            beneath = reachable(ground.inputs(), lambda each: inputs_of(rules.get(each, [])))
            networks = {evaluator.network_of(each) for each in beneath if each in nodes} - {None}
            for sign in reachable([node], readers.__getitem__):
                is_sign = sign in linked.statements and sign.signature not in linked.goals
                if is_sign and evaluator.network_of(sign) in networks:
                    problems.append(loop_through_a_sign(ground, sign, nodes))
        if not due:
            linked.outcome.problems += dict.fromkeys(problems)
            return linked.outcome
        waiting = set(reachable(due, readers.__getitem__))
        for node in [node for node, ground in due.items() if waiting.isdisjoint(ground.inputs())]:
            if passed := due.pop(node).simplified():
                rules[node] = [passed]
