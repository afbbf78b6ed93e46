"""Clusters of users, found by cutting a graph between those whose tastes prove to differ."""

import math

import numpy as np
from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from ...environments import History, World
from ...environments.native import compiled, is_compiled, kernel
from ..parameters import NonNegative, Positive, built_in
from ..toolkit.estimates import Means
from ..toolkit.replay import run_method
from .base import LinearPolicy
from .ridge import Ridge

LINK_BYTES = 60  # While the graph is drawn.


@built_in
class CLUB(LinearPolicy):
    """Optimism in a ridge regression for each cluster of users with similar tastes.

    After Gentile et al. (2014). A graph over users starts random, or `complete`. An edge is cut
    once its users' own estimates differ by more than the sum of their radii, each
    `cut * sqrt((1 + ln(1 + n)) / (1 + n))` after `n` views. A user chooses as `linucb` would on
    all the views of their component.
    """

    exploration: NonNegative | None = None
    ridge: Positive = 0.3
    cut: NonNegative = 1.0
    complete: bool = False

    pair_bytes = 20

    def extra_bytes(self, world: World) -> int:
        links = LINK_BYTES * self.density(world.users) * world.users**2
        each = 8 * (world.ad_features.shape[1] + 8)
        return 2 * Ridge.bytes_for(world) + int(links) + each * world.users

    def density(self, users: int) -> float:
        return 1.0 if self.complete else min(1.0, 3 * math.log(users) / users)

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.prepare(world, rng, Ridge(world, self.ridge))
        self.own, self.seen = Ridge(world, self.ridge), Means(world.users, world.ads)
        self.graph = Components(world.users, self.density(world.users), rng)
        self.tastes = np.zeros((world.users, len(self.own.z)))
        self.views, self.radii = np.zeros(world.users), np.full(world.users, self.cut)

    def row_of(self, user: int) -> int:
        return self.graph.head[user]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.scale.add(clicked)
        self.seen.add(user, ad, int(clicked))
        self.model.add(self.graph.head[user], ad, 1.0, float(int(clicked)))
        self.own.add(user, ad, 1.0, float(int(clicked)))
        self.views[user] += 1.0
        self.locate(user)
        self.cut_unlike(user)

    def recall(self, history: History) -> None:
        pairs = history.pairs
        self.scale.recall(history)
        self.seen.add_counts(pairs)
        self.model.add_counts(pairs._replace(users=self.graph.head[pairs.users]))
        self.own.add_counts(pairs)
        np.add.at(self.views, pairs.users, pairs.impressions)
        run_method(self, "review_all", is_compiled(type(self)))

    def review_all(self) -> None:
        for user in range(len(self.views)):
            self.locate(user)
        for user in range(len(self.views)):
            self.cut_unlike(user)

    def locate(self, user: int) -> None:
        taste = self.own.fitted(user)
        for axis in range(len(taste)):
            self.tastes[user, axis] = taste[axis]
        views = self.views[user]
        self.radii[user] = self.cut * math.sqrt((1 + math.log(1 + views)) / (1 + views))

    def cut_unlike(self, user: int) -> None:
        while True:
            other = _first_unlike(self.tastes, self.radii, user, self.graph.neighbours(user))
            if other < 0:
                break
            if self.graph.cut_parts(user, other):
                self.pool(user)
                self.pool(other)

    def pool(self, head: int) -> None:
        """Fit a regression to all the views of this user's component, with them as its head."""
        members = self.graph.gather(head)
        self.model.forget(head)
        for ad in range(self.world.ads):
            views = clicks = 0.0
            for member in members:
                views += self.seen.count(member, ad)
                clicks += self.seen.total(member, ad)
            if views:
                self.model.add(head, ad, views, clicks / views)

    def measures(self) -> dict[str, float]:
        return {"clusters": len(np.unique(self.graph.head))}


@compiled
class Components:
    """A random graph that loses edges. Each component is known by one member, its `head`."""

    def __init__(self, users: int, density: float, rng: np.random.Generator) -> None:
        pairs = rng.choice(users**2, rng.binomial(users**2, density), replace=False, shuffle=False)
        drawn = sparse.coo_array((np.ones(len(pairs), bool), np.divmod(pairs, users)), (users,) * 2)
        upper = sparse.triu(drawn, 1)
        links = (upper + upper.T).tocsr()
        self.starts, self.ends = links.indptr[:-1].astype(int), links.indptr[1:].astype(int)
        self.others = links.indices.astype(np.int32)
        labels = connected_components(links)[1]
        self.head = np.unique(labels, return_index=True)[1][labels]
        self.queue, self.is_queued = np.zeros(users, np.int64), np.zeros(users, bool)

    def neighbours(self, user: int) -> np.ndarray:
        return self.others[self.starts[user] : self.ends[user]]

    def cut_parts(self, user: int, other: int) -> bool:
        """Remove an edge, and say whether that leaves its ends in two components."""
        self.drop(user, other)
        self.drop(other, user)
        return self.search(user, other) > 0

    def drop(self, user: int, other: int) -> None:
        at = self.starts[user]
        while self.others[at] != other:
            at += 1
        self.ends[user] -= 1
        self.others[at] = self.others[self.ends[user]]

    def gather(self, head: int) -> np.ndarray:
        """Make this user the head of their component, and return its members."""
        members = self.queue[: self.search(head, -1)]
        for member in members:
            self.head[member] = head
        return members

    def search(self, start: int, goal: int) -> int:
        return _search(self.starts, self.ends, self.others, self.queue, self.is_queued, start, goal)


@kernel(forceinline=False)
def _search(
    starts: np.ndarray,
    ends: np.ndarray,
    others: np.ndarray,
    queue: np.ndarray,
    is_queued: np.ndarray,
    start: int,
    goal: int,
) -> int:
    """Queue all who can be reached from `start`, and count them. 0 if `goal` is among them."""
    queue[0], is_queued[start] = start, True
    done, count, is_found = 0, 1, False
    while done < count and not is_found:
        for other in others[starts[queue[done]] : ends[queue[done]]]:
            if not is_queued[other]:
                queue[count], is_queued[other] = other, True
                count += 1
                is_found |= other == goal
        done += 1
    for user in queue[:count]:
        is_queued[user] = False
    return 0 if is_found else count


@kernel(forceinline=False)
def _first_unlike(tastes: np.ndarray, radii: np.ndarray, user: int, others: np.ndarray) -> int:
    """One of `others` whose taste is too far from the user's, or -1."""
    for other in others:
        squares = 0.0
        for axis in range(tastes.shape[1]):
            squares += (tastes[user, axis] - tastes[other, axis]) ** 2
        if squares > (radii[user] + radii[other]) ** 2:
            return other
    return -1
