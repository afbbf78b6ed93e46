"""Defaults that follow how high click rates run."""

from typing import TYPE_CHECKING

import numpy as np

from ...environments import History
from ...environments.native import compiled

Usual = dict[str, tuple[float, float]]
"""By parameter: its default where rates are high, and the power of the scale that multiplies it."""

# Smaller moves of the scale are not worth the recomputing that they cause.
LEAST_MOVE = 1.25


@compiled
class Parameter:
    def __init__(self, values: np.ndarray, place: int) -> None:
        self.values, self.place = values, place

    @property
    def now(self) -> float:
        return self.values[self.place]


@compiled
class RateScale:
    """The scale is twice the share of views that were clicked, and at most 1.

    Each parameter of `usual` is an attribute, as in `scale.prior_mean.now`. One that is `given`,
    in that order, stays as it is.
    """

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Parameter: ...

    def __init__(self, usual: Usual, *given: float | None) -> None:
        rules = zip(usual.values(), given, strict=True)
        table = np.array([rule if value is None else (value, 0) for rule, value in rules], float)
        self.bases, self.powers = table.T.copy()
        self.values = self.bases.copy()
        self.scale = self.views = self.clicks = 1.0
        vars(self).update({name: Parameter(self.values, at) for at, name in enumerate(usual)})

    def add(self, clicked: bool) -> None:
        self.views += 1.0
        self.clicks += int(clicked)

    def recall(self, history: History) -> None:
        views, clicks = history.by_ad().sum(axis=1).tolist()
        self.views, self.clicks = self.views + views, self.clicks + clicks
        self.update()

    def update(self) -> bool:
        """Whether the parameters have moved."""
        scale = min(1.0, 2 * self.clicks / self.views)
        if self.scale / LEAST_MOVE < scale < self.scale * LEAST_MOVE:
            return False
        self.scale = scale
        for which in range(len(self.values)):
            self.values[which] = self.bases[which] * scale ** float(self.powers[which])
        return True
