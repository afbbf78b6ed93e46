"""The Mesa model: one episode, an epoch a step."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any, Self

import mesa
import numpy as np
import pandas as pd
from mesa.discrete_space import Network as NetworkSpace

from ..environments import InputError, Setting, Simulation
from ..environments.engine.measures import MEASURES
from ..environments.engine.probes import free_name, probes_of
from ..environments.private_network import PrivateNetwork
from ..environments.randomness import Keys
from ..environments.support.copies import fresh
from ..environments.support.inputs import Inputs
from ..environments.support.memory import agent_bytes
from ..environments.support.usercode import check_arguments, is_from_file
from ..policies.recipe import PolicyRecipe
from .audience import Impression, audience_for, overrides, sets_own_rates
from .collector import Collector
from .user import User

# Newer versions of Mesa lay the graph out unless told not to, which takes minutes on a large one.
_NO_LAYOUT = {"layout": None} if "layout" in inspect.signature(NetworkSpace).parameters else {}


class AdNetworkModel(mesa.Model):
    """Users on a follower network, shown ads by a policy.

    Parameters
    ----------
    followers
        The size of the paper's star, which is the default network.
    graph, edges, influencers
        Any networkx graph in its place; what an edge means (`"follows"`, `"influences"` or
        `"mutual"`); and a count of the most followed users, or a list of nodes.
    policy
        A name, a `Policy` class or object, or a table such as `{"name": "ucb-uw", "reward": ...}`.
    rng, episode
        The model runs this episode of a scenario with this seed. Without one, a seed is drawn.
    user_class, user_params
        A subclass of `User`, and the arguments that follow the model in its constructor.
    measures
        Functions of the state, as in a scenario. `datacollector` gets their numbers at each step.
    record
        Whether to keep every impression, in `log`.
    collect
        Whether `datacollector` gets a row after each step.
    setting
        A ready `Setting`, in place of all that describes the world.
    **tables
        Any other key of a scenario's world: `network`, `clicks`, `features`, `cascade`, `schedule`,
        `feedback` or `events`.

    Examples
    --------
    >>> model = AdNetworkModel(followers=10, ads=20, epochs=50, policy="ucb-uw", rng=1)
    >>> model.run_model()
    >>> model.impressions
    550
    """

    _last_id = 0

    def __init__(
        self,
        followers: int | None = None,
        ads: int | None = None,
        epochs: int = 1000,
        policy: Any = "ucb-uw",
        rng: int | str | np.random.Generator | None = None,
        *,
        graph: Any = None,
        edges: str | None = None,
        influencers: Any = None,
        episode: int = 0,
        user_class: type[User] | str = User,
        user_params: Mapping[str, Any] | None = None,
        measures: Any = (),
        record: bool = False,
        collect: bool = True,
        setting: Setting | None = None,
        **tables: Any,
    ) -> None:
        recipe = PolicyRecipe.of(policy)
        inputs = Inputs()
        agent_class = check_user_class(inputs.code(user_class), user_params or {})
        probes = probes_of(measures, inputs)
        is_new = setting is None
        if setting is None:
            keys = {
                "followers": followers,
                "graph": graph,
                "edges": edges,
                "influencers": influencers,
            }
            if network := {key: value for key, value in keys.items() if value is not None}:
                if "network" in tables:
                    raise InputError(f"give network or {next(iter(network))}, not both")
                tables["network"] = network
            if "seed" in tables:
                raise InputError("the model takes its seed as rng; write rng=...")
            setting = Setting.of(seed=_as_seed(rng), ads=ads, epochs=epochs, **tables)
        # Like a study, it runs fresh copies of what came from files. Objects stay the user's own.
        parts: list[tuple[Any, Any]] = [(recipe.kind, recipe), (agent_class, agent_class)]
        parts += [(probe.function, probe) for probe in probes]
        key = Keys.of(setting.seed, episode).policy
        copies = iter(fresh([part for code, part in parts if is_from_file(code)], key))
        recipe, agent_class, *self._probes = (
            next(copies) if is_from_file(code) else part for code, part in parts
        )
        self.policy = recipe.make()
        extra = agent_bytes(*setting.network.size())
        needed = setting.memory(self.policy.pair_bytes) + extra
        setting.check_memory(needed)
        setting.check_names()
        if is_new:
            setting.check_valuation(1, sets_own_rates(agent_class))

        self.episode = setting.episode(episode)
        if objection := self.policy.objection(self.episode.world):
            raise InputError(f"{recipe.label} cannot apply: {objection}")
        if more := self.policy.extra_bytes(self.episode.world):
            setting.check_memory(needed + more)
        super().__init__(rng=self.episode.keys.agents)
        self.setting = setting
        self.network = PrivateNetwork.of(self.episode.network)
        self.ads = self.episode.ad_names
        self.epoch = 0
        self.log: list[Impression] | None = [] if record else None
        self.grid = NetworkSpace(self.network.to_networkx(), random=self.random, **_NO_LAYOUT)
        self.users: list[User] = []
        for _ in range(self.network.users):
            agent_class(self, **user_params or {})
        if len(self.users) != self.network.users:
            raise InputError(f"{agent_class.__name__}.__init__ must call super().__init__(model)")
        self._users_step = overrides(agent_class, "step")

        self.simulation = Simulation(self.episode, self.policy, audience_for(self, agent_class))
        self.ledger = self.simulation.ledger
        self.datacollector = Collector()
        self._collects = collect
        self._collect()

    @classmethod
    def from_scenario(
        cls,
        scenario: Any,
        policy: str | None = None,
        episode: int = 0,
        at: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Self:
        """An episode of a `Scenario`, with the numbers that a study of it gets.

        `policy` is a label and `at` gives values of swept keys; both default to the first.
        `options` go to the constructor.
        """
        if not hasattr(scenario, "cell"):
            raise InputError(f"pass Scenario.load({scenario!r}), not its name")
        cell = scenario.cell(policy, at)
        arguments = cell.model_arguments()
        if not is_from_file(cell.policy.kind):  # A policy object may hold a generator.
            key = Keys.of(cell.point.setting.seed, episode).policy
            arguments["policy"] = fresh(cell.policy, key, with_code=False)
        return cls(episode=episode, **arguments | options)

    def step(self) -> None:
        """Run one epoch. At the horizon the model stops running, and further steps do nothing."""
        if self.epoch == self.setting.epochs:
            return
        self.epoch += 1
        if self._users_step:
            self.agents.do("step")
        self.simulation.advance(1)
        self._collect()
        if self.epoch == self.setting.epochs:
            self.running = False

    def register_agent(self, agent: mesa.Agent) -> None:
        # Mesa 3.3 counts agents in a class attribute, which would keep every model alive.
        if getattr(mesa.Agent, "_ids", {}).pop(self, None):
            agent.unique_id = self._last_id = self._last_id + 1
        super().register_agent(agent)

    @property
    def spent(self) -> float:
        """What the impressions bought from a budget have cost."""
        return self.ledger.spent

    @property
    def value_error(self) -> float:
        """The standard error of sampled values, as a share of them. 0 where they are exact."""
        return self.simulation.audience.valuation.error

    def user(self, id: Any) -> User:
        """The agent with this id, or for this node of the graph."""
        return self.users[self.network.numbers([id])[0]]

    def measure(self) -> dict[str, float]:
        """The numbers that `measures` give now."""
        numbers: dict[str, float] = {}
        for probe in self._probes:
            for name, value in probe.read(self.simulation).items():
                numbers[free_name(probe.label, name, {*MEASURES, *numbers})] = value
        return numbers

    def log_dataframe(self) -> pd.DataFrame:
        """Every impression so far, direct or cascaded, in order."""
        if self.log is None:
            raise InputError("nothing was recorded; build the model with record=True")
        return pd.DataFrame(self.log, columns=list(Impression._fields))

    def _collect(self) -> None:
        if self._collects:
            self.datacollector.collect(self)
            if self._probes and self.epoch:
                self.datacollector.add_to_last_row(self.measure())


def _total(index: int, kind: type) -> property:
    return property(lambda model: kind(model.ledger.totals[index]))


for _index, _measure in enumerate(MEASURES.values()):
    setattr(AdNetworkModel, _measure.name, _total(_index, int if _measure.is_count else float))


def check_user_class(user_class: Any, parameters: Mapping[str, Any]) -> type[User]:
    if not (isinstance(user_class, type) and issubclass(user_class, User)):
        raise InputError(f"{user_class!r} is not an agent class; subclass adcascade.agents.User")
    check_arguments(user_class, 1, parameters)
    return user_class


def _as_seed(rng: Any) -> Any:
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**32))
    return rng
