"""Picks the rows of a study that one plot shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...environments.support.errors import InputError, suggest
from ..definition.sweep import label_for
from ..results import Results

At = Mapping[str, Any] | None


def values_of(results: Results, key: str) -> list[Any]:
    """The values of a swept key, or of `policy`, in the scenario's order."""
    if key not in (known := [*results.swept, "policy"]):
        raise InputError(f"{key} is not swept; {suggest(key, known)}")
    return results.summary[key].unique().tolist()


def held(results: Results, at: At, *free: str | None) -> dict[str, Any]:
    """A value for each key that is not `free`: the one in `at`, or else the sweep's first."""
    values = dict(results.study["points"][0]["values"])
    for key, value in (at or {}).items():
        if key in free:
            raise InputError(f"the plot shows every value of {key}; leave it out of at")
        values[key] = label_for(value, key, values_of(results, key))
    return {key: value for key, value in values.items() if key not in free}


def rows_at(table: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    wanted = np.ones(len(table), bool)
    for key, value in values.items():
        wanted &= (table[key] == value).to_numpy()
    return table[wanted]
