"""One measure of one system, taken in a process of its own so that peak memory is its own."""

import json
import os
import resource
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

from tests.benchmarks.shapes import SHAPES
from tests.benchmarks.systems import SYSTEMS
from tests.benchmarks.workloads import CLASSES, WORKLOADS

ROOT = Path(__file__).parents[2]
EDITS = 100
CPU_TIME = "KBEDIT_BENCHMARK_CPU_TIME"  # in the environment, so that each process has it
clock = process_time if CPU_TIME in os.environ else perf_counter


def timed(action, *arguments):
    start = clock()
    action(*arguments)
    return clock() - start


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def load(system):
    result = {"seconds": timed(system.load), "megabytes": peak_megabytes()}
    believed = {args: low for args, low in system.conclusions().items() if low > 0}
    digest = sha256(repr(sorted(believed)).encode()).hexdigest()
    return result | {"count": len(believed), "digest": digest, "total": sum(believed.values())}


def estimate(system):
    result = load(system)
    errors = [b.error for b in system.goal_beliefs().values() if b.status == "estimate"]
    return result | {"estimates": len(errors), "error": max(errors, default=0)}


def edit_facts(system):
    system.load()
    before = system.conclusions()
    newcomers = [f"new{n}" for n in range(EDITS)]
    adding = [timed(system.add, CLASSES[0], name) for name in newcomers]
    assert len(system.conclusions()) == len(before) + EDITS
    retracting = [timed(system.retract, CLASSES[0], name) for name in newcomers]
    assert system.conclusions() == before
    return {"add": median(adding), "retract": median(retracting), "worst": max(adding + retracting)}


def _revise(system, revision):
    loading = timed(system.load)
    before = system.conclusions()
    seconds = timed(revision)
    after = system.conclusions()
    assert all(after[args] != low for args, low in before.items() if low > 0)
    return {"seconds": seconds, "share": seconds / loading}


def perform(task, size):
    action = task(size)
    start = clock()
    said = action()
    result = {"seconds": clock() - start, "megabytes": peak_megabytes()}
    return result | (said if isinstance(said, dict) else {"remark": said or ""})


MEASURES = {
    "load": load,
    "estimate": estimate,
    "facts": edit_facts,
    "trial": lambda system: _revise(system, system.log_trial),
    "g": lambda system: _revise(system, system.change_g),
}


def take(measure, system, workload, size, limit):
    """The figures, or {"missing": why}."""
    command = [sys.executable, "-m", __spec__.name, measure, system, workload, str(size)]
    print(f"{measure}: {system}, {workload}, {size:,}", file=sys.stderr)
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return {"missing": f"over {limit:g} s", "at_least": limit}
    if done.returncode:
        print(done.stderr[-2000:], file=sys.stderr)
        return {"missing": "failed"}
    return json.loads(done.stdout.splitlines()[0])  # CLIPS may add remarks as it shuts down


def start_up(*arguments):
    """The median time of a whole Python process."""
    command = [sys.executable, *arguments]
    return median(timed(lambda: subprocess.check_output(command, cwd=ROOT)) for _ in range(7))


if __name__ == "__main__":
    measure, system, workload, size = sys.argv[1:]
    if measure == "shape":
        figures = perform(getattr(SHAPES[workload], system), int(size))
    else:
        subject = SYSTEMS[system](WORKLOADS[workload](int(size)))  # CLIPS prints when freed
        figures = MEASURES[measure](subject)
    print(json.dumps(figures), flush=True)
