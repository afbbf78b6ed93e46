"""The users as the scheduler sees them: their click rates, and what each ad is worth."""

from typing import Protocol

import numpy as np

from .native import compiled
from .network import Network

NOBODY = -1


class Audience(Protocol):
    def appraise(self, user: int, ad: int) -> tuple[float, float]:
        """The expected clicks, cascade included, of showing `user` this ad, and the best one."""

    def values_of(self, user: int) -> np.ndarray:
        """The expected clicks, cascade included, of showing `user` each ad."""

    def rate(self, user: int, ad: int) -> float: ...

    def saw(self, user: int, ad: int, clicked: bool, source: int) -> None:
        """`source` is the user whose click passed the ad on, or `NOBODY`."""

    def refresh(self) -> None:
        """Take note that an event changed the rates or who is paused."""


@compiled
class RateAudience:
    """Users who are nothing but a table of click rates."""

    def __init__(self, network: Network, rates: np.ndarray, active: np.ndarray) -> None:
        self.network = network
        self.rates = rates
        self.active = active
        self.values = np.empty_like(rates)
        self.best = np.empty(len(rates))
        self.refresh()

    def refresh(self) -> None:
        seen = self.rates if self.active.all() else self.rates * self.active[:, None]
        impression_values(self.rates, self.network.adjacency @ seen, self.values)
        self.values.max(axis=1, out=self.best)

    def appraise(self, user: int, ad: int) -> tuple[float, float]:
        return self.values[user, ad], self.best[user]

    def values_of(self, user: int) -> np.ndarray:
        return self.values[user]

    def rate(self, user: int, ad: int) -> float:
        return self.rates[user, ad]

    def saw(self, user: int, ad: int, clicked: bool, source: int) -> None:
        pass


def impression_values(own: np.ndarray, followers_total: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`V = p * (1 + the sum of the followers' p)`."""
    return np.multiply(own, np.add(1.0, followers_total, out=out), out=out)
