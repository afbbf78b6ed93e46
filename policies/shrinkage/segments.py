"""What the users' own features say of their liking for each ad."""

import numpy as np

from ...environments.native import compiled
from .regression import TASTE, Regression, directions


@compiled
class Segments:
    """For each ad, a regression over users. It is empty where users have no features."""

    def __init__(self, features: np.ndarray, ads: int, shape: float) -> None:
        found = directions(features)
        self.regression = Regression(found if len(found) else np.zeros((0, 0)), shape)
        tables = np.zeros((4, ads if len(self.regression.z) > TASTE else 0, len(features)))
        self.weights, self.residuals, self.lean, self.doubt = tables

    def take_out(self, user: int, weights: np.ndarray, residuals: np.ndarray) -> None:
        """Note the user's residuals, and leave in them what the user's features do not explain."""
        for ad in range(len(self.lean)):
            self.weights[ad, user], self.residuals[ad, user] = weights[ad], residuals[ad]
            weights[ad] /= 1 + weights[ad] * self.doubt[ad, user]
            residuals[ad] -= self.lean[ad, user]

    def put_back(self, user: int, tastes: Regression) -> None:
        """Take the user's `tastes` out of those noted, and add to them what was taken out."""
        for ad in range(len(self.lean)):
            self.weights[ad, user] /= 1 + self.weights[ad, user] * tastes.doubt[ad]
            self.residuals[ad, user] -= tastes.lean[ad]
            tastes.lean[ad] += self.lean[ad, user]
            tastes.doubt[ad] += self.doubt[ad, user]

    def fit(self, level: float) -> None:
        regression = self.regression
        for ad in range(len(self.lean)):
            regression.fit(self.weights[ad], self.residuals[ad], level)
            for user in range(len(regression.lean)):
                self.lean[ad, user] = regression.lean[user]
                self.doubt[ad, user] = regression.doubt[user]
        regression.shapes.improve()
