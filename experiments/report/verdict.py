"""Which policy won at each point, by how much, and whether chance could explain it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...environments.engine.measures import Measure
from .outline import Outline


class Verdict(NamedTuple):
    """`contests` has a row for each point where two or more policies finished.

    A row has the best policy with its `mean` and `ci95`; the runner-up as `other`; the `lead` over
    it, also as a `share`; their row of the comparisons; as `field`, all the others; as
    `rivals`, those not significantly behind; and as `tied`, those level with it. `beaten` are the
    policies that are significantly behind the best wherever they were compared, each with the
    number of such points.
    """

    measure: Measure
    contests: list[dict[str, Any]]
    wins: list[dict[str, Any]]
    ties: int
    beaten: dict[str, int]


def judge(outline: Outline, measure: Measure) -> Verdict:
    keys = outline.results.swept
    finished = outline.finished[outline.finished[measure.name].notna()]
    cells = finished[[*keys, "policy", "episodes"]].assign(
        mean=finished[measure.name],
        ci95=finished[measure.ci95],
        point=finished.groupby(keys, sort=False).ngroup() if keys else 0,
    )
    ranked = cells.sort_values(["point", "mean"], ascending=[True, not measure.higher_is_better])
    is_best = ~ranked["point"].duplicated()
    others = ranked.loc[~is_best, ["point", "policy", "mean"]]
    duels = (
        ranked[is_best]
        .merge(others.set_axis(["point", "other", "other_mean"], axis=1), on="point")
        .merge(_both_ways(outline.results.comparisons, measure), "left", [*keys, "policy", "other"])
    )
    duels = _without_contrary_tests(duels)
    rivals = duels[~duels["significant"].astype(bool)].groupby("point")["other"].agg(list)
    tied = duels[duels["difference"] == 0].groupby("point")["other"].agg(list)
    contests = duels.drop_duplicates("point").assign(lead=lambda rows: rows["difference"].abs())
    contests["share"] = contests["lead"] / contests["other_mean"].abs().replace(0, float("nan"))
    contests["field"] = contests["point"].map(duels.groupby("point")["other"].agg(set))
    contests["tied"] = [tied.get(point, []) for point in contests["point"]]
    contests["rivals"] = [rivals.get(point, []) for point in contests["point"]]
    wins = (
        contests[contests["lead"] > 0]
        .groupby("policy", as_index=False)
        .agg(
            points=("point", "size"),
            significant=("significant", "sum"),
            is_partial=("is_partial", "any"),
        )
        .sort_values(["points", "significant"], ascending=False)
    )
    contenders = {*contests["policy"], *rivals.explode()}
    beaten = duels.loc[~duels["other"].isin(contenders), "other"].value_counts(sort=False).to_dict()
    ties = int((contests["lead"] == 0).sum())
    return Verdict(measure, records(contests), records(wins), ties, beaten)


def records(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")


def _without_contrary_tests(duels: pd.DataFrame) -> pd.DataFrame:
    """Where a measure lacks some episodes, a pair's test covers only those that they share.

    The lead is then that of the means, and the test counts only if it points the same way.
    """
    gap = duels["mean"] - duels["other_mean"]
    is_whole = np.isclose(duels["difference"], gap, atol=1e-9 * duels["mean"].abs())
    is_contrary = ~(is_whole | (gap * duels["difference"] > 0))
    return duels.assign(
        is_partial=~is_whole,
        difference=duels["difference"].where(is_whole, gap),
        difference_ci95=duels["difference_ci95"].where(is_whole),
        p_holm=duels["p_holm"].mask(is_contrary),
        significant=duels["significant"] & ~is_contrary,
    )


def _both_ways(comparisons: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    pairs = comparisons[comparisons["measure"] == measure.name]
    swapped = pairs.rename(columns={"policy": "other", "other": "policy"})
    return pd.concat([pairs, swapped.assign(difference=-pairs["difference"])])
