"""What the clicks so far say of every user's rates, under a two-level Beta model."""

import numpy as np
from scipy import sparse

from ...environments import World
from ...environments.native import LANES, aligned_zeros, compiled
from .memberships import UNREACHED, memberships

TINY = 1e-7


@compiled
class Beliefs:
    """A pool's rate for an ad has the prior Beta(a, b), and a user's lies around their pools' rate.

    The prior that pools give a user is worth `k` observations, `k` being the `likeness` of the
    user's tier. In return, a user's `n` observations are worth `n k / (n + k)` to the pools, so
    nobody outweighs the rest, and everyone's own clicks prevail in the end.

    Attributes
    ----------
    own_doubt, mean
        By user and ad: `1 / (k + n)`, and the posterior mean when last needed.
    pool_count, pool_mean
        By pool and ad: the worth of all that it has seen, prior included, and its posterior mean.
    pool_doubt, pool_rate
        `1 / pool_count` and `pool_mean`, in single precision for scoring.
    """

    def __init__(self, world: World) -> None:
        self.offsets, self.pools, self.shares, self.tier = world.network.once(memberships)
        self.users, self.ads = world.users, world.ads
        self.a = self.b = 1.0
        self.likeness = np.ones(UNREACHED + 1)
        pools, slots = len(world.influencers) + 1, world.ads + -world.ads % LANES
        self.counts, self.clicks = np.zeros((2, world.users, slots))
        self.own_doubt, self.mean = aligned_zeros((2, world.users, slots))
        self.pool_doubt, self.pool_rate = aligned_zeros((2, pools, slots))
        self.pool_doubt[:] = 1  # Also in the padding, which is scored and then ignored.
        self.pool_count, self.pull, self.stiffness = np.ones((3, pools, world.ads))
        self.strangers = np.zeros((2, world.ads))
        self.pool_mean = np.full((pools, world.ads), 0.5)

    def links(self, user: int) -> range:
        """The user's positions in `pools` and `shares`."""
        return range(self.offsets[user], self.offsets[user + 1])

    def record(self, user: int, ad: int) -> tuple[float, float]:
        """The user's observations of the ad, and their clicks."""
        return self.counts[user, ad], self.clicks[user, ad]

    def pooled(self, user: int, ad: int) -> tuple[float, float]:
        """The rate that the user's pools expect of them, and the pools' doubt about it."""
        rate = doubt = 0.0
        for link in self.links(user):
            pool, share = self.pools[link], self.shares[link]
            rate += share * self.pool_mean[pool, ad]
            doubt += share * share * self.pool_doubt[pool, ad]
        return rate, doubt

    def add(self, user: int, ad: int, clicked: bool) -> None:
        k, rate = self.likeness[self.tier[user]], self.pooled(user, ad)[0]
        count, clicks = self.record(user, ad)
        surprise = int(clicked) - (k * rate + clicks) * self.own_doubt[user, ad]
        before = k * self.own_doubt[user, ad]
        self.counts[user, ad], self.clicks[user, ad] = count + 1, clicks + int(clicked)
        after = self.shrink(user, ad, rate)
        for link in self.links(user):
            pool, share = self.pools[link], self.shares[link]
            self.pool_count[pool, ad] += share * share * before * after
            doubt = 1 / self.pool_count[pool, ad]
            self.move_pool(pool, ad, share * after * surprise * doubt, doubt)

    def shrink(self, user: int, ad: int, rate: float) -> float:
        """Draw the user's estimate towards `rate`, and return the weight that this has in it."""
        k = self.likeness[self.tier[user]]
        count, clicks = self.record(user, ad)
        doubt = 1 / (k + count)
        self.own_doubt[user, ad] = doubt
        self.mean[user, ad] = (k * rate + clicks) * doubt
        return k * doubt

    def move_pool(self, pool: int, ad: int, step: float, doubt: float) -> None:
        mean = min(max(self.pool_mean[pool, ad] + step, TINY), 1 - TINY)
        self.pool_mean[pool, ad] = self.pool_rate[pool, ad] = mean
        self.pool_doubt[pool, ad] = doubt

    def rebuild(self) -> None:
        """Recompute everything for new `likeness`, `a` and `b`.

        This is exact where each user has one pool, and else a Jacobi step towards it.
        """
        for pool in range(len(self.pool_count)):
            for ad in range(self.ads):
                worth, a = self.a + self.b + self.strangers[0, ad], self.a + self.strangers[1, ad]
                self.pool_count[pool, ad] = self.stiffness[pool, ad] = worth
                self.pull[pool, ad] = a - worth * self.pool_mean[pool, ad]
        for user in range(self.users):
            for ad in range(self.ads):
                count, clicks = self.record(user, ad)
                rate = self.pooled(user, ad)[0]
                weight = self.shrink(user, ad, rate)
                if count:
                    for link in self.links(user):
                        pool, share = self.pools[link], self.shares[link]
                        self.pool_count[pool, ad] += share * share * weight * count
                        self.stiffness[pool, ad] += share * weight * count
                        self.pull[pool, ad] += share * weight * (clicks - count * rate)
        for pool in range(len(self.pool_count)):
            for ad in range(self.ads):
                step = self.pull[pool, ad] / self.stiffness[pool, ad]
                self.move_pool(pool, ad, step, 1 / self.pool_count[pool, ad])

    def rates(self) -> np.ndarray:
        """Every posterior mean as it is now. `mean` has each as it was when last needed."""
        shares = sparse.csr_array(
            (self.shares, self.pools, self.offsets), (self.users, len(self.pool_mean))
        )
        k = self.likeness[self.tier, None]
        counts, clicks = self.counts[:, : self.ads], self.clicks[:, : self.ads]
        return (k * (shares @ self.pool_mean) + clicks) / (k + counts)
