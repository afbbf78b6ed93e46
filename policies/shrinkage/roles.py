"""How much each user should explore, for themselves and for others."""

from typing import NamedTuple

import numpy as np

from ...environments import Network
from ...environments.kinds.cascade import expected_reach
from ...environments.kinds.schedule import Schedule
from .memberships import memberships


class Roles(NamedTuple):
    turns: np.ndarray
    """A user's direct impressions in an epoch, on average, if a budget lets them in."""
    crowd: np.ndarray
    """The views that the turns of all who share their pools can bring."""
    curiosity: np.ndarray
    """The user's part in exploring for their pools. Costly turns take little."""
    tellers: np.ndarray
    """The curiosity of all who share their pools."""


def roles(network: Network, schedule: Schedule, chance: float | str, weight: float) -> Roles:
    links = network.once(memberships)
    members = links.members

    def over_own_pools(amounts: np.ndarray) -> np.ndarray:
        by_pool = np.bincount(links.pools, links.shares * amounts[members])
        return np.bincount(members, links.shares * by_pool[links.pools])

    turns = np.where(network.is_influencer, 1 / schedule.influencers_every, schedule.audience_share)
    served = turns.copy()
    if schedule.budget is not None:
        costs = schedule.costs(network)
        served[(costs > 0) & ~network.is_influencer] *= min(1, schedule.budget / (turns @ costs))
    reach = network.once(expected_reach, chance)
    stake = np.maximum((1 + reach) * np.where(network.is_influencer, weight, 1), 1)
    usual_stake = over_own_pools(served) / np.maximum(over_own_pools(served / stake), 1e-300)
    curiosity = np.minimum(usual_stake / stake, 1) ** 2
    crowd = over_own_pools(served * (1 + reach))
    return Roles(turns, crowd, curiosity, over_own_pools(curiosity))
