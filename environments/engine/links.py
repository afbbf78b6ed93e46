"""Which followers a click reaches."""

import numpy as np

from ..kinds.cascade import chances_between, edge_chances
from ..native import COINS, compiled, lowest_bit, toss_coins
from ..network import Network
from ..randomness import subkey
from ..world import World


def links_for(world: World) -> EveryEdge | ByChance:
    return EveryEdge(world) if world.cascade.chance == 1 else ByChance(world)


@compiled
class EveryEdge:
    def __init__(self, world: World) -> None:
        self.offsets, self.followers = world.offsets, world.followers

    def reached(self, user: int, key: int) -> np.ndarray:
        return self.followers[np.uint64(self.offsets[user]) : np.uint64(self.offsets[user + 1])]


@compiled
class ByChance:
    def __init__(self, world: World) -> None:
        self.offsets, self.followers = world.offsets, world.followers
        self.thresholds = world.network.once(_thresholds, world.cascade.chance)
        self.found = np.zeros(world.follower_counts.max() + 1, np.uint32)

    def reached(self, user: int, key: int) -> np.ndarray:
        """The same for the same `key`. The next call overwrites it."""
        first, end = self.offsets[user], self.offsets[user + 1]
        thresholds = chances_between(self.thresholds, first, end + COINS)
        key, count = subkey(key, ~user), np.uint64(0)
        for start in range(0, end - first, COINS):
            hits = toss_coins(thresholds, start, key) & ((1 << min(COINS, end - first - start)) - 1)
            while hits:
                self.found[count] = self.followers[np.uint64(first + start + lowest_bit(hits))]
                count += np.uint64(1)
                hits &= hits - 1
        return self.found[:count]


def _thresholds(network: Network, chance: float | str) -> np.ndarray:
    """Chances in units of 2**-31, and room for a last block to pass the end."""
    units = np.rint(network.once(edge_chances, chance) * 2.0**31)
    return np.concatenate([units, np.zeros(COINS)]).astype(np.uint32)
