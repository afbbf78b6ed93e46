"""Upper confidence bounds, one learner per user."""

import math
from typing import Annotated, Literal

import numpy as np

from ...environments import DIRECT, World
from ...environments.support.spec import AnyCase
from ..policy import NonNegative, Policy, built_in
from ..toolkit.estimates import UpperBounds

Reward = Annotated[Literal["cascade", "click"], AnyCase]


@built_in
class UCBUserWise(Policy):
    """The ads paper's Algorithm 1: a separate UCB learner for each user.

    It plays the greatest `mean + sqrt(exploration * ln(epoch) / count)`. With `reward =
    "cascade"`, a user who has followers is credited with their clicks too, and so learns from
    direct impressions only: a cascaded view measures something else.
    """

    reward: Reward = "cascade"
    exploration: NonNegative = 1.0

    pair_bytes = 24
    per_user = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.bounds = UpperBounds(world.users, world.ads, rng)
        self.earns_cascades = (world.follower_counts > 0) & (self.reward == "cascade")
        self.scale = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.scale = math.sqrt(self.exploration * math.log(epoch))

    def choose(self, user: int, epoch: int) -> int:
        return self.bounds.best(user, self.scale)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        if how == DIRECT or not self.earns_cascades[user]:
            self.bounds.add(user, ad, reward if self.earns_cascades[user] else int(clicked))
