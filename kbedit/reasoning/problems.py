"""The problems that only reasoning can find, in words."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from kbedit.belief.ranges import USUALLY, Range
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import Statement, Strength
from kbedit.language.syntax.terms import (
    AtLeast,
    Constant,
    Form,
    show_term,
)
from kbedit.limits import MAX_INSTANCES
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.base_rates import untried_base_rates
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule, is_helper, signature
from kbedit.reasoning.program.helper_rules import HelperRule
from kbedit.reasoning.program.kinds import MOST_WAYS_DENIED, Constraint, PlainRule, ValueReading
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.program.scores import CompiledScore
from kbedit.walks import components, reachable

_A_DEFAULT = " a default"


def _called(compiled: CompiledRule) -> str:
    return f"`{compiled.text}`" if compiled.name is None else show_term(compiled.name)


def _written(compiled: CompiledRule) -> Statement:
    """The statement that it is, or was made for."""
    stated = compiled.stated[0]
    return (
        stated.score if isinstance(stated, CompiledScore) else stated.directed_rules[0].statement()
    )


def _can_conflict(first: DirectedRule, second: DirectedRule) -> bool:
    (c1, d1), (c2, d2) = first.evidence, second.evidence
    if first.value != second.value:
        return bool(c1 * c2)
    return bool(c1 * d2 or d1 * c2)


def _way_round(ground: GroundRule, starts: Iterable[Node], subnetwork: Subnetwork) -> str:
    """The shortest loop from the rule's head through one of the starts and back."""
    came_from = dict.fromkeys(starts, ground.head)
    due = list(came_from)
    for node in due:
        if ground.head in came_from:
            break
        for other in (n for k in subnetwork[node] for n in k.inputs() if n in subnetwork):
            if other not in came_from:
                came_from[other] = node
                due.append(other)
    path = [ground.head, came_from[ground.head]]
    while path[-1] is not ground.head:
        path.append(came_from[path[-1]])
    shown = [str(node.atom) for node in reversed(path[1:]) if not is_helper(node.signature[0])]
    shown = shown or ["a score"]
    first, *others = (*shown, shown[0])
    return f"{first} depends on {', which depends on '.join(others)}"


def guarded_loop(ground: GroundRule, subnetwork: Subnetwork) -> Problem:
    guards = [node for node in ground.guards() if node in subnetwork]
    in_exception = any(node is guards[0] for readings in ground.exceptions for _, node in readings)
    through = "an exception" if in_exception else "`unknown`"
    if isinstance(ground, GroundTally):
        through = "a count that can be reached in too many ways"
    cause = f"a loop runs through {through}: {_way_round(ground, guards, subnetwork)}"
    if ground.head in guards:
        cause += "; for a default, leave this condition out and give a range such as [0.9, 1]"
    return Problem(_written(ground.directed.compiled), "error", cause)


def lost_overrides(active: ActiveRules, subnetwork: Subnetwork) -> Iterator[Problem]:
    """For a node in a loop: the overrides that would have to be decided inside it."""
    circular = {g.directed: g for g in active.live if g.instance in active.circular}
    for loser in dict.fromkeys(ground.directed for ground in active.live):
        for winner, ground in circular.items():
            if (why := active.ranking.cause(winner, loser)) is None:
                continue
            pair = f"{_called(winner.compiled)} overrides {_called(loser.compiled)}"
            if why == "overrides":
                way = _way_round(
                    ground, filter(subnetwork.__contains__, ground.inputs()), subnetwork
                )
                yield Problem(
                    ground.directed.statement(), "error", f"a loop runs through {pair}: {way}"
                )
            elif _can_conflict(winner, loser):
                cause = (
                    f"{_called(winner.compiled)} would override {_called(loser.compiled)}, but its "
                    "premises depend on its conclusion, so the two are combined instead"
                )
                yield Problem(ground.directed.statement(), "warning", cause)


