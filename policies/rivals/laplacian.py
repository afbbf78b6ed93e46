"""The ads paper's suggestion to penalise differences between neighbours."""

import math

import numpy as np

from ...environments import History, Network, World
from ...environments.native import kernel
from ...environments.support.spec import Share
from ..policy import NonNegative, Policy, Positive, built_in
from ..toolkit.selection import best_ad

CLICK_VARIANCE = 0.25


@built_in
class Laplacian(Policy):
    """Optimism under a prior in which neighbours in the graph have similar rates.

    For each ad, the users' rates have a Gaussian prior around `prior_mean` with precision
    `smoothing * (I + L)`, `L` being the graph's Laplacian. The posterior is approximate: a
    user's mean takes one Gauss-Seidel step at each of their turns, and their variance is the
    inverse of the precision's diagonal. The bonus is `sqrt(exploration * ln(epoch) * variance)`.
    """

    smoothing: Positive = 3.0
    exploration: NonNegative = 0.3
    prior_mean: Share = 0.5

    pair_bytes = 24

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.offsets, self.neighbours = world.network.once(_neighbour_lists)
        self.counts, self.clicks = np.zeros((2, world.users, world.ads))
        self.mean = np.full((world.users, world.ads), self.prior_mean)
        self.scores = np.zeros(world.ads)
        self.scale = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.scale = math.sqrt(self.exploration * math.log(epoch))

    def choose(self, user: int, epoch: int) -> int:
        neighbours = self.neighbours[self.offsets[user] : self.offsets[user + 1]]
        _add_rows(self.mean, neighbours, self.prior_mean, self.scores)
        counts, clicks, mean = self.counts[user], self.clicks[user], self.mean[user]
        prior_precision = self.smoothing * (1 + len(neighbours))
        for ad in range(len(self.scores)):
            variance = 1 / (prior_precision + counts[ad] / CLICK_VARIANCE)
            mean[ad] = (self.smoothing * self.scores[ad] + clicks[ad] / CLICK_VARIANCE) * variance
            self.scores[ad] = mean[ad] + self.scale * math.sqrt(variance)
        return best_ad(self.scores, self.rng)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.counts[user, ad] += 1.0
        self.clicks[user, ad] += int(clicked)

    def recall(self, history: History) -> None:
        users, ads, impressions, clicks = history.pairs
        self.counts[users, ads], self.clicks[users, ads] = impressions, clicks
        # The first step, with every neighbour still at the prior.
        prior = CLICK_VARIANCE * self.smoothing * (1 + np.diff(self.offsets)[users])
        self.mean[users, ads] = (prior * self.prior_mean + clicks) / (prior + impressions)

    def estimates(self) -> np.ndarray:
        return self.mean.copy()


def _neighbour_lists(network: Network) -> tuple[np.ndarray, np.ndarray]:
    return network.neighbours.indptr.astype(np.int64), network.neighbours.indices.astype(np.uint32)


@kernel
def _add_rows(table: np.ndarray, rows: np.ndarray, start: float, total: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] = start
    for row in rows:
        for column in range(len(total)):
            total[column] += table[row, column]
