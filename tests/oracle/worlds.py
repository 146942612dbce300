"""Beliefs by listing worlds: fix what every source says, and see what each atom hears.

Atoms are settled in dependency order. Worlds that differ only in what nothing will read again
are merged, which is the one economy here.
"""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import networkx

from kbedit.language.syntax.terms import Atom, Form
from tests.oracle.claims import claims_of
from tests.oracle.classes import OpenQuestionError, Precedence, range_for_atom
from tests.oracle.grounding import OPPOSITE, instances_by_atom

TRUE, FALSE, UNKNOWN = Form.TRUE, Form.FALSE, Form.UNKNOWN
BOTH = "both"


class Verdict(NamedTuple):
    low: float = 0.0
    high: float = 1.0
    conflict: float = 0.0
    contradiction: bool = False


class View(NamedTuple):
    """An atom as it stands in the base without some instances of clauses."""

    atom: Atom
    without: frozenset = frozenset()


class Worlds:
    """`verdicts` has each atom that anything bears on; `seen` names what happened on the way."""

    def __init__(self, statements):
        claims = claims_of(statements)
        self._instances = instances_by_atom(claims)
        self._precedence = Precedence(statements, claims)
        self.verdicts = {}
        self.seen = set()
        self._reads = {}  # view -> [(instance, {atom it reads: view of that atom})]
        self._uncertain, self._redrawn = set(), set()
        self._graph = self._dependencies()
        groups = networkx.condensation(self._graph)
        order = [groups.nodes[n]["members"] for n in networkx.dfs_postorder_nodes(groups)]
        self._readers = Counter(key for view in self._graph for key in self._inputs(view))
        self._worlds = {frozenset(): 1.0}
        for group in order:
            self._settle(group)

    def _dependencies(self):
        graph = networkx.DiGraph()
        waiting = [View(atom) for atom in self._instances]
        while waiting:
            view = waiting.pop()
            if view in self._reads:
                continue
            graph.add_node(view)
            self._reads[view] = []
            for instance in self._instances.get(view.atom, ()):
                if instance.source not in view.without:
                    own = {instance.source} if instance.claim.is_clause else set()
                    read = {a: self._view(a, view.without | own) for a in instance.atoms_read()}
                    self._reads[view].append((instance, read))
                    graph.add_edges_from((view, other) for other in read.values())
                    waiting += read.values()
        return graph

    def _view(self, atom, without):
        """Leaving out an instance that does not bear on the atom gives the atom itself."""
        met, reached, waiting = set(), {atom}, [atom] if without else []
        while waiting:
            for instance in self._instances.get(waiting.pop(), ()):
                if instance.source in without:
                    met.add(instance.source)
                else:
                    waiting += set(instance.atoms_read()) - reached
                    reached.update(instance.atoms_read())
        return View(atom, frozenset(met))

    def _inputs(self, view):
        sources = {instance.source for instance, _ in self._reads[view]}
        return {*self._graph[view], *sources, ("cover", view.atom)}

    def _settle(self, group):
        looping = any(other in group for view in group for other in self._graph[view])
        contests = {view: self._contests(view, group) for view in group}
        if looping:
            self._check_loop(group)
        worlds = [(dict(world), chance) for world, chance in self._worlds.items()]
        for view in group:
            worlds = self._fix_sources(worlds, view, contests[view], looping)
        for world, _ in worlds:
            world.update(dict.fromkeys(group, UNKNOWN))
            while True:
                heard = {view: self._hear(view, world, contests[view], looping) for view in group}
                settled = not looping or heard.items() <= world.items()
                world.update(heard)
                if settled:
                    break
        for view in group:
            worlds = self._normalise(worlds, view)
            self._readers.subtract(self._inputs(view))
        self._worlds = defaultdict(float)
        for world, chance in worlds:
            kept = frozenset(item for item in world.items() if self._readers[item[0]])
            self._worlds[kept] += chance

    def _contests(self, view, group):
        rules = [(i.claim, read) for i, read in self._reads[view] if _is_rule(i.claim)]
        looping = {claim for claim, read in rules if group & set(read.values())}
        return self._precedence.contests({claim for claim, _ in rules}, looping)

    def _check_loop(self, group):
        self.seen.add("loop")
        for view in group:
            for instance, _ in self._reads[view]:
                claim = instance.claim
                if (claim.high < 1) if instance.conclusion.form is TRUE else (claim.low > 0):
                    raise OpenQuestionError("evidence against inside a loop")

    def _fix_sources(self, worlds, view, contests, looping):
        """A source is a point in [0, 1]: below `low` it says for, and above `high` against."""
        claims = [instance.claim for instance in self._instances.get(view.atom, ())]
        rates = [range_for_atom(claim) for claim in claims if self._is_covered(claim, looping)]
        split = []
        for world, chance in worlds:
            if looping:
                heard = [instance for instance, _ in self._reads[view]]
            else:
                heard = [instance for instance, _ in self._heard(view, world, contests)]
            branches = [(world, chance)]
            for instance in heard:
                source, cuts = instance.source, {instance.claim.low, instance.claim.high}
                if self._is_covered(instance.claim, looping):
                    source, cuts = ("cover", view.atom), {end for rate in rates for end in rate}
                if source not in branches[0][0]:
                    branches = [
                        (branch | {source: (start + end) / 2}, weight * (end - start))
                        for branch, weight in branches
                        for start, end in pairwise(sorted({0, 1, *cuts}))
                    ]
            split += branches
        return split

    def _is_covered(self, claim, looping):
        counted_rule = claim.kind == "counted" and _is_rule(claim)
        return counted_rule and self._precedence.by_classes and not looping

    def _heard(self, view, world, contests):
        applying = [
            (instance, read)
            for instance, read in self._reads[view]
            if self._applies(instance, read, world)
        ]
        standing = {instance.claim for instance, _ in applying}
        for contest in contests:
            lost = {pair[1]: why for pair, why in contest.items() if standing.issuperset(pair)}
            self.seen.update(f"silenced: {why}" for why in lost.values())
            standing -= lost.keys()
        return [(instance, read) for instance, read in applying if instance.claim in standing]

    def _applies(self, instance, read, world):
        if not _hold(instance.premises, read, world):
            return False
        self.seen.update(f"premise: {form.name.lower()}" for _, form in instance.premises)
        excepted = any(_hold(exception, read, world) for exception in instance.exceptions)
        if excepted:
            self.seen.add("exception" if len(instance.exceptions) == 1 else "several exceptions")
        return not excepted

    def _hear(self, view, world, contests, looping):
        said, rates = set(), []
        for instance, read in self._heard(view, world, contests):
            claim, form = instance.claim, instance.conclusion.form
            if self._is_covered(claim, looping):
                rates.append(range_for_atom(claim))
            elif world[instance.source] < claim.low and _hold(instance.others_fail, read, world):
                said.add(form)
                if claim.is_clause:
                    self.seen.add("alternative" if claim.rule.conclusions else "constraint")
            elif world[instance.source] > claim.high and claim.rule.conclusions:
                said.add(OPPOSITE[form])
        if len(rates) > 1:
            self.seen.add("cover")
        if rates and all(world["cover", view.atom] < low for low, _ in rates):
            said.add(TRUE)
        if rates and all(world["cover", view.atom] > high for _, high in rates):
            said.add(FALSE)
        return BOTH if len(said) == 2 else said.pop() if said else UNKNOWN

    def _normalise(self, worlds, view):
        """Where the atom hears both, draw it afresh in the proportions of the other worlds."""
        totals = defaultdict(float)
        for world, chance in worlds:
            totals[world[view]] += chance
        conflict = totals.pop(BOTH, 0.0)
        shares = {value: total / sum(totals.values()) for value, total in totals.items()}
        if not view.without:
            low, high = shares.get(TRUE, 0.0), 1 - shares.get(FALSE, 0.0)
            self.verdicts[view.atom] = Verdict(low, high, conflict, not shares)
        self._note(view, shares, conflict)
        shares = shares or {UNKNOWN: 1.0}
        return [(world, chance) for world, chance in worlds if world[view] != BOTH] + [
            (world | {view: value}, chance * share)
            for world, chance in worlds
            if world[view] == BOTH
            for value, share in shares.items()
        ]

    def _note(self, view, shares, conflict):
        if conflict:
            self.seen.add("conflict" if shares else "contradiction")
        if len(shares) > 1:
            self._uncertain.add(view)
            if conflict:
                self._redrawn.add(view)
        routes = Counter(
            upstream
            for _, read in self._reads[view]
            for other in read.values()
            for upstream in {other} | networkx.descendants(self._graph, other)
        )
        twice = {other for other, count in routes.items() if count > 1}
        if twice & self._uncertain:
            self.seen.add("shared conflict" if twice & self._redrawn else "shared")
        redrawn = Counter(other.atom for other in routes if other in self._redrawn)
        if any(count > 1 for count in redrawn.values()):
            raise OpenQuestionError("whether an atom is drawn alike with and without a clause")


def _is_rule(claim):
    return not claim.is_fact and not claim.is_clause


def _hold(literals, read, world):
    return all(
        world[read[atom]] is not UNKNOWN if form is Form.KNOWN else world[read[atom]] is form
        for atom, form in literals
    )
