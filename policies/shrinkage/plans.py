"""Each user's best ad, which is kept for as long as it seems to lead."""

import math

import numpy as np

from ...environments import World
from ...environments.native import aligned_zeros, apart, compiled, prefetch, top_two
from ..toolkit.selection import best_ad
from .beliefs import Beliefs
from .gains import Gains
from .lessons import Lessons
from .level import D, F, shrunk
from .pending import Pending
from .scores import Attitude, score_ads


@compiled
class Plans:
    """Scoring every ad is the costly step. Between times, only the planned ad's score is followed.

    That is taken to be `gain * (mean + boldness * width)`, with the first and third held fixed.
    """

    def __init__(
        self,
        world: World,
        beliefs: Beliefs,
        pending: Pending,
        lessons: Lessons,
        rng: np.random.Generator,
    ) -> None:
        self.beliefs, self.pending, self.rng = beliefs, pending, rng
        self.lessons, self.is_influencer = lessons, world.is_influencer
        self.gains = Gains(world, beliefs.users)
        self.scores = aligned_zeros((world.ads,))
        self.ad, self.review = np.zeros(world.users, np.uint32), np.zeros(world.users, np.int64)
        self.gain, self.boldness, self.runner_up = np.zeros((3, world.users))

    def prefetch(self, user: int) -> None:
        prefetch(self.ad, user, 0)
        prefetch(self.review, user, 0)
        for row in (self.gain, self.boldness, self.runner_up):
            prefetch(row, user, 0)

    def stands(self, user: int, epoch: int) -> bool:
        return epoch < self.review[user] and self.score(user) > self.runner_up[user]

    def score(self, user: int) -> float:
        mean, width = self.belief(user, self.ad[user])
        return self.gain[user] * (mean + self.boldness[user] * width)

    def belief(self, user: int, ad: int) -> tuple[float, float]:
        """The posterior mean, and the root of its doubt."""
        users, pending = self.beliefs.users, self.pending
        prior, rate_doubt = self.beliefs.prior(user, ad)
        trust, count = D(users.trust[user, ad]), users.counts[user, ad]
        mean, own_doubt = shrunk(count, users.clicks[user, ad], prior, trust)
        weight = trust * own_doubt
        if pending.exist:
            own_doubt = 1 / (trust + count + D(pending.own(user)[ad]))
            rate_doubt = D(pending.narrowed(user, ad, F(rate_doubt)))
        return mean, math.sqrt(own_doubt + weight * weight * rate_doubt)

    @apart
    def make(self, user: int, attitude: Attitude, review: int) -> None:
        users, pending, gain = self.beliefs.users, self.pending, self.gains.gain
        users.survey(user, self.beliefs.pools, users.likeness[user])
        if pending.exist:
            for ad in range(len(gain)):
                users.rate_doubt[ad] = pending.narrowed(user, ad, users.rate_doubt[ad])
        self.gains.survey(user)
        score_ads(
            users.record(user),
            users.rate,
            users.rate_doubt,
            pending.own(user),
            gain,
            attitude,
            users.mean[user],
            self.scores,
        )
        if self.lessons.worth and not self.is_influencer[user]:
            self.lessons.add_to(user, self.scores)
        self.ad[user] = ad = best_ad(self.scores, self.rng)
        mean, width = self.belief(user, ad)
        self.gain[user] = gain[ad]
        self.boldness[user] = (D(self.scores[ad]) / D(gain[ad]) - mean) / width
        self.runner_up[user], self.review[user] = top_two(self.scores, None, 0.0)[1], review
