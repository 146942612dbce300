"""What a conclusion depends on most: its sources, further trials, and what is not yet known."""

from itertools import count
from typing import NamedTuple, cast

from kbedit.belief.ranges import UNKNOWN, Belief, show_probability
from kbedit.belief.trials import is_moderate, trials_from_range
from kbedit.explain.analysis.dependencies import Dependencies
from kbedit.explain.questions.judging import AnswerEffect, distance
from kbedit.explain.questions.questionnaire import Questionnaire, has_value
from kbedit.explain.questions.ranking import Question, rank
from kbedit.explain.wording import Explanation, Line, with_all_trials
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Counts, Fact, Rule
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.what_if import WhatIf

MORE_TRIALS = 20

_MOST_TRIED = 60  # of the sources and of the questions, and a third as many rules for trials
_FEWEST_TRIED = 3
_WORK = 12_000  # in statements: each what-if reasons afresh on all that bear on the conclusion
_NO_EFFECT = 1e-9
_ROWS_PRINTED = 10

Source = Fact | Rule | Observation


class Removal(NamedTuple):
    statement: Source
    without: Belief
    shift: float  # the mean of how far low and high move


class MoreTrials(NamedTuple):
    statement: Fact | Rule
    then: Belief  # after MORE_TRIALS more, at the rate so far
    narrowing: float


class Unknown(NamedTuple):
    """A question, with the answers that leave the conclusion highest and lowest."""

    atom: Atom
    if_true: Belief
    if_false: Belief
    worth: float  # as Consult ranks it; 0 if it matters only together with others
    otherwise: Atom | None  # where the answer is a value, "false" is this one
    tells: str

    def __str__(self) -> str:
        if not self.worth:
            return f"{self.atom} {self.tells}"
        yes, no = shown(self.if_true), shown(self.if_false)
        return f"{self.atom}: {yes} if true, {no} if {self.otherwise or 'false'}"


class WhatMatters(NamedTuple):
    """Each list is best first."""

    atom: Atom
    belief: Belief
    removals: list[Removal]
    trials: list[MoreTrials]
    questions: list[Unknown]
    is_partial: bool  # there was too much to try it all, so the nearest and strongest were tried
    quotes: dict[Source, str]  # the text of each source, with its logged trials counted in
    instead: str = ""  # why nothing was tried

    def explanation(self) -> Explanation:
        if self.instead:
            return Explanation((Line(0, self.instead, subject=self.atom),))
        lines = [Line(0, f"What matters to {self.atom}, now {self.belief}", "heading")]
        lines += [Line(1, PARTIAL_NOTE, "warning")] * self.is_partial
        sections = {
            "Without each source, and how far that moves it:": [
                f"{show_probability(shift):7}  {shown(without):16}  {self.quotes[statement]}"
                for statement, without, shift in self.removals
            ],
            f"After {MORE_TRIALS} more trials at the same rate, and how much that narrows it:": [
                f"{show_probability(narrowing):7}  {shown(then):16}  {self.quotes[statement]}"
                for statement, then, narrowing in self.trials
            ],
            "Worth finding out, and how much it would tell:": [
                f"{show_probability(each.worth):7}  {each}" for each in self.questions
            ],
        }
        for heading, rows in sections.items():
            empty = f"{heading.split(',')[0]}: no single change moves it."
            lines.append(Line(1, heading if rows else empty))
            lines += [Line(2, row) for row in rows[:_ROWS_PRINTED]]
            if len(rows) > _ROWS_PRINTED:
                lines.append(Line(2, f"And {len(rows) - _ROWS_PRINTED} more."))
        return Explanation(tuple(lines))


PARTIAL_NOTE = "It rests on too much to try it all; these are the nearest and strongest."


def shown(belief: Belief) -> str:
    if belief.status == "contradiction":
        return "contradiction"
    return f"about {belief}" if belief.status == "estimate" else str(belief)


def what_matters(reasoner: Reasoner, atom: Atom) -> WhatMatters:
    if scored := reasoner.score(atom):
        instead = (
            f"{atom} is {scored.totals}. Why lists its criteria; "
            "to rank them, choose a conclusion that tests it."
        )
        return WhatMatters(atom, UNKNOWN, [], [], [], False, {}, instead)
    dependencies, what_if = Dependencies(reasoner, atom), WhatIf(reasoner, atom)
    cost = max(dependencies.size, len(what_if.statements), 1)
    cost = cost * dependencies.difficulty + what_if.atoms_by_recursion()
    most = max(min(_MOST_TRIED, _WORK // cost), _FEWEST_TRIED)
    sources = list(dependencies.sources)
    statements = [source for source in sources if not isinstance(source, Observation)]
    narrowed = [(s, after) for s in statements if (after := _more_trials(reasoner, s))]
    tried = sources[:most], narrowed[: most // 3]
    total, done = len(tried[0]) + len(tried[1]), count()

    def step() -> None:
        reasoner.progress("Trying what matters", next(done), total)

    # Under c1 a belief depends on the edits before it, which must not pass for an effect.
    now = what_if.belief() if reasoner.settings.c1 else reasoner.belief(atom)
    removals, trials = [], []
    for source in tried[0]:
        step()
        without = what_if.belief(without=[source])
        removals.append(Removal(source, without, distance(now, without)))
    for statement, after in tried[1]:
        step()
        then = what_if.belief(trials={statement: after})
        trials.append(MoreTrials(statement, then, now.range.width - then.range.width))
    ranked = rank(
        Questionnaire.of(reasoner),
        reasoner,
        [atom],
        lambda finding: {atom: what_if.belief(assume=[finding])},
        most=most,
    )
    return WhatMatters(
        atom,
        now,
        sorted(removals, key=lambda removal: -round(removal.shift, 9)),
        sorted((t for t in trials if t.narrowing > _NO_EFFECT), key=lambda t: -t.narrowing),
        [_unknown(each, atom, now) for each in ranked.questions if each.topic != atom],
        dependencies.is_partial or ranked.is_partial or total < len(sources) + len(narrowed),
        {source: with_all_trials(reasoner, source) for source, *_ in (*removals, *trials)},
    )


def _unknown(question: Question, goal: Atom, now: Belief) -> Unknown:
    def then(outcome: AnswerEffect) -> Belief:
        return outcome.beliefs.get(goal, now)

    topic, first, last = question.topic, question.outcomes[0], question.outcomes[-1]
    other = None
    if has_value(topic):
        last, *_ = ordered = sorted(question.outcomes, key=lambda o: then(o).range.middle)
        first = ordered[-1]
        other = topic.with_value(last.value) if last is not first else None
        topic = topic.with_value(first.value)
    return Unknown(topic, then(first), then(last), question.worth, other, question.tells)


def _more_trials(reasoner: Reasoner, statement: Fact | Rule) -> Counts | None:
    """Return further trials at its rate so far, or None if trials would not narrow it."""
    standing = reasoner.standing(statement)
    g, method = reasoner.settings.g, reasoner.settings.method
    is_tried = isinstance(statement, Rule) or standing.counts.trials > 0
    has_room = standing.range.width > _NO_EFFECT and is_moderate(g, method)
    if standing.kind not in ("counted", "stated") or not (is_tried and has_room):
        return None
    is_counted = standing.kind == "counted"
    successes, trials = (
        standing.counts if is_counted else trials_from_range(standing.range, g, method)
    )
    rate = successes / trials if trials else 0.5
    return Counts(cast(int, rate * MORE_TRIALS), MORE_TRIALS)  # the expected number, unrounded
