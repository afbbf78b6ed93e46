"""What showing an ad is worth: its expected clicks, optimism, and what it teaches an influencer.

Everything here is in single precision, so that loops over ads vectorise. A "doubt" is a variance
divided by that of one click, which is about one over a number of observations.
"""

import math
from typing import NamedTuple

import numpy as np

from ...environments.native import kernel, top_two

F = np.float32

# An ad's bonus is `sqrt(z * variance)`, where `z = OPTIMISM * log(1 + turns left * doubt / DELAY)`
# imitates the Gittins index: it grows with the turns in which knowledge could pay.
OWN_OPTIMISM, FOLLOWED_OPTIMISM, OWN_DELAY = 1.5, 0.9, 11.0
POOL_OPTIMISM, POOL_DELAY = F(1.18), 53.0
AUDIENCE_OPTIMISM = F(1.4)
SKEW = F(0.1)

# The rows of an outlook, which has a column for each ad.
RATE, DOUBT, LESSON, GAIN, AUDIENCE_WEIGHT, AUDIENCE_DOUBT = range(6)
ROWS = 6


class Attitude(NamedTuple):
    likeness: np.float32
    certainty: np.float32
    """The observations' worth that others can ever tell of the user."""
    optimism: np.float32
    own_horizon: np.float32
    pool_horizon: np.float32
    curiosity: np.float32
    """The user's part in exploring for their pools, which is small where mistakes are costly."""
    helpfulness: np.float32


@kernel
def appraise(
    count: np.float32,
    clicks: np.float32,
    outlook: tuple[np.float32, ...],
    attitude: Attitude,
) -> tuple[np.float32, np.float32]:
    """An ad's score and the user's posterior mean, from their record and the ad's outlook."""
    rate, doubt, lesson, gain, audience_weight, audience_doubt = outlook
    shrink = F(1) / (attitude.likeness + count)
    weight = attitude.likeness * shrink
    mean = weight * rate + clicks * shrink
    # The value is `mean * gain`. The pool's rate moves both: the user's mean and their followers'.
    leverage = mean / gain
    pool_weight = weight + leverage * audience_weight
    own_doubt = F(1) / (attitude.certainty + count)
    own = attitude.optimism * _growth(attitude.own_horizon * own_doubt) * own_doubt
    pool = POOL_OPTIMISM * attitude.curiosity * _growth(attitude.pool_horizon * doubt) * doubt
    audience = (
        AUDIENCE_OPTIMISM * _growth(attitude.own_horizon / attitude.likeness) * audience_doubt
    )
    spread = own + pool_weight * pool_weight * pool + leverage * leverage * audience
    bonus = np.sqrt(abs(mean * (F(1) - mean) * spread))
    bonus += SKEW * (F(1) - mean - mean) * min(spread, F(1))
    teaches = weight * doubt
    return gain * (mean + bonus) + attitude.helpfulness * lesson * teaches * teaches, mean


@kernel(forceinline=False)
def appraise_all(
    counts: np.ndarray,
    clicks: np.ndarray,
    outlook: np.ndarray,
    attitude: Attitude,
    scores: np.ndarray,
    means: np.ndarray,
) -> None:
    for ad in range(len(scores)):
        scores[ad], means[ad] = appraise(
            F(counts[ad]), F(clicks[ad]), column(outlook, ad), attitude
        )


@kernel
def column(outlook: np.ndarray, ad: int) -> tuple[np.float32, ...]:
    return (
        outlook[RATE, ad],
        outlook[DOUBT, ad],
        outlook[LESSON, ad],
        outlook[GAIN, ad],
        outlook[AUDIENCE_WEIGHT, ad],
        outlook[AUDIENCE_DOUBT, ad],
    )


@kernel(forceinline=False)
def set_lessons(
    means: np.ndarray,
    own_doubts: np.ndarray,
    outlook: np.ndarray,
    likeness: np.float32,
    audience_likeness: np.float32,
    stake: np.float32,
    tail: np.float32,
    values: np.ndarray,
    lessons: np.ndarray,
) -> None:
    """Price a follower's observation of each ad by how it would improve their influencer's choice.

    This is a knowledge gradient: the variance that it removes from the ad's value, times the
    density of that value at the point where the best ad changes. `appraise` multiplies by the
    square of the follower's pull on the pool, which falls as others explore.
    """
    for ad in range(len(values)):
        values[ad] = outlook[GAIN, ad] * means[ad]
    best, second = top_two(values, None, 0.0)
    top, second = values[best], max(second, 0.0)
    for ad in range(len(values)):
        _, doubt, _, gain, audience_weight, audience_doubt = column(outlook, ad)
        mean = means[ad]
        noise = abs(mean * (F(1) - mean))
        by_pool = gain * likeness * own_doubts[ad] + mean * audience_weight
        by_users = gain * gain * own_doubts[ad] + mean * mean * audience_doubt
        variance = noise * (by_pool * by_pool * doubt + by_users) + F(1e-20)
        gap = top - min(F(second), values[ad])
        # A heavier tail than the normal's keeps an ad with an unlucky start in the running.
        decay = F(1) / (F(1) + gap * gap / (variance * tail))
        density = (decay * decay) * (decay * decay) / np.sqrt(variance)
        pull = by_pool + mean / (audience_likeness * doubt)
        lessons[ad] = stake * density * noise * pull * pull


@kernel
def _growth(x: np.float32) -> np.float32:
    """`log(1 + x)` to within 0.06, read off the bits of the float, as `log` does not vectorise."""
    bits = np.int32(F(F(1) + x).view(np.int32) - 0x3F800000)
    return F(bits) * F(math.log(2) / 2**23)
