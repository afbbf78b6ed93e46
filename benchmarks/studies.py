"""What a study costs beyond its episodes: starting, scheduling, saving, and memory."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil

from adcascade.experiments import Scenario, run
from adcascade.experiments.running import tasks

ADCASCADE = Path(sys.executable).with_name("adcascade")
TINY = ["episodes=2", "epochs=10", "ads=3", "network={followers=2}", "policies=['ucb-uw','random']"]


def measure(title, *arguments):
    """Run a command, and print its seconds and the peak memory of all its processes together."""
    with tempfile.TemporaryDirectory() as folder:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([ADCASCADE, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                pass
            time.sleep(min(0.25, (time.perf_counter() - started) / 50))
        seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"{title} failed")
    print(f"{title:40}{seconds:8.2f} s{peak / 1e6:8.0f} MB", flush=True)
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


def main():
    measure("--help", "--help")
    paper("compiling, if the cache is cold", "episodes=2")
    paper("the same", *TINY)
    paper("a tiny scenario, with its report", *TINY)
    grid = f"sweep={{seed={list(range(100))}, ads={list(range(2, 52))}}}"
    paper("10,000 tiny cells", *TINY, grid)
    for key, small in (("epochs", 10**5), ("episodes", 2000)):
        for size in (small, 10 * small):
            paper(f"{size:,} {key}", *TINY, f"{key}={size}", workers=1)
    two, one = (paper(f"the ads paper, {count} worker(s)", workers=count) for count in (2, 1))
    print(f"two workers are {one / two:.2f}x as fast as one")
    print(f"scheduling and saving are {overhead():.1%} of the ads paper on one worker")


if __name__ == "__main__":
    main()
