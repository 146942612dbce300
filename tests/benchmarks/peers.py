"""Learning, reasoning and advising, each as a ratio to a peer and again at ten times the size.

    python -m tests.benchmarks.peers --alarm alarm.bif --tables FOLDER [--scale 0.1] [WORK ...]

Needs the `benchmark` extra. Seconds are CPU time.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.benchmarks import advising, tables
from tests.benchmarks.experiment_problems import SOME_NOISE, TEST_CASES, taxonomy
from tests.benchmarks.experiment_systems import Clingo, Kbedit

WORKS = ("learn", "taxonomy", *advising.WORKS)


def noisy_taxonomy(scale):
    """From the text of the rules and reports to an answer for each case."""
    print("\n| noisy taxonomy, cases | ratio to clingo | seconds | MB | its seconds | its MB |")
    print("|---" * 6 + "|")
    for cases in round(TEST_CASES * scale), round(10 * TEST_CASES * scale):
        problem = taxonomy("some noise", SOME_NOISE, cases=cases)
        works, systems = (Kbedit.answers, Clingo.answers), (Kbedit(problem), Clingo(problem))
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            own, peer = fresh.map(tables.measured, works, systems)
        figures = (f"{seconds:.3g} | {megabytes:.0f}" for seconds, megabytes in (own, peer))
        print(f"| {cases:,} | {own[0] / peer[0]:.0f} | {' | '.join(figures)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("works", nargs="*", default=WORKS, help=", ".join(WORKS))
    parser.add_argument("--scale", type=float, default=1, help="times the cases, but for `learn`")
    parser.add_argument("--alarm", type=Path, help="bnlearn's alarm.bif, which two works need")
    parser.add_argument("--tables", type=Path, help="a folder with UCI's adult.csv, for `learn`")
    args = parser.parse_args()
    if unknown := set(args.works) - set(WORKS):
        parser.error(f"there is no work {min(unknown)}")
    # A child's peak memory starts from its parent's, so these two go before the large sheets.
    if "learn" in args.works and args.tables:
        with tempfile.TemporaryDirectory() as scratch:
            tables.speed(args.tables, Path(scratch))
    elif "learn" in args.works:
        print("learn needs --tables")
    if "taxonomy" in args.works:
        noisy_taxonomy(args.scale)
    if sheets := [name for name in args.works if name in advising.WORKS]:
        print()
        advising.report(sheets, args.scale, args.alarm)


if __name__ == "__main__":
    main()
