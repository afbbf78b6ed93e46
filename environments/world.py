"""What a policy is told, and what the scheduler asks of it."""

import copy
import math
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from .features import Features
from .feedback import Feedback
from .history import History
from .kinds.cascade import Cascade, chances_between, edge_chances
from .kinds.schedule import Schedule
from .native import ANY_COLUMN, compiled
from .network import Network
from .private_network import PrivateNetwork
from .support.errors import InputError
from .support.readonly import read_only

# How an observation came about.
DIRECT, CASCADE, SIDE = 0, 1, 2
# In a `prefetch`: the user is about to be chosen for.
ANY_AD = ANY_COLUMN
# The `epochs` of a world whose end is not known.
NO_HORIZON = 10**12


class UnusableWeights(InputError):
    """Compiled code cannot hold text, so it passes the message as an array of bytes."""

    def __init__(self, message: Any) -> None:
        super().__init__(message if isinstance(message, str) else bytes(message).decode())


@compiled
class World:
    """All that a policy may know: the graph, roles, ads, horizon, schedule, cascade and feedback.

    Its arrays are read-only. Compiled methods can use every attribute but `network`, `history`,
    and the scenario's tables `schedule` and `cascade`.

    Attributes
    ----------
    users, ads, epochs : int
        Counts. Users and ads are numbered from 0.
    influencers : array of int
        Their numbers, the most followed first.
    is_influencer, follower_counts : array
        By user.
    has_weights : bool
        Whether the edges came with weights.
    ad_features, user_features : array
        A row for each ad or user, and no columns where there are no features.
    hops : int
        How many edges a click can travel.
    influencers_every, audience_share, learn_every, delay
        The schedule's keys.
    budget : float
        What can be spent in an epoch. Infinite if there is no budget.
    costs : array
        What each user's impression costs, or 0 if it is free.
    feedback : Feedback
        The graph over ads.
    network : Network
        The graph over users.
    """

    def __init__(
        self,
        network: Network,
        ads: int,
        epochs: int,
        schedule: Schedule,
        cascade: Cascade,
        feedback: Feedback,
        features: Features,
        history: History | None = None,
        may_be_late: bool = False,
    ) -> None:
        self.network, self.schedule, self.cascade = network, schedule, cascade
        self.history = history
        self.users = network.users
        self.ads = ads
        self.epochs = epochs
        self.influencers_every = schedule.influencers_every
        self.audience_share = schedule.audience_share
        self.learn_every, self.delay = schedule.learn_every, schedule.delay
        self.may_be_late = may_be_late or self.is_late
        self.budget = math.inf if schedule.budget is None else schedule.budget
        self.costs = network.once(_costs, schedule)
        self.hops = min(cascade.most_hops, max(1, network.users - 1))
        self.feedback = feedback
        self.ad_features, self.user_features = features
        self.influencers = network.influencers
        self.is_influencer = network.is_influencer
        self.follower_counts = network.follower_counts
        self.offsets = network.offsets
        self.followers = network.followers.view(np.uint32)
        self.has_weights = network.has_weights
        self._weights, self._weights_fault = network.once(_weights_or_fault)
        self._chances = network.once(edge_chances, cascade.chance)

    def with_network(self, network: Network) -> World:
        """The same users and rules on other edges."""
        features = Features(self.ad_features, self.user_features)
        rules = self.schedule, self.cascade, self.feedback
        return World(
            network, self.ads, self.epochs, *rules, features, self.history, self.may_be_late
        )

    def private(self) -> World:
        """The same world for the user's code, which cannot change this one through it."""
        private = copy.copy(self)
        private.network, private.feedback = PrivateNetwork.of(self.network), self.feedback.view()
        return private

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self).update({k: read_only(v) for k, v in state.items() if isinstance(v, np.ndarray)})

    @property
    def has_horizon(self) -> bool:
        """False in live use without `epochs`, which is then 10¹²."""
        return self.epochs < NO_HORIZON

    @property
    def is_late(self) -> bool:
        """Whether outcomes are held, rather than observed as they happen."""
        return self.learn_every > 0 or self.delay > 0

    def known_by(self, epoch: int) -> int:
        """The first epoch that starts with all the outcomes of `epoch` observed."""
        earliest = epoch + max(self.delay, 1)
        return earliest + (1 - earliest) % max(self.learn_every, 1)

    def followers_of(self, user: int) -> np.ndarray:
        """The numbers of the user's followers, ascending."""
        first, end = self._edges_of(user)
        # Signed, so that a difference of two users can be negative.
        return self.followers[first:end].view(np.int32)

    @property
    def weights(self) -> np.ndarray:
        """The weight of each edge, user by user. Reading faulty ones is an error."""
        if len(self._weights_fault):
            raise UnusableWeights(self._weights_fault)
        return self._weights

    def weights_of(self, user: int) -> np.ndarray:
        """The weights of the edges to `followers_of(user)`."""
        first, end = self._edges_of(user)
        return self.weights[first:end]

    def chances_of(self, user: int) -> np.ndarray:
        """The chance that the user's click reaches each of `followers_of(user)`."""
        first, end = self._edges_of(user)
        return chances_between(self._chances, first, end)

    def reach(self) -> sparse.csr_array:
        """All those chances, as a matrix of users by their followers. For Python only."""
        chances = np.resize(self._chances, len(self.followers))
        return sparse.csr_array((chances, self.network.followers, self.offsets), (self.users,) * 2)

    def _edges_of(self, user: int) -> tuple[int, int]:
        if not 0 <= user < self.users:
            raise IndexError("users run from 0 to world.users - 1")
        return self.offsets[user], self.offsets[user + 1]


class Learner(Protocol):
    """The side of a policy that the scheduler sees; `adcascade.policies.Policy` documents it."""

    def start(self, world: World, rng: np.random.Generator) -> None: ...
    def recall(self, history: History) -> None: ...
    def begin_epoch(self, epoch: int) -> None: ...
    def choose(self, user: int, epoch: int) -> int: ...
    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None: ...


def is_bidding(policy: Learner, world: World) -> bool:
    """Whether the policy chooses its audience."""
    return world.schedule.budget is not None and callable(getattr(policy, "priority", None))


def _costs(network: Network, schedule: Schedule) -> np.ndarray:
    return read_only(
        np.zeros(network.users) if schedule.budget is None else schedule.costs(network)
    )


def _weights_or_fault(network: Network) -> tuple[np.ndarray, np.ndarray]:
    try:
        return network.weights, np.frombuffer(b"", np.uint8)
    except InputError as error:
        return read_only(np.zeros(0)), np.frombuffer(str(error).encode(errors="replace"), np.uint8)
