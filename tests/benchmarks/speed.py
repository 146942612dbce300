"""Time kbedit beside CLIPS, clingo and ProbLog, and print the figures as Markdown.

    python -m tests.benchmarks.speed
    python -m tests.benchmarks.speed --workload join own-ranges --system kbedit clips

Needs the `benchmark` extra, on Linux or macOS. A load runs from text to every conclusion; starting
Python and importing are left out. The exit status is 1 if conclusions differ or kbedit fails.
"""

import argparse
import os
import sys
from itertools import pairwise
from math import isclose

from tests.benchmarks.measure import CPU_TIME, start_up, take
from tests.benchmarks.shapes import SHAPES, alike_100_000
from tests.benchmarks.systems import SYSTEMS
from tests.benchmarks.workloads import COMPARED, UNCERTAIN, WORKLOADS

SIZES = (1_000, 10_000, 100_000)
UNCERTAIN_EDGES = 10_000
TIMES_CLIPS = {"taxonomy": 3, "join": 2, "reachability": 3}  # the targets at 100,000
NAMES = {"kbedit": "kbedit", "clips": "CLIPS", "clingo": "clingo", "problog": "ProbLog"}


def print_table(title, header, rows):
    print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def cell(result, template):
    return result.get("missing") or template.format(**result)


def milliseconds(result, key):
    return result.get("missing") or f"{result[key] * 1000:.3f} ms"


def ratio(result, other):
    if "missing" in result or "missing" in other:
        return "–"
    value = result["seconds"] / other["seconds"]
    return f"{value:.3g}×" if value > 0.1 else f"1/{1 / value:.0f}"


def relative(result, other):
    if "missing" in result or "missing" in other:
        return {"missing": result.get("missing") or other["missing"]}
    return {"ratio": result["seconds"] / other["seconds"]}


def agree(results):
    """The same conclusions in every system, and the same sum of chances in those with numbers."""
    totals = [results[name]["total"] for name in ("kbedit", "problog") if name in results]
    digests = {result["digest"] for result in results.values()}
    return len(digests) == 1 and all(isclose(total, totals[0]) for total in totals)


