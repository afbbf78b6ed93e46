"""A ridge regression kept as the factors `L D Lᵀ` of its matrix, along a path of unknowns.

The unknowns form a forest, and an observation involves only those between one of them and its
root. `path[j - 1]` is where the row of the unknown at depth `j` starts in `factor`. That row
holds its entry of `D⁻¹ L⁻¹ b`, its entries of `L` for the depths 1 to `j - 1`, and its entry of
`D`. Vectors are indexed by depth too, with the outcome at 0. No inverse is ever formed, so the
factors stay accurate however long the run.
"""

import numpy as np

from ...environments.native import kernel


@kernel(forceinline=False)
def include(factor: np.ndarray, path: np.ndarray, x: np.ndarray, weight: float) -> float:
    """Add `weight` observations `x`, and return `weight / (1 + weight x·A⁻¹x)` for the old `A`.

    `x[0]` becomes the error of the old prediction. From the rest, `substitute` gives the change
    in the unknowns for each unit of that error.
    """
    for depth in range(len(path), 0, -1):
        row, entry = factor[path[depth - 1] :], x[depth]
        before = row[depth]
        row[depth] = before + weight * entry * entry
        share = weight / row[depth]
        x[depth] = step = share * entry
        weight = share * before
        for above in range(depth):
            x[above] = left = x[above] - entry * row[above]
            row[above] += step * left
    return weight


@kernel(forceinline=False)
def substitute(factor: np.ndarray, path: np.ndarray, x: np.ndarray) -> None:
    """Solve with `Lᵀ` in place. With `x[0] = -1`, the fitted unknowns are added to the solution."""
    for depth in range(1, len(path) + 1):
        x[depth] -= _dot(factor[path[depth - 1] :], x, depth)


@kernel(forceinline=False)
def moments(
    factor: np.ndarray, path: np.ndarray, xs: np.ndarray, means: np.ndarray, covariance: np.ndarray
) -> None:
    """Find `x·A⁻¹b` for each row of `xs`, and the lower triangle of their products under `A⁻¹`."""
    covariance.fill(0.0)
    for depth in range(len(path), 0, -1):
        row = factor[path[depth - 1] :]
        for one in range(len(xs)):
            x, entry = xs[one], xs[one, depth]
            if entry != 0:
                for above in range(depth):
                    x[above] -= entry * row[above]
                entry /= row[depth]
                for other in range(one + 1):
                    covariance[one, other] += entry * xs[other, depth]
    for one in range(len(xs)):
        means[one] = -xs[one, 0]


@kernel(forceinline=False)
def reset(factor: np.ndarray, path: np.ndarray, ridge: float) -> None:
    for depth in range(1, len(path) + 1):
        row = factor[path[depth - 1] :]
        row[:depth] = 0.0
        row[depth] = ridge


@kernel
def _dot(one: np.ndarray, other: np.ndarray, length: int) -> float:
    """Four sums run side by side, in an order that is the same on every processor."""
    a = b = c = d = 0.0
    for group in range(length // 4):
        at = 4 * group
        a += one[at] * other[at]
        b += one[at + 1] * other[at + 1]
        c += one[at + 2] * other[at + 2]
        d += one[at + 3] * other[at + 3]
    for at in range(length - length % 4, length):
        a += one[at] * other[at]
    return (a + b) + (c + d)
