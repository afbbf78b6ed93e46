"""Runs a scenario: computes what its folder lacks, then writes the tables and the report."""

import math
import shutil
import tempfile
import time
import warnings
import weakref
from concurrent.futures import FIRST_COMPLETED, Future, wait
from numbers import Integral
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TimeRemainingColumn,
)

from ..environments import InputError
from ..environments.support.memory import available_bytes
from .definition.scenario import Scenario
from .results import Results
from .running.jobs import Jobs
from .running.tasks import code_path, compile_for, run_slices
from .running.workers import Workers, dask_cluster, local_processes, this_process
from .storage.folder import Folder, open_folder
from .storage.record import write_record
from .storage.tables import write_tables

# Starting processes takes about a second, so a study this small gets that long without them.
SMALL_STUDY_IMPRESSIONS = 2e7
SECONDS_WITHOUT_WORKERS = 1.5


def run(
    scenario: Scenario | str | Path,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Results:
    """Run a study. Its numbers do not depend on where it runs, or on interruptions.

    Parameters
    ----------
    scenario
        A `Scenario`, a TOML file or a bundled name.
    out
        The results folder. Running again computes only what it lacks. Without one, the tables
        last as long as the returned object, and there is no report.
    workers
        The number of local processes. By default, all cores that memory allows.
    scheduler
        The address of a Dask scheduler, or a Dask `Client`, to run on in their place.
    progress
        Whether to show a progress bar, on a terminal or in a notebook.

    A policy that raises fails its own cell only. That gives a warning, and `Results.failures`.
    """
    if isinstance(scenario, str | Path):
        scenario = Scenario.load(scenario)
    elif not isinstance(scenario, Scenario):
        raise InputError(f"cannot run a {type(scenario).__name__}; pass Scenario(**keys)")
    is_count = isinstance(workers, Integral) and workers >= 1
    if workers is not None and (not is_count or scheduler is not None):
        raise InputError(f"workers = {workers!r} is impossible; give 1 or more, and no scheduler")
    path = Path(tempfile.mkdtemp(prefix="adcascade-") if out is None else out)
    with open_folder(path) as folder, _progress_bar(progress) as bar:
        jobs = Jobs(scenario.cells, folder.journal)
        if jobs.all:
            _compute(jobs, workers, scheduler, bar)
        failures = jobs.failures()
        bar.add_task("Writing results", total=None)
        write_tables(scenario, folder, failures)
        write_record(scenario, folder, failures)
        results = Results.load(path)
        if out is None:
            weakref.finalize(results, shutil.rmtree, path, ignore_errors=True)
        else:
            _write_report(results, folder)
    for cell, failure in failures.items():
        message = f"{cell.name} failed in episode {failure.episode}:\n{failure.traceback}"
        warnings.warn(message, stacklevel=2)
    return results


def write_report(out: str | Path) -> Path:
    """Build a folder's `report.html` and figures again from its tables."""
    results = Results.load(out)
    with open_folder(Path(out)) as folder:
        _write_report(results, folder)
    return Path(out) / "report.html"


def _write_report(results: Results, folder: Folder) -> None:
    from .report import report_files

    for name, content in report_files(results):
        folder.write(name, content)
    folder.remove_old_figures()


def _compute(jobs: Jobs, workers: int | None, scheduler: Any, bar: Progress) -> None:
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


def _progress_bar(wanted: bool) -> Progress:
    console = Console(stderr=True)
    columns = (SpinnerColumn(), "{task.description}", BarColumn(), TaskProgressColumn())
    return Progress(
        *columns,
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (wanted and (console.is_terminal or console.is_jupyter)),
    )
