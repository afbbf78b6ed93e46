"""Upper confidence bounds that start afresh when a test finds a change."""

import math

import numpy as np

from ...environments import History, World
from ...environments.support.spec import Share
from ..ads_paper.pools import influencer_pools, pooled_counts
from ..parameters import NonNegative, built_in
from ..policy import Policy
from ..toolkit.bernoulli import kl_upper_bound
from ..toolkit.change_test import ChangeTest
from ..toolkit.estimates import Means, mean_of
from ..toolkit.selection import best_ad, random_below

# Each takes half a kilobyte.
MOST_POOLS_TIMES_ADS = 1_000_000
STALE = -1.0


@built_in
class GLRUCB(Policy):
    """KL-UCB for each pool, which restarts when a likelihood-ratio test finds a change.

    After Besson et al. (2022). A user sees a random ad with chance `forced`, and else the greatest
    `q` with `count * kl(mean, q) <= exploration * ln(t)`, where `t` is the pool's observations
    since its restart, raised to a power of two. An influencer with followers sees the best mean.
    """

    exploration: NonNegative = 0.1
    forced: Share = 0.003

    pair_bytes = 0

    def objection(self, world: World) -> str | None:
        if (len(world.influencers) + 1) * world.ads > MOST_POOLS_TIMES_ADS:
            return f"it takes at most {MOST_POOLS_TIMES_ADS:,} pairs of an influencer and an ad"
        return None

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng, self.ads = world, rng, world.ads
        self.home, self.offsets, self.fed = world.network.once(influencer_pools)
        self.is_spared = world.is_influencer & world.network.has_followers
        pools = len(world.influencers) + 1
        self.means = Means(pools, world.ads)
        self.test = ChangeTest(pools, world.ads, 1 / math.sqrt(world.epochs * world.users))
        self.bounds = np.full((pools, world.ads), STALE)
        self.observations, self.t = np.zeros(pools, np.int64), np.ones(pools, np.int64)

    def choose(self, user: int, epoch: int) -> int:
        pool = self.home[user]
        if self.is_spared[user]:
            return best_ad(self.means.mean[pool], self.rng)
        if self.rng.random() < self.forced:
            return random_below(self.ads, self.rng)
        for ad in range(self.ads):
            if self.bounds[pool, ad] == STALE:
                self.bounds[pool, ad] = self.bound(pool, ad)
        return best_ad(self.bounds[pool], self.rng)

    def bound(self, pool: int, ad: int) -> float:
        count = self.means.count(pool, ad)
        if count == 0:
            return math.inf
        level = self.exploration * math.log(self.t[pool])
        return kl_upper_bound(self.means.total(pool, ad) / count, level / count)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        for link in range(self.offsets[user], self.offsets[user + 1]):
            pool = self.fed[link]
            self.means.add(pool, ad, int(clicked))
            self.bounds[pool, ad] = STALE
            self.observations[pool] += 1
            if self.observations[pool] > self.t[pool]:
                self.t[pool] *= 2
                self.bounds[pool] = STALE
            count, clicks = self.means.count(pool, ad), self.means.total(pool, ad)
            if self.test.finds_change(pool, ad, count, clicks):
                self.restart(pool)

    def restart(self, pool: int) -> None:
        self.means.sums[pool], self.means.mean[pool], self.bounds[pool] = 0, 0, STALE
        self.observations[pool], self.t[pool] = 0, 1

    def recall(self, history: History) -> None:
        pooled = pooled_counts(self.world, history.pairs)
        self.means.add_counts(pooled)
        self.test.assume_steady(pooled)
        np.add.at(self.observations, pooled.users, pooled.impressions)
        self.t[:] = 2 ** np.ceil(np.log2(np.maximum(self.observations, 1)))

    def estimates(self) -> np.ndarray:
        return mean_of(*self.means.by_ad())[self.home]
