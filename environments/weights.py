"""The weights of a network's edges. Their faults wait until something uses them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .support.errors import InputError


class ListedWeights(NamedTuple):
    """A weight for each listed edge: NaN where it is missing, and infinity where unreadable."""

    values: np.ndarray
    source: str  # the column or attribute
    where: Callable[[int], str]


@dataclass(frozen=True, eq=False)
class Weights:
    """Weights in the order of `Network.followers`, or else the `fault` that makes them unusable."""

    source: str
    values: np.ndarray | None = None
    fault: str | None = None
    fault_as_chances: str | None = None

    @classmethod
    def align(
        cls, listed: ListedWeights, kept: np.ndarray, pairs: np.ndarray, mutual: bool
    ) -> Weights:
        """`pairs` holds `user << 32 | follower` for each listed edge in the mask `kept`."""
        values = listed.values[kept]

        def cite(edge: int | np.integer) -> str:
            return listed.where(int(np.flatnonzero(kept)[edge]))

        if (faulty := ~np.isfinite(values)).any():
            edge = faulty.argmax()
            problem = "missing" if np.isnan(values[edge]) else "unreadable"
            return cls(
                listed.source,
                fault=f"{cite(edge)}: the weight ({listed.source}) is {problem}; "
                "write a number such as 0.25, 25% or 1200",
            )
        no_chance = None
        # Rows that were dropped as no ties count too: a chance below zero is a mistake.
        if (outside := (listed.values < 0) | (kept & (listed.values > 1))).any():
            row = int(outside.argmax())
            no_chance = (
                f"{listed.where(row)}: the weight {listed.values[row]} ({listed.source}) is "
                "not a chance; scale the weights to lie from 0 to 1"
            )
        order = np.argsort(pairs)
        pairs, ordered = pairs[order], values[order]
        repeat = np.flatnonzero(pairs[1:] == pairs[:-1])
        if (clashes := repeat[ordered[repeat] != ordered[repeat + 1]]).size:
            one, other = sorted(order[clashes[0] : clashes[0] + 2])
            return cls(
                listed.source,
                fault=f"{cite(one)} has the weight {values[one]}, but {cite(other)} joins the "
                f"same users with {values[other]}; keep one weight",
            )
        ordered = np.delete(ordered, repeat)
        if mutual:
            pairs = np.delete(pairs, repeat)
            both_ways = np.concatenate([pairs, (pairs & 0xFFFFFFFF) << 32 | pairs >> 32])
            ordered = ordered.take(np.argsort(both_ways), mode="wrap")
        return cls(listed.source, ordered, fault_as_chances=no_chance)

    def in_file(self, name: str) -> Weights:
        """The same weights, whose faults name their file."""
        fault, as_chances = (f and f"{name}: {f}" for f in (self.fault, self.fault_as_chances))
        return replace(self, fault=fault, fault_as_chances=as_chances)

    def checked(self, as_chances: bool = False) -> np.ndarray:
        if self.values is None:
            raise InputError(self.fault)
        if as_chances and self.fault_as_chances:
            raise InputError(self.fault_as_chances)
        return self.values
