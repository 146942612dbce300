"""The working for single premises: how far each is met, or why it fails, and how a score stands."""

from collections.abc import Iterator
from math import isclose

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.conditions.arithmetic import value_of
from kbedit.conditions.comparisons import why_meaningless
from kbedit.conditions.tags import tag_value
from kbedit.conditions.unification import match
from kbedit.explain.analysis.near_misses import NearMiss
from kbedit.explain.wording import Line, figure, in_words, listed, score_verdict
from kbedit.language.syntax.conditions import flattened, inputs_of, literals, tests_in
from kbedit.language.syntax.fold import ConditionFold, anatomy
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Comparison,
    CompoundCondition,
    Condition,
    Constant,
    Form,
    Literal,
    Membership,
    ScoreTest,
    ScoreTotal,
    TagTest,
    Term,
    ValueTest,
    show_conditions,
    show_term,
)
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import CompoundReading, Option, Scored, Support

_OPTIONS_TOLD = 40


def score_lines(scored: Scored) -> Iterator[Line]:
    """Yield a score's totals, how each criterion stands, and the sums."""
    yield Line(0, score_verdict(scored), "verdict", scored.atom)
    for each in scored.criteria:
        points = f"{each.shown_points} point{'s' * (each.shown_points != '1')}"
        yield _option_line(f"{points}, {_criterion_state(each)}", each)._replace(depth=1)
    sure: list[int | float] = []
    doubtful: list[int | float] = []
    for each in scored.criteria:
        if each.fewest_points is not None:
            doubtful += [min(each.fewest_points, 0), max(each.points or 0, 0)]
        elif each.points and each.refuted < 1:
            (sure if each.met >= 1 else doubtful).append(each.points)
    least, greatest = scored.totals
    if least == greatest:
        yield Line(1, f"Nothing that counts is open, so the total is {_sum(sure, least)}.")
        return
    losses, gains = [p for p in doubtful if p < 0], [p for p in doubtful if p > 0]
    yield Line(1, f"The least total is {_sum([*sure, *losses], least)}.")
    yield Line(1, f"The greatest total is {_sum([*sure, *gains], greatest)}.")


def compound_lines(reading: CompoundReading, opening: str = "") -> list[Line]:
    """Return how far a `|`, an `at least` or a test of a score or tag is met."""
    part, holds = reading.condition, reading.chance
    opening = opening or ("It needs" if holds else "It lacks")
    outcome = ", which is certain" if holds >= 1 else f" (chance {figure(holds)})" * bool(holds)
    if isinstance(part, AtLeast):
        return list(_options_lines(part, reading, opening, outcome))
    if isinstance(part, TagTest):
        why = _against_range(part, reading.belief or UNKNOWN)
    else:
        why = _against_totals(part, reading)
    text = f"{opening} {part}{outcome}: {why}."
    return [Line(0, text, "working", part.atom)]


def shortfall_lines(reasoner: Reasoner, miss: NearMiss, written: Condition) -> list[Line]:
    """Return why a premise of a rule does not hold."""
    if written in miss.compounds:
        return compound_lines(miss.compounds[written])
    text = _Shortfall(reasoner, miss, written)(substitute(written, miss.bindings))
    return [Line(0, text, "warning")]


