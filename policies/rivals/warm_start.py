"""The ads paper's suggestion to pool first and to personalise later."""

import math

import numpy as np

from ...environments import History, World
from ...environments.support.spec import Share
from ..ads_paper.ucb_cent import UCBCentGreedyInf
from ..policy import NonNegative, Policy, Positive, built_in, needs_horizon
from ..toolkit.estimates import UpperBounds, mean_of


@built_in
class WarmStart(Policy):
    """Runs `ucb-cent-greedy-inf` first, then a UCB for each user that starts from their pool.

    The switch comes after the share `pooled_share` of the epochs. A user then inherits their
    pool's means, each worth at most `pool_weight` observations, and plays the greatest
    `mean + sqrt(exploration * ln(epoch) / count)`. Their own clicks soon outweigh the pool's bias.
    """

    pooled_share: Share = 0.01
    pool_weight: Positive = 30.0
    exploration: NonNegative = 0.03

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
        self.scale = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.scale = math.sqrt(self.exploration * math.log(epoch))
        if epoch >= self.switch and not self.is_personal:
            self.is_personal = True
            for user in range(len(self.own.mean)):
                self.inherit(user, self.pooled.home[user])

    def inherit(self, user: int, pool: int) -> None:
        pools = self.pooled.bounds
        for slot, ad in enumerate(pools.ad_in):
            weight = min(float(pools.count(pool, slot)), self.pool_weight)
            if weight > 0:
                self.own.add_weighted(user, ad, weight, weight * np.float64(pools.mean[pool, slot]))

    def choose(self, user: int, epoch: int) -> int:
        if self.is_personal:
            return self.own.best(user, self.scale)
        return self.pooled.choose(user, epoch)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        if self.is_personal:
            self.own.add(user, ad, int(clicked))
        else:
            self.pooled.observe(user, ad, clicked, how, reward)

    def recall(self, history: History) -> None:
        self.pooled.recall(history)
        self.own.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return mean_of(*self.own.by_ad()) if self.is_personal else self.pooled.estimates()
