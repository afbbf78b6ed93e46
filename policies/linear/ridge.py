"""The ridge regression of clicks on features, which all the linear policies share."""

import math

import numpy as np

from ...environments import Counts, World
from ...environments.native import compiled, kernel
from ..toolkit.replay import run_method
from .factor import include, moments, reset, substitute


@compiled
class Ridge:
    """Regresses clicks on `z`, a 1 followed by the ad's features, starting from `ridge * I`.

    Parameters
    ----------
    shared
        One regression for all, on the outer product of `z` with 1 and the user's features.
        Otherwise each user has unknowns of their own.
    lines
        For each user, those whose unknowns may come to depend on theirs, from a root down to the
        user. Without it, users are independent.
    """

    def __init__(
        self, world: World, ridge: float, shared: bool = False, lines: list[list[int]] | None = None
    ) -> None:
        self.ridge, self.shared = ridge, shared
        self.z = np.vstack([np.ones(world.ads), world.ad_features.T]).copy(order="C")
        self.contexts = np.ones((world.users, 1 + shared * world.user_features.shape[1]))
        self.contexts[:, 1:] = world.user_features[:, : self.contexts.shape[1] - 1]
        self.size = size = len(self.z) * self.contexts.shape[1]

        models = 1 if shared else world.users
        lengths = np.array([len(line) for line in lines]) if lines else np.ones(models, int)
        depths = size * (lengths[:, None] - 1) + np.arange(1, size + 1)
        ends = np.cumsum(depths + 1).reshape(depths.shape)
        self.factor = np.zeros(ends[-1, -1])
        self.factor[ends - 1] = ridge
        self.paths = (ends - depths - 1)[np.concatenate(lines) if lines else slice(None)].ravel()
        self.offsets = size * np.append(0, np.cumsum(lengths))

        self.xs = np.zeros((len(self.z), depths.max() + 1))
        self.taste, self.covariance = np.zeros(len(self.z)), np.zeros((len(self.z),) * 2)

    @staticmethod
    def bytes_for(world: World, shared: bool = False) -> int:
        """What independent or shared regressions take, with the arrays that lay them out."""
        width = 1 + world.ad_features.shape[1]
        context = 1 + shared * world.user_features.shape[1]
        size, models = width * context, 1 if shared else world.users
        scratch = width * (2 * world.ads + size + width)
        return 8 * (models * (size * (size + 11) // 2 + 3) + world.users * context + scratch)

    def path(self, user: int) -> np.ndarray:
        model = 0 if self.shared else user
        return self.paths[self.offsets[model] : self.offsets[model + 1]]

    def add(self, user: int, ad: int, count: float, rate: float) -> tuple[float, float]:
        """Learn of `count` views that were clicked at `rate`.

        Returns the error of the rate expected before, and the share of its variance that is left.
        """
        path, x = self.path(user), self.xs[0]
        x.fill(0.0)
        x[0], first = rate, len(path) + 1 - self.size
        for part in range(self.contexts.shape[1]):
            for axis in range(len(self.z)):
                x[first + part * len(self.z) + axis] = self.contexts[user, part] * self.z[axis, ad]
        left = include(self.factor, path, x, count)
        return x[0], left / count

    def add_counts(self, counts: Counts) -> None:
        run_method(_Batch(self, counts), "add", natively=True)

    def last_change(self, user: int) -> np.ndarray:
        """Right after `add`: how the user's taste moved, for each unit of the error."""
        self.xs[0, 0] = 0.0
        return self.solve(user)

    def fitted(self, user: int) -> np.ndarray:
        """The user's estimated taste: what multiplies `z`. The next call overwrites it."""
        self.xs[0].fill(0.0)
        self.xs[0, 0] = -1.0
        return self.solve(user)

    def drawn(self, user: int, spread: float, rng: np.random.Generator) -> np.ndarray:
        """A taste from the posterior `N(A⁻¹b, spread² A⁻¹)`."""
        path = self.path(user)
        self.xs[0, 0] = -1.0
        for depth in range(1, len(path) + 1):
            deviation = spread / math.sqrt(self.factor[path[depth - 1] + depth])
            self.xs[0, depth] = deviation * rng.standard_normal()
        return self.solve(user)

    def solve(self, user: int) -> np.ndarray:
        path, x = self.path(user), self.xs[0]
        substitute(self.factor, path, x)
        self.taste.fill(0.0)
        first = len(path) + 1 - self.size
        for part in range(self.contexts.shape[1]):
            for axis in range(len(self.z)):
                self.taste[axis] += self.contexts[user, part] * x[first + part * len(self.z) + axis]
        return self.taste

    def forecast(self, user: int, means: np.ndarray, variances: np.ndarray) -> None:
        """Fill in `z·A⁻¹b` and `z·A⁻¹z` for each ad."""
        path = self.path(user)
        self.xs.fill(0.0)
        first = len(path) + 1 - self.size
        for part in range(self.contexts.shape[1]):
            for axis in range(len(self.z)):
                self.xs[axis, first + part * len(self.z) + axis] = self.contexts[user, part]
        moments(self.factor, path, self.xs, self.taste, self.covariance)
        project(self.z, self.taste, means)
        _quadratic_forms(self.z, self.covariance, variances)

    def forget(self, user: int) -> None:
        reset(self.factor, self.path(user), self.ridge)

    def tie(self, user: int, other: int) -> None:
        """Penalise the difference from `other`, who is on the user's line, with weight `ridge`."""
        path, x = self.path(user), self.xs[0]
        for axis in range(self.size):
            x.fill(0.0)
            x[len(path) - axis], x[len(self.path(other)) - axis] = 1.0, -1.0
            include(self.factor, path, x, self.ridge)


@compiled
class _Batch:
    def __init__(self, model: Ridge, counts: Counts) -> None:
        self.model, self.rates = model, counts.clicks / counts.impressions
        self.users, self.ads = counts.users.copy(), counts.ads.copy()
        self.views = counts.impressions.astype(float)

    def add(self) -> None:
        for row in range(len(self.users)):
            self.model.add(self.users[row], self.ads[row], self.views[row], self.rates[row])


@kernel(forceinline=False)
def project(z: np.ndarray, taste: np.ndarray, rates: np.ndarray) -> None:
    """Fill in `z·taste` for each ad. Ads lie along the rows of `z`, so the loops vectorise."""
    rates.fill(taste[0])
    for axis in range(1, len(z) - 1, 2):  # Two at a time halves the passes over `rates`.
        one, other, ones, others = taste[axis], taste[axis + 1], z[axis], z[axis + 1]
        for ad in range(len(rates)):
            rates[ad] += one * ones[ad] + other * others[ad]
    if len(z) % 2 == 0:
        last, lasts = taste[-1], z[-1]
        for ad in range(len(rates)):
            rates[ad] += last * lasts[ad]


@kernel(forceinline=False)
def _quadratic_forms(z: np.ndarray, lower: np.ndarray, forms: np.ndarray) -> None:
    forms.fill(0.0)
    for one in range(len(z)):
        for other in range(one + 1):
            entry, ones, others = lower[one, other] * (1 + (one != other)), z[one], z[other]
            for ad in range(len(forms)):
                forms[ad] += entry * ones[ad] * others[ad]