class Benchmark:
    def __init__(self, options):
        self.options = options
        self.sizes = sorted(options.size)
        self.targets = []
        self.yardsticks = {}
        self.sound = True

    def take(self, measure, system, workload, size):
        result = take(measure, system, workload, size, self.options.limit)
        self.sound &= not (system in ("kbedit", "task") and result.get("missing") == "failed")
        return result

    def target(self, measure, target, found, met):
        self.targets.append([measure, target, found, "met" if met else "**missed**"])

    def limit(self, measure, result, key, most, unit, scale=1):
        found = result.get("missing") or f"{result[key] * scale:.3g}{unit}"
        met = key in result and result[key] * scale <= most
        self.target(measure, f"at most {most:g}{unit}", found, met)

    def load_every_size(self, system, workload):
        """A size is not tried if even linear growth from the last would take twice the limit."""
        results, rate = {}, 0
        for size in self.sizes:
            if rate * size > self.options.limit * 2:
                results[size] = {"missing": "not tried"}
                continue
            results[size] = result = self.take("load", system, workload, size)
            rate = result.get("seconds", result.get("at_least", 0)) / size
        return results

    def compare(self, workload):
        systems = self.options.system
        loads = {system: self.load_every_size(system, workload) for system in systems}
        peers = [system for system in systems if system != "kbedit" and "kbedit" in systems]
        rows = []
        for size in self.sizes:
            results = {system: loads[system][size] for system in systems}
            times = [cell(r, "{seconds:.3g} s, {megabytes:.0f} MB") for r in results.values()]
            ratios = [ratio(results["kbedit"], results[peer]) for peer in peers]
            rows.append([f"{size:,}", *times, *ratios, self.conclusions(results)])
        header = [NAMES[s] for s in systems] + [f"kbedit ÷ {NAMES[peer]}" for peer in peers]
        print_table(f"Load and infer: {workload}", ["size", *header, "conclusions"], rows)
        if "clips" in peers and 100_000 in self.sizes:
            found = relative(loads["kbedit"][100_000], loads["clips"][100_000])
            most = TIMES_CLIPS[workload]
            self.limit(f"{workload} 100,000: against CLIPS", found, "ratio", most, "×")
        if workload == "taxonomy" and "kbedit" in systems:
            self.judge_loads(loads["kbedit"], loads.get("problog", {}))
            self.edit()

    def conclusions(self, results):
        finished = {name: result for name, result in results.items() if "missing" not in result}
        if not finished:
            return "–"
        if not agree(finished):
            self.sound = False
            return "**differ**: " + ", ".join(f"{r['count']:,}" for r in finished.values())
        count = next(iter(finished.values()))["count"]
        return f"{count:,}, agreed by {len(finished)}" if len(finished) > 1 else f"{count:,}"

    def judge_loads(self, own, problog):
        if 100_000 in own:
            self.limit("load 100,000: memory", own[100_000], "megabytes", 500, " MB")
        theirs = problog.get(10_000, {})
        if "seconds" in own.get(10_000, {}) and theirs.keys() & {"seconds", "at_least"}:
            faster = (theirs.get("seconds") or theirs["at_least"]) / own[10_000]["seconds"]
            found = f"{'over ' if 'at_least' in theirs else ''}{faster:.0f}×"
            self.target("load 10,000: faster than ProbLog", "at least 50×", found, faster >= 50)
        for small, large in pairwise(self.sizes):
            if large == 10 * small:
                found = relative(own[large], own[small])
                self.limit(f"load {large:,} against {small:,}", found, "ratio", 13, "×")

    def edit(self):
        rows = []
        with_clips = "clips" in self.options.system
        for size in self.sizes:
            facts, trial, g = (
                self.take(measure, "kbedit", "taxonomy", size)
                for measure in ("facts", "trial", "g")
            )
            row = [f"{size:,}", *(milliseconds(facts, key) for key in ("add", "retract", "worst"))]
            row += [cell(r, "{seconds:.3g} s, {share:.0%} of a load") for r in (trial, g)]
            if with_clips:
                theirs = self.take("facts", "clips", "taxonomy", size)
                row += [milliseconds(theirs, key) for key in ("add", "retract")]
            rows.append(row)
            for key in ("add", "retract"):
                self.limit(f"{key} one fact at {size:,}", facts, key, 1, " ms", 1000)
        for name, result in (("a trial on the default", trial), ("a new g", g)):
            self.limit(f"{name} at {size:,}", result, "share", 20, "% of a load", 100)
        header = ["size", "add a fact", "retract it", "slowest of these", "a trial", "a new g"]
        header += ["CLIPS adds", "CLIPS retracts"] if with_clips else []
        print_table("Edits to the taxonomy (medians for facts)", header, rows)

    def estimate(self, workloads):
        rows = []
        for workload in workloads:
            result = self.take("estimate", "kbedit", workload, self.options.edges)
            templates = ("{seconds:.3g} s", "{megabytes:.0f} MB", "{estimates:,}", "{error:.4f}")
            rows.append([workload, *(cell(result, template) for template in templates)])
            if self.options.edges == UNCERTAIN_EDGES:
                self.limit(f"{workload}: time", result, "seconds", 5, " s")
                self.limit(f"{workload}: memory", result, "megabytes", 150, " MB")
        header = ["graph", "time", "memory", "estimates", "largest standard error"]
        print_table(f"Reachability over {self.options.edges:,} uncertain edges", header, rows)

    def yardstick(self, name, size):
        task = SHAPES[name].yardstick_task
        key = task, task is alike_100_000 or size
        if key not in self.yardsticks:
            self.yardsticks[key] = self.take("shape", "yardstick_task", name, size)
        return self.yardsticks[key]

    def shape(self, name):
        """Yields its row at each size."""
        shape = SHAPES[name]
        for size in shape.sizes[: 1 if self.options.small else None]:
            result, other = self.take("shape", "task", name, size), self.yardstick(name, size)
            yield [
                f"{size:,} {shape.title}",
                cell(result, "{seconds:.3g} s, {megabytes:.0f} MB"),
                f"{shape.yardstick}: {cell(other, '{seconds:.3g} s')}",
                ratio(result, other),
                result.get("remark", ""),
            ]
            for most, found, key, unit in (
                (shape.most_times, relative(result, other), "ratio", "×"),
                (shape.most_seconds, result, "seconds", " s"),
                (shape.most_megabytes, result, "megabytes", " MB"),
            ):
                if most and size == shape.judged_at:
                    self.limit(f"{name} {size:,}", found, key, most, unit)

    def start(self):
        seconds = start_up("-m", "kbedit", "infer", "sample_kbs/tweety.kb")
        bare = start_up("-c", "pass")
        row = [f"{seconds:.3f} s", f"{bare:.3f} s", f"{seconds / bare:.1f}×"]
        print_table("Start-up", ["`kbedit infer tweety.kb`", "Python alone", "ratio"], [row])
        self.limit("`kbedit infer tweety.kb`", {"seconds": seconds}, "seconds", 0.3, " s")

    def run(self):
        chosen = self.options.workload
        for workload in COMPARED:
            if workload in chosen:
                self.compare(workload)
        if "kbedit" in self.options.system:
            if uncertain := [workload for workload in UNCERTAIN if workload in chosen]:
                self.estimate(uncertain)
            if rows := [row for name in SHAPES if name in chosen for row in self.shape(name)]:
                print_table("Shapes of base", ["shape", "kbedit", "beside", "ratio", ""], rows)
            if "start-up" in chosen:
                self.start()
        if self.targets:
            print_table("Targets", ["measure", "target", "found", "verdict"], self.targets)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    workloads = [*WORKLOADS, *SHAPES, "start-up"]
    parser.add_argument("--workload", nargs="+", choices=workloads, default=workloads)
    parser.add_argument("--system", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--size", nargs="+", type=int, default=SIZES, help="individuals or edges")
    parser.add_argument("--edges", type=int, default=UNCERTAIN_EDGES, help="if they are uncertain")
    parser.add_argument("--limit", type=float, default=60, help="seconds for each measure")
    parser.add_argument("--small", action="store_true", help="each shape at its first size only")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    if options.cpu:
        os.environ[CPU_TIME] = "1"
    benchmark = Benchmark(options)
    benchmark.run()
    return 0 if benchmark.sound else 1


if __name__ == "__main__":
    sys.exit(main())
