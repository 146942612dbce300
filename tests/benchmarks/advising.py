"""`advise --brief` from file to file, beside its peers. `peers.py` runs it.

Each figure is the CPU time of a whole process, start-up included. All the data is made up.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np

SIGNS, CLASSES, VALUES = 20, ("a", "b", "c"), ("low", "mid", "high")
LIMITS = {"age": 100, "income": 200_000, "claims": 10}
CHOICES = {"region": ("north", "south", "east", "west"), "plan": ("basic", "plus", "gold")}
GOAL = "HYPOVOLEMIA"


def write_rows(path, columns):
    with path.open("w", newline="") as file:
        rows = zip(range(len(next(iter(columns.values())))), *columns.values(), strict=True)
        csv.writer(file).writerows([["id", *columns]])
        csv.writer(file).writerows(rows)


def make_signs(folder, count, _, from_cause=False):
    """Twenty signs of three values each, with a counted rule for each value and class."""
    random = np.random.default_rng(0)
    chances = random.dirichlet([4] * len(VALUES), (SIGNS, len(CLASSES)))

    def sample(size):
        classes = random.integers(len(CLASSES), size=size)
        below = (each[classes].cumsum(axis=1)[:, :-1] for each in chances)
        return classes, np.array([(random.random((size, 1)) > each).sum(axis=1) for each in below])

    classes, signs = sample(2000)
    np.savez(folder / "training.npz", classes=classes, signs=signs)
    lines = [f"goal class(?x, {{{', '.join(CLASSES)}}})"]
    lines += [f"base class(?x, {c}) {sum(classes == n)} of 2000" for n, c in enumerate(CLASSES)]
    for sign, seen in enumerate(signs):
        lines.append(f"input s{sign}(?x, {{{', '.join(VALUES)}}})")
        for v, c in np.ndindex(len(VALUES), len(CLASSES)):
            sides = [(f"s{sign}(?x, {VALUES[v]})", seen == v)]
            sides.insert(not from_cause, (f"class(?x, {CLASSES[c]})", classes == c))
            (premise, tried), (conclusion, met) = sides
            lines.append(f"{premise} -> {conclusion} {sum(tried & met)} of {sum(tried)}")
    (folder / "base.kb").write_text("\n".join(lines))
    names = np.array(VALUES, object)
    write_rows(folder / "in.csv", {f"s{n}": names[s] for n, s in enumerate(sample(count)[1])})


def naive_bayes(folder):
    import pandas as pd
    from sklearn.naive_bayes import CategoricalNB

    training, frame = np.load(folder / "training.npz"), pd.read_csv(folder / "in.csv")
    model = CategoricalNB().fit(training["signs"].T, training["classes"])
    codes = [pd.Categorical(frame[f"s{n}"], VALUES).codes for n in range(SIGNS)]
    chances = model.predict_proba(np.transpose(codes))
    frame["class_advice"] = np.array(CLASSES)[chances.argmax(axis=1)]
    frame["class_chance"] = chances.max(axis=1)
    frame.to_csv(folder / "peer.csv", index=False)


def make_table(folder, count, _):
    """Fifty rules that do not overlap, from splitting five inputs at random."""
    random = np.random.default_rng(0)
    boxes = [{**{name: (0, limit + 1) for name, limit in LIMITS.items()}, **CHOICES}]
    while len(boxes) < 50:
        box, name = boxes[at := random.integers(len(boxes))], random.choice([*LIMITS, *CHOICES])
        if name in CHOICES and len(box[name]) > 1 and len(boxes) + len(box[name]) <= 51:
            boxes[at : at + 1] = [box | {name: (each,)} for each in box[name]]
        elif name in LIMITS and (span := box[name])[1] - span[0] > 1:
            cut = int(random.integers(span[0] + 1, span[1]))
            boxes[at : at + 1] = [box | {name: (span[0], cut)}, box | {name: (cut, span[1])}]
    lines = [f"input {name}(?x, whole 0 to {limit})" for name, limit in LIMITS.items()]
    lines += [f"input {name}(?x, {{{', '.join(values)}}})" for name, values in CHOICES.items()]
    lines.append(f"goal tariff(?x, {{{', '.join(f't{n}' for n in range(6))}}})")
    rules = []
    for number, box in enumerate(boxes):
        cut = {n: box[n] for n, limit in LIMITS.items() if box[n] != (0, limit + 1)}
        chosen = {name: box[name][0] for name in CHOICES if len(box[name]) == 1}
        premises = [f"{n}(?x, ?{n}) & ?{n} >= {a} & ?{n} < {b}" for n, (a, b) in cut.items()]
        premises += [f"{name}(?x, {value})" for name, value in chosen.items()]
        lines.append(f"{' & '.join(premises)} -> tariff(?x, t{number % 6})")
        cells = dict.fromkeys(box, "") | {name: f'"{value}"' for name, value in chosen.items()}
        cells |= {name: f"[{a}..{b})" for name, (a, b) in cut.items()}
        rules.append(cells | {"_id": str(number), "tariff": f'"t{number % 6}"'})
    (folder / "base.kb").write_text("\n".join(lines))
    (folder / "rules.json").write_text(json.dumps(rules))
    columns = {name: random.integers(limit + 1, size=count) for name, limit in LIMITS.items()}
    columns |= {name: random.choice(np.array(v, object), count) for name, v in CHOICES.items()}
    write_rows(folder / "in.csv", columns)


def zen_engine(folder):
    import zen

    def fields(*names):
        return [{"id": name, "name": name, "field": name} for name in names]

    table = {"hitPolicy": "first", "inputs": fields(*LIMITS, *CHOICES), "outputs": fields("tariff")}
    table["rules"] = json.loads((folder / "rules.json").read_text())
    kinds = "inputNode", "decisionTableNode", "outputNode"
    nodes = [{"id": each, "name": each, "type": each} for each in kinds]
    nodes[1]["content"] = table
    edges = [{"id": str(n), "sourceId": kinds[n], "targetId": kinds[n + 1]} for n in (0, 1)]
    decision = zen.ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges}))

    def decide(row):
        return [decision.evaluate(row | {n: int(row[n]) for n in LIMITS})["result"]["tariff"]]

    row_by_row(folder, ["tariff_advice"], decide)


def row_by_row(folder, added, decide):
    with (folder / "in.csv").open() as given, (folder / "peer.csv").open("w", newline="") as out:
        reader, writer = csv.DictReader(given), csv.writer(out)
        writer.writerow([*reader.fieldnames, *added])
        writer.writerows([*row.values(), *decide(row)] for row in reader)


def make_alarm(folder, count, path, as_rules=False):
    """The leaves of sampled rows, a fifth of them blank. As rules, each rate is counted."""
    import pyagrum as gum

    from tests.reasoning.laws.networks import AsRules

    (folder / "alarm.bif").write_bytes(path.read_bytes())
    random, rules = np.random.default_rng(0), AsRules(network := gum.loadBN(str(path)))
    leaves = [name for name in rules.names if not network.children(name)]
    rows, columns = rules.sample(count, random), {}
    for name in leaves:
        labels = list(network.variable(name).labels())
        if as_rules:
            labels = ["yes", "no"] if len(labels) == 2 else [f"s{n}" for n in range(len(labels))]
        places = np.where(random.random(count) < 0.2, -1, rows[name])
        columns["x_" * as_rules + name] = np.array([*labels, ""], object)[places]
    write_rows(folder / "in.csv", columns)
    if as_rules:
        purposes = dict.fromkeys(leaves, "input") | {GOAL: "goal"}
        lines = rules.lines(rules.sample(20_000, random), lambda name: purposes.get(name, "term"))
    else:
        imported = [sys.executable, "-m", "kbedit", "import", str(path)]
        lines = [subprocess.check_output(imported, text=True), f"goal {GOAL}"]
    (folder / "base.kb").write_text("\n".join(lines))


def lazy_propagation(folder):
    import pyagrum as gum

    gum.setNumberOfThreads(1)
    inference = gum.LazyPropagation(gum.loadBN(str(folder / "alarm.bif")))
    inference.addTarget(GOAL)
    places = {"yes": 0, "no": 1} | {f"s{n}": n for n in range(9)}

    def decide(row):
        seen = {n.removeprefix("x_"): places.get(v, v) for n, v in row.items() if v and n != "id"}
        inference.setEvidence(seen)
        return [inference.posterior(GOAL)[0]]

    row_by_row(folder, [f"{GOAL}_low"], decide)


# The rows, what makes the files, the peer, and the ratio to reach.
WORKS = {
    "rates": (200_000, make_signs, naive_bayes, 2),
    "signs": (200_000, lambda *a: make_signs(*a, from_cause=True), naive_bayes, 2),
    "table": (100_000, make_table, zen_engine, 0.1),
    "alarm": (20_000, make_alarm, lazy_propagation, 0.5),
    "counted": (20_000, lambda *a: make_alarm(*a, as_rules=True), lazy_propagation, 0.5),
}


def spent(*arguments):
    """Return the CPU seconds and the peak megabytes of a Python process."""
    # A child's peak starts from its parent's size, so a small process stands between them.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "use = resource.getrusage(resource.RUSAGE_CHILDREN); print(use[0] + use[1], use[2])"
    )
    command = [sys.executable, "-c", script, sys.executable, *map(str, arguments)]
    alone = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    alone.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed kbedit is compiled, as its peers are
    done = subprocess.run(command, capture_output=True, text=True, env=alone)
    assert not done.returncode, done.stderr
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def advise(folder, *options):
    files = folder / "base.kb", folder / "in.csv", "-o", folder / "out.csv", "--force"
    return spent("-m", "kbedit", "advise", *files, *options)


def agreement(folder):
    """Return the share of rows with the peer's answer, if both have a column for it."""
    with (folder / "out.csv").open(encoding="utf-8-sig") as a, (folder / "peer.csv").open() as b:
        own, peer = csv.DictReader(a), csv.DictReader(b)
        name = next((n for n in peer.fieldnames if n.endswith(("_advice", "_low"))), None)
        if name not in own.fieldnames:
            return ""
        pairs = ((x[name], y[name]) for x, y in zip(own, peer, strict=True))
        same = [
            x == y if name.endswith("ice") else abs(float(x) - float(y)) < 1e-6 for x, y in pairs
        ]
    return f"{np.mean(same):.1%}"


