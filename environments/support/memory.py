"""What an episode needs in memory, known before anything large is built."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from .errors import InputError

PROCESS_BYTES = 300_000_000
USER_BYTES = 350
EDGE_BYTES = 60
# Rates, values, and the working copies made while they are drawn and summed.
PAIR_BYTES = 32
# The chance of being missed, while a second hop is valued.
DEEP_PAIR_BYTES = 8
# An influencer's tally of the ads shown, their pool in a policy, and their row of results.
INFLUENCER_PAIR_BYTES, INFLUENCER_BYTES = 56, 1500
# A table of ads by ads, with the working copies that make it and read it.
FEEDBACK_BYTES = 4

OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_GROUP_FILES = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def episode_bytes(
    users: int, edges: int, influencers: int, ads: int, policy_pair_bytes: int
) -> int:
    """The peak memory of a process that runs one episode at a time."""
    pairs = users * ads * (PAIR_BYTES + policy_pair_bytes)
    roles = influencers * (ads * INFLUENCER_PAIR_BYTES + INFLUENCER_BYTES)
    return PROCESS_BYTES + users * USER_BYTES + edges * EDGE_BYTES + pairs + roles


def agent_bytes(users: int, edges: int) -> int:
    """What Mesa's agents and cells, and the networkx graph under them, add to that."""
    return users * 2500 + edges * 350


def available_bytes() -> int:
    """The most that this process may grow to, under the limits of a container or a job too."""
    process = psutil.Process()
    used = process.memory_info()
    free = [psutil.virtual_memory().available, *_free_in_control_groups()]
    for name, taken in (("RLIMIT_AS", used.vms), ("RLIMIT_DATA", getattr(used, "data", 0))):
        if hasattr(psutil, name) and (limit := process.rlimit(getattr(psutil, name))[0]) >= 0:
            free.append(limit - taken)
    return max(0, min(free)) + used.rss


def _free_in_control_groups() -> Iterator[int]:
    """What is left in this process's group and those above it. Cached files give way."""
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers not in _GROUP_FILES:
                continue
            limit, resident = _GROUP_FILES[controllers]
            for group in (Path(path), *Path(path).parents):
                folder = GROUPS / controllers / group.relative_to("/")
                with suppress(OSError, ValueError):  # No such group is mounted, or it has no limit.
                    usage = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield int((folder / limit).read_text()) - int(usage.get(resident, 0))


def check_fits(needed: int, users: int, ads: int, available: int | None = None) -> None:
    available = available_bytes() if available is None else available
    if needed > available:
        raise InputError(
            f"{users:,} users with {ads:,} ads need about {gigabytes(needed)} of memory, and "
            f"{gigabytes(available)} is free; lower ads or the size of the network"
        )


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
