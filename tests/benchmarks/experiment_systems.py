"""The same problem for each system. An answer is a range for the chance of yes."""

from dataclasses import replace
from math import prod
from time import process_time

import clingo

from kbedit.belief.ranges import Range
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.terms import Atom
from kbedit.progress import quietly
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import CaseTable
from kbedit.tables.scoring.model_predictions import infer_by_model
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes
from kbedit.tables.scoring.predictions import best_guess, decide

FACT_EDITS = 50


def timed(action):
    """CPU seconds, which other work on the machine disturbs less than it does the clock."""
    start = process_time()
    result = action()
    return process_time() - start, result


def verdict(answer):
    """True, False, or None for undecided."""
    return decide({True: answer}, (True, False))


def guess(answer, problem):
    """With nothing to choose between them, every system falls back on the commoner answer."""
    best = best_guess({True: answer}, (True, False))
    successes, trials = problem.base_rate
    return 2 * successes > trials if best is None else best


def goal(number):
    return Atom("answer", (f"c{number}",))


class Kbedit:
    def __init__(self, problem, combine="classes"):
        self.problem = problem
        self.facts = [
            [_kb_fact(report, number) for report in case]
            for number, case in enumerate(problem.cases)
        ]
        self.defaults = [
            f"{' & '.join(each.premises)} -> answer(?x) {each.counts}".replace("{}", "?x")
            for each in problem.defaults
        ]
        lines = [f"set combine = {combine}"]
        if combine == "classes":  # Dempster's rule would take a base rate for one more witness
            lines.append(f"base answer(?x) {problem.base_rate}")
        if problem.leaves:
            lines.append(f"input leaf(?x, {{{', '.join(problem.leaves)}}})")
            lines += [f"leaf(?x, {leaf}) -> {leaf}(?x)" for leaf in problem.leaves]
            lines += [f"{kind}(?x) -> {parent}(?x)" for kind, parent in problem.is_a]
        self.text = "\n".join([*lines, *self.defaults, *(f for case in self.facts for f in case)])

    def answers(self):
        self.reasoner = Reasoner(Document(self.text).statements())
        return [self.reasoner.belief(goal(n)).range for n in range(len(self.problem.cases))]

    def revise_fact(self):
        facts = [parse_statement(case[0]) for case in self.facts[:FACT_EDITS]]

        def toggle():
            for fact in facts:
                self.reasoner.update([fact], [])
                self.reasoner.update([], [fact])

        return timed(toggle)[0] / (2 * len(facts))

    def revise_rule(self):
        last = [parse_statement(self.defaults[-1])]
        self.reasoner.update(last, [])
        return timed(lambda: self.reasoner.update([], last))[0]


def _kb_fact(report, number):
    strength = "" if report.reliability == 1 else f" [{report.reliability}, 1]"
    return report.about(f"c{number}") + strength


