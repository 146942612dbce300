"""The classes that nobody wrote, and how they stand among the others in one world.

Which classes there are, and their figures, are taken from the reasoner. `tests/reasoning/laws/`
checks those against bases in which they are written out. What they do in a world is decided here.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.reasoning.program.implicit_rules import OpenClass
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.claims import Claim, claims_of


class Origin(NamedTuple):
    rate: object  # as the reasoner compiled it
    lines: frozenset  # the names of the lines that its class comes from
    siblings: tuple  # of a rest, as claims
    family: object  # of an open class
    relatives: list  # the claims of that family


def with_implicit_claims(statements):
    claims = claims_of(statements)
    if not any(claim.is_rate for claim in claims):
        return claims
    k, families = claims[0].counts[2], defaultdict(list)
    classes = [rule.members for rule in Reasoner(statements).rulebook.implicit.directed_rules]
    for rate, members in ((member.compiled, each) for each in classes for member in each):
        rule = rate.rule
        lines = frozenset(line.name for member in members for line in member.compiled.stated)
        is_open = isinstance(rule, OpenClass)
        plain = Rule(rule.member if is_open else rule.premises, rule.conclusions, rule.exceptions)
        siblings = () if is_open else tuple(claims_of(rule.siblings))
        origin = Origin(rate, lines, siblings, rate.family, families[rate.family])
        kind = "counted" if rate.strength.is_counted else "stated"
        counts = (*(rate.remainder.counts or (0, 0)), k)
        own = replace(plain, strength=UNTRIED)
        claims.append(Claim(own, False, kind, *rate.range, counts, True, True, origin))
        families[rate.family].append(claims[-1])
    return claims


def family_of(voice):
    return voice.claim.origin and voice.claim.origin.family


def is_rest(voice):
    return bool(voice.claim.origin) and not family_of(voice)


def without_idle_families(applying, contest):
    """A family counts if the nearest rate above it is outside its cover, or partly ruled out."""
    others = {voice for voice in applying if not family_of(voice)}
    kept = set(others)
    for family in set(map(family_of, applying - others)):
        members = {voice for voice in applying if family_of(voice) is family}
        if _counts(family, members, others & contest.ranked, contest) and not any(
            contest.is_stated(other, member) for other in others for member in members
        ):
            kept |= members
    return frozenset(kept)


def _counts(family, members, others, contest):
    classes = {member.claim.rule.premises for member in members}
    if family.is_explained and len(classes) == family.size:
        return False
    above = {o for o in others if any(contest.narrower(member, o) for member in members)}
    if any(not contest.narrower(member, other) for member in members for other in above):
        return False
    for other in others:
        if other.claim.kind == "certain" or any(contest.within(other, m) for m in members):
            return False
    for general in (voice for voice in above if voice.claim.is_rate):
        is_nearest = not any(
            contest.gives_way(general, other, others) for other in above - {general}
        )
        spans = [_range_for(general.atom, members, each) for each in classes]
        low, high = min(low for low, _ in spans), max(high for _, high in spans)
        one = next(iter(members))
        parts = (one._replace(claim=each) for each in one.claim.origin.relatives)
        is_whole = classes >= {v.claim.rule.premises for v in parts if contest.narrower(v, general)}
        if is_nearest and not (is_whole and low <= sum(general.range) / 2 <= high):
            return True
    return False


def _range_for(atom, members, premises):
    own = [voice for voice in members if voice.claim.rule.premises == premises]
    left = 0, 1 - sum(voice.range[0] for voice in own)
    voices = (voice for voice in own if voice.atom == atom)
    return next((v.claim.origin.rate.remainder.unstretched or v.range for v in voices), left)
