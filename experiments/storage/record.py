"""`study.json`: what was run, on which inputs, with which versions."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ...environments import Network
from ...environments.engine.measures import CLICKS, FULL_REGRET
from ...environments.engine.probes import WORLD
from ...environments.support.digests import sha256
from ...environments.support.spec import Spec
from ..definition.cell import Cell, Point
from ..definition.scenario import Scenario
from ..excerpt import excerpt
from ..results import FORMAT_VERSION, TABLES
from ..running.outcome import Failure
from ..world_wording import change, rules
from .columns import Columns, column_for
from .folder import Folder

PACKAGES = ("adcascade", "mesa", "networkx", "numba", "numpy", "pandas", "scipy")
MOST_USERS_PICTURED = 400


def write_record(
    scenario: Scenario, folder: Folder, columns: Columns, failures: Mapping[Cell, Failure]
) -> None:
    first = scenario.cells[0].point
    policies = [
        {"name": cell.policy.name, "label": cell.policy.label, **cell.policy.parameters}
        for cell in scenario.cells
        if cell.point is first
    ]
    can_react = any(point.agents and point.agents.can_react for point in scenario.points)
    ranked_by = CLICKS if can_react else FULL_REGRET
    record = {
        "format_version": FORMAT_VERSION,
        "title": scenario.title,
        "ranked_by": ranked_by.name,
        "measures": [measure._asdict() for measure in columns.added],
        "own_measures": [m.name for (label, _), m in columns.own.items() if label != WORLD],
        "swept": [column_for(key) for key in scenario.sweep.labels],
        "scenario": {
            **first.setting.as_table(),
            "episodes": first.episodes,
            "policies": policies,
            **(first.agents.as_tables() if first.agents else {"users": None}),
            "measures": [
                {"name": probe.function, "label": probe.label, **probe.parameters}
                for probe in first.probes
            ],
            "baseline": first.baseline,
            "sweep": scenario.sweep.values,
        },
        "source": {
            "name": scenario.name,
            "text": scenario.source,
            "overrides": scenario.overrides,
            "tables": scenario.as_tables(),
        },
        "inputs": scenario.inputs.hashes,
        "versions": {"python": platform.python_version(), **{p: version(p) for p in PACKAGES}},
        "tables": {
            name: sha256(folder.path / f"{name}.parquet")
            for name in [*TABLES, *["depths"] * columns.has_depths]
        },
        "failures": [_failed(cell, failure) for cell, failure in failures.items()]
        + [
            _failed(cell, fault) | {"measure": label}
            for cell, faults in columns.faults.items()
            for label, fault in faults.items()
        ],
        "points": [_describe(point) for point in scenario.points],
        "network": _picture(first.setting.network.sample),
    }
    # A line for each entry: readable, and many times quicker to write than indented JSON.
    lines = (f"{json.dumps(k)}: {json.dumps(v, default=_plain)}" for k, v in record.items())
    folder.write("study.json", ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def _failed(cell: Cell, failure: Failure) -> dict[str, Any]:
    return {"policy": cell.policy.label, "point": cell.point.values, **failure._asdict()}


def _describe(point: Point) -> dict[str, Any]:
    setting, network = point.setting, point.setting.network.sample
    return {
        "values": {column_for(key): value for key, value in point.values.items()},
        "users": network.users,
        "edges": network.edges,
        "influencers": len(network.influencers),
        "share_reached": network.share_reached,
        "graph_is_redrawn": setting.network.is_redrawn,
        "ads": setting.ads,
        "epochs": setting.epochs,
        "baseline": point.baseline,
        "hops": setting.cascade.hops,
        "budget": setting.schedule.budget,
        "non_ties_dropped": network.non_ties_dropped,
        "widening": point.widening,
        **setting.describe_inputs(),
        "rules": rules(setting, bool(point.agents)),
        "events": [
            described | {"change": change(event.as_table())}
            for described, event in zip(setting.describe_events(), setting.events, strict=True)
        ],
    }


def _picture(network: Network) -> dict[str, Any]:
    """Enough to draw the network without its file."""
    shown, edges = excerpt(network, MOST_USERS_PICTURED)
    sizes, users = np.unique(network.follower_counts, return_counts=True)
    return {
        "users": network.users,
        "ids": [network.ids[user] for user in shown],
        "is_influencer": network.is_influencer[shown],
        "followers": network.follower_counts[shown],
        "edges": edges,
        "users_by_follower_count": np.column_stack([sizes, users]),
    }


def _plain(thing: Any) -> Any:
    """What JSON holds in place of an object."""
    if isinstance(thing, Spec):
        return thing.as_table()
    if isinstance(thing, np.generic | np.ndarray) and thing.size <= 1_000_000:
        return thing.tolist()
    if isinstance(thing, Path):
        return str(thing)
    if isinstance(thing, range):
        return list(thing)
    return f"<{getattr(thing, '__qualname__', type(thing).__name__)}>"
