"""What a click is expected to bring, cascade included. `V` is the user's rate times this gain."""

from typing import Any

import numpy as np

from ..episode import Touched
from ..kinds.cascade import chances_between, edge_chances
from ..native import Mirror, kernel, prefetch
from ..network import Network
from ..world import ANY_AD, World
from .deep_gains import DeepGains

# Compiled code cannot be interrupted, so it returns to Python after about this many steps.
STEPS_PER_CALL = 200_000_000


class Valuation:
    """One and two hops are exact. What lies beyond is estimated from samples keyed by `key`.

    Attributes
    ----------
    passing
        By user and ad: the chance that a view is clicked and passed on. By default, the rate.
    gain
        By `row` and ad: the clicks that one click brings, its own included.
    best
        By user: the value of their best ad.
    error
        The standard errors of `best`, summed, as a share of its sum. The most of any revaluation.
    """

    def __init__(
        self,
        world: World,
        rates: np.ndarray,
        active: np.ndarray,
        key: int,
        passing: np.ndarray | None = None,
    ) -> None:
        self.world, self.rates, self.active = world, rates, active
        self.passing = rates if passing is None else passing
        self.chances = world.network.once(edge_chances, world.cascade.chance)
        self.row = world.network.once(followed_rows)
        self.gain = np.empty((world.network.once(followed_count) + 1, world.ads))
        self.gain.fill(1)  # In a small world, a third of the time of `np.ones`.
        self.best = np.zeros(world.users)
        self.best_ad = np.zeros(world.users, np.int32)
        self.every_ad = np.arange(world.ads)
        self.error = 0.0
        parts = world, rates, self.passing, active, key, self.row, self.gain
        self.deep = DeepGains(*parts) if world.hops > 1 else None
        self._add_deep: Any = None

    def refresh(self, touched: list[Touched]) -> None:
        """Revalue what events changed, and the users whose cascades can get there."""
        for users, ads in touched:
            self.revalue(upstream(self.world, users), self.every_ad if self.deep else ads)

    def revalue(self, users: np.ndarray, ads: np.ndarray) -> None:
        """Bring `gain` and `best` up to date for these numbers. Many hops need every ad."""
        links = self.world.offsets, self.world.followers, self.chances
        first_hop(users, ads, *links, self.rates, self.active, self.row, self.gain)
        errors = self._add_deep_gains(self.deep, users) if self.deep else 0.0
        best_values(users, ads, self.rates, self.row, self.gain, self.best, self.best_ad)
        if self.deep and errors:
            self.error = max(self.error, float(self.deep.errors.sum() / self.best.sum()))

    def _add_deep_gains(self, deep: DeepGains, users: np.ndarray) -> float:
        self._add_deep = self._add_deep or Mirror(deep).method("add", 0, 0, 0)
        deep.starters[: len(users)], done = users, 0
        while done < len(users):
            done = self._add_deep(done, len(users), STEPS_PER_CALL)
        return deep.errors[users].sum()

    def values_of(self, user: int) -> np.ndarray:
        return self.rates[user] * self.gain[self.row[user]]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_add_deep": None}  # It holds addresses.


def followed_rows(network: Network) -> np.ndarray:
    """A row from 1 up for each user who has followers. The others share row 0."""
    return (network.has_followers.cumsum() * network.has_followers).astype(np.uint32)


def followed_count(network: Network) -> int:
    return int(np.count_nonzero(network.follower_counts))


@kernel(forceinline=False)
def first_hop(
    users: np.ndarray,
    ads: np.ndarray,
    offsets: np.ndarray,
    followers: np.ndarray,
    chances: np.ndarray,
    rates: np.ndarray,
    active: np.ndarray,
    row: np.ndarray,
    gain: np.ndarray,
) -> None:
    for user in users:
        if row[user]:
            own, start, stop = gain[row[user]], offsets[user], offsets[user + 1]
            for ad in ads:
                own[ad] = 0.0
            for edge, chance in enumerate(chances_between(chances, start, stop)):
                follower = followers[start + edge]
                if active[follower] and len(ads) == len(own):  # This loop is vectorised.
                    prefetch(rates, followers[min(start + edge + 12, len(followers) - 1)], ANY_AD)
                    for ad in range(len(own)):
                        own[ad] += chance * rates[follower, ad]
                elif active[follower]:
                    for ad in ads:
                        own[ad] += chance * rates[follower, ad]
            for ad in ads:
                own[ad] += 1.0


@kernel(forceinline=False)
def best_values(
    users: np.ndarray,
    ads: np.ndarray,
    rates: np.ndarray,
    row: np.ndarray,
    gain: np.ndarray,
    best: np.ndarray,
    best_ad: np.ndarray,
) -> None:
    for user in users:
        own, gains, leader = rates[user], gain[row[user]], best_ad[user]
        top = own[leader] * gains[leader]
        # Unless the leader has fallen, only an ad that changed can have passed it.
        searches_all = top < best[user]
        for place in range(len(own) if searches_all else len(ads)):
            ad = place if searches_all else ads[place]
            if own[ad] * gains[ad] > top:
                top, leader = own[ad] * gains[ad], ad
        best[user], best_ad[user] = top, leader


def upstream(world: World, users: np.ndarray) -> np.ndarray:
    """The numbers of the users in a mask, and of those whose cascades can reach one of them."""
    if users.all():
        return np.arange(world.users)
    return _upstream(users.copy(), *world.network.once(followed_lists), world.hops)


def followed_lists(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Whom each user follows, in the form of a network's `offsets` and `followers`."""
    followed = network.adjacency.T.tocsr()
    return followed.indptr.astype(np.int64), followed.indices.astype(np.int32)


@kernel(forceinline=False)
def _upstream(
    marks: np.ndarray, offsets: np.ndarray, followed: np.ndarray, hops: int
) -> np.ndarray:
    found, first, end = np.empty(len(marks), np.int64), 0, 0
    for user in range(len(marks)):
        if marks[user]:
            found[end], end = user, end + 1
    for _ in range(hops):
        level, first = found[first:end], end
        for user in level:
            for other in followed[offsets[user] : offsets[user + 1]]:
                if not marks[other]:
                    marks[other], found[end], end = True, other, end + 1
        if first == end:
            break
    return found[:end]
