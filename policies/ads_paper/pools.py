"""Which users' observations are pooled together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...environments import Counts, Network, World


class Pools(NamedTuple):
    """One pool for each influencer, in their order, and a last one for users who follow none.

    User `u` chooses from pool `home[u]`, and feeds `fed[offsets[u]:offsets[u + 1]]`.
    """

    home: np.ndarray
    offsets: np.ndarray
    fed: np.ndarray


def influencer_pools(network: Network) -> Pools:
    """A follower feeds every influencer they follow, and chooses from the most followed one.

    An influencer chooses from their own pool, and feeds it only if nobody else does.
    """
    count = len(network.influencers)
    links = network.adjacency[network.influencers].tocoo()
    home = np.full(network.users, count)
    np.minimum.at(home, links.col, links.row)
    home[network.influencers] = np.arange(count)
    alone = np.flatnonzero(
        np.where(network.is_influencer, network.follower_counts == 0, home == count)
    )
    users = np.concatenate([links.col, alone])
    fed = np.concatenate([links.row, home[alone]])[np.argsort(users, kind="stable")]
    offsets = np.concatenate([[0], np.bincount(users, minlength=network.users).cumsum()])
    return Pools(*(part.astype(np.uint32) for part in (home, offsets, fed)))


def pooled_counts(world: World, counts: Counts) -> Counts:
    """The counts of the pools that these users feed."""
    _, offsets, fed = world.network.once(influencer_pools)
    pools = len(world.influencers) + 1
    feeds = sparse.csc_array((np.ones(len(fed), int), fed, offsets), (pools, world.users))
    impressions, clicks = (
        (feeds @ sparse.csc_array((column, counts[:2]), (world.users, world.ads))).toarray()
        for column in (counts.impressions, counts.clicks)
    )
    seen = impressions.nonzero()
    return Counts(seen[0], seen[1], impressions[seen], clicks[seen])
