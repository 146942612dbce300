"""What a conclusion depends on most: its sources, further trials, and what is not yet known."""

from itertools import count
from typing import NamedTuple

from kbedit.belief.ranges import Belief, Range, show_probability
from kbedit.belief.trials import is_moderate, range_from_trials, trials_from_range
from kbedit.explain.analysis.dependencies import Dependencies
from kbedit.explain.wording import Explanation, Line, with_all_trials
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.search.slicing import statements_for

MORE_TRIALS = 20

_MOST_TRIED = 60  # of the sources; a third as many rules for trials, and as many unknowns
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


class Question(NamedTuple):
    atom: Atom
    if_true: Belief
    if_false: Belief
    swing: float  # between those two
    otherwise: Atom | None = None  # for a reading, "false" is this one, across the threshold


class WhatMatters(NamedTuple):
    """Each list is best first."""

    atom: Atom
    belief: Belief
    removals: list[Removal]
    trials: list[MoreTrials]
    questions: list[Question]
    is_partial: bool  # there was too much to try it all, so the nearest and strongest were tried
    quotes: dict[Source, str]  # the text of each source, with its logged trials counted in

    def explanation(self) -> Explanation:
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
            "Worth finding out, and how far apart the two answers leave it:": [
                f"{show_probability(swing):7}  {atom}: {shown(yes)} if true,"
                f" {shown(no)} if {otherwise or 'false'}"
                for atom, yes, no, swing, otherwise in self.questions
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
    dependencies = Dependencies(reasoner, atom)
    cost = max(dependencies.size, len(statements_for(reasoner.rulebook, atom)), 1)
    cost *= dependencies.difficulty
    most = max(min(_MOST_TRIED, _WORK // cost), _FEWEST_TRIED)
    sources, unknowns = list(dependencies.sources), dependencies.worth_asking()
    statements = [source for source in sources if not isinstance(source, Observation)]
    narrowed = [(s, after) for s in statements if (after := _after_more_trials(reasoner, s))]
    tried = sources[:most], narrowed[: most // 3], unknowns[: most // 3]
    total, done = len(tried[0]) + len(tried[1]) + len(tried[2]), count()

    def step() -> None:
        reasoner.progress("Trying what matters", next(done), total)

    # Under c1 a belief depends on the edits before it, which must not pass for an effect.
    now = reasoner.what_if(atom) if reasoner.settings.c1 else reasoner.belief(atom)
    removals, trials, questions = [], [], []
    for source in tried[0]:
        step()
        without = reasoner.what_if(atom, without=[source])
        removals.append(Removal(source, without, _distance(now, without)))
    for statement, after in tried[1]:
        step()
        then = reasoner.what_if(atom, ranges={statement: after})
        trials.append(MoreTrials(statement, then, now.range.width - then.range.width))
    for unknown in tried[2]:
        step()
        other = dependencies.other_readings.get(unknown)
        findings = [Fact(unknown), Fact(other)] if other else _findings(reasoner, unknown)
        yes, no = (reasoner.what_if(atom, assume=[found]) for found in findings)
        questions.append(Question(unknown, yes, no, _distance(yes, no), other))
    return WhatMatters(
        atom,
        now,
        sorted(removals, key=lambda removal: -round(removal.shift, 9)),
        sorted((t for t in trials if t.narrowing > _NO_EFFECT), key=lambda t: -t.narrowing),
        sorted((q for q in questions if q.swing), key=lambda question: -round(question.swing, 9)),
        dependencies.is_partial or total < len(sources) + len(narrowed) + len(unknowns),
        {source: with_all_trials(reasoner, source) for source, *_ in (*removals, *trials)},
    )


def _findings(reasoner: Reasoner, atom: Atom) -> list[Fact | Observation]:
    """That it is true, and that it is false. A model's variable is observed, not stated."""
    facts = [Fact(atom, True), Fact(atom, False)]
    is_modelled = reasoner.rulebook.model.owns(atom)
    return [Observation(fact.literal) if is_modelled else fact for fact in facts]


def _distance(one: Belief, other: Belief) -> float:
    distance = (abs(one.c - other.c) + abs(one.d - other.d)) / 2
    return distance if distance > _NO_EFFECT else 0.0


def _after_more_trials(reasoner: Reasoner, statement: Fact | Rule) -> Range | None:
    """None for a statement that trials would not narrow."""
    standing = reasoner.standing(statement)
    g, method = reasoner.settings.g, reasoner.settings.method
    is_tried = isinstance(statement, Rule) or standing.counts.trials > 0
    has_room = standing.range.width > _NO_EFFECT and is_moderate(g, method)
    if standing.kind not in ("counted", "stated") or not (is_tried and has_room):
        return None
    successes, trials = trials_from_range(standing.range, g, method)
    rate = successes / trials if trials else 0.5
    return range_from_trials(successes + rate * MORE_TRIALS, trials + MORE_TRIALS, g, method)
