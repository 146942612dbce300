"""The experiment's problems: defaults with exceptions, and held-out cases to answer."""

import random
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Counts
from kbedit.language.syntax.terms import show_term
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.tallies import count_trials, new_counts, with_rules
from kbedit.tables.learning.exceptions import find_exceptions
from kbedit.tables.reading.reader import read_table

CLASHING_COLUMNS = ("odor", "spore_print_color", "gill_size")

BRANCHES, DEPTH = 3, 4
EXCEPTIONAL = 0.25  # the chance that a class reverses its parent's default
RATE = 0.95  # how often a default holds
LEARNING_CASES = TEST_CASES = 2000
SOME_NOISE = 0.95, 0.85, 0.7  # how reliable each observer is
REPORTED = 0.7  # the chance that each observer saw a case


@dataclass(frozen=True)
class Default:
    premises: tuple[str, ...]  # `{}` stands for the individual
    counts: Counts
    refines: tuple[int, ...] = ()  # the more general defaults, by their place in the list


@dataclass(frozen=True)
class Report:
    attribute: str
    value: str
    reliability: float = 1.0

    def about(self, individual):
        return f"{self.attribute}({individual}, {self.value})"


@dataclass(frozen=True)
class Problem:
    name: str
    is_a: list[tuple[str, str]]  # each class with its parent, parents first
    defaults: list[Default]
    cases: list[list[Report]]  # held out, each with its most reliable report first
    learning: CaseTable  # for naive Bayes; the last column is the answer
    test: CaseTable

    @property
    def truths(self):
        return self.test.columns[-1].cells

    @property
    def base_rate(self):
        return Counts(sum(self.learning.columns[-1].cells), len(self.learning))

    @property
    def leaves(self):
        parents = {parent for _, parent in self.is_a}
        return [kind for kind, _ in self.is_a if kind not in parents]

    @property
    def is_noisy(self):
        return any(report.reliability < 1 for case in self.cases for report in case)


def mushrooms(path):
    """Every other row is held out."""
    table = read_table(path)
    target = table.column("class")
    features = [column for column in table.columns if column is not target]
    edible = Column("answer", "yes-no", [cell == "e" for cell in target.cells])
    whole = CaseTable(path, table.ids, [*features, edible])
    rows = range(len(table))
    learning, test = _part(whole, rows[::2]), _part(whole, rows[1::2])
    few = _part(whole, sorted(random.Random(0).sample(rows[::2], 100)))
    return [
        _mushroom_problem("Mushrooms, exceptions", ["odor"], learning, test, adopt=True),
        _mushroom_problem("Mushrooms, clashes", CLASHING_COLUMNS, learning, test),
        _mushroom_problem("Mushrooms, clashes, 100 rows", CLASHING_COLUMNS, few, test),
    ]


def _part(table, rows):
    columns = [Column(c.name, c.kind, [c.cells[row] for row in rows]) for c in table.columns]
    return CaseTable(table.path, [table.ids[row] for row in rows], columns)


def _mushroom_problem(name, columns, learning, test, adopt=False):
    document = Document(
        "\n".join(
            f"{column}(?x, {show_term(value)}) -> answer(?x) 0 of 0"
            for column in columns
            for value in learning.column(column).values()
        )
    )
    rules = list(document.statements())
    rules = with_rules(rules, new_counts(count_trials(rules, learning)))
    while adopt and (findings := find_exceptions(rules, learning, document.settings)):
        rules.append(findings[0].offers[0].rule)

    defaults = [
        Default(
            tuple(str(premise).replace("?x", "{}") for premise in rule.premises),
            rule.strength.counts,
            tuple(at for at, other in enumerate(rules) if {*other.premises} < {*rule.premises}),
        )
        for rule in rules
    ]
    read = {atom.predicate for rule in rules for atom in rule.atoms()}
    used = [column for column in test.columns[:-1] if column.name in read]
    cases = [
        [Report(c.name, c.cells[row]) for c in used if c.cells[row] is not None]
        for row in range(len(test))
    ]
    return Problem(name, [], defaults, cases, learning, test)


def taxonomy(name, reliabilities, seed=1, cases=TEST_CASES):
    """A class is named by its path: k021 is a kind of k02. A wrong report names any leaf."""
    chance = random.Random(seed)
    digits = "".join(map(str, range(BRANCHES)))
    classes = ["k" + "".join(p) for n in range(DEPTH + 1) for p in product(digits, repeat=n)]
    leaves = classes[-(BRANCHES**DEPTH) :]
    usually = {"k": True}
    for kind in classes[1:]:
        usually[kind] = usually[kind[:-1]] != (chance.random() < EXCEPTIONAL)
    exceptional = ["k", *(kind for kind in classes[1:] if usually[kind] != usually[kind[:-1]])]

    def draw():
        leaf = chance.choice(leaves)
        truth = usually[leaf] == (chance.random() < RATE)
        reports = [leaf if chance.random() < r else chance.choice(leaves) for r in reliabilities]
        seen = [chance.random() < REPORTED for _ in reliabilities]
        seen[-1] |= not any(seen)
        return leaf, truth, [r if s else None for r, s in zip(reports, seen, strict=True)]

    learning = [draw() for _ in range(LEARNING_CASES)]
    test = [draw() for _ in range(cases)]
    defaults = []
    for kind in exceptional:
        # A default is about the typical members of its class: those under no exception to it.
        below = tuple(other for other in exceptional if other.startswith(kind) and other != kind)
        typical = [
            truth
            for leaf, truth, _ in learning
            if leaf.startswith(kind) and not leaf.startswith(below)
        ]
        above = [at for at, other in enumerate(exceptional) if kind[:-1].startswith(other)]
        defaults.append(Default((f"{kind}({{}})",), Counts(sum(typical), len(typical)), (*above,)))
    reported = [
        [Report("leaf", leaf, r) for leaf, r in zip(reports, reliabilities, strict=True) if leaf]
        for _, _, reports in test
    ]
    is_a = [(kind, kind[:-1]) for kind in classes[1:]]
    return Problem(name, is_a, defaults, reported, _as_table(learning), _as_table(test))


def _as_table(drawn):
    _, truths, reports = zip(*drawn, strict=True)
    observers = enumerate(zip(*reports, strict=True))
    columns = [Column(f"observer{number}", "values", cells) for number, cells in observers]
    answer = Column("answer", "yes-no", truths)
    return CaseTable(Path("generated"), range(len(drawn)), [*columns, answer])


def taxonomies():
    return [
        taxonomy("Taxonomy, no noise", (1, 1, 1)),
        taxonomy("Taxonomy, some noise", SOME_NOISE),
        taxonomy("Taxonomy, much noise", (0.8, 0.6, 0.4)),
    ]
