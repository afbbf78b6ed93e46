"""Rates that a log of impressions leaves possible."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import ValidationInfo, model_validator

from ...network import Network
from ...support.inputs import Inputs
from ..networks import NetworkKind
from ..sources import LogSource
from .base import ClickKind, Rng
lazy from ...logs.fit import Fit


class Logged(LogSource, ClickKind):
    kind: Literal["log"] = "log"
    _fit: Any
    _fits: dict[Network | None, Any]

    @model_validator(mode="after")
    def _share_fits_across_a_sweep(self, info: ValidationInfo) -> Self:
        self._fits = (info.context or Inputs()).once(("fits", self.content), dict)
        return self

    @property
    def ad_names(self) -> tuple[str, ...]:
        return self.content.ads

    @property
    def is_uncertain(self) -> bool:
        return self.seed is None

    def for_graph(self, graph: NetworkKind) -> Logged:
        fitted, log = self.model_copy(), self.content
        log.check_names(graph.sample.ids, log.ads)
        has_communities = not graph.is_redrawn and len(graph.sample.influencers) > 1
        network = graph.sample if has_communities else None
        if network not in self._fits:
            self._fits[network] = Fit(log, network)
        fitted._fit, fitted._fits = self._fits[network], {}
        return fitted

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        return self._fit.rates(network, rng)

    def matching(self, network: Network) -> dict[str, Any]:
        return {"log": self.content.matching(network, self.ad_names) | self._fit.facts}

    def bytes_for(self, users: int, ads: int, ad_features: int) -> int:
        return 16 * users * ads + 6 * self.content.nbytes

    def identity(self) -> Any:
        return self.kind, self.seed, self.content.digest
