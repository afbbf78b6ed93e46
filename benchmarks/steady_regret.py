"""An episode's regret with much of the luck taken out, so that small differences can be seen.

Its mean over episodes is that of the ledger's regret.
"""

import numba
import numpy as np
from worlds import to_the_end

from adcascade.environments import Simulation
from adcascade.environments.engine.audience import RateAudience
from adcascade.environments.randomness import subkey, uniform
from adcascade.policies import compiled

FIRST_VIEWS, STEPS, SAMPLES = 60, 320, 24


@compiled
class SharedLuck(RateAudience):
    """A click depends on how often the ad has been seen, and not on when.

    Two policies that explore in different orders thus meet the same unlucky starts.
    """

    def __init__(self, episode):
        RateAudience.__init__(self, episode)
        self.key = episode.keys.clicks
        self.shows, self.views, self.clicks = np.zeros((3, *episode.rates.shape), np.int64)
        self.all_views = np.zeros(episode.world.ads, np.int64)

    def appraise(self, user, ad):
        self.shows[user, ad] += 1
        value = self.rates[user, ad] * self.gain[self.row[user], ad]
        return self.rate(user, ad), value, self.best[user]

    def rate(self, user, ad):
        own = FIRST_VIEWS + self.views[user, ad] * len(self.rates) + np.int64(user)
        view = self.all_views[ad] if self.all_views[ad] < FIRST_VIEWS else own
        return float(uniform(subkey(self.key, ad), view) < self.rates[user, ad])

    def saw(self, user, ad, clicked, source, depth):
        self.all_views[ad] += 1
        self.views[user, ad] += 1
        self.clicks[user, ad] += clicked


def steady_regret(setting, number, policy, adjust=None):
    """Full regret and influencer regret."""
    episode = setting.episode(number)
    audience = SharedLuck(episode)
    simulation = Simulation(episode, policy, audience)
    if adjust:
        adjust(policy)
    to_the_end(simulation)
    if not is_plain_star(episode):
        return simulation.ledger.totals[:2].copy()
    # Averaged over the rates that the clicks leave possible, a best ad that was dropped by bad
    # luck counts by its chance.
    rule, rng = episode.clicks, np.random.default_rng(number)
    values = posterior_rates(audience.views, audience.clicks, rule.low, rule.high, rule.noise, rng)
    values[0] *= 1 + values[1:].sum(axis=0)
    best, shows = values.max(axis=1).mean(axis=1), audience.shows
    by_user = best * shows.sum(axis=1) - (values.mean(axis=2) * shows).sum(axis=1)
    return np.array([by_user.sum(), by_user[0]])


def is_plain_star(episode):
    world = episode.world
    is_star = world.follower_counts[0] == world.users - 1 == episode.network.edges
    inherits = np.all(getattr(episode.clicks, "likeness", 0) == 1)
    return is_star and inherits and not episode.events and not world.schedule.budget


@numba.njit(cache=True)
def posterior_rates(views, clicks, low, high, noise, rng):
    """By user, ad and sample: draws from the exact posterior of `inherit` on a star, on a grid."""
    (users, ads), step = views.shape, (high - low) / STEPS
    reach = round(noise / step)
    width = 2 * reach + 1
    grid = (low + step * (np.arange(STEPS + 2 * reach) - reach + 0.5)).clip(1e-12, 1 - 1e-12)
    hit, miss = np.log(grid), np.log1p(-grid)
    rates, ladders = np.empty((users, ads, SAMPLES)), np.zeros((users, len(grid) + 1))
    for ad in range(ads):
        odds = np.ones(STEPS)
        for user in np.flatnonzero(views[:, ad]):
            logs = clicks[user, ad] * hit + (views[user, ad] - clicks[user, ad]) * miss
            ladder, most = ladders[user], logs.max()
            for point, log in enumerate(logs):
                ladder[point + 1] = ladder[point] + (np.exp(log - most) if log > most - 25 else 0)
            start, span = (0, width) if user else (reach, 1)
            odds *= ladder[start + span :][:STEPS] - ladder[start:][:STEPS]
            odds /= odds.max()
        odds = odds.cumsum()
        for sample, point in enumerate(np.searchsorted(odds, odds[-1] * rng.random(SAMPLES))):
            rates[0, ad, sample] = grid[point + reach]
            for user in range(1, users):
                place = int(width * rng.random())
                if views[user, ad]:
                    rungs = ladders[user, point : point + width + 1]
                    height = rungs[0] + (rungs[-1] - rungs[0]) * rng.random()
                    place = np.searchsorted(rungs[1:], height)
                rates[user, ad, sample] = grid[point + place]
    return rates
