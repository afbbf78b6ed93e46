"""Impressions whose outcomes are still to come."""

import numpy as np

from ...environments import World
from ...environments.native import aligned_zeros, compiled
from .level import F


@compiled
class Pending:
    """They narrow doubts as if they had been observed, so that one guess is not tried by all.

    Where no outcome is late, nothing is kept.
    """

    def __init__(self, world: World, home: np.ndarray, pools: int) -> None:
        self.exist, self.home = world.may_be_late, home
        self.of_users = aligned_zeros((world.users if self.exist else 1, world.ads))
        self.of_pools = aligned_zeros((pools * self.exist, world.ads))

    def add(self, user: int, ad: int, change: int) -> None:
        if self.exist and self.of_users[user, ad] + F(change) >= 0:
            self.of_users[user, ad] += F(change)
            self.of_pools[self.home[user], ad] += F(change)

    def own(self, user: int) -> np.ndarray:
        return self.of_users[user if self.exist else 0]

    def narrowed(self, user: int, ad: int, rate_doubt: F) -> F:
        return rate_doubt / (F(1) + rate_doubt * self.of_pools[self.home[user], ad])
