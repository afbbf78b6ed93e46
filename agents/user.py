"""The Mesa agent for one user of the network."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Protocol

import numpy as np
from mesa.discrete_space import FixedAgent

from ..environments import Episode, Network
from ..environments.engine.ledger import Ledger


class Host(Protocol):
    """What users and audiences ask of their model, which is an `AdNetworkModel`."""

    users: list[User]
    network: Network
    episode: Episode
    ledger: Ledger

    def __getattr__(self, name: str) -> Any: ...


class User(FixedAgent):
    """A user, who receives ads from the scheduler.

    A subclass gives users behaviour of their own by overriding `click_rates` (or `click_rate`),
    `on_impression`, or Mesa's `step`, which runs before each epoch. Its `__init__` takes the
    model first and passes it on.

    Attributes
    ----------
    id, number
        The user's name in the network, and their index in the arrays that policies use.
    """

    model: Host

    def __init__(self, model: Host) -> None:
        super().__init__(model)
        self.number = len(model.users)
        self.id = model.network.ids[self.number]
        self.cell = model.grid[self.id]
        model.users.append(self)

    def click_rates(self) -> np.ndarray:
        """The chance of clicking each ad now. Clicks are drawn, and regret measured, from it."""
        return self.rates

    def click_rate(self, ad: int) -> float:
        """The chance of clicking one ad now. Simpler to override, but regret asks for every ad."""
        return float(self.click_rates()[ad])

    def on_impression(self, ad: int, clicked: bool, source: User | None) -> None:
        """React to an ad. `source` is the user whose click passed it on, or None if direct."""

    @cached_property
    def rates(self) -> np.ndarray:
        """The scenario's rates for this user, events included. Read-only."""
        view = self.model.episode.rates[self.number]
        view.flags.writeable = False
        return view

    @property
    def followers(self) -> list[User]:
        return [self.model.users[user] for user in self.model.network.followers_of(self.number)]

    @property
    def is_influencer(self) -> bool:
        return bool(self.model.network.is_influencer[self.number])

    @property
    def is_paused(self) -> bool:
        return not self.model.episode.active[self.number]

    @property
    def impressions(self) -> int:
        """Direct impressions received."""
        return int(self.model.ledger.impressions[self.number])

    @property
    def cascaded_views(self) -> int:
        """Ads seen because someone this user follows clicked them."""
        return int(self.model.ledger.views[self.number])

    @property
    def clicks(self) -> int:
        """This user's own clicks, on direct impressions and cascaded views."""
        ledger = self.model.ledger
        return int(ledger.direct_clicks[self.number] + ledger.view_clicks[self.number])

    @property
    def regret(self) -> float:
        return float(self.model.ledger.regret[self.number])

    def __getstate__(self) -> dict[str, object]:
        # A copied view would no longer follow the model's rates.
        return {name: value for name, value in vars(self).items() if name != "rates"}
