"""Ways to pick the best ad that favour no label."""

import numpy as np

from ..environments.native import first_best, kernel


def best_ad(scores: np.ndarray, rng: np.random.Generator) -> int:
    """The index of the greatest score, drawn afresh among equals."""
    best, ties = _best_and_ties(scores)
    if ties > 1:
        return _nth_equal(scores, best, random_below(ties, rng))
    return best


def random_below(count: int, rng: np.random.Generator) -> int:
    """A whole number from 0 to `count - 1`. Several times faster than `rng.integers`."""
    return int(rng.random() * count)


@kernel
def _best_and_ties(scores: np.ndarray) -> tuple[int, int]:
    if len(scores) == 0:
        raise ValueError("there are no scores to choose from")
    best = first_best(scores, None, 0.0)
    top = scores[best]
    ties = np.int32(0)
    for index in range(len(scores)):
        ties = np.int32(ties + (scores[index] == top))
    return best, int(ties)


@kernel
def _nth_equal(scores: np.ndarray, first: int, nth: int) -> int:
    for index in range(first, len(scores)):
        nth -= scores[index] == scores[first]
        if nth < 0:
            return index
    return first
