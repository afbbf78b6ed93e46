"""What the clicks so far say of every user's rates."""

import numpy as np
from scipy import sparse

from ...environments import History, World
from ...environments.native import apart, compiled
from .constants import Constants
from .fitting import Fit
from .level import D, F, Level, shrunk
from .memberships import INFLUENCERS, NEAREST, memberships, under_one
from .regression import directions
from .segments import Segments


@compiled
class Beliefs:
    """Users lie around their pools, pools around the market, and the market around one `level`.

    Each click updates its user and their pools. The rest waits for a `refit`.
    """

    def __init__(self, world: World, constants: Constants) -> None:
        links, z = world.network.once(memberships), directions(world.ad_features)
        self.users = Level(links, world.ads)
        self.pools = Level(under_one(int(links.pools.max()) + 1), world.ads)
        self.market, self.anchor = Level(under_one(1), world.ads), Level(under_one(1), world.ads)
        # With a single pool, people from outside the graph can only be like it.
        self.strangers = (self.pools if self.pools.rows == 1 else self.market).strangers
        self.user_fit = Fit(self.users, constants.user_shape, z, constants)
        self.user_fit.segments = Segments(world.user_features, world.ads, constants.lean_shape)
        self.user_fit.extra_trust = constants.extra_trust
        self.pool_fit = Fit(self.pools, constants.pool_shape, z, constants)
        self.market_fit = Fit(self.market, constants.pool_shape, z, constants)
        self.closeness, self.conviction = constants.closeness, constants.conviction
        self.level = 0.5

    @property
    def noise(self) -> float:
        """The variance of a typical click."""
        return self.level * (1 - self.level)

    def prior(self, user: int, ad: int) -> tuple[float, float]:
        """The user's `rate + lean` for one ad, and their `rate_doubt`."""
        users, pools = self.users, self.pools
        rate, doubt = D(users.lean[user, ad]), 0.0
        for link in users.links(user):
            pool, share = users.parents[link], users.shares[link] * users.likeness[user]
            rate += share * D(pools.mean[pool, ad])
            doubt += share * share * D(pools.doubt[pool, ad])
        return rate, doubt

    def add(self, user: int, ad: int, clicked: bool) -> float:
        """Learn of one outcome. Returns the chance of a click that was expected."""
        users, pools = self.users, self.pools
        count, clicks = users.counts[user, ad], users.clicks[user, ad]
        trust, likeness = D(users.trust[user, ad]), users.likeness[user]
        expected, before = shrunk(count, clicks, self.prior(user, ad)[0], trust)
        after = 1 / (trust + count + 1)
        step = (int(clicked) - expected) * after
        users.counts[user, ad], users.clicks[user, ad] = count + 1, clicks + int(clicked)
        users.mean[user, ad] = expected + step
        for link in users.links(user):
            pool, pull = users.parents[link], users.shares[link] * likeness * trust
            doubt = D(pools.doubt[pool, ad])
            doubt /= 1 + doubt * pull * likeness * trust * before * after
            pools.doubt[pool, ad] = doubt
            pools.mean[pool, ad] += F(pull * step * doubt)
        return expected

    def recall(self, history: History) -> None:
        users, ads, impressions, clicks = history.pairs
        self.users.counts[users, ads], self.users.clicks[users, ads] = impressions, clicks
        self.strangers += history.strangers

    @apart
    def refit(self) -> None:
        # Influencers have too few clicks to tell their shape. The more their followers have in
        # common, the more of that is taken to be the influencer's own taste.
        shapes = self.user_fit.shapes
        spread = 1 / self.pool_fit.shapes.shape[0] + 1 / self.market_fit.shapes.shape[0]
        near = shapes.shape[NEAREST]
        shapes.median[INFLUENCERS] = near * (1 + near * spread) ** self.closeness

        self.user_fit.improve(self.pools, self.level)
        self.gather()
        self.pool_fit.improve(self.market, self.level)
        self.pools.report(self.market)
        self.market_fit.improve(self.anchor, self.level)
        self.allow_for_exceptions()
        self.market.settle(self.anchor)
        self.pools.settle(self.market)
        self.users.settle(self.pools)

    def allow_for_exceptions(self) -> None:
        """However alike the other ads are, one that few have seen may be far better.

        Features that do tell ads apart lift the limit: they say where to look.
        """
        counts, _, _, trust = self.market.record(0)
        lift = self.conviction * self.market_fit.tastes.explained() / self.noise
        for ad in range(len(trust)):
            most = self.conviction * (counts[ad] + 0.5 / self.noise)
            trust[ad] = min(D(trust[ad]), most * (1 + lift * D(trust[ad])))

    @apart
    def gather(self) -> None:
        """Pass the users' records up through the levels, and the posteriors down to the pools."""
        self.users.report(self.pools)
        self.pools.report(self.market)
        self.market.report(self.anchor)
        count, clicks = 1.0, 0.5  # Jeffreys's prior.
        for ad in range(self.anchor.ads):
            count += self.anchor.counts[0, ad]
            clicks += self.anchor.clicks[0, ad]
        self.level = clicks / count
        self.anchor.mean.fill(F(self.level))
        self.market.settle(self.anchor)
        self.pools.settle(self.market)

    def rates(self) -> np.ndarray:
        """Every posterior mean as it is now. `users.mean` has each as it was when last needed."""
        users = self.users
        links = (users.shares, users.parents, users.offsets)
        rate = sparse.csr_array(links, (users.rows, self.pools.rows)) @ self.pools.mean
        prior = (users.likeness[:, None] * rate + users.lean).clip(0, 1)
        return (users.trust * prior + users.clicks) / (users.trust + users.counts)
