"""Which of many Beta posteriors gives the greatest draw, found without drawing them all.

An ad matters only if it beats the best draw so far, so only the tail above that draw needs
sampling. Each ad keeps an envelope: an exponential density that begins at `start`, decays at
`rate`, and lies above the posterior's density of log-odds. A point drawn evenly from under the
envelope that also falls under the posterior is the ad's draw. If it is not such a point in the
tail, the ad has lost, and where it fell is of no interest. Nothing is approximated.
"""

import math

import numpy as np

from ...environments import Counts
from ...environments.native import compiled, kernel, prefetch
from ...environments.randomness import subkey, uniform
from ...environments.world import ANY_AD
from .beta import Prior, add_counts, draw_log_odds, log_drop, log_peak, prior_table, stirling_peak

START, RATE = 0, 1
STALE = math.inf
"""The `start` of an envelope whose posterior has changed since it was fitted."""

# An envelope is tightest about this many standard deviations out. Only speed depends on it.
TOUCHES_AT = 2.5


@compiled
class BetaSampler:
    """Thompson sampling for each row, a user or a pool, with a random stream of its own."""

    def __init__(self, rows: int, ads: int, prior: Prior, rng: np.random.Generator) -> None:
        self.keys = rng.integers(2**63, size=rows)
        self.turns = np.zeros(rows, np.int64)
        self.posteriors = prior_table(rows, ads, prior)
        self.envelopes = np.tile(np.array(fit_envelope(*prior), np.float32), (rows, ads, 1))
        self.most_clicked = np.zeros(rows, np.int64)

    def draw(self, row: int) -> tuple[int, float]:
        """The ad with the greatest draw, and the log-odds of that draw."""
        self.turns[row] += 1
        key = subkey(self.keys[row], self.turns[row])
        return best_draw(self.posteriors[row], self.envelopes[row], self.most_clicked[row], key)

    def likely_rate(self, row: int) -> float:
        """The posterior mean of the most clicked ad."""
        a, b = self.posteriors[row, self.most_clicked[row]]
        return a / (a + b)

    def add(self, row: int, ad: int, clicked: bool) -> None:
        self.posteriors[row, ad, 1 - int(clicked)] += 1.0
        self.envelopes[row, ad, START] = STALE
        if self.posteriors[row, ad, 0] > self.posteriors[row, self.most_clicked[row], 0]:
            self.most_clicked[row] = ad

    def prefetch(self, row: int, ad: int) -> None:
        prefetch(self.posteriors, row, ad)
        prefetch(self.envelopes, row, ad)
        prefetch(self.most_clicked, row, 0)
        if ad == ANY_AD:
            prefetch(self.keys, row, 0)
            prefetch(self.turns, row, 0)

    def move_prior(self, a: float, b: float) -> None:
        """Add to the prior of every posterior."""
        for row in range(len(self.posteriors)):
            for ad in range(self.posteriors.shape[1]):
                self.posteriors[row, ad, 0] += a
                self.posteriors[row, ad, 1] += b
                self.envelopes[row, ad, START] = STALE

    def add_counts(self, counts: Counts) -> None:
        add_counts(self.posteriors, counts)
        self.envelopes[counts.users, counts.ads, START] = STALE
        self.most_clicked[:] = self.posteriors[..., 0].argmax(axis=1)


@kernel(forceinline=False)
def best_draw(
    posteriors: np.ndarray, envelopes: np.ndarray, first: int, key: int
) -> tuple[int, float]:
    """The ad with the greatest draw, and the draw. It is quickest if `first` is likely to win."""
    best, top = first, draw_log_odds(posteriors[first, 0], posteriors[first, 1], subkey(key, -1))
    for ad in range(len(posteriors)):
        u = 1 - uniform(key, ad)
        if _may_reach(u, envelopes[ad, RATE] * (top - envelopes[ad, START])) and ad != first:
            a, b = posteriors[ad, 0], posteriors[ad, 1]
            if envelopes[ad, START] == STALE:
                envelopes[ad, START], envelopes[ad, RATE] = fit_envelope(a, b)
            start, rate = np.float64(envelopes[ad, START]), np.float64(envelopes[ad, RATE])
            draw = _draw_above(top, a, b, start, rate, u, subkey(key, -2 - ad))
            if draw > top:
                best, top = ad, draw
    return best, top


@kernel(forceinline=False)
def fit_envelope(a: float, b: float) -> tuple[float, float]:
    """The `start` and `rate` of a tangent to the log of the density, which is concave."""
    rate = b / math.sqrt(1 + b * b * (a + b + 2) / (TOUCHES_AT**2 * (a + 1) * (b + 1)))
    touch = math.log((a + rate) / (b - rate))
    drop = -a * math.log1p(rate / a) - b * math.log1p(-rate / b)
    start = touch + (stirling_peak(a, b) - drop - math.log(rate)) / rate
    # The margin keeps it above the density once it is rounded to single precision.
    return start + 1e-6 * abs(start) + 1e-4 / rate, rate


@kernel
def _may_reach(u: float, distance: float) -> bool:
    """True whenever `u <= exp(-distance)`, and seldom otherwise, without computing `exp`."""
    return u * (1 + max(distance, 0.0) / 8) ** 8 <= 1


@kernel
def _draw_above(
    top: float, a: float, b: float, start: float, rate: float, u: float, key: int
) -> float:
    """A draw from the posterior if that is above `top`. Otherwise anything that is not."""
    if start > top:  # The envelope does not span the tail.
        return draw_log_odds(a, b, key)
    draw = start - math.log(u) / rate
    if draw > top:
        needed = math.log(rate * u * uniform(key, 0)) + log_drop(a, b, draw - math.log(a / b))
        room = stirling_peak(a, b) - needed
        if room > (1 / a + 1 / b) / 12 or (room > 0 and log_peak(a, b) > needed):
            return draw
    return top
