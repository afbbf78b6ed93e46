"""Keeps networkx's generators, which know no limit, within this machine's means."""

import ctypes
import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from ..support.errors import InputError
from ..support.memory import available_bytes

# networkx takes about 250 bytes and a microsecond for an edge, and 50 ns for a pair that it tries.
MOST_EDGES, MOST_PAIRS = 50_000_000, 5_000_000_000


def _pairs(n: float) -> float:
    return n * n / 2


# The nodes and edges of those generators whose size far exceeds their arguments.
_SIZES: dict[str, Callable[..., float]] = {
    "complete_graph": lambda n, **_: _pairs(n),
    "complete_bipartite_graph": lambda n1, n2, **_: n1 * n2,
    "turan_graph": lambda n, r, **_: _pairs(n) * (1 - 1 / r),
    "gnp_random_graph": lambda n, p, **_: _pairs(n) * p,
    "fast_gnp_random_graph": lambda n, p, **_: _pairs(n) * p,
    "barabasi_albert_graph": lambda n, m, **_: n * m,
    "powerlaw_cluster_graph": lambda n, m, **_: n * m,
    "watts_strogatz_graph": lambda n, k, **_: n * k / 2,
    "random_regular_graph": lambda d, n, **_: n * d / 2,
    "grid_2d_graph": lambda m, n, **_: 2 * m * n,
    "caveman_graph": lambda l, k, **_: l * _pairs(k),  # noqa: E741
    "connected_caveman_graph": lambda l, k, **_: l * _pairs(k),  # noqa: E741
    "balanced_tree": lambda r, h, **_: math.pow(r, min(h, 64)),
    "hypercube_graph": lambda n, **_: n * 2 ** min(n, 64) / 2,
}


def check_size(name: str, arguments: Mapping[str, Any]) -> None:
    """Refuse at once what the arguments show to be too large."""
    sizes = [value for key, value in arguments.items() if isinstance(value, int) and key != "seed"]
    with suppress(KeyError, TypeError, ArithmeticError):  # The generator will say what is wrong.
        sizes.append(int(_SIZES[name](**arguments)))
    if (size := max(sizes, default=0)) > MOST_EDGES:
        raise InputError(
            f"{name} would make about {size:,} nodes or edges, and networkx is used for at most "
            f"{MOST_EDGES:,}; lower args, or use a file or the kind scale-free"
        )
    if (
        name == "gnp_random_graph"
        and isinstance(n := arguments.get("n"), int)
        and _pairs(n) > MOST_PAIRS
    ):
        raise InputError(f"{name} tries every pair of its {n:,} nodes; use fast_gnp_random_graph")


@contextmanager
def within_memory() -> Iterator[None]:
    """Raise `MemoryError` in any other generator once it has taken half of the free memory."""
    process, builder, done = psutil.Process(), threading.get_ident(), threading.Event()

    def watch() -> None:
        start, room = 0, 0
        while not done.wait(0.1):
            resident = process.memory_info().rss
            start, room = start or resident, room or (available_bytes() - resident) // 2
            if resident - start > room:
                stop = ctypes.c_ulong(builder), ctypes.py_object(MemoryError)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(*stop)
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
