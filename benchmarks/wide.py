"""Every policy, on shapes that nothing was tuned for, through each interface that users call.

usage: wide.py [--shapes TEXT] [--policies A,B] [--graph FILE EDGES]

The first table is the engine's nanoseconds per observation (direct or cascaded) for each policy.
The second is whole seconds for `ucb-uw` through `run()`, the command line and the Mesa model.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from adcascade.agents import AdNetworkModel
from adcascade.environments import Setting, Simulation
from adcascade.experiments import Scenario, run
from adcascade.policies import POLICIES

MOST_AGENTS = 200_000


def star(followers, ads, epochs, episodes=1):
    return {"network": {"followers": followers}, "ads": ads, "epochs": epochs, "episodes": episodes}


def scale_free(users, epochs):
    network = {"kind": "scale-free", "users": users, "follows": 10, "influencers": 10, "seed": 1}
    return {"network": network, "ads": 20, "epochs": epochs, "episodes": 1}


SHAPES = {
    "2 ads": star(30, 2, 5000),
    "7 ads": star(30, 7, 5000),
    "100 ads": star(30, 100, 2000),
    "5,000 ads": star(3, 5000, 2000),
    "1 user": star(0, 7, 300_000),
    "hub": star(100_000, 7, 5),
    "10^4 users": scale_free(10_000, 3),
    "10^5 users": scale_free(100_000, 3),
    "10^6 users": scale_free(1_000_000, 3),
    "10^4 episodes": star(3, 7, 10, 10_000),
    "10^5 episodes": star(3, 7, 10, 100_000),
}


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def engine_ns(setting, kind):
    if kind().objection(setting.sample_world()):
        return None
    simulation = Simulation(setting.episode(), kind())
    simulation.prepare()
    taken = seconds(simulation.advance)
    return taken / (simulation.ledger.impressions.sum() + simulation.ledger.views.sum()) * 1e9


def through_interfaces(shape, setting):
    with tempfile.TemporaryDirectory() as folder:
        keys = {key: value for key, value in shape.items() if key != "network"}
        keys |= {f"network.{key}": value for key, value in shape["network"].items()}
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        Path(folder, "s.toml").write_text("\n".join([*lines, 'policies = ["ucb-uw"]']))
        command = [Path(sys.executable).with_name("adcascade"), "run", "s.toml"]
        times = {
            "run()": seconds(lambda: run(Scenario(**shape, policies=["ucb-uw"]), progress=False)),
            "command": seconds(lambda: subprocess.check_output(command, cwd=folder)),
        }
    if shape["episodes"] == 1 and setting.network.size()[0] <= MOST_AGENTS:
        times["Mesa"] = seconds(lambda: AdNetworkModel(setting=setting).run_model())
    return times


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--shapes", default="", help="only shapes with this in their name")
    parser.add_argument("--policies", default=",".join(POLICIES))
    parser.add_argument("--graph", nargs=2, action="append", default=[], metavar=("FILE", "EDGES"))
    options = parser.parse_args()
    shapes = dict(SHAPES)
    for file, edges in options.graph:
        network = {"path": str(Path(file).absolute()), "edges": edges, "influencers": 10}
        shapes[Path(file).name] = {"network": network, "ads": 20, "epochs": 10, "episodes": 1}
    engine, interfaces = {}, {}
    for name, shape in shapes.items():
        if options.shapes in name:
            setting = Setting.of(**{key: shape[key] for key in ("network", "ads", "epochs")})
            if shape["episodes"] == 1:
                chosen = options.policies.split(",")
                engine[name] = {policy: engine_ns(setting, POLICIES[policy]) for policy in chosen}
            interfaces[name] = through_interfaces(shape, setting)
            print(f"timed {name}", file=sys.stderr)
    print(pd.DataFrame(engine, dtype=float).to_string(float_format="{:,.0f}".format, na_rep="-"))
    print(pd.DataFrame(interfaces).T.to_string(float_format="{:.2f}".format, na_rep="-"))


if __name__ == "__main__":
    main()
