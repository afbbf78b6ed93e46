"""Chooses ads from pooled beliefs."""

import numpy as np

from ...environments import History, World
from ...environments.native import aligned_zeros, top_two
from ..policy import NonNegative, Policy, built_in
from ..toolkit.selection import best_ad
from .appraisal import (
    AUDIENCE_DOUBT,
    AUDIENCE_WEIGHT,
    DOUBT,
    FOLLOWED_OPTIMISM,
    GAIN,
    LESSON,
    OWN_DELAY,
    OWN_OPTIMISM,
    POOL_DELAY,
    RATE,
    ROWS,
    Attitude,
    F,
    appraise,
    appraise_all,
    set_lessons,
)
from .beliefs import Beliefs
from .fitting import Fit
from .memberships import INFLUENCERS, NEAREST
from .roles import roles

# Like the other constants of this package, these were found by a search on tuning seeds.
LESSON_WORTH, LESSON_LIFE, WEIGHT_POWER = 0.008, 1.2, 1.4
# A high price with a heavy tail would send followers after hopeless ads.
LESSON_TAIL, TAIL_POWER = 4.0, 0.22
TOLD_BY_FOLLOWERS = 0.8


@built_in
class Shrinkage(Policy):
    """The recommended policy: pools users along the graph, as far as their clicks justify.

    It minimises follower regret plus `influencer_weight` times influencer regret. It is told
    nothing of how rates are made, and learns how alike users are and how high rates run.
    """

    influencer_weight: NonNegative = 1.0

    pair_bytes = 24
    pools_users = True

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng = world, rng
        self.beliefs = Beliefs(world)
        self.fit = Fit(self.beliefs)
        schedule = (world.influencers_every, world.audience_share, self.influencer_weight)
        self.turns, self.crowd, self.curiosity, self.patience = world.network.once(roles, *schedule)
        self.lesson_worth = LESSON_WORTH * self.influencer_weight**WEIGHT_POWER
        self.lesson_tail = LESSON_TAIL / max(self.influencer_weight, 1) ** TAIL_POWER
        self.lessons = aligned_zeros(self.beliefs.pool_rate.shape)
        self.outlook = aligned_zeros((ROWS, self.lessons.shape[1]))
        self.scores = aligned_zeros(self.lessons.shape[1:])
        # A user's plan: an ad, its outlook, the runner-up's score, and when to think again.
        self.planned = np.zeros(world.users, np.uint32)
        self.planned_outlook = np.zeros((world.users, ROWS), np.float32)
        self.runner_up = np.zeros(world.users, np.float32)
        self.review = np.zeros(world.users, np.int64)
        self.next_fit, self.fits_owed = 1, 0

    def begin_epoch(self, epoch: int) -> None:
        if epoch >= self.next_fit:
            for step in range(1 + self.fits_owed):
                if step or self.next_fit > 1:
                    self.fit.improve()
                self.beliefs.rebuild()
            self.next_fit, self.fits_owed = epoch + 1 + epoch // 5, 0

    def choose(self, user: int, epoch: int) -> int:
        attitude = self.attitude(user, epoch)
        if epoch >= self.review[user] or self.planned_score(user, attitude) <= self.runner_up[user]:
            self.plan(user, epoch, attitude)
        return self.planned[user]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.beliefs.add(user, ad, clicked)

    def recall(self, history: History) -> None:
        users, ads, impressions, clicks = history.pairs
        self.beliefs.counts[users, ads], self.beliefs.clicks[users, ads] = impressions, clicks
        self.beliefs.strangers += history.strangers
        self.fits_owed = 10

    def estimates(self) -> np.ndarray:
        return self.beliefs.rates()

    def attitude(self, user: int, epoch: int) -> Attitude:
        beliefs, left = self.beliefs, self.world.epochs - epoch
        likeness = certainty = beliefs.likeness[beliefs.tier[user]]
        if self.world.is_influencer[user]:
            # Followers tell only so much of a pool. The rest the influencer must find out alone.
            told = TOLD_BY_FOLLOWERS * beliefs.likeness[NEAREST] * self.world.follower_counts[user]
            certainty = 1 / (1 / likeness + 1 / (told + beliefs.a + beliefs.b))
        return Attitude(
            F(likeness),
            F(certainty),
            F(FOLLOWED_OPTIMISM if self.world.follower_counts[user] else OWN_OPTIMISM),
            F(left * self.turns[user] * (1 / OWN_DELAY)),
            F(left * self.crowd[user] * (1 / POOL_DELAY)),
            F(self.curiosity[user]),
            F(not self.world.is_influencer[user]),
        )

    def planned_score(self, user: int, attitude: Attitude) -> np.float32:
        ad, was = self.planned[user], self.planned_outlook[user]
        rate, doubt = self.beliefs.pooled(user, ad)
        now = (F(rate), F(doubt), was[LESSON], was[GAIN], was[AUDIENCE_WEIGHT], was[AUDIENCE_DOUBT])
        count, clicks = self.beliefs.counts[user, ad], self.beliefs.clicks[user, ad]
        return appraise(F(count), F(clicks), now, attitude)[0]

    def plan(self, user: int, epoch: int, attitude: Attitude) -> None:
        """Score every ad. It is the costly step, so a plan stands while its ad keeps the lead."""
        beliefs, outlook, scores = self.beliefs, self.outlook, self.scores[: self.world.ads]
        self.survey_pools(user)
        self.survey_followers(user)
        means = beliefs.mean[user]
        appraise_all(
            beliefs.counts[user], beliefs.clicks[user], outlook, attitude, self.scores, means
        )
        self.planned[user] = ad = best_ad(scores, self.rng)
        for row in range(ROWS):
            self.planned_outlook[user, row] = outlook[row, ad]
        self.runner_up[user] = top_two(scores, None, 0.0)[1]
        self.review[user] = epoch + 1 + int(epoch * self.patience[user])
        if self.world.is_influencer[user]:
            life = min(float(self.world.epochs - epoch), LESSON_LIFE * epoch + 10)
            set_lessons(
                means,
                beliefs.own_doubt[user],
                outlook,
                F(beliefs.likeness[INFLUENCERS]),
                F(beliefs.likeness[NEAREST]),
                F(self.lesson_worth * life * self.turns[user]),
                F(self.lesson_tail),
                scores,
                self.lessons[beliefs.pools[beliefs.offsets[user]]],
            )

    def survey_pools(self, user: int) -> None:
        beliefs = self.beliefs
        rate, doubt, lesson = self.outlook[RATE], self.outlook[DOUBT], self.outlook[LESSON]
        for ad in range(len(rate)):
            rate[ad] = doubt[ad] = lesson[ad] = 0
        for link in beliefs.links(user):
            pool, share = beliefs.pools[link], F(beliefs.shares[link])
            rates, doubts, lessons = (
                beliefs.pool_rate[pool],
                beliefs.pool_doubt[pool],
                self.lessons[pool],
            )
            for ad in range(len(rate)):
                rate[ad] += share * rates[ad]
                doubt[ad] += share * share * doubts[ad]
                lesson[ad] += share * share * lessons[ad] * doubts[ad] * doubts[ad]
        for ad in range(len(rate)):
            lesson[ad] /= doubt[ad] * doubt[ad]

    def survey_followers(self, user: int) -> None:
        beliefs, gain = self.beliefs, self.outlook[GAIN]
        weight, doubt = self.outlook[AUDIENCE_WEIGHT], self.outlook[AUDIENCE_DOUBT]
        for ad in range(len(gain)):
            gain[ad], weight[ad], doubt[ad] = 1, 0, 0
        for follower in self.world.followers_of(user):
            likeness = F(beliefs.likeness[beliefs.tier[follower]])
            means, doubts = beliefs.mean[follower], beliefs.own_doubt[follower]
            for ad in range(len(gain)):
                gain[ad] += means[ad]
                weight[ad] += likeness * doubts[ad]
                doubt[ad] += doubts[ad]
