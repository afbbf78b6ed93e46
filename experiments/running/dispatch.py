"""Chooses where tasks run, and keeps the workers there busy."""

import math
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from rich.progress import Progress

from ...environments import InputError
from ...environments.support.memory import available_bytes
from .jobs import Jobs
from .tasks import code_path, compile_for, run_slices
from .workers import Workers, dask_cluster, local_processes, this_process

# Starting processes takes about a second, so a study this small gets that long without them.
SMALL_STUDY_IMPRESSIONS = 2e7
SECONDS_WITHOUT_WORKERS = 1.5


def compute(jobs: Jobs, workers: int | None, scheduler: Any, bar: Progress) -> None:
    cells = [job.cell for job in jobs.all]
    fit = max(1, available_bytes() // max(cell.memory for cell in cells))
    if workers and min(workers, jobs.episodes) > fit:
        raise InputError(f"memory holds only {fit} of the {workers} workers; lower workers")
    from loky import cpu_count

    count = min(workers or cpu_count(), fit, jobs.episodes)
    if scheduler is not None:
        stages = [(dask_cluster(cells, scheduler), math.inf)]
    elif count == 1:
        stages = [(this_process(cells), math.inf)]
    else:
        stages = [(local_processes(cells, count), math.inf)]
        if workers is None and jobs.work < SMALL_STUDY_IMPRESSIONS:
            stages.insert(0, (this_process(cells), SECONDS_WITHOUT_WORKERS))
    for place, seconds in stages:
        with place as pool:
            if _compile(jobs, pool, bar, seconds) and _simulate(jobs, pool, bar, seconds):
                return


def _compile(jobs: Jobs, pool: Workers, bar: Progress, seconds: float) -> bool:
    """Compile or load each policy's machine code. False if the time ran out first."""
    deadline = time.monotonic() + seconds
    paths = {code_path(job.cell): index for index, job in enumerate(jobs.all)}
    row = bar.add_task("Compiling policies (once; then cached)", total=len(paths))
    futures = []
    for index in paths.values():
        if time.monotonic() < deadline:
            futures.append(pool.submit(compile_for, index))
            futures[-1].add_done_callback(lambda _: bar.advance(row))
    for future in futures:
        future.result()
    bar.update(row, visible=False)
    return len(futures) == len(paths)


def _simulate(jobs: Jobs, pool: Workers, bar: Progress, seconds: float) -> bool:
    """Keep the workers busy until all is done, which gives True, or until the time runs out."""
    deadline = time.monotonic() + seconds
    row = bar.add_task(f"Running {jobs.episodes:,} episodes", total=jobs.work)
    running: set[Future] = set()
    while time.monotonic() < deadline:
        capacity = pool.capacity()
        while len(running) < capacity and (task := jobs.next_task()):
            running.add(pool.submit(run_slices, task))
        if not running:
            bar.update(row, completed=jobs.work)
            return True
        finished, running = wait(running, timeout=5, return_when=FIRST_COMPLETED)
        for future in finished:
            jobs.save(future.result())
        bar.update(row, completed=jobs.done)
    bar.update(row, visible=False)
    return False
