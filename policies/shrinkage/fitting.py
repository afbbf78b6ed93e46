"""Learns the priors of one level from its clicks."""

import numpy as np

from ...environments.native import apart, compiled
from .centring import Centring
from .constants import Constants
from .level import TINY, D, F, Level, clipped, odds
from .memberships import TIERS
from .regression import LIKENESS, Regression
from .segments import Segments
from .shapes import Shapes, beta_slope

# The least share of a parent's knowledge that is taken to come from others than one row.
LEAST_LEFT = 0.01


@compiled
class Fit:
    """Sets a level's `likeness`, `lean` and `trust`, and steps towards the likeliest shapes.

    A rate's `oddity` is the doubt that would remain if its `rate` and `lean` were known.
    """

    def __init__(self, rows: Level, shape: float, z: np.ndarray, constants: Constants) -> None:
        self.rows, self.shapes = rows, Shapes(TIERS, shape)
        self.tastes, self.centring = Regression(z, constants.lean_shape), Centring(rows)
        self.segments = Segments(np.zeros((1, 0)), rows.ads, constants.lean_shape)
        self.outlier, self.extra_trust = constants.outlier, 1.0
        self.weights, self.residuals, self.oddity = np.zeros((3, rows.ads))

    @apart
    def improve(self, above: Level, level: float) -> None:
        rows, tastes, oddity = self.rows, self.tastes, self.oddity
        scale = min(level, 1 - level)
        self.segments.fit(level)
        for row in range(rows.rows):
            rows.survey(row, above, 1.0)
            usual = odds(level) / self.shapes.shape[rows.tier[row]]
            for ad in range(rows.ads):
                self.weights[ad] = self.residuals[ad] = 0.0
                oddity[ad] = usual / self.extra_trust
                rate = self.weigh(row, ad, usual) if rows.counts[row, ad] else D(rows.rate[ad])
                tastes.z[LIKENESS, ad] = (rate - level) / scale
            self.segments.take_out(row, self.weights, self.residuals)
            tastes.fit(self.weights, self.residuals, level)
            self.segments.put_back(row, tastes)
            _, _, lean, trust = rows.record(row)
            # This term leaves the lean, so that the row follows its parents between refits.
            slope = tastes.taste[LIKENESS]
            for ad in range(len(lean)):
                lean[ad] = tastes.lean[ad] - slope * tastes.z[LIKENESS, ad]
                trust[ad] = 1 / (oddity[ad] + tastes.doubt[ad])
            rows.likeness[row] = 1
            rows.liken(row, slope / scale, level)
        self.centring.apply(level)
        self.shapes.improve()
        tastes.shapes.improve()

    def weigh(self, row: int, ad: int, usual: float) -> float:
        """Take in one record, whose `oddity` is `usual`. Returns the rate that others expected."""
        rows = self.rows
        count, clicks = rows.counts[row, ad], rows.clicks[row, ad]
        trust, lean, likeness = D(rows.trust[row, ad]), D(rows.lean[row, ad]), rows.likeness[row]

        # The level above has heard of these clicks too, so take them out first.
        rate, doubt, weight = D(rows.rate[ad]), D(rows.rate_doubt[ad]), trust / (trust + count)
        doubt /= max(1 - doubt * likeness * likeness * weight * count, LEAST_LEFT)
        surplus = clicks - count * D(clipped(F(likeness * rate + lean)))
        rate -= doubt * likeness * weight * surplus
        prior, doubt = likeness * rate + lean, likeness * likeness * doubt

        observed, miss = clicks / count, clicks / count - prior
        middle = min(max(observed - miss / 2, TINY), 1 - TINY)
        needed = miss * miss / (self.outlier * middle * (1 - middle)) - 1 / count - doubt
        self.oddity[ad] = max(self.oddity[ad], needed)
        self.weights[ad] = count / (1 + count * (max(usual, needed) + doubt))
        self.residuals[ad] = observed - rate

        if count > 1:
            in_all = 1 / (usual + max(1 / trust - self.oddity[ad], 0.0) + doubt)
            edge = min(0.05 / in_all, 0.5)  # At 0 or 1, one contrary outcome would outweigh all.
            mean = min(max(prior, edge), 1 - edge)
            slope, information = beta_slope(in_all, mean, count, clicks)
            part = in_all * usual
            self.shapes.weigh(rows.tier[row], part * slope, part * part * information)
        return rate
