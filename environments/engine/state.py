"""What a measure of the user's own is shown."""

from functools import cached_property
from typing import Any

import numpy as np

from ..network import Network
from ..support.copies import read_only_copy
from ..support.readonly import read_only
from ..world import World
from .simulation import Simulation


class State:
    """An episode at the end of an epoch. Nothing in it can change the episode.

    Each part is copied when it is first read, so a measure pays only for what it uses, and can
    keep that for a later call.

    Attributes
    ----------
    epoch : int
        The one that has just ended.
    """

    epoch: int
    _live: Simulation

    def __init__(self, simulation: Simulation) -> None:
        vars(self).update(_live=simulation, epoch=simulation.epoch)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"state.{name} is read-only")

    @property
    def _simulation(self) -> Simulation:
        if self._live.epoch != self.epoch:
            raise ValueError(f"the state of epoch {self.epoch} is gone; keep its parts instead")
        return self._live

    @cached_property
    def world(self) -> World:
        """What the policy is told."""
        return self._simulation.episode.world.private()

    @cached_property
    def policy(self) -> Any:
        """A copy of the policy. Its `estimates()` are rates, users by ads, or None."""
        return read_only_copy(self._simulation.policy, (Network,), is_changing=True)

    @cached_property
    def rates(self) -> np.ndarray:
        """The true click rates in force, users by ads."""
        return read_only(self._simulation.audience.rates_in_force().copy())

    @cached_property
    def regret(self) -> np.ndarray:
        """Each user's regret so far."""
        return read_only(self._simulation.ledger.regret.copy())

    @cached_property
    def impressions(self) -> np.ndarray:
        """Each user's direct impressions so far."""
        return read_only(self._simulation.ledger.impressions.copy())

    @cached_property
    def clicks(self) -> np.ndarray:
        """Each user's own clicks so far, on direct impressions and cascaded views."""
        ledger = self._simulation.ledger
        return read_only(ledger.direct_clicks + ledger.view_clicks)
