"""Where a derived rule comes from, with the arithmetic."""

from collections.abc import Iterator
from math import isclose, prod

from kbedit.explain.wording import figure
from kbedit.language.terms import show_term
from kbedit.reasoning.resolution.deriving import DerivedRule, Parent


def derivation_lines(derived: DerivedRule) -> Iterator[str]:
    chances = [prod(parent.rate for parent in group) for group in derived.derivations]
    for number, (group, chance) in enumerate(zip(derived.derivations, chances, strict=True)):
        factors = " × ".join(figure(parent.rate) for parent in group)
        yield f"{'or ' if number else ''}{factors} = {figure(chance)}, from"
        yield from (f"  {_use_of(parent)}" for parent in group)
    if len(chances) > 1 and isclose(sum(chances), derived.range.low):
        terms = " + ".join(map(figure, chances))
        yield f"These exclude each other, so they add: {terms} = {figure(derived.range.low)}"
    elif len(chances) > 1:
        yield f"With each source counted once, the chance of any is {figure(derived.range.low)}"
    if not derived.is_new:
        yield "Chaining already takes these steps."


def _use_of(parent: Parent) -> str:
    pairs = zip(parent.rule.variables(), parent.values, strict=True)
    bindings = ", ".join(f"{name} = {show_term(value)}" for name, value in pairs if name != value)
    side = "for" if parent.says_for else "against"
    return f"{figure(parent.rate)} {side}: {parent.rule}{f', with {bindings}' if bindings else ''}"
