"""What the linear policies have in common: how scores become a choice."""

from typing import ClassVar

import numpy as np

from ...environments import History, World
from ...environments.native import kernel
from ..toolkit.followers import WeighsFollowers
from ..toolkit.rate_scale import RateScale, Usual
from ..toolkit.selection import best_ad
from .ridge import Ridge, project


class LinearPolicy(WeighsFollowers):
    """Shows the ad of the greatest score, weighed by the clicks expected of the user's followers.

    Scores are in single precision, so that ads which differ only by rounding are tied.
    """

    exploration: float | None
    usual: ClassVar[Usual] = {"exploration": (1.0, 0.5)}
    pair_bytes = 0

    def objection(self, world: World) -> str | None:
        if not world.ad_features.shape[1]:
            return 'it needs features of the ads, from features.ads or clicks.kind = "linear"'
        return None

    def prepare(self, world: World, rng: np.random.Generator, model: Ridge) -> None:
        self.world, self.rng, self.model = world, rng, model
        self.rates, self.variances, self.gains = np.zeros((3, world.ads))
        self.scores = np.zeros(world.ads, np.float32)
        self.scale = RateScale(self.usual, self.exploration)

    def begin_epoch(self, epoch: int) -> None:
        self.scale.update()

    @property
    def width(self) -> float:
        """The `exploration` in force."""
        return self.scale.exploration.now

    def choose(self, user: int, epoch: int) -> int:
        self.score(user)
        self.weigh(user, self.scores)
        return best_ad(self.scores, self.rng)

    def row_of(self, user: int) -> int:
        """Whose regression speaks for the user."""
        return user

    def score(self, user: int) -> None:
        self.model.forecast(self.row_of(user), self.rates, self.variances)
        upper_bounds(self.rates, self.variances, self.width, self.scores)

    def rates_of(self, user: int) -> np.ndarray:
        project(self.model.z, self.model.fitted(self.row_of(user)), self.rates)
        return self.rates

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        self.model.add(user, ad, 1.0, float(int(clicked)))

    def recall(self, history: History) -> None:
        self.scale.recall(history)
        self.model.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return np.array([self.rates_of(user).clip(0, 1) for user in range(self.world.users)])


@kernel
def upper_bounds(
    means: np.ndarray, variances: np.ndarray, exploration: float, scores: np.ndarray
) -> None:
    for ad in range(len(scores)):
        width = np.sqrt(np.float32(abs(variances[ad])))  # Rounding may leave one just below 0.
        scores[ad] = means[ad] + exploration * width
