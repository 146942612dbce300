"""Evaluating linked nodes: finding the networks among them, and weighing the rest as usual."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from kbedit.bayes.errors import ModelTooWide
from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.belief.ranges import TRUE, Belief
from kbedit.belief.values import JointBelief, is_sure, value_of
from kbedit.language.syntax.diagnostics import Problem
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.cyclic import cycles, groups
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks import clauses
from kbedit.reasoning.evaluation.networks.inlining import inlined
from kbedit.reasoning.evaluation.networks.network import Network, is_hidden
from kbedit.reasoning.evaluation.networks.tables import MOST_ROWS, TooManyRows, gives_a_probability
from kbedit.reasoning.evaluation.networks.worlds import JointNetwork
from kbedit.reasoning.evaluation.together import evaluate_together
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.problems import signs as problems
from kbedit.reasoning.program.base_rates import is_base_rate
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.kinds import Constraint
from kbedit.reasoning.program.links import states_its_conclusion
from kbedit.walks import components, reachable


@dataclass
class Outcome:
    problems: list[Problem] = field(default_factory=list)
    uncovered: dict[Node, DirectedRule] = field(default_factory=dict)  # rates with no reference


@dataclass
class _Round:
    """What one pass over the nodes finds."""

    # The variables and what rests on them, causes first, with the signs. Each has its live rules.
    rules: Subnetwork = field(default_factory=dict)
    doubtful: set[Node] = field(default_factory=set)  # those whose beliefs may yet change
    stated: dict[Node, Belief] = field(default_factory=dict)
    postponed: set[Node] = field(default_factory=set)


def evaluate_linked(evaluator: Evaluator, nodes: Iterable[Node]) -> Outcome:
    """Evaluate nodes that rules link. All else that they read has its belief."""
    return _Linked(evaluator, {node: evaluator.rules_of(node) for node in nodes}).evaluate()


class _Linked:
    """A loop, or a node with too many parents, cannot be part of a network.

    It waits for the networks above it, and is weighed in the next round with all that rests on it.
    """

    def __init__(self, evaluator: Evaluator, nodes: Subnetwork) -> None:
        self._evaluator = evaluator
        self._nodes = cycles.in_fixed_order(nodes)
        self._owners = groups.holders_in(nodes)
        self._goals = evaluator.rulebook.links.goals
        self._readers: defaultdict[Node, dict[Node, None]] = defaultdict(dict)
        for node, rules in self._nodes.items():
            for other in _inputs(
                g for g in rules if not isinstance(g.directed.compiled, Constraint)
            ):
                self._readers[other][node] = None
        self._statements = {
            node: found
            for node, rules in nodes.items()
            if (found := [ground for ground in rules if self._is_statement(ground)])
        }
        self._wide: dict[Node, str] = {}  # each with what is too large
        self._sealed: dict[Node, Node] = {}  # final, though it rests on variables; and since where
        self._outcome = Outcome()

    def _is_statement(self, ground: GroundRule) -> bool:
        if not states_its_conclusion(ground.directed):
            return False
        # A reading that is itself in doubt here is one more cause.
        read = reachable(ground.inputs(), lambda node: _inputs(self._nodes.get(node, [])))
        rules = (each.directed for node in read for each in self._nodes.get(node, ()))
        return not any(map(gives_a_probability, rules))

    def evaluate(self) -> Outcome:
        for node in self._statements:
            if any(
                gives_a_probability(g.directed) for g in self._statements[node]
            ) and self._has_signs(node):
                self._nodes[node] = [g for g in self._nodes[node] if not self._yields_to_prior(g)]
        waiting = dict(self._nodes)
        while waiting:
            found, sealed = len(self._outcome.problems), dict(self._sealed)
            try:
                waiting = self._evaluate_round(waiting)
            except _TooWide as refusal:
                self._wide |= dict.fromkeys(refusal.nodes, refusal.cause)
                self._sealed = sealed
                del self._outcome.problems[found:]
        return self._outcome

    def _yields_to_prior(self, ground: GroundRule) -> bool:
        """Say whether it is a row, which a two-sided fact replaces in an atom that has signs."""
        own = ground.directed.compiled
        is_reason = not (own.strength.is_certain or groups.is_clause(ground))
        return own.is_rate or (is_reason and any(node in self._nodes for node in ground.inputs()))

    def _has_signs(self, node: Node) -> bool:
        def onward(each: Node) -> Iterable[Node]:
            is_part = each is node or each in self._owners or is_hidden(each)
            return self._readers[each] if is_part else ()

        return any(
            each in self._statements or any(g.directed.compiled.is_rate for g in self._nodes[each])
            for each in reachable([node], onward)[1:]
            if each.signature not in self._goals
        )

    def _evaluate_round(self, nodes: Subnetwork) -> Subnetwork:
        """Return the nodes that have to wait."""
        self._evaluator.forget(nodes)
        self._nodes |= nodes  # a round that was given up may have cut rules
        found = _Round()
        for part in cycles.parts_of(nodes):
            if not cycles.is_loop(part):
                self._sort(found, *next(iter(part.items())))
            elif found.postponed.isdisjoint(_inputs(g for rules in part.values() for g in rules)):
                self._sort_cycle(found, part)
            else:
                found.postponed.update(part)
        self._solve(found)
        if found.postponed:
            self._sealed |= dict.fromkeys(found.doubtful, min(found.postponed, key=_label))
        return {node: self._nodes[node] for node in nodes if node in found.postponed}

    def _sort(self, found: _Round, node: Node, rules: list[GroundRule]) -> None:
        """Weigh the node now if it rests on nothing doubtful, or else note it for later."""
        if not found.postponed.isdisjoint(_inputs(rules)):
            found.postponed.add(node)
            return
        live = _live(rules, found.doubtful)
        if found.doubtful.isdisjoint(_inputs(live)):
            self._weigh({node: rules})
            self._note_sealed(node, live)
            if is_sure(node.belief):
                return
            if (
                any(gives_a_probability(ground.directed) for ground in live)
                and node not in self._sealed
            ):
                found.rules[node] = live
                found.doubtful.add(node)
            return
        if node in self._wide:
            found.postponed.add(node)
            return
        live = inlined(live, found.rules)
        stated = self._stated(node, live)
        is_sign = stated is not None and node.signature not in self._goals
        if stated is not None and is_sure(stated):
            self._settle(node, stated)
        else:
            found.doubtful.add(node)
        if stated is not None and is_sign and stated.status != "contradiction":
            rows = self._rows_of_sign(node, live)
            if not found.doubtful.isdisjoint(_inputs(rows)):
                found.stated[node], live = stated, rows
        found.rules[node] = live

    def _settle(self, node: Node, stated: Belief) -> None:
        node.belief = stated
        self._evaluator.keep_network(None, {node: self._nodes[node]})

    def _stated(self, node: Node, live: list[GroundRule]) -> Belief | None:
        """Return what its statements say, with any certain rule that is sure to apply."""
        instances = {ground.instance for ground in self._statements.get(node, ())}
        if not any(ground.instance in instances for ground in live):
            return None
        own = [
            ground
            for ground in live
            if ground.instance in instances
            or (ground.directed.compiled.strength.is_certain and not ground.inputs())
        ]
        head = Variant(node, " as stated")
        try:
            self._evaluator.evaluate(head, own, frame=self._evaluator.frame(self._nodes[node]))
        finally:
            self._evaluator.forget([head])
        return head.belief

    def _rows_of_sign(self, sign: Node, live: list[GroundRule]) -> list[GroundRule]:
        stating = {ground.instance for ground in self._statements[sign]}
        winners = {ground.directed.compiled.name for ground in live if ground.instance in stating}
        losers = {p.loser for p in self._evaluator.rulebook.priorities if p.winner in winners}
        return [
            ground
            for ground in live
            if ground.instance not in stating
            and ground.directed.compiled.name not in losers
            and not isinstance(ground.directed.compiled, Constraint)
        ]

    def _sort_cycle(self, found: _Round, part: Subnetwork) -> None:
        """What is stated for certain cuts a cycle, and so may a pair of rules both ways."""
        every_rule = [ground for rules in part.values() for ground in rules]
        is_variable = any(gives_a_probability(ground.directed) for ground in every_rule)
        if not is_variable and found.doubtful.isdisjoint(_inputs(every_rule)):
            self._weigh(part)
            for node, rules in part.items():
                self._note_sealed(node, rules)
            return
        is_tied = groups.is_group(part) and self._hears_of_signs(found, part)
        if is_tied and self._sort_tied(found, part):
            return
        known = self._settle_signs(found, part)
        unknown = found.doubtful.union(part).difference(known)
        rest = {
            node: [g if g.simplified(unknown) else replace(g, disabled=True) for g in rules]
            for node, rules in part.items()
            if node not in known
        }
        rest = self._without_echoes(rest)
        self._keep_enabled(rest)
        for inner in cycles.parts_of(rest):
            read = _inputs(ground for rules in inner.values() for ground in rules)
            if not cycles.is_loop(inner):
                self._sort(found, *next(iter(inner.items())))
            elif found.doubtful.isdisjoint(read) and found.postponed.isdisjoint(read):
                self._weigh(inner)
                self._sealed |= dict.fromkeys(inner, min(inner, key=_label))
            else:
                found.postponed.update(inner)
        for node in known:
            if node not in self._owners:
                self._sort_stated_in_cycle(found, node, rest)

    def _sort_tied(self, found: _Round, part: Subnetwork) -> bool:
        """Sort atoms that only clauses make a cycle of, and let those clauses be signs.

        Say whether that could be done. If not, all is as it was.
        """
        part = cycles.without_impossible(part, found.doubtful.union(part))
        priorities = self._evaluator.rulebook.priorities
        ranked = {name for each in priorities for name in (each.winner, each.loser)}
        tying = {
            ground: None
            for inner in filter(cycles.is_loop, cycles.parts_of(part))
            for rules in inner.values()
            for ground in rules
            if clauses.can_be_sign(ground, ranked)
        }
        apart = {n: [g.disabled_at(n) if g in tying else g for g in part[n]] for n in part}
        inner_parts = list(cycles.parts_of(apart))
        if any(map(cycles.is_loop, inner_parts)) or not self._wide.keys().isdisjoint(part):
            return False
        noted = len(self._outcome.problems)
        for inner in inner_parts:
            self._sort(found, *next(iter(inner.items())))
        if self._add_clauses(found, clauses.as_signs(tying, self._owners), apart):
            self._keep_enabled(apart)
            return True
        for node in part:
            for kept in found.rules, found.stated, self._sealed, self._outcome.uncovered:
                kept.pop(node, None)
        found.doubtful.difference_update(part)
        found.postponed.difference_update(part)
        del self._outcome.problems[noted:]
        self._evaluator.forget(part)
        return False

    def _keep_enabled(self, nodes: Subnetwork) -> None:
        self._nodes |= {n: [g for g in own if not g.disabled] or own for n, own in nodes.items()}

    def _hears_of_signs(self, found: _Round, part: Subnetwork) -> bool:
        """Say whether a sign is stated beneath these atoms, or a constraint may deny one."""
        beneath = (n for n in reachable(part, self._readers.__getitem__) if n not in part)
        if any(n in self._statements and n.signature not in self._goals for n in beneath):
            return True
        rules = [ground for own in part.values() for ground in own]
        compiled = (ground.directed.compiled for ground in rules)
        stating = (ground for node in part for ground in self._statements.get(node, ()))
        return (
            any(isinstance(own, Constraint) and own.strength.is_certain for own in compiled)
            and any(ground.directed.compiled.strength.is_certain for ground in stating)
            and not found.doubtful.isdisjoint(_inputs(g for g in rules if not groups.is_clause(g)))
            and not any(node.signature in self._goals for node in part)
        )

    def _add_clauses(self, found: _Round, signs: Subnetwork, members: Subnetwork) -> bool:
        """Add the clauses that can be broken, unless one does more than rule states out."""
        if not (found.postponed.isdisjoint(members) and self._sealed.keys().isdisjoint(members)):
            return False
        tied = {
            sign: {self._owners.get(node, node) for node in _inputs(rules) if node in members}
            for sign, rules in signs.items()
        }
        vague = Counter(
            node
            for nodes in tied.values()
            for node in nodes
            if (node in found.doubtful or not is_sure(node.belief))
            and not any(gives_a_probability(ground.directed) for ground in members[node])
        )
        # An atom with no probability takes a value from its clause, and could pass that on.
        read = _inputs(ground for rules in members.values() for ground in rules)
        if any(uses > 1 or node in read for node, uses in vague.items()):
            return False
        doubtful = found.doubtful.union(vague)
        signs = {
            sign: rules
            for sign, rules in signs.items()
            if _live(list(map(clauses.breaking, rules)), doubtful)
        }
        if any(found.doubtful.isdisjoint(tied[sign] - vague.keys()) for sign in signs):
            return False
        if not vague.keys() <= {node for sign in signs for node in tied[sign]}:
            return False
        for node in vague.keys() - found.doubtful:
            found.rules[node] = _live(members[node], found.doubtful)
        found.doubtful.update(vague)
        for sign, rules in signs.items():
            found.rules[sign], found.stated[sign] = _live(rules, doubtful), TRUE
        return True

    def _settle_signs(self, found: _Round, part: Subnetwork) -> list[Node]:
        """Give a belief to each sign that is stated for certain, and return those."""
        doubtful = found.doubtful.union(part)
        signs = [
            node
            for node in part.keys() & self._statements
            if not doubtful.isdisjoint(
                _inputs(self._rows_of_sign(node, _live(part[node], doubtful)))
            )
        ]
        known: dict[Node, Belief] = {}
        for _ in range(2):  # the second time shows where the first ones contradict each other
            unknown = found.doubtful.union(part).difference(known)
            for node in signs:
                stated = self._stated(node, _live(part[node], unknown))
                if stated is not None and is_sure(stated):
                    known[node] = stated
            for node in known.keys() - self._owners:
                self._settle(node, known[node])
            for value in part.keys() & self._owners:
                if self._owners[value] in known:
                    known[value] = value.belief = value_of(
                        known[self._owners[value]], value.args[-1]
                    )
        return sorted(known, key=_label)

    def _without_echoes(self, nodes: Subnetwork) -> Subnetwork:
        """Of a pair with rules both ways, one that has no news of its own cannot tell the other."""
        owner = self._owners.get
        read = {
            node: {owner(n, n) for n in _inputs(rules) if n in nodes}
            for node, rules in nodes.items()
            if node not in self._owners
        }
        based = {node for node in read if any(is_base_rate(g.directed) for g in nodes[node])}
        nodes = dict(nodes)
        for node in sorted(read, key=lambda each: (each in based, each.label)):
            partner = next(iter(read[node]), None)
            if (
                partner is None
                or partner is node
                or read[node] != {partner}
                or node not in read[partner]
            ):
                continue
            if not self._has_news(node, partner, nodes[node]):
                read[partner].remove(node)
                nodes[partner] = [
                    replace(g, disabled=True) if any(owner(n, n) is node for n in g.inputs()) else g
                    for g in nodes[partner]
                ]
        return nodes

    def _has_news(self, node: Node, partner: Node, rules: list[GroundRule]) -> bool:
        def is_from_partner(ground: GroundRule) -> bool:
            from_it = any(self._owners.get(n, n) is partner for n in ground.inputs())
            return from_it and not groups.is_clause(ground)

        def onward(each: Node) -> Iterator[Node]:
            return (reader for reader in self._readers[each] if reader is not partner)

        own = (g for g in rules if not (g.disabled or is_base_rate(g.directed)))
        beneath = (each for each in reachable([node], onward) if each.signature not in self._goals)
        return not all(map(is_from_partner, own)) or any(
            each in self._statements for each in beneath
        )

    def _sort_stated_in_cycle(self, found: _Round, sign: Node, rest: Subnetwork) -> None:
        """Let a sign flow back, unless it bears on one of its causes and would count twice."""
        if sign.signature in self._goals or sign.belief.status == "contradiction":
            return
        owner, unsettled = self._owners.get, found.doubtful | found.postponed
        live = self._rows_of_sign(sign, _live(self._nodes[sign], unsettled))
        causes = {owner(node, node) for node in _inputs(live)}

        def reads_it(node: Node) -> bool:
            return any(owner(other, other) is sign for other in _inputs(rest.get(node, [])))

        above = reachable(
            causes, lambda node: filter(rest.__contains__, _inputs(rest.get(node, [])))
        )
        if not any(map(reads_it, above)) and found.postponed.isdisjoint(causes):
            found.rules[sign], found.stated[sign] = live, sign.belief
            if found.doubtful.isdisjoint(causes):
                del found.rules[sign], found.stated[sign]
                self._note_sealed(sign, live)
        elif lost := [node for node in causes if node in unsettled and not reads_it(node)]:
            self._outcome.problems.append(problems.no_flow_back(live, min(lost, key=_label), None))

    def _note_sealed(self, node: Node, live: list[GroundRule]) -> None:
        """A sign that rests on a variable whose belief is final cannot move it, and must say so."""
        since = next((self._sealed[n] for n in _inputs(live) if n in self._sealed), None)
        if since is None and node in self._wide:
            since = node
        if since is None:
            return
        if node in self._statements and node.signature not in self._goals:
            rows = self._rows_of_sign(node, live)
            cause = problems.no_flow_back(live, since, self._wide.get(since))
            if since is node and len(rows) == 1:  # it would move nothing, however narrow
                cause = problems.lone_row(rows)
            self._outcome.problems.append(cause)
        if not is_sure(node.belief) and node not in self._statements and node not in self._wide:
            self._sealed[node] = since
        elif node in self._wide:
            self._sealed[node] = node

    def _weigh(self, nodes: Subnetwork) -> None:
        self._evaluator.forget(nodes)
        self._outcome.problems += evaluate_together(self._evaluator, nodes)
        for node in nodes:
            kept = self._evaluator.kept(node)
            if kept and not kept.loop and (rate := kept.active.lacks_a_reference()):
                self._outcome.uncovered[node] = rate

    def _solve(self, found: _Round) -> None:
        rules, doubtful = found.rules, found.doubtful

        def above(node: Node) -> list[Node]:
            return [other for other in _inputs(rules[node]) if other in doubtful]

        members = set(reachable(found.stated, above))
        # A rate that rests on another, or on a cause of signs, must keep its doubt.
        fed: set[Node] = set()
        ends = []
        for node, own in rules.items():
            is_rated = node in doubtful and any(g.directed.compiled.is_rate for g in own)
            is_fed = not fed.isdisjoint(above(node))
            if is_rated and is_fed:
                ends.append(node)
            if is_rated or is_fed or node in members:
                fed.add(node)
        members.update(reachable(ends, lambda node: filter(fed.__contains__, above(node))))

        for node in rules:
            if node not in fed and above(node):
                self._weigh({node: self._nodes[node]})
        neighbours: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in members:
            for other in filter(members.__contains__, above(node)):
                neighbours[node].append(other)
                neighbours[other].append(node)
        places = {node: place for place, node in enumerate(rules)}
        for part in components(filter(members.__contains__, rules), neighbours.__getitem__):
            self._solve_network(found, sorted(part, key=places.__getitem__))
        for node in rules:
            if node in fed and above(node) and (node not in members or node in self._owners):
                self._weigh({node: self._nodes[node]})

    def _solve_network(self, found: _Round, nodes: list[Node]) -> None:
        evaluator = self._evaluator
        nodes = [node for node in nodes if node not in self._owners]
        rules = {node: found.rules[node] for node in nodes}
        atoms = {node: self._nodes[node] for node in nodes if node in self._nodes}
        frames = {n: evaluator.frame(atoms[n]) if n in atoms else YES_NO for n in nodes}
        stated = {node: found.stated[node] for node in nodes if node in found.stated}
        try:
            network = JointNetwork(
                evaluator, rules, frames, found.doubtful.intersection(nodes), stated, self._owners
            )
            beliefs = network.beliefs()
        except TooManyRows as refusal:
            cause = f"its premises can be in more than {MOST_ROWS:,} states"
            raise _TooWide([refusal.node] if refusal.node in atoms else nodes, cause) from None
        except ModelTooWide as refusal:
            raise _TooWide(nodes, str(refusal).replace("the model", "their network")) from None
        for node, belief in beliefs.items():
            if node in stated and frames[node] is YES_NO and not self._has_signs(node):
                belief = _as_stated(stated[node], network, node)
            node.belief = belief
        evaluator.keep_network(network, atoms)
        for node in nodes:
            self._note_sealed_context(node, rules[node], network)
            if rate := network.uncovered(node):
                self._outcome.uncovered[node] = rate
        self._outcome.problems += (problems.lone_row(rules[sign]) for sign in network.idle_signs())
        if not network.scenarios:
            atom = next(iter(beliefs)).atom
            statements = [self._statements.get(sign, rules[sign])[0] for sign in stated]
            self._outcome.problems.append(problems.impossible(statements, atom))

    def _note_sealed_context(self, node: Node, rules: list[GroundRule], network: Network) -> None:
        since = next((self._sealed[n] for n in _inputs(rules) if n in self._sealed), None)
        if since and node in network.causes:
            self._outcome.problems.append(
                problems.no_flow_back(rules, since, self._wide.get(since))
            )


class _TooWide(Exception):
    def __init__(self, nodes: list[Node], cause: str) -> None:
        self.nodes, self.cause = nodes, cause


def _as_stated(stated: Belief, network: Network, sign: Node) -> Belief:
    """An uncertain fact keeps its range, unless the causes make its sign likelier on that side."""
    if (stated.c and stated.d) or isinstance(stated, JointBelief):
        return stated
    unstated = network.given([other for other in network.stated if other is not sign])
    parts = [each.share * network.evidence([(sign, None)], each)[0] for each in unstated]
    c, d = (sum(float(part[side]) for part in parts) for side in (0, 1))
    return stated._replace(
        c=stated.c and min(max(stated.c, c), ALMOST_CERTAIN),
        d=stated.d and min(max(stated.d, d), ALMOST_CERTAIN),
    )


def _live(rules: list[GroundRule], doubtful: set[Node]) -> list[GroundRule]:
    return [simple for ground in rules if (simple := ground.simplified(doubtful))]


def _inputs(rules: Iterable[GroundRule]) -> list[Node]:
    return [node for ground in rules for node in ground.inputs()]


def _label(node: Node) -> str:
    return node.label
