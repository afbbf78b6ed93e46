"""What is worth showing of a study, so that a large one stays readable."""

from functools import cached_property
from typing import Any

import numpy as np

from ...environments.engine.measures import (
    FULL_REGRET,
    INFLUENCER_REGRET,
    Measure,
)
from ..log_wording import has_wide_intervals
from ..plots.selection import values_of
from ..results import OK, Results

MOST_PANELS = 12
MOST_OWN_MEASURES = 6


class Outline:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.points: list[dict[str, Any]] = results.study["points"]
        self.ranked_by = results.measure(results.study["ranked_by"])
        self.policies: list[str] = values_of(results, "policy")
        self.finished = results.summary[results.summary["status"] == OK]
        self.varied = [key for key in results.swept if len(values_of(results, key)) > 1]

    @cached_property
    def has_two_roles(self) -> bool:
        """Otherwise influencer regret is zero, or the same as full regret."""
        return any(0 < point["influencers"] < point["users"] for point in self.points)

    @cached_property
    def measures(self) -> list[Measure]:
        """The built-in ones. The one that ranks the policies comes first."""
        regrets = [FULL_REGRET, INFLUENCER_REGRET] if self.has_two_roles else [FULL_REGRET]
        return list(dict.fromkeys([self.ranked_by, *regrets]))

    @cached_property
    def own_measures(self) -> list[Measure]:
        """Those of the user's or a policy's own that have a value anywhere."""
        own = map(self.results.measure, self.results.study.get("own_measures", []))
        return [measure for measure in own if self.finished[measure.name].notna().any()]

    @cached_property
    def own_curves(self) -> list[Measure]:
        return [measure for measure in self.own_measures[:MOST_OWN_MEASURES] if measure.has_curve]

    @cached_property
    def finished_points(self) -> list[dict[str, Any]]:
        """Those at which some policy has results."""
        keys = self.results.swept
        finished = {row[:-1] for row in self.finished[[*keys, "policy"]].itertuples(index=False)}
        return [p for p in self.points if tuple(p["values"][key] for key in keys) in finished]

    @cached_property
    def baselines(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (point.get("baseline") for point in self.points))))

    @cached_property
    def has_budget(self) -> bool:
        return any(point.get("budget") is not None for point in self.points)

    @cached_property
    def is_uncertain(self) -> bool:
        return has_wide_intervals(self.points)

    @cached_property
    def impressions_differ(self) -> bool:
        """Between points, for one policy."""
        impressions = self.finished.groupby("policy")["impressions"]
        return bool((impressions.max() > 1.01 * impressions.min()).any())


def spread[T](items: list[T], most: int) -> list[T]:
    """All the items, or else `most` of them, evenly spaced from the first to the last."""
    chosen = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(index)] for index in chosen]
