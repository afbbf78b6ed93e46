"""One draw of the world: its graph, its hidden rates and its script."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from .feedback import AdGraph
from .kinds.clicks import Drawn
from .randomness import Keys
from .world import World


class Change(Protocol):
    """What an episode asks of an event."""

    epoch: int

    def apply(self, episode: "Episode", rng: np.random.Generator) -> None: ...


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
        self.active = np.ones(world.users, bool)
        self._script: dict[int, list[int]] = {}
        for index, event in enumerate(events):
            self._script.setdefault(event.epoch, []).append(index)
        self._event_epochs = [*sorted(self._script), world.epochs + 1]

    def apply_events(self, epoch: int) -> bool:
        """Apply the events due before `epoch`, in the scenario's order. True if there were any."""
        due = self._script.pop(epoch, [])
        for index in due:
            self.events[index].apply(self, np.random.default_rng([self.rates_key, 1 + index]))
        return bool(due)

    def next_event(self, epoch: int) -> int:
        """The first epoch after `epoch` that has events, or one past the horizon."""
        return self._event_epochs[bisect_right(self._event_epochs, epoch)]
