"""The places on this machine where tasks run: this process, or other local ones."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import psutil
lazy import loky
lazy from loky import process_executor

from ...environments import InputError
from ...environments.support.copies import packed
from ..definition.cell import Cell

Task = Callable[[list[Cell], Any], Any]


class Workers(NamedTuple):
    submit: Callable[[Task, Any], Future]
    """Starts `task(cells, argument)`."""
    capacity: Callable[[], int]
    """How many tasks to keep under way."""
    crash: tuple[type[Exception], ...] = ()
    """What a task raises if its worker died."""


class Lost(Exception):
    """There is nobody left to compute."""


def parcel_of(cells: list[Cell]) -> bytes:
    """Cells with their graphs, rates and the user's code, for a worker that shares no disk."""
    try:
        return packed(cells)
    except (TypeError, pickle.PicklingError, RecursionError) as error:
        raise InputError(
            f"the scenario cannot be sent to workers ({error}); use one worker"
        ) from error


@contextmanager
def this_process(cells: list[Cell]) -> Iterator[Workers]:
    def submit(task: Task, argument: Any) -> Future:
        future: Future = Future()
        future.set_result(task(cells, argument))
        return future

    yield Workers(submit, lambda: 1)


@contextmanager
def local_processes(parcel: bytes, count: int) -> Iterator[Workers]:
    """Unlike multiprocessing's, loky's workers do not run the user's script again."""

    def start() -> Any:
        return loky.ProcessPoolExecutor(
            count, initializer=_start_worker, initargs=(parcel, os.getpid())
        )

    pool = start()

    def submit(task: Task, argument: Any) -> Future:
        nonlocal pool
        with suppress(BrokenExecutor):
            return pool.submit(run_on_parcel, "local", None, task, argument)
        pool.shutdown(kill_workers=True)
        pool = start()
        return pool.submit(run_on_parcel, "local", None, task, argument)

    try:
        yield Workers(submit, lambda: 2 * count, (BrokenExecutor,))
    finally:
        pool.shutdown(kill_workers=True)


_delivered: list[bytes] = []
_opened: dict[str, list[Cell]] = {}


def run_on_parcel(name: str, parcel: bytes | None, task: Task, argument: Any) -> Any:
    cells = _opened.get(name)
    if cells is None:
        try:
            cells = pickle.loads(parcel or _delivered[0])
        except Exception as error:
            raise InputError(
                f"a worker cannot load the scenario: {error!r}; install what it lacks"
            ) from None
        _opened.clear()
        _opened[name] = cells
    return task(cells, argument)


def _start_worker(parcel: bytes, parent: int) -> None:
    # Compiled code and graphs stay on purpose. Loky would call that a leak, and replace the worker.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _delivered.append(parcel)


def _exit_with(parent: int) -> None:
    """A killed run leaves no workers behind."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
