"""Beliefs by listing worlds: fix what every source says, and see what follows."""

from collections import Counter, defaultdict
from functools import partial
from itertools import permutations
from math import fsum, inf
from typing import NamedTuple

from kbedit.language.syntax.terms import Form, Literal
from tests.oracle import loops
from tests.oracle.attributes import OTHER, Attributes
from tests.oracle.chance import merged, outcomes
from tests.oracle.checks import summary
from tests.oracle.claims import claims_of
from tests.oracle.conditions import Total, holds, literals_read, may_hold
from tests.oracle.denials import denied_facts
from tests.oracle.evidence import conflicts, implied, spread
from tests.oracle.grounding import Grounding
from tests.oracle.implicit import with_implicit_claims
from tests.oracle.networks import networked_predicates
from tests.oracle.own_evidence import is_own
from tests.oracle.sources import Sources
from tests.oracle.views import View, Views, is_cycle, parts_of, reads

OWN = frozenset(["its own facts and rules alone"])
_ASKED_AT_ONCE = 5  # sources, between one merging of worlds and the next


class TooManyWorlds(Exception):
    pass


class Verdict(NamedTuple):
    low: float = 0.0
    high: float = 1.0
    conflict: float = 0.0
    contradiction: bool = False


def _clauses(net):
    return [i.source for rules in net.values() for i, _ in rules if i.claim.is_clause]


