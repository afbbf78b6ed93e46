"""Each policy's totals on a few small worlds. They change only on purpose.

After such a change, `python tests/policies/test_pinned.py NAME...` pins those policies anew. Say
so in the changelog. The papers' policies keep their numbers.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from adcascade.environments import Setting, Simulation
from adcascade.policies import POLICIES
from adcascade.policies.linear.base import LinearPolicy

PINS = Path(__file__).with_name("pinned_totals.json")
WORLDS = {
    "star": {"ads": 12, "network": {"followers": 6}},
    "communities": {
        "ads": 5,
        "network": {"kind": "communities", "influencers": 3, "followers": 15},
        "clicks": {"kind": "smooth", "low": 0.02, "high": 0.4},
    },
    "scripted": {
        "ads": 4,
        "network": {"kind": "scale-free", "users": 14, "follows": 2, "influencers": 2},
        "schedule": {"influencers_every": 2, "audience_share": 0.7},
        "feedback": {"edges": [[0, 1], [1, 2]]},
        "events": [
            {"epoch": 40, "kind": "pause", "users": {"share": 0.3}},
            {"epoch": 70, "kind": "redraw"},
            {"epoch": 90, "kind": "resume"},
        ],
    },
}


def measured(name, world):
    tables = dict(WORLDS[world])
    if issubclass(POLICIES[name], LinearPolicy):
        tables["features"] = {"ads": np.random.default_rng(0).uniform(-1, 1, (tables["ads"], 3))}
    simulation = Simulation(Setting.of(epochs=150, **tables).episode(), POLICIES[name]())
    simulation.advance()
    return [round(total, 6) for total in simulation.ledger.totals.tolist()[:6]]


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in POLICIES]
)
def test_totals_are_the_pinned_ones(name, world):
    pinned = json.loads(PINS.read_text())[f"{name} on {world}"]
    assert measured(name, world) == pytest.approx(pinned, abs=1e-5)


if __name__ == "__main__":
    pins = json.loads(PINS.read_text())
    pins |= {f"{n} on {world}": measured(n, world) for n in sys.argv[1:] for world in WORLDS}
    lines = (f"  {json.dumps(key)}: {json.dumps(totals)}" for key, totals in pins.items())
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
