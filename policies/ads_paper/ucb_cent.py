"""The ads paper's Algorithm 2: one UCB learner for all of an influencer's followers."""

import math
from typing import ClassVar

import numpy as np

from ...environments import DIRECT, History, World
from ...environments.native import apart, compiled, kernel, prefetch
from ..parameters import built_in
from ..policy import Policy
from ..toolkit.estimates import Leaders, UpperBounds, mean_of
from ..toolkit.selection import best_ad
from .pools import influencer_pools, pooled_counts


@built_in
class UCBCentGreedyInf(Policy):
    """The ads paper's Algorithm 2: followers share one UCB, and influencers play its best mean."""

    pair_bytes = 0
    influencers_explore: ClassVar[bool] = False

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world = world
        self.rng = rng
        self.explores = self.influencers_explore
        self.home, self.offsets, self.fed = world.network.once(influencer_pools)
        pools = len(world.influencers) + 1
        self.bounds = UpperBounds(pools, rng.permutation(world.ads))
        self.plays = np.ones(pools)  # The paper's t_tot: 1 + the members' direct impressions.
        self.scales = _Scales(pools)
        self.scores = np.zeros(world.ads)
        self.leaders = Leaders(self.bounds)

    def choose(self, user: int, epoch: int) -> int:
        pool = self.home[user]
        if self.world.is_influencer[user]:
            return self.for_influencer(user, pool)
        if not self.leaders.stands(pool, self.scales.at_most(pool, self.plays[pool])):
            self.leaders.search(pool, self.scales.exact(pool, self.plays[pool]))
        return self.leaders.last_best(pool)

    @apart
    def for_influencer(self, user: int, pool: int) -> int:
        mean, width = self.bounds.terms[2 * pool], self.bounds.terms[2 * pool + 1]
        if self.explores:
            scale = self.scales.exact(pool, self.plays[pool])
            _optimistic_values(mean, width, self.world.follower_counts[user], scale, self.scores)
        else:
            _means(mean, width, self.scores)
        # An influencer who does not click adds nothing to the pool, so a tie could last.
        return self.bounds.ad_in[best_ad(self.scores, self.rng)]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        for link in range(self.offsets[user], self.offsets[user + 1]):
            pool = self.fed[link]
            self.leaders.add(pool, ad, int(clicked))
            if how == DIRECT:
                self.plays[pool] += 1.0

    def prefetch(self, user: int, ad: int, how: int) -> None:
        prefetch(self.offsets, user, 0)
        if how == DIRECT:
            prefetch(self.home, user, 0)

    def likely_ad(self, user: int) -> int:
        return self.leaders.last_best(self.home[user])

    def recall(self, history: History) -> None:
        pooled = pooled_counts(self.world, history.pairs)
        self.bounds.add_counts(pooled)
        np.add.at(self.plays, pooled.users, pooled.impressions)

    def estimates(self) -> np.ndarray:
        return mean_of(*self.bounds.by_ad())[self.home]


@built_in
class UCBCentUCBInf(UCBCentGreedyInf):
    """The ads paper's Algorithm 2: followers share one UCB, and influencers use it on cascades.

    An influencer with `n` followers plays the greatest `mean + n * mean**2` plus the UCB bonus.
    """

    influencers_explore = True


@compiled
class _Scales:
    """`sqrt(ln(plays))` by pool. It is concave, so its last tangent is a bound that is quick."""

    def __init__(self, pools: int) -> None:
        self.start, self.slope = np.zeros(pools), np.ones(pools)

    def exact(self, pool: int, plays: float) -> float:
        scale = math.sqrt(math.log(plays))
        if scale:
            self.slope[pool] = slope = 0.5 / (scale * plays)
            self.start[pool] = scale - slope * plays
        return scale

    def at_most(self, pool: int, plays: float) -> float:
        return self.start[pool] + self.slope[pool] * plays


@kernel
def _means(mean: np.ndarray, width: np.ndarray, scores: np.ndarray) -> None:
    for slot in range(len(scores)):
        scores[slot] = mean[slot] if width[slot] > 0 else 0.0


@kernel
def _optimistic_values(
    mean: np.ndarray, width: np.ndarray, followers: int, scale: float, scores: np.ndarray
) -> None:
    for slot in range(len(scores)):
        rate = np.float64(mean[slot])
        value = rate + followers * rate * rate + scale * width[slot]
        scores[slot] = value if width[slot] > 0 else np.inf
