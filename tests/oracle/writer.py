"""Seeded random pieces of statements, and random runs of edits."""

from itertools import combinations, pairwise
from random import Random

SETTINGS = {
    "g": (0, 0.05, 0.05, 0.2, 0.5, 1),
    "method": ("gaussian", "chebyshev"),
    "combine": ("classes", "classes", "dempster"),
}


class Writer:
    def __init__(self, seed):
        self.random = Random(seed)
        self.lines = []
        self._names = []  # (name, the predicate that it concludes, or None if it is no plain rule)
        self._leaning = self.pick(None, None, "counted", "counted", "certain")

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, options, most):
        return self.random.sample(options, self.random.randint(1, min(most, len(options))))

    def sign(self):
        return self.pick("", "", "", "not ")

    def form(self):
        return self.pick("", "", "", "", "", "", "not ", "not ", "known ", "unknown ")

    def strength(self):
        low, high = sorted(n / 100 for n in self.random.sample(range(1, 100), 2))
        trials = self.pick(0, 1, 4, 10, 10, 50)
        counts = f"{self.random.randint(0, trials)} of {trials}"
        if self._leaning and self.chance(0.6):
            return counts if self._leaning == "counted" else ""
        rare = self.pick("[0, 0]", "[1]", "[0, 1]", f"[{low}]", f"[{low}, {high}] {counts}")
        stated = (f"[{low}, {high}]", f"[{high}, 1]", f"[{high}, 1]", f"[0, {low}]")
        return self.pick("", "", counts, counts, rare, *stated)

    def strength_for(self):
        """With no evidence against."""
        trials = self.pick(1, 5, 30)
        stated = f"[{self.random.randint(1, 19) / 20}, 1]"
        return self.pick("", stated, stated, stated, f"{trials} of {trials}")

    def reason(self):
        return self.pick("", *(f"[{self.random.randint(1, 19) / 20}, 1]" for _ in range(4)))

    def rate(self):
        trials = self.pick(3, 20, 80, 300, 1000)
        counts = f"{self.random.randint(0, trials)} of {trials}"
        low = self.random.randint(1, 80)
        written = self.pick(f"[{low / 100}]", f"[{low / 100}, {(low + self.pick(4, 15)) / 100}]")
        return self.pick(counts, counts, counts, written)

    def shares(self, values):
        """Rates for some or all of the values, which one class could really have."""
        trials = self.pick(4, 30, 100, 1000)
        cuts = sorted(self.random.randint(0, trials) for _ in values[1:])
        parts = [end - start for start, end in pairwise([0, *cuts, trials])]
        is_written = self.chance(0.25)
        strengths = [
            f"[{max(n / trials - 0.04, 0.001):.3f}, {min(n / trials + 0.03, 0.999):.3f}]"
            if is_written
            else f"{n} of {trials}"
            for n in parts
        ]
        return self.some(list(zip(values, strengths, strict=True)), len(values))

    def add(self, text, strength, concludes=None):
        if self.chance(0.5):
            name = f"r{len(self.lines)}"
            self._names.append((name, concludes))
            text = f"{name}: {text}"
        elif self.chance(0.08):
            self.lines.append(f"{text} {strength}")
        self.lines.append(f"{text} {strength}")

    def add_rule(self, premises, conclusion, exceptions, strength):
        text = " unless ".join([f"{' & '.join(premises)} -> {conclusion}", *exceptions])
        self.add(text, strength, conclusion.removeprefix("not ").split("(")[0])

    def add_overrides_and_trials(self):
        self.random.shuffle(self._names)
        for (winner, concludes), (loser, also_concludes) in combinations(self._names, 2):
            if concludes and concludes == also_concludes and self.chance(0.3):
                self.lines.append(f"{winner} overrides {loser}")
        for name, _ in self._names:
            while self.chance(0.25):
                self.lines.append(f"trial {name} {self.pick('success', 'failure')}")

    def add_settings(self):
        for key, values in SETTINGS.items():
            if self.chance(0.6):
                self.lines.append(f"set {key} = {self.pick(*values)}")

    def finish(self):
        self.random.shuffle(self.lines)
        return self.lines


def history(lines, seed, length):
    """Yields (lines removed, lines added, lines now) from nothing to the whole base."""
    random = Random(seed)
    present = []

    def edit(removed, added):
        for line in removed:
            present.remove(line)
        present.extend(added)
        return removed, added, list(present)

    def absent():
        missing = list(lines)
        for line in present:
            if line in missing:
                missing.remove(line)
        return missing

    def settings(key=""):
        return [line for line in present if line.startswith(f"set {key}")]

    yield edit([], [line for line in lines if random.random() < 0.7])
    for _ in range(length):
        if random.random() < 0.2:
            key = random.choice(list(SETTINGS))
            yield edit(settings(key), [f"set {key} = {random.choice(SETTINGS[key])}"])
            continue
        out, back = random.choice([(1, 0), (0, 1), (0, 1), (1, 1), (2, 3)])
        missing = [line for line in absent() if not line.startswith("set ")]
        yield edit(
            random.sample(present, min(out, len(present))),
            random.sample(missing, min(back, len(missing))),
        )
    yield edit(settings(), [])
    yield edit([], absent())
