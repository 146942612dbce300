"""The belief in all the values of one individual's attribute, which are decided together."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from math import exp, hypot, prod, sqrt

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.belief.values import Choice, JointBelief, Masses, beliefs, masses, mixture
from kbedit.reasoning.defeat.active_rules import ActiveRules, Contributions
from kbedit.reasoning.defeat.classes import OTHER, Pooled
from kbedit.reasoning.defeat.support import stated_ranges
from kbedit.reasoning.evaluation.arguments import Argument
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.cyclic.loops import Rivals
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.worlds.sets import OverBudget, Sides

Evidence = Iterable[tuple[GroundRule, tuple[float, float]]]


def _masses(active: ActiveRules, evidence: Evidence, pool: Pooled | None) -> Masses | None:
    """In a case where the rules give this evidence, independently of each other."""
    reasons: dict[object, list[tuple[float, float]]] = {value: [] for value in active.frame}
    stated = []
    for ground, pair in evidence:
        if ground.directed.compiled.is_stated_rate:
            stated.append(ground.directed)
        else:
            reasons[ground.directed.value].append(pair)
    choices = [Choice.of(stated_ranges(stated, active.frame))] if stated else []
    choices += [Choice.of(pool.ranges)] if pool else []
    return masses(list(reasons.values()), choices, OTHER not in reasons)


def _joint(active: ActiveRules, found: list[Belief], factorises: bool) -> JointBelief:
    values = dict(zip(active.frame, found, strict=True))
    return JointBelief.of(values, values.get(OTHER, UNKNOWN)._replace(c=0.0), factorises)


def independent_joint(active: ActiveRules, contributions: Contributions) -> JointBelief:
    """For active rules whose sources are independent, and whose pool is the same in every world."""
    reasons = (ground for ground in active.firing if ground.instance not in active.pooled)
    found = _masses(
        active, ((g, contributions[g.instance]) for g in reasons), active.settled_pool()
    )
    return _joint(active, beliefs(found, len(active.frame)), not found or found.factorises)


def _cases(
    circuit: Circuit, active: ActiveRules, private: Collection[GroundRule]
) -> Iterator[tuple[float, Masses | None]]:
    """Split the worlds by which rules fire. Within each part, the sources are independent.

    A `private` rule shares no evidence with any other, so it needs no split.
    """
    worlds = circuit.worlds
    arguments, pools = circuit.value_arguments(active)
    common = active.common_sources() | active.mirrored_sources()
    fixed = [(ground, ground.evidence()) for ground in active.firing if ground in private]
    shared = [
        (each.ground, *_reach(circuit, each, common))
        for each in arguments
        if each.ground and each.ground not in private
    ]
    sets = [where for _, sides, _ in shared for where in sides]
    unpooled = worlds.outside(worlds.any_of(where for where, _ in pools))
    cases: list[tuple[int, Pooled | None]] = [*pools, (unpooled, None)]
    count = 0
    for within, pool in cases:
        for part, inside in worlds.partition(sets, within):
            circuit.tick()
            if (count := count + 1) > worlds.most_parts:
                raise OverBudget
            evidence = [
                (ground, (c * (in_favour in inside), d * (against in inside)))
                for ground, (in_favour, against), (c, d) in shared
                if in_favour in inside or against in inside
            ]
            yield worlds.chance(part), _masses(active, fixed + evidence, pool)


def rivals_by_cases(
    circuit: Circuit, rivals: Rivals, sharing: Mapping[Node, Evaluation]
) -> JointBelief:
    """Rivals are the values of an open attribute. Those not `sharing` evidence need no split."""
    worlds, shared = circuit.worlds, []
    for node, evaluation in sharing.items():
        active, twin = evaluation.active, evaluation.twin
        # The sources of an atom with a variant may also lie beneath another rival.
        common = active.common_sources() | active.mirrored_sources()
        common |= {ground.source.name for ground in active.firing if twin}
        shared += [(node, *_reach(circuit, each, common)) for each in circuit.arguments(active)]
    private = {n: own.belief for n, own in rivals.alone.items() if n not in sharing}
    agreeing = prod(1 - belief.conflict for belief in private.values())
    cases = []
    for part, inside in worlds.partition(
        [s for _, sides, _ in shared for s in sides], worlds.always
    ):
        circuit.tick()
        reasons = {n: [private[n][:2]] if n in private else [] for n in rivals.members}
        for node, (in_favour, against), (c, d) in shared:
            reasons[node].append((c * (in_favour in inside), d * (against in inside)))
        cases.append((agreeing * worlds.chance(part), masses([*reasons.values()], [], False)))
    found = beliefs(mixture(cases), len(rivals.members))
    return JointBelief.of(dict(zip(rivals.members, found, strict=True)), UNKNOWN, False)


def _reach(
    circuit: Circuit, argument: Argument, common: Collection[object]
) -> tuple[Sides, tuple[float, float]]:
    """Where it may count for and against its atom, and the chances that it then does."""
    reach, (name, c, d), positive, _ = argument
    if name in common:
        return circuit.evidence_of(argument), (1.0, 1.0)
    return (reach, (c, d)) if positive else (reach[::-1], (d, c))


def exact_joint(
    circuit: Circuit, active: ActiveRules, private: Collection[GroundRule]
) -> JointBelief:
    found = mixture(_cases(circuit, active, private))
    return _joint(active, beliefs(found, len(active.frame)), not found)


def estimated_joint(
    circuit: Circuit, active: ActiveRules, private: Collection[GroundRule], count: int
) -> JointBelief:
    """From `count` sampled worlds. Dempster's rule is applied within each, so none is wasted."""
    certain = [
        (ground, ground.evidence())
        for ground in active.firing
        if ground in private and not ground.inputs() and 1 in ground.evidence()
    ]
    sure = beliefs(_masses(active, certain, None), len(active.frame))
    cases = [(chance, each) for chance, each in _cases(circuit, active, private) if each]
    whole = mixture(cases)
    if whole is None:
        no_idea = Belief(0.0, 0.0, 1 - 0.5 / count, "estimate", 0.5)
        return _joint(active, [b if b.conflict == 1 else no_idea for b in sure], True)

    # The spread of a ratio of means, and one world's worth for a kind that was never drawn.
    scaled = [(p / count, exp(each.scale - whole.scale) / whole.total, each) for p, each in cases]
    unseen = sum(p * (k * each.total) ** 2 for p, k, each in scaled)
    found, most = [], 1 - 0.5 / count
    for n, (c, d, conflict, _, _) in enumerate(beliefs(whole, len(sure))):
        spread = max(
            sum(p * (k * (each.true[n] - c * each.total)) ** 2 for p, k, each in scaled),
            sum(p * (k * (each.false[n] - d * each.total)) ** 2 for p, k, each in scaled),
        )
        error = min(hypot(sqrt(spread), unseen), 0.5)
        estimate = Belief(min(c, most), min(d, most), conflict, "estimate", error)
        found.append(sure[n]._replace(conflict=conflict) if 1 in sure[n][:2] else estimate)
    return _joint(active, found, False)
