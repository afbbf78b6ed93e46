"""Turns the arguments of a model into the setting of its world."""

from typing import Any

import numpy as np

from ..environments import InputError, Setting
from ..environments.kinds.cascade import check_samples_are_used

_NETWORK_KEYS = ("followers", "graph", "edges", "influencers")


def setting_of(ready: Setting | None, scenario: Any, **arguments: Any) -> Setting:
    """`scenario` is one of Mesa's, which may have a seed. An argument of None is not given."""
    tables = {name: value for name, value in arguments.items() if value is not None}
    if scenario is not None and not hasattr(scenario, "rng"):
        raise InputError("to run a Scenario, call AdNetworkModel.from_scenario(scenario)")
    if ready is not None and tables:
        raise InputError(f"the scenario or setting gives {next(iter(tables))}; change it there")
    if ready is not None:
        return ready
    if network := {key: tables.pop(key) for key in _NETWORK_KEYS if key in tables}:
        if "network" in tables:
            raise InputError(f"give network or {next(iter(network))}, not both")
        tables["network"] = network
    if tables.keys() >= {"rng", "seed"}:
        raise InputError("give rng or seed, not both")
    seed = tables.pop("rng", tables.pop("seed", getattr(scenario, "rng", None)))
    if seed is None or isinstance(seed, np.random.Generator | np.random.SeedSequence):
        seed = int(np.random.default_rng(seed).integers(2**32))
    setting = Setting.of(seed=seed, **tables)
    check_samples_are_used([setting.cascade])
    return setting
