"""What the clicks so far say of every user's rates, under a two-level Beta model."""

import numpy as np

from ...environments import World
from ...environments.native import LANES, aligned_zeros, compiled
from .evidence import slopes, stepped
from .lineage import INFLUENCERS, UNREACHED, memberships

MOST_USERS_FITTED = 2000
TINY = 1e-7


@compiled
class Beliefs:
    def __init__(self, world: World, P: np.ndarray) -> None:
        self.P = P
        self.offsets, self.pools, self.shares, self.tier = world.network.once(memberships)
        self.users, self.ads = world.users, world.ads
        pools, slots = len(world.influencers) + 1, world.ads + -world.ads % LANES
        self.a = self.b = 1.5
        self.likeness = np.full(UNREACHED + 1, P[0])
        self.likeness[INFLUENCERS] *= 1 + P[2] * 4
        self.fitted = self.likeness.copy()
        self.fa = self.fb = 1.5
        self.sums = np.zeros((world.users, 2 * world.ads), np.int64)
        self.inverse, self.own, self.mean = aligned_zeros((3, world.users, slots))
        self.pool_count = np.zeros((pools, world.ads))
        self.pool_mean = np.full((pools, world.ads), 0.5)
        self.pool_rate, self.pool_doubt = aligned_zeros((2, pools, slots))
        self.pull, self.grip = np.zeros((2, pools, world.ads))
        self.slope, self.information = np.zeros((2, UNREACHED + 1))

    def add(self, user: int, ad: int, clicked: bool) -> None:
        k = self.likeness[self.tier[user]]
        count, clicks = self.sums[user, 2 * ad], self.sums[user, 2 * ad + 1]
        self.sums[user, 2 * ad], self.sums[user, 2 * ad + 1] = count + 1, clicks + clicked
        before, after = np.float64(self.inverse[user, ad]), 1 / (k + count + 1)
        self.inverse[user, ad], self.own[user, ad] = after, (clicks + clicked) * after
        weight = k * k * before * after
        rate = self.expected(user, ad)
        self.mean[user, ad] = (k * rate + clicks + clicked) * after
        surprise = k * after * (clicked - (k * rate + clicks) * before)
        for link in range(self.offsets[user], self.offsets[user + np.uint8(1)]):
            pool, share = self.pools[link], np.float64(self.shares[link])
            self.pool_count[pool, ad] += share * share * weight
            doubt = 1 / self.pool_count[pool, ad]
            self.set_pool(pool, ad, self.pool_mean[pool, ad] + share * surprise * doubt, doubt)

    def set_pool(self, pool: int, ad: int, mean: float, doubt: float) -> None:
        mean = min(max(mean, TINY), 1 - TINY)
        self.pool_mean[pool, ad] = self.pool_rate[pool, ad] = mean
        self.pool_doubt[pool, ad] = doubt

    def expected(self, user: int, ad: int) -> float:
        rate = 0.0
        for link in range(self.offsets[user], self.offsets[user + np.uint8(1)]):
            rate += self.shares[link] * self.pool_mean[self.pools[link], ad]
        return rate

    def refit(self, learn: bool) -> None:
        if learn:
            self.fit_likeness()
            self.fit_prior()
        self.rebuild()

    def fit_likeness(self) -> None:
        self.slope[:] = 0
        self.information[:] = 0
        stride = 1 + self.users // MOST_USERS_FITTED
        for user in range(self.users):
            tier = self.tier[user]
            if user % stride and tier != INFLUENCERS:
                continue
            k = self.likeness[tier]
            for ad in range(self.ads):
                count, clicks = self.sums[user, 2 * ad], self.sums[user, 2 * ad + 1]
                if count < 2:
                    continue
                doubt = 0.0
                for link in range(self.offsets[user], self.offsets[user + np.uint8(1)]):
                    doubt += self.shares[link] ** 2 / self.pool_count[self.pools[link], ad]
                kept = k / (k + count)
                rest = max(1 - doubt * kept * count, TINY)
                rate = (self.expected(user, ad) - doubt * kept * clicks) / rest
                rate = min(max(rate, 0.05 * doubt), 1 - 0.05 * doubt)
                strength = 1 / (1 / self.fitted[tier] + doubt / rest)
                up, down = slopes(strength * rate, strength * (1 - rate), float(clicks), float(count))
                slope = (up + down) * strength / self.fitted[tier]
                self.slope[tier] += slope
                self.information[tier] += slope * slope
        level = self.a / (self.a + self.b)
        guess = self.P[0] / (4 * level * (1 - level))
        for tier in range(UNREACHED, -1, -1):
            spread = self.P[1]
            if tier == INFLUENCERS:
                guess = self.fitted[1] * (1 + self.P[2] * self.fitted[1] / (self.fa + self.fb))
                spread = self.P[3]
            self.fitted[tier] = stepped(
                self.fitted[tier], self.slope[tier], self.information[tier], guess, spread
            )
            self.likeness[tier] = self.fitted[tier] * self.P[20]

    def fit_prior(self) -> None:
        a, b = self.fa, self.fb
        for _ in range(2):
            tilt = tilt2 = size = size2 = 0.0
            level = a / (a + b)
            for pool in range(min(len(self.pool_count), 50)):
                for ad in range(self.ads):
                    count = self.pool_count[pool, ad] - self.a - self.b
                    if count > 0.01:
                        clicks = self.pool_mean[pool, ad] * self.pool_count[pool, ad] - self.a
                        up, down = slopes(a, b, min(max(clicks, 0.0), count), count)
                        lean = up * (1 - level) - down * level
                        tilt += lean
                        tilt2 += level * (1 - level) / (1 / count + 1 / (a + b))
                        size += up + down
                        size2 += (up + down) ** 2
            odds = stepped(a / b, tilt, tilt2, 1.0, 3.0)
            shape = stepped(a * b / (a + b), size, size2, self.P[4], self.P[5])
            a, b = shape * (1 + odds), shape * (1 + 1 / odds)
        self.fa, self.fb = a, b
        self.a, self.b = a * self.P[21], b * self.P[21]

    def rebuild(self) -> None:
        strength = self.a + self.b
        for pool in range(len(self.pool_count)):
            for ad in range(self.ads):
                self.pool_count[pool, ad] = self.grip[pool, ad] = strength
                self.pull[pool, ad] = self.a - strength * self.pool_mean[pool, ad]
        for user in range(self.users):
            k = self.likeness[self.tier[user]]
            for ad in range(self.ads):
                count, clicks = self.sums[user, 2 * ad], self.sums[user, 2 * ad + 1]
                inverse = 1 / (k + count)
                rate = self.expected(user, ad)
                self.inverse[user, ad], self.own[user, ad] = inverse, clicks * inverse
                self.mean[user, ad] = (k * rate + clicks) * inverse
                if count:
                    for link in range(self.offsets[user], self.offsets[user + np.uint8(1)]):
                        pool, share = self.pools[link], np.float64(self.shares[link])
                        self.pool_count[pool, ad] += share * share * k * inverse * count
                        self.grip[pool, ad] += share * k * inverse * count
                        self.pull[pool, ad] += share * k * inverse * (clicks - count * rate)
        for pool in range(len(self.pool_count)):
            for ad in range(self.ads):
                mean = self.pool_mean[pool, ad] + self.pull[pool, ad] / self.grip[pool, ad]
                self.set_pool(pool, ad, mean, 1 / self.pool_count[pool, ad])
