"""The rule that is missing when an exception is not known to be narrower than its default."""

from collections.abc import Iterable

from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Form, Literal


def missing_kinship(rule: Rule, statements: Iterable[Statement]) -> Rule | None:
    """`penguin -> bird`, when this rule denies of penguins what another says of birds."""
    if not _is_simple(rule):
        return None
    rules = [each for each in statements if isinstance(each, Rule) and _is_simple(each)]
    stated = {(each.premises[0], each.conclusions[0]) for each in rules}
    (special,), (head,) = rule.premises, rule.conclusions
    for other in rules:
        (general,), (its_head,) = other.premises, other.conclusions
        is_opposed = its_head.atom == head.atom and its_head.form is not head.form
        is_unrelated = stated.isdisjoint([(special, general), (general, special)])
        if is_opposed and is_unrelated and isinstance(general, Literal) and general != special:
            return Rule((special,), (general,))
    return None


def _is_simple(rule: Rule) -> bool:
    """One class and one conclusion, about the same individuals."""
    if len(rule.premises) != 1 or len(rule.conclusions) != 1:
        return False
    (premise,), (head,) = rule.premises, rule.conclusions
    is_class = isinstance(premise, Literal) and premise.form is Form.TRUE
    return is_class and bool(head.variables()) and premise.variables() == head.variables()
