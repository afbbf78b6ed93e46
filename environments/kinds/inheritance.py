"""The paper's click rates on any graph: tastes flow outwards from the influencers."""

import numpy as np
from scipy import sparse

from ..native import kernel
from ..network import Network


def nearest_followed(network: Network) -> sparse.csr_array:
    """Row `u` marks those whom `u` follows and who are a step nearer to an influencer."""
    hops = network.hops_from_influencers
    followed = np.repeat(np.arange(network.users, dtype=np.int32), network.follower_counts)
    nearer = (hops[followed] >= 0) & (hops[followed] + 1 == hops[network.followers])
    pairs = (network.followers[nearer], followed[nearer])
    return sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), (network.users,) * 2)


def lineage(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The users, nearest to an influencer first, and the rows of `nearest_followed`."""
    parents = network.once(nearest_followed)
    order = np.argsort(network.hops_from_influencers, kind="stable")
    return order, parents.indptr.astype(np.int64), parents.indices.astype(np.int32)


def inherit(
    draws: np.ndarray,
    rates: np.ndarray,
    network: Network,
    users: np.ndarray,
    low: float,
    high: float,
    noise: float,
) -> None:
    """Turn uniform `draws` into new rates for `users` and their heirs, and `rates` for the rest."""
    _inherit(draws, rates, users.copy(), *network.once(lineage), low, high, noise)


@kernel(forceinline=False)
def _inherit(
    draws: np.ndarray,
    rates: np.ndarray,
    renewed: np.ndarray,
    order: np.ndarray,
    offsets: np.ndarray,
    parents: np.ndarray,
    low: float,
    high: float,
    noise: float,
) -> None:
    ads = range(draws.shape[1])
    for user in order:
        own = parents[offsets[user] : offsets[user + 1]]
        for parent in own:
            renewed[user] |= renewed[parent]
        for ad in ads:
            if not renewed[user]:
                draws[user, ad] = rates[user, ad]
            elif len(own) == 0:
                draws[user, ad] = low + (high - low) * draws[user, ad]
            else:
                total = 0.0
                for parent in own:
                    total += draws[parent, ad]
                rate = total / len(own) + noise * (2 * draws[user, ad] - 1)
                draws[user, ad] = min(max(rate, 0.0), 1.0)
