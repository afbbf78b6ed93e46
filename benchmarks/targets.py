"""`shrinkage` in the worlds where a learner most often goes wrong, as the manual's table."""

import numpy as np
from worlds import REPORTED_SEED, finished, leaderboard, setting_of, trials

from adcascade.experiments.statistics import mean_and_ci95
from adcascade.policies import Shrinkage

WORLDS = leaderboard() | trials()
MANY = {"episodes": 1000}
STARS = {
    "10 followers": WORLDS["10 followers"],
    "20 followers": WORLDS["the ads paper's star"] | MANY,
    "40 followers": WORLDS["40 followers"],
}
OTHERS = {
    "5 ads, 10 followers": WORLDS["5 ads, 10 followers"],
    "an unlike influencer, 10⁶ epochs": WORLDS["an unlike influencer"]
    | {"epochs": 10**6, "episodes": 20},
    "the same, 10,000 epochs": WORLDS["an unlike influencer"],
    "a needle": WORLDS["a needle"],
    "three shifts": WORLDS["three shifts"] | {"episodes": 200},
    "churn": WORLDS["churn"] | {"episodes": 200},
    "batches of 50": WORLDS["batches of 50"],
    "no horizon": WORLDS["no horizon"] | {"episodes": 200},
}


def row(label, world, **parameters):
    setting, episodes = setting_of(world, REPORTED_SEED), world["episodes"]
    runs = (finished(setting, episode, Shrinkage(**parameters)) for episode in range(episodes))
    full, influencer = np.array([run.ledger.totals[:2] for run in runs]).T
    means = ("{:,.0f} ± {:,.0f}".format(*mean_and_ci95(regret)) for regret in (full, influencer))
    print(f"| {label} | {episodes:,} |", " | ".join(means), f"| {full.max():,.0f} |", flush=True)


if __name__ == "__main__":
    print("| world | episodes | full regret | influencer regret | worst |\n|---|--:|--:|--:|--:|")
    for label, world in (STARS | OTHERS).items():
        row(label, world)
    row("10 followers, `influencer_weight = 100`", STARS["10 followers"], influencer_weight=100)
