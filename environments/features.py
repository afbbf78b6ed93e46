"""The numbers that describe ads and users to a policy."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .support.errors import InputError, suggest
from .support.readonly import read_only

# Policies multiply an ad's feature by a user's, and square the product.
LARGEST_FEATURE = 1e15
FEATURE_RULE = f"give a number from -{LARGEST_FEATURE:g} to {LARGEST_FEATURE:g}"


class Features(NamedTuple):
    """Read-only, with a row for each ad or user. Where there are no features, it has no columns."""

    ads: np.ndarray
    users: np.ndarray


@functools.lru_cache(8)
def no_features(rows: int) -> np.ndarray:
    return read_only(np.zeros((rows, 0)))


def checked_features(values: np.ndarray) -> np.ndarray:
    if (wrong := ~(np.abs(values) <= LARGEST_FEATURE)).any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(
            f"{values[row, column]} at [{row}, {column}] is no feature; {FEATURE_RULE}"
        )
    return read_only(values)


def split_returned(returned: Any, given: Features) -> tuple[Any, Features]:
    """The rates that a click function returned, and `given` with any features that it added."""
    if not isinstance(returned, Mapping):
        return returned, given
    features = {"ad_features": given.ads, "user_features": given.users}
    if "rates" not in returned:
        raise InputError('the click function returned a dict without "rates"; add them')
    for key in (key for key in returned if key != "rates"):
        if key not in features:
            raise InputError(f"the click function returned {key!r}; {suggest(str(key), features)}")
        rows, columns = features[key].shape
        if columns:
            raise InputError(f"both [features] and the click function give {key}; keep one")
        try:
            values = np.array(returned[key], np.float64, order="C")
            if values.ndim != 2 or len(values) != rows:
                raise InputError(f"the shape is {values.shape}; return ({rows}, any number)")
            features[key] = checked_features(values)
        except (TypeError, ValueError) as error:
            fault = error if isinstance(error, InputError) else "these are not numbers; encode them"
            raise InputError(f"the click function's {key}: {fault}") from None
    return returned["rates"], Features(*features.values())
