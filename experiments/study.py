"""Runs a scenario: computes what its folder lacks, then writes the tables and the report."""

import shutil
import tempfile
import warnings
import weakref
from numbers import Integral
from pathlib import Path
from typing import Any

from ..environments import InputError
from ..environments.support.paths import as_path
from .definition.scenario import Scenario
from .results import Results
from .running.dispatch import compute
from .running.jobs import Jobs
from .running.progress import progress_bar
from .storage.columns import Columns
from .storage.folder import Folder, open_folder
from .storage.record import write_record
from .storage.tables import write_tables
from .wording import describe_failures
lazy from .report import report_files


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
    scenario : Scenario, str or Path
        A `Scenario`, a TOML file or a bundled name.
    out : str or Path, optional
        The results folder. Running again computes only what it lacks. Without one, the tables
        last as long as the returned object, and there is no report.
    workers : int, optional
        The number of local processes. By default, all cores that memory allows.
    scheduler : str or distributed.Client, optional
        A Dask scheduler's address, or its client, to run on in their place.
    progress : bool
        Whether to show a progress bar, on a terminal or in a notebook.

    Returns
    -------
    Results
        A policy that raises fails its own cell only, and a measure its own columns there. That
        gives a warning, and `Results.failures`.

    Raises
    ------
    InputError
        Before anything runs, if the scenario or the folder cannot be used.
    """
    if isinstance(scenario, str | Path):
        scenario = Scenario.load(scenario)
    elif not isinstance(scenario, Scenario):
        raise InputError(f"cannot run a {type(scenario).__name__}; pass Scenario(**keys)")
    else:
        scenario = scenario.up_to_date()
    is_count = isinstance(workers, Integral) and workers >= 1
    if workers is not None and (not is_count or scheduler is not None):
        raise InputError(f"workers = {workers!r} is impossible; give 1 or more, and no scheduler")
    path = as_path(tempfile.mkdtemp(prefix="adcascade-") if out is None else out)
    with open_folder(path) as folder, progress_bar(progress) as bar:
        folder.keep_other_versions_results()
        jobs = Jobs(scenario.cells, folder.journal)
        if jobs.all:
            compute(jobs, workers, scheduler, bar)
        failures = jobs.failures()
        bar.add_task("Writing results", total=None)
        finished = {cell: key for cell, key in jobs.keys.items() if cell not in failures}
        columns = Columns(scenario, finished, folder.journal)
        write_tables(scenario, folder, columns, failures)
        write_record(scenario, folder, columns, failures)
        folder.remove_old("depths.parquet")
        results = Results.load(path)
        if out is None:
            weakref.finalize(results, shutil.rmtree, path, ignore_errors=True)
        else:
            _write_report(results, folder)
    for message in describe_failures(results.failures):
        warnings.warn(message, stacklevel=2)
    return results


def write_report(out: str | Path) -> Path:
    """Build a folder's `report.html` and figures again from its tables.

    Parameters
    ----------
    out : str or Path
        A results folder. The scenario's input files are not needed.

    Returns
    -------
    Path
        The report.
    """
    path = as_path(out)
    results = Results.load(path)
    with open_folder(path) as folder:
        _write_report(results, folder)
    return path / "report.html"


def _write_report(results: Results, folder: Folder) -> None:
    for name, content in report_files(results):
        folder.write(name, content)
    folder.remove_old("figures/*")
