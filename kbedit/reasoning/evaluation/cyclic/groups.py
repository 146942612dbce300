"""Which atoms constraints and alternatives tie into groups, and what their other rules read."""

from collections import defaultdict
from collections.abc import Iterator

from kbedit.language.syntax.terms import Form
from kbedit.reasoning.evaluation.cyclic.loops import Tree
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.program.kinds import AdoptedRule, Constraint, Disjunction, ValueReading
from kbedit.walks import components, reachable

_VARIANTS_PER_NODE = 6
_FEW_VARIANTS = 200
_MOST_STEPS = 500_000
_LONG = 12  # members


def is_clause(ground: GroundRule) -> bool:
    return isinstance(ground.directed.compiled, Disjunction) and not ground.disabled


def siblings(ground: GroundRule) -> list[Node]:
    """The other atoms that a clause bears on."""
    if not is_clause(ground):
        return []
    read = ground.premises if isinstance(ground.directed.compiled, Constraint) else ()
    return [n for form, n in read + ground.alternatives if form in (Form.TRUE, Form.FALSE)]


def is_group(cycle: Subnetwork) -> bool:
    return any(n in cycle for rules in cycle.values() for ground in rules for n in siblings(ground))


def holders_in(nodes: Subnetwork) -> dict[Node, Node]:
    """For each value of an attribute, its holder."""
    return {
        node: rules[0].premises[0][1]
        for node, rules in nodes.items()
        if rules and isinstance(rules[0].directed.compiled, ValueReading)
    }


def are_rivals(group: Subnetwork) -> bool:
    """Whether all that ties them is that each one certainly excludes every other."""
    for node, rules in group.items():
        excluded_by = set()
        for ground in rules:
            if any(other in group for other in ground.inputs()):
                simple = ground.simplified(group)
                if simple is None:
                    continue
                read = list(simple.literals())
                is_sure = ground.directed.evidence == (0, 1) and not ground.cut
                is_plain = not isinstance(ground.directed.compiled, AdoptedRule)
                if not (is_sure and is_plain and len(read) == 1 and read[0][0] is Form.TRUE):
                    return False
                excluded_by.add(read[0][1])
        if excluded_by != group.keys() - {node} or rules[0].directed.attribute:
            return False
    return True


def long_tree(group: Subnetwork) -> dict[str, list[Node]]:
    """Each clause with the members that it ties, if they are many and form no cycle; else none."""
    if len(group) < _LONG or holders_in(group):
        return {}
    tied: defaultdict[str, dict[Node, None]] = defaultdict(dict)
    for node, rules in group.items():
        for ground in rules:
            if read := [other for other in ground.inputs() if other in group]:
                # Evidence against alternatives bears on them all at once, which no message says.
                is_two_sided = ground.alternatives and ground.directed.compiled.range.high < 1
                if is_two_sided or not set(read) <= set(siblings(ground)):
                    return {}
                tied[ground.source.name] |= dict.fromkeys([node, *read])
    is_tree = sum(map(len, tied.values())) < len(tied) + len(group)
    return {clause: list(members) for clause, members in tied.items() if is_tree}


def outside_evidence(tree: Tree) -> list[Node]:
    """Each member by itself, and once for each clause, what else that clause reads."""
    uncertain = set(tree.inputs)
    read = {
        (ground.source.name, node): None
        for active in tree.members.values()
        for ground in active.relevant
        for node in ground.inputs()
        if node in uncertain and ground.source.name in tree.clauses
    }
    return [*tree.alone.values(), *(node for _, node in read)]


def as_messages(tree: Tree) -> Subnetwork:
    """Each clause reads its siblings as they stand without it, which gives Dempster's rule."""
    rules = {member: hearing_messages(tree, member, member) for member in tree.members}
    for (member, gone), variant in tree.messages.items():
        heard = hearing_messages(tree, member, variant)
        rules[variant] = [ground for ground in heard if ground.source.name != gone]
    return rules


def hearing_messages(tree: Tree, member: Node, head: Node) -> list[GroundRule]:
    def rewired(ground: GroundRule) -> GroundRule:
        return ground.rewired(head, lambda n: tree.messages.get((n, ground.source.name), n))

    return list(map(rewired, tree.members[member].all_rules))


class _TooManyVariants(Exception):
    pass


