"""The ads paper's rule: followers take after their influencers."""

from collections.abc import Sequence
from numbers import Real
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import PlainValidator, model_validator

from ...network import Network
from ...support.errors import InputError
from ...support.spec import Share, errors_at, lower
from .base import Ranged, Redrawing, Rng
from .inheritance import heirs, inherit, weighted_lineage


def _likeness(value: Any) -> float | tuple[float, ...] | str:
    if isinstance(value, str) and lower(value) == "weights":
        return "weights"
    ends = tuple(value) if isinstance(value, list | tuple) else (value, value)
    are_numbers = all(isinstance(end, Real) and not isinstance(end, bool) for end in ends)
    if not (len(ends) == 2 and are_numbers and 0 <= ends[0] <= ends[1] <= 1):
        raise InputError(
            f"{value!r:.60} is impossible; give a number from 0 to 1, "
            'a range such as [0, 1], or "weights"'
        )
    return float(ends[0]) if ends[0] == ends[1] else tuple(map(float, ends))


class Inherit(Ranged):
    kind: Literal["inherit"] = "inherit"
    noise: Share | None = None
    likeness: Annotated[Any, PlainValidator(_likeness)] = 1.0

    @model_validator(mode="after")
    def _default_noise(self) -> Self:
        if self.noise is None:
            vars(self)["noise"] = (self.high - self.low) / 8
        return self

    def check(self, network: Network, ads: Sequence[str]) -> None:
        if self.likeness == "weights":
            with errors_at("likeness"):
                network.once(weighted_lineage)

    def for_episode(self, network: Network, key: int) -> Inherit:
        if not isinstance(self.likeness, tuple):
            return self
        least, most = self.likeness
        # Events use [key, n], which a trailing zero would not be told from.
        drawn = np.random.default_rng([key, 0, 1]).uniform(least, most, network.users)
        return self.model_copy(update={"likeness": drawn})

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        rates, everyone = rng.random((network.users, len(ads))), network.everyone.copy()
        self._inherit(rates, network, everyone, np.arange(len(ads)), rng)
        return rates

    def redraw(self, request: Redrawing) -> np.ndarray:
        renewed = heirs(request.network, request.users)
        cells = request.cells(renewed)
        request.rates[cells] = request.uniforms(cells)
        self._inherit(request.rates, request.network, renewed, request.ads, request.rng)
        return renewed

    def _inherit(
        self, rates: np.ndarray, network: Network, users: np.ndarray, ads: np.ndarray, rng: Rng
    ) -> None:
        inherit(
            rates, network, users, ads, self.low, self.high, self.noise or 0.0, self.likeness, rng
        )
