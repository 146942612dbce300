"""Which predicates the laws of networks decide, where listing worlds gives only a prior.

`tests/reasoning/laws/` checks those against Bayes' rule, and the chainers against each other.
"""

import networkx

from kbedit.language.syntax.conditions import atoms_in, tests_in
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score


def networked_predicates(statements, claims):
    graph, ties = networkx.DiGraph(), []
    variables, rated, stated, priors, concluded = (set() for _ in range(5))
    for score in (each for each in statements if isinstance(each, Score)):
        graph.add_edges_from(
            (a.predicate, score.head.predicate) for a in atoms_in(score.conditions())
        )
    for claim in (each for each in claims if each.by_classes):
        rule = claim.rule
        heads = [each.atom.predicate for each in rule.conclusions]
        read = [atom.predicate for atom in atoms_in(rule.conditions())]
        graph.add_nodes_from(heads + read)
        graph.add_edges_from((premise, head) for premise in read for head in heads)
        if len(heads) > 1:
            graph.add_edges_from((a, b) for a in heads for b in heads)
        if not heads:
            ties += ((a, b) for a in read for b in read)
        compares = tests_in(rule.conditions())
        if claim.is_fact or (compares and claim.kind == "certain"):
            stated.update(heads)
        if claim.is_two_sided and not claim.is_clause:
            variables.update(heads)
            (rated if claim.is_rate else priors).update(heads)
        if claim.is_plain_rule and claim.kind != "certain":
            concluded.update(heads)
    goals = {s.predicate for s in statements if isinstance(s, Declaration) and s.purpose == "goal"}
    causes = {head: set(graph.predecessors(head)) for head in graph}
    graph.add_edges_from(ties)
    moved = set()
    for head in graph:
        above = causes[head].union(*(networkx.ancestors(graph, each) for each in causes[head]))
        if head in stated - goals and above & variables:
            moved |= {head, *(above & variables)}
        elif head in rated and above & rated:
            moved |= {head, *(above & rated)}
        elif head in priors & concluded and networkx.descendants(graph, head) & (rated | stated):
            moved.add(head)
    return moved.union(*(networkx.descendants(graph, each) for each in moved))
