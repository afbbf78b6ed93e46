"""What a study costs beyond its episodes: starting, scheduling, compiling, saving, and memory.

usage: studies.py [--long]

`--long` gives the studies that take minutes.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from unittest import mock

import psutil

from adcascade.experiments import Scenario, run
from adcascade.experiments.running import tasks

ADCASCADE = Path(sys.executable).with_name("adcascade")
TINY = ["episodes=2", "epochs=10", "ads=3", "network={followers=2}", "policies=['ucb-uw','random']"]


def measure(title, *arguments):
    """Run a command, and print its seconds, and the CPU time and peak memory of its processes."""
    with tempfile.TemporaryDirectory() as folder:
        started, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
        process = psutil.Popen([ADCASCADE, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                pass
            time.sleep(min(0.25, (time.perf_counter() - started) / 50))
        seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - used
    if process.returncode:
        sys.exit(f"{title} failed")
    print(f"{title:40}{seconds:8.2f} s{cpu:8.2f} s of CPU{peak / 1e6:8.0f} MB", flush=True)
    return seconds


def paper(title, *changes, workers=None):
    options = [f"--set={change}" for change in changes] + [f"--workers={workers}"] * bool(workers)
    return measure(title, "run", "ads-paper", *options)


def overhead():
    """The share of a study, up to its finished tables, that is spent outside episodes."""
    scenario, run_episode, inside = Scenario.load("ads-paper", episodes=200), tasks.run_episode, []

    def timed(cell, episode):
        started = time.perf_counter()
        outcome = run_episode(cell, episode)
        inside.append(time.perf_counter() - started)
        return outcome

    started = time.perf_counter()
    with mock.patch.object(tasks, "run_episode", timed):
        run(scenario, workers=1, progress=False)
    return 1 - sum(inside) / (time.perf_counter() - started)


def episode_microseconds():
    """Of an episode so short that it is all set-up: with new seeds, and with another cell's."""
    tables = {"network": {"followers": 3}, "ads": 7, "epochs": 10, "policies": ["ucb-uw"]}
    (cell,) = Scenario(**tables).cells

    def least(episodes):
        rounds = timeit.repeat(lambda: tasks.run_episode(cell, next(episodes)), number=500)
        return min(rounds) / 500 * 1e6

    return least(itertools.count()), least(itertools.cycle(range(500)))


def quick():
    measure("--help", "--help")
    for workers in (1, 2):
        command = "run", "karate-club", "--set=episodes=2", f"--workers={workers}"
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ):
            os.environ["NUMBA_CACHE_DIR"] = cache
            measure(f"karate-club, first run, {workers} worker(s)", *command)
            measure(f"karate-club, second run, {workers} worker(s)", *command)
    paper("compiling, if the cache is cold", *TINY)
    paper("a tiny scenario, with its report", *TINY)
    grid = f"sweep={{seed={list(range(100))}, ads={list(range(2, 52))}}}"
    paper("10,000 tiny cells", *TINY, grid)
    first, later = episode_microseconds()
    print(f"a short episode takes {first:.0f} µs in a study's first cell, {later:.0f} in the rest")


def long():
    paper("compiling, if the cache is cold", "episodes=2")
    for key, small in (("epochs", 10**5), ("episodes", 2000)):
        for size in (small, 10 * small):
            paper(f"{size:,} {key}", *TINY, f"{key}={size}", workers=1)
    two, one = (paper(f"the ads paper, {count} worker(s)", workers=count) for count in (2, 1))
    print(f"two workers are {one / two:.2f}x as fast as one")
    print(f"scheduling and saving are {overhead():.1%} of the ads paper on one worker")
    measure("compiling, if the cache is cold", "run", "graph-feedback-paper", "--set=episodes=2")
    measure("the graph-feedback paper", "run", "graph-feedback-paper")


if __name__ == "__main__":
    (long if "--long" in sys.argv else quick)()
