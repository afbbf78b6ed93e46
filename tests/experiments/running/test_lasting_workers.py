"""A worker keeps its compiled code and its graphs, however much memory they take."""

import os
import sys

from adcascade.experiments.running.workers import local_processes, parcel_of


def test_a_worker_that_grows_is_not_replaced():
    def grow(cells, size):
        loky = sys.modules["loky.process_executor"]
        assert loky._MEMORY_LEAK_CHECK_DELAY is not None
        loky._MEMORY_LEAK_CHECK_DELAY = -1  # Look after every task, and not once a second.
        cells.append(b"x" * size)
        return os.getpid()

    with local_processes(parcel_of([]), 1) as workers:
        processes = {workers.submit(grow, size).result() for size in (0, 0, 350_000_000, 0)}
    assert len(processes) == 1
