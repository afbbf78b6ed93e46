"""Two ways to share Gaussian Thompson sampling among similar users."""

import math
from typing import Any

import numpy as np

from ...environments import History, World
from ...environments.support.spec import Share
from ..policy import Policy, Positive, built_in
from ..toolkit.bids import Bids
from ..toolkit.estimates import Means, mean_of
from ..toolkit.selection import best_ad


@built_in
class HierarchicalTS(Policy):
    """Thompson sampling in which each ad has a shared mean, around which users vary.

    After Hong et al. (2022). An ad's shared mean is `N(prior_mean, ad_variance)`, a user's rate is
    `N(shared, user_variance)`, and a click is that rate plus noise of `noise_variance`.
    """

    prior_mean: Share = 0.5
    ad_variance: Positive = 0.01
    user_variance: Positive = 0.003
    noise_variance: Positive = 0.03

    pair_bytes = 20
    pools_users = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.own = Means(world.users, world.ads)
        self.precision = np.full(world.ads, 1 / self.ad_variance)
        self.weighted_total = self.precision * self.prior_mean
        self.strangers = np.zeros((2, world.ads))  # Their part in those two.
        self.draws = np.zeros(world.ads)
        self.bids = Bids(world)

    def priority(self, user: int, epoch: int) -> float:
        ad = self.draw(user)
        self.bids.promise(user, epoch, ad)
        shared = self.weighted_total[ad] / self.precision[ad]
        return self.bids.worth(user, self.draws[ad], shared)

    def choose(self, user: int, epoch: int) -> int:
        return self.bids.ad[user] if self.bids.is_promised(user, epoch) else self.draw(user)

    def draw(self, user: int) -> int:
        for ad in range(len(self.draws)):
            shared, precision = self.weighted_total[ad], self.precision[ad]
            count, clicks = self.own.count(user, ad), self.own.total(user, ad)
            mean, variance = self.posterior(count, clicks, shared / precision, precision)
            self.draws[ad] = mean + math.sqrt(variance) * self.rng.standard_normal()
        return best_ad(self.draws, self.rng)

    def posterior(self, count: Any, clicks: Any, shared: Any, precision: Any) -> tuple[Any, Any]:
        """The mean and variance of a user's rate, for one ad or for arrays of them.

        Drawing the shared mean and then the user's comes to one normal draw from this.
        """
        variance = 1 / (1 / self.user_variance + count / self.noise_variance)
        pull = variance / self.user_variance
        mean = pull * shared + variance * clicks / self.noise_variance
        return mean, variance + pull * pull / precision

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.contribute(user, ad, -1.0)
        self.own.add(user, ad, int(clicked))
        self.contribute(user, ad, 1.0)
        self.bids.observe(user, clicked, how, reward)

    def contribute(self, user: int, ad: int, sign: float) -> None:
        count = self.own.count(user, ad)
        weight = sign / (count * self.user_variance + self.noise_variance)
        self.precision[ad] += weight * count
        self.weighted_total[ad] += weight * self.own.total(user, ad)

    def recall(self, history: History) -> None:
        _, ads, impressions, clicks = history.pairs
        self.own.add_counts(history.pairs)
        # Each impression of a stranger counts as another user's only one.
        self.strangers += history.strangers / (self.user_variance + self.noise_variance)
        self.precision += self.strangers[0]
        self.weighted_total += self.strangers[1]
        weights = 1 / (impressions * self.user_variance + self.noise_variance)
        np.add.at(self.precision, ads, weights * impressions)
        np.add.at(self.weighted_total, ads, weights * clicks)

    def estimates(self) -> np.ndarray:
        shared = self.weighted_total / self.precision
        return self.posterior(*self.own.by_ad(), shared, self.precision)[0]


@built_in
class RobustAggTS(Policy):
    """Thompson sampling from everyone's data, until a user has enough of their own.

    After Wang et al. (2022), for users whose rates lie within `epsilon` of each other. A user
    refreshes their view of an ad only on seeing it.
    """

    epsilon: Positive = 0.03

    pair_bytes = 28
    pools_users = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.users = world.users
        self.enough = math.log(world.epochs) / (2 * self.epsilon**2) + 2 * world.users
        self.own, self.pooled = Means(world.users, world.ads), Means(1, world.ads)
        self.centre = np.full((world.users, world.ads), self.epsilon, np.float32)
        self.spread = np.ones((world.users, world.ads), np.float32)
        self.draws = np.zeros(world.ads)

    def choose(self, user: int, epoch: int) -> int:
        for ad in range(len(self.draws)):
            noise = np.float64(self.spread[user, ad]) * self.rng.standard_normal()
            self.draws[ad] = self.centre[user, ad] + noise
        return best_ad(self.draws, self.rng)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.own.add(user, ad, int(clicked))
        self.pooled.add(0, ad, int(clicked))
        if self.own.count(user, ad) >= self.enough:
            self.centre[user, ad] = self.own.mean[user, ad]
            self.spread[user, ad] = 1 / math.sqrt(self.own.count(user, ad))
        else:
            self.centre[user, ad] = np.float64(self.pooled.mean[0, ad]) + self.epsilon
            self.spread[user, ad] = 1 / math.sqrt(max(1, self.pooled.count(0, ad) - self.users))

    def recall(self, history: History) -> None:
        self.own.add_counts(history.pairs)
        self.pooled.add_counts(history.as_one_user())
        counts = self.own.by_ad()[0]
        is_own = counts >= self.enough
        self.centre[:] = np.where(is_own, self.own.mean, self.pooled.mean + self.epsilon)
        pooled = np.maximum(1, self.pooled.by_ad()[0] - self.users)
        self.spread[:] = np.where(is_own, counts, pooled) ** -0.5

    def estimates(self) -> np.ndarray:
        counts, clicks = self.own.by_ad()
        pooled = mean_of(*self.pooled.by_ad())
        return np.where(counts >= self.enough, mean_of(counts, clicks), pooled)
