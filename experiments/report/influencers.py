"""The table by influencer."""

from typing import Any, NamedTuple

import pandas as pd

from ..plots.selection import rows_at
from ..statistics import mean_and_ci95
from .outline import MOST_PANELS, Outline, spread
from .verdict import records

MOST_INFLUENCERS = 10
MOST_ROWS = 240


class InfluencerTable(NamedTuple):
    point: dict[str, Any]
    rows: list[dict[str, Any]]
    names_ads: bool


def points_with_influencers(outline: Outline) -> list[dict[str, Any]]:
    return [p for p in outline.finished_points if p["influencers"] and p["users"] > 1]


def influencer_tables(outline: Outline) -> list[InfluencerTable]:
    points = points_with_influencers(outline)
    if not points:
        return []
    rows_each = min(max(p["influencers"] for p in points), MOST_INFLUENCERS) * len(outline.policies)
    most = max(1, min(MOST_PANELS, MOST_ROWS // rows_each))
    return [_table(outline.results.influencers, point) for point in spread(points, most)]


def _table(influencers: pd.DataFrame, point: dict[str, Any]) -> InfluencerTable:
    episodes = rows_at(influencers, point["values"]).query(f"rank <= {MOST_INFLUENCERS}")
    was_served = episodes["settled_value"].notna()
    # Rank, unlike an id, means the same in every episode when each has a graph of its own.
    groups = episodes.assign(
        served=was_served,
        found_best=(episodes["settled_value"] == episodes["best_value"])
        .astype(float)
        .where(was_served),
        worth=episodes["settled_value"] / episodes["best_value"],
    ).groupby(["rank", "policy"], sort=False)
    means = groups[["followers", "regret", "reach", "cascade_clicks", "found_best", "worth"]].mean()
    table = means.assign(
        served=groups["served"].mean(),
        influencer=groups["influencer"].first(),
        regret_ci95=groups["regret"].agg(_interval, point.get("widening", 1.0)),
    )
    # Where each episode draws its own rates, an ad's name says nothing.
    if names_ads := bool((groups["best_value"].nunique() == 1).all()):
        table[["settled_ad", "best_ad"]] = groups[["settled_ad", "best_ad"]].agg(_commonest)
    rows = records(table.reset_index().sort_values("rank", kind="stable"))
    return InfluencerTable(point, rows, names_ads)


def _interval(regrets: pd.Series, widening: float) -> float:
    return float(mean_and_ci95(regrets.to_numpy(), widening)[1])


def _commonest(ads: pd.Series) -> str:
    return next(iter(ads.mode()), "")
