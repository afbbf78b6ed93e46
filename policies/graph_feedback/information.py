"""The graph-feedback paper's statistics of a user's posteriors: alpha, Delta and h.

Integration by parts reduces every conditional mean to one symmetric table. With `C(i, j)` the
`overlap` of two ads and `n = a + b`, learning that `i` is best lowers the mean of `j` by
`C(i, j) / (n[j] * alpha[i])`, and raises its own by `sum(C(i, j) for j) / (n[i] * alpha[i])`.
"""

import math

import numpy as np

from ...environments.native import compiled, kernel, lanes
from .quadrature import ALPHA, COLUMNS, MOST_PANELS, SIZE, A, B, integrate, overlap

MEAN, LIFT, GAIN = range(3)


@compiled
class Information:
    """Computes three numbers for each ad. It remembers nothing, so all users share one.

    Attributes
    ----------
    alpha
        The chance that the ad is the best.
    delta
        The expected regret of showing it.
    h
        What an observation of it tells about which ad is best, in nats.
    """

    def __init__(self, ads: int) -> None:
        self.alpha, self.delta, self.h = np.zeros((3, ads))
        self.group_of = np.zeros(ads, np.int64)
        self.slots = np.zeros(2 << ads.bit_length(), np.int32)
        self.groups = np.zeros((ads, COLUMNS))
        self.sums = np.zeros((ads, 3))
        self.masses = np.zeros((MOST_PANELS, lanes.WIDTH))
        self.ratios = np.zeros((MOST_PANELS * ads, lanes.WIDTH))

    def update(self, posteriors: np.ndarray) -> None:
        """Compute them for a table with the `(a, b)` of each ad."""
        groups = self.groups[: _group_equals(posteriors, self.slots, self.group_of, self.groups)]
        panels = integrate(groups, len(posteriors), self.masses, self.ratios)
        greatest = _sum_pairs(groups, panels, self.masses, self.ratios, self.sums)
        _hand_out(groups, self.sums, greatest, self.group_of, self.alpha, self.delta, self.h)


@kernel(forceinline=False)
def _group_equals(
    posteriors: np.ndarray, slots: np.ndarray, group_of: np.ndarray, groups: np.ndarray
) -> int:
    """List the distinct posteriors through a hash table, and return how many they are.

    Among many ads they are few. Grouping also makes the ties between equal ads exact.
    """
    for slot in range(len(slots)):
        slots[slot] = -1
    count, mask = 0, len(slots) - 1
    for ad in range(len(posteriors)):
        a, b = posteriors[ad, 0], posteriors[ad, 1]
        slot = (int(a) * 40503 + int(b) * 97) & mask
        while slots[slot] >= 0 and (groups[slots[slot], A], groups[slots[slot], B]) != (a, b):
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = count
            groups[count, A], groups[count, B], groups[count, SIZE] = a, b, 0.0
            count += 1
        group_of[ad] = slots[slot]
        groups[slots[slot], SIZE] += 1.0
    return count


@kernel(forceinline=False)
def _sum_pairs(
    groups: np.ndarray, panels: int, masses: np.ndarray, ratios: np.ndarray, sums: np.ndarray
) -> float:
    """Set each group's `MEAN` and `GAIN`, which is h, and return the expected greatest rate."""
    total = greatest = 0.0
    for i in range(len(groups)):
        groups[i, ALPHA] = max(groups[i, ALPHA], 0.0)
        total += groups[i, SIZE] * groups[i, ALPHA]
        sums[i, MEAN] = groups[i, A] / (groups[i, A] + groups[i, B])
        sums[i, LIFT] = sums[i, GAIN] = 0.0
    for i in range(len(groups)):
        groups[i, ALPHA] /= total
    for i in range(len(groups)):
        if groups[i, ALPHA] == 0:
            continue
        for j in range(i, len(groups)):
            if groups[j, ALPHA] > 0 and (i != j or groups[i, SIZE] > 1):
                shared = overlap(groups, i, j, panels, masses, ratios)
                _lose_to(groups, sums, i, j, shared)
                if i != j:
                    _lose_to(groups, sums, j, i, shared)
        sums[i, GAIN] += _gain(groups[i, ALPHA], sums[i, MEAN], sums[i, LIFT])
        greatest += groups[i, SIZE] * (groups[i, ALPHA] * sums[i, MEAN] + sums[i, LIFT])
    return greatest


@kernel
def _lose_to(groups: np.ndarray, sums: np.ndarray, loser: int, winner: int, shared: float) -> None:
    """Account for an ad of one group finding that some other ad, of the other group, is best."""
    winners = groups[winner, SIZE] - (loser == winner)
    fall = shared / (groups[loser, A] + groups[loser, B])
    sums[loser, LIFT] += winners * fall
    sums[loser, GAIN] += winners * _gain(groups[winner, ALPHA], sums[loser, MEAN], -fall)


@kernel
def _gain(alpha: float, mean: float, shift: float) -> float:
    """`alpha * kl(mean + shift / alpha, mean)`."""
    clicks, misses = alpha * mean, alpha * (1 - mean)
    return clicks * _divergence(shift / clicks) + misses * _divergence(-shift / misses)


@kernel
def _divergence(x: float) -> float:
    """`(1 + x) * log(1 + x) - x`. Near 0 the series is both quicker and more precise."""
    if abs(x) < 0.05:
        return x * x * (1 / 2 - x * (1 / 6 - x * (1 / 12 - x * (1 / 20 - x * (1 / 30)))))
    return (1 + x) * math.log(1 + x) - x if x > -1 else 1.0


@kernel
def _hand_out(
    groups: np.ndarray,
    sums: np.ndarray,
    greatest: float,
    group_of: np.ndarray,
    alpha: np.ndarray,
    delta: np.ndarray,
    h: np.ndarray,
) -> None:
    for ad in range(len(group_of)):
        group = group_of[ad]
        alpha[ad] = groups[group, ALPHA]
        delta[ad] = max(greatest - sums[group, MEAN], 0.0)
        h[ad] = sums[group, GAIN]
