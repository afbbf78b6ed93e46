"""What a business runs today: one learner for everyone, blind to users and to the graph."""

import numpy as np

from ...environments import History, World
from ...environments.support.spec import Share
from ..parameters import built_in
from ..policy import Policy, needs_horizon
from ..toolkit.best_draw import BetaSampler
from ..toolkit.beta import UNIFORM_PRIOR, Prior, posterior_means
from ..toolkit.bids import Bids
from ..toolkit.estimates import Means, mean_of
from ..toolkit.selection import best_ad, random_below

EVERYONE = 0


@built_in
class ABTest(Policy):
    """Shows ads at random for a share of the epochs, then the best pooled mean to everyone.

    The test takes `test_share` of the epochs, and at least one. It goes on until the outcomes of
    those are in, and its winner stays for good.
    """

    test_share: Share = 0.03

    pair_bytes = 0
    pools_users = True

    def objection(self, world: World) -> str | None:
        return needs_horizon(world)

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.users, self.ads = world.users, world.ads
        self.pooled = Means(1, world.ads)
        self.verdict = world.known_by(max(1, round(self.test_share * world.epochs)))
        self.winner = -1

    def begin_epoch(self, epoch: int) -> None:
        if epoch >= self.verdict and self.winner < 0:
            self.winner = best_ad(self.pooled.mean[EVERYONE], self.rng)

    def choose(self, user: int, epoch: int) -> int:
        return random_below(self.ads, self.rng) if self.winner < 0 else self.winner

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        if self.winner < 0:
            self.pooled.add(EVERYONE, ad, int(clicked))

    def recall(self, history: History) -> None:
        self.pooled.add_counts(history.as_one_user())

    def estimates(self) -> np.ndarray:
        return mean_of(*self.pooled.by_ad()).repeat(self.users, axis=0)


@built_in
class PooledTS(Policy):
    """One Beta Thompson sampler for all users.

    `prior` is the `(a, b)` of the Beta prior.
    """

    prior: Prior = UNIFORM_PRIOR

    pair_bytes = 0
    pools_users = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.users = world.users
        self.sampler = BetaSampler(1, world.ads, self.prior, rng)
        self.bids = Bids(world)

    def priority(self, user: int, epoch: int) -> float:
        # To this policy, users differ only in their cascades.
        rate = self.sampler.likely_rate(EVERYONE)
        return self.bids.worth(user, rate, rate)

    def choose(self, user: int, epoch: int) -> int:
        return self.sampler.draw(EVERYONE)[0]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.sampler.add(EVERYONE, ad, clicked)
        self.bids.observe(user, clicked, how, reward)

    def recall(self, history: History) -> None:
        self.sampler.add_counts(history.as_one_user())

    def estimates(self) -> np.ndarray:
        return posterior_means(self.sampler.posteriors).repeat(self.users, axis=0)
