"""One policy in one world: the unit that a study computes, stores and resumes."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

from ...environments import Setting
from ...environments.engine.probes import Probe
from ...environments.support.digests import source_digest
from ...environments.support.fingerprint import fingerprint
from ...environments.support.memory import agent_bytes
from ...policies import Policy
from ...policies.recipe import PolicyRecipe


class Users(NamedTuple):
    """The `[users]` table: a subclass of `User`, and the arguments of its constructor."""

    cls: type
    parameters: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Point:
    """One world of a sweep. `values` has its value for each swept key."""

    values: dict[str, Any]
    setting: Setting
    users: Users | None
    episodes: int
    probes: tuple[Probe, ...] = ()
    baseline: str | None = None

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(engine_version(), self.setting.identity(), self.users, self.probes)


@dataclass(frozen=True, eq=False)
class Cell:
    point: Point
    policy: PolicyRecipe
    objection: str | None = None

    @functools.cached_property
    def key(self) -> str:
        """A hash of all that decides its numbers. Labels and the number of episodes do not."""
        return fingerprint(self.point.key, self.policy.key)

    @property
    def name(self) -> str:
        place = ", ".join(f"{key} = {value}" for key, value in self.point.values.items())
        return f"{self.policy.label} at {place}" if place else self.policy.label

    @property
    def has_own_measures(self) -> bool:
        return bool(self.point.probes) or self.policy.kind.measures is not Policy.measures

    @property
    def memory(self) -> int:
        setting = self.point.setting
        agents = agent_bytes(*setting.network.size()) if self.point.users else 0
        return setting.memory(self.policy.source.pair_bytes) + agents

    @property
    def work(self) -> float:
        """The rough cost of an episode, in impressions."""
        setting = self.point.setting
        users, edges = setting.network.size()
        return 10_000 + (setting.epochs + 5) * (
            users * (1 + len(setting.ad_names) / 100) + edges / 2
        )

    def model_arguments(self) -> dict[str, Any]:
        arguments = {
            "setting": self.point.setting,
            "policy": self.policy,
            "measures": self.point.probes,
        }
        if users := self.point.users:
            return {**arguments, "user_class": users.cls, "user_params": users.parameters}
        return arguments


@functools.cache
def engine_version() -> str:
    """The release, and the source of the world, which differs within one release in a checkout."""
    return f"{version('adcascade')}+{source_digest('environments', 'agents')}"
