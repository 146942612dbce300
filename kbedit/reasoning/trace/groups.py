"""What the trace of a group's member says of the group."""

from kbedit.language.syntax.statements import Rule
from kbedit.reasoning.evaluation.cyclic.groups import hearing_messages, is_clause
from kbedit.reasoning.evaluation.cyclic.loops import Group, Rivals, Tree
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.trace import records


def reading_alone(group: Group, member: Node, head: Node) -> list[GroundRule]:
    """A member's rules, with its clauses reading each other member as it stands by itself."""
    if isinstance(group, Tree):
        return hearing_messages(group, member, head)
    rules = group.members[member].all_rules
    return [ground.rewired(head, lambda node: group.alone.get(node, node)) for ground in rules]


def group_record(group: Group) -> records.GroupTrace:
    members = [
        records.Member(node.atom, group.alone[node].belief, node.belief)
        for node in group.members
        if node not in group.frames
    ]
    clauses = {
        ground.statement: None
        for active in group.members.values()
        for ground in active.live
        if is_clause(ground) and ground.instance in active.circular
    }
    is_closed = isinstance(group, Rivals) and group.joint is not None
    return records.GroupTrace(
        tuple(members), tuple(c for c in clauses if isinstance(c, Rule)), is_closed
    )
