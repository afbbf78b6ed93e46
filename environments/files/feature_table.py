"""The features of ads or of users, ready to be matched to a scenario's."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..support.errors import InputError
from ..support.ids import rows_of
from ..support.readonly import read_only


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A row of numbers for each ad or each user.

    Attributes
    ----------
    source, subject
        What messages call the table, and one of its rows: "ad" or "user".
    names
        The name of each row, or None if the rows are in the scenario's order.
    columns
        The name of each feature. An indicator's is `column=value`.
    """

    source: str
    subject: str
    names: pa.Array | None = field(repr=False)
    columns: tuple[str, ...]
    values: np.ndarray = field(repr=False)

    def for_names(self, names: Sequence[str]) -> np.ndarray:
        """The rows of these ads or users, in their order."""
        if self.names is None:
            if len(self.values) != len(names):
                raise InputError(
                    f"{self.source}: there are {len(self.values):,} rows for {len(names):,} "
                    f"{self.subject}s; give a row for each, in their order"
                )
            return read_only(self.values)
        rows = rows_of(names, self.names)
        if missing := np.flatnonzero(rows < 0).tolist():
            raise InputError(
                f"{self.source}: there is no row for {self.subject} {names[missing[0]]!r} "
                f"({len(missing):,} of {len(names):,} missing); add it, or write the names alike"
            )
        return read_only(self.values[rows])

    @cached_property
    def digest(self) -> str:
        """A hash of the names and numbers, however the file wrote them."""
        names = None if self.names is None else self.names.to_pylist()
        return hashlib.sha256(
            ascii((names, self.values.shape)).encode() + self.values.data
        ).hexdigest()
