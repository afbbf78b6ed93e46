"""Learns the priors of one level from its clicks."""

import numpy as np

from ...environments.native import apart, compiled
from .constants import Constants
from .level import TINY, D, F, Level, clipped
from .memberships import TIERS
from .regression import LIKENESS, Regression
from .segments import Segments
from .shapes import Shapes, beta_slope


@compiled
class Fit:
    """Sets the `lean` and `trust` of a level, and takes a step towards the likeliest shapes.

    A rate's `oddity` is the doubt that would remain if its `rate` and `lean` were known.
    """

    def __init__(self, rows: Level, shape: float, z: np.ndarray, constants: Constants) -> None:
        self.rows, self.shapes = rows, Shapes(TIERS, shape)
        self.tastes = Regression(z, constants.lean_shape)
        self.segments = Segments(np.zeros((1, 0)), rows.ads, constants.lean_shape)
        self.outlier, self.extra_trust = constants.outlier, 1.0
        self.weights, self.residuals, self.oddity = np.zeros((3, rows.ads))

    @apart
    def improve(self, above: Level, level: float) -> None:
        rows, tastes, oddity, noise = self.rows, self.tastes, self.oddity, level * (1 - level)
        self.segments.fit(noise)
        for row in range(rows.rows):
            rows.survey(row, above)
            usual = noise / self.shapes.shape[rows.tier[row]]
            for ad in range(rows.ads):
                self.weights[ad] = self.residuals[ad] = 0.0
                oddity[ad] = usual / self.extra_trust
                rate = self.weigh(row, ad, usual) if rows.counts[row, ad] else D(rows.rate[ad])
                tastes.z[LIKENESS, ad] = (rate - level) / noise
            self.segments.take_out(row, self.weights, self.residuals)
            tastes.fit(self.weights, self.residuals, noise)
            self.segments.put_back(row, tastes)
            _, _, lean, trust = rows.record(row)
            for ad in range(len(lean)):
                lean[ad], trust[ad] = tastes.lean[ad], 1 / (oddity[ad] + tastes.doubt[ad])
        self.shapes.improve()
        tastes.shapes.improve()

    def weigh(self, row: int, ad: int, usual: float) -> float:
        """Take in one record, whose `oddity` is `usual`. Returns the rate that others expected."""
        rows = self.rows
        count, clicks = rows.counts[row, ad], rows.clicks[row, ad]
        trust, lean = D(rows.trust[row, ad]), D(rows.lean[row, ad])

        # The level above has heard of these clicks too, so take them out first.
        rate, doubt, weight = D(rows.rate[ad]), D(rows.rate_doubt[ad]), trust / (trust + count)
        doubt /= max(1 - doubt * weight * count, TINY)
        rate -= doubt * weight * (clicks - count * D(clipped(F(rate + lean))))

        observed, miss = clicks / count, clicks / count - rate - lean
        middle = min(max(observed - miss / 2, TINY), 1 - TINY)
        needed = miss * miss / (self.outlier * middle * (1 - middle)) - 1 / count - doubt
        self.oddity[ad] = max(self.oddity[ad], needed)
        self.weights[ad] = count / (1 + count * (max(usual, needed) + doubt))
        self.residuals[ad] = observed - rate

        if count > 1:
            in_all = 1 / (usual + max(1 / trust - self.oddity[ad], 0.0) + doubt)
            edge = min(0.05 / in_all, 0.5)  # At 0 or 1, one contrary outcome would outweigh all.
            mean = min(max(rate + lean, edge), 1 - edge)
            slope, information = beta_slope(in_all, mean, count, clicks)
            part = in_all * usual
            self.shapes.weigh(rows.tier[row], part * slope, part * part * information)
        return rate
