"""Runs tasks on a Dask cluster, and notices when that has nobody fit to run them."""

import asyncio
import concurrent.futures
import logging
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ...environments import InputError
from . import identity
from .workers import Lost, Workers, run_on_parcel

SECONDS_TO_CONNECT = 15
SECONDS_BEFORE_WARNING = 5
# Long enough for a crashed worker to restart. A cluster that has had none may still be in a queue.
SECONDS_WITHOUT_WORKERS = 30
# As text, since a worker with another Python, or without this package, could unpickle no function.
_ASK_VERSION = f"__import__('importlib').import_module({identity.__name__!r}).engine_version()"


@contextmanager
def dask_cluster(parcel: bytes, scheduler: Any) -> Iterator[Workers]:
    """`scheduler` is an address or a `distributed.Client`."""
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError('a cluster needs Dask; pip install ".[cluster]" in the checkout') from None
    with ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            stack.enter_context(_quiet("distributed"))
            try:
                client = distributed.Client(
                    scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False
                )
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
            stack.callback(_close, client)
        elif not isinstance(client, distributed.Client):
            raise InputError(
                f"scheduler = {scheduler!r:.60} is impossible; give an address or a Client"
            )
        roll = _Roll(client)
        try:
            roll.threads()
            # As a task's result, unlike scattered data, the parcel outlives its workers.
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
                sent = client.submit(bytes, parcel, pure=False)
            pool, name = client.get_executor(pure=False), uuid.uuid4().hex
            stack.callback(_cancel, pool)
            yield Workers(
                lambda task, argument: pool.submit(run_on_parcel, name, sent, task, argument),
                lambda: 2 * max(1, roll.threads()),
                (distributed.KilledWorker,),
            )
        except (Exception, asyncio.CancelledError) as error:
            is_cut_off = isinstance(
                error, distributed.comm.CommClosedError | concurrent.futures.CancelledError
            )
            if is_cut_off or client.status != "running":
                raise Lost("the Dask scheduler stopped answering") from error
            raise


class _Roll:
    """Keeps count of a cluster's workers, and checks each one's version as it joins."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.checked: set[str] = set()
        self.last_seen = time.monotonic()
        self.has_warned = False

    def threads(self) -> int:
        if self.client.status != "running":
            raise Lost("the Dask scheduler stopped answering")
        threads = self.client.nthreads()
        if newcomers := list(threads.keys() - self.checked):
            self._check(newcomers)
        idle = 0 if threads else time.monotonic() - self.last_seen
        if threads:
            self.last_seen = time.monotonic()
        elif self.checked and idle > SECONDS_WITHOUT_WORKERS:
            raise Lost(f"the cluster has had no worker left for {SECONDS_WITHOUT_WORKERS} s")
        elif idle > SECONDS_BEFORE_WARNING and not self.has_warned:
            self.has_warned = True
            warnings.warn("the cluster has no worker; waiting for one to join", stacklevel=1)
        return sum(threads.values())

    def _check(self, workers: list[str]) -> None:
        ours = identity.engine_version()
        answers = self.client.run(eval, _ASK_VERSION, {}, workers=workers, on_error="return")
        for worker, theirs in answers.items():
            if theirs != ours and not isinstance(theirs, OSError):  # Else it has already left.
                found = (
                    theirs if isinstance(theirs, str) else f"another version or none ({theirs!r})"
                )
                raise InputError(f"the worker at {worker} has {found}, not {ours}; match them")
        self.checked.update(workers)


@contextmanager
def _quiet(library: str) -> Iterator[None]:
    """Dask logs a page of tracebacks for what one line will report."""
    logger = logging.getLogger(library)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _cancel(pool: Any) -> None:
    with suppress(Exception):  # The scheduler may be gone.
        pool.shutdown(wait=False)


def _close(client: Any) -> None:
    with suppress(Exception):
        client.close(timeout=2)
