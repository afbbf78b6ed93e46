"""Learns, by marginal likelihood, how many observations each prior is worth."""

import math

import numpy as np

from ...environments.native import compiled, kernel

LONGEST_STEP = 0.7


@compiled
class Shapes:
    """A few shapes. A prior of that shape is worth `shape / odds` observations.

    The logarithm of each has a Student prior, of scale 1 and 4 degrees of freedom, around that of
    its `median`.
    """

    def __init__(self, count: int, median: float) -> None:
        self.median, self.shape = np.full((2, count), median)
        self.distance, self.slope, self.information = np.zeros((3, count))

    def weigh(self, which: int, slope: float, information: float) -> None:
        """Add evidence: the slope of a log likelihood in `log(shape)`, and its information."""
        self.slope[which] += slope
        self.information[which] += information

    def improve(self) -> None:
        """Take one step of Fisher scoring."""
        for which in range(len(self.shape)):
            distance = self.distance[which]
            variance = 1 + distance * distance / 4
            step = (self.slope[which] - distance / variance) / (
                self.information[which] + 1 / variance
            )
            self.distance[which] += min(max(step, -LONGEST_STEP), LONGEST_STEP)
            self.shape[which] = self.median[which] * math.exp(self.distance[which])
            self.slope[which] = self.information[which] = 0.0


@kernel(forceinline=False)
def beta_slope(trust: float, mean: float, count: float, clicks: float) -> tuple[float, float]:
    """The slope of a Beta-binomial log likelihood in `log(trust)`, and roughly its information."""
    a, b = trust * mean, trust * (1 - mean)
    slope = a * _digamma_rise(a, clicks) + b * _digamma_rise(b, count - clicks)
    slope -= trust * _digamma_rise(trust, count)
    return slope, count * (count - 1) / (2 * (trust + count) * (trust + count))


@kernel
def _digamma_rise(x: float, by: float) -> float:
    """`digamma(x + by) - digamma(x)`, from one step of the recurrence and an asymptotic series."""
    low, high = x + 0.5, x + by + 0.5
    rise = by / (x * (x + by)) + math.log1p(by / low)
    return rise + (1 / (high * high) - 1 / (low * low)) / 24
