"""How much each user should explore for others, and how often they should think again."""

from typing import NamedTuple

import numpy as np

from ...environments import Network
from .memberships import memberships

TYPICAL_CLICK_RATE = 0.7
LEAST_CURIOSITY = 0.04
REVIEWS_PER_AGE = 45.0


class Roles(NamedTuple):
    turns: np.ndarray
    """A user's direct impressions in an epoch, on average."""
    crowd: np.ndarray
    """The same for all who share their pools."""
    curiosity: np.ndarray
    patience: np.ndarray
    """The share of the epochs so far for which a user may keep a plan."""


def roles(network: Network, influencers_every: int, audience_share: float, weight: float) -> Roles:
    links = network.once(memberships)
    members = np.repeat(np.arange(network.users), np.diff(links.offsets))

    def over_own_pools(amounts: np.ndarray) -> np.ndarray:
        by_pool = np.bincount(links.pools, links.shares * amounts[members])
        return np.bincount(members, links.shares * by_pool[links.pools])

    turns = np.where(network.is_influencer, 1 / influencers_every, audience_share)
    stake = 1 + TYPICAL_CLICK_RATE * network.follower_counts
    stake = np.maximum(stake * np.where(network.is_influencer, weight, 1), 1)
    crowd = over_own_pools(turns)
    # Those whose mistakes cost no more than is usual in their pools do the exploring.
    usual_stake = crowd / np.maximum(over_own_pools(turns / stake), 1e-300)
    curiosity = np.clip((usual_stake / stake) ** 2, LEAST_CURIOSITY, 1)
    patience = 1 / (REVIEWS_PER_AGE * np.sqrt(1 + network.follower_counts))
    return Roles(turns, crowd, curiosity, patience)
