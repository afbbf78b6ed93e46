"""Ways to pick the best ad that favour no label."""

from collections.abc import Sequence

import numpy as np

from ...environments.native import kernel, score_row, top_two


def best_ad(scores: np.ndarray | Sequence[float], rng: np.random.Generator) -> int:
    """The index of the greatest score, drawn afresh among equals. `np.argmax` would favour ad 0.

    Parameters
    ----------
    scores : array of float
        One for each ad. A NaN is a `ValueError`; score an untried ad as `np.inf`.
    rng : numpy.random.Generator
        The one that `start` was given.
    """
    row = score_row(scores)
    if len(row) == 0:
        raise ValueError("there are no scores to choose from")
    return best_and_rival(row, rng)[0]


def best_and_rival(row: np.ndarray, rng: np.random.Generator) -> tuple[int, float]:
    """`best_ad` of contiguous floats, and the greatest other score."""
    best, second = top_two(row, None, 0.0)
    return any_equal(row, best, rng.random()) if second == row[best] else best, second


def random_below(count: int, rng: np.random.Generator) -> int:
    """A whole number from 0 to `count - 1`. Several times faster than `rng.integers`."""
    return int(rng.random() * count)


@kernel
def any_equal(scores: np.ndarray, best: int, draw: float) -> int:
    """The index that a uniform `draw` picks among those whose score equals that of `best`."""
    top = scores[best]
    ties = np.int32(0)
    for index in range(len(scores)):
        ties = np.int32(ties + (scores[index] == top))
    ahead = int(draw * ties)
    for index in range(len(scores)):
        ahead -= scores[index] == top
        if ahead < 0:
            return index
    return best
