"""What a policy needs in order to say what serving a user is worth."""

import numpy as np

from ...environments import DIRECT, World
from ...environments.kinds.cascade import expected_reach
from ...environments.native import compiled


@compiled
class Bids:
    """Weighs a user's rate by the clicks that their click brings, and keeps the ad bid for.

    That gain starts as one cascade's worth of guess, and is then learned from their cascades.
    Without a budget, nothing is kept.
    """

    def __init__(self, world: World) -> None:
        self.is_wanted = world.schedule.budget is not None
        users = world.users * self.is_wanted
        self.reach = (
            world.network.once(expected_reach, world.cascade.chance) if users else np.zeros(0)
        )
        self.cascades, self.cascade_clicks = np.zeros((2, users))
        self.ad, self.epoch = np.zeros((2, users), np.int64)

    def worth(self, user: int, rate: float, followers_rate: float) -> float:
        expected = self.reach[user] * followers_rate + self.cascade_clicks[user]
        return rate * (1 + expected / (1 + self.cascades[user]))

    def observe(self, user: int, clicked: bool, how: int, reward: int) -> None:
        if self.is_wanted and how == DIRECT and clicked:
            self.cascades[user] += 1.0
            self.cascade_clicks[user] += reward - 1

    def promise(self, user: int, epoch: int, ad: int) -> None:
        """A user who is bought on the strength of a draw should see the ad of that draw."""
        self.ad[user], self.epoch[user] = ad, epoch

    def is_promised(self, user: int, epoch: int) -> bool:
        return self.is_wanted and self.epoch[user] == epoch
