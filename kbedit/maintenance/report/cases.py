"""The part of a report that works through cases: answers, results, graphs and reasons."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, Range
from kbedit.consulting.adviser import Adviser
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.view import CaseView, Goal, Result, view_of
from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.support_graph import Unfolding, support_graph
from kbedit.explain.text.opening import opening
from kbedit.explain.wording import in_words, per_cent, per_cent_range
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Case, Expectation, Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Constant, Literal, sorted_atoms
from kbedit.language.vocabulary.wording import criterion_text
from kbedit.maintenance.report.knowledge import RuleRow
from kbedit.reasoning.program.implicit_rules import OpenClass, Rest
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Scored
from kbedit.workspace.expectations import failed_expectations

_MOST_REASONS = 12
_MOST_INDIVIDUALS = 30
_NOBODY = ""  # the subject of the page on what is so in general
_STATES = {Range(1, 1): "met", Range(0, 0): "not met", Range(0, 1): "not known"}
_GRAPH = Unfolding(3, 18)  # no more than can be read on a page


class ResultRow(NamedTuple):
    label: str
    verdict: str
    figures: str
    range: Range | None  # None for a contradiction, or a goal without results


class Reason(NamedTuple):
    rule: RuleRow
    remark: str


class Account(NamedTuple):
    """Why one result is as it is."""

    result: ResultRow
    summary: str
    reasons: list[Reason]
    more: int  # rules that played a part and are not listed
    diagram: Diagram | None


class ScoreSheet(NamedTuple):
    label: str
    totals: str
    criteria: list[tuple[object, str, str]]  # points, what earns them, and whether it is met


class CasePage(NamedTuple):
    title: str
    answers: list[tuple[str, str]]
    results: list[ResultRow]
    advice: list[tuple[str, str]]  # each goal, and its verdict
    scores: list[ScoreSheet]
    accounts: list[Account]
    expected: int = 0
    failures: Sequence[str] = ()
    questions: Sequence[str] = ()  # that are still open
    closing: str = ""
    warnings: tuple[str, ...] = ()


class CasePages:
    """It sets views of cases on pages. `graphs` is how many of a page's results are drawn."""

    def __init__(self, adviser: Adviser, rows: Mapping[Rule, RuleRow], graphs: int) -> None:
        self._adviser, self._rows, self._graphs = adviser, rows, graphs
        self._vocabulary = adviser.questionnaire.vocabulary

    def of_case(self, view: CaseView, kept: Case | None) -> CasePage:
        view = self._adviser.with_questions(view)
        reasoner = self._adviser.reasoner(view.consultation)
        expected = [s for s in (kept.statements if kept else ()) if isinstance(s, Expectation)]
        failures = [each.cause for each in failed_expectations(reasoner, expected)]
        page = self._page(reasoner, f"Case {view.consultation.name}", view)
        return page._replace(expected=len(expected), failures=failures)

    def of_stated_facts(
        self, reasoner: Reasoner, statements: Sequence[Statement]
    ) -> tuple[list[CasePage], int]:
        """Return a page for each individual that the base mentions, and how many are left out.

        `reasoner` has no case open.
        """
        stated: defaultdict[Constant, list[Fact | Observation]] = defaultdict(list)
        for each in dict.fromkeys(statements):
            if isinstance(each, Fact | Observation):
                stated[self._individual(each.literal.atom)].append(each)
        if self._view_about(_NOBODY, (), reasoner).goals:
            stated.setdefault(_NOBODY, [])
        pages = []
        for done, who in enumerate(list(stated)[:_MOST_INDIVIDUALS]):
            reasoner.progress("Working through the facts", done, len(stated))
            view = self._view_about(who, stated[who], reasoner)
            pages.append(self._page(reasoner, "In general" if who == _NOBODY else str(who), view))
        return pages, len(stated) - len(pages)

    def _individual(self, atom: Atom) -> Constant:
        predicate = self._vocabulary.of(atom)
        first = atom.args[0] if predicate and predicate.subjects else None
        return first if isinstance(first, Constant) else _NOBODY

    def _view_about(
        self, who: Constant, facts: Sequence[Fact | Observation], reasoner: Reasoner
    ) -> CaseView:
        """Leave out what belongs on another page, and what nothing bears on."""
        consultation = Consultation(str(who), who, tuple(facts))
        view = view_of(self._adviser.questionnaire, reasoner, consultation)
        goals = (
            goal
            for goal in view.goals
            if any(r.belief != UNKNOWN and self._individual(r.atom) == who for r in goal.results)
        )
        scores = (each for each in view.scores if self._individual(each.atom) == who)
        return replace(view, goals=tuple(goals), scores=tuple(scores))

    def _page(self, reasoner: Reasoner, title: str, view: CaseView) -> CasePage:
        is_consulted = reasoner.subject is not None
        subject = view.consultation.subject
        rows: list[ResultRow] = []
        accounts: list[Account] = []
        for goal in view.goals:
            leading = goal.leading
            for result in goal.listed:
                reasoner.tick()
                rows.append(row := _row(result, goal))
                if result in leading and (reasons := list(self._reasons(reasoner, result.atom))):
                    literal, more = Literal(result.atom), max(len(reasons) - _MOST_REASONS, 0)
                    is_drawn = len(accounts) < self._graphs
                    diagram = support_graph(reasoner, literal, _GRAPH) if is_drawn else None
                    summary = opening(
                        reasoner, literal, subject, False, self._vocabulary, goal.proviso.text
                    )
                    accounts.append(Account(row, summary, reasons[:_MOST_REASONS], more, diagram))
        rows += (ResultRow(goal.text, "not known", "", None) for goal in view.goals_without_results)
        scored = (reasoner.score(each.atom) for each in view.scores)
        return CasePage(
            title,
            [(each.text, each.shown) for each in view.answers],
            rows,
            [(goal.text, goal.verdict) for goal in view.goals] if is_consulted else [],
            [self._sheet(each, subject) for each in scored if each],
            accounts,
            questions=[each.text for each in view.questions],
            closing=view.closing,
            warnings=view.warnings,
        )

    def _sheet(self, scored: Scored, subject: Constant | None) -> ScoreSheet:
        score, criteria = scored.statement, list[tuple[object, str, str]]()
        for written, option in zip(score.criteria, scored.criteria, strict=True):
            met = Range(option.met, max(option.met, 1 - option.refuted))
            state = _STATES.get(met) or per_cent_range(met)
            text = criterion_text(written, score.head, self._vocabulary)
            criteria.append((option.shown_points, text, state))
        return ScoreSheet(self._vocabulary.word(scored.atom, subject), str(scored.totals), criteria)

    def _reasons(self, reasoner: Reasoner, goal: Atom) -> Iterator[Reason]:
        """The rules that apply to it or lead to its signs, then those beneath their premises."""
        atoms, seen, told = [goal], {goal}, set()
        for atom in atoms:
            reasoner.tick()
            if scored := reasoner.score(atom):
                read = {each for option in scored.criteria for each in option.atoms_read()}
                atoms += sorted_atoms(read - seen)
                seen |= read
            trace = reasoner.trace(atom)
            for support in sorted(trace.supports, key=lambda each: bool(each.rival)):
                rule = support.statement
                if not (isinstance(rule, Rule) and support.applies):
                    continue
                takes_part = support.fires or support.pooled
                if rule in self._rows and rule not in told:
                    told.add(rule)
                    winners = (
                        self._rows.get(d.rule)
                        for d in support.defeaters
                        if isinstance(d.rule, Rule)
                    )
                    by = ", ".join(f"rule {n}" for n in sorted({w.number for w in winners if w}))
                    if not takes_part:
                        remark = f"overridden by {by}" if by else "overridden"
                    elif support.applies < 1:
                        remark = f"its conditions are {per_cent(support.applies)} sure"
                    else:
                        remark = ""
                    yield Reason(self._rows[rule], remark)
                for line, remark in _lines_behind(rule) if takes_part else ():
                    if line in self._rows and line not in told:
                        told.add(line)
                        yield Reason(self._rows[line], remark)
                if takes_part:
                    atoms += (fresh := [a for a in support.atoms_read() if a not in seen])
                    seen.update(fresh)
            for sign in trace.network.signs if trace.network else ():
                for rule in (
                    each for each in sign.rules if each in self._rows and each not in told
                ):
                    told.add(rule)
                    yield Reason(self._rows[rule], "")


def _lines_behind(rule: Rule) -> list[tuple[Rule, str]]:
    """Return the lines that a class which nobody wrote comes from, each with a remark."""
    if isinstance(rule, Rest):
        return [(line, "it does not apply, so its cases are left out") for line in rule.siblings]
    lines = rule.lines if isinstance(rule, OpenClass) else ()
    return [(line, "it may still apply") for line in lines]


def _row(result: Result, goal: Goal) -> ResultRow:
    belief = result.belief
    if belief.status == "contradiction":
        return ResultRow(result.title, "a contradiction", "the rules say both yes and no", None)
    verdict = in_words(belief, bool(goal.proviso.text))
    if result.is_tied:
        verdict = "tied for likeliest"
    elif result == goal.best and 0 < belief.low <= 0.5:
        verdict = "the likeliest"
    about = {"estimate": "about ", "cutoff": "after cutoffs, "}.get(belief.status, "")
    return ResultRow(result.title, verdict, about + per_cent_range(belief.range), belief.range)
