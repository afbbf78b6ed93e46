"""Scores that count the clicks expected of a user's followers."""

import numpy as np

from ...environments import World
from ...environments.native import kernel
from ..policy import Policy


class WeighsFollowers(Policy):
    """A subclass sets `world`, and `gains` to a row of scratch."""

    world: World
    gains: np.ndarray

    def rates_of(self, user: int) -> np.ndarray:
        """The user's estimated rates, not clipped. The next call may overwrite them."""
        raise NotImplementedError

    def weigh(self, user: int, scores: np.ndarray) -> None:
        """Multiply each score by 1 plus the clicks expected at the first hop."""
        if self.world.follower_counts[user]:
            followers, chances = self.world.followers_of(user), self.world.chances_of(user)
            self.gains.fill(1.0)
            for edge in range(len(followers)):
                _add_clipped(self.gains, chances[edge], self.rates_of(followers[edge]))
            _multiply(scores, self.gains)


@kernel
def _add_clipped(gains: np.ndarray, chance: float, rates: np.ndarray) -> None:
    for ad in range(len(gains)):
        gains[ad] += chance * min(max(rates[ad], 0.0), 1.0)


@kernel
def _multiply(scores: np.ndarray, gains: np.ndarray) -> None:
    for ad in range(len(scores)):
        if scores[ad] > 0:  # Below 0, keen followers would count against an ad.
            scores[ad] *= gains[ad]
