"""What the reasoner tells of its work, as plain data that is safe to hand to another thread."""

from dataclasses import dataclass
from itertools import chain
from math import inf
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.belief.totals import Totals
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Counts, Fact, Rule
from kbedit.language.syntax.terms import (
    Atom,
    CompoundCondition,
    Condition,
    Literal,
    Term,
    Variable,
)
from kbedit.reasoning.defeat.classes import PoolMethod
from kbedit.reasoning.defeat.precedence import Cause
from kbedit.reasoning.grounding.ground_rules import Cutoff

Method = OneOf["independent", "shared", "loop", "group", "network", "sampled"]


class Change(NamedTuple):
    atom: Atom
    before: Belief
    after: Belief


class Standing(NamedTuple):
    """A statement's strength under the current settings, with its logged trials counted in."""

    range: Range  # for the conclusion as written
    counts: Counts
    kind: OneOf["certain", "counted", "stated", "derived", "implicit"]


class Reading(NamedTuple):
    """A ground premise and the chance that it holds."""

    literal: Literal
    chance: float

    def atoms_read(self) -> list[Atom]:
        return [self.literal.atom]


class Option(NamedTuple):
    """A criterion of a score, or one side of a `|` or `at least`."""

    conditions: tuple[Condition, ...]  # ground, but for its own variables
    met: float  # the chance
    refuted: float  # for a criterion; the rest is the chance that it is open
    readings: tuple[Reading, ...]  # its literals at any depth, with each value that is believed
    scores: tuple[Atom, ...]  # those that it tests, with the atoms whose tags it tests
    points: int | float | None = None  # the most, if they depend on an answer
    fewest_points: int | float | None = None  # while that answer is not settled

    @property
    def shown_points(self) -> str:
        is_settled = self.fewest_points is None
        return str(self.points) if is_settled else f"{self.fewest_points} to {self.points}"

    def atoms_read(self) -> list[Atom]:
        return [*(reading.literal.atom for reading in self.readings), *self.scores]


class Scored(NamedTuple):
    """A score as it stands for someone."""

    atom: Atom
    statement: Score
    totals: Totals
    criteria: tuple[Option, ...]


class CompoundReading(NamedTuple):
    """A ground `|`, `at least` or test of a score or tag, and the chance that it holds."""

    condition: CompoundCondition
    chance: float
    options: tuple[Option, ...]  # none for a test
    score: Scored | None  # for a test of a score
    belief: Belief | None = None  # that a test of a tag reads

    def atoms_read(self) -> list[Atom]:
        read = [atom for option in self.options for atom in option.atoms_read()]
        return list(dict.fromkeys(read)) if self.options else atoms_in([self.condition])


class Awaited(NamedTuple):
    """A rule that must be ruled out before an `otherwise` holds."""

    rule: Rule
    ruled_out: float  # the chance
    causes: tuple[Reading | CompoundReading, ...]  # what holds that rules it out
    lapsed: tuple[Literal, ...]  # its premises that no rule can give any more
    unsettled: tuple[Atom, ...]  # what it reads that is not yet known


class Defeater(NamedTuple):
    rule: Fact | Rule
    cause: Cause
    chance: float  # that it defeats the support


@dataclass(frozen=True, slots=True)
class Support:
    """One fact or rule instance that bears on an atom."""

    statement: Fact | Rule | None  # None for the probability model
    bindings: tuple[tuple[Variable, Term], ...]
    strength: Range  # for the atom itself, with `not` folded in
    premises: tuple[Reading, ...]
    alternatives: tuple[Reading, ...]  # what it also needs to support one of `q | r`
    exceptions: tuple[tuple[Reading, ...], ...]  # each ground exception that has any evidence
    defeaters: tuple[Defeater, ...]
    applies: float  # the chance that the premises hold and no exception does
    fires: float  # the chance that it applies and nothing defeats it
    c: float  # its contribution
    d: float
    pooled: bool  # a rate that counts only through the pool
    cut: Cutoff | None
    # For a rule about another value of the same attribute, that value. Its evidence for that one
    # then shows in `strength` and `d` as evidence against this one.
    rival: Atom | None = None
    compounds: tuple[CompoundReading, ...] = ()  # the premises that are not literals
    compound_exceptions: tuple[tuple[Reading | CompoundReading, ...], ...] = ()  # that hold one
    is_start: bool = False  # a fact or reason that takes the place of the rates' reference
    awaited: tuple[Awaited, ...] = ()  # by an `otherwise`, whose premises are all their causes
    is_denial: bool = False  # a certain rule read backwards, from the first of `premises`

    def atoms_read(self) -> list[Atom]:
        plain = (self.premises, self.alternatives, *self.exceptions)
        found = [reading.literal.atom for readings in plain for reading in readings]
        for each in (*self.compounds, *chain(*self.compound_exceptions)):
            found += each.atoms_read()
        return found + [a for each in self.awaited for a in each.unsettled if not a.variables()]


