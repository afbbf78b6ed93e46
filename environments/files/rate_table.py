"""A user's own click rates, ready to be matched to a network."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..support.errors import InputError
from ..support.ids import canonical, look_alikes, near_miss, rows_of


@dataclass(frozen=True, eq=False)
class RateTable:
    """Click rates by user and ad.

    Attributes
    ----------
    source
        What messages call the table.
    users
        The id of each row, or None if the rows are in the network's order.
    rates
        Users by ads, with NaN where the table gives none.
    row_counts
        How many rows of the source each user has.
    """

    source: str
    ads: tuple[str, ...]
    users: pa.Array | None = field(repr=False)
    rates: np.ndarray = field(repr=False)
    row_counts: np.ndarray = field(repr=False)

    def for_users(self, ids: Sequence[str], fill: float | None = None) -> np.ndarray:
        """A new array of the rates of these users, with `fill` where the table has none."""
        if fill is not None and not 0 <= fill <= 1:
            raise InputError(f"fill = {fill} is not a click rate; give a number from 0 to 1")
        rows = self._rows_of(ids)
        rates = self.rates.take(rows, axis=0)
        rates[rows < 0] = np.nan
        missing = np.isnan(rates)
        if fill is not None:
            self._refuse_near_misses(ids, rows, missing.any(axis=1))
            rates[missing] = fill
        elif missing.any():
            user, ad = divmod(int(missing.argmax()), len(self.ads))
            what = "no row" if rows[user] < 0 else f"no rate of ad {self.ads[ad]!r}"
            raise InputError(
                f"{self.source}: there is {what} for user {ids[user]!r} ({missing.sum():,} of "
                f"{missing.size:,} rates missing); add what is missing, or set fill to a rate"
            )
        return rates

    def matching(self, ids: Sequence[str]) -> dict[str, int]:
        """How many of these users' rates the table lacks, and how many of its rows are others'."""
        rows = self._rows_of(ids)
        rows = rows[rows >= 0]
        given = (~np.isnan(self.rates)).sum(axis=1)[rows].sum()
        return {
            "rates_filled": len(ids) * len(self.ads) - int(given),
            "rows_unmatched": int(np.delete(self.row_counts, rows).sum()),
        }

    @cached_property
    def digest(self) -> str:
        """A hash of the users, ads and rates, however the file wrote them."""
        users = None if self.users is None else self.users.to_pylist()
        content = hashlib.sha256(ascii((self.ads, users)).encode())
        content.update(self.rates.data)
        return content.hexdigest()

    def _refuse_near_misses(self, ids: Sequence[str], rows: np.ndarray, filled: np.ndarray) -> None:
        """A fill must not stand in for a rate that the table has under another spelling."""
        if self.users is None or not filled.any():
            return
        unmatched = self.users.take(np.delete(np.arange(len(self.users)), rows[rows >= 0]))
        if pair := near_miss(unmatched, canonical(ids).filter(filled)):
            raise InputError(
                f"{self.source}: {pair[0]!r} matches nobody, while the network's {pair[1]!r} "
                "would get the fill; write the two alike"
            )
        if pair := look_alikes(self.ads):
            raise InputError(
                f"{self.source}: {pair[0]!r} and {pair[1]!r} would be two ads, with the fill in "
                "their gaps; write the two alike"
            )

    def _rows_of(self, ids: Sequence[str]) -> np.ndarray:
        """Each user's row, or -1."""
        if self.users is not None:
            return rows_of(ids, self.users)
        if len(self.rates) != len(ids):
            raise InputError(
                f"{self.source}: there are {len(self.rates):,} rows for {len(ids):,} users; "
                "give a row for each user, in the network's order"
            )
        return np.arange(len(ids))
