"""Why an atom is believed as it is, in sentences whose arithmetic can be checked by hand."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator

from kbedit.belief.ranges import SURE
from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.analysis.near_misses import NearMiss
from kbedit.explain.text.combination import combination_lines
from kbedit.explain.text.contributions import contribution_lines, observation_lines, range_origin
from kbedit.explain.text.flow import by_itself
from kbedit.explain.text.flow_working import FlowWorking
from kbedit.explain.text.implicit_classes import origin_lines
from kbedit.explain.text.opening import Opening
from kbedit.explain.text.pools import pool_lines
from kbedit.explain.text.premises import score_lines
from kbedit.explain.text.why_not import RULES_TOLD, helpful_misses, miss_lines
from kbedit.explain.wording import (
    Explanation,
    Line,
    figure,
    instance_text,
    listed,
    short_name,
    verdict,
)
from kbedit.language.document.document import Document
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import (
    Atom,
    Form,
    Literal,
)
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.implicit_rules import ImplicitRule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import NetworkTrace, Support, Trace

PAGE_LINES = 60
_SUPPORTS_TOLD = 6  # of one atom, though all count
_DEEPEST_INDENT = 8


def why(
    reasoner: Reasoner,
    literal: Literal,
    *,
    asked: bool | None = None,
    length: int = PAGE_LINES,
    document: Document | None = None,
    proviso: str = "",
) -> Explanation:
    """Return the opening, and about `length` lines of working on the atom and what it rests on.

    Each atom is told once, the nearest first. `document` has the rules' notes.
    `asked` explains backward chaining's answer. Left unsaid, it holds when c2 < 1.
    `proviso` is what the answer still depends on, in words.
    """
    if literal.variables():
        raise ValueError(f"{literal} holds a variable; name the individual to be explained")
    explanation = _Explainer(reasoner, literal, asked, length, proviso).explanation()
    return with_note(explanation, document) if document is not None else explanation


def with_note(explanation: Explanation, document: Document) -> Explanation:
    """Add the author's comment on the rule that counts most."""
    rule, (headline, reasons, *rest) = explanation.leading, explanation.opening
    entries = document.find(rule) if isinstance(rule, Rule | Score) else ()
    if not (note := next(filter(None, map(document.note, entries)), None)):
        return explanation
    named = f" on {short_name(rule)}" if isinstance(rule, Rule) and rule.name else ""
    line = Line(0, f"Note{named}: {note}", "note", rule if isinstance(rule, Rule) else None)
    return explanation._replace(opening=(headline, reasons, line, *rest))


