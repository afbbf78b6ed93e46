"""The users as the scheduler sees them: their click rates, and what each ad is worth."""

from typing import Protocol

import numpy as np

from ..native import compiled, kernel
from ..network import Network

NOBODY = -1


class Audience(Protocol):
    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        """The user's rate for the ad, the ad's value, and the best ad's value."""

    def values_of(self, user: int) -> np.ndarray:
        """The value of showing `user` each ad: the expected clicks, cascade included."""

    def rate(self, user: int, ad: int) -> float: ...

    def rates_in_force(self) -> np.ndarray:
        """Everyone's rates now, users by ads."""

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
        self.row = network.once(followed_rows)
        self.gain = np.ones((int(self.row.max()) + 1, rates.shape[1]))
        self.best = np.zeros(network.users)
        self.refresh()

    def refresh(self) -> None:
        links = self.network.offsets, self.network.followers
        _value_all(*links, self.rates, self.active, self.row, self.gain, self.best)

    def rates_in_force(self) -> np.ndarray:
        return self.rates

    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        rate = self.rates[user, ad]
        return rate, rate * self.gain[self.row[user], ad], self.best[user]

    def values_of(self, user: int) -> np.ndarray:
        return self.rates[user] * self.gain[self.row[user]]

    def rate(self, user: int, ad: int) -> float:
        return self.rates[user, ad]

    def saw(self, user: int, ad: int, clicked: bool, source: int) -> None:
        pass


def followed_rows(network: Network) -> np.ndarray:
    """A row from 1 up for each user who has followers. The others share row 0."""
    is_followed = network.follower_counts > 0
    return (is_followed.cumsum() * is_followed).astype(np.uint32)


@kernel
def set_gain(
    followers: np.ndarray, rates: np.ndarray, active: np.ndarray, gain: np.ndarray
) -> None:
    """The clicks that one click on each ad brings, its own included. `V` is this times the rate."""
    ads = range(len(gain))
    for ad in ads:
        gain[ad] = 0.0
    for follower in followers:
        if active[follower]:
            for ad in ads:
                gain[ad] += rates[follower, ad]
    for ad in ads:
        gain[ad] += 1.0


@kernel(forceinline=False)
def _value_all(
    offsets: np.ndarray,
    followers: np.ndarray,
    rates: np.ndarray,
    active: np.ndarray,
    row: np.ndarray,
    gain: np.ndarray,
    best: np.ndarray,
) -> None:
    for user in range(len(rates)):
        own = gain[row[user]]
        if row[user]:
            set_gain(followers[offsets[user] : offsets[user + 1]], rates, active, own)
        top = 0.0
        for ad in range(len(own)):
            top = max(top, rates[user, ad] * own[ad])
        best[user] = top
