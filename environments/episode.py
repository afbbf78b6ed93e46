"""One draw of the world: its graph, its hidden rates and its script."""

from __future__ import annotations

from bisect import bisect_right
from typing import TYPE_CHECKING

import numpy as np

from .randomness import Keys

if TYPE_CHECKING:
    from .setting import Setting


class Episode:
    """Everything about an episode that does not depend on the policy.

    `rates` and `active` (who is not paused) are the ones in force: events change them in place.
    """

    def __init__(self, setting: Setting, number: int = 0) -> None:
        self.setting = setting
        self.number = number
        self.keys = keys = Keys.of(setting.seed, number)
        self.network = network = setting.network.for_episode(keys.network)
        self.ad_names = setting.ad_names
        self.ad_graph = setting.feedback.build(self.ad_names, keys.feedback)
        self.world = setting.world(network, self.ad_graph.known)
        self.rates_key = setting.clicks.key(keys.rates)
        rng = np.random.default_rng(self.rates_key)
        self.rates = setting.clicks.draw(network, self.ad_names, rng)
        self.active = np.ones(network.users, bool)
        self._script: dict[int, list[int]] = {}
        for index, event in enumerate(setting.events):
            self._script.setdefault(event.epoch, []).append(index)
        self._event_epochs = [*sorted(self._script), setting.epochs + 1]

    def apply_events(self, epoch: int) -> bool:
        """Apply the events due before `epoch`, in the scenario's order. True if there were any."""
        due = self._script.pop(epoch, [])
        for index in due:
            self.setting.events[index].apply(
                self, np.random.default_rng([self.rates_key, 1 + index])
            )
        return bool(due)

    def next_event(self, epoch: int) -> int:
        """The first epoch after `epoch` that has events, or one past the horizon."""
        return self._event_epochs[bisect_right(self._event_epochs, epoch)]
