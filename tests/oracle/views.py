"""The order of reasoning: which questions are decided together, and what each of them reads."""

from collections import defaultdict
from typing import NamedTuple

import networkx

from kbedit.language.syntax.terms import Form, Literal
from tests.oracle.attributes import Question
from tests.oracle.conditions import Total, literals_read, may_hold


class View(NamedTuple):
    """A question as it stands in the base without some instances of clauses."""

    question: Question
    without: frozenset = frozenset()


class Views:
    """A net gives each view its [(instance, {question that it reads: view of that})]."""

    def __init__(self, attributes, instances):
        self._question = attributes.question
        self.net = {
            View(question): [
                (i, {q: View(q) for q in self.questions(i.literals()) if q in instances})
                for i in each
            ]
            for question, each in instances.items()
        }

    def questions(self, literals):
        return {self._question(literal.atom) for literal in literals}

    def possible(self, net, can_hold):
        """Without the instances that no world lets speak. `can_hold` judges what is outside."""
        supported, kept = set(), set()

        def speaks(view, instance, read):
            def is_possible(literal):
                other = read.get(self._question(literal.atom))
                if other not in net:
                    return can_hold(other, literal)
                said = {(atom, form) for where, atom, form in supported if where == other}
                if literal.form is Form.UNKNOWN or literal in said:
                    return True
                return bool(said) and (literal.form is Form.KNOWN or other.question.is_attribute)

            def is_sure(literal):
                other = read.get(self._question(literal.atom))
                return other not in net and can_hold(other, literal, surely=True)

            excepted = any(
                all(isinstance(part, Literal) and is_sure(part) for part in exception)
                for exception in instance.exceptions
            )
            if excepted or not may_hold(instance.premises, is_possible):
                return
            claim, (atom, form) = instance.claim, instance.conclusion
            needs_met = may_hold(instance.others_fail, is_possible)
            opposes = claim.high < 1 and claim.rule.conclusions
            if needs_met or opposes:
                kept.add((view, instance))
            if needs_met and claim.low > 0:
                supported.add((view, atom, form))
            if opposes:
                supported.add((view, atom, Form.FALSE if form is Form.TRUE else Form.TRUE))

        size = -1
        while size != len(supported):
            size = len(supported)
            for view, rules in net.items():
                for instance, read in rules:
                    speaks(view, instance, read)
        return {view: [r for r in rules if (view, r[0]) in kept] for view, rules in net.items()}

    def untangled(self, net, priorities):
        """A member's own rules read the base without the clauses that tie it into its group.

        A clause reads its siblings as the group has them, and anything else without itself.
        """

        def siblings(instance, read):
            name = instance.claim.rule.name
            if not instance.claim.is_clause or priorities.succ.get(name):
                return set()
            return {read[q] for q in self.questions(instance.siblings()) if q in read} & net.keys()

        graph = networkx.DiGraph(
            (view, other) for view, rules in net.items() for r in rules for other in siblings(*r)
        )
        group = {v: g for g in networkx.strongly_connected_components(graph) for v in g}
        ties = defaultdict(set)
        for view, rules in net.items():
            for instance, read in rules:
                if siblings(instance, read) & group.get(view, set()):
                    for member in group[view] & {view, *read.values()}:
                        ties[member].add(instance.source)

        def standing(view, without):
            """Leaving out a clause that does not bear on it gives the question itself."""
            met, reached = set(), [view] if view in net else []
            for each in reached:
                for instance, read in net[each]:
                    if instance.source in without:
                        met.add(instance.source)
                    else:
                        reached += (set(read.values()) & net.keys()) - set(reached)
            return View(view.question, frozenset(met)) if met else view

        found, due = {}, list(net)
        while due:
            view = due.pop()
            if view in found or View(view.question) not in net:
                continue
            whole, found[view] = View(view.question), []
            for instance, read in net[whole]:
                if instance.source not in view.without:
                    tied = siblings(instance, read) & group.get(whole, set())
                    if tied:
                        tied = group[whole] - {read.get(q) for q in self.guards(instance)}
                    own = {instance.source} if instance.claim.is_clause else set()
                    apart = view.without | own | ties[whole]
                    rewired = {
                        question: standing(other, view.without if other in tied else apart)
                        for question, other in read.items()
                    }
                    found[view].append((instance, rewired))
                    due += rewired.values()
        return found

    def guards(self, instance):
        """The questions on which more evidence can mean less support."""
        excepted = [part for exception in instance.exceptions for part in exception]
        totals = [part for part in instance.premises if isinstance(part, Total)]
        unknowns = [p for p in literals_read(instance.premises) if p.form is Form.UNKNOWN]
        return self.questions(literals_read([*excepted, *totals, *unknowns]))

    def unguarded(self, net):
        """Without each instance whose exception or `unknown` rests on its own conclusion."""
        return {
            view: [
                (i, read)
                for i, read in rules
                if not any(read.get(q) in part for q in self.guards(i))
            ]
            for part in parts_of(net)
            for view, rules in part.items()
        }


def parts_of(net):
    """Each cycle or lone view, after those that it reads."""
    graph = networkx.DiGraph()
    graph.add_nodes_from(net)
    graph.add_edges_from(
        (view, other) for view in net for other in reads(net[view]) if other in net
    )
    parts = networkx.condensation(graph)
    order = networkx.dfs_postorder_nodes(parts)
    return [{view: net[view] for view in net if view in parts.nodes[n]["members"]} for n in order]


def reads(rules):
    return list(dict.fromkeys(other for _, read in rules for other in read.values()))


def is_cycle(net):
    return any(other in net for rules in net.values() for other in reads(rules))
