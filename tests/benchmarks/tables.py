"""Counted and learnt bases on public tables, beside scikit-learn, on the same five folds.

    python tests/benchmarks/tables.py FOLDER [--only counted|from_cause|learnt] [--tables NAME ...]

FOLDER holds the UCI tables as NAME.csv, each with its class in the last column. Every figure for
kbedit comes from its reasoner. Seconds are CPU time.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean, quantiles
from time import process_time

import numpy as np
from sklearn.naive_bayes import CategoricalNB
from sklearn.tree import DecisionTreeClassifier

from kbedit.belief.trials import range_from_trials
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.terms import Atom, Comparison, Literal, Variable
from kbedit.progress import quietly
from kbedit.tables.counting.tallies import count_trials, new_counts, with_rules
from kbedit.tables.learning.drafts import MOST_CLASSES, Learning
from kbedit.tables.learning.relearning import learning_again
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.reading.reader import read_table
from kbedit.tables.scoring.folds import split_rows
from kbedit.tables.scoring.scores import score_base, score_learning

COUNTED = ("dermatology", "soybean", "heart", "votes", "car")
LEARNT = (*COUNTED, "mushroom", "zoo")
FOLDS = 5
FEW_NUMBERS = 12
ROW, VALUE = Variable("x"), Variable("v")


def cuts(column):
    """The ends of five bands of about equally many rows, for a column of many numbers."""
    if len(column.values()) <= FEW_NUMBERS or any(isinstance(c, str) for c in column.cells):
        return []
    return sorted({round(q, 6) for q in quantiles([c for c in column.cells if c is not None], n=5)})


def premises_by_value(column):
    if not (ends := cuts(column)):
        return [(column.literal(ROW, value),) for value in column.outcomes()]
    cell = Literal(Atom(column.name, (ROW, VALUE)))
    above = [(), *((Comparison(">", VALUE, end),) for end in ends)]
    below = [*((Comparison("<=", VALUE, end),) for end in ends), ()]
    return [(cell, *low, *high) for low, high in zip(above, below, strict=True)]


def rule_for_every_value(table):
    *columns, target = table.columns
    classes = [(), *(premises for column in columns for premises in premises_by_value(column))]
    return [
        Rule(premises, (target.literal(ROW, value),), strength=UNTRIED)
        for premises in classes
        for value in target.values()
    ]


def codes(column):
    """A missing cell is one more value, since scikit-learn's naive Bayes cannot leave it out."""
    if ends := cuts(column):
        return [len(ends) + 1 if c is None else np.searchsorted(ends, c) for c in column.cells]
    return [[*column.values(), None].index(cell) for cell in column.cells]


def tree_features(column):
    if column.arity == 2 and not any(isinstance(cell, str) for cell in column.cells):
        return [[np.nan if cell is None else cell for cell in column.cells]]
    return [[cell == value for cell in column.cells] for value in column.values()]


def peer_accuracy(model, features, table):
    target = table.columns[-1]
    features, classes, right = np.array(features, dtype=float).T, np.array(codes(target)), 0
    for part in split_rows(table, target, FOLDS, True).parts:
        held_out = np.isin(np.arange(len(table)), list(part))
        model.fit(features[~held_out], classes[~held_out])
        right += (model.predict(features[held_out]) == classes[held_out]).sum()
    return 100 * right / len(table)


def naive_bayes(table):
    features = [codes(column) for column in table.columns[:-1]]
    model = CategoricalNB(min_categories=[max(each) + 1 for each in features])
    return peer_accuracy(model, features, table)


def own_naive_bayes(table):
    (score,) = score_base([], table, table.columns[-1], FOLDS, naive_bayes=True)
    return accuracy(score)


def tree(table):
    features = [each for column in table.columns[:-1] for each in tree_features(column)]
    return peer_accuracy(DecisionTreeClassifier(max_leaf_nodes=30, random_state=0), features, table)


def accuracy(score):
    return 100 * score.guessed_right / len(score.verdicts)


def refuted(score):
    """The share of rows whose group's 95% interval misses its mean range.

    Rows are grouped by tenths of the middle of their likeliest value's range.
    """
    groups = defaultdict(list)
    for verdict in (each for each in score.verdicts if each.ranges):
        value, believed = max(verdict.ranges.items(), key=lambda each: each[1].middle)
        groups[min(int(believed.middle * 10), 9)].append((*believed, value == verdict.actual))
    missed = 0
    for rows in groups.values():
        lows, highs, truths = zip(*rows, strict=True)
        seen = range_from_trials(sum(truths), len(rows), 0.05, "gaussian")
        missed += len(rows) * (seen.high < fmean(lows) or seen.low > fmean(highs))
    return 100 * missed / len(score.verdicts)


def counted(table):
    target, rules = table.columns[-1], rule_for_every_value(table)
    start = process_time()
    rules = with_rules(rules, new_counts(count_trials(rules, table)))
    (score,) = score_base(rules, table, target, FOLDS)
    seconds = process_time() - start
    return {
        "rules": len(rules),
        "best guess %": accuracy(score),
        "naive Bayes %": naive_bayes(table),
        "the same, skipping missing cells %": own_naive_bayes(table),
        "refuted %": refuted(score),
        "seconds to count and score": seconds,
    }


def from_cause(table):
    target, start = table.columns[-1], process_time()
    base = Learning([], table, target, Settings()).from_cause().statements
    (score,) = score_base(base, table, target, FOLDS)
    seconds = process_time() - start
    return {
        "best guess %": accuracy(score),
        "naive Bayes %": naive_bayes(table),
        "the same, skipping missing cells %": own_naive_bayes(table),
        "refuted %": refuted(score),
        "mean width": 100
        * fmean(v.ranges[v.actual].width for v in score.verdicts if v.actual in v.ranges),
        "seconds to count and score": seconds,
    }


def learnt(table):
    learning = Learning([], table, table.columns[-1], Settings())
    start = process_time()
    classes = learning.classes()
    seconds = process_time() - start
    relearn = learning_again(learning, MOST_CLASSES)
    return {
        "classes": len(classes),
        "rules": sum(len(each.rules) for each in classes),
        "best guess %": accuracy(score_learning(relearn, table, learning.target, FOLDS, quietly)),
        "naive Bayes %": naive_bayes(table),
        "the same, skipping missing cells %": own_naive_bayes(table),
        "tree of 30 leaves %": tree(table),
        "seconds to learn": seconds,
    }


def report(measure, folder, names):
    found = []
    for name in names:
        options = TableOptions(id_column="name" if name == "zoo" else None)
        found.append(measure(read_table(folder / f"{name}.csv", options)))
        if len(found) == 1:
            print(f"\n| {measure.__name__} | {' | '.join(found[0])} |")
            print("|---" * (len(found[0]) + 1) + "|")
        print_row(name, found[-1].values())
    print_row("mean", (fmean(row[key] for row in found) for key in found[0]))


def print_row(name, figures):
    print(f"| {name} | {' | '.join(f'{round(each, 1):g}' for each in figures)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("counted", "from_cause", "learnt"))
    parser.add_argument("--tables", nargs="+", metavar="NAME")
    args = parser.parse_args()
    for measure, names in ((counted, COUNTED), (from_cause, LEARNT), (learnt, LEARNT)):
        if args.only in (None, measure.__name__):
            report(measure, args.folder, args.tables or names)


if __name__ == "__main__":
    main()
