"""One policy in one world: the unit that a study computes, stores and resumes."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from ...environments import Setting, Simulation
from ...environments.support.digests import source_digest
from ...environments.support.fingerprint import fingerprint
from ...environments.support.memory import agent_bytes
from ...policies.recipe import PolicyRecipe


class Users(NamedTuple):
    """The `[users]` table: a subclass of `User`, and the arguments of its constructor."""

    cls: type
    parameters: dict[str, Any]


class Outcome(NamedTuple):
    """What is kept of an episode."""

    totals: list[float]
    policy_measures: dict[str, float]
    influencers: list[list[Any]]
    curves: np.ndarray


INFLUENCER_COLUMNS = {
    "rank": "int64",
    "influencer": "string",
    "followers": "int64",
    "regret": "float64",
    "reach": "int64",
    "cascade_clicks": "int64",
    "settled_ad": "string",
    "best_ad": "string",
    "settled_value": "float64",
    "best_value": "float64",
}


@dataclass(frozen=True, eq=False)
class Point:
    """One world of a sweep. `values` has its value for each swept key."""

    values: dict[str, Any]
    setting: Setting
    users: Users | None
    episodes: int

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(engine_version(), self.setting.identity(), self.users)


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
        arguments = {"setting": self.point.setting, "policy": self.policy}
        if users := self.point.users:
            return {**arguments, "user_class": users.cls, "user_params": users.parameters}
        return arguments

    def run(self, episode: int) -> Outcome:
        if self.point.users:
            from ...agents import AdNetworkModel

            model = AdNetworkModel(episode=episode, collect=False, **self.model_arguments())
            model.run_model()
            simulation, policy = model.simulation, model.policy
        else:
            policy = self.policy.make()
            simulation = Simulation(self.point.setting.episode(episode), policy)
            simulation.advance()
        own = {str(name): float(value) for name, value in policy.measures().items()}
        ledger = simulation.ledger
        return Outcome(ledger.totals.tolist(), own, _influencer_rows(simulation), ledger.curves)


def _influencer_rows(simulation: Simulation) -> list[list[Any]]:
    network, ads, ledger = simulation.world.network, simulation.episode.ad_names, simulation.ledger
    rows = []
    for rank, user in enumerate(network.influencers.tolist()):
        values, shows = simulation.audience.values_of(user), ledger.late_shows[rank]
        settled, was_served = shows.argmax(), shows.any()
        best = settled if was_served and values[settled] == values.max() else values.argmax()
        rows.append(
            [
                rank + 1,
                network.ids[user],
                network.follower_counts.item(user),
                ledger.regret.item(user),
                ledger.reach.item(user),
                ledger.cascade_clicks.item(user),
                ads[settled] if was_served else None,
                ads[best],
                values.item(settled) if was_served else None,
                values.item(best),
            ]
        )
    return rows


@functools.cache
def engine_version() -> str:
    """The release, and the source of the world, which differs within one release in a checkout."""
    return f"{version('adcascade')}+{source_digest('environments', 'agents')}"