class Clingo:
    """Each default points the way most of its trials went, and yields to the more specific.

    The program is stratified, so has one answer set. Defaults that still clash leave a case
    undecided.
    """

    def __init__(self, problem):
        self.problem = problem
        rules = [f"{b}(X) :- {a}(X)." for a, b in problem.is_a]
        rules += [f"{leaf}(X) :- leaf(X, {leaf})." for leaf in problem.leaves]
        for at, default in enumerate(problem.defaults):
            successes, trials = default.counts
            if 2 * successes != trials:
                side = "yes" if 2 * successes > trials else "no"
                rules += [
                    f"applies({at}, X) :- {', '.join(default.premises).replace('{}', 'X')}.",
                    f"says({side}, X) :- applies({at}, X), not beaten({at}, X).",
                    *(f"beaten({general}, X) :- applies({at}, X)." for general in default.refines),
                ]
        self.rules = "\n".join([*rules, "#show says/2."])
        self.facts = [
            [report.about(number) for report in case] for number, case in enumerate(problem.cases)
        ]
        self.text = self._program()

    def _program(self, external=()):
        facts = dict.fromkeys(fact for case in self.facts for fact in case)
        lines = (f"#external {fact}." if fact in external else f"{fact}." for fact in facts)
        return "\n".join([self.rules, *lines])

    def answers(self):
        said = [set() for _ in self.problem.cases]
        control = _grounded(self.text)  # it must outlive the search
        with control.solve(yield_=True) as models:
            for symbol in next(iter(models)).symbols(shown=True):
                side, case = symbol.arguments
                said[case.number].add(int(side.name == "yes"))
        return [Range(min(sides, default=0), max(sides, default=1)) for sides in said]

    def revise_fact(self):
        """At its best: the facts that will change are declared external beforehand."""
        changing = [case[0] for case in self.facts[:FACT_EDITS]]
        control = _grounded(self._program(set(changing)))
        symbols = [clingo.parse_term(fact) for fact in changing]
        for symbol in symbols:
            control.assign_external(symbol, True)
        control.solve()

        def toggle():
            for number, symbol in enumerate(symbols):
                asked = [clingo.parse_term(f"says({side}, {number})") for side in ("yes", "no")]
                for truth in (False, True):
                    control.assign_external(symbol, truth)
                    with control.solve(yield_=True) as models:
                        list(map(next(iter(models)).contains, asked))

        return timed(toggle)[0] / (2 * len(symbols))

    def revise_rule(self):
        """A rule that it was not told of beforehand means grounding again."""
        return timed(self.answers)[0]


def _grounded(text):
    control = clingo.Control(["--warn=none"])
    control.add("base", [], text)
    control.ground([("base", [])])
    return control


class NaiveBayes:
    """Its time includes fitting, but no reading of text."""

    revise_fact = revise_rule = None

    def __init__(self, problem):
        self.problem = problem

    def answers(self):
        learning, test = self.problem.learning, self.problem.test
        model = fit_naive_bayes(learning, learning.columns[-1]).statements
        found = infer_by_model(model, test, test.columns[-1], range(len(test)), quietly)
        return [found[row][True] for row in range(len(test))]


class ExactBayes:
    """The best that can be done with the reports: it is also told how observers go wrong."""

    revise_fact = revise_rule = None

    def __init__(self, problem):
        self.problem = problem

    def answers(self):
        counted = [each for each in self.problem.defaults if each.counts.trials]
        own = {each.premises[0]: each.counts.successes / each.counts.trials for each in counted}
        rates = {"k": own["k({})"]}
        for kind, parent in self.problem.is_a:
            rates[kind] = own.get(f"{kind}({{}})", rates[parent])
        leaves, answers = self.problem.leaves, []
        for case in self.problem.cases:
            weights = {
                leaf: prod(
                    each.reliability * (each.value == leaf) + (1 - each.reliability) / len(leaves)
                    for each in case
                )
                for leaf in leaves
            }
            chance = sum(rates[leaf] * weights[leaf] for leaf in leaves) / sum(weights.values())
            answers.append(Range(chance, chance))
        return answers


def _with_columns(problem, names):
    learning, test = (
        CaseTable(t.path, t.ids, [c for c in t.columns if c.name in {*names, "answer"}])
        for t in (problem.learning, problem.test)
    )
    return replace(problem, learning=learning, test=test)


def systems(problem):
    """Those that differ on this problem."""
    found = {"kbedit": Kbedit(problem)}
    if not problem.is_noisy:
        found["kbedit, dempster"] = Kbedit(problem, "dempster")
    found["clingo"] = Clingo(problem)
    if problem.is_noisy:
        best = replace(problem, cases=[case[:1] for case in problem.cases])
        found["clingo, best report"] = Clingo(best)
    if problem.leaves:
        found["naive Bayes"] = NaiveBayes(problem)
    else:
        read = {report.attribute for case in problem.cases for report in case}
        found["naive Bayes"] = NaiveBayes(_with_columns(problem, read))
        found["naive Bayes, all columns"] = NaiveBayes(problem)
    if problem.is_noisy:
        found["exact Bayes"] = ExactBayes(problem)
    return found
