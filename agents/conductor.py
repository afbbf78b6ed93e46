"""The order of a model's step: agents, events, impressions, and then the follows that they made."""

from itertools import compress
from typing import Any

import numpy as np

from ..environments import InputError, Simulation
from ..environments.native import is_compiled
from .audience import AgentAudience
from .roles import HOOKS, VALUE_HOOKS, Cast, check_no_method_is_hidden, methods_of
from .trial import try_agents_both_ways
from .user import Host

MOST_EPOCHS_IN_ONE_GO = 500


class Conductor:
    """Leaves as much to machine code as it can, and wakes Python for the rest."""

    def __init__(self, model: Host, cast: Cast) -> None:
        self.model, self.episode, self.population = model, model._episode, model._population
        self.users_step, self.users_are_compiled = cast.overrides("step"), cast.is_compiled
        is_told = cast.overrides(*VALUE_HOOKS, "on_impression") or model.log is not None
        self.audience = (
            AgentAudience(model, cast.is_compiled) if cast.is_compiled or is_told else None
        )
        self.simulation = Simulation(self.episode, model.policy, self.audience, model.ledger)
        has_plain_users = cast.overrides(*HOOKS) and not cast.is_compiled
        self.order = _Order(model)
        self.attributes = 0  # Of all users together, when they were last checked.
        self.is_all_compiled = is_compiled(type(model.policy)) and not has_plain_users

    def prepare(self) -> None:
        version = self.simulation.prepare().version
        if self.users_are_compiled:
            try_agents_both_ways(self.model.users, version)

    def run(self, most_epochs: float, has_own_order: bool) -> int:
        """Run an epoch, and any more of `most_epochs` that need no Python. Returns how many."""
        simulation, before = self.simulation, self.simulation.epoch
        simulation.check_unbroken()
        if not before:
            self.prepare()
        try:
            self.take_follows()
            self.population.epoch[0] = epoch = before + 1
            is_attended = (
                has_own_order
                or self.mesa_steps_users()
                or bool(self.model._others)
                or self.episode.next_event == epoch
            )
            if is_attended:
                self.model.step_agents()
            self.apply_events(epoch)
            if self.audience:
                self.audience.steps_users[0] = self.users_step and not is_attended
            simulation.advance(1 if is_attended else self.epochs_in_one_go(epoch, most_epochs))
            self.population.epoch[0] = simulation.epoch
            self.take_follows()
        except BaseException as error:
            simulation.break_off(error)
            raise
        return simulation.epoch - before

    def check_methods(self) -> None:
        """Machine code calls those of the class, whatever Python has assigned to one user."""
        users = self.model.users if self.users_are_compiled else ()
        if self.attributes != (attributes := sum(map(len, map(vars, users)))):
            for kind in set(map(type, users)):
                alike = (user for user in users if type(user) is kind)
                check_no_method_is_hidden(alike, methods_of(kind))
            self.attributes = attributes

    def check_users_are_listed(self) -> None:
        """One who is only taken out of `model.agents` would go on seeing ads."""
        model, has_left = self.model, self.population.has_left
        if len(model.agents) < len(has_left) - np.count_nonzero(has_left) + len(model._others):
            for user in compress(model.users, ~has_left):
                if user not in model.agents:
                    raise InputError(
                        f"user {user.id!r} is missing from model.agents; add them again, "
                        "and call their own remove() to make them leave"
                    )

    def totals_before(self, epochs: int) -> np.ndarray:
        """The ledger's, after each of that many epochs before the last."""
        rows = np.arange(self.simulation.epoch - epochs, self.simulation.epoch)
        return self.simulation.ledger.recent[rows % MOST_EPOCHS_IN_ONE_GO]

    def step_agents(self) -> None:
        if self.mesa_steps_users() or (self.model._others and self.order.has_changed()):
            self.model.agents.do("step")
            return
        if self.users_step:
            self.simulation.step_users()
        for agent in list(self.model._others):
            if agent in self.model._others:
                agent.step()

    def mesa_steps_users(self) -> bool:
        """Machine code steps them only in the order of their numbers."""
        return self.users_step and (not self.users_are_compiled or self.order.has_changed())

    def epochs_in_one_go(self, epoch: int, most: float) -> int:
        if most == 1 or not self.is_all_compiled:
            return 1
        if self.simulation.prepare().mirror.names & {"running", "steps"}:  # Python keeps those.
            return 1
        return int(min(most, MOST_EPOCHS_IN_ONE_GO, self.episode.next_event - epoch))

    def apply_events(self, epoch: int) -> None:
        if touched := self.episode.apply_events(epoch):
            self.episode.active[self.population.has_left] = False
            self.model._show_rates()
        if touched := touched + self.population.take_leavers():
            self.simulation.audience.refresh(touched)

    def take_follows(self) -> None:
        if follows := self.population.take_follows():
            self.simulation.rewire(self.episode.network.with_edits(follows))
            self.population.move_to(self.episode)
            self.model._show_follows(follows)


class _Order:
    """Notices `model.agents.shuffle(inplace=True)` and the like, without a look at each agent."""

    def __init__(self, model: Host) -> None:
        self.model = model
        self.store: Any = None
        self.differs = False

    def has_changed(self) -> bool:
        """Whether `model.agents` is other than the users by number, and then the other agents."""
        model = self.model
        # Whatever reorders an `AgentSet` gives it a new dict.
        store = model.agents._agents
        if store is not self.store:
            present = compress(model.users, ~model._population.has_left)
            self.store, self.differs = store, list(model.agents) != [*present, *model._others]
        return self.differs
