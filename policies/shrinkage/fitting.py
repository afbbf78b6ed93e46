"""Learns, by marginal likelihood, how alike users are and how high rates run."""

import math

import numpy as np

from ...environments.native import compiled, kernel
from .beliefs import TINY, Beliefs
from .memberships import INFLUENCERS, NEAREST, UNREACHED

# Priors on logarithms, each as a median and a spread.
LIKENESS = (18.0, 1.2)
INFLUENCER_LIKENESS = (20.0, 1.1)
CLOSEST_INFLUENCER = 100.0  # Any closer, and no evidence could show that one differs.
ODDS = (1.0, 3.0)
SHAPE = (0.9, 0.6)
# Regret is lower when pools are trusted more, and their prior less, than the fit says.
# The first holds only where users are alike.
EXTRA_TRUST_IN_POOLS, ALIKE, TRUST_IN_PRIOR = 1.1, 2.5, 0.53
LONGEST_STEP = 0.7
MOST_USERS, MOST_POOLS = 2000, 50


@compiled
class Fit:
    """Takes a step of Fisher scoring at each refit, from where the last one ended."""

    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs = beliefs
        self.a = self.b = 1.5
        self.likeness = np.full(UNREACHED + 1, LIKENESS[0])
        self.likeness[INFLUENCERS] = self.prior_of_likeness(INFLUENCERS)[0]
        self.slope, self.information = np.zeros((2, UNREACHED + 1))
        beliefs.a, beliefs.b, beliefs.likeness[:] = self.a, self.b, self.likeness

    def improve(self) -> None:
        beliefs = self.beliefs
        stride = 1 + beliefs.users // MOST_USERS
        for user in range(beliefs.users):
            if user % stride == 0 or beliefs.tier[user] == INFLUENCERS:
                for ad in range(beliefs.ads):
                    self.weigh(user, ad)
        for tier in range(UNREACHED, -1, -1):
            prior = self.prior_of_likeness(tier)
            self.likeness[tier] = _step(
                self.likeness[tier], self.slope[tier], self.information[tier], prior
            )
            k = self.likeness[tier]
            beliefs.likeness[tier] = k * (1 + EXTRA_TRUST_IN_POOLS * k / (k + ALIKE))
            self.slope[tier] = self.information[tier] = 0.0
        for _ in range(2):
            self.improve_prior_of_pools()
        beliefs.a, beliefs.b = TRUST_IN_PRIOR * self.a, TRUST_IN_PRIOR * self.b

    def weigh(self, user: int, ad: int) -> None:
        """Add what one user's clicks on one ad say of their tier's likeness."""
        beliefs = self.beliefs
        count, clicks = beliefs.record(user, ad)
        if count < 2:
            return
        # Their pools have seen these clicks too, so take them out first.
        tier = beliefs.tier[user]
        rate, doubt = beliefs.pooled(user, ad)
        kept = beliefs.likeness[tier] / (beliefs.likeness[tier] + count)
        rest = max(1 - doubt * kept * count, TINY)
        rate = min(max((rate - doubt * kept * clicks) / rest, 0.05 * doubt), 1 - 0.05 * doubt)
        strength = 1 / (1 / self.likeness[tier] + doubt / rest)
        up, down = slopes(strength * rate, strength * (1 - rate), clicks, count)
        part = strength / self.likeness[tier]
        self.slope[tier] += part * (up + down)
        self.information[tier] += part * part * _information(strength, count)

    def prior_of_likeness(self, tier: int) -> tuple[float, float]:
        if tier == INFLUENCERS:
            # Influencers have too few clicks to tell. Where their followers have much in common,
            # that is taken to be the influencer's taste.
            median, spread = INFLUENCER_LIKENESS
            in_common = self.likeness[NEAREST] / (self.a + self.b)
            ratio = min(1 + median * in_common * in_common, CLOSEST_INFLUENCER)
            return self.likeness[NEAREST] * ratio, spread
        level = self.a / (self.a + self.b)
        return LIKENESS[0] / (4 * level * (1 - level)), LIKENESS[1]

    def improve_prior_of_pools(self) -> None:
        """Step the odds `a / b` and the shape `a b / (a + b)`, which are nearly independent."""
        beliefs, a, b = self.beliefs, self.a, self.b
        level = a / (a + b)
        odds_slope = odds_information = shape_slope = shape_information = 0.0
        for pool in range(min(len(beliefs.pool_count), MOST_POOLS)):
            for ad in range(beliefs.ads):
                count = beliefs.pool_count[pool, ad] - beliefs.a - beliefs.b
                if count > 0.01:
                    clicks = beliefs.pool_mean[pool, ad] * beliefs.pool_count[pool, ad] - beliefs.a
                    up, down = slopes(a, b, min(max(clicks, 0.0), count), count)
                    odds_slope += up * (1 - level) - down * level
                    odds_information += level * (1 - level) / (1 / count + 1 / (a + b))
                    shape_slope += up + down
                    shape_information += _information(a + b, count + 1)
        odds = _step(a / b, odds_slope, odds_information, ODDS)
        shape = _step(a * b / (a + b), shape_slope, shape_information, SHAPE)
        self.a, self.b = shape * (1 + odds), shape * (1 + 1 / odds)


@kernel(forceinline=False)
def slopes(a: float, b: float, clicks: float, count: float) -> tuple[float, float]:
    """How the log chance of `clicks` in `count` under Beta(a, b) changes with log a and log b."""
    both = _digamma_rise(a + b, count)
    return a * (_digamma_rise(a, clicks) - both), b * (_digamma_rise(b, count - clicks) - both)


@kernel
def _digamma_rise(x: float, by: float) -> float:
    """`digamma(x + by) - digamma(x)`, from one step of the recurrence and an asymptotic series."""
    low, high = x + 0.5, x + by + 0.5
    rise = by / (x * (x + by)) + math.log(high / low)
    return rise + (1 / (high * high) - 1 / (low * low)) / 24


def _information(strength: float, count: float) -> float:
    """Roughly the Fisher information on `log(strength)`, which comes from pairs of observations."""
    return count * (count - 1) / (2 * (strength + count) * (strength + count))


def _step(value: float, slope: float, information: float, prior: tuple[float, float]) -> float:
    median, spread = prior
    distance = math.log(value / median)
    precision = 1 / (spread * spread + distance * distance / 4)  # Heavy tails yield to evidence.
    step = (slope - precision * distance) / (information + precision)
    return value * math.exp(min(max(step, -LONGEST_STEP), LONGEST_STEP))
