"""The ads paper's suggestion to pool first and to personalise later."""

import math

import numpy as np

from ...environments import World
from ...environments.native import top_two
from ...environments.support.spec import Share
from ..ads_paper.ucb_cent import UCBCentGreedyInf
from ..policy import NonNegative, Policy, Positive, built_in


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

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.pooled = UCBCentGreedyInf()
        self.pooled.start(world, rng)
        self.bounds = self.pooled.bounds
        self.switch = 1 + round(self.pooled_share * world.epochs)
        self.is_personal = False
        # These keep the pools' random order of ads, which settles ties.
        self.counts, self.clicks = np.zeros((2, world.users, world.ads))
        self.mean = np.full((world.users, world.ads), np.inf, np.float32)
        self.width = np.zeros((world.users, world.ads), np.float32)
        self.scale = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.scale = math.sqrt(self.exploration * math.log(epoch))
        if epoch == self.switch:
            self.is_personal = True
            for user in range(len(self.counts)):
                self.inherit(user, self.pooled.home[user])

    def inherit(self, user: int, pool: int) -> None:
        for slot in range(self.counts.shape[1]):
            weight = min(self.bounds.count(pool, slot), self.pool_weight)
            if weight > 0:
                self.add(user, slot, weight, weight * np.float64(self.bounds.mean[pool, slot]))

    def choose(self, user: int, epoch: int) -> int:
        if not self.is_personal:
            return self.pooled.choose(user, epoch)
        return self.bounds.ad_in[top_two(self.mean[user], self.width[user], self.scale)[0]]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        if self.is_personal:
            self.add(user, self.bounds.slot_of[ad], 1.0, 1.0 if clicked else 0.0)
        else:
            self.pooled.observe(user, ad, clicked, how, reward)

    def add(self, user: int, slot: int, count: float, clicks: float) -> None:
        self.counts[user, slot] += count
        self.clicks[user, slot] += clicks
        self.mean[user, slot] = self.clicks[user, slot] / self.counts[user, slot]
        self.width[user, slot] = 1 / math.sqrt(self.counts[user, slot])
