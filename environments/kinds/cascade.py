"""The `[cascade]` table: how far a click travels, and with what chance along each edge."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..native import kernel
from ..network import Network
from ..support.errors import InputError
from ..support.readonly import read_only
from ..support.spec import AnyCase, Share, Spec

MOST_HOPS = 2**31 - 1


class Cascade(Spec):
    hops: Annotated[Annotated[int, Field(ge=1, le=MOST_HOPS)] | Literal["all"], AnyCase] = 1
    chance: Annotated[Share | Literal["weights", "shared"], AnyCase] = 1.0
    samples: int | None = Field(default=None, ge=16, le=10**9)

    @property
    def most_hops(self) -> int:
        return MOST_HOPS if self.hops == "all" else self.hops

    @property
    def is_sampled(self) -> bool:
        """Whether values are estimated from samples. Up to two hops, they are exact."""
        return self.most_hops > 2


def check_samples_are_used(cascades: Sequence[Cascade]) -> None:
    """In a sweep over `hops`, it is enough that some point uses them."""
    if any(c.samples for c in cascades) and not any(c.samples and c.is_sampled for c in cascades):
        raise InputError(
            "cascade.samples means nothing up to two hops, where values are exact; "
            "raise hops, or remove it"
        )


def edge_chances(network: Network, chance: float | str) -> np.ndarray:
    """The chance of each edge or, where all are equal, of as many edges as any one user has."""
    if chance == "weights":
        return network.weights_as_chances
    if chance == "shared":
        return read_only(1 / np.bincount(network.followers)[network.followers])
    return read_only(np.full(network.follower_counts.max(), chance, float))


def expected_reach(network: Network, chance: float | str) -> np.ndarray:
    """How many followers each user's click is expected to reach."""
    if not isinstance(chance, str):
        return chance * network.follower_counts.astype(float)
    sources = np.repeat(np.arange(network.users), network.follower_counts)
    return np.bincount(sources, network.once(edge_chances, chance), network.users).astype(float)


@kernel
def chances_between(chances: np.ndarray, first: int, end: int) -> np.ndarray:
    """The entries, in an array like that of `edge_chances`, of one user's edges."""
    start = first if end <= len(chances) else 0
    return chances[start : start + end - first]
