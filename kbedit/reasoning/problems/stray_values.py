"""Values that a rule computes or passes on, but that their declaration does not allow."""

from collections.abc import Callable, Iterator
from heapq import nsmallest

from kbedit.language.syntax.declarations import Choices, Declaration, Domain, no_value_of
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Constant, Variable, signature
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.program.rulebook import Rulebook

_MOST_EXAMINED = 20  # for one attribute


def stray_values(
    rulebook: Rulebook, network: GroundNetwork, rules_of: Callable[[Node], list[GroundRule]]
) -> Iterator[Problem]:
    """A value that is written out is left to the language's checks."""
    for declared, domain in _with_variable_values(rulebook):
        relation = network.relations.get(declared.signature)
        # Even an instance that does not apply lengthens a closed list, and so moves its beliefs.
        is_list = isinstance(domain, Choices)
        strays = {
            node: value
            for node in (relation.nodes.values() if relation else ())
            if isinstance(value := node.args[-1], Constant) and not domain.allows(value)
            if is_list or node.belief.c or node.belief.conflict
        }
        for node in nsmallest(_MOST_EXAMINED, strays, key=lambda n: (-n.belief.c, n.label)):
            held = network.find(attribute_node(node.atom))
            for ground in rules_of(held) if held else ():
                is_variable = isinstance(ground.directed.original.value, Variable)
                if is_variable and ground.atom == node.atom:
                    wrong = no_value_of(declared.predicate, domain, strays[node])
                    cause = f"this rule can conclude `{node.atom}`, but {wrong}"
                    yield Problem(ground.directed.statement(), "error", cause, atom=node.atom)


def _with_variable_values(rulebook: Rulebook) -> Iterator[tuple[Declaration, Domain]]:
    declarations = (each for each in rulebook.others if isinstance(each, Declaration))
    for declared in declarations:
        if declared.domain and (reading := rulebook.attributes.readings.get(declared.signature)):
            rules = rulebook.strata.concluding.get(signature(reading.attribute_node), ())
            if any(isinstance(rule.value, Variable) for rule in rules):
                yield declared, declared.domain
