"""A weighted draw among ads."""

import numpy as np

from ...environments.native import kernel


@kernel(forceinline=False)
def draw_by_chance(chances: np.ndarray, u: float) -> int:
    """The ad that a uniform number `u` picks, given chances that sum to 1."""
    for ad in range(len(chances)):
        u -= chances[ad]
        if u < 0:
            return ad
    return int(chances.argmax())  # The sum fell short by rounding.
