"""Epsilon-greedy, with a linear program deciding who explores."""

import hashlib
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from ...environments import History, Network, World
from ...environments.native import prefetch
from ..parameters import Positive, built_in
from ..policy import Policy
from ..toolkit.covering import Cover, solve_cover
from ..toolkit.estimates import RankedMeans
from ..toolkit.selection import random_below
from .credit import Credit, Reward

Gap = Annotated[float, Field(ge=1e-12, le=1)]


@built_in
class EpsilonGreedyLP(Policy):
    """The ads paper's Algorithm 3: each user explores as much as their place in the graph asks.

    User `u` tries a random ad with probability `z[u] * min(1, c * ads / (d**2 * epoch))`, where
    `z` is the cheapest way for everyone to get one unit of exploration from themselves and those
    they follow. An `influencer_cost` above 1 spares influencers.
    """

    c: Positive = 1.0
    d: Gap = 0.5
    reward: Reward = "click"
    influencer_cost: Positive = 1.0

    pair_bytes = 28

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.ads = world.ads
        self.cover = world.network.once(exploration_cover, self.influencer_cost)
        self.z = self.cover.z
        self.means = RankedMeans(world.users, world.ads)
        self.credit = Credit(self.means, world, self.reward)
        self.epsilon = 1.0

    def begin_epoch(self, epoch: int) -> None:
        self.epsilon = min(1.0, self.c * self.ads / (self.d * self.d * epoch))

    def choose(self, user: int, epoch: int) -> int:
        if self.z[user] > 0 and self.rng.random() < self.z[user] * self.epsilon:
            return random_below(self.ads, self.rng)
        return self.means.best(user, self.rng)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.credit.observe(user, ad, clicked, how, reward)

    def prefetch(self, user: int, ad: int, how: int) -> None:
        self.credit.prefetch(user, ad, how)
        prefetch(self.z, user, 0)

    def likely_ad(self, user: int) -> int:
        return self.means.leader[user]

    def recall(self, history: History) -> None:
        self.credit.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return self.credit.rates()

    def measures(self) -> dict[str, float]:
        return {"lp_gap": self.cover.gap} if self.cover.gap else {}


def exploration_cover(network: Network, influencer_cost: float) -> Cover:
    """Solve the paper's Equation 1, in which row `i` holds `i` and those whom `i` follows."""
    # The optimum is seldom unique. Costs that differ slightly by id settle it, in any user order.
    hashes = b"".join(
        hashlib.blake2b(name.encode(), digest_size=4).digest() for name in network.ids
    )
    cost = 1 + 0.001 * np.frombuffer(hashes, "<u4") / 2**32
    cost[network.influencers] *= influencer_cost
    return solve_cover((network.adjacency.T + sparse.eye_array(network.users)).tocsr(), cost)
