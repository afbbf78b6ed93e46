"""What a policy is told, and what the scheduler asks of it."""

import copy
from typing import Any, Protocol

import numpy as np

from .feedback import Feedback
from .native import compiled
from .network import Network
from .private_network import PrivateNetwork
from .support.readonly import read_only

# How an observation came about.
DIRECT, CASCADE, SIDE = 0, 1, 2


@compiled
class World:
    """All that a policy may know: the graph, roles, ads, horizon, schedule and feedback.

    `users` and `ads` are counts, and both are numbered from 0. Compiled methods can use every
    attribute but `network`.
    """

    def __init__(
        self,
        network: Network,
        ads: int,
        epochs: int,
        influencers_every: int = 1,
        audience_share: float = 1.0,
        feedback: Feedback | None = None,
    ) -> None:
        self.network = network
        self.users = network.users
        self.ads = ads
        self.epochs = epochs
        self.influencers_every = influencers_every
        self.audience_share = audience_share
        self.feedback = feedback or Feedback()
        self.influencers = network.influencers
        self.is_influencer = network.is_influencer
        self.follower_counts = network.follower_counts
        self.offsets = network.offsets
        self.followers = network.followers.view(np.uint32)

    def private(self) -> "World":
        """The same world for the user's code, which cannot change this one through it."""
        private = copy.copy(self)
        private.network, private.feedback = PrivateNetwork.of(self.network), self.feedback.view()
        return private

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self).update({k: read_only(v) for k, v in state.items() if isinstance(v, np.ndarray)})

    def followers_of(self, user: int) -> np.ndarray:
        if not 0 <= user < self.users:
            raise IndexError("followers_of takes a user from 0 to world.users - 1")
        # Signed, so that a difference of two users can be negative.
        return self.followers[self.offsets[user] : self.offsets[user + 1]].view(np.int32)


class Learner(Protocol):
    """The side of a policy that the scheduler sees; `adcascade.policies.Policy` documents it."""

    def start(self, world: World, rng: np.random.Generator) -> None: ...
    def begin_epoch(self, epoch: int) -> None: ...
    def choose(self, user: int, epoch: int) -> int: ...
    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None: ...
