"""Running statistics by row and ad, where a row is a user or a pool of users."""

import math

import numpy as np

from ..environments.native import compiled, first_best


@compiled
class Means:
    """Counts, totals and empirical means. An ad never observed has a mean of 0.

    Counts and totals are exact up to 2**53. Means are rounded to single precision, which halves
    the time to compare them.
    """

    def __init__(self, rows: int, ads: int) -> None:
        self.sums = np.zeros((rows, ads, 2))
        self.mean = np.zeros((rows, ads), np.float32)

    def add(self, row: int, ad: int, reward: float) -> float:
        """Record an observation, and return how many there are."""
        sums = self.sums[row, ad]
        sums[0] = count = sums[0] + 1.0
        sums[1] = total = sums[1] + reward
        self.mean[row, ad] = total / count
        return count

    def count(self, row: int, ad: int) -> float:
        return self.sums[row, ad, 0]

    def total(self, row: int, ad: int) -> float:
        return self.sums[row, ad, 1]


@compiled
class UpperBounds:
    """Finds the greatest `mean + scale / sqrt(count)`. An ad never observed comes first.

    Ads are stored in a random order, so ties favour no label. None can last, since showing an ad
    changes its bound.
    """

    def __init__(self, rows: int, ads: int, rng: np.random.Generator) -> None:
        self.ad_in = rng.permutation(ads).astype(np.uint32)
        self.slot_of = np.argsort(self.ad_in).astype(np.uint32)
        self.means = Means(rows, ads)
        self.means.mean[:] = np.inf
        self.width = np.zeros((rows, ads), np.float32)

    def add(self, row: int, ad: int, reward: float) -> None:
        slot = self.slot_of[ad]
        count = self.means.add(row, slot, reward)
        self.width[row, slot] = 1.0 / math.sqrt(count)

    def best(self, row: int, scale: float) -> int:
        return self.ad_in[first_best(self.means.mean[row], self.width[row], scale)]
