"""The ads paper's click rates on any graph: tastes flow outwards from the influencers."""

import numpy as np
from scipy import sparse

from ...native import kernel
from ...network import Network
from ...randomness import uniform


def nearest_followed(network: Network, weights: np.ndarray | None = None) -> sparse.csr_array:
    """Row `u` marks, or weighs, those whom `u` follows who are nearer to an influencer."""
    hops = network.hops_from_influencers
    followed = np.repeat(np.arange(network.users, dtype=np.int32), network.follower_counts)
    nearer = (hops[followed] >= 0) & (hops[followed] + 1 == hops[network.followers])
    pairs = (network.followers[nearer], followed[nearer])
    marks = np.ones(len(pairs[0]), bool) if weights is None else weights[nearer]
    return sparse.csr_array((marks, pairs), (network.users,) * 2)


def lineage(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The users, nearest to an influencer first, and the rows of `nearest_followed`."""
    parents = nearest_followed(network)
    order = np.argsort(network.hops_from_influencers, kind="stable")
    return order, parents.indptr.astype(np.int64), parents.indices.astype(np.int32)


def weighted_lineage(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """The weight of each link of `lineage`, and the mean of each user's."""
    parents = nearest_followed(network, network.weights_as_chances)
    return parents.data, parents.sum(axis=1) / np.maximum(np.diff(parents.indptr), 1)


def heirs(network: Network, users: np.ndarray) -> np.ndarray:
    """A mask of `users`, and of all who inherit from one of them."""
    return _heirs(users.copy(), *network.once(lineage))


@kernel(forceinline=False)
def _heirs(
    users: np.ndarray, order: np.ndarray, offsets: np.ndarray, parents: np.ndarray
) -> np.ndarray:
    for user in order:
        for link in range(offsets[user], offsets[user + 1]):
            users[user] |= users[parents[link]]
    return users


def inherit(
    rates: np.ndarray,
    network: Network,
    users: np.ndarray,
    ads: np.ndarray,
    low: float,
    high: float,
    noise: float,
    likeness: float | str | np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Turn the uniform draws that `rates` holds for these users and ads into their new rates."""
    weights = np.zeros(0)
    if isinstance(likeness, str):
        weights, likeness = network.once(weighted_lineage)
    is_plain = isinstance(likeness, float) and likeness == 1
    key = 0 if is_plain else int(rng.integers(2**63))
    likeness = np.zeros(0) if is_plain else np.full(network.users, likeness, float)
    links = (*network.once(lineage), weights)
    _inherit(rates, users, ads, *links, low, high, noise, likeness, key)


@kernel(forceinline=False)
def _inherit(
    rates: np.ndarray,
    renewed: np.ndarray,
    ads: np.ndarray,
    order: np.ndarray,
    offsets: np.ndarray,
    parents: np.ndarray,
    weights: np.ndarray,
    low: float,
    high: float,
    noise: float,
    likeness: np.ndarray,
    key: int,
) -> None:
    for user in order:
        if not renewed[user]:
            continue
        links = range(offsets[user], offsets[user + 1])
        for ad in ads:
            if len(links) == 0:
                rates[user, ad] = low + (high - low) * rates[user, ad]
            else:
                total = mass = 0.0
                for link in links:
                    weight = weights[link] if len(weights) else 1.0
                    total += weight * rates[parents[link], ad]
                    mass += weight
                rate = min(max(total / mass + noise * (2 * rates[user, ad] - 1), 0.0), 1.0)
                if len(likeness) and likeness[user] < 1:
                    own = low + (high - low) * uniform(key, user * rates.shape[1] + ad)
                    rate = likeness[user] * rate + (1 - likeness[user]) * own
                rates[user, ad] = rate
