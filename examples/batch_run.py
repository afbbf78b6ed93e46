"""One study through `mesa.batch_run` and through `adcascade`, with the same numbers."""

import mesa
import pandas as pd

from adcascade.agents import AdNetworkModel
from adcascade.experiments import Scenario, run

POLICIES, FOLLOWERS, EPISODES, EPOCHS = ["ucb-uw", "random"], [5, 10], 3, 50


def with_mesa(processes):
    # Mesa versions disagree on how `batch_run` passes seeds. Fixing the seed in the model and
    # sweeping `episode` works on all of them.
    parameters = {"followers": FOLLOWERS, "policy": POLICIES, "episode": range(EPISODES)}
    rows = mesa.batch_run(
        Seeded, parameters, number_processes=processes, max_steps=EPOCHS, display_progress=False
    )
    return pd.DataFrame(rows).groupby(["followers", "policy"]).full_regret.mean()


class Seeded(AdNetworkModel):
    def __init__(self, followers, policy, episode, **_seed_from_mesa):
        super().__init__(followers, ads=10, epochs=EPOCHS, policy=policy, rng=1, episode=episode)


def with_adcascade():
    sweep = {"network.followers": FOLLOWERS}
    scenario = Scenario(
        seed=1, ads=10, epochs=EPOCHS, episodes=EPISODES, policies=POLICIES, sweep=sweep
    )
    return run(scenario).summary.groupby(["network.followers", "policy"]).full_regret.mean()


if __name__ == "__main__":
    table = pd.DataFrame({"mesa": with_mesa(processes=2), "adcascade": with_adcascade()})
    print(table.to_csv(), end="")
