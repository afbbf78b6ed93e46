"""The slope of the beta-binomial likelihood, and steps up it."""

import math

from ...environments.native import kernel

LONGEST_STEP = 0.7


@kernel(forceinline=False)
def slopes(a: float, b: float, clicks: float, count: float) -> tuple[float, float]:
    """How the log chance of `clicks` in `count` under Beta(a, b) changes with log a and log b."""
    both = _digamma_rise(a + b, count)
    return a * (_digamma_rise(a, clicks) - both), b * (_digamma_rise(b, count - clicks) - both)


@kernel
def _digamma_rise(x: float, by: float) -> float:
    """`digamma(x + by) - digamma(x)`, from one step of the recurrence and an asymptotic series."""
    low, high = x + 0.5, x + by + 0.5
    rise = by / (x * (x + by)) + math.log(high / low)
    return rise + (1 / (high * high) - 1 / (low * low)) / 24


@kernel
def stepped(value: float, slope: float, information: float, guess: float, spread: float) -> float:
    """One scoring step on `log(value)`, whose prior is normal around `log(guess)`."""
    precision = 1 / (spread * spread)
    step = (slope - precision * math.log(value / guess)) / (information + precision)
    return value * math.exp(min(max(step, -LONGEST_STEP), LONGEST_STEP))
