"""Gaussian Thompson sampling that pools everyone at first."""

import math
from typing import ClassVar

import numpy as np

from ...environments import History, World
from ..parameters import Positive, built_in
from ..toolkit.estimates import Means, mean_of
from ..toolkit.followers import WeighsFollowers
from ..toolkit.rate_scale import RateScale, Usual
from ..toolkit.selection import best_ad

EVERYONE = 0


@built_in
class RobustAggTS(WeighsFollowers):
    """Thompson sampling from everyone's data, until a user has enough of their own.

    After Wang et al. (2022), for users whose rates lie within `epsilon` of each other. A user
    refreshes their view of an ad only on seeing it. A click has the variance `noise_variance`.
    """

    epsilon: Positive | None = None
    noise_variance: Positive | None = None

    usual: ClassVar[Usual] = {"epsilon": (0.056, 1), "noise_variance": (0.1, 1)}
    pair_bytes = 28
    pools_users = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng = world, rng
        self.scale = RateScale(self.usual, self.epsilon, self.noise_variance)
        self.own, self.pooled = Means(world.users, world.ads), Means(1, world.ads)
        self.centre = np.zeros((world.users, world.ads), np.float32)
        self.spread = np.ones((world.users, world.ads), np.float32)
        self.draws, self.gains = np.zeros((2, world.ads))
        self.log_epochs = math.log(world.epochs)

    def begin_epoch(self, epoch: int) -> None:
        self.scale.update()

    def enough(self) -> float:
        epsilon, noise = self.scale.epsilon.now, self.scale.noise_variance.now
        return noise * self.log_epochs / (2 * epsilon * epsilon) + 2 * self.world.users

    def choose(self, user: int, epoch: int) -> int:
        epsilon, noise = self.scale.epsilon.now, self.scale.noise_variance.now
        width, enough = math.sqrt(noise), self.enough()
        for ad in range(len(self.draws)):
            error = width * np.float64(self.spread[user, ad]) * self.rng.standard_normal()
            bias = epsilon if self.own.count(user, ad) < enough else 0.0
            self.draws[ad] = np.float64(self.centre[user, ad]) + bias + error
        self.weigh(user, self.draws)
        return best_ad(self.draws, self.rng)

    def rates_of(self, user: int) -> np.ndarray:
        return self.centre[user]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        self.own.add(user, ad, int(clicked))
        self.pooled.add(EVERYONE, ad, int(clicked))
        mean, count = self.own.mean[user, ad], self.own.count(user, ad)
        if count < self.enough():
            mean = self.pooled.mean[EVERYONE, ad]
            count = max(1, self.pooled.count(EVERYONE, ad) - self.world.users)
        self.centre[user, ad], self.spread[user, ad] = mean, 1 / math.sqrt(count)

    def recall(self, history: History) -> None:
        self.scale.recall(history)
        self.own.add_counts(history.pairs)
        self.pooled.add_counts(history.as_one_user())
        own, pooled = self.own.by_ad()[0], self.pooled.by_ad()[0] - self.world.users
        self.centre[:] = self.estimates()
        self.spread[:] = np.where(own >= self.enough(), own, np.maximum(1, pooled)) ** -0.5

    def estimates(self) -> np.ndarray:
        counts, clicks = self.own.by_ad()
        pooled = mean_of(*self.pooled.by_ad())
        return np.where(counts >= self.enough(), mean_of(counts, clicks), pooled)
