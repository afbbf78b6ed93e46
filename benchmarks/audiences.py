"""With few impressions to spend, on which followers? Four audiences under one learner.

The learner is `hierarchical-ts`, and the world is the bundled `few-impressions`. Two audiences are
told what no policy knows: which followers resemble the influencer most, or least.
"""

import numpy as np

from adcascade.environments import Simulation
from adcascade.experiments import Scenario
from adcascade.experiments.statistics import mean_and_ci95
from adcascade.experiments.wording import estimate
from adcascade.policies import HierarchicalTS, compiled

EPISODES = 400


@compiled
class AtRandom(HierarchicalTS):
    priority = None


@compiled
class Told(HierarchicalTS):
    def __init__(self, ranks):
        self.ranks = ranks
        vars(self).update(vars(HierarchicalTS()))

    def priority(self, user, epoch):
        return self.ranks[user]


AUDIENCES = {
    "its own scores": lambda episode: HierarchicalTS(),
    "at random": lambda episode: AtRandom(),
    "the most alike": lambda episode: Told(episode.clicks.likeness),
    "the least alike": lambda episode: Told(-episode.clicks.likeness),
}


def regrets(setting, make, number):
    episode = setting.episode(number)
    simulation = Simulation(episode, make(episode))
    simulation.advance()
    return simulation.ledger.totals[:2]


if __name__ == "__main__":
    print("| budget | audience | full regret | influencer regret |\n|--:|---|--:|--:|")
    for point in Scenario.load("few-impressions", **{"sweep.schedule.budget": [2, 8]}).points:
        for name, make in AUDIENCES.items():
            samples = np.array([regrets(point.setting, make, n) for n in range(EPISODES)])
            cells = " | ".join(map(estimate, *mean_and_ci95(samples), strict=True))
            print(f"| {point.setting.schedule.budget:g} | {name} | {cells} |", flush=True)
