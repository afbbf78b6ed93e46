"""The places where tasks run: this process, other local processes, or a Dask cluster."""

import os
import signal
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from ...environments import InputError
from ..definition.cell import Cell
from .tasks import Parcel

Task = Callable[[list[Cell], Any], Any]


class Workers(NamedTuple):
    submit: Callable[[Task, Any], Future]
    """Starts `task(cells, argument)`."""
    capacity: Callable[[], int]
    """How many tasks to keep under way."""


@contextmanager
def this_process(cells: list[Cell]) -> Iterator[Workers]:
    def submit(task: Task, argument: Any) -> Future:
        future: Future = Future()
        future.set_result(task(cells, argument))
        return future

    yield Workers(submit, lambda: 1)


@contextmanager
def local_processes(cells: list[Cell], count: int) -> Iterator[Workers]:
    # Unlike multiprocessing's, loky's workers do not run the user's script again.
    import loky

    pool = loky.ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(Parcel.of(cells), os.getpid())
    )
    try:
        yield Workers(
            lambda task, arg: pool.submit(_run, "local", None, task, arg), lambda: 2 * count
        )
    except BrokenExecutor as error:
        raise InputError(
            "a worker process died, perhaps for lack of memory; what finished is saved, so run "
            "again, with fewer workers"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def dask_cluster(cells: list[Cell], scheduler: Any) -> Iterator[Workers]:
    """`scheduler` is an address or a `distributed.Client`."""
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError('a cluster needs Dask; pip install ".[cluster]" in the checkout') from None
    with ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
        # As a task's result, unlike scattered data, the parcel outlives the workers that hold it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            parcel = client.submit(_itself, Parcel.of(cells), pure=False)
        pool, name = client.get_executor(pure=False), uuid.uuid4().hex
        stack.callback(pool.shutdown, wait=False)
        try:
            yield Workers(
                lambda task, arg: pool.submit(_run, name, parcel, task, arg),
                lambda: 2 * max(1, sum(client.nthreads().values())),
            )
        except distributed.KilledWorker as error:
            raise InputError("a task killed several workers; give each more memory") from error


_opened: dict[str, list[Cell]] = {}


def _run(name: str, parcel: Parcel | None, task: Task, argument: Any) -> Any:
    cells = _opened.get(name)
    if cells is None:
        cells = (parcel or _delivered[0]).open()
        _opened.clear()
        _opened[name] = cells
    return task(cells, argument)


_delivered: list[Parcel] = []


def _start_worker(parcel: Parcel, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _delivered.append(parcel)


def _exit_with(parent: int) -> None:
    """A killed run leaves no workers behind."""
    while os.getppid() == parent:
        threading.Event().wait(0.5)
    os._exit(1)


def _itself(parcel: Parcel) -> Parcel:
    return parcel
