"""Tells how a score stands, and how far a `|`, an `at least` or a test of a score is met."""

from collections.abc import Iterator

from kbedit.conditions.arithmetic import as_constant, calculator
from kbedit.conditions.unification import match
from kbedit.explain.wording import Line, figure, listed, score_verdict
from kbedit.language.syntax.conditions import flattened, literals
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    AtLeast,
    Comparison,
    Literal,
    ScoreTest,
    show_conditions,
    show_term,
)
from kbedit.reasoning.trace.records import CompoundReading, Option, Scored, Support

_OPTIONS_TOLD = 40


def score_lines(scored: Scored) -> Iterator[Line]:
    """Its totals, each criterion, and the sums."""
    yield Line(0, score_verdict(scored), "verdict", scored.atom)
    for each in scored.criteria:
        points = f"{each.points} point{'s' * (each.points != 1)}"
        yield _option_line(f"{points}, {_state(each)}", each)._replace(depth=1)
    sure = [each.points for each in scored.criteria if each.met >= 1 and each.points]
    doubtful = [each.points or 0 for each in scored.criteria if max(each.met, each.refuted) < 1]
    least, greatest = scored.totals
    if least == greatest:
        yield Line(1, f"Nothing that counts is open, so the total is {_sum(sure, least)}.")
        return
    losses, gains = [p for p in doubtful if p < 0], [p for p in doubtful if p > 0]
    yield Line(1, f"The least total is {_sum([*sure, *losses], least)}.")
    yield Line(1, f"The greatest total is {_sum([*sure, *gains], greatest)}.")


def compound_lines(reading: CompoundReading, opening: str = "") -> Iterator[Line]:
    """A sentence on the whole, and then a line for each alternative."""
    part, holds = reading.condition, reading.chance
    opening = opening or ("It needs" if holds else "It lacks")
    outcome = "" if not holds else ", which is certain"
    if 0 < holds < 1:
        outcome = f" (chance {figure(holds)})"
    if isinstance(part, ScoreTest):
        yield Line(
            0, f"{opening} {part}{outcome}: {_against_totals(part, reading)}.", "working", part.atom
        )
        return
    wanted = "one of these" if part.count == 1 else f"at least {part.count} of these"
    if not holds:
        possible = sum(each.met > 0 for each in reading.options)
        if 0 < possible < part.count:
            outcome = f", for only {possible} {'has' if possible == 1 else 'have'} support"
        elif possible:
            outcome = ", for so many never hold together"
        else:
            wanted = "every one of these" if part.count == 1 else wanted
    yield Line(0, f"{opening} {wanted}{outcome}:")
    for each in reading.options[:_OPTIONS_TOLD]:
        state = "met" if each.met >= 1 else f"met with chance {figure(each.met)}"
        yield _option_line(state if each.met else "not met", each)._replace(depth=1)
    if len(reading.options) > _OPTIONS_TOLD:
        yield Line(1, f"And {len(reading.options) - _OPTIONS_TOLD:,} more.")


def computed_lines(support: Support) -> Iterator[str]:
    """Each value that the instance works out, with the figures put in."""
    premises = support.statement.premises if isinstance(support.statement, Rule) else ()
    values = dict(support.bindings)
    for part in premises:
        if isinstance(part, Assignment) and part.variable in values:
            inputs = {v: value for v, value in values.items() if v != part.variable}
            yield f"It works out {substitute(part, inputs)} = {show_term(values[part.variable])}."


def worked_out(test: Comparison) -> str:
    """What the arithmetic in a ground comparison comes to, as a sentence to append."""
    sums = (side for side in (test.left, test.right) if isinstance(side, Arithmetic))
    values = (as_constant(calculator(side, {})(())) for side in sums)
    told = ["no value" if value is None else show_term(value) for value in values]
    return f" The arithmetic gives {listed(told)}." if told else ""


def _against_totals(test: ScoreTest, reading: CompoundReading) -> str:
    if reading.score is None:
        return "there is no such score"
    least, greatest = totals = reading.score.totals
    told = f"the total is {totals}"
    if least == greatest or reading.chance or not least <= test.threshold <= greatest:
        return told
    if test.operator == "=":
        return f"{told}, and is not settled"
    if test.operator in (">", ">="):
        return f"{told}, and only {least} is sure"
    return f"{told}, and could still be {greatest}"


def _state(criterion: Option) -> str:
    chances = {"met": criterion.met, "refuted": criterion.refuted}
    if sure := [word for word, chance in chances.items() if chance >= 1]:
        return sure[0]
    told = [f"{word} with chance {figure(chance)}" for word, chance in chances.items() if chance]
    return listed(told) or "open"


def _option_line(state: str, option: Option) -> Line:
    text = f"{state.capitalize()}: {show_conditions(option.conditions)}."
    parts = flattened(option.conditions)
    open_ended = [literal for literal in literals(parts) if literal.variables()]
    values = [each.literal for each in option.readings if each.literal not in parts]
    if values:
        text += f" There is {listed(values)}."
    unread = [each.atom for each in open_ended if not _has_one(each, values)]
    if unread and max(option.met, option.refuted) < 1:
        text += f" Nothing is known of {listed(unread)}."
    if _needs_a_declaration(option, open_ended, values):
        text += " A value refutes it only if it is declared as the only one, such as a `number`."
    return Line(0, text, subject=next(iter(option.atoms_read()), None))


def _has_one(pattern: Literal, values: list[Literal]) -> bool:
    return any(match(pattern.atom, value.atom) is not None for value in values)


def _needs_a_declaration(option: Option, open_ended: list[Literal], values: list[Literal]) -> bool:
    """Whether a criterion is wholly open although every reading that it tests is known."""
    is_open = option.points is not None and not (option.met or option.refuted)
    tests = [part for part in option.conditions if isinstance(part, Comparison)]
    is_plain = not any(isinstance(part, AtLeast | ScoreTest) for part in option.conditions)
    is_read = all(_has_one(each, values) for each in open_ended)
    is_sure = all(each.chance >= 1 for each in option.readings)
    return is_open and bool(tests) and is_plain and is_read and is_sure


def _sum(points: list[int | float], total: int | float) -> str:
    if len(points) < 2:
        return str(total)
    return f"{' + '.join(map(str, points)).replace('+ -', '− ')} = {total}"
