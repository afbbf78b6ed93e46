"""What an episode needs in memory, known before anything large is built."""

import psutil

from .errors import InputError

PROCESS_BYTES = 300_000_000
USER_BYTES = 350
EDGE_BYTES = 60
# Rates, values, and the working copies made while they are drawn and summed.
PAIR_BYTES = 32


def episode_bytes(users: int, edges: int, ads: int, policy_pair_bytes: int = 0) -> int:
    """The peak memory of a process that runs one episode at a time."""
    pairs = users * ads * (PAIR_BYTES + policy_pair_bytes)
    return PROCESS_BYTES + users * USER_BYTES + edges * EDGE_BYTES + pairs


def agent_bytes(users: int, edges: int) -> int:
    """What Mesa's agents and cells, and the networkx graph under them, add to that."""
    return users * 2500 + edges * 350


def available_bytes() -> int:
    return psutil.virtual_memory().available + psutil.Process().memory_info().rss


def check_fits(needed: int, users: int, ads: int, available: int | None = None) -> None:
    available = available_bytes() if available is None else available
    if needed > available:
        raise InputError(
            f"{users:,} users with {ads:,} ads need about {gigabytes(needed)} of memory, and "
            f"{gigabytes(available)} is free; lower ads or the size of the network"
        )


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
