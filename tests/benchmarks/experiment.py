"""Answer the same non-monotonic problems with and without probabilities, and print Markdown.

    python -m tests.benchmarks.experiment mushroom.csv [--write]

Needs the `benchmark` extra. `--write` also refreshes the table and plots of docs/experiment.md.
"""

import argparse
import os
import platform
import re
import sys
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import clingo

from tests.benchmarks.experiment_cutoffs import sweep
from tests.benchmarks.experiment_plots import plot_answers, plot_cutoffs
from tests.benchmarks.experiment_problems import mushrooms, taxonomies
from tests.benchmarks.experiment_systems import guess, systems, timed, verdict

DOCS = Path(__file__).parents[2] / "docs"


class Result(NamedTuple):
    right: float
    wrong: float
    undecided: float
    guessed: float  # the share whose best guess is right
    seconds: float
    fact_seconds: float | None
    rule_seconds: float | None


def measure(system):
    seconds, answers = timed(system.answers)
    truths = system.problem.truths
    pairs = list(zip(map(verdict, answers), truths, strict=True))
    return Result(
        fmean(answer == truth for answer, truth in pairs),
        fmean(answer == (not truth) for answer, truth in pairs),
        fmean(answer is None for answer, _ in pairs),
        fmean(guess(a, system.problem) == t for a, t in zip(answers, truths, strict=True)),
        seconds,
        system.revise_fact and system.revise_fact(),
        system.revise_rule and system.revise_rule(),
    )


def markdown(header, groups):
    """`groups` holds rows by their first cell, which is shown once."""
    rows = [
        ["" if at else name, *row] for name, rows in groups.items() for at, row in enumerate(rows)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def milliseconds(seconds):
    if seconds is None:
        return "–"
    return f"{seconds * 1000:,.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"


def results_table(results):
    header = ["problem", "system", "right", "wrong", "best guess", "all cases", "a fact", "a rule"]
    groups = {
        problem: [
            [
                name,
                *(f"{share:.1%}" for share in (result.right, result.wrong, result.guessed)),
                *map(milliseconds, result[4:]),
            ]
            for name, result in by_system.items()
        ]
        for problem, by_system in results.items()
    }
    machine = f"{platform.machine()} {platform.system()} with {os.cpu_count()} cores"
    versions = f"Python {platform.python_version()}, clingo {clingo.__version__}"
    return f"{markdown(header, groups)}\n\nCPU times of one run on {machine}; {versions}."


def cutoffs_table(sweeps):
    """The harshest cutoff of each series."""
    header = ["problem", "cutoff", "work saved", "time", "error", "answers changed"]
    groups = {
        title: [
            [
                f"{p.series} = {p.cutoff}",
                *(f"{p.work_saved:.0%}", f"{p.time:.1f}×", f"{p.error:.3f}", f"{p.changed:.0%}"),
            ]
            for p in {p.series: p for p in points}.values()
        ]
        for title, points in sweeps.items()
    }
    return markdown(header, groups)


def refresh(page, table):
    start, end = "<!-- results -->\n", "<!-- end -->"
    text = re.sub(f"(?s){start}.*?{end}", f"{start}\n{table}\n\n{end}", page.read_text("utf-8"))
    page.write_text(text, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("mushroom", type=Path, help="the UCI Mushroom table, with a header")
    parser.add_argument("--write", action="store_true", help="refresh docs/experiment.md")
    args = parser.parse_args()

    problems = {problem.name: problem for problem in [*mushrooms(args.mushroom), *taxonomies()]}
    results = {}
    for name, problem in problems.items():
        print(f"{name}: {len(problem.defaults)} defaults", file=sys.stderr)
        results[name] = {system: measure(each) for system, each in systems(problem).items()}
    sweeps = {
        f"{name} ({combine})": list(sweep(problems[name], combine))
        for name, combine in [
            ("Taxonomy, much noise", "classes"),
            ("Mushrooms, clashes", "classes"),
            ("Mushrooms, clashes", "dempster"),
        ]
    }

    print(results_table(results), cutoffs_table(sweeps), sep="\n\n")
    if args.write:
        refresh(DOCS / "experiment.md", results_table(results))
        (DOCS / "images").mkdir(exist_ok=True)
        plot_answers(results, DOCS / "images" / "experiment-answers.svg")
        plot_cutoffs(sweeps, DOCS / "images" / "experiment-cutoffs.svg")


if __name__ == "__main__":
    main()
