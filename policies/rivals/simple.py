"""The policies that any other should beat."""

import numpy as np

from ...environments import History, World
from ..parameters import built_in
from ..policy import Policy
from ..toolkit.estimates import RankedMeans, mean_of
from ..toolkit.selection import random_below


@built_in
class Random(Policy):
    """Shows any ad with equal chance, and learns nothing."""

    pair_bytes = 0

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.ads = world.ads

    def choose(self, user: int, epoch: int) -> int:
        return random_below(self.ads, self.rng)


@built_in
class Greedy(Policy):
    """Each user sees each ad once, then always their best mean."""

    pair_bytes = 20

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.means = RankedMeans(world.users, world.ads)
        self.means.mean[:] = np.inf

    def choose(self, user: int, epoch: int) -> int:
        return self.means.best(user, self.rng)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.means.add(user, ad, int(clicked))

    def prefetch(self, user: int, ad: int, how: int) -> None:
        self.means.prefetch(user, ad)

    def recall(self, history: History) -> None:
        self.means.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return mean_of(*self.means.by_ad())