def contradiction(node: Node, active: ActiveRules, precedence: Precedence) -> list[Problem]:
    """It is placed on the rule that had best be a default, or on two if that cannot be told."""

    def strongest(side: int) -> list[GroundRule]:
        best = max(ground.directed.evidence[side] for ground in active.firing)
        return [ground for ground in active.firing if ground.directed.evidence[side] == best]

    def listed(ground_rules: list[GroundRule]) -> str:
        texts = {f"`{ground.statement}`": None for ground in ground_rules}
        return " and ".join(islice(texts, 3))

    if attribute := active.all_rules[0].directed.attribute:
        sure = [g for g in active.firing if 1 in g.directed.evidence] or active.firing
        about = f" of {', '.join(map(show_term, node.args))}" if node.args else ""
        cause = (
            f"{show_term(attribute[0])}{about} is a contradiction: it has one value, "
            f"and none agrees with {listed(sure)}"
        )
        return [
            Problem(sure[-1].directed.statement(node.atom), "warning", cause, atom=sure[-1].atom)
        ]
    in_favour, against = strongest(0), strongest(1)
    cause = (
        f"{node.atom} is a contradiction: it is certain by {listed(in_favour)} "
        f"and certainly false by {listed(against)}"
    )
    problem = Problem(against[0].directed.statement(node.atom), "warning", cause, atom=node.atom)
    sides = [
        [ground.directed for ground in side if isinstance(ground.directed.compiled, PlainRule)]
        for side in (in_favour, against)
    ]
    sides = [[rule for rule in side if rule.compiled.strength.is_certain] for side in sides]
    pairs = precedence.specificity.narrower_pairs({*sides[0], *sides[1]})
    general = {general for specific, general in pairs if _can_conflict(specific, general)}
    rules = [rule for side in sides for rule in side if rule in general][:1]
    rules = rules or [side[0] for side in sides if side]
    title = "Make the general one" if len(rules) == 1 else "Make the {} rule"
    ways = ((rule, "supporting" if rule in sides[0] else "opposing") for rule in rules)
    return [
        replace(problem, statement=rule.statement(), fixes=(_default(rule, title.format(way)),))
        for rule, way in ways
    ] or [problem]


def _default(rule: DirectedRule, title: str) -> Fix:
    statement = rule.statement()
    never = statement.strength.stated == (0, 0)
    usually = Range(0.0, round(1 - USUALLY.low, 9)) if never else USUALLY
    return Fix(f"{title}{_A_DEFAULT}", str(statement.with_strength(Strength(usually))))


def makes_a_default(fix: Fix) -> bool:
    return fix.title.endswith(_A_DEFAULT)


def too_many_instances(compiled: CompiledRule, rulebook: Rulebook) -> Problem:
    if isinstance(compiled, ValueReading):
        declared = (each for each in rulebook.others if isinstance(each, Declaration))
        cause = (
            f"these values, for everyone, take the base past the limit of {MAX_INSTANCES:,} "
            "ground instances; list fewer, and end the list with `...`"
        )
        return Problem(
            next(d for d in declared if d.signature == compiled.attribute), "error", cause
        )
    past = f"takes the base past the limit of {MAX_INSTANCES:,} ground instances"
    if any(map(_joins_everything, compiled.directed_rules)):
        cause = (
            f"this rule has premises that share no variable, and matching each with each {past}; "
            "add a premise that ties them together"
        )
    elif any(_is_recursive(directed, rulebook) for directed in compiled.directed_rules):
        cause = (
            f"this rule builds on its own conclusions, and following every chain of them {past}; "
            "start the chains only from the individuals that matter"
        )
    else:
        cause = f"this rule matches in so many ways that it {past}; add a premise that narrows it"
    return Problem(_written(compiled), "error", cause)


def _joins_everything(directed: DirectedRule) -> bool:
    groups = [set(atom.variables()) for atom in directed.joined if atom.variables()]

    def tied_to(number: int) -> list[int]:
        return [other for other, group in enumerate(groups) if group & groups[number]]

    return bool(groups) and len(reachable([0], tied_to)) < len(groups)


def _is_recursive(directed: DirectedRule, rulebook: Rulebook) -> bool:
    """The strata no longer hold a rule that was refused, so they cannot simply be asked."""
    return signature(directed.head) in rulebook.strata.beneath(map(signature, directed.joined))


def overlong_constraints(rulebook: Rulebook) -> Iterator[Problem]:
    for compiled in rulebook.rules.values():
        ways = compiled.ways if isinstance(compiled, Constraint) else ()
        if any(isinstance(part, AtLeast) for way in ways for part in way):
            cause = (
                f"these alternatives can be met in over {MOST_WAYS_DENIED:,} ways, too many to "
                "rule out; conclude a name from them, and rule that out"
            )
            yield Problem(compiled.rule, "error", cause)


