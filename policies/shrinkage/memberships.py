"""Which influencers each user lies downstream of, and how far."""

from typing import NamedTuple

import numpy as np

from ...environments import Network
from ...environments.kinds.clicks.inheritance import lineage
from ...environments.native import kernel

MOST_POOLS_PER_USER = 16
# Users of one tier share an estimate of how closely they resemble their pools. A tier is a
# distance from the influencers, and the last is for users whom none reaches.
INFLUENCERS, NEAREST, UNREACHED, TIERS = 0, 1, 4, 5


class Memberships(NamedTuple):
    """There is a pool for each influencer, and a last one for the users whom none reaches.

    User `u` belongs to `pools[offsets[u]:offsets[u + 1]]`, with `shares` that sum to 1.
    """

    offsets: np.ndarray
    pools: np.ndarray
    shares: np.ndarray
    tier: np.ndarray

    @property
    def members(self) -> np.ndarray:
        """The user of each entry of `pools`."""
        return np.repeat(np.arange(len(self.tier)), np.diff(self.offsets))


def memberships(network: Network) -> Memberships:
    """A user's shares are the mean of those of the users they follow towards an influencer."""
    hops, count = network.hops_from_influencers, len(network.influencers)
    pools = np.full((network.users, max(1, min(count, MOST_POOLS_PER_USER))), count, np.uint32)
    shares = np.zeros(pools.shape, np.float32)
    pools[network.influencers, 0] = np.arange(count)
    shares[hops <= 0, 0] = 1
    _pass_down(*network.once(lineage), pools, shares, np.zeros(count + 1))
    held = shares > 0
    offsets = np.concatenate([[0], held.sum(axis=1).cumsum()]).astype(np.uint32)
    tier = np.where(hops < 0, UNREACHED, np.minimum(hops, UNREACHED - 1)).astype(np.uint8)
    return Memberships(offsets, pools[held], shares[held].astype(float), tier)


def under_one(rows: int) -> Memberships:
    """That many rows, all of one parent."""
    offsets, parents = np.arange(rows + 1, dtype=np.uint32), np.zeros(rows, np.uint32)
    return Memberships(offsets, parents, np.ones(rows), np.zeros(rows, np.uint8))


def homes(network: Network) -> np.ndarray:
    """Each user's pool of the greatest share."""
    links = network.once(memberships)
    return links.pools[np.lexsort((-links.shares, links.members))[links.offsets[:-1]]]


@kernel(forceinline=False)
def _pass_down(
    order: np.ndarray,
    offsets: np.ndarray,
    parents: np.ndarray,
    pools: np.ndarray,
    shares: np.ndarray,
    tally: np.ndarray,
) -> None:
    places = range(pools.shape[1])
    for user in order:
        own = parents[offsets[user] : offsets[user + 1]]
        for parent in own:
            for place in places:
                tally[pools[parent, place]] += shares[parent, place]
        for parent in own:
            for place in places:
                pool = pools[parent, place]
                if tally[pool] > 0:
                    least = 0
                    for other in places:
                        least = other if shares[user, other] < shares[user, least] else least
                    if tally[pool] > shares[user, least]:
                        pools[user, least], shares[user, least] = pool, tally[pool]
                    tally[pool] = 0
        total = 0.0
        for place in places:
            total += shares[user, place]
        for place in places:
            shares[user, place] /= total
