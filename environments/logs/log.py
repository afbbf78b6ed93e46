"""A log as counts, ready to be matched to a network."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from ..history import Counts, History
from ..network import Network
from ..support.errors import InputError
from ..support.ids import canonical, near_miss, rows_of

UNNAMED = -1


@dataclass(frozen=True, eq=False)
class Log:
    """How often each user saw and clicked each ad.

    Attributes
    ----------
    source
        What messages call the log.
    counts
        In the numbers of `users` and `ads`. The user of an anonymous impression is `UNNAMED`.
    rows, columns
        How many rows the source had, and which of its columns held what.
    """

    source: str
    users: pa.Array = field(repr=False)
    ads: tuple[str, ...]
    counts: Counts = field(repr=False)
    rows: int = 0
    columns: dict[str, str] = field(default_factory=dict)

    def totals(self) -> dict[str, int]:
        return {
            "impressions": int(self.counts.impressions.sum()),
            "clicks": int(self.counts.clicks.sum()),
            "users": len(self.users),
            "ads": len(self.ads),
        }

    def user_numbers(self, ids: Sequence[str]) -> np.ndarray:
        """The place of each user among `ids`, or -1. A last entry serves `UNNAMED`."""
        return np.append(_places(self.users, ids), -1)

    def history(self, ids: Sequence[str], ads: Sequence[str]) -> History:
        """What the log tells a world of these users and ads. Other ads are left out."""
        counts = self.counts._replace(
            users=self.user_numbers(ids)[self.counts.users],
            ads=_places(canonical(self.ads), ads)[self.counts.ads],
        )
        counts = counts.where(counts.ads >= 0)
        strangers = counts.where(counts.users < 0).by_ad(len(ads))
        return History(counts.where(counts.users >= 0), strangers)

    def history_on(self, network: Network, ads: tuple[str, ...]) -> History:
        """`history`, which the episodes on one graph share."""
        return network.once(_history, self, ads)

    def matching(self, network: Network, ads: tuple[str, ...]) -> dict[str, int]:
        """The totals, and how much of the log a world has."""
        history, totals = self.history_on(network, ads), self.totals()
        return totals | {
            "users_matched": len(np.unique(history.pairs.users)),
            "impressions_matched": int(history.pairs.impressions.sum()),
            "impressions_of_other_ads": totals["impressions"] - int(history.by_ad()[0].sum()),
        }

    def check_names(self, ids: Sequence[str], ads: Sequence[str]) -> None:
        """`check_spelling`, and refuse a log of other ads."""
        self.check_spelling(ids, ads)
        if (rows_of(ads, canonical(self.ads)) < 0).all():
            raise InputError(
                f"{self.source}: it has ads such as {self.ads[0]!r}, and none such as {ads[0]!r}; "
                "name the ads alike"
            )

    def check_spelling(
        self, ids: Sequence[str], ads: Sequence[str], settled: Iterable[str] = ()
    ) -> None:
        """Refuse a user or an ad whose counts would be lost to another spelling."""
        for noun, pair in (
            ("user", near_miss(self.users, canonical(ids), settled)),
            ("ad", near_miss(canonical(self.ads), canonical(ads))),
        ):
            if pair:
                raise InputError(
                    f"{self.source}: its {noun} {pair[0]!r} would not count as {pair[1]!r}; "
                    "write the two alike"
                )

    def to_frame(self) -> pd.DataFrame:
        users, ads, impressions, clicks = self.counts
        ids = self.users.take(pa.array(users, mask=users == UNNAMED)).to_pandas()
        names = pa.array(self.ads, pa.string()).take(ads).to_pandas()
        return pd.DataFrame(
            {"user": ids, "ad": names, "impressions": impressions, "clicks": clicks}
        )

    @property
    def nbytes(self) -> int:
        return self.users.nbytes + sum(column.nbytes for column in self.counts)

    @cached_property
    def digest(self) -> str:
        """A hash of the names and counts, however the file wrote them."""
        content = hashlib.sha256(ascii(self.ads).encode())
        for first in range(0, len(self.users), 100_000):
            content.update(ascii(self.users[first : first + 100_000].to_pylist()).encode())
        for column in self.counts:
            content.update(np.ascontiguousarray(column, np.int64).data)
        return content.hexdigest()


EMPTY_LOG = Log("the log", pa.array([], pa.string()), (), Counts(*np.zeros((4, 0), np.int64)))


def _history(network: Network, log: Log, ads: tuple[str, ...]) -> History:
    return log.history(network.ids, ads)


def _places(own: pa.Array, wanted: Sequence[str]) -> np.ndarray:
    return rows_of(own, canonical(wanted))
