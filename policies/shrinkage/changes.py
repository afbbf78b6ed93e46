"""Notices that rates have changed, forgets what they were, and learns how often it happens."""

import math

import numpy as np

from ...environments import History, World
from ...environments.native import apart, compiled, prefetch
from .alarms import Alarms
from .beliefs import Beliefs
from .constants import Constants
from .memberships import homes

# A user's alarm rings first, so that a change in them alone is not blamed on their ad.
USERS_SOONER = 4


@compiled
class Changes:
    """Watches each ad in each pool, and each user. A user counts towards their `home` pool.

    Attributes
    ----------
    hazard, user_hazard, shift_hazard
        The changes in an epoch: of an ad, of a user, and of a whole pool at once.
    """

    def __init__(self, world: World, beliefs: Beliefs, constants: Constants) -> None:
        self.beliefs, self.constants = beliefs, constants
        self.home, self.ads, pools = world.network.once(homes), world.ads, beliefs.pools.rows
        self.ad_alarms = Alarms(pools * world.ads)
        self.user_alarms = Alarms(world.users)
        self.ad_rang = np.zeros((pools, world.ads), bool)
        self.user_rang = np.zeros(world.users, bool)
        self.is_alarmed = False
        self.seen, self.seen_before, self.kept = np.zeros((3, pools, world.ads))
        self.views_since_fall, self.lost_any = np.full(pools, math.inf), np.zeros(pools, bool)
        self.falls = self.user_falls = self.shifts = self.exposure = 0.0
        self.hazard = self.user_hazard = self.shift_hazard = 0.0
        self.last_epoch = self.last_shift = 0

    def recall(self, history: History) -> None:
        users, ads, impressions, _ = history.pairs
        np.add.at(self.seen, (self.home[users], ads), impressions)
        self.seen += history.strangers[0] / len(self.seen)

    def watch(self, user: int, ad: int, clicked: bool, expected: float) -> None:
        """Weigh an outcome, whose chance was `expected`, against odds `fall` times as high."""
        fall, pool = self.constants.fall, int(self.home[user])
        evidence = (fall if clicked else 1.0) / (1 - expected + fall * expected)
        cell = pool * self.ads + ad
        self.seen[pool, ad] = seen = self.seen[pool, ad] + 1
        if self.ad_alarms.rings(cell, evidence) and self.ad_alarms.shows_change(cell, seen):
            self.ad_rang[pool, ad] = self.is_alarmed = True
        if self.user_alarms.rings(user, evidence):
            users = self.beliefs.users
            if self.user_alarms.shows_change(user, users.counts[user, ad]):
                self.user_rang[user] = self.is_alarmed = True
            else:  # They differ, and need not wait for a refit to be treated so.
                users.trust[user, ad] = 1 / self.beliefs.noise
            self.user_alarms.reset(user)
            self.ad_alarms.reset(cell)

    def prefetch(self, user: int) -> None:
        prefetch(self.home, user, 0)
        prefetch(self.user_alarms.ratio, user, 0)
        prefetch(self.user_alarms.run, user, 0)

    @apart
    def forget(self, epoch: int) -> None:
        """Wipe the records that rang an alarm, and fade the rest by their chance of being stale."""
        span = epoch - self.last_epoch
        # A threshold that grows with the views keeps false alarms to the logarithm of time.
        self.ad_alarms.threshold = self.constants.caution * len(self.home) * epoch
        self.user_alarms.threshold = self.ad_alarms.threshold / USERS_SOONER
        for pool in range(len(self.seen)):
            self.review(pool, epoch, span)
        users, faded = self.beliefs.users, 1 / (1 + self.constants.fading * self.user_hazard * span)
        for user in range(users.rows):
            pool = self.home[user]
            has_changed = self.user_rang[user] and not self.lost_any[pool]
            self.user_falls += has_changed
            if self.user_rang[user] or self.lost_any[pool]:
                self.user_alarms.reset(user)
                self.user_rang[user] = False
            kept, own = self.kept[pool], 0.0 if has_changed else faded
            counts, clicks, _, _ = users.record(user)
            for ad in range(len(kept)):
                counts[ad] *= own * kept[ad]
                clicks[ad] *= own * kept[ad]
        self.hazard = (self.falls + self.constants.first_change) / (self.exposure + epoch)
        self.user_hazard = self.user_falls / (users.rows * epoch)
        self.shift_hazard = self.shifts / (len(self.seen) * epoch)
        self.last_epoch, self.is_alarmed = epoch, False

    def review(self, pool: int, epoch: int, span: int) -> None:
        """Set the share of the pool's record of each ad that is `kept`."""
        constants, noise = self.constants, self.beliefs.noise
        falls, enough = 0, math.log(self.ad_alarms.threshold)
        for ad in range(self.ads):
            falls += self.ad_rang[pool, ad]
        for ad in range(self.ads):
            lately = (self.seen[pool, ad] - self.seen_before[pool, ad]) * noise
            noticed = lately / (lately + enough)
            self.kept[pool, ad] = 1 / (1 + constants.fading * self.hazard * span * (1 - noticed))
            self.exposure += span * noticed
            self.views_since_fall[pool] += lately
            if falls:  # The ads in use may have fallen too, so they need less evidence to ring.
                self.ad_alarms.advance(pool * self.ads + ad, constants.head_start * noticed)
        self.lost_any[pool] = falls > 0
        is_shift = falls > 0 and self.count_falls(pool, falls)
        if is_shift:
            self.last_shift = epoch - 1
        for ad in range(self.ads):
            if is_shift or self.ad_rang[pool, ad]:
                self.kept[pool, ad] = self.seen[pool, ad] = 0.0
                self.beliefs.strangers[0, ad] = self.beliefs.strangers[1, ad] = 0.0
                self.ad_alarms.reset(pool * self.ads + ad)
            self.seen_before[pool, ad], self.ad_rang[pool, ad] = self.seen[pool, ad], False

    def count_falls(self, pool: int, falls: int) -> bool:
        """Whether they show a shift of the whole pool, as two in quick succession do."""
        follows_another = self.views_since_fall[pool] < self.constants.shift_window
        is_shift = falls > 1 or follows_another
        self.falls += -int(follows_another) if is_shift else 1
        self.shifts += is_shift
        self.views_since_fall[pool] = math.inf if is_shift else 0.0
        return is_shift
