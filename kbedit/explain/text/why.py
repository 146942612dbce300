"""Why an atom is believed as it is, in sentences whose arithmetic can be checked by hand."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from kbedit.belief.ranges import SURE, UNKNOWN, Range
from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.analysis.instances import defeaters_of
from kbedit.explain.analysis.near_misses import NearMiss, near_misses
from kbedit.explain.text.combination import combination_lines
from kbedit.explain.text.compounds import compound_lines, score_lines, worked_out
from kbedit.explain.text.contributions import contribution_lines, range_origin
from kbedit.explain.text.observations import observation_lines
from kbedit.explain.text.suggestions import probably_meant
from kbedit.explain.wording import (
    Explanation,
    Line,
    counted,
    figure,
    in_words,
    instance_text,
    listed,
    short_name,
    verdict,
    with_all_trials,
)
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import (
    Assignment,
    Atom,
    Comparison,
    Constant,
    Form,
    Literal,
    show_conditions,
    show_term,
)
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import resolution_would_help
from kbedit.reasoning.trace.records import Support, Trace

PAGE_LINES = 60
_SUPPORTS_TOLD = 6
_NEAR_RULES_TOLD = 4
_DEEPEST_INDENT = 8


def why(
    reasoner: Reasoner, literal: Literal, *, asked: bool | None = None, length: int = PAGE_LINES
) -> Explanation:
    """The atom, then what it rests on, each told once and nearest first, for about `length` lines.

    `asked` explains backward chaining's answer. Left unsaid, it holds when c2 < 1.
    """
    if literal.variables():
        raise ValueError(f"{literal} holds a variable; name the individual to be explained")
    return Explanation(tuple(_Teller(reasoner, literal, asked, length).page()))


class _Teller:
    def __init__(self, reasoner: Reasoner, goal: Literal, asked: bool | None, length: int) -> None:
        self._reasoner, self._goal, self._length = reasoner, goal, length
        self._trace, self._note = traces_for(reasoner, goal, asked)
        self._origins_told: set[Fact | Rule] = set()
        # A longer page has room for more of each atom's supports, too.
        self._supports_told = max(_SUPPORTS_TOLD, _SUPPORTS_TOLD * length // PAGE_LINES)

    def page(self) -> Iterator[Line]:
        root = self._goal.atom
        sections: dict[Atom, list[Line]] = {}
        under: dict[Atom, list[Atom]] = {root: []}
        waiting, used = deque([root]), 0
        while waiting and (used < self._length or not sections):
            self._reasoner.progress("Explaining", used, self._length)
            atom = waiting.popleft()
            sections[atom], rests_on = self._section(atom)
            used += len(sections[atom])
            for other in rests_on:
                if other not in under:
                    under[other] = []
                    under[atom].append(other)
                    waiting.append(other)
        stack = [(root, 0)]
        while stack:
            atom, depth = stack.pop()
            indent = min(depth, _DEEPEST_INDENT)
            yield from (line._replace(depth=line.depth + indent) for line in sections.get(atom, ()))
            stack += [(other, depth + 1) for other in reversed(under[atom])]
        if waiting:
            yield Line(0, f"To go further, ask why of {listed(list(waiting))}.", subject=waiting[0])

    def _section(self, atom: Atom) -> tuple[list[Line], list[Atom]]:
        trace = self._trace(atom)
        if trace.score:
            read = (other for each in trace.score.criteria for other in each.atoms_read())
            return list(score_lines(trace.score)), self._worth_a_section(read)
        is_goal = atom == self._goal.atom
        lines = list(self._opening(trace) if is_goal else ())
        told = _worth_telling(trace.supports, self._supports_told)
        misses = self._near_misses(trace, is_goal)
        if not is_goal:
            heading = verdict(atom, trace.belief)
            if len(told) == 1 and not misses and self._is_plain(told[0]):
                source = "The base states" if told[0].statement else "The probability model gives"
                return [Line(0, f"{heading} {source} that.", "verdict", atom)], []
            if not told and not misses:
                return [], []
            lines.append(Line(0, heading, "verdict", atom))
        for support in told:
            lines.append(
                Line(1, instance_text(self._reasoner, support), "statement", support.statement)
            )
            lines += [
                line._replace(depth=line.depth + 2) for line in self._support_lines(atom, support)
            ]
        if len(told) < len(trace.supports):
            lines.append(Line(1, _the_rest(trace.supports, told)))
        combined = combination_lines(self._reasoner, trace)
        lines += [line._replace(depth=line.depth + 1) for line in combined]
        if misses:
            lines += self._miss_lines(misses)
        elif not told:
            lines.append(Line(1, "No fact states it, and no rule concludes it."))
        return lines, list(_rests_on(told, misses[:_NEAR_RULES_TOLD]))

    def _worth_a_section(self, atoms: Iterator[Atom]) -> list[Atom]:
        """A criterion's own line has already told what is merely stated."""

        def is_told(trace: Trace) -> bool:
            supports = trace.supports
            return len(supports) == 1 and self._is_plain(supports[0]) and trace.belief in SURE

        return [atom for atom in atoms if not is_told(self._trace(atom))]

    def _opening(self, trace: Trace) -> Iterator[Line]:
        goal, belief = self._goal, trace.belief
        yield Line(0, verdict(goal.atom, belief), "verdict", goal.atom)
        if len(trace.supports) > 1 and belief.status != "contradiction":
            yield from (Line(1, text) for text in _gist(trace.supports))
        if goal.form is Form.FALSE:
            yield Line(1, f"So {goal} is {belief.negated()}: for and against change places.")
        elif goal.form is not Form.TRUE:
            yield Line(1, f"So {goal} holds with chance {figure(chance(goal.form, belief))}.")
        if not trace.supports and (meant := probably_meant(self._reasoner, goal.atom)):
            yield Line(1, f"Did you mean {meant}?", "warning", meant)
        if belief == UNKNOWN and resolution_would_help(self._reasoner, goal, []):
            yield Line(1, "Chaining finds nothing, but asking by resolution does.", "warning")
        if self._note:
            yield Line(1, self._note, "warning")

    def _is_plain(self, support: Support) -> bool:
        statement, model = support.statement, self._reasoner.model
        if isinstance(statement, Rule) or support.cut or support.defeaters:
            return False
        if statement is None:
            return not (model and model.observations)
        return not self._reasoner.standing(statement).counts.trials

    def _support_lines(self, atom: Atom, support: Support) -> Iterator[Line]:
        statement, reasoner = support.statement, self._reasoner
        if statement is None and reasoner.model:
            seen = observation_lines(reasoner.model, atom, support.strength.low, reasoner.progress)
            yield from (Line(0, text) for text in seen)
        elif statement and support.applies and statement not in self._origins_told:
            self._origins_told.add(statement)
            yield from (Line(0, text) for text in range_origin(reasoner, statement, support))
        if statement or support.cut:
            yield from contribution_lines(reasoner, support)
        if isinstance(statement, Rule) and len(statement.conclusions) != 1:
            for literal, read in support.premises + support.alternatives:
                if abs(read - chance(literal.form, self._trace(literal.atom).belief)) > 1e-9:
                    yield Line(0, f"It reads {literal.atom} as that stands without this rule.")

    def _near_misses(self, trace: Trace, is_goal: bool) -> list[NearMiss]:
        """Those that would help a goal that falls short, or a premise that nothing speaks of."""
        belief, against = trace.belief, is_goal and self._goal.form is Form.FALSE
        is_blank = not (belief.c or belief.d or belief.status == "contradiction")
        falls_short = is_goal and (belief.d if against else belief.c) <= 0.5
        if not (is_blank or falls_short) or belief.status == "contradiction":
            return []
        present = {support.statement for support in trace.supports}
        return [
            miss
            for miss in near_misses(self._reasoner, trace.atom)
            if miss.rule not in present and (is_blank or _leans(miss.strength, against))
        ]

    def _miss_lines(self, misses: list[NearMiss]) -> Iterator[Line]:
        yield Line(1, "The nearest rules that do not apply:")
        for miss in misses[:_NEAR_RULES_TOLD]:
            yield Line(2, with_all_trials(self._reasoner, miss.rule), "statement", miss.rule)
            for written, lack in zip(miss.lacking, miss.lacks(), strict=True):
                if written in miss.compounds:
                    told = compound_lines(miss.compounds[written])
                    yield from (line._replace(depth=line.depth + 3) for line in told)
                    continue
                if isinstance(lack, Assignment):
                    text = f"It needs {written}, but {lack} cannot be worked out."
                elif isinstance(lack, Comparison):
                    text = f"It needs {written}, but {lack} is false.{worked_out(lack)}"
                    if lack == ("!=", lack.left, lack.left) and isinstance(lack.left, Constant):
                        text = f"It needs {written}, but both are {show_term(lack.left)}."
                elif not isinstance(lack, Literal):
                    text = f"It lacks {show_conditions((lack,))}: nothing of that form holds."
                elif lack.variables():
                    tests = miss.tests_on(lack)
                    where = f" with {listed(tests)}" if tests else ""
                    text = f"It lacks {lack}{where}: nothing of that form holds."
                else:
                    belief = self._reasoner.belief(lack.atom)
                    text = f"It lacks {lack}: {lack.atom} is {in_words(belief)}."
                    if belief == UNKNOWN:
                        text = f"It lacks {lack}: nothing is known of that."
                        text += " `not` needs evidence against; `unless` does not." * (
                            lack.form is Form.FALSE and written in miss.rule.premises
                        )
                yield Line(3, text, "warning")
        if len(misses) > _NEAR_RULES_TOLD:
            yield Line(2, f"And {counted(len(misses) - _NEAR_RULES_TOLD, 'more rule')}.")


