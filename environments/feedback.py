"""Feedback among ads: which other ads a direct impression reveals."""

from typing import Any

import numpy as np

from .native import compiled, kernel
from .randomness import subkey, uniform
from .support.readonly import read_only


@compiled
class Feedback:
    """What a policy knows, in the current epoch, of the graph over ads.

    Attributes
    ----------
    exists
        Whether there is any feedback among ads.
    is_fixed, is_known
        Whether the graph is the same in every epoch, and whether `links` holds it.
    links
        `links[i, j]` tells whether showing ad `i` reveals ad `j`. Empty unless the graph is known.
    r
        The chance of each link in a drawn graph.
    """

    def __init__(self, links: np.ndarray | None = None, drawn: bool = False) -> None:
        self.is_known = links is not None
        self.is_fixed = not drawn
        self.exists = self.is_known or drawn
        self.links = np.zeros((0, 0), bool) if links is None else links
        self._r = np.zeros(1)  # Python sees changes to an array as compiled code makes them.

    def view(self) -> Feedback:
        """One that follows this, and cannot be written through."""
        view = object.__new__(Feedback)
        view.__setstate__(vars(self) | {"_live": [self.links, self._r]})
        return view

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_live" in state:  # A copied view would no longer follow.
            self.links, self._r = map(read_only, state["_live"])

    @property
    def r(self) -> float:
        return float(self._r[0])

    def chance(self, shown: int, other: int) -> float:
        """The chance that showing one ad reveals another. An ad always reveals itself."""
        if self.is_known and max(shown, other) >= len(self.links):
            raise IndexError("chance takes ads from 0 to world.ads - 1")
        if shown == other:
            return 1.0
        if self.is_known:
            return 1.0 if self.links[shown, other] else 0.0
        return self.r


@compiled
class AdGraph:
    """The true graph over ads. Policies see only `known`."""

    def __init__(self, known: Feedback, key: int, r: float | None = 0.0) -> None:
        self.known = known
        self.key = key
        self.epoch_key = 0
        self.r_varies = r is None
        known._r[0] = r or 0.0

    def begin_epoch(self, epoch: int) -> None:
        if not self.known.is_fixed:
            self.epoch_key = subkey(self.key, epoch)
            if self.r_varies:
                self.known._r[0] = uniform(self.epoch_key, -1)
            if self.known.is_known:
                _draw_links(self.known.links, self.epoch_key, self.known.r)

    def reveals(self, shown: int, other: int) -> bool:
        if shown == other:
            return False
        if self.known.is_known:
            return self.known.links[shown, other]
        return _linked(self.epoch_key, shown, other, self.known.r)


@kernel
def _linked(key: int, one: int, other: int, r: float) -> bool:
    return uniform(key, (max(one, other) << 32) + min(one, other)) < r


@kernel(forceinline=False)
def _draw_links(links: np.ndarray, key: int, r: float) -> None:
    for one in range(len(links)):
        for other in range(one):
            links[one, other] = links[other, one] = _linked(key, one, other, r)
