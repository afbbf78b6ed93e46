"""The best mixtures of ads, when each ad has a regret `delta` and an information gain `gain`.

Only the frontier matters: the lower convex hull of the points `(gain, delta)`, from the least
regret towards the most gain. An optimum lies on one of its edges, so it mixes at most two ads.
"""

import math

import numpy as np

from ...environments.native import kernel

Mixture = tuple[int, int, float]
"""Two ads, and the chance of the second."""

# Gains are sums, whose last digits depend on the order of the ads.
ROUNDING = 1e-12


@kernel(forceinline=False)
def least_ratio(delta: np.ndarray, gain: np.ndarray) -> Mixture:
    """The mixture with the least `delta**2 / gain`."""
    here = _least_regret(delta, gain)
    while True:
        ahead = _next_corner(delta, gain, here)
        if ahead == here:
            return here, here, 0.0
        regret_rise, gain_rise = delta[ahead] - delta[here], gain[ahead] - gain[here]
        chance = delta[here] / regret_rise - 2 * gain[here] / gain_rise
        if chance < 1:
            return here, ahead, max(chance, 0.0)
        here = ahead


@kernel(forceinline=False)
def least_regret_with(delta: np.ndarray, gain: np.ndarray, required: float) -> Mixture:
    """The mixture with the least `delta` among those whose `gain` is at least `required`."""
    here = _least_regret(delta, gain)
    while gain[here] < required:
        ahead = _next_corner(delta, gain, here)
        if ahead == here:  # Only rounding asks for more than any ad gives.
            break
        if gain[ahead] > required:
            return here, ahead, (required - gain[here]) / (gain[ahead] - gain[here])
        here = ahead
    return here, here, 0.0


@kernel(forceinline=False)
def mark_equals(delta: np.ndarray, gain: np.ndarray, ad: int, marks: np.ndarray) -> None:
    """Mark the ads that are just as good as `ad`."""
    for other in range(len(delta)):
        gains_alike = abs(gain[other] - gain[ad]) <= ROUNDING * gain[ad]
        marks[other] = (delta[other] == delta[ad]) & gains_alike


@kernel
def _least_regret(delta: np.ndarray, gain: np.ndarray) -> int:
    best = 0
    for ad in range(1, len(delta)):
        if delta[ad] < delta[best] or (delta[ad] == delta[best] and gain[ad] > gain[best]):
            best = ad
    return best


@kernel
def _next_corner(delta: np.ndarray, gain: np.ndarray, here: int) -> int:
    """The ad that adds gain for the least regret a unit, or `here` if none has more."""
    best, least_price = here, math.inf
    for ad in range(len(delta)):
        if gain[ad] > gain[here] * (1 + ROUNDING):
            price = (delta[ad] - delta[here]) / (gain[ad] - gain[here])
            if price < least_price:
                best, least_price = ad, price
    return best
