"""The same problem for each system. An answer is True, False or None for undecided."""

from dataclasses import replace
from time import process_time

import clingo

from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.terms import Atom
from kbedit.progress import quietly
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.scoring.model_predictions import infer_by_model
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes
from kbedit.tables.scoring.predictions import decide

FACT_EDITS = 50


def timed(action):
    """CPU seconds, which other work on the machine disturbs less than it does the clock."""
    start = process_time()
    result = action()
    return process_time() - start, result


def verdict(belief):
    return decide({True: belief.range}, (True, False))


def goal(number):
    return Atom("answer", (f"c{number}",))


class Kbedit:
    def __init__(self, problem, combine, overrides=False):
        self.problem = problem
        self.facts = [
            [_kb_fact(report, number) for report in case]
            for number, case in enumerate(problem.cases)
        ]
        self.defaults = [
            [
                f"d{at}: {' & '.join(each.premises)} -> answer(?x) {each.counts}".replace(
                    "{}", "?x"
                ),
                *(f"d{at} overrides d{general}" for general in each.refines if overrides),
            ]
            for at, each in enumerate(problem.defaults)
        ]
        lines = [f"set combine = {combine}", *(f"{a}(?x) -> {b}(?x)" for a, b in problem.is_a)]
        self.text = "\n".join([*lines, *(line for p in self.defaults + self.facts for line in p)])

    def answers(self):
        self.reasoner = Reasoner(Document(self.text).statements())
        return [verdict(self.reasoner.belief(goal(n))) for n in range(len(self.problem.cases))]

    def revise_fact(self):
        facts = [parse_statement(case[0]) for case in self.facts[:FACT_EDITS]]

        def toggle():
            for fact in facts:
                self.reasoner.update([fact], [])
                self.reasoner.update([], [fact])

        return timed(toggle)[0] / (2 * len(facts))

    def revise_rule(self):
        last = [parse_statement(line) for line in self.defaults[-1]]
        self.reasoner.update(last, [])
        return timed(lambda: self.reasoner.update([], last))[0]


def _kb_fact(report, number):
    strength = "" if report.reliability == 1 else f" [{report.reliability}, 1]"
    return report.atom.format(f"c{number}") + strength


class Clingo:
    """Each default points the way most of its trials went, and yields to the more specific.

    The program is stratified, so has one answer set. Defaults that still clash leave a case
    undecided.
    """

    def __init__(self, problem):
        self.problem = problem
        rules = [f"{b}(X) :- {a}(X)." for a, b in problem.is_a]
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
            [report.atom.format(number) for report in case]
            for number, case in enumerate(problem.cases)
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
                said[case.number].add(side.name == "yes")
        return [next(iter(sides)) if len(sides) == 1 else None for sides in said]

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

    def __init__(self, problem):
        self.problem = problem

    def answers(self):
        learning, test = self.problem.learning, self.problem.test
        model = fit_naive_bayes(learning, learning.columns[-1]).statements
        found = infer_by_model(model, test, test.columns[-1], range(len(test)), quietly)
        return [decide(found[row], (True, False)) for row in range(len(test))]

    def revise_fact(self):
        return None

    def revise_rule(self):
        return None


def systems(problem):
    """Those that differ on this problem."""
    found = {"kbedit, classes": Kbedit(problem, "classes")}
    found["kbedit, dempster"] = Kbedit(problem, "dempster")
    if any(default.refines for default in problem.defaults):
        found["kbedit, dempster with overrides"] = Kbedit(problem, "dempster", overrides=True)
    found["clingo"] = Clingo(problem)
    if any(report.reliability < 1 for case in problem.cases for report in case):
        best = replace(problem, cases=[case[:1] for case in problem.cases])
        found["kbedit, classes, best report only"] = Kbedit(best, "classes")
        found["clingo, best report only"] = Clingo(best)
    return found | {"naive Bayes": NaiveBayes(problem)}