class Scenario(NamedTuple):
    """One way the shared evidence can turn out, and the atom's evidence in it."""

    given: tuple[Literal, ...]
    chance: float
    only_for: float
    only_against: float
    conflict: float


class WeighedClass(NamedTuple):
    """A class of individuals, and how often the atom holds in it."""

    rule: Rule  # one of its rates, whose premises name the class
    studies: tuple[Rule, ...]  # its rates for this atom; with none, it shares what the others leave
    range: Range
    prior: float  # the centre in its parent class, or an even share
    centre: float  # (s + k·prior) / (t + k), or the middle of the range; scaled over the values
    weight: float  # ln(centre / the centre of the pool's reference)


class Dropped(NamedTuple):
    rule: Rule
    beside: Rule  # the reference, or a counted rule, that its trials cannot tell it from


class TotalWeight(NamedTuple):
    """One way to total the classes' weights of evidence."""

    weight: float
    score: float  # the start's centre × e^weight
    other_scores: float  # the same for "no", or summed over an attribute's other values
    chance: float  # score / (score + other_scores)
    error_scale: float
    range: Range  # the chance, moved each way by the scaled sampling error
    scores: tuple[float, ...]  # of every value, in the order of the trace's `values`
    start: float  # the centre that the weights move
    error: tuple[float, float]  # down and up, the root of the sum of squares


class Figures(NamedTuple):
    """What a class or a group brings to one way of totalling."""

    centre: float
    error: tuple[float, float]  # what it adds to the sampling error, down and up, in log-odds
    weight: float  # ln(centre / its reference's centre)
    weight_for_no: float


class Row(NamedTuple):
    """A class or a group in a weighing."""

    own: "WeighedClass | Weighing"
    reference: "WeighedClass | Weighing | None"  # None if it is a reference itself
    figures: tuple[Figures, ...]  # for each total


class Weighing(NamedTuple):
    """Classes that are weighed together. Those that share an ancestor are first a group."""

    references: tuple[Row, ...]  # the first is the start, unless facts and reasons are
    rows: tuple[Row, ...]
    totals: tuple[TotalWeight, ...]  # if they are independent, and if they overlap
    range: Range


class Start(NamedTuple):
    """The facts and reasons that take the reference's place. Tuples go by the trace's `values`."""

    belief: Belief | None  # by Dempster's rule; None if they name only other values
    reasons: tuple[tuple[tuple[float, float], ...], ...]  # the (c, d) of each source
    stated: tuple[Range, ...]  # from an attribute's two-sided facts, if it has any
    named: tuple[Range | None, ...]  # what each value that they name comes to in the end
    rates: "Pool | None"  # what the rates give by themselves
    is_outdone: bool  # the support is one-sided, and the rates are stronger on that side


class Pool(NamedTuple):
    """How the rates come to one range, where one set of them applies.

    The method `cover` means that several classes were joined for want of a base rate.
    """

    chance: float  # that it is this set
    method: PoolMethod
    range: Range
    reference: WeighedClass | None
    classes: tuple[WeighedClass, ...]
    dropped: tuple[Dropped, ...]  # overridden rates are in the supports' defeaters
    prior_trials: float  # k
    weighing: Weighing | None
    start: Start | None

    @property
    def totals(self) -> tuple[TotalWeight, ...]:
        return self.weighing.totals if self.weighing else ()


class Value(NamedTuple):
    """One value of an attribute, and what each kind of source says of it."""

    atom: Atom | None  # None for all the values of an open list that nothing mentions
    belief: Belief
    reasons: Belief  # its own one-sided facts and reasons, combined as if independent
    stated: Range | None  # from the individual's two-sided facts
    pooled: Range | None  # from the rates, if that is the same in every world


class Member(NamedTuple):
    atom: Atom
    alone: Belief  # without the clauses that tie it
    belief: Belief


class GroupTrace(NamedTuple):
    """Atoms that constraints and alternatives tie. They all have the same conflict."""

    members: tuple[Member, ...]
    clauses: tuple[Rule, ...]
    are_independent_rivals: bool  # each excludes every other, and they share no evidence


Finding = tuple[Atom, Belief]  # what is stated of a sign, or of one of its values


class CauseState(NamedTuple):
    """One state of a sign's causes, given the earlier signs."""

    given: tuple[Literal, ...]
    rate: float  # of what is stated of the sign
    chances: tuple[float, float]  # of this state if the atom is true, and if not


