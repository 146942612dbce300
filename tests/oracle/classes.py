"""Among the rules that apply in a world: who is silenced, and what the rates say together."""

from collections import defaultdict
from functools import cache
from itertools import permutations
from math import fsum
from typing import NamedTuple

import networkx

from kbedit.language.syntax.statements import Override
from kbedit.language.syntax.terms import Atom, Form
from tests.oracle.chance import outcomes
from tests.oracle.claims import Claim
from tests.oracle.evidence import as_one_source, conflicts, implied
from tests.oracle.implicit import family_of, is_rest, without_idle_families
from tests.oracle.pooling import Figures, completed, cover, high_of_the_rest, spanned, weighed

ROUNDING = 1e-12
NO = "no"  # the second value of a yes/no atom


class Voice(NamedTuple):
    """A fact or rule on one atom, however many instances it has there."""

    claim: Claim
    atom: Atom
    positive: bool

    @classmethod
    def of(cls, instance):
        return cls(instance.claim, instance.conclusion.atom, instance.conclusion.form is Form.TRUE)

    @property
    def range(self):
        low, high = self.claim.low, self.claim.high
        return (low, high) if self.positive else (1 - high, 1 - low)

    @property
    def is_against(self):
        """Whether it is written with no evidence for its atom."""
        low, high = self.claim.rule.strength.stated or (1, 1)
        return not self.claim.is_two_sided and (low == 0 if self.positive else high == 1)

    def centre(self, expected):
        if self.claim.origin and not self.claim.counts[1]:
            return self.claim.origin.rate.remainder.centre
        if self.claim.kind != "counted" and not self.claim.origin:
            return sum(self.range) / 2
        successes, trials, k = self.claim.counts
        return ((successes if self.positive else trials - successes) + k * expected) / (trials + k)


class Part(NamedTuple):
    """A class, or several that have been weighed."""

    estimates: list  # the figures if they are independent, and if they overlap
    voices: frozenset = frozenset()  # of a class

    def is_too_vague(self, reference):
        usual = spanned(reference.estimates)
        return self.voices and all(too_vague(voice, *usual[voice.atom]) for voice in self.voices)


def too_vague(voice, low, high):
    own_low, own_high = voice.range
    wider = own_high - own_low > high - low + ROUNDING
    inside = own_low - ROUNDING <= (low + high) / 2 <= own_high + ROUNDING
    return voice.claim.kind == "counted" and wider and inside and not voice.claim.origin


def _gives_way(voice, others):
    trials = voice.claim.counts[1]
    return any(
        _vague_beside(voice, [other]) and trials * min(p, 1 - p) < 5 - 1e-9
        for other in others
        for p in [sum(other.range) / 2]
    )


def _vague_beside(voice, others):
    return any(other.atom == voice.atom and too_vague(voice, *other.range) for other in others)


def _middled(ranges):
    return {
        v: Figures(low, max((low + high) / 2, ROUNDING), high) for v, (low, high) in ranges.items()
    }


def as_stated(shares, atoms):
    """Each value's range, given the ranges in the two-sided facts about some."""
    return spanned(
        [completed(_middled({a: cover(each) for a, each in shares.items()}), atoms, None)]
    )


def _vagueness(studies):
    widest = max(voice.claim.high - voice.claim.low for voice in studies)
    return round(widest, 12), min(str(voice.claim.rule) for voice in studies)


def priorities(statements, claims):
    names = {claim.rule.name for claim in claims}
    return networkx.DiGraph(
        (s.winner, s.loser)
        for s in statements
        if isinstance(s, Override) and {s.winner, s.loser} <= names
    )


