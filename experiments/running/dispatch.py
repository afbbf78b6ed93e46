"""Chooses where tasks run, and keeps the workers there busy."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, suppress
from itertools import islice
from typing import Any

from rich.progress import Progress
lazy from loky import cpu_count

from ...environments import InputError
from ...environments.support.memory import available_bytes
from .cluster import dask_cluster
from .inquest import Inquest
from .jobs import Jobs, Slice
from .tasks import code_path, compile_for, run_slices
from .workers import Lost, Workers, local_processes, parcel_of, this_process

# Starting processes takes about a second, so a study this small gets that long without them.
SMALL_STUDY_IMPRESSIONS = 2e7
SECONDS_WITHOUT_WORKERS = 1.5
SECONDS_BETWEEN_CHECKS = 1

Stage = tuple[AbstractContextManager[Workers], float]
"""A place to run in, and for how many seconds."""


def compute(jobs: Jobs, workers: int | None, scheduler: Any, bar: Progress) -> None:
    try:
        for place, seconds in _stages(jobs, workers, scheduler):
            with place as pool:
                if _compile(jobs, pool, bar, seconds) and _simulate(jobs, pool, bar, seconds):
                    return
    except Lost as reason:
        jobs.give_up(f"{reason}; what finished is saved, and the same run carries on", jobs.all)


def _stages(jobs: Jobs, workers: int | None, scheduler: Any) -> Iterator[Stage]:
    cells = [job.cell for job in jobs.all]
    if scheduler is not None:
        yield dask_cluster(parcel_of(cells), scheduler), math.inf
        return
    fit = max(1, available_bytes() // max(cell.memory for cell in cells))
    if workers and min(workers, jobs.episodes) > fit:
        raise InputError(f"memory holds only {fit} of the {workers} workers; lower workers")
    count = min(workers or cpu_count(), fit, jobs.episodes)
    # The user's code could crash this process, and so runs here only on request.
    is_risky = any(cell.has_user_code for cell in cells)
    if workers == 1 or (count == 1 and not is_risky):
        yield this_process(cells), math.inf
        return
    if workers is None and jobs.work < SMALL_STUDY_IMPRESSIONS and not is_risky:
        yield this_process(cells), SECONDS_WITHOUT_WORKERS
    try:
        place = local_processes(parcel_of(cells), count)
    except InputError:
        if workers:
            raise
        place = this_process(cells)
    yield place, math.inf


def _compile(jobs: Jobs, pool: Workers, bar: Progress, seconds: float) -> bool:
    """Compile or load each policy's machine code. False if the time ran out first."""
    deadline = time.monotonic() + seconds
    paths = {code_path(job.cell): index for index, job in enumerate(jobs.all)}
    row = bar.add_task("Compiling policies (once; then cached)", total=len(paths))
    running = set()
    for index in paths.values():
        if time.monotonic() < deadline:
            running.add(future := pool.submit(compile_for, index))
            future.add_done_callback(lambda _: bar.advance(row))
    is_complete = len(running) == len(paths)
    while running:
        finished, running = wait(running, timeout=SECONDS_BETWEEN_CHECKS)
        pool.capacity()  # This notices a lost cluster.
        for future in finished:
            with suppress(*pool.crash):  # Its episodes will show whose fault that was.
                future.result()
    bar.update(row, visible=False)
    return is_complete


def _simulate(jobs: Jobs, pool: Workers, bar: Progress, seconds: float) -> bool:
    """Keep the workers busy until all is done, which gives True, or until the time runs out."""
    deadline = time.monotonic() + seconds
    row = bar.add_task(f"Running {jobs.episodes:,} episodes", total=jobs.work)
    running: dict[Future, list[Slice]] = {}
    inquest = Inquest(jobs)
    while time.monotonic() < deadline:
        capacity = pool.capacity()
        if inquest.is_open and running:
            tasks = []
        elif suspect := inquest.next_suspect():
            tasks = [[suspect]]
        else:
            tasks = list(islice(iter(jobs.next_task, []), max(0, capacity - len(running))))
        running |= {pool.submit(run_slices, task): task for task in tasks}
        if not running:
            bar.update(row, completed=jobs.work)
            return True
        for future in wait(running, SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
            task = running.pop(future)
            try:
                jobs.save(future.result())
            except pool.crash:
                inquest.note_crash(task)
        bar.update(row, completed=jobs.done)
    bar.update(row, visible=False)
    return False
