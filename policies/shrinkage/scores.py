"""What showing an ad is worth: its expected clicks, and a bonus for what it may teach."""

import math
from typing import NamedTuple

import numpy as np

from ...environments.native import kernel
from .level import F, shrunk


class Attitude(NamedTuple):
    """How one user weighs what they might learn, at one time."""

    optimism: F
    headroom: F
    leverage: F
    horizon: F
    pool_horizon: F
    stranger_horizon: F
    curiosity: F
    untold: F
    level: F
    stranger_trust: F


@kernel(forceinline=False)
def score_ads(
    record: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    rate: np.ndarray,
    rate_doubt: np.ndarray,
    pending: np.ndarray,
    gain: np.ndarray,
    attitude: Attitude,
    means: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill in a user's `means` and `scores`. Each loop is kept simple enough to vectorise."""
    counts, clicks, lean, trust = record
    optimism, headroom, leverage, horizon, pool_horizon = attitude[:5]
    stranger_horizon, curiosity, untold, level, stranger_trust = attitude[5:]
    for ad in range(len(scores)):
        count = F(counts[ad])
        mean, own_doubt = shrunk(count, F(clicks[ad]), rate[ad] + lean[ad], trust[ad])
        weight, wider = trust[ad] * own_doubt, F(1) + trust[ad] * untold
        own = optimism * _worth(wider / (trust[ad] + (count + pending[ad]) * wider), horizon)
        own = min(own, headroom * headroom * (F(1) - mean) / mean)
        shared = optimism * curiosity * weight * weight * _worth(rate_doubt[ad], pool_horizon)
        # An ad that is better for the pool is better for the user's followers too.
        theirs = leverage - leverage / gain[ad]
        spread = own + (F(1) + theirs) * (F(1) + theirs) * shared
        means[ad], scores[ad] = mean, _upper(mean, spread, own) + theirs * (F(1) - mean) * shared

    # The same for a stranger, who owes nothing to their pools. With an optimism of 2, the chance
    # of ruling out their best ad falls as 1 over the horizon.
    for ad in range(len(scores)):
        count = F(counts[ad])
        mean = shrunk(count, F(clicks[ad]), level, stranger_trust)[0]
        spread = F(2) * _worth(F(1) / (stranger_trust + count + pending[ad]), stranger_horizon)
        scores[ad] = gain[ad] * max(scores[ad], _upper(mean, spread, spread))


@kernel
def _upper(mean: F, spread: F, own: F) -> F:
    """The last term is a Beta's skew, which gives an ad with an unlucky start another chance."""
    skew = max(F(1) - mean - mean, F(0)) * min(own, F(1)) / F(3)
    return mean + np.sqrt(abs(mean * (F(1) - mean) * spread)) + skew


@kernel
def _worth(doubt: F, horizon: F) -> F:
    """`doubt * log(1 + horizon * doubt)`. As `log` does not vectorise, it is read off the bits."""
    bits = np.int32(F(F(1) + horizon * doubt).view(np.int32) - 0x3F800000)
    return doubt * F(bits) * F(math.log(2) / 2**23)
