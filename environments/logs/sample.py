"""A log of any length, as a table short enough to sweep hundreds of times."""

from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.csgraph import dijkstra

from ..history import Counts
from ..network import Network
from .log import UNNAMED, Log

MOST_PAIRS = 400_000
MOST_COMMUNITIES_TIMES_ADS = 100_000


class Sample(NamedTuple):
    """The pairs of the most served users, and then everyone else's sums by community and ad.

    Those users are numbered afresh up to `users`, which is the number in the rows of sums.
    """

    counts: Counts
    users: int
    ads: int
    community_of_row: np.ndarray
    communities: int

    @classmethod
    def of(cls, log: Log, community_of_user: np.ndarray, communities: int) -> Sample:
        """`community_of_user` has a last entry for unnamed users."""
        counts = log.counts
        is_kept = np.append(_most_served(log), False)
        own, rest = counts.where(is_kept[counts.users]), counts.where(~is_kept[counts.users])
        sums = rest._replace(users=community_of_user[rest.users]).summed()
        community_of_row = np.append(community_of_user[own.users], sums.users)
        users = int(is_kept.sum())
        own = own._replace(users=is_kept.cumsum()[own.users] - 1)
        table = own.and_then(sums._replace(users=np.full(len(sums.users), users)))
        return cls(table, users, len(log.ads), community_of_row, communities)


def _most_served(log: Log) -> np.ndarray:
    """A mask of users. They tell the most of how users differ."""
    users, impressions = log.counts.users - UNNAMED, log.counts.impressions
    served = np.bincount(users, impressions, len(log.users) + 1)[1:]
    pairs = np.bincount(users, minlength=len(log.users) + 1)[1:]
    order = np.argsort(-served, kind="stable")
    is_kept = np.zeros(len(log.users), bool)
    is_kept[order[pairs[order].cumsum() <= MOST_PAIRS]] = True
    return is_kept


def communities_of(network: Network, ads: int) -> np.ndarray:
    """Each user's community: 1 and up for the nearest influencer, or 0 if none reaches them."""
    heads = network.influencers[: MOST_COMMUNITIES_TIMES_ADS // ads]
    if len(heads) < 2:
        return np.zeros(network.users, int)
    nearest = dijkstra(
        network.adjacency, indices=heads, unweighted=True, min_only=True, return_predecessors=True
    )[2]
    numbers = np.zeros(network.users + 1, int)
    numbers[heads] = 1 + np.arange(len(heads))
    return numbers[np.maximum(nearest, -1)]
