"""What happened before epoch 1, as counts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .support.readonly import read_only


class Counts(NamedTuple):
    """Four columns of whole numbers, with a row for each pair of a user and an ad."""

    users: np.ndarray
    ads: np.ndarray
    impressions: np.ndarray
    clicks: np.ndarray


@dataclass(frozen=True, eq=False)
class History:
    """A log in the numbers of one world. Its arrays are read-only.

    Attributes
    ----------
    pairs
        The counts of the world's users. No pair comes twice, and none without an impression.
    strangers
        Two rows by ad: the impressions and clicks of people who are unnamed, or not in the world.
    """

    pairs: Counts
    strangers: np.ndarray

    def __post_init__(self) -> None:
        columns = (read_only(np.ascontiguousarray(column, np.int64)) for column in self.pairs)
        vars(self).update(pairs=Counts(*columns), strangers=read_only(self.strangers))

    def __reduce__(self) -> tuple[Any, ...]:
        return History, (self.pairs, self.strangers)

    def by_ad(self) -> np.ndarray:
        """Two rows by ad: everyone's impressions and clicks, the strangers' included."""
        totals = self.strangers.copy()
        np.add.at(totals[0], self.pairs.ads, self.pairs.impressions)
        np.add.at(totals[1], self.pairs.ads, self.pairs.clicks)
        return totals

    def as_one_user(self) -> Counts:
        """`by_ad`, as the counts of a user 0."""
        impressions, clicks = self.by_ad()
        ads = np.flatnonzero(impressions)
        return Counts(np.zeros_like(ads), ads, impressions[ads], clicks[ads])