class Contest:
    """The facts and rules that meet on one question. `seen` collects what happened."""

    def __init__(self, question, atoms, voices, by_classes, stated, specificity, seen):
        self._question, self._is_attribute = question, question.is_attribute
        self._values = atoms if question.is_attribute else [*atoms, NO]
        self._by_classes = by_classes
        self._stated = stated
        self._specificity = specificity
        self._seen = seen
        self.ranked = {
            v
            for v in voices
            if by_classes and v.claim.is_plain_rule and not (v.claim.is_rate and v.range == (0, 1))
        }
        rules = {voice for voice in voices if by_classes and voice.claim.is_plain_rule}
        self._dropped = self._closing_cycles(rules) if stated else set()
        self.outcome = cache(self._outcome)
        self._together = cache(self._together)

    def narrower(self, voice, other):
        if is_rest(other) and self._supersedes_rest(voice, other):
            return True
        are_open = family_of(voice) and family_of(other)
        return not are_open and self._specificity.narrower(voice.claim, other.claim)

    def within(self, voice, other):
        return self._specificity.within(voice.claim, other.claim)

    def is_stated(self, winner, loser):
        """Whatever overrides a line overrides the classes that are made from it."""
        origin = loser.claim.origin
        names = origin.lines if origin else [loser.claim.rule.name]
        is_own_business = winner.atom == loser.atom and not (origin and self._is_attribute)
        return (is_own_business or not winner.is_against) and any(
            self._stated.has_edge(winner.claim.rule.name, name) for name in names
        )

    def gives_way(self, voice, other, present):
        return (
            self.is_stated(other, voice)
            or self._automatic(other, voice, present) in ("certain", "specific")
            or self._automatic(voice, other, present) == "vague"
        )

    def _class_of(self, voice, among):
        if family_of(voice):
            return frozenset(v for v in among if family_of(v) is family_of(voice))
        among = (v for v in among if not family_of(v) and is_rest(v) == is_rest(voice))
        return frozenset(v for v in among if self._specificity.same_class(voice.claim, v.claim))

    def _supersedes_rest(self, winner, rest):
        """Whether it is written for the same class, or is narrower than one of the siblings."""
        if winner.claim.origin or self._specificity.narrower(rest.claim, winner.claim):
            return False
        siblings = rest.claim.origin.siblings
        return self.within(winner, rest) or any(
            self._specificity.narrower(winner.claim, sibling) for sibling in siblings
        )

    def _automatic(self, winner, loser, present):
        """Why the one overrides the other, or "vague" if it is narrower but too vague to."""
        is_own_business = loser.atom == winner.atom and not loser.claim.is_rate
        if self._is_attribute and winner.is_against and not is_own_business:
            return None
        if winner.claim.kind == "certain" and loser.claim.kind != "certain":
            return "certain"
        if not self.narrower(winner, loser):
            return None
        if winner.claim.origin and self.is_stated(loser, winner):
            return None
        own, general = [winner], [loser]
        if self._is_attribute and winner.claim.is_rate:
            rates = [voice for voice in present if voice.claim.is_rate]
            own, general = self._class_of(winner, rates), {loser, *self._class_of(loser, rates)}
        if all(_gives_way(voice, general) for voice in own):
            return "vague"
        return "specific" if loser.claim.kind != "certain" else None

    def _closing_cycles(self, rules):
        """The automatic overrides that stated ones oppose, alone or with other automatic ones."""

        def names(pair):
            return [voice.claim.rule.name or voice.claim for voice in pair]

        def closes(graph, pair):
            winner, loser = names(pair)
            return winner in graph and loser in graph and networkx.has_path(graph, loser, winner)

        pairs = [
            pair
            for pair in permutations(rules, 2)
            if self._automatic(*pair, self.ranked) in ("certain", "specific")
        ]
        opposed = {pair for pair in pairs if closes(self._stated, pair)}
        graph = self._stated.copy()
        graph.add_edges_from(names(pair) for pair in pairs if pair not in opposed)
        return opposed | {pair for pair in pairs if closes(graph, pair)}

    def _outcome(self, applying, circular, sources):
        """The voices that speak for themselves, those in the pool, its ranges and its conflict.

        A circular voice rests on its own conclusion: it can be silenced, but silences no other.
        `sources` has a (voice, name) for each source that applies and is not circular.
        """
        circular = {voice for voice in circular if not voice.claim.origin}
        applying = without_idle_families(applying, self)
        self._seen.update(
            "open class" if family_of(v) else "rest" for v in applying if v.claim.origin
        )
        lost, standing = self._silenced(applying, circular)
        self._seen.update(f"silenced: {why}" for why in lost.values())
        rates = {voice for voice in applying & self.ranked if voice.claim.is_rate}
        counted = {voice for voice in standing & rates if voice.claim.kind == "counted"}
        speaking = {
            voice
            for voice in (applying | circular) - lost.keys()
            if not (voice.claim.is_rate and voice in circular and _vague_beside(voice, counted))
        }
        support = {voice for voice in applying if self._may_start(voice)}
        outweighed, standing = self._silenced(applying, circular, support)
        left = rates - outweighed.keys()
        tops = [top for top in rates if left and all(self._is_within(v, top) for v in left)]
        taken = {
            voice
            for voice in support - lost.keys()
            if any(voice.claim.is_fact or self.narrower(voice, top) for top in tops)
        }
        if not taken:
            return speaking, rates, self._ranges(rates, rates - lost.keys(), counted), 0
        counted = {voice for voice in standing & rates if voice.claim.kind == "counted"}
        support = [voice for voice, _ in sources if voice in taken]
        return speaking, rates | taken, *self._supported(support, rates, left, tops, counted)

    def _silenced(self, applying, circular, support=frozenset()):
        """Why each loser lost, and who is not overridden. Support is no rival of a rate."""
        present = (applying | circular) & self.ranked
        lost, vague = {}, defaultdict(set)
        for winner in applying:
            for loser in (applying | circular) - {winner}:
                if self.is_stated(winner, loser):
                    lost[loser] = "overrides"
        for winner, loser in permutations(present, 2):
            why = self._automatic(winner, loser, present)
            if why == "vague":
                vague[winner].add(loser)
            elif winner in support and loser.claim.is_rate:
                continue
            elif why and winner in applying and (winner, loser) not in self._dropped:
                lost.setdefault(loser, why)
        standing = applying - lost.keys()
        return {v: "vague" for v, wider in vague.items() if wider & standing} | lost, standing

    def _may_start(self, voice):
        claim = voice.claim
        if claim.is_clause or claim.is_rate or claim.kind == "certain" or voice.range == (0, 1):
            return False
        return not (self._is_attribute and voice.is_against)

    def _is_within(self, voice, other):
        return self.narrower(voice, other) or bool(self._class_of(voice, [other]))

    def _supported(self, support, rates, left, tops, counted):
        """Each value's range, and the conflict, where these facts and reasons are the start."""
        ranges, conflict = self._combined(support)
        every = frozenset(self._current(self._class_of(voice, rates)) for voice in rates)
        reasons = [voice for voice in support if not voice.claim.is_fact]
        known = {c for c in every if any(self._is_within(r, next(iter(c))) for r in reasons)}
        holding = {each for each in every if not each.isdisjoint(tops)}
        widest = [each for each in holding & known or holding if not self._above(each, holding)]
        reference = min(widest, key=_vagueness)
        between = {each for each in every if self._above(each, [reference])}
        signs = {self._class_of(voice, left) for voice in left}
        signs = {c for c in signs if any(self._class_of(next(iter(c)), b) for b in between - known)}

        def together(ancestors):
            return self._together(self._most_specific(ancestors), reference, every)

        pairs = []
        for family in self._families(signs, between - known):
            own = self._family(family, reference, between - known, every, True)
            usual = together(set().union(*(self._above(c, between & known) for c in family)))
            pairs += [(own.estimates, usual.estimates)] * (not own.is_too_vague(usual))
        self._seen.add("support moved by signs" if pairs else "support alone")
        replaced = together(between & known)
        if pairs:
            start = [completed(_middled(ranges), self._values, e) for e in replaced.estimates]
            moved = spanned(weighed(start, pairs, is_support=True))
            ranges = {atom: moved[atom] for atom in ranges}
        alone = self._ranges(rates, left, counted)
        if alone and len(ranges) == 1 and not any(voice.claim.is_two_sided for voice in support):
            [(atom, (low, high))] = ranges.items()
            if all(voice.range[1] == 1 for voice in support):
                ranges = {atom: (max(low, alone[atom][0]), 1)}
            elif all(voice.range[0] == 0 for voice in support):
                ranges = {atom: (0, min(high, alone[atom][1]))}
            self._seen.update(["support outdone"] * (ranges[atom] != (low, high)))
        shares = _middled(alone or spanned(replaced.estimates))
        total = sum(each.centre for each in shares.values())
        shares = {v: each._replace(centre=each.centre / total) for v, each in shares.items()}
        return spanned([completed(_middled(ranges), self._values, shares)]), conflict

    def _combined(self, support):
        """Dempster's rule, by listing what every source may say."""
        question, stated = self._question, defaultdict(list)
        atoms = self._values if self._is_attribute else self._values[:1]
        for voice in support:
            if self._is_attribute and voice.claim.is_two_sided:
                stated[voice.atom].append(voice.range)

        def state(world):
            heard = set()
            if stated:
                said = as_one_source(world, ("facts",), question, as_stated(stated, atoms))
                heard.update(message[:2] for message in said)
            for number, voice in enumerate(support):
                if not (self._is_attribute and voice.claim.is_two_sided):
                    side = world.says(number, *voice.range)
                    heard.update([(voice.atom, side)] * (side is not None))
            return implied(question, atoms, heard)

        agreeing = [(p, each) for _, p, each in outcomes({}, state) if not conflicts(each)]
        total = fsum(p for p, _ in agreeing)

        def share(*fact):
            return fsum(p for p, each in agreeing if fact in each) / total

        ranges = {v.atom: (share(v.atom, True), 1 - share(v.atom, False)) for v in support}
        return ranges, 1 - total if total < 1 - ROUNDING else 0

    def _ranges(self, rates, left, counted):
        every = frozenset(self._current(self._class_of(voice, rates)) for voice in rates)
        classes = {self._class_of(voice, left) for voice in left}
        if len(classes) > 1 and (reference := self._nearest_above(classes, every)):
            reference = self._common_ancestor(classes, every) or reference
            return spanned(self._under(reference, classes, every).estimates)
        if self._is_attribute:
            rivals = {self._class_of(voice, counted) for voice in counted}
            classes = [
                each
                for each in classes
                if not any(all(_vague_beside(v, other - each) for v in each) for other in rivals)
            ] or classes
        else:
            classes = [{voice} for voice in left if not _vague_beside(voice, counted)]
        if len(classes) > 1:
            self._seen.add("cover")
        figures = [self._figures(each, every) for each in classes]
        return {v: cover(each[v] for each in figures) for v in self._values} if figures else None

    def _current(self, studies):
        """A study that the base says another of its class overrides no longer describes it."""
        superseded = {
            loser
            for winner, loser in permutations(studies, 2)
            if winner.atom == loser.atom
            and self._stated.has_edge(winner.claim.rule.name, loser.claim.rule.name)
        }
        return studies - superseded or studies

    def _above(self, narrow, among):
        written = (wide for wide in among if not next(iter(wide)).claim.origin)
        return {wide for wide in written if self.narrower(next(iter(narrow)), next(iter(wide)))}

    def _most_specific(self, classes):
        return frozenset(classes).difference(*(self._above(each, classes) for each in classes))

    def _all_nearest(self, classes, among):
        return self._most_specific(
            set(among).intersection(*(self._above(c, among) for c in classes))
        )

    def _nearest_above(self, classes, every):
        return min(self._all_nearest(classes, every), key=_vagueness, default=None)

    def _common_ancestor(self, classes, among):
        nearest = self._all_nearest(classes, among)
        return (
            self._common_ancestor(nearest, among) if len(nearest) > 1 else next(iter(nearest), None)
        )

    def _families(self, classes, between):
        """The classes that are linked through the ancestors that they share."""
        graph = networkx.empty_graph(classes)
        pairs = permutations(classes, 2)
        graph.add_edges_from(p for p in pairs if self._above(p[0], self._above(p[1], between)))
        return list(networkx.connected_components(graph))

    def _under(self, reference, classes, every, may_drop=True):
        between = {each for each in every if self._above(each, [reference])}
        start = self._together(frozenset(), reference, every)
        families = self._families(classes, between)
        parts = [self._family(each, reference, between, every, may_drop) for each in families]
        return self._weighed(start, [(part, start) for part in parts], may_drop)

    def _family(self, classes, reference, between, every, may_drop):
        if len(classes) == 1:
            return self._together(frozenset(classes), reference, every)
        if ancestor := self._common_ancestor(classes, between):
            self._seen.add("weighed under a shared ancestor")
            return self._under(ancestor, classes, every, may_drop)
        self._seen.add("weighed in a chain")
        pairs = permutations(classes, 2)
        shared = set().union(*(self._above(a, self._above(b, between)) for a, b in pairs))

        def together(ancestors):
            return self._together(self._most_specific(ancestors), reference, every)

        pairs = [(together([each]), together(self._above(each, shared))) for each in classes]
        return self._weighed(together(shared), pairs, may_drop)

    def _together(self, classes, reference, every):
        """With none dropped. The same classes give the same object."""
        if len(classes) > 1:
            return self._under(reference, classes, every, may_drop=False)
        (voices,) = classes or [reference]
        return Part([self._figures(voices, every)] * 2, voices)

    def _weighed(self, start, pairs, may_drop):
        kept = [(own, usual) for own, usual in pairs if not (may_drop and own.is_too_vague(usual))]
        self._seen.update(["too vague to pool"] * (len(kept) < min(len(pairs), 2)))
        if not kept or (len(kept) == 1 and kept[0][1] is start):
            return kept[0][0] if kept else start
        self._seen.add("pooled" if len(kept) < 3 else "pooled from three")
        return Part(weighed(start.estimates, [(a.estimates, b.estimates) for a, b in kept]))

    def _figures(self, voices, every):
        parent = self._nearest_above([voices], every)
        parent = parent and self._figures(parent, every)
        given, counts = {}, []
        for atom in {voice.atom for voice in voices}:
            studies = [voice for voice in voices if voice.atom == atom]
            counted = [voice for voice in studies if voice.claim.kind == "counted"]
            kept = [voice for voice in studies if not _vague_beside(voice, counted)]
            low, high = cover(voice.range for voice in kept)
            expected = parent[atom].centre if parent else 1 / len(self._values)
            centre = kept[0].centre(expected) if len(kept) == 1 else (low + high) / 2
            given[atom] = Figures(low, centre, high)
            is_written = len(kept) == 1 and kept[0] in counted and not kept[0].claim.origin
            counts.append(kept[0].claim.counts if is_written else None)
            self._seen.update(["two studies"] * (len(studies) > 1))
        if self._is_attribute and parent and len(given) < len(self._values) - 1:
            self._seen.add("values share what is left")
        ceiling = high_of_the_rest(counts) if len(counts) > 1 else 1
        return completed(given, self._values, parent, ceiling)
