"""What the papers say of a cell: published values, and the bounds of theorems."""

from typing import Any

import numpy as np

from ...environments.kinds.clicks import Independent, Inherit
from ...environments.support.origins import is_ours
from ...policies.graph_feedback.theorems import regret_bound
from ..definition.cell import Cell
from ..definition.scenario import Scenario


def reference_values(scenario: Scenario, cell: Cell) -> dict[str, Any]:
    """The columns `published_*` of a cell's row in the summary."""
    row = scenario.published.get(cell)
    values = row.model_dump(exclude={"policy", "at"}, exclude_defaults=True) if row else {}
    return {f"published_{name}": value for name, value in values.items()}


def theorem_bound(cell: Cell, epochs: np.ndarray) -> tuple[str, np.ndarray] | None:
    """The theorem that covers a cell, if any, and its bound at each of `epochs`.

    The bounds are on Bayesian regret, so each episode must draw its rates from the uniform prior.
    """
    setting = cell.point.setting
    clicks = setting.clicks
    if not isinstance(clicks, Inherit | Independent) or (clicks.low, clicks.high) != (0, 1):
        return None
    if (
        clicks.seed is not None
        or setting.events
        or cell.point.agents
        or not is_ours(cell.policy.kind)
    ):
        return None
    if setting.schedule.longest_wait:
        return None
    r = getattr(setting.feedback, "r", 0.0)
    return regret_bound(
        cell.policy.make(), setting.sample_world(), None if r == "uniform" else r, epochs
    )
