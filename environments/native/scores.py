"""Any row of numbers, as the contiguous floats that the argmax needs."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from .complaints import Refusal
from .decorators import kernel
from .pipeline import caller_is_checked

_NO_ROW = "best_ad takes one row of numbers; pass an array of one dimension, or a list"


def score_row(scores: Any) -> np.ndarray:
    """`scores` as contiguous floats without a NaN, in Python and compiled code."""
    row = np.asarray(scores)
    if row.ndim != 1 or row.dtype.kind not in "biuf":
        raise TypeError(_NO_ROW)
    return _without_nan(np.ascontiguousarray(row, None if row.dtype.char in "fd" else float))


@overload(score_row, jit_options={"forceinline": True}, strict=False)
def _score_row(scores: Any) -> Any:
    if not isinstance(scores, types.Array | types.List | types.BaseTuple):
        raise Refusal(_NO_ROW)
    if not isinstance(scores, types.Array):
        return lambda scores: _without_nan(np.array(scores, np.float64))
    if scores.ndim != 1:
        raise Refusal(_NO_ROW)
    if scores.dtype not in types.real_domain:
        return lambda scores: scores.astype(np.float64)
    if scores.layout != "C":
        return lambda scores: _without_nan(scores.copy())
    if caller_is_checked():
        return lambda scores: _without_nan(scores)
    return lambda scores: scores  # A built-in policy's, which holds no NaN.


@register_jitable(forceinline=True)
def _without_nan(row: np.ndarray) -> np.ndarray:
    _refuse_nan(row)  # A kernel is slow to hand an array back to Python.
    return row


@kernel
def _refuse_nan(row: np.ndarray) -> None:
    has_nan = False
    for index in range(len(row)):
        has_nan |= row[index] != row[index]
    if has_nan:
        raise ValueError("a score is NaN, as 0 / 0 gives; score an untried ad as np.inf")
