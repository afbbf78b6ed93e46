import math

import numpy as np

from ...environments import World
from ...environments.native import aligned_zeros, kernel, top_two
from ..policy import NonNegative, Policy, built_in
from ..selection import best_ad
from .beliefs import Beliefs

F = np.float32
NAMES = "k0 kspread kinf kinfspread shape shapespread Aown Bown Apool Bpool skew floor Afol teach teachH tail patience Ahub crowdpow wpow ktemper ptemper fpow hubH".split()
PARAMS = np.array([20, 1.5, 1.0, 1.0, 0.9, 1.0, 1.0, 10.0, 1.0, 10.0, 0.3, 0.25, 0.3, 0.1, 3.0, 8.0, 32, 1.0, 1.0, 1.0, 1.0, 1.0, 0.1, 1.0])


@built_in
class Shrinkage(Policy):
    """Recommended."""

    influencer_weight: NonNegative = 1.0

    pair_bytes = 28

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng = world, rng
        self.P = P = PARAMS
        self.beliefs = b = Beliefs(world, self.P)
        slots = b.mean.shape[1]
        self.rate, self.doubt, self.lesson, self.scores, self.gain, self.tied, self.value, self.var, self.lean = aligned_zeros((9, slots))
        self.lessons = aligned_zeros(b.pool_rate.shape)
        stake = (1 + 0.7 * world.follower_counts) * np.where(world.is_influencer, self.influencer_weight, 1)
        members = np.repeat(np.arange(world.users), np.diff(b.offsets).astype(int))
        turns = np.where(world.is_influencer, 1 / world.influencers_every, world.audience_share)
        size = np.bincount(b.pools, b.shares * turns[members])
        cheap = size / np.maximum(np.bincount(b.pools, b.shares * turns[members] / np.maximum(stake[members], 1)), 1e-9)
        crowd = np.bincount(members, b.shares * size[b.pools])
        cheap = np.bincount(members, b.shares * cheap[b.pools])
        self.own_h = turns / P[7]
        self.pool_h = crowd ** P[18] / P[9] * np.where(world.follower_counts > 0, P[23], 1)
        floor = P[11] * self.influencer_weight ** -P[22]
        self.curiosity = P[8] * (floor + (1 - floor) * np.minimum(1, cheap / np.maximum(stake, 1e-9)) ** 2)
        self.bold = np.where(world.follower_counts > 0, P[6] * P[17], P[6])
        self.patience = 1 / (P[16] * np.sqrt(1 + world.follower_counts))
        self.worth = P[13] * self.influencer_weight ** P[19]
        self.due = np.zeros(world.users, np.int64)
        self.leader = np.zeros(world.users, np.uint32)
        self.plan = np.zeros((world.users, 5), np.float32)
        self.next_fit = 1
        self.left = 0.0

    def begin_epoch(self, epoch: int) -> None:
        self.left = float(self.world.epochs - epoch)
        if epoch == self.next_fit:
            self.beliefs.refit(epoch > 1)
            self.next_fit = epoch + 1 + epoch // 5

    def attitude(self, user):
        k = self.beliefs.likeness[self.beliefs.tier[user]]
        own_h = self.left * self.own_h[user]
        return (F(k), F(self.bold[user]), F(own_h), F(self.curiosity[user]), F(self.left * self.pool_h[user]), F(self.P[10] - 0.3), F(self.P[12]) * _log(F(1 + own_h / k)), F(0 if self.world.is_influencer[user] else 1))

    def choose(self, user: int, epoch: int) -> int:
        b = self.beliefs
        if epoch < self.due[user]:
            ad, plan = self.leader[user], self.plan[user]
            rate = doubt = F(0)
            for link in range(b.offsets[user], b.offsets[user + np.uint8(1)]):
                pool, share = b.pools[link], b.shares[link]
                rate += share * b.pool_rate[pool, ad]
                doubt += share * share * b.pool_doubt[pool, ad]
            if _index(b.inverse[user, ad], b.own[user, ad], rate, doubt, plan[4], plan[1], plan[2], plan[3], self.attitude(user))[0] > plan[0]:
                return ad
        return self.replan(user, epoch)

    def replan(self, user, epoch):
        b, P = self.beliefs, self.P
        first, end = b.offsets[user], b.offsets[user + np.uint8(1)]
        _blend(b.pools[first:end], b.shares[first:end], b.pool_rate, b.pool_doubt, self.lessons, self.rate, self.doubt, self.lesson)
        _gather(self.world.followers_of(user), b.mean, b.inverse, b.likeness, b.tier, self.gain, self.tied, self.lean)
        _score(b.inverse[user], b.own[user], self.rate, self.doubt, self.lesson, self.gain, self.tied, self.lean, self.attitude(user), b.mean[user], self.scores)
        ad = best_ad(self.scores[: b.ads], self.rng)
        plan = self.plan[user]
        plan[0] = top_two(self.scores[: b.ads], None, 0.0)[1]
        plan[1], plan[2], plan[3], plan[4] = self.gain[ad], self.tied[ad], self.lean[ad], self.lesson[ad]
        self.leader[user] = ad
        self.due[user] = epoch + 1 + int(epoch * self.patience[user])
        if self.world.is_influencer[user]:
            worth = self.worth * min(self.left, P[14] * epoch + 10) / self.world.influencers_every
            _teach(b.inverse[user], F(b.likeness[0]), self.value[:b.ads], self.var, self.gain, self.tied, self.lean, b.mean[user], self.doubt, F(1 / b.likeness[1]), F(worth), F(P[15]), self.lessons[b.pools[first]])
        return ad

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.beliefs.add(user, ad, clicked)


