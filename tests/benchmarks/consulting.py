"""How few questions Consult needs, and how soon it has the next one.

    python -m tests.benchmarks.consulting FOLDER [--rows N]

FOLDER holds dermatology.csv and soybean.csv from the UCI repository, each with its class last.
Every third row is held out. The others are counted into base rates and a rule for each value of
each column. A held-out row answers the top question, and a blank cell is a question skipped.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import kbedit
from kbedit.language.syntax.terms import Variable, show_term
from kbedit.tables.reading.reader import read_table

QUESTIONS = 7
MOST_VALUES = 12  # a column with more is cut into five bands


def counted_base(columns, target, rows):
    def listing(column):
        return "{" + ", ".join(map(show_term, column.values())) + "}"

    def rates(start, members):
        counts = Counter(target.cells[row] for row in members)
        for value in target.values() if members else ():
            lines.append(f"{start} class(?x, {show_term(value)}) {counts[value]} of {len(members)}")

    lines = [f"goal class(?x, {listing(target)})"]
    rates("base", rows)
    for column in columns:
        name, cells = column.name, column.cells
        known = [row for row in rows if cells[row] is not None]
        if len(column.values()) > MOST_VALUES:
            lines.append(f"input {name}(?x, number)")
            cuts = sorted(set(statistics.quantiles([cells[row] for row in known], n=5)))
            for low, high in pairwise([-1e9, *cuts, 1e9]):
                band = f"{name}(?x, ?v) & ?v > {low} & ?v <= {high} ->"
                rates(band, [row for row in known if low < cells[row] <= high])
            continue
        lines.append(f"input {name}(?x{'' if column.arity == 1 else ', ' + listing(column)})")
        for value in column.values():
            premise = f"{column.literal(Variable('x'), value)} ->"
            rates(premise, [row for row in known if cells[row] == value])
    return kbedit.loads("\n".join(lines))


def interview(kb, answers, seconds, tops):
    """`tops` has the top question after each run of answers that an earlier row gave."""
    case, given = kb.case("Row"), 0
    start = None
    while given < QUESTIONS:
        if case.consultation not in tops:
            case.goals()
            tops[case.consultation] = next(iter(case.questions()), None)
            seconds += [time.process_time() - start] if start else []
        if (top := tops[case.consultation]) is None:
            break
        start = time.process_time()
        if answers[top.name] is None:
            case.skip(top)
        else:
            case.answer(top, answers[top.name])
            given += 1
    return case


def told(kb, answers, names):
    case = kb.case("Row")
    for name in names:
        case.answer(name, answers[name])
    return case


def measure_table(path, most_rows):
    *columns, target = read_table(path).columns
    rows = range(len(target.cells))
    kb = counted_base(columns, target, [row for row in rows if row % 3])
    chance = random.Random(1)
    held_out = chance.sample(rows[::3], min(most_rows, len(rows[::3])))
    right, seconds, tops = Counter(), [], {}
    for row in held_out:
        answers = {column.name: column.cells[row] for column in columns}
        known = [name for name, value in answers.items() if value is not None]
        for way, case in {
            f"top {QUESTIONS}": interview(kb, answers, seconds, tops),
            f"random {QUESTIONS}": told(
                kb, answers, chance.sample(known, min(QUESTIONS, len(known)))
            ),
            "all": told(kb, answers, known),
        }.items():
            right[way] += case.goals()[0][0].args[-1] == target.cells[row]
    shares = ", ".join(f"{way} {count / len(held_out):.1%}" for way, count in right.items())
    print(f"{path.stem}, {len(held_out)} rows, {len(kb.reasoner.rules())} rules: {shares}")
    report(seconds)


def measure_500_rules():
    """Made up: 100 signs, 25 faults with base rates, 450 counted rules and 25 pieces of advice."""
    chance = random.Random(1)
    lines = [f"base fault{n}(?x) {chance.randint(20, 100)} of 1000" for n in range(25)]
    lines += [f"fault{n}(?x) -> advise(?x, Step{n})" for n in range(25)]
    for fault in range(25):
        for sign in chance.sample(range(100), 18):
            lines.append(f"sign{sign}(?x) -> fault{fault}(?x) {chance.randint(1, 15)} of 100")
    kb, seconds = kbedit.loads("\n".join(lines)), []
    for _ in range(5):
        interview(kb, {f"sign{n}": chance.random() < 0.3 for n in range(100)}, seconds, {})
    print("500 rules")
    report(seconds)


def report(seconds):
    middle, most = statistics.median(seconds), max(seconds)
    print(f"  answer to ranking, CPU: median {1000 * middle:.0f} ms, longest {1000 * most:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=1000, help="at most this many held-out rows")
    args = parser.parse_args()
    measure_500_rules()
    for table in ("dermatology.csv", "soybean.csv"):
        measure_table(args.folder / table, args.rows)
