"""The users as the scheduler sees them: their click rates, and what each ad is worth."""

from typing import Protocol

import numpy as np
from scipy import sparse

from ..native import compiled, kernel
from ..network import Network

NOBODY = -1


class Audience(Protocol):
    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        """The user's rate for the ad, the ad's value, and the best ad's value."""

    def values_of(self, user: int) -> np.ndarray:
        """The value of showing `user` each ad: the expected clicks, cascade included."""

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
        self.refresh()

    def refresh(self) -> None:
        followed, self.row = self.network.once(_followed_rows)
        seen = self.rates if self.active.all() else self.rates * self.active[:, None]
        # The clicks that one click brings, its own included. Row 0 is for those nobody follows.
        self.gain = followed @ seen
        self.gain += 1.0
        self.best = _best_values(self.rates, self.gain, self.row)

    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        rate = self.rates[user, ad]
        return rate, rate * self.gain[self.row[user], ad], self.best[user]

    def values_of(self, user: int) -> np.ndarray:
        return self.rates[user] * self.gain[self.row[user]]

    def rate(self, user: int, ad: int) -> float:
        return self.rates[user, ad]

    def saw(self, user: int, ad: int, clicked: bool, source: int) -> None:
        pass


def _followed_rows(network: Network) -> tuple[sparse.csr_array, np.ndarray]:
    """The adjacency matrix with a single empty row, its first, and each user's row in it."""
    is_followed = network.follower_counts > 0
    offsets = np.concatenate([[0, 0], network.offsets[1:][is_followed]])
    links = (network.adjacency.data, network.followers, offsets)
    rows = sparse.csr_array(links, (len(offsets) - 1, network.users))
    return rows, (is_followed.cumsum() * is_followed).astype(np.uint32)


@kernel(forceinline=False)
def _best_values(rates: np.ndarray, gain: np.ndarray, row: np.ndarray) -> np.ndarray:
    best = np.zeros(len(rates))
    for user in range(len(rates)):
        for ad in range(rates.shape[1]):
            best[user] = max(best[user], rates[user, ad] * gain[row[user], ad])
    return best