@kernel
def _log(x):
    return F(np.int32(F(x).view(np.int32) - 0x3F800000)) * F(math.log(2) / 2**23)


@kernel(forceinline=False)
def _blend(pools, shares, rates, doubts, lessons, rate, doubt, lesson):
    for ad in range(len(rate)):
        rate[ad] = doubt[ad] = lesson[ad] = 0
    for link in range(len(pools)):
        pool, share = pools[link], shares[link]
        for ad in range(len(rate)):
            rate[ad] += share * rates[pool, ad]
            doubt[ad] += share * share * doubts[pool, ad]
            lesson[ad] += share * share * lessons[pool, ad] * doubts[pool, ad] * doubts[pool, ad]
    for ad in range(len(rate)):
        lesson[ad] /= doubt[ad] * doubt[ad]


@kernel
def _index(inverse, own, rate, doubt, lesson, gain, tied, lean, attitude):
    k, A, H, Ap, Hp, skew, Af, learns = attitude
    w = k * inverse
    m = w * rate + own
    u = w * doubt
    r = m / gain
    t = w + r * tied
    B = A * inverse * _log(F(1) + H * inverse) + Ap * t * t * doubt * _log(F(1) + Hp * doubt) + Af * r * r * lean
    upper = m + np.sqrt(abs(m * (F(1) - m) * B)) + skew * (F(1) - m - m) * min(B, F(1))
    return gain * upper + learns * lesson * u * u, m


@kernel(forceinline=False)
def _score(inverse, own, rate, doubt, lesson, gain, tied, lean, attitude, mean, scores):
    for ad in range(len(scores)):
        scores[ad], mean[ad] = _index(inverse[ad], own[ad], rate[ad], doubt[ad], lesson[ad], gain[ad], tied[ad], lean[ad], attitude)


@kernel(forceinline=False)
def _gather(followers, mean, inverse, likeness, tier, gain, tied, lean):
    for ad in range(len(gain)):
        gain[ad], tied[ad], lean[ad] = 1, 0, 0
    for follower in followers:
        k = F(likeness[tier[follower]])
        for ad in range(len(gain)):
            gain[ad] += mean[follower, ad]
            tied[ad] += k * inverse[follower, ad]
            lean[ad] += inverse[follower, ad]


@kernel(forceinline=False)
def _teach(inverse, k, value, var, gain, tied, lean, mean, doubt, spread, worth, tail, lesson):
    for ad in range(len(value)):
        value[ad] = gain[ad] * mean[ad]
    best, second = top_two(value, None, 0.0)
    top = value[best]
    for ad in range(len(value)):
        m = mean[ad]
        gap = top - min(max(second, F(0)), value[ad])
        noise = abs(m * (F(1) - m))
        t = gain[ad] * k * inverse[ad] + m * tied[ad]
        v = noise * (gain[ad] * gain[ad] * inverse[ad] + t * t * doubt[ad] + m * m * lean[ad]) + F(1e-20)
        d = F(1) / (F(1) + gap * gap / (v * tail))
        d *= d
        c = t + m * spread / doubt[ad]
        lesson[ad] = worth * F(0.2) * d * d / np.sqrt(v) * noise * c * c
