"""What features explain of the differences between a row and the level above it."""

import numpy as np

from ...environments.native import apart, compiled, kernel
from .level import odds
from .shapes import Shapes

MOST_DIRECTIONS = 24
# The rows of `z`. Those from `TASTE` on share one shape.
OFFSET, LIKENESS, TASTE = 0, 1, 2


def directions(features: np.ndarray) -> np.ndarray:
    """As rows, the main directions of the standardised features, with a variance of 1 in all."""
    varying = features[:, features.max(axis=0) > features.min(axis=0)]
    if varying.size:
        varying = varying / abs(varying).max(axis=0)  # Squares of huge features would overflow.
        varying = (varying - varying.mean(axis=0)) / varying.std(axis=0)
        variances, axes = np.linalg.eigh(varying.T @ varying / len(varying))
        variances, axes = variances[-MOST_DIRECTIONS:], axes[:, -MOST_DIRECTIONS:]
        varying = varying @ axes[:, variances > 1e-9] / np.sqrt(variances.sum())
    return varying.T


@compiled
class Regression:
    """A ridge regression on the rows of `z`, whose ridges are learned over all its fits."""

    def __init__(self, directions: np.ndarray, shape: float) -> None:
        columns = directions.shape[1]
        self.z = np.zeros((TASTE + len(directions), columns))
        self.z[OFFSET], self.z[TASTE:] = 1, directions
        self.shapes = Shapes(TASTE + 1, shape)
        self.ridge, self.taste = np.zeros((2, len(self.z)))
        self.covariance = np.zeros((len(self.z), len(self.z)))
        self.lean, self.doubt = np.zeros((2, columns))

    @apart
    def fit(self, weights: np.ndarray, residuals: np.ndarray, level: float) -> None:
        """Set each column's `lean` and `doubt`: what the others say of its residual."""
        for axis in range(len(self.z)):
            self.ridge[axis] = self.shapes.shape[min(axis, TASTE)] / odds(level)
        _normal_equations(self.z, weights, residuals, self.ridge, self.covariance, self.taste)
        _invert_and_solve(self.covariance, self.taste)
        _leave_out(self.z, weights, residuals, self.taste, self.covariance, self.lean, self.doubt)
        for axis in range(len(self.z)):
            ridge, taste = self.ridge[axis], self.taste[axis]
            known = 1 - ridge * self.covariance[axis, axis]
            slope = (known - ridge * taste * taste / (level * (1 - level))) / 2
            self.shapes.weigh(min(axis, TASTE), slope, known * known / 2)

    def explained(self) -> float:
        """The variance, over the columns, of what the last fit put down to features."""
        squares = 0.0
        for axis in range(TASTE, len(self.z)):  # They are uncorrelated.
            for column in range(len(self.lean)):
                squares += (self.taste[axis] * self.z[axis, column]) ** 2
        return squares / len(self.lean)


@kernel(forceinline=False)
def _normal_equations(
    z: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    ridge: np.ndarray,
    matrix: np.ndarray,
    vector: np.ndarray,
) -> None:
    matrix.fill(0.0)
    vector.fill(0.0)
    for column in range(len(weights)):
        if weights[column]:
            for one in range(len(z)):
                weighted = weights[column] * z[one, column]
                vector[one] += weighted * residuals[column]
                for other in range(len(z)):
                    matrix[one, other] += weighted * z[other, column]
    for one in range(len(z)):
        matrix[one, one] += ridge[one]


@kernel(forceinline=False)
def _invert_and_solve(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Gauss-Jordan elimination in place, which at this size is far quicker than calling LAPACK."""
    axes = range(len(vector))
    for pivot in axes:
        scale, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
        vector[pivot] *= scale
        for other in axes:
            matrix[pivot, other] *= scale
        for one in axes:
            if one != pivot:
                factor, matrix[one, pivot] = matrix[one, pivot], 0.0
                vector[one] -= factor * vector[pivot]
                for other in axes:
                    matrix[one, other] -= factor * matrix[pivot, other]


@kernel(forceinline=False)
def _leave_out(
    z: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    taste: np.ndarray,
    covariance: np.ndarray,
    lean: np.ndarray,
    doubt: np.ndarray,
) -> None:
    columns = range(len(weights))
    lean.fill(0.0)
    doubt.fill(0.0)
    for one in range(len(z)):
        ones, part = z[one], taste[one]
        for column in columns:
            lean[column] += part * ones[column]
        for other in range(one + 1):
            others, entry = z[other], covariance[one, other] * (1 + (one != other))
            for column in columns:
                doubt[column] += entry * ones[column] * others[column]
    for column in columns:
        leverage = weights[column] * doubt[column]
        scale = 1 / max(1 - leverage, 1e-9)
        lean[column] = (lean[column] - leverage * residuals[column]) * scale
        doubt[column] = abs(doubt[column]) * scale  # Rounding may leave one just below 0.
