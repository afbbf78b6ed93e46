"""One ridge regression over all users, in which neighbours are expected to have similar tastes."""

import numpy as np

from ...environments import Network, World
from ..parameters import NonNegative, Positive, built_in
from .base import LinearPolicy
from .ridge import Ridge

MOST_UNKNOWNS = 6000


@built_in
class GOBLin(LinearPolicy):
    """Optimism in one ridge regression over all users' tastes, tied along the graph.

    After Cesa-Bianchi et al. (2013). The prior precision is `ridge * (I + L) ⊗ I`, `L` being the
    graph's Laplacian. The posterior is exact, and the score is that of `linucb`.
    """

    exploration: NonNegative | None = None
    ridge: Positive = 1.0

    def objection(self, world: World) -> str | None:
        if world.ad_features.shape[1] and _unknowns(world) > MOST_UNKNOWNS:
            return (
                f"it takes at most {MOST_UNKNOWNS:,} unknowns, users times 1 + ad features, "
                f"and here are {_unknowns(world):,}"
            )
        return super().objection(world)

    def extra_bytes(self, world: World) -> int:
        # At worst one line holds all users: a triangle of unknowns, and the paths into it.
        unknowns = _unknowns(world)
        return Ridge.bytes_for(world) + 4 * unknowns * (unknowns + 3 * world.users)

    def start(self, world: World, rng: np.random.Generator) -> None:
        lines = world.network.once(elimination_lines)
        self.prepare(world, rng, Ridge(world, self.ridge, lines=lines))
        for user, other in zip(*world.network.neighbours.nonzero(), strict=True):
            if len(lines[user]) > len(lines[other]):
                self.model.tie(user, other)


def _unknowns(world: World) -> int:
    return world.users * (1 + world.ad_features.shape[1])


def elimination_lines(network: Network) -> list[list[int]]:
    """Each user's way down from a root, in a forest where of two neighbours one is above the other.

    A view costs the square of its user's line. Eliminating first whoever has the fewest
    neighbours left keeps lines short: on a star, a follower's is the influencer and themselves.
    """
    linked = network.neighbours.astype(bool).toarray()
    degrees, turns = linked.sum(axis=1), np.zeros(network.users, int)
    left_with = {}
    for turn in range(network.users):
        user = int(degrees.argmin())
        left_with[user] = others = np.flatnonzero(linked[user])
        linked[others] |= linked[user]
        linked[others, others] = linked[others, user] = False
        degrees[others] = linked[others].sum(axis=1)
        degrees[user], turns[user] = network.users, turn
    lines: list[list[int]] = [[] for _ in range(network.users)]
    for user, others in reversed(left_with.items()):
        lines[user] = [*(lines[others[turns[others].argmin()]] if len(others) else []), user]
    return lines
