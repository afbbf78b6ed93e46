"""Gaussian Thompson sampling, shared among users through a mean for each ad."""

import math
from typing import Any, ClassVar

import numpy as np

from ...environments import History, World
from ...environments.native import is_compiled
from ...environments.support.spec import Share
from ..parameters import Positive, built_in
from ..toolkit.bids import Bids
from ..toolkit.estimates import Means
from ..toolkit.followers import WeighsFollowers
from ..toolkit.rate_scale import RateScale, Usual
from ..toolkit.replay import run_method
from ..toolkit.selection import best_ad


@built_in
class HierarchicalTS(WeighsFollowers):
    """Thompson sampling in which each ad has a shared mean, around which users vary.

    After Hong et al. (2022). An ad's shared mean is `N(prior_mean, ad_variance)`, a user's rate is
    `N(shared, user_variance)`, and a click is that rate plus noise of `noise_variance`.
    """

    prior_mean: Share | None = None
    ad_variance: Positive | None = None
    user_variance: Positive | None = None
    noise_variance: Positive | None = None

    usual: ClassVar[Usual] = {
        "prior_mean": (0.5, 1),
        "ad_variance": (0.01, 2),
        "user_variance": (0.0048, 2),
        "noise_variance": (0.056, 1),
    }
    pair_bytes = 20
    pools_users = True

    def given(self) -> tuple[float | None, ...]:
        """What the user has set, in the order of `usual`."""
        return self.prior_mean, self.ad_variance, self.user_variance, self.noise_variance

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng = world, rng
        self.scale = RateScale(self.usual, *self.given())
        self.own = Means(world.users, world.ads)
        self.precision = np.full(world.ads, 1 / self.scale.ad_variance.now)
        self.weighted_total = self.precision * self.scale.prior_mean.now
        self.strangers = np.zeros((2, world.ads))
        self.draws, self.scores, self.rates, self.gains = np.zeros((4, world.ads))
        self.bids = Bids(world)

    def begin_epoch(self, epoch: int) -> None:
        if self.scale.update():
            self.pool()

    def pool(self) -> None:
        """Work out the shared means afresh."""
        mean, variance = self.scale.prior_mean.now, self.scale.ad_variance.now
        # Each impression of a stranger counts as another user's only one.
        weight = 1 / (self.scale.user_variance.now + self.scale.noise_variance.now)
        for ad in range(len(self.precision)):
            self.precision[ad] = 1 / variance + weight * self.strangers[0, ad]
            self.weighted_total[ad] = mean / variance + weight * self.strangers[1, ad]
        for user in range(self.world.users):
            for ad in range(len(self.precision)):
                self.contribute(user, ad, 1.0)

    def priority(self, user: int, epoch: int) -> float:
        ad = self.draw(user)
        self.bids.promise(user, epoch, ad)
        shared = self.weighted_total[ad] / self.precision[ad]
        return self.bids.worth(user, self.draws[ad], shared)

    def choose(self, user: int, epoch: int) -> int:
        return self.bids.ad[user] if self.bids.is_promised(user, epoch) else self.draw(user)

    def draw(self, user: int) -> int:
        for ad in range(len(self.draws)):
            mean, variance = self.belief(user, ad)
            draw = mean + math.sqrt(variance) * self.rng.standard_normal()
            self.draws[ad] = self.scores[ad] = draw
        self.weigh(user, self.scores)
        return best_ad(self.scores, self.rng)

    def rates_of(self, user: int) -> np.ndarray:
        for ad in range(len(self.rates)):
            self.rates[ad] = self.belief(user, ad)[0]
        return self.rates

    def belief(self, user: int, ad: int) -> tuple[float, float]:
        count, clicks = self.own.count(user, ad), self.own.total(user, ad)
        precision = self.precision[ad]
        return self.posterior(count, clicks, self.weighted_total[ad] / precision, precision)

    def posterior(self, count: Any, clicks: Any, shared: Any, precision: Any) -> tuple[Any, Any]:
        """The mean and variance of a user's rate, for one ad or for arrays of them.

        Drawing the shared mean and then the user's comes to one normal draw from this.
        """
        noise = self.scale.noise_variance.now
        trust = noise / self.scale.user_variance.now
        doubt = 1 / (trust + count)
        pull = trust * doubt
        return pull * shared + doubt * clicks, doubt * noise + pull * pull / precision

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        self.contribute(user, ad, -1.0)
        self.own.add(user, ad, int(clicked))
        self.contribute(user, ad, 1.0)
        self.bids.observe(user, clicked, how, reward)

    def contribute(self, user: int, ad: int, sign: float) -> None:
        count = self.own.count(user, ad)
        weight = sign / (count * self.scale.user_variance.now + self.scale.noise_variance.now)
        self.precision[ad] += weight * count
        self.weighted_total[ad] += weight * self.own.total(user, ad)

    def recall(self, history: History) -> None:
        self.scale.recall(history)
        self.own.add_counts(history.pairs)
        self.strangers += history.strangers
        run_method(self, "pool", is_compiled(type(self)))

    def estimates(self) -> np.ndarray:
        shared = self.weighted_total / self.precision
        return self.posterior(*self.own.by_ad(), shared, self.precision)[0]
