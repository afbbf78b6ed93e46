"""Tells when the rate behind a stream of clicks has changed."""

import math

import numpy as np

from ...environments import Counts
from ...environments.native import compiled
from .bernoulli import entropy

STRIDE = 8
LEVELS = 32


@compiled
class ChangeTest:
    """A generalised likelihood-ratio test for each row and ad, in constant memory.

    It is made at every `STRIDE` observations. The splits that it tries are the last two multiples
    of `STRIDE`, of twice that, of four times that, and so on, so one lies near any change.
    """

    def __init__(self, rows: int, ads: int, false_alarm: float) -> None:
        self.clicks_at = np.zeros((rows, ads, LEVELS, 2))
        self.surprise = -math.log(false_alarm)

    def assume_steady(self, counts: Counts) -> None:
        """Begin with these counts, as if their clicks had come evenly."""
        rows, ads, impressions, clicks = counts
        for level in range(LEVELS):
            span = STRIDE << level
            for multiple in (impressions // span - 1, impressions // span):
                early = multiple * span * (clicks / impressions)
                self.clicks_at[rows, ads, level, multiple % 2] = early

    def finds_change(self, row: int, ad: int, count: int, clicks: int) -> bool:
        """Call it after each observation, with the totals since the stream began."""
        if count % STRIDE:
            return False
        saved, as_one, ratio = self.clicks_at[row, ad], count * entropy(clicks / count), 0.0
        for level in range(LEVELS):
            span = STRIDE << level
            last = (count - 1) // span
            for multiple in range(max(1, last - 1), last + 1):
                before, early = multiple * span, saved[level, multiple % 2]
                after = count - before
                as_two = before * entropy(early / before) + after * entropy(
                    (clicks - early) / after
                )
                ratio = max(ratio, as_one - as_two)
            if count % span == 0:
                saved[level, count // span % 2] = clicks
        return ratio > 1.5 * math.log(count) + self.surprise
