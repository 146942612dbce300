"""Tasks on made-up bases of the kinds that give advice. `shapes.py` says what a task is."""

import csv
from math import isclose
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

PATIENT_COLUMNS, GRADES, DIAGNOSES = 10, 4, 5  # which make 200 rules
_TRAINING_ROWS = 5_000
KINDS_OF_THRESHOLD = {"reasons": "reasons", "rates": "rates", "attribute": "values of an attribute"}


def _loader(text):
    """Imports kbedit now, and returns the function that goes from the text to every conclusion."""
    from kbedit import loads

    def load():
        base = loads(text)
        base.belief("anything")  # forward chaining waits for the first question
        return base

    return load


def _thresholds(size, kind):
    """One reading passes them all. Returns the text, and the goal of the strictest rule."""
    lines, goal = [f"level(Tank, {size + 1})"], "alarm(Tank)"
    if kind == "attribute":
        lines.append("goal alarm(?x, {off, amber, red})")
        goal = f"alarm(Tank, {('amber', 'red')[size % 2]})"
    for n in range(1, size + 1):
        low = round(0.5 + 0.4 * n / size, 6)
        value = f", {('amber', 'red')[n % 2]}" if kind == "attribute" else ""
        trials = 20 * (size - n) + 1000
        strength = f"{round(low * trials)} of {trials}" if kind == "rates" else f"[{low}, 1]"
        lines.append(f"level(?x, ?v) & ?v > {n} -> alarm(?x{value}) {strength}")
    if kind == "rates":
        lines.append("base alarm(?x) 30000 of 100000")
    return "\n".join(lines), goal


def thresholds(size, kind="reasons"):
    text, goal = _thresholds(size, kind)
    load = _loader(text)

    def action():
        low = load().belief(goal).low
        assert 0.85 < low < 0.9 if kind == "rates" else isclose(low, 0.9)

    return action


def unrelated_rule(size):
    base = _loader(_thresholds(size, "reasons")[0])()

    def action():
        assert len(base.tell("level(?x, ?v) -> gauged(?x) [0.9, 1]")) == 1

    return action


def _patients(count, seed):
    """A diagnosis, and a grade of each finding that depends on it."""
    odds, random = Random(0), Random(seed)
    weights = [
        [[odds.uniform(1, 8) for _ in range(GRADES)] for _ in range(PATIENT_COLUMNS)]
        for _ in range(DIAGNOSES)
    ]
    for _ in range(count):
        dx = random.randrange(DIAGNOSES)
        yield [f"d{dx}", *(f"g{random.choices(range(GRADES), w)[0]}" for w in weights[dx])]


def _patients_file(count):
    folder = TemporaryDirectory()
    header = ["id", "dx", *(f"f{n}" for n in range(PATIENT_COLUMNS))]
    rows = [header, *([f"p{n}", *row] for n, row in enumerate(_patients(count, 2)))]
    path = Path(folder.name, "patients.csv")
    path.write_text("".join(",".join(row) + "\n" for row in rows))
    return folder, path


def differential_base():
    """A base rate for each diagnosis, and its count among those with each grade of each finding."""
    seen = list(_patients(_TRAINING_ROWS, 1))
    values = [f"d{n}" for n in range(DIAGNOSES)]
    lines = [f"goal dx(?p, {{{', '.join(values)}}})"]
    classes = {"base": [row[0] for row in seen]}
    for row in seen:
        for n, grade in enumerate(row[1:]):
            classes.setdefault(f"f{n}(?p, {grade}) ->", []).append(row[0])
    for start, found in classes.items():
        lines += (f"{start} dx(?p, {v}) {found.count(v)} of {len(found)}" for v in values)
    return "\n".join(lines)


def differential(size):
    from kbedit.language.document.document import Document
    from kbedit.tables.reading.reader import read_table
    from kbedit.tables.scoring.scores import score_base

    statements = Document(differential_base()).statements()
    folder, path = _patients_file(size)

    def action():
        with folder:
            table = read_table(path, statements=statements)
        [score] = score_base(statements, table, table.column("dx"), folds=1)
        assert len(score.verdicts) == size
        return f"{sum(v.guess == v.actual for v in score.verdicts) / size:.1%} right"

    return action


