"""What events, late outcomes and a budget add to an epoch of `ucb-uw`, in microseconds."""

import time

from adcascade.environments import Setting, Simulation
from adcascade.policies import UCBUserWise

WORLDS = {
    "star, 21 users, 50 ads": {"network": {"followers": 20}, "ads": 50, "epochs": 3000},
    "20,000 users, 200 ads": {
        "network": {"kind": "scale-free", "users": 20_000, "influencers": 5, "seed": 1},
        "ads": 200,
        "epochs": 60,
    },
}


def halve(scene, rng):
    scene.rates /= 2


def each_epoch(**event):
    return {"events": [{"epoch": 1, "every": 1, **event}]}


CHANGES = {
    "nothing": {},
    "scale one user's rates": each_epoch(kind="scale", factor=0.99, users=[20]),
    "redraw one user": each_epoch(kind="redraw", users=[20]),
    "redraw one ad": each_epoch(kind="redraw", ads=[0]),
    "redraw everything": each_epoch(kind="redraw"),
    "a function of one user": each_epoch(kind=halve, users=[20]),
    "`learn_every = 10`": {"schedule": {"learn_every": 10}},
    "`budget = 5`": {"schedule": {"budget": 5}},
}


def microseconds(setting):
    simulation = Simulation(setting.episode(), UCBUserWise())
    started = time.process_time()
    simulation.advance()
    return (time.process_time() - started) / setting.epochs * 1e6


if __name__ == "__main__":
    print(f"| in every epoch | {' | '.join(WORLDS)} |\n|---|" + "--:|" * len(WORLDS))
    for name, change in CHANGES.items():
        settings = [Setting.of(**world, **change) for world in WORLDS.values()]
        costs = [min(microseconds(setting) for _ in range(4)) for setting in settings]
        print(f"| {name} | {' | '.join(f'{cost:,.1f}' for cost in costs)} |", flush=True)
