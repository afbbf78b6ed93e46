"""The Kullback-Leibler divergence between two click rates, and the upper bound that it gives."""

import math

from ...environments.native import kernel


@kernel
def entropy(rate: float) -> float:
    return -rate * math.log(rate) - (1 - rate) * math.log1p(-rate) if 0 < rate < 1 else 0.0


@kernel(forceinline=False)
def kl_upper_bound(mean: float, divergence: float) -> float:
    """The greatest rate `q` with `kl(mean, q) <= divergence`.

    In `x = -ln(1 - q)` the divergence is convex, so Newton's method descends to it from above.
    """
    if mean == 1 or divergence == 0:
        return mean
    goal, pinsker = divergence + entropy(mean), mean + math.sqrt(divergence / 2)
    x = min(goal / (1 - mean), -math.log1p(-pinsker) if pinsker < 1 else math.inf)
    for _ in range(60):
        q = -math.expm1(-x)
        step = ((1 - mean) * x - mean * math.log(q) - goal) / (1 - mean / q)
        x -= step
        if not step > 1e-5 * x:
            break
    return -math.expm1(-x)