class _Shortfall(ConditionFold[str]):
    """Says why a premise fails, given the premise with the values that were found for it."""

    def __init__(self, reasoner: Reasoner, miss: NearMiss, written: Condition) -> None:
        self._reasoner, self._miss, self._written = reasoner, miss, written

    def literal(self, condition: Literal) -> str:
        if condition.variables():
            tests = self._miss.tests_on(condition)
            where = f" with {listed(tests)}" if tests else ""
            return f"It lacks {condition}{where}: nothing of that form holds."
        belief = self._reasoner.belief(condition.atom)
        if belief != UNKNOWN:
            return f"It lacks {condition}: {condition.atom} is {in_words(belief)}."
        is_negated = condition.form is Form.FALSE and self._written in self._miss.rule.premises
        hint = " `not` needs evidence against; `unless` does not." * is_negated
        return f"It lacks {condition}: nothing is known of that.{hint}"

    def comparison(self, condition: Comparison) -> str:
        operator, left, right = condition
        if operator == "!=" and left == right and isinstance(left, Constant):
            return f"It needs {self._written}, but both are {show_term(left)}."
        return f"It needs {self._written}, but {condition} is false.{_arithmetic(condition)}"

    def assignment(self, condition: Assignment) -> str:
        why = _arithmetic(condition)
        return f"It needs {self._written}, but {condition} cannot be worked out.{why}"

    def score_test(self, condition: ScoreTest) -> str:
        return f"It lacks {condition}: nothing of that form holds."

    def score_total(self, condition: ScoreTotal) -> str:
        if condition.atom.variables() or not (scored := self._reasoner.score(condition.atom)):
            return f"It lacks {condition}: nothing of that form holds."
        return f"It lacks {condition}: the total is {scored.totals}, and is not settled."

    def tag_test(self, condition: TagTest) -> str:
        if condition.variables():
            return f"It lacks {condition}: nothing of that form holds."
        why = _against_range(condition, self._reasoner.belief(condition.atom))
        return f"It lacks {condition}: {why}."

    def membership(self, condition: Membership) -> str:
        return f"It needs {self._written}, but {condition} is false.{_arithmetic(condition)}"

    def at_least(self, condition: AtLeast) -> str:
        return f"It lacks {show_conditions((condition,))}: nothing of that form holds."


def _options_lines(
    part: AtLeast, reading: CompoundReading, opening: str, outcome: str
) -> Iterator[Line]:
    wanted = "one of these" if part.count == 1 else f"at least {part.count} of these"
    if not reading.chance:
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
    """Yield each value that the instance works out, with the figures put in."""
    premises = support.statement.premises if isinstance(support.statement, Rule) else ()
    values = dict(support.bindings)
    for part in premises:
        if isinstance(part, Assignment) and part.variable in values:
            inputs = {v: value for v, value in values.items() if v != part.variable}
            yield f"It works out {substitute(part, inputs)} = {show_term(values[part.variable])}."


def _arithmetic(test: ValueTest) -> str:
    """Return a sentence to append, on what the formulas in a ground test come to."""
    if inputs_of(test):
        return ""
    if why := why_meaningless(test, {}):
        return f" The arithmetic gives no value: {why}."
    formulas = (each for each in anatomy(test).values if not isinstance(each, Term))
    told = [show_term(value_of(each, {})) for each in formulas]
    return f" The arithmetic gives {listed(told)}." if told else ""


def _against_range(test: TagTest, belief: Belief) -> str:
    return f"{test.atom} is {belief}, so {test.tag} is {figure(tag_value(test, belief.range))}"


def _against_totals(test: ScoreTest | ScoreTotal, reading: CompoundReading) -> str:
    if reading.score is None:
        return "there is no such score"
    least, greatest = totals = reading.score.totals
    told = f"the total is {totals}"
    if not isinstance(test, ScoreTest):
        return f"{told}, and is not settled"
    if least == greatest or reading.chance or not least <= test.threshold <= greatest:
        return told
    if test.operator == "=":
        return f"{told}, and is not settled"
    if test.operator in (">", ">="):
        return f"{told}, and only {least} is sure"
    return f"{told}, and could still be {greatest}"


def _criterion_state(criterion: Option) -> str:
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
    """Return whether a criterion is wholly open although every reading that it tests is known."""
    is_open = option.points is not None and not (option.met or option.refuted)
    tests = tests_in(option.conditions)
    is_plain = not any(isinstance(part, CompoundCondition) for part in option.conditions)
    is_read = all(_has_one(each, values) for each in open_ended)
    is_sure = all(each.chance >= 1 for each in option.readings)
    return is_open and bool(tests) and is_plain and is_read and is_sure


def _sum(points: list[int | float], total: int | float) -> str:
    if len(points) < 2:
        return str(total)
    if not isclose(sum(points), total, abs_tol=1e-9):
        return f"{total}, since criteria that exclude each other cannot count together"
    return f"{' + '.join(map(str, points)).replace('+ -', '− ')} = {total}"
