"""What a follower's outcome would teach an influencer who weighs more than they do."""

import math

import numpy as np

from ...environments.native import apart, compiled, top_two
from .level import D, F, Level


@compiled
class Lessons:
    """A knowledge gradient: the variance that a view removes from a pool's rate, times the density
    of that rate at the point where the influencer's best ad would change.

    At a `worth` of 0, nothing is kept.
    """

    def __init__(self, users: Level, home: np.ndarray, pools: int, worth: float) -> None:
        self.users, self.home, self.worth = users, home, worth
        self.lesson = np.zeros((pools * (worth > 0), users.ads))

    @apart
    def ask(self, influencer: int, gain: np.ndarray, turns: float) -> None:
        """Right after the influencer's plan, whose next `turns` a lesson would improve."""
        means, lesson = self.users.mean[influencer], self.lesson[self.home[influencer]]
        best, second = top_two(means, None, 0.0)
        for ad in range(len(lesson)):
            mean, doubt = D(means[ad]), D(self.users.rate_doubt[ad])
            variance = abs(mean * (1 - mean)) * doubt + 1e-20
            gap = D(means[best]) - min(max(D(second), 0.0), mean)
            # A tail heavier than the normal's keeps an ad with an unlucky start in the running.
            density = (1 + gap * gap / (2 * variance)) ** -4.0 / math.sqrt(variance)
            lesson[ad] = self.worth * turns * D(gain[ad]) * density * variance * doubt

    @apart
    def add_to(self, user: int, scores: np.ndarray) -> None:
        counts, _, _, trust = self.users.record(user)
        lesson = self.lesson[self.home[user]]
        for ad in range(len(lesson)):
            weight = D(trust[ad]) / (D(trust[ad]) + counts[ad])
            scores[ad] += F(lesson[ad] * weight * weight)
