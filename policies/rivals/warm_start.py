"""The ads paper's suggestion to pool first and to personalise later."""

import math
from typing import ClassVar

import numpy as np

from ...environments import History, World
from ...environments.native import top_two
from ...environments.support.spec import Share
from ..ads_paper.ucb_cent import UCBCentGreedyInf
from ..parameters import NonNegative, Positive, built_in
from ..policy import needs_horizon
from ..toolkit.estimates import UpperBounds, mean_of
from ..toolkit.followers import WeighsFollowers
from ..toolkit.rate_scale import RateScale, Usual


@built_in
class WarmStart(WeighsFollowers):
    """Runs `ucb-cent-greedy-inf` first, then a UCB for each user that starts from their pool.

    The switch comes after the share `pooled_share` of the epochs. A user then inherits their
    pool's means, each worth at most `pool_weight` observations, and plays the greatest
    `mean + sqrt(exploration * ln(epoch) / count)`. Their own clicks soon outweigh the pool's bias.
    """

    pooled_share: Share = 0.01
    pool_weight: Positive | None = None
    exploration: NonNegative | None = None

    usual: ClassVar[Usual] = {"pool_weight": (30.0, -1), "exploration": (0.056, 1)}
    pair_bytes = 24

    def objection(self, world: World) -> str | None:
        return needs_horizon(world) if self.pooled_share else None

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.pooled = UCBCentGreedyInf()
        self.pooled.start(world, rng)
        pooled_epochs = round(self.pooled_share * world.epochs)
        self.switch = world.known_by(pooled_epochs) if pooled_epochs else 1
        self.is_personal = False
        self.own = UpperBounds(world.users, self.pooled.bounds.ad_in, float)
        self.scale = RateScale(self.usual, self.pool_weight, self.exploration)
        self.world, self.width = world, 0.0
        self.scores, self.gains = np.zeros((2, self.own.mean.shape[1]))

    def begin_epoch(self, epoch: int) -> None:
        self.scale.update()
        self.width = math.sqrt(self.scale.exploration.now * math.log(epoch))
        if epoch >= self.switch and not self.is_personal:
            self.is_personal = True
            for user in range(len(self.own.mean)):
                self.inherit(user, self.pooled.home[user])

    def inherit(self, user: int, pool: int) -> None:
        """The user's own history is in the pool too, and must not count twice."""
        pools, own = self.pooled.bounds, self.own
        feeds = not (self.world.is_influencer[user] and self.world.follower_counts[user])
        for slot, ad in enumerate(pools.ad_in):
            count = pools.count(pool, slot) - feeds * own.count(user, slot)
            if count > 0:
                mean = np.float32((pools.total(pool, slot) - feeds * own.total(user, slot)) / count)
                weight = min(count, self.scale.pool_weight.now)
                own.add_weighted(user, ad, weight, weight * np.float64(mean))

    def choose(self, user: int, epoch: int) -> int:
        if not self.is_personal:
            return self.pooled.choose(user, epoch)
        if not self.world.follower_counts[user]:
            return self.own.best(user, self.width)
        for slot in range(len(self.scores)):
            self.scores[slot] = self.own.bound(user, slot, self.width)
        self.weigh(user, self.scores)
        return self.own.ad_in[top_two(self.scores, None, 0.0)[0]]

    def rates_of(self, user: int) -> np.ndarray:
        return self.own.mean[user]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        if self.is_personal:
            self.own.add(user, ad, int(clicked))
        else:
            self.pooled.observe(user, ad, clicked, how, reward)

    def recall(self, history: History) -> None:
        self.scale.recall(history)
        self.pooled.recall(history)
        self.own.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return mean_of(*self.own.by_ad()) if self.is_personal else self.pooled.estimates()
