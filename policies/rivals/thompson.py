"""Thompson sampling, with a Beta posterior for each user and ad."""

import numpy as np

from ...environments import World
from ...environments.randomness import subkey
from ..policy import Policy, built_in
from ..toolkit.best_draw import STALE, START, best_draw, fit_envelope
from ..toolkit.beta import UNIFORM_PRIOR, Prior, prior_table


@built_in
class Thompson(Policy):
    """Shows each user an ad with the chance that it is their best, by Beta posteriors.

    Every observation counts, whether direct, cascaded or revealed by another ad. `prior` is the
    `(a, b)` of the Beta prior.
    """

    prior: Prior = (8.0, 8.0)

    pair_bytes = 24
    per_user = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        # Each user has a random stream of their own, so their order cannot matter.
        self.keys = rng.integers(2**63, size=world.users)
        self.turns = np.zeros(world.users, np.int64)
        self.posteriors = prior_table(world.users, world.ads, self.prior)
        envelope = np.array(fit_envelope(*self.prior), np.float32)
        self.envelopes = np.tile(envelope, (world.users, world.ads, 1))
        self.most_clicked = np.zeros(world.users, np.int64)

    def choose(self, user: int, epoch: int) -> int:
        self.turns[user] += 1
        key = subkey(self.keys[user], self.turns[user])
        return best_draw(self.posteriors[user], self.envelopes[user], self.most_clicked[user], key)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.posteriors[user, ad, 1 - int(clicked)] += 1.0
        self.envelopes[user, ad, START] = STALE
        if self.posteriors[user, ad, 0] > self.posteriors[user, self.most_clicked[user], 0]:
            self.most_clicked[user] = ad


@built_in
class ThompsonN(Thompson):
    """The graph-feedback paper's TS-N, which is `thompson` with the uniform prior."""

    prior: Prior = UNIFORM_PRIOR

    per_user = True
