"""Where a derived rule comes from, with the arithmetic."""

from collections.abc import Iterator
from math import isclose, prod

from kbedit.explain.wording import bindings_text, figure
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.deriving import DerivedRule, Parent

_SIDES = {True: "for", False: "against"}


def derivation_lines(derived: DerivedRule) -> Iterator[str]:
    groups = [[(parent.rate, _use_of(parent)) for parent in group] for group in derived.derivations]
    yield from _sums(groups, derived.range.low)
    if not derived.is_new:
        yield "Chaining already takes these steps."


def adopted_lines(reasoner: Reasoner, adopted: Fact | Rule) -> Iterator[str]:
    """Tell how a derived rule in the base gets its range from its parents as they now stand."""
    strength = reasoner.standing(adopted).range
    yield f"It was derived by resolution, and its parents give it {strength}:"
    groups = [
        [
            (use.rate, f"{figure(use.rate)} {_SIDES[use.says_for]}: {use.compiled.name}")
            for use in uses
        ]
        for uses in reasoner.derivations(adopted)
    ]
    yield from _sums(groups, strength.low)


def _sums(groups: list[list[tuple[float, str]]], total: float) -> Iterator[str]:
    """Each group holds the rate and description of every parent in one derivation."""
    chances = [prod(rate for rate, _ in group) for group in groups]
    for number, (group, chance) in enumerate(zip(groups, chances, strict=True)):
        factors = " × ".join(figure(rate) for rate, _ in group) + " = "
        yield f"{'or ' * bool(number)}{factors * (len(group) > 1)}{figure(chance)}, from"
        yield from (f"  {text}" for _, text in group)
    if len(chances) > 1 and isclose(sum(chances), total):
        terms = " + ".join(map(figure, chances))
        yield f"These exclude each other, so they add: {terms} = {figure(total)}"
    elif len(chances) > 1:
        yield f"With each source counted once, the chance of any is {figure(total)}"


def _use_of(parent: Parent) -> str:
    pairs = zip(parent.rule.variables(), parent.values, strict=True)
    bindings = bindings_text((name, value) for name, value in pairs if name != value)
    side = _SIDES[parent.says_for]
    return f"{figure(parent.rate)} {side}: {parent.rule}{f', with {bindings}' if bindings else ''}"
