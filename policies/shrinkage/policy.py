"""Joins the parts, and decides when to refit and how far to look ahead."""

import copy
import math
from typing import ClassVar

import numpy as np

from ...environments import DIRECT, History, World
from ...environments.native import apart
from ...environments.world import ANY_AD
from ..parameters import NonNegative, built_in
from ..policy import Policy
from .beliefs import Beliefs
from .changes import Changes
from .constants import Constants
from .lessons import Lessons
from .level import F, odds
from .memberships import NEAREST
from .pending import Pending
from .plans import Plans
from .roles import roles
from .scores import Attitude

REFITS_OF_A_HISTORY = 10


@built_in
class Shrinkage(Policy):
    """The recommended policy: pools users along the graph, as far as their clicks justify.

    It minimises follower regret plus `influencer_weight` times influencer regret. It is told
    nothing of how rates are made. It learns how high they run, how alike users are, what features
    are worth, and how often it all changes.
    """

    influencer_weight: NonNegative = 1.0

    constants: ClassVar[Constants] = Constants()
    pair_bytes = 32
    pools_users = True

    def extra_bytes(self, world: World) -> int:
        by_user = 8 * (world.hops > 1) + 4 * world.may_be_late + 32 * bool(world.user_features.size)
        return world.ads * (world.users * by_user + (len(world.influencers) + 1) * 88 + 2000)

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.tuned = world, copy.copy(self.constants)
        self.beliefs = Beliefs(world, self.tuned)
        self.changes = Changes(world, self.beliefs, self.tuned)
        self.pending = Pending(world, self.changes.home, self.beliefs.pools.rows)
        worth = self.tuned.teaching * max(self.influencer_weight - 1, 0.0)
        self.lessons = Lessons(
            self.beliefs.users, self.changes.home, self.beliefs.pools.rows, worth
        )
        self.plans = Plans(world, self.beliefs, self.pending, self.lessons, rng)
        self.turns, self.crowd, self.curiosity, self.tellers = world.network.once(
            roles, world.schedule, world.cascade.chance, self.influencer_weight
        )
        self.contenders = self.tuned.rivalry * world.ads**self.tuned.rivalry_power
        self.next_refit, self.refits_owed, self.gap = 1, 0, 0.0

    def recall(self, history: History) -> None:
        self.beliefs.recall(history)
        self.changes.recall(history)
        self.refits_owed = REFITS_OF_A_HISTORY

    def begin_epoch(self, epoch: int) -> None:
        if epoch >= self.next_refit or self.changes.is_alarmed:
            self.refit(epoch)

    def priority(self, user: int, epoch: int) -> float:
        if not self.plans.stands(user, epoch):
            self.plan(user, epoch)
        return self.plans.score(user)

    def choose(self, user: int, epoch: int) -> int:
        if not self.plans.stands(user, epoch):
            self.plan(user, epoch)
        self.pending.add(user, self.plans.ad[user], 1)
        return self.plans.ad[user]

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.changes.watch(user, ad, clicked, self.beliefs.add(user, ad, clicked))
        if how == DIRECT:
            self.pending.add(user, ad, -1)

    def prefetch(self, user: int, ad: int, how: int) -> None:
        self.beliefs.users.prefetch(user, ad)
        self.changes.prefetch(user)
        if ad == ANY_AD:
            self.plans.prefetch(user)

    def likely_ad(self, user: int) -> int:
        return self.plans.ad[user]

    def estimates(self) -> np.ndarray:
        return self.beliefs.rates()

    @apart
    def refit(self, epoch: int) -> None:
        changes, tuned = self.changes, self.tuned
        is_upset = changes.is_alarmed or self.refits_owed > 0
        changes.forget(epoch)
        if is_upset:
            self.beliefs.gather()
        for _ in range(1 + self.refits_owed):
            self.beliefs.refit()
        self.plans.gains.deepen()
        self.plans.review.fill(0)
        staleness = 2 * tuned.fading * (changes.hazard + changes.user_hazard)
        self.gap = tuned.refit_gap / max(1 / (epoch - changes.last_shift), staleness)
        self.next_refit, self.refits_owed = epoch + 1 + int(self.gap), 0

    @apart
    def plan(self, user: int, epoch: int) -> None:
        beliefs, tuned = self.beliefs, self.tuned
        ahead, curiosity = self.epochs_ahead(epoch) / self.contenders, self.curiosity[user]
        # Others tell only so much of a pool. An incurious user must find out the rest alone.
        near = beliefs.user_fit.shapes.shape[NEAREST]
        told = (1 + self.tellers[user] * near) / odds(beliefs.level)
        attitude = Attitude(
            F(tuned.optimism),
            F(tuned.headroom),
            F(tuned.leverage),
            F(ahead * self.turns[user]),
            F(ahead * self.crowd[user]),
            F(ahead * self.turns[user] * tuned.stranger_chance),
            F(max(curiosity, tuned.least_curiosity)),
            F(tuned.untold * (1 - curiosity) / told),
            F(beliefs.level),
            # The much followed may be far above a low level, and it costs most to miss that.
            F(curiosity / beliefs.noise + 4 * (1 - curiosity)),
        )
        reviews = tuned.reviews * math.sqrt(1 + self.world.follower_counts[user])
        self.plans.make(user, attitude, epoch + 1 + int(self.gap / reviews))
        if self.lessons.worth and self.world.is_influencer[user]:
            # Later turns would learn it anyway, so a lesson lasts about as long as the past did.
            turns = self.turns[user] * min(self.epochs_ahead(epoch), float(epoch))
            self.lessons.ask(user, self.plans.gains.gain, turns)

    def epochs_ahead(self, epoch: int) -> float:
        """The epochs in which what is learned now can still pay."""
        world, changes = self.world, self.changes
        left = float(world.epochs - epoch) if world.has_horizon else self.tuned.foresight * epoch
        return left / max(1.0, left * (changes.hazard + changes.user_hazard + changes.shift_hazard))
