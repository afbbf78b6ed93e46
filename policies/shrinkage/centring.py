"""Keeps each parent the average of its rows."""

import numpy as np

from ...environments.native import apart, compiled
from .level import TINY, Level


@compiled
class Centring:
    """Makes the likenesses of each parent's rows average 1.

    Clicks cannot tell a parent with strong tastes, whose rows follow it a little, from one with
    mild tastes, whose rows follow it far. Left free, the fit can drift to the first without limit.
    """

    def __init__(self, rows: Level) -> None:
        self.rows, self.members = rows, np.bincount(rows.parents, rows.shares) + TINY
        self.excess = np.zeros(len(self.members))

    @apart
    def apply(self, level: float) -> None:
        rows = self.rows
        self.excess.fill(0.0)
        for row in range(rows.rows):
            for link in rows.links(row):
                part = rows.shares[link] / self.members[rows.parents[link]]
                self.excess[rows.parents[link]] += part * (rows.likeness[row] - 1)
        for row in range(rows.rows):
            excess = 0.0
            for link in rows.links(row):
                excess += rows.shares[link] * self.excess[rows.parents[link]]
            rows.liken(row, -excess, level)
