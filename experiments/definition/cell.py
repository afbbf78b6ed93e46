"""One policy in one world: the unit that a study computes, stores and resumes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...environments import Setting, World
from ...environments.engine.probes import Probe
from ...environments.features import Features
from ...environments.randomness import Keys
from ...environments.setting import Common
from ...environments.support.copies import fresh, with_files_copied
from ...environments.support.memory import agent_bytes
from ...environments.support.origins import is_ours
from ...environments.support.usercode import is_from_file
from ...policies import Policy
from ...policies.recipe import PolicyRecipe
from ..wording import cell_name
from .agents import Agents
lazy from ...agents import AdNetworkModel


@dataclass(frozen=True, eq=False)
class Point:
    """One world of a sweep. `values` has its value for each swept key."""

    values: dict[str, Any]
    setting: Setting
    agents: Agents | None
    episodes: int
    probes: tuple[Probe, ...] = ()
    baseline: str | None = None

    @cached_property
    def has_user_code(self) -> bool:
        return bool(self.agents or self.probes or self.setting.has_user_code)

    @cached_property
    def common(self) -> Common | None:
        """For a study's episodes alone, where the user's code sees only copies of it."""
        return self.setting.common()

    @property
    def widening(self) -> float:
        """Of every interval, to that of one episode: more cannot tell what a log does not."""
        return (self.episodes + 1) ** 0.5 if self.setting.clicks.is_uncertain else 1.0


@dataclass(frozen=True, eq=False)
class Cell:
    point: Point
    policy: PolicyRecipe
    objection: str | None = None
    fault: BaseException | None = None
    """What the policy raised when it was asked for an objection."""
    extra_bytes: int = 0

    @property
    def name(self) -> str:
        return cell_name(self.policy.label, self.point.values)

    @cached_property
    def has_user_code(self) -> bool:
        return self.point.has_user_code or not is_ours(self.policy.kind)

    @cached_property
    def has_own_measures(self) -> bool:
        """Whether it may have columns that not every study has."""
        setting = self.point.setting
        has_extras = setting.schedule.budget is not None or setting.cascade.is_sampled
        return bool(
            has_extras or self.point.probes or self.policy.kind.measures is not Policy.measures
        )

    @property
    def memory(self) -> int:
        setting = self.point.setting
        agents = agent_bytes(*setting.network.size()) if self.point.agents else 0
        return setting.memory(self.policy.source.pair_bytes) + agents + self.extra_bytes

    @cached_property
    def work(self) -> float:
        """The rough cost of an episode, in impressions."""
        setting = self.point.setting
        users, edges = setting.network.size()
        edges *= min(setting.cascade.most_hops, 100)
        return 10_000 + (setting.epochs + 5) * (
            users * (1 + len(setting.ad_names) / 100) + edges / 2
        )

    def examined(self, world: World) -> Cell:
        """The cell with its policy's objection or memory in a typical world, or what it raised."""
        try:
            if objection := self.policy.objection(world):
                return replace(self, objection=objection)
            features = Features(world.ad_features, world.user_features)
            drawn = self.point.setting.clicks.unforeseen_bytes(features)
            return replace(self, extra_bytes=drawn + self.policy.extra_bytes(world))
        except (Exception, SystemExit) as error:
            return replace(self, fault=error)

    def model(self, episode: int, kind: Any = None, **options: Any) -> Any:
        """The Mesa model of an episode, of the class `kind` or else the scenario's."""
        point, agents = self.point, self.point.agents
        arguments = {"setting": point.setting, "policy": self.policy, "measures": point.probes}
        arguments |= agents.arguments() if agents else {}
        kind = kind or (agents.model if agents else AdNetworkModel)
        return kind(episode=episode, **arguments | options)

    def replay(self, episode: int, kind: Any = None, **options: Any) -> Any:
        """`model`, on copies of the code that came from files, and so with a study's numbers."""
        point, key = self.point, Keys.of(self.point.setting.seed, episode).policy
        parts: list[Any] = [([self.policy.kind], self.policy)]
        parts.append((point.agents.classes if point.agents else [], point.agents))
        parts += [([probe.function], probe) for probe in point.probes]
        policy, agents, *probes = with_files_copied(parts, key)
        if not is_from_file(self.policy.kind):  # A policy object may hold a generator.
            policy = fresh(policy, key, with_code=False)
        copy = Cell(replace(point, agents=agents, probes=tuple(probes)), policy)
        return copy.model(episode, kind, **options)
