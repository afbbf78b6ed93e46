"""`adcascade inspect`: what a log holds, before any run."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import betaincinv

from ...environments.files import read_log
from ...environments.logs.fit import FEWEST_CLICKS_PER_AD
from ...environments.logs.log import UNNAMED
from ..log_wording import size
from ..wording import count
from .terminal import print_table, say

MOST_ADS = 20


def inspect_log(path: Path, **options: Any) -> dict[str, Any]:
    log = read_log(path, **options)
    impressions, clicks = log.counts.by_ad(len(log.ads))
    # Jeffreys' interval, which holds at any count.
    low, high = betaincinv(clicks + 0.5, impressions - clicks + 0.5, [[0.025], [0.975]])
    is_named = log.counts.users != UNNAMED
    return log.totals() | {
        "rows": log.rows,
        "columns": log.columns,
        "pairs": int(is_named.sum()),
        "impressions_unnamed": int(log.counts.impressions[~is_named].sum()),
        "by_ad": [
            {
                "ad": log.ads[ad],
                "impressions": int(impressions[ad]),
                "clicks": int(clicks[ad]),
                "interval": [float(low[ad]), float(high[ad])],
            }
            for ad in np.argsort(-clicks, kind="stable")
        ],
    }


def print_log(facts: dict[str, Any]) -> None:
    say(f"Read {count(facts['rows'], 'row')}: {size(facts)}.")
    say(
        "Columns: " + ", ".join(f"{role} = {name}" for role, name in facts["columns"].items()) + "."
    )
    if facts["users"]:
        named = facts["impressions"] - facts["impressions_unnamed"]
        each = named / max(1, facts["pairs"])
        say(f"A user who saw an ad saw it {each:,.1f} times on average.")
        if unnamed := facts["impressions_unnamed"]:
            say(f"The user is empty for {count(unnamed, 'impression')}.")
    ads = facts["by_ad"]
    title = "Ads" if len(ads) <= MOST_ADS else f"The {MOST_ADS} most clicked ads"
    header = ["ad", "impressions", "clicks", "rate", "95% interval"]
    print_table(f"\n{title}", header, map(_row, ads[:MOST_ADS]), text=1)
    if thin := sum(ad["clicks"] < FEWEST_CLICKS_PER_AD for ad in ads):
        say(f"Too few clicks to judge by (under {FEWEST_CLICKS_PER_AD}): {count(thin, 'ad')}.")


def _row(ad: dict[str, Any]) -> list[str]:
    shown, clicks = ad["impressions"], ad["clicks"]
    rates = [f"{clicks / shown:.2%}", "{:.2%} to {:.2%}".format(*ad["interval"])] if shown else []
    return [ad["ad"], f"{shown:,}", f"{clicks:,}", *rates]
