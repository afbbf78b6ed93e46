"""Tells when clicks have become scarcer than they were expected to be."""

import math

import numpy as np

from ...environments.native import compiled


@compiled
class Alarms:
    """A cumulative sum test for each cell, kept as a likelihood ratio to spare a logarithm."""

    def __init__(self, cells: int) -> None:
        self.threshold = math.inf
        self.ratio, self.run = np.ones(cells), np.zeros(cells)

    def rings(self, cell: int, evidence: float) -> bool:
        ratio = self.ratio[cell] * evidence
        self.ratio[cell] = min(max(ratio, 1.0), self.threshold)
        self.run[cell] = (self.run[cell] + 1) * (ratio > 1)
        return ratio > self.threshold

    def shows_change(self, cell: int, count: float) -> bool:
        """A record of `count` that is mostly the bad run was mispredicted, and is not stale."""
        return count > 2 * self.run[cell]

    def advance(self, cell: int, share: float) -> None:
        """Bring the cell at least that share of the way to ringing."""
        self.ratio[cell] = max(self.ratio[cell], self.threshold**share)

    def reset(self, cell: int) -> None:
        self.ratio[cell], self.run[cell] = 1.0, 0.0
