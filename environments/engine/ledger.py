"""The accounts of an episode: regret and clicks by user, in total and over time."""

import functools

import numpy as np

from ..native import aligned_zeros, apart, compiled, prefetch
from ..network import Network
from ..support.readonly import read_only
from ..world import World
from .measures import CURVES, MEASURES

CHECKPOINTS = 200
# Views at this depth or beyond are counted together.
DEEPEST = 20
ROW = 8
REGRET, ORACLE_CLICKS, SHOWN, CLICKED, REACH, CASCADE_CLICKS, VIEWS, VIEW_CLICKS = range(ROW)
_FULL_TALLY = 256


@functools.lru_cache(64)
def checkpoints(epochs: int) -> np.ndarray:
    """The epochs at which curves are sampled: evenly spaced, and ending on the last."""
    count = min(epochs, CHECKPOINTS)
    return read_only(np.arange(1, count + 1) * epochs // count)


def _ranks(network: Network) -> np.ndarray:
    ranks = np.full(network.users, -1, np.int32)
    ranks[network.influencers] = np.arange(len(network.influencers))
    return read_only(ranks)


@compiled
class Ledger:
    """Each array of accounts has an entry for each user.

    `reach` and `cascade_clicks` count what a user's clicks brought about downstream.
    `views` and `view_clicks` count the cascades that came to the user. `missed` is the regret that
    is nobody's: what a better use of the budget would have been worth. `recent` has the totals
    after each of the last `epochs_kept` epochs, in the row of the epoch modulo that.
    """

    regret = property(lambda self: self._values[REGRET::ROW])
    oracle_clicks = property(lambda self: self._values[ORACLE_CLICKS::ROW])
    impressions = property(lambda self: self._counts[SHOWN::ROW])
    direct_clicks = property(lambda self: self._counts[CLICKED::ROW])
    reach = property(lambda self: self._counts[REACH::ROW])
    cascade_clicks = property(lambda self: self._counts[CASCADE_CLICKS::ROW])
    views = property(lambda self: self._counts[VIEWS::ROW] + self._tally[0::2])
    view_clicks = property(lambda self: self._counts[VIEW_CLICKS::ROW] + self._tally[1::2])

    def __init__(self, world: World, epochs_kept: int = 0) -> None:
        # A large world waits for memory. So a user's accounts are one line of it, seen as floats
        # and as counts, and views go first to a tally that is small enough to stay in a cache.
        self._values = aligned_zeros((ROW * world.users,), np.float64)
        self._counts = self._values.view(np.int64)
        self._tally = np.zeros(2 * world.users, np.uint8)  # Views, clicks, views, ...
        self.missed = self.spent = 0.0
        self.deeper = np.zeros((DEEPEST + 1, 2), np.int64)  # Views and clicks, from depth 2.
        self.totals = np.zeros(len(MEASURES))
        self.recent = np.zeros((epochs_kept, len(MEASURES)))
        self.influencers = world.influencers
        self.checkpoints = checkpoints(world.epochs)
        self.curves = np.zeros((len(self.checkpoints), len(CURVES)))
        self.checkpoints_passed = 0

        # An influencer has settled on the ad shown most in the last tenth of their turns. Of equal
        # ones it is the latest, also before that tenth begins.
        turns = world.epochs // world.influencers_every
        self.settling_from = (turns - (turns - 1) // 10) * world.influencers_every
        self.rank = world.network.once(_ranks)
        self.late_shows = np.zeros((len(world.influencers), world.ads), np.int64)
        self.settled = np.zeros(len(world.influencers), np.uint32)

    def impression(self, user: int, clicked: bool, value: float, best: float) -> None:
        self._values[ROW * user + REGRET] += best - value
        self._values[ROW * user + ORACLE_CLICKS] += best
        self._counts[ROW * user + SHOWN] += 1
        self._counts[ROW * user + CLICKED] += clicked

    def influencer_saw(self, user: int, ad: int, epoch: int) -> None:
        rank = self.rank[user]
        self.late_shows[rank, ad] += epoch >= self.settling_from
        if self.late_shows[rank, ad] >= self.late_shows[rank, self.settled[rank]]:
            self.settled[rank] = ad

    def settled_ad(self, rank: int, epoch: int) -> int | None:
        """None if the influencer was not served at the end."""
        ad, has_stopped_early = self.settled.item(rank), epoch < self.settling_from
        if has_stopped_early:
            return ad if self.impressions[self.influencers[rank]] else None
        return ad if self.late_shows.item(rank, ad) else None

    def cascaded_view(self, follower: int, clicked: bool, depth: int) -> None:
        views = int(self._tally[2 * follower]) + 1
        clicks = int(self._tally[2 * follower + 1]) + clicked
        if views == _FULL_TALLY:
            self._counts[ROW * follower + VIEWS] += views
            self._counts[ROW * follower + VIEW_CLICKS] += clicks
            views = clicks = 0
        self._tally[2 * follower], self._tally[2 * follower + 1] = views, clicks
        if depth > 1:
            self.deeper[min(depth, DEEPEST), 0] += 1
            self.deeper[min(depth, DEEPEST), 1] += clicked

    def views_of(self, user: int) -> int:
        return self._counts[ROW * user + VIEWS] + self._tally[2 * user]

    def clicks_of(self, user: int) -> int:
        """On direct impressions and on cascaded views."""
        on_views = self._counts[ROW * user + VIEW_CLICKS] + self._tally[2 * user + 1]
        return self._counts[ROW * user + CLICKED] + on_views

    def by_depth(self) -> np.ndarray:
        """The views and the clicks at each depth from 1 to `DEEPEST`."""
        first = [self.views.sum(), self.view_clicks.sum()] - self.deeper.sum(axis=0)
        return np.vstack([first, self.deeper[2:]])

    def audience_bought(self, cost: float, missed: float) -> None:
        self.spent += cost
        self.missed += missed

    def cascade(self, user: int, views: int, clicks: int) -> None:
        self._counts[ROW * user + REACH] += views
        self._counts[ROW * user + CASCADE_CLICKS] += clicks

    def prefetch_impression(self, user: int) -> None:
        prefetch(self._values, ROW * user, 0)

    def prefetch_view(self, follower: int) -> None:
        prefetch(self._tally, 2 * follower, 0)

    def end_epoch(self, epoch: int, needs_totals: bool) -> None:
        is_checkpoint = epoch == self.checkpoints[self.checkpoints_passed]
        if is_checkpoint or needs_totals or len(self.recent):
            self.add_up()
        if len(self.recent):
            for measure in range(len(self.totals)):
                self.recent[epoch % len(self.recent), measure] = self.totals[measure]
        if is_checkpoint:
            for measure in range(self.curves.shape[1]):
                self.curves[self.checkpoints_passed, measure] = self.totals[measure]
            self.checkpoints_passed += 1

    def close(self) -> None:
        """End an episode early. Its curves stay level from there on."""
        self.curves[self.checkpoints_passed :] = self.totals[: len(CURVES)]

    @apart
    def add_up(self) -> None:
        """Set `totals`, in the order of `MEASURES`."""
        values, counts = self._values, self._counts
        regret = influencer_regret = oracle_clicks = 0.0
        impressions = clicks = cascaded = 0
        for user in range(len(values) // ROW):
            regret += values[ROW * user + REGRET]
            oracle_clicks += values[ROW * user + ORACLE_CLICKS]
            impressions += counts[ROW * user + SHOWN]
            clicks += counts[ROW * user + CLICKED]
            cascaded += counts[ROW * user + CASCADE_CLICKS]
        for user in self.influencers:
            influencer_regret += values[ROW * user + REGRET]
        sums = (
            regret + self.missed,
            influencer_regret,
            float(clicks + cascaded),
            float(impressions),
            float(cascaded),
            oracle_clicks + self.missed,
        )
        for measure in range(len(sums)):
            self.totals[measure] = sums[measure]