def one_case(folder):
    """Return the median milliseconds to answer every input through `kb.case` and get the advice."""
    import kbedit

    kb, times = kbedit.load(folder / "base.kb"), []
    with (folder / "in.csv").open() as file:
        for row, _ in zip(csv.DictReader(file), range(40), strict=False):
            start, case = process_time(), kb.case()
            for name, value in list(row.items())[1:]:
                case.answer(name, value)
            case.advice()
            times.append(process_time() - start)
    return 1000 * median(times)


def report(works, scale, alarm):
    print("work       rows      s    MB  peer s  ratio (reach)  agree | ten times: s    MB")
    for name in works:
        rows, make, peer, reach = WORKS[name]
        if peer is lazy_propagation and not alarm:
            print(f"{name:8} needs --alarm")
            continue
        with tempfile.TemporaryDirectory() as temporary:
            folder, rows = Path(temporary), round(rows * scale)
            make(folder, few := max(rows // 200, 10), alarm)
            with_reasons = 1000 * advise(folder)[0] / few
            make(folder, rows, alarm)
            seconds, megabytes = advise(folder, "--brief")
            theirs, _ = spent("-m", __spec__.name, name, folder)
            line = f"{name:8}{rows:7} {seconds:6.2f} {megabytes:5.0f} {theirs:7.2f}"
            line += f" {seconds / theirs:5.2f}x {f'({reach}x)':>7} {agreement(folder):>6} |"
            make(folder, 10 * rows, alarm)
            print(line, "{:12.1f} {:5.0f}".format(*advise(folder, "--brief")), flush=True)
            if name in ("rates", "table"):
                each, peer_each = one_case(folder), 1000 * theirs / rows
                print(f"  one case through kb.case: {each:.1f} ms (2 ms),", end=" ")
                print(f"{each / peer_each:.0f}x the peer's time for a row")
            print(f"  with reasons: {with_reasons:.1f} ms a row, on {few} rows")


if __name__ == "__main__":  # a peer's process
    WORKS[sys.argv[1]][2](Path(sys.argv[2]))