class Sign(NamedTuple):
    """One step from the chance before any sign to the chance after them all, by the centres."""

    findings: tuple[Finding, ...]  # past a few dozen signs, the last step has all the others
    rules: tuple[Rule, ...]  # its rows
    route: tuple[Atom, ...]  # the variables between the atom and the sign
    arrows: tuple[bool, ...]  # whether each link on the way to the sign leads from cause to effect
    before: float
    after: float
    # How likely it is if the atom is true, and if not, given the earlier signs. None if the sign
    # is idle, or if any so far is uncertain.
    rates: tuple[float, float] | None
    is_idle: bool  # it has a row for only one state of its causes, and so moves nothing
    lacks_rows: bool  # some state of its causes has no row, and counts as the average
    states: tuple[CauseState, ...]  # what the rates are summed over, if those are few
    mixture: tuple[Scenario, ...]  # each way that an uncertain sign may be, and the chance then
    power: float  # to which its likelihood is raised, to allow for overlap

    @property
    def likelihood_ratio(self) -> float:
        """The factor by which it multiplies the odds."""
        above, below = self.rates or (
            self.after * (1 - self.before),
            self.before * (1 - self.after),
        )
        return above / below if below else inf if above else 1.0

    @property
    def moves(self) -> bool:
        return not self.is_idle and abs(self.likelihood_ratio - 1) > 1e-6


class TableRow(NamedTuple):
    """What an atom's rules give in one state of its causes."""

    given: tuple[Literal, ...]
    chance: float  # of that state; before any sign, if the atom is one or has some
    range: Range
    centre: float | None  # None if no rate applies
    rules: tuple[Rule, ...]


class NetworkTrace(NamedTuple):
    """An atom that is a variable or a sign of a network. Only a variable has the last five.

    An attribute among the causes, or on a route, has a variable for its value.
    """

    stated: tuple[Finding, ...]  # if it is a sign
    causes: tuple[Atom, ...]  # the variables that its rules read
    reached: tuple[Atom, ...]  # the variables to which evidence flows back through its rules
    rules: tuple[Rule, ...]  # those that make its rows
    rows: tuple[TableRow, ...]  # likeliest first; of many, only the likeliest
    is_idle: bool  # a sign that moves nothing
    impossible: tuple[Finding, ...]  # all the signs, if nothing could give them
    before: Range | None = None  # with no sign stated
    centre_before: float = 0.0
    centre: float = 0.0
    signs: tuple[Sign, ...] = ()  # strongest first; none unless some sign rests on the atom
    independent: Range | None = None  # if the belief is wider than this, to allow for overlap


@dataclass(frozen=True, slots=True)
class Trace:
    """How one atom's belief comes from its direct supports."""

    atom: Atom
    belief: Belief
    supports: tuple[Support, ...]  # strongest first, ties by text
    method: Method
    pooled: Range | None  # what the pooled supports give, if that is the same in every world
    shared: tuple[Atom, ...]  # the uncertain atoms that reach this one more than once
    scenarios: tuple[
        Scenario, ...
    ]  # by the values of `shared`; if too many, one scenario with nothing given
    loop: tuple[Atom, ...]
    pools: tuple[Pool, ...] = ()  # likeliest first; of many, only the likeliest
    values: tuple[
        Value, ...
    ] = ()  # of an attribute, all the individual's; they are decided together
    group: GroupTrace | None = None  # if its supports alone do not add up to its belief
    network: NetworkTrace | None = None  # if its belief, or its effect, comes from a network
    score: Scored | None = None  # if the atom is one; it then has no belief and no supports


class Step(NamedTuple):
    """A fact or rule instance that backward chaining met."""

    atom: Atom
    statement: Fact | Rule | None
    bindings: tuple[tuple[Variable, Term], ...]
    weight: float
    skipped: Cutoff | None
    idle: OneOf["overridden", "does not apply"] | None = None  # why a step taken gave nothing


class Answer(NamedTuple):
    literal: Literal
    belief: Belief  # in the literal, so with `not` folded in
    steps: tuple[Step, ...]

    @property
    def totals(self) -> Totals | None:
        """What a score has in place of a belief. No field, so that an answer unpacks as three."""
        return None


class ScoreAnswer(Answer):
    _totals: Totals

    def __new__(cls, score: Atom, totals: Totals) -> "ScoreAnswer":
        answer = super().__new__(cls, Literal(score), UNKNOWN, ())
        answer._totals = totals
        return answer

    @property
    def totals(self) -> Totals:
        return self._totals
