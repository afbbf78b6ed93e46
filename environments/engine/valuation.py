"""What a click is expected to bring, cascade included. `V` is the user's rate times this gain."""

from typing import Any

import numpy as np

from ..kinds.cascade import chances_between, edge_chances
from ..native import Mirror, kernel
from ..network import Network
from ..world import World
from .deep_gains import DeepGains

# Compiled code cannot be interrupted, so it returns to Python after about this many steps.
STEPS_PER_CALL = 200_000_000


class Valuation:
    """One and two hops are exact. What lies beyond is estimated from samples keyed by `key`.

    Attributes
    ----------
    gain
        By `row` and ad: the clicks that one click brings, its own included.
    best
        By user: the value of their best ad.
    error
        The standard errors of `best`, summed, as a share of its sum. The most of any revaluation.
    """

    def __init__(self, world: World, rates: np.ndarray, active: np.ndarray, key: int) -> None:
        self.world, self.rates, self.active = world, rates, active
        self.chances = world.network.once(edge_chances, world.cascade.chance)
        self.row = world.network.once(followed_rows)
        self.gain = np.ones((int(self.row.max()) + 1, world.ads))
        self.best = np.zeros(world.users)
        self.error = 0.0
        self.deep = (
            DeepGains(world, rates, active, key, self.row, self.gain) if world.hops > 1 else None
        )
        self._add_deep: Any = None

    def revalue(self, first: int, end: int) -> None:
        """Bring `gain` and `best` up to date for these users."""
        world, row = self.world, self.row
        _first_hop(
            first,
            end,
            world.offsets,
            world.followers,
            self.chances,
            self.rates,
            self.active,
            row,
            self.gain,
        )
        if self.deep:
            self._add_deep = self._add_deep or Mirror(self.deep).method("add", 0, 0, 0)
            errors, reached = 0.0, first
            while reached < end:
                reached, error = self._add_deep(reached, end, STEPS_PER_CALL)
                errors += error
        _best_values(first, end, self.rates, row, self.gain, self.best)
        if self.deep and errors:
            self.error = max(self.error, errors / self.best[first:end].sum())

    def values_of(self, user: int) -> np.ndarray:
        return self.rates[user] * self.gain[self.row[user]]

    def downstream(self, user: int) -> list[int]:
        """The users whose rates count in the gain of this one."""
        seen, level = {user}, [user]
        for _ in range(self.world.hops):
            heard = {
                f for source in level for f in self.world.network.followers_of(source).tolist()
            }
            if not (level := [follower for follower in heard - seen if self.active[follower]]):
                break
            seen.update(level)
        return sorted(seen - {user})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_add_deep": None}  # It holds addresses.


def followed_rows(network: Network) -> np.ndarray:
    """A row from 1 up for each user who has followers. The others share row 0."""
    is_followed = network.follower_counts > 0
    return (is_followed.cumsum() * is_followed).astype(np.uint32)


@kernel(forceinline=False)
def _first_hop(
    first: int,
    end: int,
    offsets: np.ndarray,
    followers: np.ndarray,
    chances: np.ndarray,
    rates: np.ndarray,
    active: np.ndarray,
    row: np.ndarray,
    gain: np.ndarray,
) -> None:
    ads = range(rates.shape[1])
    for user in range(first, end):
        if row[user]:
            own, start, stop = gain[row[user]], offsets[user], offsets[user + 1]
            for ad in ads:
                own[ad] = 0.0
            for edge, chance in enumerate(chances_between(chances, start, stop)):
                follower = followers[start + edge]
                if active[follower]:
                    for ad in ads:
                        own[ad] += chance * rates[follower, ad]
            for ad in ads:
                own[ad] += 1.0


@kernel(forceinline=False)
def _best_values(
    first: int, end: int, rates: np.ndarray, row: np.ndarray, gain: np.ndarray, best: np.ndarray
) -> None:
    for user in range(first, end):
        top = 0.0
        for ad in range(rates.shape[1]):
            top = max(top, rates[user, ad] * gain[row[user], ad])
        best[user] = top
