"""Optimism and Thompson sampling on one ridge regression for each user, or one for all."""

from typing import ClassVar

import numpy as np

from ...environments import History, World
from ...environments.native import is_compiled, kernel
from ..parameters import NonNegative, Positive, built_in
from ..toolkit.rate_scale import Usual
from ..toolkit.replay import run_method
from .base import LinearPolicy, upper_bounds
from .ridge import Ridge, project

# A variance that one view shrinks by more than this is worked out anew, not by a subtraction.
LEAST_SHARE_LEFT = 1e-3


@built_in
class LinUCB(LinearPolicy):
    """Optimism in a ridge regression of clicks on the ads' features.

    After Li et al. (2010). The score is `z·A⁻¹b + exploration * sqrt(z·A⁻¹z)`. A user's own
    regression keeps both terms for each ad, and corrects them at each view.
    """

    exploration: NonNegative | None = None
    ridge: Positive = 1.0
    shared: bool = False

    def extra_bytes(self, world: World) -> int:
        return Ridge.bytes_for(world, self.shared) + 16 * world.users * world.ads * (
            not self.shared
        )

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.prepare(world, rng, Ridge(world, self.ridge, self.shared))
        self.kept = np.zeros((0 if self.shared else world.users, 2, world.ads))
        self.kept[:, 1] = (self.model.z**2).sum(axis=0) / self.ridge

    def score(self, user: int) -> None:
        means, variances = self.rates, self.variances
        if self.shared:
            self.model.forecast(user, means, variances)
        else:
            means, variances = self.kept[user, 0], self.kept[user, 1]
        upper_bounds(means, variances, self.width, self.scores)

    def rates_of(self, user: int) -> np.ndarray:
        if not self.shared:
            return self.kept[user, 0]
        project(self.model.z, self.model.fitted(user), self.rates)
        return self.rates

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        error, left = self.model.add(user, ad, 1.0, float(int(clicked)))
        if self.shared:
            return
        means, variances = self.kept[user, 0], self.kept[user, 1]
        if left < LEAST_SHARE_LEFT:
            self.model.forecast(user, means, variances)
        else:
            project(self.model.z, self.model.last_change(user), self.rates)
            _correct(means, variances, self.rates, error, 1 / left)

    def recall(self, history: History) -> None:
        super().recall(history)
        run_method(self, "forecast_all", is_compiled(type(self)))

    def forecast_all(self) -> None:
        for user in range(len(self.kept)):
            self.model.forecast(user, self.kept[user, 0], self.kept[user, 1])


@built_in
class LinTS(LinearPolicy):
    """Thompson sampling in a ridge regression of clicks on the ads' features.

    The score is `z·θ`, for one draw `θ` from `N(A⁻¹b, exploration² A⁻¹)`.
    """

    exploration: NonNegative | None = None
    ridge: Positive = 0.3
    shared: bool = False

    usual: ClassVar[Usual] = {"exploration": (0.3, 0.5)}

    def extra_bytes(self, world: World) -> int:
        return Ridge.bytes_for(world, self.shared)

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.prepare(world, rng, Ridge(world, self.ridge, self.shared))

    def score(self, user: int) -> None:
        project(self.model.z, self.model.drawn(user, self.width, self.rng), self.rates)
        for ad in range(len(self.scores)):
            self.scores[ad] = self.rates[ad]


@kernel
def _correct(
    means: np.ndarray, variances: np.ndarray, changes: np.ndarray, error: float, shrinking: float
) -> None:
    for ad in range(len(changes)):
        means[ad] += error * changes[ad]
        variances[ad] -= shrinking * changes[ad] * changes[ad]
