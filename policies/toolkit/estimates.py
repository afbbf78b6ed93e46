"""Running statistics by row and ad, where a row is a user or a pool of users."""

from typing import Any

import numpy as np

from ...environments import Counts
from ...environments.native import LANES, aligned_zeros, compiled, prefetch, top_two
from ...environments.support.readonly import read_only
from ...environments.world import ANY_AD
from .selection import best_and_rival

# By count. A root and a division would be the longest wait of an observation.
_TABLED = 2**16
_WIDTHS = read_only(1 / np.sqrt(np.arange(_TABLED, dtype=np.float32).clip(1)))


def mean_of(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """An ad never observed has a mean of 0."""
    return np.divide(totals, counts, out=np.zeros(counts.shape), where=counts > 0)


@compiled
class Means:
    """Counts, totals and empirical means. An ad never observed has a mean of 0.

    Counts and totals are exact. Means are rounded to single precision, which halves
    the time to compare them.
    """

    def __init__(self, rows: int, ads: int, kind: type = np.int64) -> None:
        self.sums: np.ndarray = np.zeros((rows, 2 * ads), kind)  # Count, total, count, ...
        self.mean = np.zeros((rows, ads), np.float32)

    def add(self, row: int, ad: int, reward: int) -> np.float32:
        """Record an observation, and return how many there are."""
        self.sums[row, 2 * ad] = count = self.sums[row, 2 * ad] + 1
        self.sums[row, 2 * ad + 1] = total = self.sums[row, 2 * ad + 1] + reward
        self.mean[row, ad] = np.float32(total) / np.float32(count)
        return np.float32(count)

    def add_counts(self, counts: Counts) -> None:
        """Record many observations. The users of `counts` are rows, and no pair may come twice."""
        rows, ads, impressions, totals = counts
        self.sums[rows, 2 * ads] += impressions
        self.sums[rows, 2 * ads + 1] += totals
        self.mean[rows, ads] = self.sums[rows, 2 * ads + 1] / self.sums[rows, 2 * ads]

    def prefetch(self, row: int, ad: int) -> None:
        prefetch(self.mean, row, ad)
        if ad != ANY_AD:
            prefetch(self.sums, row, 2 * ad)

    def count(self, row: int, ad: int) -> int:
        return self.sums[row, 2 * ad]

    def total(self, row: int, ad: int) -> int:
        return self.sums[row, 2 * ad + 1]

    def by_ad(self) -> tuple[np.ndarray, np.ndarray]:
        """All counts and totals, rows by ads."""
        return self.sums[:, 0::2], self.sums[:, 1::2]


@compiled
class RankedMeans(Means):
    """Each row remembers its winner and a ceiling over the others, which spares most searches."""

    def __init__(self, rows: int, ads: int) -> None:
        super().__init__(rows, ads)
        self.leader = np.zeros(rows, np.uint32)
        self.ceiling = np.full(rows, np.inf, np.float32)

    def add(self, row: int, ad: int, reward: int) -> np.float32:
        count = Means.add(self, row, ad, reward)
        rival = np.float32(0) if ad == self.leader[row] else self.mean[row, ad]
        self.ceiling[row] = max(self.ceiling[row], rival)
        return count

    def best(self, row: int, rng: np.random.Generator) -> int:
        """As `best_ad` of the row's means."""
        if not self.mean[row, self.leader[row]] > self.ceiling[row]:
            self.leader[row], self.ceiling[row] = best_and_rival(self.mean[row], rng)
        return self.leader[row]

    def prefetch(self, row: int, ad: int) -> None:
        Means.prefetch(self, row, ad)
        prefetch(self.leader, row, 0)
        prefetch(self.ceiling, row, 0)


@compiled
class UpperBounds:
    """Finds the greatest `mean + scale / sqrt(count)`. An ad never observed comes first.

    Ads are stored in slots, in the random `order`, so ties favour no label. None can last, since
    showing an ad changes its bound. Counts are exact, and bounds are in single precision.
    With `float` as the `kind` of sums, an observation can have any weight.
    """

    mean = property(lambda self: self.terms[0::2])
    width = property(lambda self: self.terms[1::2])

    def __init__(self, rows: int, order: np.ndarray, kind: type = np.int64) -> None:
        ads = len(order)
        self.ad_in = order.astype(np.uint32)
        self.slot_of = order.argsort().astype(np.uint32)
        # Rows are whole vectors or, where that wastes little, whole lines of memory.
        unit = 1 if ads < LANES else LANES if ads < 8 * LANES else 2 * LANES
        self.slots = ads + -ads % unit
        self.terms = aligned_zeros((2 * rows, self.slots))  # A row's means, then its widths.
        self.mean[:, :ads], self.mean[:, ads:] = np.inf, -np.inf
        self.sums: np.ndarray = np.zeros(self.terms.size, kind)  # Count, total, count, ...
        self.widths = _WIDTHS

    def start_of(self, row: Any) -> Any:
        """One index serves both tables."""
        return 2 * row * self.slots

    def add(self, row: int, ad: int, reward: int) -> None:
        self.add_weighted(row, ad, 1, reward)

    def add_weighted(self, row: int, ad: int, weight: float, reward: float) -> None:
        start, slot = self.start_of(row), self.slot_of[ad]
        sums, terms = self.sums.flat, self.terms.flat
        sums[start + 2 * slot] = count = sums[start + 2 * slot] + weight
        sums[start + 2 * slot + 1] = total = sums[start + 2 * slot + 1] + reward
        terms[start + slot] = np.float32(total) / np.float32(count)
        if 0 <= count < _TABLED and count == int(count):
            terms[start + slot + self.slots] = self.widths[int(count)]
        else:
            terms[start + slot + self.slots] = np.float32(1) / np.sqrt(np.float32(count))

    def add_counts(self, counts: Counts) -> None:
        """As `Means.add_counts`."""
        rows, slots = counts.users, self.slot_of[counts.ads]
        cells = self.start_of(rows) + 2 * slots
        self.sums[cells] += counts.impressions
        self.sums[cells + 1] += counts.clicks
        self.mean[rows, slots] = self.sums[cells + 1] / self.sums[cells]
        self.width[rows, slots] = self.sums[cells] ** -0.5

    def prefetch(self, row: int, ad: int) -> None:
        slot = ANY_AD if ad == ANY_AD else self.slot_of[ad]
        prefetch(self.terms, 2 * row, slot)
        prefetch(self.terms, 2 * row + 1, slot)
        if ad != ANY_AD:
            prefetch(self.sums, self.start_of(row) + 2 * slot, 0)

    def count(self, row: int, slot: int) -> int:
        return self.sums[self.start_of(row) + 2 * slot]

    def total(self, row: int, slot: int) -> int:
        return self.sums[self.start_of(row) + 2 * slot + 1]

    def by_ad(self) -> tuple[np.ndarray, np.ndarray]:
        """All counts and totals, rows by ads."""
        sums = self.sums.reshape(len(self.mean), -1, 2)[:, self.slot_of]
        return sums[..., 0], sums[..., 1]

    def best(self, row: int, scale: float) -> int:
        return self.ad_in[self.top_two(row, scale)[0]]

    def top_two(self, row: int, scale: float) -> tuple[int, float]:
        return top_two(self.terms[2 * row], self.terms[2 * row + 1], scale)

    def bound(self, row: int, slot: int, scale: float) -> float:
        cell, terms = self.start_of(row) + slot, self.terms.flat
        return terms[cell] + np.float64(scale) * terms[cell + self.slots]


@compiled
class Leaders:
    """Upper bounds for rows whose winner seldom changes, as in a pool of many observations.

    Each row remembers its winner and a ceiling over the others, and is searched only when the
    winner sinks to that. No bound grows faster than `scale`, so a ceiling on `bound - scale` holds
    for as long as `scale` does not fall.
    """

    def __init__(self, bounds: UpperBounds) -> None:
        rows = len(bounds.mean)
        self.bounds = bounds
        self.leader = np.zeros(rows, np.uint32)
        self.ceiling = np.full(rows, np.inf)
        self.searched_at = np.zeros(rows)

    def add(self, row: int, ad: int, reward: int) -> None:
        slot = self.bounds.slot_of[ad]
        self.bounds.add(row, ad, reward)
        if slot != self.leader[row]:
            scale = self.searched_at[row]
            self.ceiling[row] = max(self.ceiling[row], self.bounds.bound(row, slot, scale) - scale)

    def stands(self, row: int, scale: float) -> bool:
        """Whether the last winner is sure to win again, at this scale or any less."""
        # The margin is more than rounding to single precision can undo.
        ceiling = (self.ceiling[row] + scale) * 1.000001
        return self.bounds.bound(row, self.leader[row], scale) > ceiling

    def search(self, row: int, scale: float) -> None:
        self.leader[row], second = self.bounds.top_two(row, scale)
        self.ceiling[row], self.searched_at[row] = np.float64(second) - scale, scale

    def last_best(self, row: int) -> int:
        return self.bounds.ad_in[self.leader[row]]