class Worlds:
    """`verdicts` has each atom that anything bears on; `seen` names what happened on the way.

    A world holds, under each view, the (atom, True or False) that are so.
    """

    def __init__(self, statements, most=inf):
        self._most = most
        self._attributes = Attributes(statements)
        denied = denied_facts(statements, claims_of(statements), self._attributes)
        statements = [*statements, *denied]
        claims = with_implicit_claims(statements)
        self._grounding = Grounding(statements, claims, self._attributes)
        self._views = Views(self._attributes, self._grounding.instances)
        self.seen = {"denial"} if denied else set()
        self.networked = networked_predicates(statements, claims)
        self._said = Sources(statements, claims, self._attributes, self._grounding, self.seen)
        self._priorities = self._said.priorities
        self._verdicts = {}  # view -> atom -> verdict
        self._rules = {}  # view -> those that decided it
        self._beneath = {}  # view -> the views that it rests on, itself included
        self._worlds = merged([({}, 1.0)], bool)
        self._readers = Counter(v for rules in self._views.net.values() for v in reads(rules))
        self._sources = Counter()  # how many views have yet to ask each
        self._later = Counter(_clauses(self._views.net))  # the same, beyond the cycle in hand
        for part in parts_of(self._views.net):
            self._decide_all(part)
            self._readers.subtract(view for rules in part.values() for view in reads(rules))
            self._sources.clear()
            self._worlds = merged(self._worlds, lambda k: self._readers[k] + self._later[k] > 0)
        self.verdicts = {
            atom: verdict
            for view in self._views.net
            for atom, verdict in self._verdicts[view].items()
            if OTHER not in atom.args
        }

    def differences(self, beliefs):
        """{atom: (found, expected)} where they disagree. An estimate may be off by its error."""
        found = {}
        for atom in beliefs.keys() | self.verdicts.keys():
            if atom.predicate in self.networked:
                continue
            belief, verdict = (
                beliefs.get(atom),
                self._verdict(View(self._attributes.question(atom)), atom),
            )
            given = summary(belief) if belief else Verdict()
            # Draws that feed back on themselves are settled to only so many digits.
            tolerance = 1e-7 if "disputed loop" in self.seen else 1e-9
            compared = 4
            if belief and belief.error:
                tolerance, compared = 4.5 * belief.error, 0 if verdict.contradiction else 2
            if any(abs(given[n] - verdict[n]) > tolerance for n in range(compared)):
                found[str(atom)] = given, verdict
        return found

    def _decide_all(self, whole):
        for cycle in parts_of(self._views.possible(whole, self._can_hold)):
            self._later.subtract(_clauses({view: whole[view] for view in cycle}))
            net = self._views.untangled(cycle, self._priorities)
            if len(net) > len(cycle):
                self.seen.add("rule path through a clause")
            allowed = self._views.unguarded(net)
            self.seen.update(["forbidden loop"] * (allowed != net))
            parts = parts_of(allowed)
            self._sources.update(key for view in net for key in self._asked(view, net[view]))
            for number, part in enumerate(parts):
                wanted = {v for later in parts[number:] for r in later.values() for v in reads(r)}
                self._forget_variants(wanted)
                if is_cycle(part) and self._is_group(part):
                    self._decide_group(part)
                else:
                    self._decide(part, is_loop=is_cycle(part))

    def _forget_variants(self, but):
        def keep(key):
            return not isinstance(key, View) or not key.without or key in but

        self._worlds = merged(self._worlds, keep)

    def _is_group(self, net):
        return all(
            instance.claim.is_clause
            for rules in net.values()
            for instance, read in rules
            if net.keys() & read.values()
        ) and any(
            read.get(question) in net
            for rules in net.values()
            for instance, read in rules
            for question in self._views.questions(instance.siblings())
        )

    def _decide_group(self, net):
        """A member that its own facts and rules settle ties nothing together."""
        own = {view: View(view.question, view.without | OWN) for view in net}

        def decide_alone(view):
            alone = [(i, read) for i, read in net[view] if not net.keys() & read.values()]
            self._sources.update(self._asked(view, alone))
            self._decide({own[view]: alone})

        def is_settled(view):
            worlds, sources = self._worlds, self._sources
            self._sources = Counter()
            decide_alone(view)
            self._worlds, self._sources = worlds, sources
            verdicts = self._verdicts[own[view]].values()
            return all(v.contradiction or v.low == 1 or v.high == 0 for v in verdicts)

        settled = list(filter(is_settled, net))
        if not settled:
            self.seen.add("group of two" if len(net) < 3 else "larger group")
            self.seen.update("attribute in a group" for view in net if view.question.is_attribute)
            self._decide(net)
            return

        def reading_alone(rules, views):
            return [(i, {q: own[v] if v in views else v for q, v in r.items()}) for i, r in rules]

        self.seen.add("certain member")
        for view in net:
            decide_alone(view)
        for view in settled:
            self._decide({view: reading_alone(net[view], net)})
        rest = {view: reading_alone(net[view], settled) for view in net if view not in settled}
        for part in parts_of(self._views.possible(rest, self._can_hold)):
            self._decide(part)

    def _verdict(self, view, atom):
        """A value that nothing mentions is false where all such are, and is never true."""
        verdicts = self._verdicts.get(view)
        if not verdicts:
            return Verdict()
        return verdicts.get(atom) or verdicts[view.question.atom(OTHER)]._replace(low=0.0)

    def _can_hold(self, view, literal, surely=False):
        low, high, *_ = self._verdict(view, literal.atom)
        shares = {Form.TRUE: low, Form.FALSE: 1 - high, Form.UNKNOWN: high - low}
        share = shares.get(literal.form, 1 - (high - low))
        return share > 1 - 1e-13 if surely else share > 1e-13

    @staticmethod
    def _asked(view, rules):
        own = dict.fromkeys(instance.source for instance, _ in rules)
        return [("rates", view.question), ("facts", view.question), *own]

    def _decide(self, net, is_loop=False):
        """Decide these views together."""
        for view, rules in net.items():
            self._note_sharing(view, rules)
            self._rules[view] = rules
            contest = self._said.contest(view.question, rules, self._evidenced(rules, net))
            sources, key = list(self._asked(view, rules)), ("messages", view)
            for start in range(0, len(sources), _ASKED_AT_ONCE):
                asked = sources[start : start + _ASKED_AT_ONCE]
                listen = partial(self._said.messages, view.question, rules, net, contest, asked)
                self._sources.subtract(asked)
                worlds = (
                    (world | {key: messages.union(world.get(key, ()))}, chance * share)
                    for earlier, chance in self._worlds
                    for world, share, messages in outcomes(earlier, listen)
                )
                self._worlds = merged(worlds, self._is_needed)
                if len(self._worlds) > self._most:
                    raise TooManyWorlds

        def deliver(world, passes):
            messages = {view: world["messages", view] for view in net}
            return spread(messages, world, self._imply, self._said.reader, passes)

        worlds = self._loop(net, deliver) if is_loop else self._normalised(net, deliver)
        self._worlds = merged(worlds, lambda key: key[0] != "messages")

    def _live(self, rules):
        """Those that apply in some world, going by each premise alone."""

        def can_apply(instance, read):
            def can_hold(literal, surely=False):
                view = read.get(self._attributes.question(literal.atom))
                return (
                    not surely
                    if view and view not in self._verdicts
                    else self._can_hold(view, literal, surely)
                )

            excepted = any(
                all(isinstance(part, Literal) and can_hold(part, True) for part in exception)
                for exception in instance.exceptions
            )
            return may_hold(instance.premises, can_hold) and not excepted

        return [(instance, read) for instance, read in rules if can_apply(instance, read)]

    def _evidenced(self, rules, net):
        """The predicates of the premises that have evidence of their own."""
        found, plain = set(), self._said.specificity(frozenset())
        for instance, read in self._live(rules):
            for premise in instance.premises if instance.claim.is_rate else ():
                literals = [
                    each for each in literals_read([premise]) if each.form is not Form.UNKNOWN
                ]
                views = [read.get(self._attributes.question(each.atom)) for each in literals]
                if isinstance(premise, Total) or any(view in net for view in views):
                    continue
                is_certain = all(
                    holds([premise], self._said.reader(read, w)) for w, _ in self._worlds
                )
                for literal, view in zip(literals, views, strict=True):
                    supports = (each for each, _ in self._live(self._rules.get(view, ())))
                    if (
                        is_certain
                        or self._can_hold(view, literal, surely=True)
                        or (self._can_hold(view, literal) and is_own(literal, supports, plain))
                    ):
                        found.add(literal.atom.predicate)
        return frozenset(found & plain.concluded)

    def _is_needed(self, key):
        return (
            isinstance(key, View)
            or key[0] == "messages"
            or bool(self._sources[key] > 0 or self._later[key] > 0 or self._sources[key[:2]] > 0)
        )

    def _normalised(self, net, deliver):
        """Where there is conflict, all are drawn afresh in the proportions of the other worlds."""
        heard = [(world | deliver(world, None)[0], chance) for world, chance in self._worlds]
        agreeing, clashing, shares = [], [], defaultdict(float)
        for world, chance in heard:
            if any(conflicts(world[view]) for view in net):
                clashing.append((world, chance))
            else:
                agreeing.append((world, chance))
                shares[tuple(world[view] for view in net)] += chance
        for view in net:
            self._verdicts[view] = self._verdicts_of(view, heard, together=net)
        if clashing:
            self.seen.add("conflict" if agreeing else "contradiction")
            self.seen.update(["conflict in a group"] * (len(net) > 1))
        shares = shares or {(frozenset(),) * len(net): 1.0}
        total = sum(shares.values())
        clashing = merged(clashing, lambda key: key not in net and key[0] != "messages")
        return agreeing + [
            (world | dict(zip(net, states, strict=True)), chance * share / total)
            for world, chance in clashing
            for states, share in shares.items()
        ]

    def _loop(self, net, deliver):
        atoms = {view: self._grounding.atoms(view.question) for view in net}
        for (winner, read), (loser, _) in (p for r in net.values() for p in permutations(r, 2)):
            if self._priorities.has_edge(winner.claim.rule.name, loser.claim.rule.name):
                self.seen.update(["forbidden loop"] * bool(net.keys() & read.values()))
        alike = defaultdict(list)  # in all that the loop can see
        for world, chance in self._worlds:
            keys = [("messages", view) for view in net]
            keys += [v for key in keys for m in world[key] for _, v in m.read if v not in net]
            alike[frozenset((key, world[key]) for key in keys)].append((world, chance))
        inside = [(dict(key), sum(chance for _, chance in each)) for key, each in alike.items()]
        results, heard, settled = loops.settle(
            inside, atoms, deliver, self._imply, self._verdicts_of
        )
        worlds = [
            (world | passed, chance * share)
            for each, ways in zip(alike.values(), results, strict=True)
            for world, chance in each
            for passed, share in ways
        ]
        self.seen.update(["loop"], ["unsettled"] * (not settled))
        for view in net:
            self._verdicts[view] = {
                atom: heard[view][atom]._replace(low=passed.low, high=passed.high)
                for atom, passed in self._verdicts_of(view, worlds).items()
            }
            self.seen.update("disputed loop" for each in heard[view].values() if each.conflict)
            self.seen.update(["attribute in a loop"] * view.question.is_attribute)
        return worlds

    def _verdicts_of(self, view, worlds, together=()):
        agreeing, conflict = [], 0.0
        for world, chance in worlds:
            if any(conflicts(world[each]) for each in together or [view]):
                conflict += chance
            else:
                agreeing.append((world[view], chance))
        atoms = self._grounding.atoms(view.question)
        if not agreeing:
            return dict.fromkeys(atoms, Verdict(conflict=1.0, contradiction=True))

        def share(*fact):
            met = fsum(chance for state, chance in agreeing if fact in state)
            return met / fsum(chance for _, chance in agreeing)

        return {
            atom: Verdict(share(atom, True), 1 - share(atom, False), conflict) for atom in atoms
        }

    def _imply(self, view, heard):
        return implied(view.question, self._grounding.atoms(view.question), heard)

    def _note_sharing(self, view, rules):
        routes = Counter(
            upstream
            for _, read in rules
            for other in read.values()
            for upstream in self._beneath.get(other, ())
        )
        self._beneath[view] = {view, *routes}
        for other in (other for other, count in routes.items() if count > 1):
            for low, high, conflict, _ in self._verdicts.get(other, {}).values():
                if 0 < low < 1 or 0 < high < 1:
                    self.seen.add("shared conflict" if conflict else "shared")
