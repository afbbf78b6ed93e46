"""Shapes and capabilities that nothing was tuned for, through each interface that users call.

usage: wide.py [--shapes TEXT] [--policies A,B | all] [--graph FILE EDGES]

The first table is the engine's nanoseconds per observation (direct or cascaded) for each policy.
The second is the first policy's CPU seconds through `run()`, the command line and the Mesa model.
Compiling counts for nothing. `--shapes large` gives the shapes that take minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from adcascade.agents import AdNetworkModel
from adcascade.environments import Setting, Simulation
from adcascade.experiments import Scenario, run
from adcascade.policies import POLICIES

MOST_AGENTS = 200_000
USERS, ADS, LOGGED = 2000, 20, 200_000


def star(followers, ads, epochs, **keys):
    return {"network": {"followers": followers}, "ads": ads, "epochs": epochs, **keys}


def scale_free(users=USERS, epochs=1000, **keys):
    network = {"kind": "scale-free", "users": users, "follows": 10, "influencers": 10, "seed": 1}
    return {"network": network, "ads": ADS, "epochs": epochs, **keys}


SHAPES = {
    "2 ads": star(30, 2, 50_000),
    "5,000 ads": star(3, 5000, 20_000),
    "1 user": star(0, 7, 1_000_000),
    "hub": star(100_000, 7, 20),
    "10^4 short episodes": star(3, 7, 10, episodes=10_000),
    "2,000 users": scale_free(),
    "hops": scale_free(cascade={"hops": "all", "chance": 0.1}),
    "budget": scale_free(schedule={"budget": 200}),
    "late outcomes": scale_free(schedule={"delay": 10}),
    "features": scale_free(clicks={"kind": "linear"}),
    "events": scale_free(events=[{"epoch": 10, "every": 10, "kind": "redraw", "ads": [0]}]),
    "log": scale_free(clicks={"kind": "log", "path": "log.csv"}, history="log.csv"),
    "10^5 users": scale_free(100_000, 20),
    "large: 10^6 users": scale_free(1_000_000, 10),
    "large: 10^5 short episodes": star(3, 7, 10, episodes=100_000),
}


def write_log():
    rng = np.random.default_rng(1)
    user, ad = rng.integers(USERS, size=LOGGED), rng.integers(ADS, size=LOGGED)
    clicked = (rng.random(LOGGED) < 0.2 + 0.02 * ad).astype(int)
    pd.DataFrame({"user": user, "ad": ad, "clicked": clicked}).to_csv("log.csv", index=False)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(own)}" for key, own in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def seconds(action):
    """Of this process and its children."""
    started = time.process_time() + sum(os.times()[2:4])
    action()
    return time.process_time() + sum(os.times()[2:4]) - started


def engine_ns(setting, kind):
    if kind().objection(setting.sample_world()):
        return None
    simulation = Simulation(setting.episode(), kind())
    simulation.prepare()
    taken = seconds(simulation.advance)
    return taken / (simulation.ledger.impressions.sum() + simulation.ledger.views.sum()) * 1e9


def through_interfaces(shape, setting, policy):
    keys = {"episodes": 1, "policies": [policy], **shape}
    Path("s.toml").write_text("\n".join(f"{key} = {as_toml(keys[key])}" for key in keys))
    with tempfile.TemporaryDirectory() as out:
        adcascade = Path(sys.executable).with_name("adcascade")
        command = [adcascade, "run", "s.toml", "--workers=1", f"--out={out}"]
        times = {
            "run()": seconds(lambda: run(Scenario(**keys), workers=1, progress=False)),
            "command": seconds(lambda: subprocess.check_output(command)),
        }
    if keys["episodes"] == 1 and setting.network.size()[0] <= MOST_AGENTS:
        times["Mesa"] = seconds(lambda: AdNetworkModel(setting=setting, policy=policy).run_model())
    return times


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--shapes", default="", help="only shapes with this in their name")
    parser.add_argument("--policies", default="ucb-uw")
    parser.add_argument("--graph", nargs=2, action="append", default=[], metavar=("FILE", "EDGES"))
    options = parser.parse_args()
    shapes = {name: SHAPES[name] for name in SHAPES if options.shapes or "large" not in name}
    for file, edges in options.graph:
        network = {"path": str(Path(file).absolute()), "edges": edges, "influencers": 10}
        shapes[Path(file).name] = {"network": network, "ads": ADS, "epochs": 100}
    chosen = list(POLICIES) if options.policies == "all" else options.policies.split(",")
    engine, interfaces = {}, {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_log()
        for name in filter(lambda name: options.shapes in name, shapes):
            shape = shapes[name]
            setting = Setting.of(**{key: shape[key] for key in shape.keys() - {"episodes"}})
            if "episodes" not in shape:
                engine[name] = {policy: engine_ns(setting, POLICIES[policy]) for policy in chosen}
            interfaces[name] = through_interfaces(shape, setting, chosen[0])
            print(f"timed {name}", file=sys.stderr)
    print(pd.DataFrame(engine, dtype=float).T.to_string(float_format="{:,.0f}".format, na_rep="-"))
    print(pd.DataFrame(interfaces).T.to_string(float_format="{:.2f}".format, na_rep="-"))


if __name__ == "__main__":
    main()
