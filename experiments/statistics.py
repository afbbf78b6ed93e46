"""Means with 95% intervals, and paired differences."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass
class RunningMean:
    """Welford's method. Fed in the order of episodes, it gives the same bits however they ran."""

    count: int
    mean: np.ndarray
    squares: np.ndarray

    @classmethod
    def empty(cls) -> "RunningMean":
        return cls(0, np.zeros(()), np.zeros(()))

    def add(self, sample: np.ndarray) -> None:
        self.count += 1
        step = sample - self.mean
        self.mean = self.mean + step / self.count
        self.squares = self.squares + step * (sample - self.mean)

    @property
    def ci95(self) -> np.ndarray:
        return _half_width(self.squares, self.count)


def mean_and_ci95(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means along the first axis, and half-widths of Student's intervals: NaN for one sample."""
    mean = samples.mean(axis=0)
    return mean, _half_width(((samples - mean) ** 2).sum(axis=0), len(samples))


def p_values(mean: np.ndarray, ci95: np.ndarray, count: int) -> np.ndarray:
    """Two-sided p-values of Student's test that each mean is 0."""
    if count < 2:
        return np.full_like(mean, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(mean == 0, 0.0, np.abs(mean) / ci95 * stdtrit(count - 1, 0.975))
    return 2 * stdtr(count - 1, -t)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment of a family of p-values, along the first axis."""
    order = np.argsort(p, axis=0)
    left = np.arange(len(p), 0, -1).reshape(-1, *[1] * (p.ndim - 1))
    stepped = np.maximum.accumulate(left * np.take_along_axis(p, order, 0), axis=0)
    return np.take_along_axis(np.minimum(stepped, 1.0), np.argsort(order, axis=0), 0)


def _half_width(squares: np.ndarray, count: int) -> np.ndarray:
    if count < 2:
        return np.full_like(squares, np.nan)
    return stdtrit(count - 1, 0.975) * np.sqrt(squares / (count - 1) / count)
