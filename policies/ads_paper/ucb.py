"""Upper confidence bounds, one learner per user."""

import math

import numpy as np

from ...environments import History, World
from ..parameters import NonNegative, built_in
from ..policy import Policy
from ..toolkit.estimates import UpperBounds
from .credit import Credit, Reward


@built_in
class UCBUserWise(Policy):
    """The ads paper's Algorithm 1: a separate UCB learner for each user.

    It plays the greatest `mean + sqrt(exploration * ln(epoch) / count)`. With `reward =
    "cascade"`, a user who has followers is credited with their clicks too.
    """

    reward: Reward = "cascade"
    exploration: NonNegative = 1.0

    pair_bytes = 32
    per_user = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.bounds = UpperBounds(world.users, rng.permutation(world.ads))
        self.credit = Credit(self.bounds, world, self.reward)
        self.scale = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.scale = math.sqrt(self.exploration * math.log(epoch))

    def priority(self, user: int, epoch: int) -> float:
        slot = self.bounds.slot_of[self.bounds.best(user, self.scale)]
        return self.bounds.bound(user, slot, self.scale)

    def choose(self, user: int, epoch: int) -> int:
        return self.bounds.best(user, self.scale)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.credit.observe(user, ad, clicked, how, reward)

    def prefetch(self, user: int, ad: int, how: int) -> None:
        self.credit.prefetch(user, ad, how)

    def likely_ad(self, user: int) -> int:
        return self.bounds.best(user, self.scale)

    def recall(self, history: History) -> None:
        self.credit.add_counts(history.pairs)

    def estimates(self) -> np.ndarray:
        return self.credit.rates()
