"""The literals that certain rules deny, found by matching them against what is certain."""

from kbedit.language.syntax.conditions import variables_in
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.statements import Fact, Override
from kbedit.language.syntax.terms import Assignment, Comparison, Form, Literal
from tests.oracle.conditions import OPPOSITE, computed, negated, passes, plain_ways, substitute


def denied_facts(statements, claims, attributes):
    losers = {each.loser for each in statements if isinstance(each, Override)}
    goals = {s.predicate for s in statements if isinstance(s, Declaration) and s.purpose == "goal"}
    steps, reversible = [], []
    for claim in claims:
        rule = claim.rule
        is_sure = claim.by_classes and claim.kind == "certain" and rule.name not in losers
        if not is_sure or rule.exceptions or not (claim.is_fact or rule.premises):
            continue
        if rule.is_otherwise or (claim.is_clause and not claim.low):
            continue
        heads = [each if claim.low else negated(each) for each in dict.fromkeys(rule.conclusions)]
        for way in filter(_is_plain, plain_ways(rule.premises)):
            failing = [negated(each) for each in heads]
            steps += [(h, [*way, *(f for f in failing if f != negated(h))]) for h in heads]
            turned = [
                (negated(p), [*failing, *(other for other in way if other != p)])
                for p in way
                if isinstance(p, Literal) and p not in heads[:1]
            ]
            if not heads:
                steps += turned
            elif goals.isdisjoint(each.atom.predicate for each in heads):
                reversible += turned
    given = _closure(steps, set(), attributes)
    certain, denied = given, set()
    while True:
        found = {
            substitute(head, binding)
            for head, premises in reversible
            for binding in _matches(head, premises, certain, attributes)
            if not _holds(negated(substitute(head, binding)), given, attributes)
            if not _holds(negated(substitute(premises[0], binding)), given, attributes)
        }
        if found <= denied:
            return [Fact(atom, form is Form.TRUE) for atom, form in sorted(denied, key=str)]
        denied |= found
        certain = _closure(steps, given | denied, attributes)


def _is_plain(way):
    return all(
        part.form in OPPOSITE
        if isinstance(part, Literal)
        else isinstance(part, Comparison | Assignment)
        for part in way
    )


def _closure(steps, known, attributes):
    while True:
        found = {
            substitute(head, binding)
            for head, premises in steps
            for binding in _matches(head, premises, known, attributes)
        }
        if found <= known:
            return known
        known = known | found


def _holds(literal, known, attributes):
    question = attributes.question(literal.atom)
    if literal in known or not question.is_attribute:
        return literal in known
    if literal.form is Form.FALSE:
        rivals = (atom for atom, form in known if form is Form.TRUE and atom != literal.atom)
        return any(attributes.question(atom) == question for atom in rivals)
    others = [Literal(atom, Form.FALSE) for atom in question.listed() if atom != literal.atom]
    is_listed = question.is_closed and literal.atom in question.listed()
    return is_listed and bool(others) and all(_holds(each, known, attributes) for each in others)


def _matches(head, premises, known, attributes):
    """Yield each binding under which the premises are certain, if they leave nothing open."""
    literals = [part for part in premises if isinstance(part, Literal)]
    constants = {arg for atom, _ in known for arg in atom.args}
    bindings = [{}]
    for literal in literals:
        for variable in dict.fromkeys(literal.variables()):
            bindings = [
                b | {variable: c}
                for b in bindings
                for c in ([b[variable]] if variable in b else constants)
            ]
        bindings = [b for b in bindings if _holds(substitute(literal, b), known, attributes)]
    for binding in bindings:
        for part in [each for each in premises if isinstance(each, Assignment)] * len(premises):
            value = substitute(part.expression, binding)
            if not Comparison("=", value, value).variables():
                binding[part.variable] = computed(value)
        is_ground = all(binding.get(each) is not None for each in variables_in([head, *premises]))
        tests = (substitute(part, binding) for part in premises if isinstance(part, Comparison))
        if is_ground and all(map(passes, tests)):
            yield binding
