"""What happened before epoch 1, as counts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .support.readonly import read_only


class Counts(NamedTuple):
    """The arrays `users`, `ads`, `impressions` and `clicks`, with an entry for each pair."""

    users: np.ndarray
    ads: np.ndarray
    impressions: np.ndarray
    clicks: np.ndarray

    def where(self, rows: np.ndarray) -> Counts:
        return Counts(*(column[rows] for column in self))

    def and_then(self, other: Counts) -> Counts:
        return Counts(*map(np.append, self, other, strict=True))

    def summed(self) -> Counts:
        """One row for each pair that has impressions, in the order of users and then ads."""
        order = np.argsort(self.users.astype(np.int64) << 32 | self.ads, kind="stable")
        users, ads = self.users[order], self.ads[order]
        starts = np.flatnonzero(np.diff(users, prepend=-2) | np.diff(ads, prepend=-2))
        sums = (np.add.reduceat(column[order], starts) for column in self[2:])
        counts = Counts(users[starts], ads[starts], *sums)
        return counts if counts.impressions.all() else counts.where(counts.impressions > 0)

    def by_ad(self, ads: int) -> np.ndarray:
        """Two rows by ad: the impressions and the clicks."""
        totals = np.zeros((2, ads), np.int64)
        np.add.at(totals[0], self.ads, self.impressions)
        np.add.at(totals[1], self.ads, self.clicks)
        return totals


@dataclass(frozen=True, eq=False)
class History:
    """A log in the numbers of one world. Its arrays are read-only.

    Attributes
    ----------
    pairs : Counts
        The counts of the world's users. No pair comes twice, and none without an impression.
    strangers : array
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
        return self.strangers + self.pairs.by_ad(self.strangers.shape[1])

    def as_one_user(self) -> Counts:
        """`by_ad`, as the counts of a user 0."""
        impressions, clicks = self.by_ad()
        ads = np.flatnonzero(impressions)
        return Counts(np.zeros_like(ads), ads, impressions[ads], clicks[ads])
