"""Means with 95% intervals, and paired differences."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass
class RunningMean:
    """Welford's method, entry by entry, in which NaN is no sample.

    Fed in the order of episodes, it gives the same bits however they ran.
    """

    sums: np.ndarray
    """The counts, the means, and the sums of squared deviations."""

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> RunningMean:
        return cls(np.zeros((3, *shape)))

    def add(self, sample: np.ndarray) -> None:
        counts, mean, squares = self.sums
        is_given = ~np.isnan(sample)
        sample = np.where(is_given, sample, mean)
        counts += is_given
        step = sample - mean
        mean += step / np.maximum(counts, 1)
        squares += step * (sample - mean)

    @property
    def mean(self) -> np.ndarray:
        return np.where(self.sums[0] > 0, self.sums[1], np.nan)

    @property
    def ci95(self) -> np.ndarray:
        return _half_width(self.sums[2], self.sums[0])


def mean_and_ci95(samples: np.ndarray, widening: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Means along the first axis without NaN, and half-widths of Student's intervals."""
    is_given = ~np.isnan(samples)
    counts = is_given.sum(axis=0)
    mean = samples.sum(axis=0, where=is_given) / np.where(counts, counts, np.nan)
    squares = ((samples - mean) ** 2).sum(axis=0, where=is_given)
    return mean, widening * _half_width(squares, counts)


def paired_test(differences: np.ndarray, widening: float = 1.0) -> tuple[np.ndarray, ...]:
    """Means along the first axis, their intervals, and two-sided p-values for a mean of 0."""
    mean, ci95 = mean_and_ci95(differences, widening)
    counts = (~np.isnan(differences)).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(mean == 0, 0.0, np.abs(mean) / ci95 * _quantiles(counts))
    return mean, ci95, np.where(counts > 1, 2 * stdtr(np.maximum(counts - 1, 1), -t), np.nan)


def lift(clicks: np.ndarray, baseline: np.ndarray, widening: float = 1.0) -> tuple[float, float]:
    """The ratio of two means on the same episodes minus 1, and its interval by the delta method."""
    if not baseline.any():
        return np.nan, np.nan
    ratio = clicks.mean() / baseline.mean()
    residuals = (clicks - ratio * baseline) / baseline.mean()
    return ratio - 1, float(mean_and_ci95(residuals, widening)[1])


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment of a family of p-values, along the first axis. NaN is no test."""
    order = np.argsort(p, axis=0)
    left = (~np.isnan(p)).sum(axis=0) - np.arange(len(p)).reshape(-1, *[1] * (p.ndim - 1))
    stepped = np.maximum.accumulate(left * np.take_along_axis(p, order, 0), axis=0)
    return np.take_along_axis(np.minimum(stepped, 1.0), np.argsort(order, axis=0), 0)


def _half_width(squares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """NaN for fewer than two samples."""
    enough = np.maximum(counts, 2)
    return _quantiles(counts) * np.sqrt(squares / (enough - 1) / enough)


def _quantiles(counts: np.ndarray) -> Any:
    # They are slow to compute, and the counts are nearly always equal.
    fewest = counts.min()
    return _quantile(int(fewest)) if fewest == counts.max() else stdtrit(counts - 1.0, 0.975)


@functools.lru_cache(64)
def _quantile(count: int) -> float:
    return stdtrit(count - 1.0, 0.975)
