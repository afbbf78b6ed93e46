"""Beta posteriors of click rates, seen as distributions of the log-odds `ln(p / (1 - p))`.

There every Beta density is smooth and log-concave, with its mode at `ln(a / b)`, however small
`a` or `b` and however close the rate to 0 or 1.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from ...environments import Counts
from ...environments.native import kernel
from ...environments.randomness import uniform

PseudoCount = Annotated[float, Field(ge=1e-3, le=1e9)]
Prior = tuple[PseudoCount, PseudoCount]
UNIFORM_PRIOR = (1.0, 1.0)


def prior_table(users: int, ads: int, prior: Prior) -> np.ndarray:
    """The `(a, b)` of each user and ad. A click adds 1 to `a`, and a miss adds 1 to `b`."""
    return np.tile(prior, (users, ads, 1))


def add_counts(table: np.ndarray, counts: Counts) -> None:
    table[counts.users, counts.ads, 0] += counts.clicks
    table[counts.users, counts.ads, 1] += counts.impressions - counts.clicks


def posterior_means(table: np.ndarray) -> np.ndarray:
    return table[..., 0] / table.sum(axis=-1)


@kernel(forceinline=False)
def log_peak(a: float, b: float) -> float:
    """The log of the density at its mode. Unlike a sum of `lgamma`, it survives large counts."""
    return stirling_peak(a, b) + _stirling_error(a + b) - _stirling_error(a) - _stirling_error(b)


@kernel
def stirling_peak(a: float, b: float) -> float:
    """An estimate of `log_peak` that is too high, by less than `(1 / a + 1 / b) / 12`."""
    return 0.5 * math.log(a * b / (2 * math.pi * (a + b)))


@kernel(forceinline=False)
def log_drop(a: float, b: float, offset: float) -> float:
    """How far the log of the density is below its peak, at `offset` from the mode."""
    if offset < 0:
        a, b, offset = b, a, -offset
    return b * offset + (a + b) * math.log((a + b * math.exp(-offset)) / (a + b))


@kernel(forceinline=False)
def draw_log_odds(a: float, b: float, key: int) -> float:
    """An exact draw, by Cheng's rejection from a logistic distribution."""
    least = min(a, b)
    scale = 1 / least if least <= 1 else math.sqrt((a + b - 2) / (2 * a * b - a - b))
    mode, curvature, place = math.log(a / b), a * b / (a + b), 0
    while True:
        u = uniform(key, place)
        offset = scale * math.log(u / (1 - u))
        height = 4 * u * (1 - u) * uniform(key, place + 1)
        # Rational bounds on both sides of the exact test settle most draws without it.
        is_clear = curvature * offset**2 * (1 + height) < 4 * (1 - height) * (1 - abs(offset) / 3)
        if is_clear or log_drop(a, b, offset) < -math.log(height):
            return mode + offset
        place += 2


@kernel(forceinline=False)
def _stirling_error(x: float) -> float:
    if x < 6:
        return math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * math.log(2 * math.pi)
    y = 1 / (x * x)
    return (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y * (1 / 1680 - y * (1 / 1188))))) / x
