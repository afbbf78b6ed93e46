"""Rates that owe nothing to influencers: each user's own, or smooth over the graph."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field
lazy from scipy.special import ndtr

from ...network import Network
from .base import Ranged, Redrawing, Rng


class Independent(Ranged):
    kind: Literal["independent"] = "independent"

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        return rng.uniform(self.low, self.high, (network.users, len(ads)))

    def redraw(self, request: Redrawing) -> np.ndarray:
        cells = request.cells(request.users)
        request.rates[cells] = self.low + (self.high - self.low) * request.uniforms(cells)
        return request.users


class Smooth(Ranged):
    kind: Literal["smooth"] = "smooth"
    steps: int = Field(default=2, ge=0, le=1000)

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        neighbours = network.neighbours
        group_sizes = 1 + np.diff(neighbours.indptr)[:, None]
        field = rng.standard_normal((network.users, len(ads)))
        for _ in range(self.steps):
            field += neighbours @ field
            field /= group_sizes
        if (spread := field.std()) > 1e-9:  # Else all are equal, and rounding would be magnified.
            field = (field - field.mean()) / spread
        return self.low + (self.high - self.low) * ndtr(field)
