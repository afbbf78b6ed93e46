"""The accounts of an episode: regret and clicks by user, in total and over time."""

import functools

import numpy as np

from .native import compiled, kernel
from .world import World

# Columns of `Ledger.accounts`. The first seven are credited to the user who got the direct
# impression, the last two to the follower who saw it cascade.
REGRET, IMPRESSIONS, DIRECT_CLICKS, ORACLE_CLICKS, BEST_SHOWN, REACH, CASCADE_CLICKS = range(7)
VIEWS, VIEW_CLICKS = 7, 8

# Entries of `Ledger.totals`. Curves follow the first three.
MEASURES = (
    "full_regret",
    "influencer_regret",
    "clicks",
    "impressions",
    "cascade_clicks",
    "oracle_clicks",
)
CURVES = MEASURES[:3]
CHECKPOINTS = 200


@functools.lru_cache(64)
def checkpoints(epochs: int) -> np.ndarray:
    """The epochs at which curves are sampled: evenly spaced, and ending on the last."""
    count = min(epochs, CHECKPOINTS)
    return np.arange(1, count + 1) * epochs // count


@compiled
class Ledger:
    def __init__(self, world: World) -> None:
        self.accounts = np.zeros((world.users, VIEW_CLICKS + 1))
        self.totals = np.zeros(len(MEASURES))
        self.influencers = world.influencers
        self.checkpoints = checkpoints(world.epochs)
        self.curves = np.zeros((len(self.checkpoints), len(CURVES)))
        self.reached = np.zeros(1, np.int64)

        # An influencer has settled on the ad shown most in the last tenth of their turns.
        turns = world.epochs // world.influencers_every
        self.settling_from = (turns - (turns - 1) // 10) * world.influencers_every
        self.rank = np.full(world.users, -1, np.int32)
        self.rank[world.influencers] = np.arange(len(world.influencers))
        self.late_shows = np.zeros((len(world.influencers), world.ads), np.int64)

    def impression(self, user: int, ad: int, epoch: int, value: float, best: float) -> None:
        account = self.accounts[user]
        account[REGRET] += best - value
        account[IMPRESSIONS] += 1.0
        account[ORACLE_CLICKS] += best
        account[BEST_SHOWN] += 1.0 if value == best else 0.0
        if epoch >= self.settling_from and self.rank[user] >= 0:
            self.late_shows[self.rank[user], ad] += 1

    def click(self, user: int, clicked: bool) -> None:
        self.accounts[user, DIRECT_CLICKS] += 1.0 if clicked else 0.0

    def cascaded_view(self, follower: int, clicked: bool) -> None:
        self.accounts[follower, VIEWS] += 1.0
        self.accounts[follower, VIEW_CLICKS] += 1.0 if clicked else 0.0

    def cascade(self, user: int, views: int, clicks: int) -> None:
        self.accounts[user, REACH] += views
        self.accounts[user, CASCADE_CLICKS] += clicks

    def end_epoch(self, epoch: int, needs_totals: bool) -> None:
        reached = self.reached[0]
        is_checkpoint = epoch == self.checkpoints[reached]
        if is_checkpoint or needs_totals:
            _add_up(self.accounts, self.influencers, self.totals)
        if is_checkpoint:
            for measure in range(self.curves.shape[1]):
                self.curves[reached, measure] = self.totals[measure]
            self.reached[0] += 1


@kernel(forceinline=False)
def _add_up(accounts: np.ndarray, influencers: np.ndarray, totals: np.ndarray) -> None:
    regret = influencer_regret = direct = impressions = cascaded = oracle = 0.0
    for user in range(len(accounts)):
        regret += accounts[user, REGRET]
        direct += accounts[user, DIRECT_CLICKS]
        impressions += accounts[user, IMPRESSIONS]
        cascaded += accounts[user, CASCADE_CLICKS]
        oracle += accounts[user, ORACLE_CLICKS]
    for user in influencers:
        influencer_regret += accounts[user, REGRET]
    sums = (regret, influencer_regret, direct + cascaded, impressions, cascaded, oracle)
    for measure, total in enumerate(sums):
        totals[measure] = total
