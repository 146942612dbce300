"""How soon the served page of the car sample answers, with twenty users at once on loopback.

    python -m tests.benchmarks.serving [--users N] [--cases N] [--pause SECONDS]

Each user goes through cases with random answers, first without a pause, and then pausing to read.
Last, one user goes alone. Each run has a new server.
The aim is a median step of under 200 ms.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from kbedit.resources import SAMPLES
from tests.serving.visiting import Visitor


def steps_of_one_user(url, seed, cases, pause):
    chance, seconds = random.Random(seed), []
    with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=120) as client:
        for _ in range(cases):
            visitor = Visitor(client)
            while visitor.question != "No more questions":
                choices = visitor.texts('<button name="value" value="(.*?)"')
                value = chance.choice(choices) if choices else f"{chance.uniform(11, 13):.2f}"
                time.sleep(chance.uniform(0, 2 * pause))
                start = time.perf_counter()
                visitor.press(value=value)
                seconds.append(time.perf_counter() - start)
    return seconds


def measure(users, cases, pause):
    """Return the time of each step, and the server's processor time, start-up included."""
    words = ["serve", SAMPLES / "car_faults.kb", "--port", "0", "--until-input-ends"]
    before, pipes = os.times(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "kbedit", *words], text=True, **pipes) as server:
        url = server.stdout.readline().strip()
        with ThreadPoolExecutor(users) as pool:
            each = pool.map(lambda seed: steps_of_one_user(url, seed, cases, pause), range(users))
            steps = [step for own in each for step in own]
    return steps, sum(os.times()[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--cases", type=int, default=3)
    parser.add_argument("--pause", type=float, default=2)
    args = parser.parse_args()
    start_up, many = measure(1, 0, 0)[1], (args.users, args.cases)
    for users, cases, pause in (*many, 0), (*many, args.pause), (1, 5, 0):
        steps, processor = measure(users, cases, pause)
        print(
            f"{users} at once, pausing {pause} s, {len(steps)} steps: "
            f"median {1000 * statistics.median(steps):.0f} ms, "
            f"95th percentile {1000 * statistics.quantiles(steps, n=20)[-1]:.0f} ms, "
            f"{1000 * (processor - start_up) / len(steps):.0f} ms of the server's processor a step"
        )


if __name__ == "__main__":
    main()
