"""The Mesa model: one episode, an epoch a step."""

from collections.abc import Mapping
from typing import Any, Self

import mesa
import numpy as np
import pandas as pd

from ..environments import InputError, Network, Setting, Simulation
from ..environments.engine.ledger import Ledger
from ..environments.engine.measures import MEASURES
from ..environments.engine.probes import free_name, probes_of
from ..environments.features import Features
from ..environments.native import Many, Visible
from ..environments.private_network import PrivateNetwork
from ..environments.randomness import Keys
from ..environments.support import readonly
from ..environments.support.copies import with_files_copied
from ..environments.support.garbage import making_lasting_objects
from ..environments.support.inputs import Inputs
from ..environments.support.memory import agent_bytes
from ..environments.support.origins import is_ours
from ..policies import Policy
from ..policies.recipe import PolicyRecipe
from .arguments import setting_of
from .batch import is_in_batch_run
from .collector import Collector
from .conductor import MOST_EPOCHS_IN_ONE_GO, Conductor
from .grid import Grid
from .log import Impression
from .population import Population
from .refusals import Argument, Guarded, fixed, read_only
from .roles import VALUE_HOOKS, Cast
from .stepping import SteppedModel
from .user import User

_NEW_MODEL = "build a new model for another one"


class AdNetworkModel(SteppedModel, Visible):
    """A Mesa model of one episode: users on a follower network, shown ads by a policy.

    A step is an epoch. The attributes are read-only.

    Parameters
    ----------
    followers : int, optional
        The size of the ads paper's star, which is the default network.
    ads, epochs : int
        As in a scenario.
    policy : str, dict, Policy or its class
        A name, a class, an object, or a table such as `{"name": "ucb-uw", "reward": "click"}`.
    rng, episode : int
        The model runs this episode of a scenario with this seed. Without one, a seed is drawn,
        and kept in `setting.seed`.
    graph, edges, influencers : optional
        Any networkx graph in place of the star; what an edge means (`"follows"`, `"influences"`
        or `"mutual"`); and a count of the most followed users, or a list of nodes.
    user_class, user_params : optional
        A subclass of `User`, and the arguments that follow the model in its constructor.
    influencer_class, influencer_params : optional
        The same for the influencers. Without a class, they have the others' class, and any
        parameter that they lack.
    model_reporters, agent_reporters : dict, optional
        As for Mesa's `DataCollector`. `datacollector` gets them at the start and after each step.
    measures : list
        Functions of the state, as in a scenario. `datacollector` gets their numbers at each step.
    record : bool
        Whether to keep every impression, in `log` and for `log_dataframe`.
    collect : bool
        Whether `datacollector` gets a row after each step.
    setting : Setting, optional
        A ready one, in place of all that describes the world.
    **kwargs
        Any other key of a scenario's world: `network`, `clicks`, `features`, `cascade`,
        `schedule`, `feedback`, `events` or `history`. `seed` stands for `rng`.

    Attributes
    ----------
    full_regret, influencer_regret, oracle_clicks : float
        The measures so far.
    impressions, clicks, cascade_clicks : int
        Likewise.
    ads : tuple of str
        The ads' names.
    users : sequence of User
        By number, including those who have left.
    policy : Policy
        The object that chooses the ads.

    Examples
    --------
    >>> model = AdNetworkModel(followers=10, ads=20, epochs=50, policy="ucb-uw", rng=1)
    >>> model.run_model()
    >>> model.impressions
    550
    """

    policy: Policy = fixed(f"{_NEW_MODEL}, or write a policy that switches")
    setting: Setting = fixed(_NEW_MODEL)
    simulation: Simulation = fixed(_NEW_MODEL)
    ledger: Ledger = fixed(_NEW_MODEL)
    ads: tuple[str, ...] = fixed("it holds the ads' names; change their rates with events")
    network: Network = fixed("call follow() or unfollow() on a user")
    users: Many[User] = fixed("call remove() on a user")
    epochs, schedule, cascade, feedback, events, record = (Argument() for _ in range(6))
    _grid: Grid | None = None
    changing = ("_rates",)
    _compiled_code_uses = (
        "it has the model's numbers, arrays and rng, and lists of users if all have one class; "
        "len(self.rates) counts the ads"
    )

    def __init__(
        self,
        followers: int | None = None,
        ads: int | None = None,
        epochs: int | None = None,
        policy: Any = "ucb-uw",
        rng: int | str | np.random.Generator | None = None,
        *,
        graph: Any = None,
        edges: str | None = None,
        influencers: Any = None,
        episode: int = 0,
        user_class: type[User] | str = User,
        user_params: Mapping[str, Any] | None = None,
        influencer_class: type[User] | str | None = None,
        influencer_params: Mapping[str, Any] | None = None,
        model_reporters: Mapping[str, Any] | None = None,
        agent_reporters: Mapping[str, Any] | None = None,
        measures: Any = (),
        record: bool = False,
        collect: bool = True,
        setting: Setting | None = None,
        **kwargs: Any,  # SolaraViz knows no other name for them.
    ) -> None:
        if not isinstance(episode, int | np.integer) or episode < 0:
            raise InputError(f"episode = {episode!r:.60} is impossible; count episodes from 0")
        inputs = Inputs()
        recipe, probes = PolicyRecipe.of(policy, inputs), probes_of(measures, inputs)
        cast = Cast.of(
            inputs.code(user_class), user_params, inputs.code(influencer_class), influencer_params
        )
        is_new, scenario = setting is None, kwargs.pop("scenario", None)
        setting = setting_of(
            setting,
            scenario,
            followers=followers,
            graph=graph,
            edges=edges,
            influencers=influencers,
            ads=ads,
            epochs=epochs,
            rng=rng,
            **kwargs,
        )
        # Like a study, it runs fresh copies of what came from files. Objects stay the user's own.
        parts: list[Any] = [([recipe.kind], recipe), *(([role.cls], role) for role in cast)]
        parts += [([probe.function], probe) for probe in probes]
        key = Keys.of(setting.seed, episode).policy
        recipe, others, stars, *self._probes = with_files_copied(parts, key)
        self._draw(setting, episode, recipe)
        if is_new:
            setting.check_valuation(1, cast.overrides(*VALUE_HOOKS))
        is_in_batch = is_in_batch_run(self, setting.epochs)  # It reads nothing but the collector.
        super().__init__(self._episode.keys.agents, collect or is_in_batch)
        if scenario is not None:  # SolaraViz passes one of Mesa's.
            self.scenario = scenario
        self.log: list[Impression] | None = [] if record else None
        self._populate(Cast(others, stars))
        self._is_built = True

        self.datacollector = Collector(model_reporters, agent_reporters)
        if is_in_batch and "clicks" in kwargs:  # In its rows, the measure takes that name.
            self.datacollector._new_model_reporter("clicks_setting", lambda _: kwargs["clicks"])
        # Reporters may need what a subclass has yet to set. Then the first step collects.
        is_complete = type(self).__init__ is AdNetworkModel.__init__
        if self._collects and (is_complete or not (model_reporters or agent_reporters)):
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
        """An episode of a scenario, with the numbers that a study of it gets.

        Parameters
        ----------
        scenario : Scenario
            The scenario itself, not its name.
        policy : str, optional
            A policy's label. By default, the first.
        episode : int
            Counted from 0.
        at : dict, optional
            Values of swept keys. By default, the first of each.
        **options
            For the constructor: that of the scenario's model, unless this is a subclass.
        """
        if not hasattr(scenario, "cell"):
            raise InputError(f"pass Scenario.load({scenario!r}), not its name")
        return scenario.cell(policy, at).replay(
            episode, None if cls is AdNetworkModel else cls, **options
        )

    def step(self) -> None:
        """Run one epoch. At the horizon the model stops running, and further steps do nothing."""
        if self.is_over:
            return
        self._begin_epoch()
        has_own_order = (
            getattr(self.step_agents, "__func__", None) is not AdNetworkModel.step_agents
        )
        if skipped := self._conductor.run(self._steps_wanted, has_own_order) - 1:
            self._count_steps(self._conductor.totals_before(skipped))
        if self.is_over:
            self.running = False

    def step_agents(self) -> None:
        """Step the users and then any other agents. Override it for another order."""
        self._conductor.step_agents()

    def prepare(self) -> None:
        """Compile now whatever the first step would."""
        self._conductor.prepare()

    def register_agent(self, agent: mesa.Agent) -> None:
        super().register_agent(agent)
        if not isinstance(agent, User):
            self._others[agent] = None

    def deregister_agent(self, agent: mesa.Agent) -> None:
        if isinstance(agent, User) and not agent.has_left:
            User.remove(agent)  # It comes back here.
        else:
            self._others.pop(agent, None)
            super().deregister_agent(agent)

    @read_only("call step()")
    def epoch(self) -> int:
        """The one that is being run, or else the last."""
        return int(self._population.epoch[0])

    @read_only(_NEW_MODEL)
    def episode(self) -> Any:
        """The draw of the world, with the scenario's `rates` in force."""
        return Guarded(self._episode, "change it with an event, or override click_rates()")

    @read_only("it shows the users; put other spaces under other names")
    def grid(self) -> Grid:
        """Mesa's network space. It takes longer to build than all else, so that waits for a use."""
        if self._grid is None:
            present = (user for user in self.users if not user.has_left)
            with making_lasting_objects():
                self._grid = Grid(self.network, present, self.random)
        return self._grid

    @property
    def is_over(self) -> bool:
        return self.simulation.epoch == self.setting.epochs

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
        taken = {*MEASURES, *self.datacollector.model_reporters}
        for probe in self._probes:
            for name, value in probe.read(self.simulation).items():
                numbers[free_name(probe.label, name, {*taken, *numbers})] = value
        return numbers

    def log_dataframe(self) -> pd.DataFrame:
        """Every impression so far, direct or cascaded, in order."""
        if self.log is None:
            raise InputError("nothing was recorded; build the model with record=True")
        return pd.DataFrame(self.log, columns=list(Impression._fields))

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)
        self._show_rates()  # A copy would be writable.

    def _draw(self, setting: Setting, number: int, recipe: PolicyRecipe) -> None:
        self.setting, self.policy = setting, recipe.make()
        needed = setting.memory(self.policy.pair_bytes) + agent_bytes(*setting.network.size())
        setting.check_memory(needed)
        setting.check_names()
        self._episode = setting.episode(number)
        world = self._episode.world if is_ours(recipe.kind) else self._episode.world.private()
        objection = world.history and recipe.objection_to(world.history)
        if objection := objection or self.policy.objection(world):
            raise InputError(f"{recipe.label} cannot apply: {objection}")
        drawn = setting.clicks.unforeseen_bytes(Features(world.ad_features, world.user_features))
        if more := drawn + self.policy.extra_bytes(world):
            setting.check_memory(needed + more)
        self.network = PrivateNetwork.of(self._episode.network)
        self.ads = self._episode.ad_names
        self._show_rates()

    @making_lasting_objects()
    def _populate(self, cast: Cast) -> None:
        self.ledger = Ledger(self._episode.world, MOST_EPOCHS_IN_ONE_GO)
        self._population = Population(self._episode, self._let_go)
        self._others: dict[mesa.Agent, None] = {}
        self.users = cast.unbuilt_users(self, self.network)
        cast.build(self.users, self.network)
        self._conductor = Conductor(self, cast)
        self.simulation = self._conductor.simulation

    def _check_can_step(self) -> None:
        self.simulation.check_unbroken()
        self._conductor.check_methods()
        self._conductor.check_users_are_listed()

    def _is_watched(self) -> bool:
        has_own_step = type(self).step is not AdNetworkModel.step
        return has_own_step or bool(self._probes and self._collects) or super()._is_watched()

    def _show_rates(self) -> None:
        """Events write in place, which must not change the rates that someone has kept."""
        rates = self._episode.rates
        self._rates = readonly.read_only(rates.copy() if self._episode.events else rates)

    def _show_follows(self, follows: Mapping[tuple[int, int], float | None]) -> None:
        self.__dict__["network"] = PrivateNetwork.of(self._episode.network)
        if self._grid is not None:
            self._grid.show(self.network, follows)

    def _let_go(self, number: int) -> None:
        mesa.Agent.remove(self.users[number])
        if self._grid is not None:
            self._grid[number].remove_agent(self.users[number])


def _total(index: int, kind: type) -> property:
    return property(lambda model: kind(model.ledger.totals[index]))


for _index, _measure in enumerate(MEASURES.values()):
    setattr(AdNetworkModel, _measure.name, _total(_index, int if _measure.is_count else float))
