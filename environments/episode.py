"""One draw of the world: its graph, its hidden rates and its script."""

import heapq
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .feedback import AdGraph
from .kinds.clicks import Drawn
from .randomness import Keys
from .support.copies import fresh
from .world import World


class Touched(NamedTuple):
    """What an event may have changed: a mask of users, and the numbers of ads."""

    users: np.ndarray
    ads: np.ndarray


class Change(Protocol):
    """What an episode asks of an event."""

    def epochs(self, horizon: int) -> range: ...

    def apply(self, episode: Episode, index: int, epoch: int) -> Touched: ...


class Episode:
    """Everything about an episode that does not depend on the policy. A `Setting` draws one.

    `rates` and `active` (who is not paused) are the ones in force: events change them in place.
    """

    def __init__(
        self,
        keys: Keys,
        world: World,
        ad_graph: AdGraph,
        ad_names: tuple[str, ...],
        drawn: Drawn,
        events: Sequence[Change],
    ) -> None:
        self.keys = keys
        self.world = world
        self.network = world.network
        self.ad_graph = ad_graph
        self.ad_names = ad_names
        self.events = events
        self.rates_key, self.clicks, self.rates = drawn.key, drawn.rule, drawn.rates
        self.active = world.network.everyone.copy()
        # By event: its random stream, and this episode's copy of a user's function.
        self.streams: dict[int, np.random.Generator] = {}
        self.functions: dict[int, Any] = {}
        self._due = [(world.epochs + 1, -1)]
        for index, event in enumerate(events):
            heapq.heappush(self._due, (event.epochs(world.epochs)[0], index))

    def apply_events(self, epoch: int) -> list[Touched]:
        """Apply the events due before `epoch`, in the scenario's order."""
        touched = []
        while self.next_event == epoch:
            index = heapq.heappop(self._due)[1]
            epochs = self.events[index].epochs(self.world.epochs)
            if epoch + epochs.step in epochs:
                heapq.heappush(self._due, (epoch + epochs.step, index))
            touched.append(self.events[index].apply(self, index, epoch))
        return touched

    def __getstate__(self) -> dict[str, Any]:
        # `deepcopy` would share the functions, and so what they remember in their globals.
        return vars(self) | {"functions": fresh(self.functions, None)}

    @property
    def next_event(self) -> int:
        """The first epoch with events still to apply, or one past the horizon."""
        return self._due[0][0]
