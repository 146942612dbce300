"""A query worked as a textbook would: the cells summed, the product rule, and Bayes' rule."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from kbedit.bayes.enumeration import JointStates, with_ancestors
from kbedit.bayes.formulas import all_of, whole_variable
from kbedit.bayes.model import Answer, Model
from kbedit.bayes.network import BayesianNetwork
from kbedit.bayes.posterior import Posterior
from kbedit.belief.ranges import show_probability
from kbedit.language.syntax.model_statements import Formula, Query, show_value
from kbedit.language.syntax.terms import Atom, show_term
from kbedit.progress import Progress, quietly

_MOST_WORLDS = 100_000
_MOST_CELLS = 32
_MOST_VALUES = 12
_LONGEST_CONDITION = 20  # characters; a longer one is written as E


def explain_query(model: Model, query: Query, progress: Progress = quietly) -> str:
    """The answer and then its working, laid out for a fixed-width font. Raises ModelError."""
    return "\n".join(
        [
            *show_answer(query, model.answer(query, progress)),
            "",
            *worked_steps(model, query, progress),
        ]
    )


def show_answer(query: Query, answer: Answer) -> list[str]:
    if not isinstance(answer, dict):
        return [f"{query} = {show_probability(answer)}"]
    rows = [[show_value(value), show_probability(chance)] for value, chance in answer.items()]
    return [str(query), *_columns(rows)]


def worked_steps(model: Model, query: Query, progress: Progress = quietly) -> list[str]:
    """For a query that the model has answered."""
    network = model.network
    name = whole_variable(network, query)
    targets = [query.target] if name is None else list(model.atoms(name))
    if len(targets) > _MOST_VALUES:
        example = Query(targets[0], query.given)
        return [f"For the steps, ask for one value, as in {example}."]
    assumed = ([] if query.given is None else [query.given]) + model.observed()
    working = _Working(network, targets, all_of(assumed) if assumed else None, progress)
    sections = [working.condition(model.observed()), working.cells(), working.rules()]
    paragraphs = ["\n".join(lines) for lines in map(list, sections) if lines]
    return "\n\n".join(paragraphs).split("\n")


class _Working:
    """The steps for each of `targets`, given `given`. Every probability in them is a prior."""

    def __init__(
        self,
        network: BayesianNetwork,
        targets: Sequence[Formula],
        given: Formula | None,
        progress: Progress,
    ) -> None:
        self._network = network
        self._progress = progress
        self._targets = targets
        self._assumed = [] if given is None else [given]
        self._given = given
        if len(str(given)) > _LONGEST_CONDITION:
            letters = ("E" * length for length in count(1))
            self._given = Atom(next(name for name in letters if name not in network.declared))

    def condition(self, observed: list[Formula]) -> Iterator[str]:
        if observed:
            yield f"The observations are part of the condition: {', '.join(map(str, observed))}."
        if self._assumed and self._assumed != [self._given]:
            yield f"Write {self._given} for {self._assumed[0]}."

    def cells(self) -> Iterator[str]:
        names = with_ancestors(self._network, [*self._targets, *self._assumed])
        if self._network.size(names) <= _MOST_WORLDS:
            worlds = JointStates(self._network, names)
            possible = worlds.hold(self._assumed)
            hits = [possible & worlds.holds(target) for target in self._targets]
            listed = np.flatnonzero(possible if self._assumed else np.any(hits, axis=0))
            if len(listed) <= _MOST_CELLS:
                yield from self._listing(worlds, names, listed.tolist())
                chances = worlds.probabilities()[listed].tolist()
                yield "\nAdd the cells in which each formula holds:"
                sums = dict(zip(map(self._both, self._targets), hits, strict=True))
                if self._given is not None:
                    sums[self._given] = possible
                for formula, hit in sums.items():
                    yield _sum(formula, chances, hit[listed].tolist())
                return
        yield f"The {len(names)} variables behind this query have too many cells to list."
        yield "The junction tree adds them up without writing them out."

    def rules(self) -> Iterator[str]:
        if self._given is None:
            return
        evidence = self._prior(self._assumed)
        if evidence < 1e-300:
            yield "The condition is too unlikely for its probability to be written out."
            return
        product_rule, bayes_rule = ["The product rule:"], ["", "Bayes' rule:"]
        for target in self._targets:
            both, prior = self._prior([target, *self._assumed]), self._prior([target])
            asked, result = Query(target, self._given), show_probability(both / evidence)
            divisor = f"/ P({self._given})"
            quotient = f"/ {_number(evidence)} = {result}"
            product_rule += [
                f"  {asked}",
                f"    = P({self._both(target)}) {divisor}",
                f"    = {_number(both)} {quotient}",
            ]
            if prior > 0:
                bayes_rule += [
                    f"  {asked}",
                    f"    = {Query(self._given, target)} × P({target}) {divisor}",
                    f"    = {_number(both / prior)} × {_number(prior)} {quotient}",
                ]
        yield from product_rule + (bayes_rule if bayes_rule[2:] else [])

    def _listing(self, worlds: JointStates, names: list[str], listed: list[int]) -> Iterator[str]:
        headings = list(dict.fromkeys(self._network.block_of[name].table.heading for name in names))
        entries = [entry[listed].tolist() for entry in worlds.entries()]
        values = [
            [show_value(self._network.variables[name][at]) for at in worlds.values(name)[listed]]
            for name in names
        ]
        rows = [["cell", *map(show_term, names), "probability"]]
        for row in range(len(listed)):
            factors = [column[row] for column in entries]
            result = f" = {_number(math.prod(factors))}" if len(factors) > 1 else ""
            working = " × ".join(map(_number, factors)) + result
            rows.append([str(row + 1), *(column[row] for column in values), working])
        if len(headings) > 1:
            yield "By the chain rule, a cell of the joint table is"
            yield f"  {' × '.join(headings)}\n"
        yield "The cells that matter:"
        yield from _columns(rows)

    def _both(self, target: Formula) -> Formula:
        return target if self._given is None else all_of([target, self._given])

    def _prior(self, formulas: list[Formula]) -> float:
        return math.exp(Posterior(self._network, formulas, self._progress).log_likelihood())


def _sum(formula: Formula, chances: list[float], chosen: list[bool]) -> str:
    cells = [number for number, taken in enumerate(chosen, 1) if taken]
    terms = [chances[number - 1] for number in cells]
    working = f"{' + '.join(map(_number, terms))} = " if len(terms) > 1 else ""
    which = f"cell{'s' * (len(cells) > 1)} {', '.join(map(str, cells))}" if cells else "no cell"
    return f"  P({formula}) = {working}{_number(math.fsum(terms))}  ({which})"


def _number(value: float) -> str:
    """Five significant digits, so that the arithmetic can be repeated with small numbers too."""
    if value < 1e-8:
        return f"{value:.5g}"
    return show_probability(round(value, 14), 4 - math.floor(math.log10(value)))


def _columns(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
