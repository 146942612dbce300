"""How classes that nobody wrote stand among those that were written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain
from operator import or_

from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.statements import Override
from kbedit.language.syntax.terms import signature
from kbedit.reasoning.defeat.specificity import Evidenced, Nesting, RuleSet, Specificity
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.implicit_rules import Family, implicit_rate, open_family

Related = dict[DirectedRule, RuleSet]


def families_among(rules: Iterable[DirectedRule]) -> dict[Family, list[DirectedRule]]:
    found: defaultdict[Family, list[DirectedRule]] = defaultdict(list)
    for rule in rules:
        if family := open_family(rule):
            found[family].append(rule)
    return dict(found)


def nesting_of(
    rules: list[DirectedRule], specificity: Specificity, evidenced: Evidenced
) -> Nesting:
    """Nest the rules, with each rest above the written ones that say more."""
    nesting = specificity.nesting(rules, evidenced)
    if not (implicit := list(filter(implicit_rate, rules))):
        return nesting
    families = families_among(implicit).values()
    opened = nesting.set_of(rule for family in families for rule in family)
    rests = nesting.set_of(implicit) & ~opened
    written = ~(rests | opened)
    for mutual in nesting.alike:
        for rule in nesting.members(mutual & rests):
            _put_beneath(rule, mutual & written, nesting)
        for rule in nesting.members(mutual & opened):
            nesting.narrower[rule] = nesting.narrower.get(rule, 0) | mutual
    # The members of a family are studies of one class, and so are covered.
    nesting.alike = [
        *(part for each in nesting.alike for part in (each & rests, each & written)),
        *map(nesting.set_of, families),
    ]
    for rule in nesting.members(opened):
        for related in nesting.wider, nesting.narrower:
            related[rule] = related.get(rule, 0) & ~opened
    if last := nesting.set_of(rule for rule in rules if rule.is_otherwise):
        for rule in nesting.members(rests | opened):
            _put_beneath(rule, last, nesting)
    others = [rule for rule in rules if not implicit_rate(rule)]
    for rule, usual in _narrower_than_siblings(
        list(nesting.members(rests)), others, specificity, evidenced
    ):
        _put_beneath(rule, nesting.set_of(usual) & ~nesting.wider.get(rule, 0), nesting)
    return nesting


def _put_beneath(rest: DirectedRule, rules: RuleSet, nesting: Nesting) -> None:
    nesting.narrower[rest] = nesting.narrower.get(rest, 0) | rules
    for rule in nesting.members(rules):
        nesting.wider[rule] = nesting.wider.get(rule, 0) | nesting.bit[rest]


def _narrower_than_siblings(
    rests: list[DirectedRule],
    written: list[DirectedRule],
    specificity: Specificity,
    evidenced: Evidenced,
) -> Iterator[tuple[DirectedRule, Iterable[DirectedRule]]]:
    """Students are usually adults, so their own rate says more than that of those who are not."""
    siblings = {
        rest: [
            sibling
            for own in filter(None, map(implicit_rate, rest.members))
            for sibling in own.siblings
            if any(signature(a) in specificity.concluded for a in atoms_in(sibling.premises))
        ]
        for rest in rests
    }
    if others := dict.fromkeys(chain(*siblings.values())):
        # A sibling need not be among the rules that are ranked.
        nesting = specificity.nesting(list(dict.fromkeys(written) | others), evidenced)
        for rest, own in siblings.items():
            yield rest, nesting.members(reduce(or_, (nesting.narrower.get(s, 0) for s in own), 0))


def bar_as_references(
    nesting: Nesting, superclasses: Related, subclasses: Related, implicit: list[DirectedRule]
) -> None:
    """Two arms of a study say nothing of the prevalence, so no class is weighed against these."""
    written = ~nesting.set_of(implicit)
    for key, above in superclasses.items():
        superclasses[key] = above & written
    for rule in implicit:
        subclasses.pop(rule, None)


def inherit_priorities(
    nesting: Nesting,
    challengers: Related,
    stated: Related,
    rules: list[DirectedRule],
    priorities: list[Override],
) -> None:
    """Have whatever overrides a line override the classes that are made from it."""
    for rule in filter(implicit_rate, rules):
        lines = {line.name for member in rule.members for line in member.compiled.stated}
        names = {each.winner for each in priorities if each.loser in lines}
        named = (each for each in rules if each.compiled.name in names)
        if winners := [each for each in named if not (each.attribute and each.is_against)]:
            nesting.add([rule, *winners])
            stated[rule] = nesting.set_of(winners)
            for winner in filter(challengers.__contains__, winners):
                challengers[winner] &= ~nesting.bit[rule]
