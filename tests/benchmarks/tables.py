"""Counted and learnt bases on public tables, beside scikit-learn, on the same five folds.

    python tests/benchmarks/tables.py FOLDER [--only PART] [--tables NAME ...]

FOLDER holds the UCI tables as NAME.csv, each with its class in the last column, or else `survived`.
Every figure for kbedit comes from its reasoner. Seconds are CPU time.

The search's constants were chosen on dermatology, soybean, heart, votes, car, zoo and adult, and on
KEEL's saheart, crx, ionosphere, tic-tac-toe, vehicle, phoneme, spambase, sonar, pima, contraceptive
and segment. The part `unseen` reports on others; scikit-learn brings four of them.
"""

import argparse
import random
import resource
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, quantiles
from time import process_time

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.tree import DecisionTreeClassifier

import kbedit
from kbedit.belief.trials import range_from_trials
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.terms import Atom, Comparison, Literal, Variable
from kbedit.progress import quietly
from kbedit.tables.counting.tallies import count_trials, new_counts, with_rules
from kbedit.tables.learning.drafts import MOST_CLASSES, Learning
from kbedit.tables.learning.relearning import learning_again
from kbedit.tables.reading.reader import read_table
from kbedit.tables.scoring.folds import split_rows
from kbedit.tables.scoring.scores import score_base, score_learning

COUNTED = ("dermatology", "soybean", "heart", "votes", "car")
LEARNT = (*COUNTED, "mushroom", "zoo")
BUNDLED = ("iris", "wine", "breast_cancer", "digits")
UNSEEN = ("titanic", "german_credit", *BUNDLED)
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


def trees(model, table):
    features = [each for column in table.columns[:-1] for each in tree_features(column)]
    return peer_accuracy(model, features, table)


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
    draft = learning.whole_draft()
    seconds = process_time() - start
    relearn = learning_again(learning, MOST_CLASSES)
    score = score_learning(relearn, table, learning.target, FOLDS, quietly)
    return {
        "classes": len(draft.classes),
        "rules": sum(len(each.rules) for each in draft.classes) + len(draft.rests),
        "best guess %": accuracy(score),
        "naive Bayes %": naive_bayes(table),
        "tree of 30 leaves %": trees(
            DecisionTreeClassifier(max_leaf_nodes=30, random_state=0), table
        ),
        "forest %": trees(RandomForestClassifier(random_state=0), table),
        "refuted %": refuted(score),
        "seconds to learn": seconds,
    }


def learn_income(path):
    kbedit.learn(path, "income").save(path.with_suffix(".kb"))


def grow_forest(path):
    frame = pd.read_csv(path)
    income = frame.pop("income")
    RandomForestClassifier(random_state=0).fit(pd.get_dummies(frame), income)


def measured(work, path):
    """Seconds, and the megabytes by which the peak grows beyond that of the imports."""
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, process_time()
    work(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return process_time() - start, (peak - before) / 1024


def speed(folder, scratch):
    """From the file to a base or a forest. The 80,000 rows are drawn from 32,561."""
    header, *rows = (folder / "adult.csv").read_text().splitlines()
    print("\n| rows of adult | ratio to the forest | seconds | MB | forest's seconds | its MB |")
    print("|---" * 6 + "|")
    for sample in rows[:8000], random.Random(0).choices(rows, k=80_000):
        path = scratch / f"adult{len(sample)}.csv"
        path.write_text("\n".join([header, *sample]))
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            own, peer = fresh.map(measured, (learn_income, grow_forest), (path, path))
        print_row(f"{len(sample):,}", (own[0] / peer[0], *own, *peer))


def load(name, folder, scratch):
    """The table with its class last, and without the columns that `learn` leaves out."""
    if name in BUNDLED:
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        frame.to_csv((folder := scratch) / f"{name}.csv", index=False)
    table = read_table(folder / f"{name}.csv")
    target = table.column("survived") if name == "titanic" else table.columns[-1]
    left_out = Learning([], table, target, Settings()).screened().left_out
    others = [each for each in table.columns if each is not target and each.name not in left_out]
    return replace(table, columns=[*others, target])


def report(title, measure, tables):
    found = []
    for table in tables:
        found.append(measure(table))
        if len(found) == 1:
            print(f"\n| {title} | {' | '.join(found[0])} |")
            print("|---" * (len(found[0]) + 1) + "|")
        print_row(table.path.stem, found[-1].values())
    print_row("mean", (fmean(row[key] for row in found) for key in found[0]))


def print_row(name, figures):
    print(f"| {name} | {' | '.join(f'{round(each, 1):g}' for each in figures)} |", flush=True)


def main():
    parts = {
        "counted": (counted, COUNTED),
        "from_cause": (from_cause, LEARNT),
        "learnt": (learnt, LEARNT),
        "unseen": (learnt, UNSEEN),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=(*parts, "speed"))
    parser.add_argument("--tables", nargs="+", metavar="NAME")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for title, (measure, names) in parts.items():
            if args.only in (None, title):
                tables = (load(name, args.folder, Path(scratch)) for name in args.tables or names)
                report(title, measure, tables)
        if args.only in (None, "speed"):
            speed(args.folder, Path(scratch))


if __name__ == "__main__":
    main()
