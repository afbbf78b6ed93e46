"""Thompson sampling, with a Beta posterior for each user and ad."""

import math
from typing import ClassVar

import numpy as np

from ...environments import History, World
from ..parameters import built_in
from ..policy import Policy
from ..toolkit.best_draw import BetaSampler
from ..toolkit.beta import UNIFORM_PRIOR, Prior, posterior_means
from ..toolkit.bids import Bids
from ..toolkit.rate_scale import RateScale, Usual


@built_in
class Thompson(Policy):
    """Shows each user an ad with the chance that it is their best, by Beta posteriors.

    Every observation counts, whether direct, cascaded or revealed by another ad. `prior` is the
    `(a, b)` of the Beta prior.
    """

    prior: Prior | None = None

    usual: ClassVar[Usual] = {"a": (8.0, 0.5), "b": (8.0, -0.75)}
    pair_bytes = 24
    per_user = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.scale = RateScale(self.usual, *self.prior or (None, None))
        self.a, self.b = self.scale.a.now, self.scale.b.now
        self.sampler = BetaSampler(world.users, world.ads, (self.a, self.b), rng)
        self.bids = Bids(world)

    def begin_epoch(self, epoch: int) -> None:
        self.scale.update()
        a, b = self.scale.a.now, self.scale.b.now
        if a != self.a or b != self.b:
            self.sampler.move_prior(a - self.a, b - self.b)
            self.a, self.b = a, b

    def priority(self, user: int, epoch: int) -> float:
        ad, log_odds = self.sampler.draw(user)
        self.bids.promise(user, epoch, ad)
        rate = 1 / (1 + math.exp(min(-log_odds, 700.0)))
        return self.bids.worth(user, rate, rate)

    def choose(self, user: int, epoch: int) -> int:
        if self.bids.is_promised(user, epoch):
            return self.bids.ad[user]
        return self.sampler.draw(user)[0]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        self.sampler.add(user, ad, clicked)
        self.bids.observe(user, clicked, how, reward)

    def prefetch(self, user: int, ad: int, how: int) -> None:
        self.sampler.prefetch(user, ad)

    def recall(self, history: History) -> None:
        self.scale.recall(history)
        self.sampler.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return posterior_means(self.sampler.posteriors)


@built_in
class ThompsonN(Thompson):
    """The graph-feedback paper's TS-N: `thompson` with the uniform prior, and no `priority`."""

    prior: Prior = UNIFORM_PRIOR

    per_user = True
    priority = None  # type: ignore[assignment]  # The paper's has no say in its audience.
