"""Rates that are linear in the features of ads."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ...features import Features
from ...network import Network
from ...support.errors import InputError
from ...support.readonly import read_only
from .base import Drawn, Ranged, Redrawing, Rng
from .tastes import Tastes, unit_vectors

DEFAULT_DIMENSIONS = 5


class Linear(Ranged):
    adds_features = True
    kind: Literal["linear"] = "linear"
    dimensions: int | None = Field(default=None, ge=1, le=1000)
    noise: float = Field(default=0.5, ge=0, le=1e6)
    clusters: int = Field(default=0, ge=0, le=1_000_000)
    _tastes: Tastes

    def width(self, ad_features: int) -> int:
        """The dimensions, beside that many given features."""
        if ad_features and self.dimensions not in (None, ad_features):
            raise InputError(
                f"clicks.dimensions = {self.dimensions}, but the ads have {ad_features} features; "
                "leave dimensions out"
            )
        return ad_features or self.dimensions or DEFAULT_DIMENSIONS

    def bytes_for(self, users: int, ads: int, ad_features: int) -> int:
        return 32 * (users + ads + self.clusters) * self.width(ad_features)

    def begin(self, network: Network, ads: Sequence[str], given: Features, key: int) -> Drawn:
        rng, rule = np.random.default_rng(key), self.model_copy()
        if not given.ads.size:
            given = given._replace(ads=read_only(unit_vectors(len(ads), self.width(0), rng)))
        rule._tastes = Tastes(network.users, given.ads, self.noise, self.clusters, rng)
        return Drawn(key, rule, rule.draw(network, ads, rng), given)

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        self._tastes.renew(network, np.ones(network.users, bool), rng)
        return self._rates(slice(None), slice(None))

    def redraw(self, request: Redrawing) -> np.ndarray:
        renewed = self._tastes.renew(request.network, request.users, request.rng)
        request.rates[request.cells(renewed)] = self._rates(renewed, request.ads)
        return renewed

    def _rates(self, users: Any, ads: Any) -> np.ndarray:
        liking = (1 + self._tastes.vectors[users] @ self._tastes.ads[ads].T) / 2
        return self.low + (self.high - self.low) * np.clip(liking, 0, 1)
