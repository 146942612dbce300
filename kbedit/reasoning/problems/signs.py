"""Signs whose evidence cannot flow back to their causes."""

from kbedit.language.syntax.conditions import literals, negate
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.terms import Atom, Form, Literal, show_term
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems.wording import written
from kbedit.reasoning.program.compiled_rules import is_helper, named_predicate
from kbedit.reasoning.program.implicit_rules import implicit_rate


def _first(rules: list[GroundRule]) -> GroundRule:
    reading = (ground for ground in rules if ground.inputs())
    return min(reading, key=lambda ground: (bool(implicit_rate(ground.directed)), ground.order()))


def _name(node: Node) -> str:
    """Return its predicate as the user knows it."""
    predicate = named_predicate(node.signature[0])
    return "a score or a choice of premises" if is_helper(predicate) else show_term(predicate)


def lone_row(rules: list[GroundRule]) -> Problem:
    """Report a stated sign that has a rate with its cause and none without."""
    rule = _first(rules).directed.members[0].statement()
    assert isinstance(rule, Rule)
    sign = Literal(rule.conclusions[0].atom) if rule.conclusions else None
    name = show_term(sign.atom.predicate) if sign else "its conclusion"
    cause = (
        f"nothing says how often {name} holds where this rule does not apply, "
        f"so knowing {name} says nothing of its premises"
    )
    causes = [each for each in literals(rule.premises) if each.form in (Form.TRUE, Form.FALSE)]
    if not (sign and len(causes) == len(rule.premises) == 1):
        return Problem(rule, "warning", cause)
    missing = Rule((negate(causes[0]),), (sign,), (), UNTRIED)
    return Problem(rule, "warning", cause, (Fix("Add the missing line", f"{rule}\n{missing}"),))


def no_flow_back(rules: list[GroundRule], since: Node, too_wide: str | None) -> Problem:
    """Report a rule by which a stated sign rests on a loop, or on a node that is too wide."""
    reading = [ground for ground in rules if ground.inputs()] or rules
    statement = written(min(reading, key=GroundRule.order).directed.compiled)
    start = "what is stated of this rule's conclusion cannot flow back"
    if too_wide:
        return Problem(statement, "error", f"{start} through {_name(since)}: {too_wide}")
    cause = f"{start} to {_name(since)}, which is on or behind a loop of rules or constraints"
    return Problem(statement, "warning", cause)


def impossible(statements: list[GroundRule], atom: Atom) -> Problem:
    """Report signs that no state of their causes could give."""
    signs = sorted({str(ground.directed.statement(ground.head.atom)) for ground in statements})
    listed = " and ".join(f"`{sign}`" for sign in signs[:4]) + " and others" * (len(signs) > 4)
    cause = f"by the rules, nothing could give {listed}, so its causes are a contradiction"
    first = min(statements, key=lambda ground: ground.head.label)
    shown = None if is_helper(atom.predicate) else atom
    return Problem(first.directed.statement(first.head.atom), "warning", cause, atom=shown)