def untangled(cycle: Subnetwork, winners: set[str]) -> Subnetwork:
    """Rewire a cycle so that each of its cycles is a group, or else a loop of rules.

    A member's own rules read the base without the clauses that tie it, and a clause reads what is
    outside its group without itself. That takes a variant of an atom for each set of clauses left
    out. Where the sets are too many, all the clauses are left out at once.

    The `winners` override other rules, so where they apply must be known first: they tie nothing.
    """
    clauses = {ground for rules in cycle.values() for ground in rules if is_clause(ground)}
    if not clauses:
        return cycle
    untangler = _Untangler(cycle, {g for g in clauses if g.directed.compiled.name not in winners})
    if not untangler.is_tangled():
        return cycle
    clause_of = {ground: ground.source.name for ground in clauses}
    try:
        return untangler.rewired(clause_of, frozenset())
    except _TooManyVariants:
        return untangler.rewired(clause_of, frozenset(clause_of.values()))


class _Untangler:
    def __init__(self, cycle: Subnetwork, tying: set[GroundRule]) -> None:
        self._cycle = cycle
        holder = self._holder = holders_in(cycle)
        tied_to = {g: [holder.get(n, n) for n in siblings(g) if n in cycle] for g in tying}

        def needs(node: Node) -> list[Node]:
            return [other for ground in cycle[node] for other in tied_to.get(ground, ())]

        self._group = {n: k for k, members in enumerate(components(cycle, needs)) for n in members}
        self._tying = {
            ground
            for ground, others in tied_to.items()
            if any(self._group[other] == self._group[ground.head] for other in others)
        }

    def is_tangled(self) -> bool:
        cycle = self._cycle
        return any(self._apart(g) for n in cycle.keys() - self._holder for g in cycle[n])

    def _ties(self, clause_of: dict[GroundRule, str]) -> dict[Node, set[str]]:
        ties: defaultdict[Node, set[str]] = defaultdict(set)
        for ground in self._tying:
            for member in ground.head, *(self._holder.get(n, n) for n in ground.inputs()):
                if self._group.get(member) == self._group[ground.head]:
                    ties[member].add(clause_of[ground])
        return ties

    def rewired(self, clause_of: dict[GroundRule, str], at_once: frozenset[str]) -> Subnetwork:
        """Wherever any clause is left out, so are those `at_once`."""
        cycle, ties = self._cycle, self._ties(clause_of)
        variants: dict[tuple[Node, frozenset[str]], Node] = {}
        due: list[tuple[Node, Node, frozenset[str]]] = [(n, n, frozenset()) for n in cycle]
        steps = 0

        def standing_without(node: Node, left_out: frozenset[str]) -> Node:
            nonlocal steps
            if node not in cycle or not left_out:
                return node

            def reads(other: Node) -> Iterator[Node]:
                for ground in cycle[other]:
                    if clause_of.get(ground) not in left_out:
                        yield from filter(cycle.__contains__, ground.inputs())

            missed = at_once
            if not at_once:
                beneath = [ground for other in reachable([node], reads) for ground in cycle[other]]
                missed = left_out.intersection(map(clause_of.get, beneath))
                steps += len(beneath)
                most = max(_VARIANTS_PER_NODE * len(cycle), _FEW_VARIANTS)
                if steps > _MOST_STEPS or len(variants) > most:
                    raise _TooManyVariants
            if missed and (node, missed) not in variants:
                without = "every clause" if at_once else sorted(missed)
                variants[node, missed] = Variant(node, f" without {without}")
                due.append((variants[node, missed], node, missed))
            return variants[node, missed] if missed else node

        def rewired(ground: GroundRule, head: Node, gone: frozenset[str]) -> GroundRule:
            if clause_of.get(ground) in gone:
                return ground.disabled_at(head)
            apart = self._apart(ground)
            if not (apart or gone):
                return ground
            own = [clause_of[ground]] if ground in clause_of else []
            more = gone.union(own, ties.get(ground.head, ())) if apart else gone
            return ground.rewired(head, lambda n: standing_without(n, more if n in apart else gone))

        return {head: [rewired(g, head, gone) for g in cycle[node]] for head, node, gone in due}

    def _apart(self, ground: GroundRule) -> list[Node]:
        """What it reads of the cycle, other than as its own group has it."""
        read = [node for node in ground.inputs() if node in self._cycle]
        if ground not in self._tying:
            return read
        holder, own = self._holder, self._group[ground.head]
        guards = [holder.get(node, node) for node in ground.guards()]
        return [n for n in read if self._group[h := holder.get(n, n)] != own or h in guards]
