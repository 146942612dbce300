"""The lines of an explanation, and beliefs, figures and lists in words.

Conditions get their words from `kbedit.language.vocabulary.wording`.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import inf
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import Belief, Range, show_probability
from kbedit.language.syntax.fold import Rewriter
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import (
    Atom,
    Term,
    Variable,
    show_term,
)
from kbedit.reasoning.defeat.precedence import Cause
from kbedit.reasoning.program.implicit_rules import ImplicitRule, OpenClass
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Scored, Support

_NAMES_LISTED = 5
DISPUTED = 0.5  # the conflict from which an undecided range is called a dispute

CAUSES: dict[Cause, str] = {
    "overrides": "the base says that it overrides this one",
    "certain": "a certain rule overrides an uncertain one",
    "specific": "that rule is about a more specific class",
    "vague": "this rule has too few trials yet to differ from that one",
}


class Line(NamedTuple):
    """One line of an explanation, and what a click on it leads to."""

    depth: int
    text: str
    role: OneOf["verdict", "statement", "working", "warning", "heading", "offer", "note"] = (
        "working"
    )
    subject: Atom | Fact | Rule | None = None


class Pull(NamedTuple):
    """How far one sign moves a belief."""

    sign: str
    weight: float  # of evidence: positive if it raises the belief
    rate: Range  # given this sign
    chance: float  # that the sign counts
    rule: Rule | None
    likelihood_ratio: float | None = None  # if its evidence flows back

    @property
    def figure(self) -> str:
        ratio = self.likelihood_ratio
        return per_cent_range(self.rate) if ratio is None else f"odds × {times(ratio)}"

    @property
    def label(self) -> str:
        """The sign without the quotation marks that only a sentence needs."""
        is_alone = self.sign.count("“") == 1
        return self.sign.replace("“", "").replace("”", "") if is_alone else self.sign


class Pulls(NamedTuple):
    """Where a belief starts, and how each sign moves it from there."""

    where: str  # the reference class, such as "in general"
    start: float  # the rate there
    rule: Rule | None
    signs: tuple[Pull, ...]  # strongest first
    support: Range | None = None  # what facts and reasons give, if it starts from them instead

    @property
    def figure(self) -> str:
        return per_cent_range(self.support) if self.support else per_cent(self.start)


class Explanation(NamedTuple):
    lines: tuple[Line, ...]  # the working, if there is an opening
    opening: tuple[Line, ...] = ()
    pulls: Pulls | None = None
    leading: Statement | None = None  # what counts most
    base_rates: tuple[Rule, ...] = ()  # what the opening's offer adds
    is_cut: bool = False  # whether a longer page would tell more

    def __str__(self) -> str:
        parts = filter(None, (self.opening, self.lines))
        return "\n\n".join("\n".join("  " * each.depth + each.text for each in p) for p in parts)


def figure(value: float | Decimal) -> str:
    """Return a probability with digits enough to calculate with, however small it is."""
    if not 0 < value < 0.1:
        return show_probability(float(value))
    digits, e, exponent = f"{Decimal(value):.4g}".partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + e + exponent


def short_range(shown: Range) -> str:
    """Return a range as tables and graphs give it, with a digit fewer than the working has."""
    return f"[{show_probability(shown.low, 3)}, {show_probability(shown.high, 3)}]"


def per_cent(chance: float, places: int = 0) -> str:
    """Return a percentage with digits enough that what is uncertain never reads as 0% or 100%."""
    share = 100 * chance
    while 0 < chance < 1 and places < 12 and not 10**-places <= round(share, places) < 100:
        places += 1
    return f"{share:.{places}f}".removesuffix(".0") + "%"


def times(ratio: float) -> str:
    """Return a likelihood ratio to the two digits that are worth remembering."""
    if 10 <= ratio < 1e6:
        return f"{ratio:,.0f}"
    return "∞" if ratio == inf else f"{ratio:.{3 if 0.95 < ratio < 1.1 else 2}g}"


def per_cent_range(shown: Range, places: int = 0) -> str:
    low, high = (per_cent(end, places) for end in shown)
    if low == high:
        return low
    if shown.high == 1:
        return f"at least {low}" if shown.low else "anything from 0 to 100%"
    return f"{low.removesuffix('%')} to {high}" if shown.low else f"at most {high}"


def per_cent_belief(belief: Belief, places: int = 0) -> str:
    if belief.status == "contradiction":
        return "contradiction"
    return "about " * (belief.status == "estimate") + per_cent_range(belief.range, places)


def range_or_contradiction(belief: Belief) -> Range | str:
    return "contradiction" if belief.status == "contradiction" else belief.range


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(things: Sequence[object], most: int = _NAMES_LISTED) -> str:
    """Return "a, b and c", or the first few and how many more."""
    names = [str(thing) for thing in things[:most]]
    if len(things) > most:
        names.append(f"{len(things) - most:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def verdict(subject: object, belief: Belief, is_provisional: bool = False) -> str:
    if belief.status == "contradiction":
        return f"{subject} is a contradiction: it is certainly true and certainly false."
    numbers = {"estimate": f"about {belief}", "cutoff": f"{belief} after cutoffs"}
    return f"{subject} is {in_words(belief, is_provisional)}: {numbers.get(belief.status, belief)}."


def score_verdict(scored: Scored) -> str:
    text = scored.statement.text
    called = f"{scored.atom}, {text}," if text and "?" not in text else scored.atom
    return f"{called} is {scored.totals}."


def in_words(belief: Belief, is_provisional: bool = False) -> str:
    if belief.status == "contradiction":
        return "a contradiction"
    side, strength = ("true", belief.c) if belief.c >= belief.d else ("false", belief.d)
    if strength == 0:
        return "unknown"
    if strength >= 1 and belief.status != "estimate":
        return f"{side} as things stand" if is_provisional else f"certainly {side}"
    if strength < 0.6 and belief.conflict >= DISPUTED:
        return "in dispute"
    if strength <= 0.5:
        return "undecided"
    degree = "very probably" if strength >= 0.95 else "probably"
    return f"{degree} {side}" + (", though disputed" if belief.conflict >= DISPUTED else "")


def short_name(statement: Statement | None) -> str:
    if statement is None:
        return "the probability model"
    if not isinstance(statement, Fact | Rule):
        return str(statement)
    if statement.name is not None:
        return show_term(statement.name)
    return str(statement.literal) if isinstance(statement, Fact) else outline(statement)


def outline(rule: Rule) -> str:
    """Return the bare premises and conclusions, without arguments that are all variables."""
    own = rule.member if isinstance(rule, OpenClass) else rule.premises
    premises = " & ".join(map(str, _outlined.each(own)))
    if isinstance(rule, ImplicitRule):
        premises += " (still possible)" if isinstance(rule, OpenClass) else " (the rest)"
    conclusions = " | ".join(map(str, _outlined.each(rule.conclusions))) or "false"
    if rule.is_otherwise:
        return f"otherwise {conclusions}"
    return f"base {conclusions}" if rule.is_base_rate else f"{premises} → {conclusions}"


class _WithoutArguments(Rewriter):
    def atom(self, atom: Atom) -> Atom:
        return atom if len(atom.variables()) < len(atom.args) else Atom(atom.predicate)


_outlined = _WithoutArguments()


def bindings_text(bindings: Iterable[tuple[Variable, Term]]) -> str:
    return ", ".join(f"{variable} = {show_term(value)}" for variable, value in bindings)


def with_all_trials(reasoner: Reasoner, statement: Statement) -> str:
    """Return the statement with its log counted in: a rule written `0 of 0` may be at 7 of 8."""
    if isinstance(statement, Fact | Rule) and statement.name and statement.strength.counts:
        counts = reasoner.standing(statement).counts
        statement = statement.with_strength(statement.strength._replace(counts=counts))
    return str(statement)


def instance_text(reasoner: Reasoner, support: Support) -> str:
    """Return the statement, with the values of its variables."""
    if support.statement is None:
        return "The probability model"
    text, values = with_all_trials(reasoner, support.statement), bindings_text(support.bindings)
    return f"{text}, with {values}" if values else text
