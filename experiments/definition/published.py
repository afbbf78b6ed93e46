"""The `published` rows: values from a paper, to show beside the results."""

import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from numbers import Real
from typing import Any

from pydantic import Field

from ...environments.support.errors import InputError, suggest
from ...environments.support.spec import Spec, as_key, errors_at, plain_errors
from ...policies import POLICIES
from .cell import Cell
from .keys import find, flatten


class Published(Spec):
    """Values from a paper, for one policy at one point of the sweep."""

    policy: str
    at: dict[str, Any] = Field(default_factory=dict)
    full_regret: float | None = None
    influencer_regret: float | None = None
    note: str = ""


class _Papers(Spec):
    published: list[Published]


def published_rows(tables: Mapping[str, Any]) -> list[Published]:
    with plain_errors():
        return _Papers.model_validate({"published": tables.get("published", [])}).published


def match_published(rows: list[Published], cells: list[Cell]) -> dict[Cell, Published]:
    """Each row's cell, in any letter case. No row is passed over in silence."""
    places = {_place(cell.policy.label, cell.point.values): cell for cell in cells if rows}
    labels = [cell.policy.label for cell in cells]
    matched, idle = {}, []
    for index, row in enumerate(rows):
        with errors_at(f"published.{index}"):
            if cell := places.get(_place(row.policy, row.at)):
                if cell in matched:
                    raise InputError(f"an earlier row is also for {cell.name}; keep one")
                matched[cell] = row
                continue
            if as_key(row.policy) not in map(as_key, {*labels, *POLICIES}):
                raise InputError(
                    f"there is no policy {row.policy!r}; {suggest(row.policy, set(labels))}"
                )
            swept = list(cells[0].point.values)
            for key in flatten(row.at):
                if find(cells[0].point.values, key) is None and get_close_matches(key, swept):
                    raise InputError(f"{key} is not swept; {suggest(key, swept)}")
        idle.append(f"{row.policy} at {row.at}" if row.at else row.policy)
    if idle:
        message = (
            f"published: no cell is {idle[0]}, so {len(idle)} of {len(rows)} rows are not shown"
        )
        warnings.warn(f"{message}; correct or remove them", stacklevel=1)
    return matched


def _place(label: str, values: Mapping[str, Any]) -> tuple[str, frozenset[Any]]:
    items = flatten(values).items()
    return as_key(label), frozenset(
        (as_key(k), v if isinstance(v, Real) else as_key(v)) for k, v in items
    )
