"""The part of a report that works through cases: answers, results, graphs and reasons."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.support_graph import Unfolding, support_graph
from kbedit.explain.text.opening.sentences import opening
from kbedit.explain.wording import in_words, per_cent, per_cent_range
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Expectation, Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, sorted_atoms
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.maintenance.report.knowledge import RuleRow
from kbedit.maintenance.report.sentences import criterion_text
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Scored
from kbedit.workspace.cases import OpenCase
from kbedit.workspace.expectations import failed_expectations

_MOST_REASONS = 12
_MOST_INDIVIDUALS = 30
_STATES = {Range(1, 1): "met", Range(0, 0): "not met", Range(0, 1): "not known"}
_GRAPH = Unfolding(3, 18)  # no more than can be read on a page


class ResultRow(NamedTuple):
    label: str
    verdict: str
    figures: str
    range: Range | None  # None for a contradiction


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
    ruled_out: list[str]  # values of attributes
    scores: list[ScoreSheet]
    accounts: list[Account]
    expected: int = 0
    failures: Sequence[str] = ()


class CasePages:
    """`reasoner` has no case open. `graphs` is how many of a case's first results are drawn."""

    def __init__(
        self, reasoner: Reasoner, vocabulary: Vocabulary, rows: Mapping[Rule, RuleRow], graphs: int
    ) -> None:
        self._base, self._vocabulary, self._rows, self._graphs = reasoner, vocabulary, rows, graphs
        self._branch = reasoner.branch()
        self._in_base = reasoner.beliefs()

    def of_case(self, case: OpenCase, title: str) -> CasePage:
        reasoner = self._branch
        reasoner.open_case(case.statements)
        subject = reasoner.subject
        beliefs = {
            atom: belief
            for atom, belief in reasoner.beliefs().items()
            if belief != self._in_base.get(atom) or subject in atom.args
        }
        lines = case.kept.statements if case.kept else ()
        expected = [each for each in lines if isinstance(each, Expectation)]
        failures = [each.cause for each in failed_expectations(reasoner, expected)]
        page = self._page(reasoner, title, subject, case.statements, beliefs)
        return page._replace(expected=len(expected), failures=failures)

    def of_stated_facts(self, statements: Sequence[Statement]) -> tuple[list[CasePage], int]:
        """A page for each individual that the base itself mentions, and how many are left out."""
        stated: defaultdict[Constant | None, list[Statement]] = defaultdict(list)
        beliefs: defaultdict[Constant | None, dict[Atom, Belief]] = defaultdict(dict)
        for each in dict.fromkeys(statements):
            if isinstance(each, Fact | Observation):
                stated[self._individual(each.literal.atom)].append(each)
        for atom, belief in self._in_base.items():
            beliefs[self._individual(atom)][atom] = belief
        subjects = list(stated | {None: []} if self._results(beliefs[None], ()) else stated)
        pages = []
        for done, who in enumerate(subjects[:_MOST_INDIVIDUALS]):
            self._base.progress("Working through the facts", done, len(subjects))
            title = "In general" if who is None else str(who)
            pages.append(self._page(self._base, title, who, stated[who], beliefs[who]))
        return pages, len(subjects) - len(pages)

    def _individual(self, atom: Atom) -> Constant | None:
        predicate = self._vocabulary.of(atom)
        first = atom.args[0] if predicate and predicate.subjects else None
        return first if isinstance(first, Constant) else None

    def _page(
        self,
        reasoner: Reasoner,
        title: str,
        subject: Constant | None,
        stated: Sequence[Statement],
        beliefs: Mapping[Atom, Belief],
    ) -> CasePage:
        findings = [each for each in stated if isinstance(each, Fact | Observation)]
        answers = [self._answer(reasoner, each, subject) for each in findings]
        results = {
            atom: _result(self._vocabulary.word(atom, subject), beliefs[atom])
            for atom in self._results(beliefs, [each.literal.atom for each in findings])
        }
        scored = (
            reasoner.score(a)
            for a in sorted_atoms(reasoner.scores())
            if self._individual(a) == subject
        )
        scores = [self._sheet(each, subject) for each in scored if each]
        accounts: list[Account] = []
        ranked, ruled_out = set(), []
        for atom in list(results):
            reasoner.tick()
            if self._vocabulary.is_attribute(atom):  # its values share one account, the first's
                if (rivals := (atom.predicate, atom.args[:-1])) in ranked:
                    if beliefs[atom].high == 0:
                        ruled_out.append(results.pop(atom).label)
                    continue
                ranked.add(rivals)
                if 0 < beliefs[atom].low <= 0.5:
                    results[atom] = results[atom]._replace(verdict="the likeliest")
            if reasons := list(self._reasons(reasoner, atom)):
                is_drawn = len(accounts) < self._graphs
                diagram = support_graph(reasoner, Literal(atom), _GRAPH) if is_drawn else None
                more = max(len(reasons) - _MOST_REASONS, 0)
                summary = opening(reasoner, Literal(atom), subject, None, False, self._vocabulary)
                accounts.append(
                    Account(results[atom], summary, reasons[:_MOST_REASONS], more, diagram)
                )
        return CasePage(title, answers, list(results.values()), ruled_out, scores, accounts)

    def _sheet(self, scored: Scored, subject: Constant | None) -> ScoreSheet:
        score, criteria = scored.statement, list[tuple[object, str, str]]()
        for written, option in zip(score.criteria, scored.criteria, strict=True):
            met = Range(option.met, max(option.met, 1 - option.refuted))
            state = _STATES.get(met) or per_cent_range(met)
            text = criterion_text(written.conditions, score.head, self._vocabulary)
            criteria.append((written.points, text, state))
        return ScoreSheet(self._vocabulary.word(scored.atom, subject), str(scored.totals), criteria)

    def _answer(
        self, reasoner: Reasoner, finding: Fact | Observation, subject: Constant | None
    ) -> tuple[str, str]:
        atom, form = finding.literal
        predicate = self._vocabulary.of(atom)
        question, answer = (
            self._vocabulary.word(atom, subject),
            "yes" if form is Form.TRUE else "no",
        )
        if predicate and predicate.has_value and atom.args:
            question = predicate.heading(atom.args[:-1], subject)
            answer = f"{form.value}{atom.args[-1]}"
        if isinstance(finding, Fact) and (shown := reasoner.standing(finding).range) != (1, 1):
            answer += f" ({per_cent_range(shown)})"
        return question, answer

    def _results(self, beliefs: Mapping[Atom, Belief], stated: Sequence[Atom]) -> list[Atom]:
        """Each attribute's values by their middles, and then the other goals by their lows."""
        places = {
            each.name: at for at, each in enumerate(self._vocabulary.goals) if each.is_attribute
        }

        def rank(atom: Atom) -> tuple[int, float, float]:
            predicate, belief = self._vocabulary.of(atom), beliefs[atom]
            if predicate and predicate.name in places:
                return places[predicate.name] - len(self._vocabulary.goals), -belief.range.middle, 0
            return 0, -belief.low, -belief.high

        goals = [
            atom
            for atom in sorted_atoms(beliefs.keys() - stated)
            if (predicate := self._vocabulary.of(atom)) and predicate.purpose == "goal"
            if beliefs[atom] != UNKNOWN
        ]
        return sorted(goals, key=rank)

    def _reasons(self, reasoner: Reasoner, goal: Atom) -> Iterator[Reason]:
        """The rules that apply to it, and then those that their premises rest on."""
        atoms, seen, told = [goal], {goal}, set()
        for atom in atoms:
            reasoner.tick()
            if scored := reasoner.score(atom):
                read = {each for option in scored.criteria for each in option.atoms_read()}
                atoms += sorted_atoms(read - seen)
                seen |= read
            for support in sorted(reasoner.trace(atom).supports, key=lambda each: bool(each.rival)):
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
                if takes_part:
                    atoms += (fresh := [a for a in support.atoms_read() if a not in seen])
                    seen.update(fresh)


def _result(label: str, belief: Belief) -> ResultRow:
    if belief.status == "contradiction":
        return ResultRow(label, "a contradiction", "the rules say both yes and no", None)
    about = {"estimate": "about ", "cutoff": "after cutoffs, "}.get(belief.status, "")
    return ResultRow(label, in_words(belief), about + per_cent_range(belief.range), belief.range)
