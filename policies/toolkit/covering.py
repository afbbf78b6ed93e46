"""The covering program: minimise `cost @ z` subject to `covers @ z >= 1` and `z >= 0`."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
lazy from scipy.optimize import linprog

from ...environments import PolicyError

# Size, never a clock, decides the method, so that a result does not depend on the machine.
# The solver's time grows with rows times entries, or faster.
LARGEST_SOLVED_EXACTLY = 6e8
PRIMAL_DUAL_ROUNDS = 300


class Cover(NamedTuple):
    z: np.ndarray
    gap: float
    """How far the cost can be above the optimum, as a share of it. 0 when solved exactly."""


def solve_cover(covers: sparse.csr_array, cost: np.ndarray) -> Cover:
    """Solve the program for a square 0/1 matrix with a full diagonal."""
    # A row with one entry forces it to 1. On follower graphs that settles many other rows too.
    z = (np.diff(covers.indptr) == 1).astype(float)
    if _is_large(covers):
        covers = covers[covers @ z == 0]
        if _is_large(covers):
            rest, bound = _primal_dual(covers, cost)
            return Cover(z + rest, cost @ (z + rest) / (cost @ z + bound) - 1)
    else:
        z[:] = 0
    solution = linprog(cost, -covers, -np.ones(covers.shape[0]), method="highs-ipm")
    if not solution.success:
        raise PolicyError(f"the covering program was not solved: {solution.message}")
    return Cover(z + np.clip(solution.x, 0, 1), 0.0)


def _is_large(covers: sparse.csr_array) -> bool:
    return covers.shape[0] * covers.nnz > LARGEST_SOLVED_EXACTLY


def _primal_dual(covers: sparse.csr_array, cost: np.ndarray) -> tuple[np.ndarray, float]:
    """A feasible solution, and a lower bound on the optimum.

    The rounds are those of Pock and Chambolle's diagonally preconditioned method.
    """
    covers = sparse.csr_array(
        (
            np.ones(covers.nnz, np.float32),
            covers.indices.astype(np.int32),
            covers.indptr.astype(np.int32),
        ),
        covers.shape,
    )
    price = cost.astype(np.float32)
    row_sizes, column_sizes = covers.sum(axis=1), np.maximum(covers.sum(axis=0), 1)
    z, dual = np.zeros_like(price), np.zeros_like(row_sizes)
    for _ in range(PRIMAL_DUAL_ROUNDS):
        previous, z = z, np.clip(z - (price - dual @ covers) / column_sizes, 0, 1)
        dual = np.maximum(dual + (1 - covers @ (2 * z - previous)) / row_sizes, 0)

    # Each row that falls short raises its largest entry, which others are likeliest to share.
    z, dual = z.astype(float), dual.astype(float)
    largest = (covers * (z + 1)).tocsr().argmax(axis=1)
    raised = np.zeros_like(z)
    np.maximum.at(raised, largest, 1 - covers @ z)
    return np.minimum(z + raised, 1), dual.sum() - np.maximum(dual @ covers - cost, 0).sum()