def categorical_naive_bayes(size):
    from sklearn.naive_bayes import CategoricalNB
    from sklearn.preprocessing import OrdinalEncoder

    seen, encoder = list(_patients(_TRAINING_ROWS, 1)), OrdinalEncoder()
    model = CategoricalNB().fit(encoder.fit_transform([r[1:] for r in seen]), [r[0] for r in seen])
    folder, path = _patients_file(size)

    def action():
        with folder, path.open(newline="") as file:
            _, *rows = csv.reader(file)
        chances = model.predict_proba(encoder.transform([row[2:] for row in rows]))
        guesses = model.classes_[chances.argmax(axis=1)]
        return f"{(guesses == [row[1] for row in rows]).mean():.1%} right"

    return action


def resolve(size):
    """Counted rules from up to three signs to one of ten diagnoses."""
    random, signs = Random(1), range(size // 10)
    lines = [f"s{sign}(pat)" for sign in random.sample(signs, 12)]
    for n in range(size):
        chosen = sorted(random.sample(signs, random.randint(1, 3)))
        premises, trials = " & ".join(f"s{sign}(?p)" for sign in chosen), random.randint(10, 60)
        counts = f"{random.randint(0, trials)} of {trials}"
        lines.append(f"r{n}: {premises} -> d{random.randrange(10)}(?p) {counts}")
    load = _loader("\n".join(lines))

    def action():
        rules, complete = load().resolve()
        return f"{len(rules):,} rules{'' if complete else ', and the limit reported'}"

    return action


def what_matters_on_a_chain(size):
    """From the text, so with the paths between all its nodes to be found first."""
    from kbedit.explain.what_matters import what_matters
    from kbedit.language.syntax.terms import Atom
    from tests.benchmarks.workloads import paths_along_a_chain

    load = _loader(paths_along_a_chain(size))

    def action():
        found = what_matters(load().reasoner, Atom("path", ("n0", f"n{size}")))
        assert {without.low for _, without, _ in found.removals} == {0}
        return f"{len(found.removals)} sources tried"

    return action


def rival_values(size):
    """Each individual has its own evidence for every one of 200 values."""
    random, values = Random(1), [f"v{n}" for n in range(200)]
    lows = {(n, value): random.randint(1, 99) / 100 for n in range(size) for value in values}
    facts = (f"fault(i{n}, {value}) [{low}, 1]" for (n, value), low in lows.items())
    load = _loader("\n".join([f"goal fault(?x, {{{', '.join(values)}}})", *facts]))
    odds = [lows[0, value] / (1 - lows[0, value]) for value in values]

    def action():
        assert isclose(load().belief("fault(i0, v0)").low, odds[0] / (1 + sum(odds)))

    return action


_SCORE = """
input urea(?p, 0 to 100)
input breaths(?p, 0 to 80)
input age(?p, 0 to 120)
score severity(?p) {
  1: confused(?p)
  1: urea(?p, ?u) & ?u > 7
  1: breaths(?p, ?b) & ?b >= 30
  1: age(?p, ?a) & ?a >= 65
}
severity(?p) >= 2 -> admit(?p)
"""


def score(size):
    random, lines, admitted = Random(1), [_SCORE], 0
    for n in range(size):
        confused, urea, breaths, age = (random.randrange(most) for most in (2, 14, 45, 100))
        lines += [f"urea(p{n}, {urea})", f"breaths(p{n}, {breaths})", f"age(p{n}, {age})"]
        lines.append(f"{'' if confused else 'not '}confused(p{n})")
        admitted += confused + (urea > 7) + (breaths >= 30) + (age >= 65) >= 2
    load = _loader("\n".join(lines))

    def action():
        reasoner = load().reasoner
        assert sum(totals.least >= 2 for totals in reasoner.scores().values()) == admitted

    return action
