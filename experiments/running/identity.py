"""What a cell is known by in a journal. Keys are made anew for each run."""

import functools
import hashlib
import platform
from collections.abc import Iterable
from importlib.metadata import version
from typing import NamedTuple

from ...environments.support.digests import source_digest
from ...environments.support.fingerprint import Walk
from ...environments.support.origins import FOUNDATIONS, PACKAGE
from ..definition.cell import Cell


class Identities(NamedTuple):
    keys: dict[Cell, str]
    """A hash of all that decides a cell's numbers. Labels and the number of episodes do not."""
    doubtful: set[str]
    """The keys that may miss something, and whose cells are therefore always computed again."""


def identify(cells: Iterable[Cell]) -> Identities:
    of_point = functools.cache(lambda p: Walk((p.setting.identity(), p.agents, p.probes)))
    of_policy = functools.cache(lambda policy: Walk(policy.identity()))
    found = Identities({}, set())
    for cell in cells:
        walks = of_point(cell.point), of_policy(cell.policy)
        content = " ".join([engine_version(), *(walk.digest for walk in walks)])
        found.keys[cell] = key = hashlib.sha256(content.encode()).hexdigest()[:32]
        if not all(walk.is_complete for walk in walks):
            found.doubtful.add(key)
    return found


@functools.cache
def engine_version() -> str:
    """The release and its source, which differs within one release in a checkout, and its base."""
    source = source_digest("environments", "policies", "agents", "experiments.running")
    libraries = ", ".join(f"{name} {version(name)}" for name in FOUNDATIONS)
    python = ".".join(platform.python_version_tuple()[:2])
    return f"{PACKAGE} {version(PACKAGE)}+{source} (Python {python}, {libraries})"
