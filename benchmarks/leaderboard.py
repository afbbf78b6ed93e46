"""`shrinkage` at its defaults, against rivals that were tuned for each world.

usage: leaderboard.py OUT [DATA]

It prints the manual's table, after tuning any rival that `tuned_rivals.json` lacks. `worlds.py`
says what DATA holds.
"""

import json
import statistics
import sys
from pathlib import Path

from tune_rivals import TUNED, tune
from worlds import REPORTED_SEED, leaderboard

from adcascade.experiments import Scenario, run

WITHOUT_PARAMETERS = ["greedy", "ucb-cent-greedy-inf"]
LEADERS = 2


def with_defaults_too(world, tuned, out):
    """Tuning can overfit, so the leading rivals also run at their defaults."""
    rivals = [{"name": name, "label": name, **parameters} for name, parameters in tuned.items()]
    policies = ["shrinkage", *rivals, *WITHOUT_PARAMETERS]
    leaders = standings(world, policies, out).drop("shrinkage").index[:LEADERS]
    untuned = [{"name": name, "label": f"{name}, untuned"} for name in leaders if tuned.get(name)]
    return standings(world, policies + untuned, out)


def standings(world, policies, out):
    """By policy, best first: the mean of full regret, its interval and its 99th percentile."""
    results = run(Scenario(seed=REPORTED_SEED, policies=policies, **world), out)
    table = results.summary.set_index("policy")[["full_regret", "full_regret_ci95"]]
    table["tail"] = results.episodes.groupby("policy").full_regret.quantile(0.99)
    return table.sort_values("full_regret")


def cells(mean, interval, tail):
    return f"{mean:,.0f} ± {interval:,.0f} | {tail:,.0f}"


if __name__ == "__main__":
    tune(*map(Path, sys.argv[2:]))
    tuned, ratios = json.loads(TUNED.read_text()), []
    print("| world | episodes | `shrinkage` | 99% | best rival | its regret | 99% | ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|")
    for number, (label, world) in enumerate(leaderboard(*map(Path, sys.argv[2:])).items()):
        table = with_defaults_too(world, tuned[label], Path(sys.argv[1], str(number)))
        ours, rival = table.loc["shrinkage"], table.drop("shrinkage").iloc[0]
        ratios.append(ours.full_regret / rival.full_regret)
        print(
            f"| {label} | {world['episodes']} | {cells(*ours)} | `{rival.name}` | {cells(*rival)} "
            f"| {ratios[-1]:.2f} |",
            flush=True,
        )
    print(f"\nThe geometric mean of the ratios is {statistics.geometric_mean(ratios):.2f}.")