class _Explainer:
    def __init__(
        self, reasoner: Reasoner, goal: Literal, asked: bool | None, length: int, proviso: str
    ) -> None:
        self._proviso = proviso
        self._reasoner, self._goal, self._length = reasoner, goal, length
        self._trace, self._note = traces_for(reasoner, goal, asked)
        self._is_cut = False
        self._origins_told: set[Fact | Rule] = set()
        # A longer page has room for more of each atom's supports, too.
        self._supports_told = max(_SUPPORTS_TOLD, _SUPPORTS_TOLD * length // PAGE_LINES)

    def explanation(self) -> Explanation:
        told = Opening(self._reasoner, self._goal, self._trace(self._goal.atom))
        lines = [
            Line(0, told.headline(self._proviso), "verdict"),
            Line(0, " ".join(told.sentences()), subject=told.meant),
        ]
        lines += [Line(0, self._note, "warning")] * bool(self._note)
        base_rates = told.base_rates()
        lines += told.base_rate_lines(base_rates)
        page = tuple(self._page())
        return Explanation(page, tuple(lines), told.pulls, told.leading, base_rates, self._is_cut)

    def _page(self) -> Iterator[Line]:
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
            self._is_cut = True
            yield Line(0, f"To go further, ask why of {listed(list(waiting))}.", subject=waiting[0])

    def _section(self, atom: Atom) -> tuple[list[Line], list[Atom]]:
        trace = self._trace(atom)
        if trace.score:
            read = (other for each in trace.score.criteria for other in each.atoms_read())
            return list(score_lines(trace.score)), self._worth_a_section(read)
        if trace.network:
            return self._network_section(trace, trace.network)
        is_goal = atom == self._goal.atom
        lines = list(self._verdict(trace) if is_goal else ())
        told = _worth_telling(trace, self._supports_told)
        misses = helpful_misses(self._reasoner, trace, self._goal)
        if not is_goal:
            heading = verdict(
                atom, trace.belief, bool(self._proviso) and not self._is_stated(trace)
            )
            if len(told) == 1 and not (misses or told[0].rival) and self._is_plain(told[0]):
                source = "The base states" if told[0].statement else "The probability model gives"
                return [Line(0, f"{heading} {source} that.", "verdict", atom)], []
            if not told and not misses:
                return [], []
            lines.append(Line(0, heading, "verdict", atom))
        lines += self._own_lines(trace, told)
        if misses:
            lines += miss_lines(self._reasoner, misses)
        elif not told:
            lines.append(Line(1, "No fact states it, and no rule concludes it."))
        return lines, list(_rests_on(told, misses[:RULES_TOLD]))

    def _network_section(
        self, trace: Trace, network: NetworkTrace
    ) -> tuple[list[Line], list[Atom]]:
        working = FlowWorking(self._reasoner, trace, network, self._supports_told)
        own, lines = by_itself(trace), list[Line]()
        told = _worth_telling(own, self._supports_told) if own else []
        if own:
            lines += self._own_lines(own, told, working.has_steps)
        if not own or (network.stated and not working.has_steps):
            lines += _indented(working.table())
        if working.has_steps:
            start = "What is stated:" if network.stated else "Before any sign:"
            lines = [Line(1, start, "heading"), *_indented(lines)]
        lines += _indented(working.steps())
        misses = helpful_misses(self._reasoner, trace, self._goal) if not network.causes else []
        lines += miss_lines(self._reasoner, misses) if misses else ()
        self._is_cut |= working.is_cut
        is_goal = trace.atom == self._goal.atom
        heading = Line(
            0, verdict(trace.atom, trace.belief, bool(self._proviso)), "verdict", trace.atom
        )
        lines = [*(self._verdict(trace) if is_goal else [heading]), *lines]
        return lines, [*_rests_on(told, misses[:RULES_TOLD]), *working.rests_on()]

    def _own_lines(self, trace: Trace, told: list[Support], is_prior: bool = False) -> list[Line]:
        """Return the lines for these supports, and for how all the atom's supports combine."""
        lines, atom = list[Line](), trace.atom
        for support in told:
            lines.append(
                Line(1, instance_text(self._reasoner, support), "statement", support.statement)
            )
            lines += [
                line._replace(depth=line.depth + 2) for line in self._support_lines(atom, support)
            ]
        if len(told) < len(trace.supports):
            lines.append(Line(1, _the_rest(trace, told)))
            self._is_cut = True
        # An attribute's values are listed with their beliefs, which have the signs in them.
        combine = pool_lines if is_prior and trace.values else combination_lines
        return lines + _indented(combine(self._reasoner, trace))

    def _worth_a_section(self, atoms: Iterator[Atom]) -> list[Atom]:
        """A criterion's own line has already told what is merely stated."""
        return [atom for atom in atoms if not self._is_stated(self._trace(atom))]

    def _is_stated(self, trace: Trace) -> bool:
        supports = trace.supports
        return len(supports) == 1 and self._is_plain(supports[0]) and trace.belief in SURE

    def _verdict(self, trace: Trace) -> Iterator[Line]:
        goal, belief = self._goal, trace.belief
        yield Line(0, verdict(goal.atom, belief, bool(self._proviso)), "verdict", goal.atom)
        if goal.form is Form.FALSE:
            yield Line(1, f"So {goal} is {belief.negated()}: for and against change places.")
        elif goal.form is not Form.TRUE:
            yield Line(1, f"So {goal} holds with chance {figure(chance(goal.form, belief))}.")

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
            if isinstance(statement, ImplicitRule):
                yield from origin_lines(reasoner, statement, support)
            else:
                yield from (Line(0, text) for text in range_origin(reasoner, statement, support))
        if statement or support.cut:
            yield from contribution_lines(
                reasoner, support, _is_reference(self._trace(atom), support)
            )
        if isinstance(statement, Rule) and len(statement.conclusions) != 1:
            for literal, read in support.premises + support.alternatives:
                if abs(read - chance(literal.form, self._trace(literal.atom).belief)) > 1e-9:
                    yield Line(0, f"It reads {literal.atom} as that stands without this rule.")


def _indented(lines: Iterable[Line]) -> list[Line]:
    return [line._replace(depth=line.depth + 1) for line in lines]


def _is_reference(trace: Trace, support: Support) -> bool:
    references = (pool.reference for pool in trace.pools if pool.totals and pool.reference)
    return any(support.statement in (each.rule, *each.studies) for each in references)


def _worth_telling(trace: Trace, room: int) -> list[Support]:
    """Choose the strongest supports, a cover's ends, and one each against, overridden and cut."""
    supports = trace.supports
    if len(supports) <= room + 1:
        return list(supports)
    if any(pool.totals for pool in trace.pools):
        # Each class has its row in the pool, so only what a row cannot say needs telling here.
        ranked = sorted(supports, key=lambda s: (not _is_reference(trace, s), s.pooled))
        if room <= _SUPPORTS_TOLD:
            ranked = ranked[:1] + [
                s for s in ranked[1:] if s.fires and (s.fires < 1 or not s.pooled)
            ]
        return ranked[:room]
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


def _the_rest(trace: Trace, told: list[Support]) -> str:
    supports = trace.supports
    if any(pool.totals for pool in trace.pools):
        rest = [support for support in supports if support not in told]
        weighed = sum(bool(support.pooled and support.fires) for support in rest)
        idle = sum(not support.fires for support in rest)
        parts = [f"{weighed:,} weighed below"] * bool(weighed)
        parts += [f"{idle:,} with no part in it"] * bool(idle)
        return (
            f"And {len(rest):,} more, of them {listed(parts)}."
            if parts
            else f"And {len(rest):,} more."
        )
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
