"""Tells where a class that nobody wrote comes from, and when an absence counts for nothing."""

from collections.abc import Iterator
from itertools import islice

from kbedit.conditions.logic import ConditionLogic
from kbedit.conditions.unification import match
from kbedit.explain.text.signs import Signs
from kbedit.explain.wording import Line, capital, listed, with_all_trials
from kbedit.language.syntax.conditions import atoms_in, scores_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import Condition, Conditions, Form, Literal, ScoreTest
from kbedit.reasoning.program.implicit_rules import ImplicitRule, OpenClass, Rest
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support, Trace

_LINES_QUOTED = 6


def origin_lines(reasoner: Reasoner, rule: ImplicitRule, support: Support) -> Iterator[Line]:
    """Tell how its range follows from the lines of the base, and quote those."""
    if isinstance(rule, OpenClass):
        yield Line(0, "One of the classes that may still apply is bound to, so they are covered.")
        yield Line(0, f"Its range, {support.strength}, comes from:")
        yield from _quoted(reasoner, rule.lines)
        return
    yield Line(0, "No line gives this class a rate. It is worked out from:")
    yield from _quoted(reasoner, rule.lines)
    rate = reasoner.rest_rate(rule)
    span, centre, counts, _, is_clipped = rate.remainder
    is_stretched = rate.remainder.is_stretched
    if counts:
        stop = ", stopping at none or at all" * is_clipped
        yield Line(0, f"Subtracting the counts{stop} leaves {reasoner.standing(rule).counts}.")
    elif span == (0, 1):
        yield Line(0, "Those leave no trials for it, so it says nothing.")
        return
    elif not is_stretched or is_clipped:
        yield Line(0, f"By the law of total probability, its rate is about {centre:.4g}.")
    if not is_stretched:
        yield Line(0, f"With the errors of those figures, its range is {span}.")
        return
    doubt = "cannot all be of" if is_clipped else "may not all be of"
    yield Line(0, f"The figures {doubt} one table, so it stretches to the wider class's: {span}.")
    if rate.line:
        yield Line(0, f"If they are, this line would narrow it: {rate.line}")


def _quoted(reasoner: Reasoner, lines: tuple[Rule, ...]) -> Iterator[Line]:
    for line in lines[:_LINES_QUOTED]:
        yield Line(1, with_all_trials(reasoner, line), "statement", line)
    if len(lines) > _LINES_QUOTED:
        yield Line(1, f"And {len(lines) - _LINES_QUOTED:,} more.")


def implicit_sentences(reasoner: Reasoner, trace: Trace, signs: Signs) -> Iterator[str]:
    """Yield what the opening of Why says of open classes, of rests and of idle absences."""
    firing = [s for s in trace.supports if s.fires and s.strength != (0, 1)]
    if any(isinstance(each.statement, OpenClass) for each in firing):
        yield "The general rate does not fit the answers that are still possible."
    subtracted = [
        signs.premises(each)
        for each in firing
        if isinstance(each.statement, Rest)
        if reasoner.rest_rate(each.statement).remainder.is_stretched
    ]
    if subtracted:
        which = f"The rate given {listed(subtracted, 3)}" if firing[1:] else "That rate"
        yield f"{which} is found by subtraction, and is kept wide to be safe."
    for rest, test in islice(_idle_absences(reasoner, trace), 1):
        is_counted = all(line.strength.is_counted for line in rest.lines)
        why = "the counts leave it no trials" if is_counted else "there are no counts to subtract"
        yield f"{capital(signs.described(test))} counts for nothing: it has no rate, and {why}."


def _idle_absences(reasoner: Reasoner, trace: Trace) -> Iterator[tuple[Rest, Conditions]]:
    """Yield the rests that say nothing and surely hold, where no other rule reads their topic."""
    applying = [s.statement for s in trace.supports if s.applies and s.strength != (0, 1)]
    rules = [each for each in applying if isinstance(each, Rule)]
    rates = reasoner.rests(trace.atom) if rules else []
    idle = [rate for rate in rates if rate.range == (0, 1) and {*rate.rule.parents} & {*rules}]
    logic = ConditionLogic(reasoner.other_statements() if idle else ())
    for rate in idle:
        rest = rate.rule
        others = (rule for rule in rules if rule not in rest.parents)
        read = {atom.predicate for rule in others for atom in atoms_in(rule.premises)}
        bindings = match(rest.conclusions[0].atom, trace.atom) or {}
        premises = substitute_all(rest.premises, bindings)
        is_unread = read.isdisjoint(atom.predicate for atom in atoms_in(rest.test))
        if is_unread and logic.implies(tuple(_certain(reasoner, premises)), premises):
            yield rest, substitute_all(rest.test, bindings)


def _certain(reasoner: Reasoner, premises: Conditions) -> Iterator[Condition]:
    """Yield what is certain of the atoms and scores that the premises read."""
    scores = scores_in(premises)
    for pattern in atoms_in(premises):
        if pattern not in scores:
            for atom in reasoner.matching(pattern) if pattern.variables() else [pattern]:
                c, d = reasoner.belief(atom)[:2]
                if c >= 1 or (d >= 1 and not pattern.variables()):
                    yield Literal(atom, Form.TRUE if c >= 1 else Form.FALSE)
        elif not pattern.variables() and (scored := reasoner.score(pattern)):
            yield ScoreTest(pattern, ">=", scored.totals[0])
            yield ScoreTest(pattern, "<=", scored.totals[1])
