"""Upper confidence bounds with feedback among ads (Caron et al. 2012)."""

import numpy as np

from ...environments import History, World
from ...environments.native import kernel
from ..ads_paper.credit import Reward
from ..ads_paper.ucb import UCBUserWise
from ..parameters import NonNegative, built_in
from ..policy import Policy
from ..toolkit.estimates import Means, mean_of
from ..toolkit.selection import best_ad


@built_in
class UCBN(UCBUserWise):
    """UCB1 for each user, counting revealed ads: `ucb-uw` with other defaults and no `priority`."""

    reward: Reward = "click"
    exploration: NonNegative = 2.0

    per_user = True
    priority = None  # type: ignore[assignment]  # UCB-N has no say in its audience.


@built_in
class UCBMaxN(Policy):
    """Finds the ad that `ucb-n` would show, then shows the best mean among those that reveal it."""

    exploration: NonNegative = 2.0

    pair_bytes = UCBN.pair_bytes + 20

    def objection(self, world: World) -> str | None:
        if world.feedback.exists and not world.feedback.is_known:
            return "it needs to see which ads reveal which, and this feedback graph is hidden"
        return None

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.feedback = world.feedback
        self.ucb = UCBN(exploration=self.exploration)
        self.ucb.start(world, rng)
        self.means = Means(world.users, world.ads)
        self.scores = np.zeros(world.ads, np.float32)

    def begin_epoch(self, epoch: int) -> None:
        self.ucb.begin_epoch(epoch)

    def choose(self, user: int, epoch: int) -> int:
        wanted = int(self.ucb.choose(user, epoch))
        if not self.feedback.is_known:
            return wanted
        _means_of_revealers(self.feedback.links, wanted, self.means.mean[user], self.scores)
        return best_ad(self.scores, self.rng)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.ucb.observe(user, ad, clicked, how, reward)
        self.means.add(user, ad, int(clicked))

    def recall(self, history: History) -> None:
        self.ucb.recall(history)
        self.means.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return mean_of(*self.means.by_ad())


@kernel
def _means_of_revealers(
    links: np.ndarray, wanted: int, means: np.ndarray, scores: np.ndarray
) -> None:
    for ad in range(len(scores)):
        scores[ad] = means[ad] if links[ad, wanted] else -np.inf