def irrefutable_criteria(rulebook: Rulebook) -> Iterator[Problem]:
    """Those that some rule needs refuted, which no known value can do until it is declared."""
    helpers = (directed.compiled for directed in rulebook.helpers.directed_rules)
    tallies = (each.tally for each in helpers if isinstance(each, HelperRule) and each.tally)
    needed = {term.atom for tally in tallies for term in tally.terms if term.form is Form.FALSE}
    for score in rulebook.helpers.scores.values():
        readings = (score.undeclared_reading(each) for each in score.criteria if each in needed)
        for atom in dict.fromkeys(filter(None, readings)):
            declared = atom._replace(args=(*atom.args[:-1], "number"))
            cause = (
                f"someone may have several values of {show_term(atom.predicate)}, so one that "
                f"fails its test leaves the criterion open; if there is only one, declare it, as "
                f"in `input {declared}`"
            )
            yield Problem(score.score, "warning", cause)


def priority_cycles(rulebook: Rulebook) -> Iterator[Problem]:
    losers = defaultdict(list)
    for priority in rulebook.priorities:
        losers[priority.winner].append(priority.loser)
    for names in components(list(losers), losers.__getitem__):
        members: Container[str] = set(names)
        if len(names) > 1 or names[0] in losers[names[0]]:
            cycle = [p for p in rulebook.priorities if p.winner in members and p.loser in members]
            cause = f"these priorities form a cycle: {', '.join(map(str, cycle))}"
            yield Problem(cycle[0], "error", cause)


def suspect_overrides(rulebook: Rulebook, precedence: Precedence) -> Iterator[Problem]:
    """Automatic overrides that are dropped, or that are probably not what was meant."""
    if rulebook.settings.combine != "classes":
        return
    stated = {(priority.winner, priority.loser) for priority in rulebook.priorities}
    prioritised = {name for pair in stated for name in pair}
    for directed_rules in list(rulebook.strata.concluding.values()):
        rules = [
            directed for directed in directed_rules if isinstance(directed.compiled, PlainRule)
        ]
        if len({rule.compiled.strength.is_certain for rule in rules}) == 2:
            for specific, general in precedence.specificity.narrower_pairs(rules):
                names = specific.compiled.name, general.compiled.name
                if (
                    general.compiled.strength.is_certain
                    and not specific.compiled.strength.is_certain
                    and _can_conflict(specific, general)
                    and stated.isdisjoint([names, names[::-1]])
                ):
                    cause = (
                        f"this rule is certain, so it overrides the more specific "
                        f"{_called(specific.compiled)}, which disagrees; if it is a default, give "
                        "it a range such as [0.9, 1]"
                    )
                    fix = _default(general, "Make it")
                    yield Problem(general.statement(), "warning", cause, (fix,))
        if any(rule.compiled.name in prioritised for rule in rules):
            for winner, loser in precedence.ranking(frozenset(rules)).dropped:
                if (
                    _can_conflict(winner, loser)
                    and (loser.compiled.name, winner.compiled.name) not in stated
                ):
                    cause = (
                        f"this rule would override {_called(loser.compiled)}, but that would "
                        "close a cycle with the stated priorities, so it does not"
                    )
                    yield Problem(winner.statement(), "warning", cause)


def missing_base_rates(rates: Collection[DirectedRule], rulebook: Rulebook) -> Iterator[Problem]:
    """One for each conclusion, given the rates that a cover joins with other classes."""
    ordered = sorted(rates, key=lambda rate: rate.order, reverse=True)
    for predicate, rate in sorted({signature(rate.head): rate for rate in ordered}.items()):
        rule = rate.members[0].statement()
        head = rule.conclusions[0].atom
        cause = (
            f"several rates for {show_term(head.predicate)} apply at once, but with no base rate "
            "nobody can tell which way each points, so the belief only covers their ranges"
        )
        rules = [m for each in rulebook.strata.concluding[predicate] for m in each.members]
        if untried := [each for each in rules if not each.premises and not any(each.evidence)]:
            cause = cause.replace("with no base rate", "until this one has trials or a range")
            yield Problem(min(untried, key=lambda d: d.order).statement(), "warning", cause)
            continue
        values: list[Constant] = []
        if rate.attribute:
            rated = sorted({r.value for r in rules if isinstance(r.value, Constant)}, key=repr)
            values = [*rulebook.attributes.domains[rate.attribute].values, *rated]
        lines = [*untried_base_rates(head, dict.fromkeys(values)), rule]
        yield Problem(rule, "warning", cause, (Fix("Add a base rate", "\n".join(map(str, lines))),))


def one_for_each_statement(problems: Iterable[Problem]) -> list[Problem]:
    found: dict[object, Problem] = {}
    for problem in problems:
        found.setdefault((problem.statement, problem.severity), problem)
    return list(found.values())
