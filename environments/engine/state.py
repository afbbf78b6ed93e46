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

    Each part is made when it is first read, so a measure pays only for what it uses.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def __setattr__(self, name: str, value: Any) -> None:
        if vars(self):
            raise AttributeError(f"state.{name} is read-only")
        vars(self)[name] = value

    @property
    def epoch(self) -> int:
        return self._simulation.epoch

    @cached_property
    def world(self) -> World:
        return self._simulation.world.private()

    @cached_property
    def policy(self) -> Any:
        return read_only_copy(self._simulation.policy, (Network,))

    @cached_property
    def rates(self) -> np.ndarray:
        """The true click rates in force, users by ads."""
        return read_only(self._simulation.audience.rates_in_force())

    @property
    def regret(self) -> np.ndarray:
        """Each user's regret so far."""
        return read_only(self._simulation.ledger.regret)

    @property
    def impressions(self) -> np.ndarray:
        """Each user's direct impressions so far."""
        return read_only(self._simulation.ledger.impressions)

    @property
    def clicks(self) -> np.ndarray:
        """Each user's own clicks so far, on direct impressions and cascaded views."""
        ledger = self._simulation.ledger
        return read_only(ledger.direct_clicks + ledger.view_clicks)
