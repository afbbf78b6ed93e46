"""A Gibbs sampler for odds of a click that are a product of Gamma effects.

`c` clicks in `n` impressions at odds `x` have the likelihood `x^c / (1 + x)^n`. Given an exposure
`z ~ Gamma(n, rate 1 + x)`, that becomes `x^c exp(-z x)`, to which Gamma effects are conjugate. So
the sampler is exact at any rate, and its rates never leave [0, 1].
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import gammaln

Rng = np.random.Generator

# A spread is the standard deviation of effects whose mean is 1. Its prior is exponential.
TYPICAL_SPREAD, LEAST_SPREAD, MOST_SPREAD = 0.5, 0.005, 3.0
# Sizes of Metropolis steps. One of them suits the posterior, however long the log.
STEPS = (0.3, 0.06, 0.012)


def draw_effects(spread: float, size: int | tuple[int, ...], rng: Rng) -> np.ndarray:
    """Effects of which nothing is known but their spread."""
    return rng.gamma(spread**-2, spread**2, size)


class Effects:
    """One effect for each of `count` cells, such as the ads.

    Parameters
    ----------
    cells
        The cell of each row of counts. A row in cell `count` has no such effect.
    spread
        None to learn it.
    """

    def __init__(
        self, cells: np.ndarray, count: int, clicks: np.ndarray, spread: float | None = None
    ) -> None:
        self.cells, self.count = cells.astype(np.intp), count
        self.is_learned, self.spread = spread is None, spread or TYPICAL_SPREAD
        self.values, self.by_row = np.ones(count), np.ones(len(cells))
        self.clicks = self._by_cell(clicks)
        self._click_counts = np.unique(self.clicks, return_counts=True)

    def update(self, exposures: np.ndarray, rng: Rng) -> None:
        """Draw afresh, given the clicks that each row would expect at an effect of 1."""
        expected = self._by_cell(exposures)
        if self.is_learned:
            self._move_spread(expected, rng)
        shape = self.spread**-2
        self.values = rng.standard_gamma(shape + self.clicks) / (shape + expected)
        self.by_row = np.append(self.values, 1.0)[self.cells]

    def _by_cell(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cells, values, self.count + 1)[: self.count]

    def _move_spread(self, expected: np.ndarray, rng: Rng) -> None:
        now = self._log_posterior(self.spread, expected)
        for step in STEPS:
            spread = self.spread + step * rng.standard_normal()
            if LEAST_SPREAD <= spread <= MOST_SPREAD:
                then = self._log_posterior(spread, expected)
                if then - now > -rng.standard_exponential():
                    self.spread, now = spread, then

    def _log_posterior(self, spread: float, expected: np.ndarray) -> float:
        """With the effects integrated out, so that their last draws do not hold the spread."""
        shape, (clicks, times) = spread**-2, self._click_counts
        gained = times * (gammaln(shape + clicks) - gammaln(shape) - clicks * math.log(shape))
        lost = (shape + self.clicks) * np.log1p(expected / shape)
        return gained.sum() - lost.sum() - spread / TYPICAL_SPREAD


def sweeps(
    impressions: np.ndarray,
    clicks: np.ndarray,
    levels: Sequence[Effects],
    rng: Rng,
    known: np.ndarray | float = 1.0,
) -> Iterator[np.ndarray]:
    """Update the levels for ever, and give each row's odds, which have a `known` factor too.

    The broadest level should come first, as the first sweep gives each what it can explain.
    """
    impressions = impressions.astype(float)
    exposures = impressions * (impressions - clicks + 0.5) / (impressions + 1)
    while True:
        odds = np.broadcast_to(known, clicks.shape)
        for place, level in enumerate(levels):
            later = (other.by_row for other in levels[place + 1 :])
            level.update(math.prod(later, start=odds * exposures), rng)
            odds = odds * level.by_row
        yield odds
        exposures = rng.standard_gamma(impressions) / (1 + odds)


def as_rates(odds: np.ndarray) -> np.ndarray:
    return odds / (1 + odds)
