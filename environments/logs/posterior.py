"""The worlds that a log leaves possible."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..history import Counts
from .effects import Effects, Rng, as_rates, draw_effects, sweeps
from .sample import Sample

DRAWS = 100
PASSED_OVER = 50  # Draws, while the chain forgets its start.
# A long log gets fewer sweeps for each draw, as they cost more and it leaves less in doubt.
MOST_STRIDE, ROWS_SWEPT = 4, 10_000_000
EPISODE_SWEEPS = 8
# That of Jeffreys' prior, which is worth half a click.
VAGUE = 2**0.5


class Chain:
    """The odds of a click are an overall level times the effects of the ad, of the ad in the
    user's community, of the user, and of the pair. Those that the log cannot show are left out."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        users, ads, _, clicks = sample.counts
        pairs = int((users < sample.users).sum())
        self.overall = Effects(np.zeros_like(ads), 1, clicks, VAGUE)
        self.levels = {"ad": Effects(ads, sample.ads, clicks)}
        if sample.communities > 1:
            cells = sample.community_of_row * sample.ads + ads
            self.levels["community"] = Effects(cells, sample.communities * sample.ads, clicks)
        if sample.users:
            self.levels["user"] = Effects(users, sample.users, clicks)
            self.levels["pair"] = Effects(np.minimum(np.arange(len(ads)), pairs), pairs, clicks)

    def draws(self, rng: Rng, rows_swept: int = ROWS_SWEPT) -> Iterator[np.ndarray]:
        """The odds of each row at `DRAWS` sweeps, as far apart as `rows_swept` allows."""
        _, _, impressions, clicks = self.sample.counts
        affordable = round(rows_swept / (len(clicks) * (PASSED_OVER + DRAWS)))
        stride = min(max(affordable, 1), MOST_STRIDE)
        chain = sweeps(impressions, clicks, [self.overall, *self.levels.values()], rng)
        return islice(chain, stride * PASSED_OVER, stride * (PASSED_OVER + DRAWS), stride)

    def shared_odds(self) -> np.ndarray:
        """Communities by ads, before the effects of users and pairs."""
        odds = self.overall.values * self.levels["ad"].values[None]
        if "community" in self.levels:
            return odds * self.levels["community"].values.reshape(-1, self.sample.ads)
        return odds


class Posterior:
    """Draws of all that users share. An episode takes one, and draws its own users' effects.

    Attributes
    ----------
    spreads
        For each kind of effect that was fitted, its spread in each draw.
    """

    def __init__(self, sample: Sample) -> None:
        chain, odds, spreads = Chain(sample), [], []
        # The fit is a fact about the log, so no seed of a study moves it.
        for _ in chain.draws(np.random.default_rng(0)):
            odds.append(chain.shared_odds().astype(np.float32))
            spreads.append([level.spread for level in chain.levels.values()])
        self.shared_odds = np.array(odds)
        self.spreads = dict(zip(chain.levels, np.transpose(spreads), strict=True))

    def rates(self, pairs: Counts, community_of_user: np.ndarray, rng: Rng) -> np.ndarray:
        """A table of rates for users whose own counts are `pairs`."""
        draw = rng.integers(DRAWS)
        odds = self.shared_odds[draw].astype(float)[community_of_user]
        if "user" in self.spreads:
            users, ads, impressions, clicks = pairs
            of_user = Effects(users, len(odds), clicks, self.spreads["user"][draw])
            of_pair = Effects(np.arange(len(ads)), len(ads), clicks, self.spreads["pair"][draw])
            chain = sweeps(impressions, clicks, [of_user, of_pair], rng, odds[users, ads])
            seen = next(islice(chain, EPISODE_SWEEPS, None))
            odds *= of_user.values[:, None]
            odds *= draw_effects(of_pair.spread, odds.shape, rng)
            odds[users, ads] = seen
        return as_rates(odds)
