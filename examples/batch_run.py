"""One study through `mesa.batch_run` and through `adcascade`, with the same numbers."""

import mesa
import pandas as pd

from adcascade.agents import AdNetworkModel
from adcascade.experiments import Scenario, run

POLICIES, FOLLOWERS, EPISODES, EPOCHS = ["ucb-uw", "random"], [5, 10], 3, 50


def with_mesa(processes):
    parameters = {"followers": FOLLOWERS, "policy": POLICIES, "episode": range(EPISODES)}
    parameters |= {"seed": 1, "ads": 10, "epochs": EPOCHS}
    rows = mesa.batch_run(AdNetworkModel, parameters, processes, display_progress=False)
    return pd.DataFrame(rows).groupby(["followers", "policy"]).full_regret.mean()


def with_adcascade():
    sweep = {"network.followers": FOLLOWERS}
    scenario = Scenario(
        seed=1, ads=10, epochs=EPOCHS, episodes=EPISODES, policies=POLICIES, sweep=sweep
    )
    return run(scenario).summary.groupby(["network.followers", "policy"]).full_regret.mean()


if __name__ == "__main__":
    table = pd.DataFrame({"mesa": with_mesa(processes=2), "adcascade": with_adcascade()})
    print(table.to_csv(), end="")