def _gist(supports: tuple[Support, ...]) -> Iterator[str]:
    """Who speaks on each side, strongest first, and who is silenced, in one line."""
    speaking = [support for support in supports if support.c or support.d]
    groups = {
        "For": [support.statement for support in speaking if support.c >= support.d],
        "Against": [support.statement for support in speaking if support.c < support.d],
    }
    parts = [
        f"{side}: {listed(list(dict.fromkeys(map(short_name, statements))))}."
        for side, statements in groups.items()
        if statements
    ]
    silenced: dict[str, dict[str, None]] = defaultdict(dict)
    for support in supports:
        for defeater in defeaters_of(support)[:1]:
            who = f"{short_name(defeater.rule)} {'partly ' * (support.fires > 0)}silences"
            silenced[who][short_name(support.statement)] = None
    if silenced:
        silencings = [f"{who} {listed(list(whom))}" for who, whom in silenced.items()]
        parts.append(f"Precedence: {listed(silencings)}.")
    if parts:
        yield " ".join(parts)


def _leans(strength: Range, against: bool) -> bool:
    return strength.middle < 0.5 if against else strength.middle > 0.5


def _worth_telling(supports: tuple[Support, ...], room: int) -> list[Support]:
    """The strongest, but first the ends of a cover, and one each against, silenced and cut."""
    if len(supports) <= room + 1:
        return list(supports)
    indices = range(len(supports))
    covered = [i for i in indices if supports[i].pooled and supports[i].fires]
    notable = [
        min(covered, key=lambda i: supports[i].strength.low, default=0),
        max(covered, key=lambda i: supports[i].strength.high, default=0),
        max(indices, key=lambda i: supports[i].c),
        max(indices, key=lambda i: supports[i].d),
        max(indices, key=lambda i: supports[i].applies - supports[i].fires),
        max(indices, key=lambda i: supports[i].cut is not None),
    ]
    return [supports[i] for i in sorted(list(dict.fromkeys([*notable, *range(room)]))[:room])]


def _the_rest(supports: tuple[Support, ...], told: list[Support]) -> str:
    statements = Counter(support.statement for support in supports)
    statements -= Counter(support.statement for support in told)
    parts = [f"{n:,} of " * (n > 1) + short_name(each) for each, n in statements.most_common()]
    return f"And {statements.total():,} more: {listed(parts)}."


def _rests_on(told: list[Support], misses: list[NearMiss]) -> Iterator[Atom]:
    for support in told:
        yield from support.atoms_read()
    for miss in misses:
        lacks = (lack for lack in miss.lacks() if isinstance(lack, Literal))
        yield from (lack.atom for lack in lacks if not lack.variables())
        yield from (atom for each in miss.compounds.values() for atom in each.atoms_read())
