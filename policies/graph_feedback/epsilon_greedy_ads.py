"""Epsilon-greedy, with a linear program deciding which ads explore."""

import numpy as np
from scipy import sparse

from ...environments import History, World
from ..ads_paper.epsilon_greedy import Gap
from ..parameters import Positive, built_in
from ..policy import Policy
from ..toolkit.covering import Cover, solve_cover
from ..toolkit.estimates import Means, mean_of
from ..toolkit.lottery import draw_by_chance
from ..toolkit.selection import best_ad


@built_in
class EpsilonGreedyLPAds(Policy):
    """Epsilon-greedy that explores through the few ads that reveal all the others.

    With probability `min(1, c * sum(z) / (d**2 * epoch))` it draws an ad in proportion to `z`, the
    least total of impressions that observes every ad once. Otherwise it shows the best mean.
    """

    c: Positive = 1.0
    d: Gap = 0.5

    pair_bytes = 20

    def objection(self, world: World) -> str | None:
        if not world.feedback.is_fixed:
            return "it plans on a fixed feedback graph, and this one is drawn each epoch"
        return None

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.cover = Cover(np.ones(world.ads), 0.0)
        if world.feedback.is_known:
            # The optimum is seldom unique. Costs that differ at random settle it for no label.
            cost = 1 + 0.001 * rng.random(world.ads)
            self.cover = solve_cover(sparse.csr_array(world.feedback.links.T).astype(float), cost)
        self.total = float(self.cover.z.sum())
        self.shares = self.cover.z / self.total
        self.means = Means(world.users, world.ads)
        self.epsilon = 1.0

    def begin_epoch(self, epoch: int) -> None:
        self.epsilon = min(1.0, self.c * self.total / (self.d * self.d * epoch))

    def choose(self, user: int, epoch: int) -> int:
        if self.rng.random() < self.epsilon:
            return draw_by_chance(self.shares, self.rng.random())
        return best_ad(self.means.mean[user], self.rng)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.means.add(user, ad, int(clicked))

    def recall(self, history: History) -> None:
        self.means.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return mean_of(*self.means.by_ad())

    def measures(self) -> dict[str, float]:
        return {"lp_gap": self.cover.gap} if self.cover.gap else {}
