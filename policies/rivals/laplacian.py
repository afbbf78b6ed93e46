"""The ads paper's suggestion to penalise differences between neighbours."""

import math
from typing import ClassVar

import numpy as np

from ...environments import History, Network, World
from ...environments.native import is_compiled, kernel
from ...environments.support.spec import Share
from ..parameters import NonNegative, Positive, built_in
from ..toolkit.followers import WeighsFollowers
from ..toolkit.rate_scale import RateScale, Usual
from ..toolkit.replay import run_method
from ..toolkit.selection import best_ad


@built_in
class Laplacian(WeighsFollowers):
    """Optimism under a prior in which neighbours in the graph have similar rates.

    For each ad, the users' rates have a Gaussian prior around `prior_mean` with precision
    `smoothing * (I + L)`, `L` being the graph's Laplacian. The posterior is approximate: a
    user's mean takes one Gauss-Seidel step at each of their turns, and their variance is the
    inverse of the precision's diagonal. The bonus is `sqrt(exploration * ln(epoch) * variance)`.
    """

    smoothing: Positive | None = None
    exploration: NonNegative = 0.3
    prior_mean: Share | None = None
    noise_variance: Positive | None = None

    usual: ClassVar[Usual] = {
        "smoothing": (0.62, -2),
        "prior_mean": (0.5, 1),
        "noise_variance": (0.25, 1),
    }
    pair_bytes = 24

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng = world, rng
        self.scale = RateScale(self.usual, self.smoothing, self.prior_mean, self.noise_variance)
        self.offsets, self.neighbours = world.network.once(_neighbour_lists)
        self.counts, self.clicks = np.zeros((2, world.users, world.ads))
        self.centre = self.scale.prior_mean.now
        self.mean = np.full((world.users, world.ads), self.centre)
        self.scores, self.gains = np.zeros((2, world.ads))
        self.width = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.width = math.sqrt(self.exploration * math.log(epoch))
        self.scale.update()
        if self.scale.prior_mean.now != self.centre:
            self.restart_means()

    def restart_means(self) -> None:
        """Take the first step, with every neighbour still at the prior."""
        smoothing, noise = self.scale.smoothing.now, self.scale.noise_variance.now
        self.centre = self.scale.prior_mean.now
        for user in range(len(self.mean)):
            prior = noise * smoothing * (1 + self.offsets[user + 1] - self.offsets[user])
            for ad in range(len(self.scores)):
                clicks = prior * self.centre + self.clicks[user, ad]
                self.mean[user, ad] = clicks / (prior + self.counts[user, ad])

    def choose(self, user: int, epoch: int) -> int:
        smoothing, noise = self.scale.smoothing.now, self.scale.noise_variance.now
        neighbours = self.neighbours[self.offsets[user] : self.offsets[user + 1]]
        _add_rows(self.mean, neighbours, self.scale.prior_mean.now, self.scores)
        counts, clicks, mean = self.counts[user], self.clicks[user], self.mean[user]
        prior_precision, click_precision = smoothing * (1 + len(neighbours)), 1 / noise
        for ad in range(len(self.scores)):
            variance = 1 / (prior_precision + counts[ad] * click_precision)
            mean[ad] = (smoothing * self.scores[ad] + clicks[ad] * click_precision) * variance
            self.scores[ad] = mean[ad] + self.width * math.sqrt(variance)
        self.weigh(user, self.scores)
        return best_ad(self.scores, self.rng)

    def rates_of(self, user: int) -> np.ndarray:
        return self.mean[user]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        self.counts[user, ad] += 1.0
        self.clicks[user, ad] += int(clicked)

    def recall(self, history: History) -> None:
        users, ads, impressions, clicks = history.pairs
        self.counts[users, ads], self.clicks[users, ads] = impressions, clicks
        self.scale.recall(history)
        run_method(self, "restart_means", is_compiled(type(self)))

    def estimates(self) -> np.ndarray:
        """After a step for every user, as `mean` knows nothing since their last turn."""
        weight = self.scale.smoothing.now * self.scale.noise_variance.now
        links = self.world.network.neighbours
        around = self.scale.prior_mean.now + links @ self.mean
        prior = weight * (1 + np.diff(links.indptr)[:, None])
        return (weight * around + self.clicks) / (prior + self.counts)


def _neighbour_lists(network: Network) -> tuple[np.ndarray, np.ndarray]:
    return network.neighbours.indptr.astype(np.int64), network.neighbours.indices.astype(np.uint32)


@kernel
def _add_rows(table: np.ndarray, rows: np.ndarray, start: float, total: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] = start
    for row in rows:
        for column in range(len(total)):
            total[column] += table[row, column]
