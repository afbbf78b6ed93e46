"""Values that compiled code works out one user at a time, for rates that may change at any time."""

from typing import Any

import numpy as np

from ..episode import Episode
from ..native import compiled
from .valuation import Valuation, best_values, first_hop


@compiled
class LiveValuation(Valuation):
    """Whoever changes `rates` or `shares` calls `revalue_one` before reading a user's values.

    Attributes
    ----------
    shares
        By `row` and ad: the chance that a click is passed on. No rows unless users are `choosy`.
    """

    def __init__(self, episode: Episode, rates: np.ndarray, choosy: bool) -> None:
        world = episode.world
        passing = np.zeros_like(rates) if choosy and world.hops > 1 else None
        super().__init__(world, rates, episode.active, episode.keys.values, passing)
        self.shares = np.ones((len(self.gain) * choosy, world.ads))
        self.has_own_passing = passing is not None
        self.beyond = self.deep or _NothingBeyond()
        self.found = np.zeros(world.users, np.int64)
        self.is_found = np.zeros(world.users, bool)

    def downstream(self, user: int) -> np.ndarray:
        """The user, and all whose rates count in their gain. The next call overwrites it."""
        found, first, end = self.found, 0, 1
        found[0], self.is_found[user] = user, True
        for _ in range(self.world.hops):
            level, first = found[first:end], end
            for source in level:
                for follower in self.world.followers_of(source):
                    if self.active[follower] and not self.is_found[follower]:
                        found[end], self.is_found[follower] = follower, True
                        end += 1
            if first == end:
                break
        for other in found[:end]:
            self.is_found[other] = False
        return found[:end]

    def note_passing(self, user: int) -> None:
        """Call it after a change to the rates or the shares of a user who has followers."""
        if self.has_own_passing:
            for ad in range(self.world.ads):
                self.passing[user, ad] = self.rates[user, ad] * self.shares[self.row[user], ad]

    def revalue_one(self, user: int) -> None:
        """For compiled callers, and a user who has followers. Python calls `revalue`."""
        world, users, ads = self.world, self.found[:1], self.every_ad
        users[0] = user
        rates, row, gain = self.rates, self.row, self.gain
        first_hop(
            users, ads, world.offsets, world.followers, self.chances, rates, self.active, row, gain
        )
        self.beyond.add_for(user)
        self.hold_back(user)
        best_values(users, ads, rates, row, gain, self.best, self.best_ad)
        if len(self.beyond.errors) and self.beyond.errors[user]:
            self.error = max(self.error, self.beyond.errors.sum() / max(self.best.sum(), 1e-300))

    def hold_back(self, user: int) -> None:
        """Scale the user's gain by the chance that they start a cascade at all."""
        if len(self.shares):
            gain, shares = self.gain[self.row[user]], self.shares[self.row[user]]
            for ad in range(len(gain)):
                gain[ad] = 1 + shares[ad] * (gain[ad] - 1)


@compiled
class _NothingBeyond:
    def __init__(self) -> None:
        self.errors = np.zeros(0)

    def add_for(self, user: int) -> Any:
        return 0
