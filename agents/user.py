"""The Mesa agent for one user of the network."""

import math
from typing import Any, Protocol

import numpy as np
from mesa.discrete_space import FixedAgent

from ..environments import InputError
from ..environments.engine.ledger import Ledger
from ..environments.native import Many, compiled
from .population import Population
from .refusals import hook, read_only

_COUNTED = "the model counts it, so keep your own count under another name"
_BY_FOLLOWING = "call follow() or unfollow() on the follower"


class Host(Protocol):
    """What users ask of their model, which is an `AdNetworkModel`."""

    users: Many[User]
    ledger: Ledger
    _population: Population
    _rates: np.ndarray

    def __getattr__(self, name: str) -> Any: ...


@compiled
class User(FixedAgent):
    """A user, who receives ads from the scheduler. The model makes one for each node.

    A subclass gives users behaviour of their own by overriding `click_rates` (or `click_rate`),
    `shares`, `on_impression`, or Mesa's `step`, which runs before each epoch. Its `__init__` takes
    the model first and passes it on. Decorate it with `compiled` to run these as machine code.

    Attributes
    ----------
    id : str
        The user's name in the network.
    number : int
        Their index in `model.users`, in `model.grid` and in the arrays that policies use.
    """

    model: Host
    id: str
    number: int
    _compiled_code_uses = (
        "draw from self.rng, and set attributes in __init__, to a number or a C-contiguous NumPy "
        "array of numbers that has the same type in every agent"
    )

    def __init__(self, model: Host) -> None:
        if not hasattr(self, "number"):
            raise InputError(
                "the model makes its own users, one for each node, from user_class; to bring one "
                "in later, put them in the network, and pause and resume them with events"
            )
        super().__init__(model)

    @hook
    def click_rates(self) -> np.ndarray:
        """The chance of clicking each ad now. Clicks are drawn, and regret measured, from it."""
        return self.rates

    @hook
    def click_rate(self, ad: int) -> float:
        """The chance of clicking one ad now. Simpler to override, but regret asks for every ad."""
        return float(self.click_rates()[ad])

    @hook
    def shares(self, ad: int) -> float:
        """The chance that the user's click on this ad is passed on to their followers."""
        return 1.0

    @hook
    def on_impression(self, ad: int, clicked: bool, source: User | None) -> None:
        """React to an ad. `source` is the user whose click passed it on, or None if direct."""

    @hook
    def step(self) -> None:
        """Act before an epoch."""

    def follow(self, other: User, weight: float = math.nan) -> None:
        """Follow `other` from the next epoch on. `weight` is for a network that has weights."""
        self.model._population.edits.follow(self.number, getattr(other, "number", -1), weight)

    def unfollow(self, other: User) -> None:
        """Stop following `other` from the next epoch on."""
        self.model._population.edits.unfollow(self.number, getattr(other, "number", -1))

    def remove(self) -> None:
        """Leave for good, at once."""
        self.model._population.edits.remove(self.number)

    @read_only("override click_rates(), or change the scenario's rates with an event")
    def rates(self) -> np.ndarray:
        """The scenario's rates for this user now. An event brings a new array."""
        return self.model._rates[self.number]

    @read_only(_BY_FOLLOWING)
    def followers(self) -> list[User]:
        """Those who follow this user."""
        return self._among(self.model._population.followers_of(self.number))

    @read_only(_BY_FOLLOWING)
    def following(self) -> list[User]:
        """Those whom this user follows."""
        return self._among(self.model._population.followed_by(self.number))

    @read_only("users keep their cells; " + _BY_FOLLOWING)
    def cell(self) -> Any:
        return None if self.has_left else self.model.grid[self.number]

    @read_only("give the model its influencers when you build it")
    def is_influencer(self) -> bool:
        """Whether the user has that role."""
        return bool(self.model._population.is_influencer[self.number])

    @read_only("pause users with an event, or call remove()")
    def is_paused(self) -> bool:
        """Whether an event has paused the user, who then sees nothing."""
        return not (self.model._population.active[self.number] or self.has_left)

    @read_only("call remove()")
    def has_left(self) -> bool:
        """Whether the user was removed."""
        return bool(self.model._population.has_left[self.number])

    @read_only(_COUNTED)
    def impressions(self) -> int:
        """Direct impressions received."""
        return int(self.model.ledger.impressions[self.number])

    @read_only(_COUNTED)
    def cascaded_views(self) -> int:
        """Ads seen because someone this user follows clicked them."""
        return int(self.model.ledger.views_of(self.number))

    @read_only(_COUNTED)
    def clicks(self) -> int:
        """This user's own clicks, on direct impressions and cascaded views."""
        return int(self.model.ledger.clicks_of(self.number))

    @read_only(_COUNTED)
    def regret(self) -> float:
        """The regret of this user's direct impressions so far."""
        return float(self.model.ledger.regret[self.number])

    @property
    def rng(self) -> np.random.Generator:
        """As in Mesa, whose own methods compiled code cannot call."""
        return self.model.rng

    def _among(self, numbers: np.ndarray) -> list[User]:
        has_left = self.model._population.has_left
        return [self.model.users[user] for user in numbers if not has_left[user]]
