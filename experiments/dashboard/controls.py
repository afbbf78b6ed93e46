"""The dashboard's controls, and the model that their values describe."""

import functools
from typing import Any

from ...agents import AdNetworkModel
from ...environments import Setting
from ...environments.kinds.clicks import Inherit
from ...policies import POLICIES
from ..definition.scenario import Scenario
from ..wording import place_name

DEFAULT_SCENARIO = "many-influencers"
SCENARIO_VARIABLE = "ADCASCADE_SCENARIO"
OWN_NETWORK = "the scenario's"
NETWORKS: dict[str, dict[str, Any]] = {
    "star, 10 followers": {"kind": "star", "followers": 10},
    "star, 40 followers": {"kind": "star", "followers": 40},
    "karate club": {"generator": "karate_club_graph", "influencers": 2},
    "communities, 200 users": {"kind": "communities", "influencers": 5, "followers": 195},
    "communities, 2,000 users": {"kind": "communities", "influencers": 8, "followers": 1992},
    "scale-free, 200 users": {"kind": "scale-free", "users": 200, "influencers": 5},
    "scale-free, 2,000 users": {"kind": "scale-free", "users": 2000, "influencers": 10},
}


class Controls:
    """A key that the scenario sweeps, or lacks, gets no control of its own."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.points = {place_name(point.values): point for point in scenario.points}
        own = [cell.policy.label for cell in scenario.cells]
        self.policies = list(dict.fromkeys([*own, *POLICIES]))

    def inputs(self) -> dict[str, dict[str, Any]]:
        """In the form of SolaraViz's `model_params`."""
        inputs = {"policy": _select("Policy", self.policies)}
        if len(self.points) > 1:
            inputs["point"] = _select("Point of the sweep", list(self.points))
        inputs["network"] = _select("Network", [OWN_NETWORK, *NETWORKS])
        numbers = [_numbers(point.setting) for point in self.scenario.points]
        for key, value in numbers[0].items():
            if all(others.get(key) == value for others in numbers):
                inputs[key] = {"type": "InputText", "label": key.title(), "value": str(value)}
        return inputs

    def build(
        self, policy: str, point: str | None = None, network: str = OWN_NETWORK, **typed: Any
    ) -> AdNetworkModel:
        """Episode 0 of the scenario, with whatever the controls change."""
        place = self.points[point] if point else self.scenario.points[0]
        cells = [cell for cell in self.scenario.cells if cell.point is place]
        own = {cell.policy.label: cell.policy for cell in cells}
        keys = {name: getattr(place.setting, name) for name in Setting.model_fields}
        keys["network"] = NETWORKS.get(network, keys["network"])
        keys |= {key: str(text) for key, text in typed.items()}  # Setting reads and checks them.
        if "noise" in keys:
            keys["clicks"] = {**dict(keys["clicks"]), "noise": keys.pop("noise")}
        arguments = cells[0].model_arguments()
        arguments.update(setting=Setting.of(**keys), policy=own.get(policy, policy))
        return AdNetworkModel(**arguments, record=True, collect=False)


@functools.cache
def controls_for(scenario: str) -> Controls:
    return Controls(Scenario.load(scenario))


def _select(label: str, values: list[str]) -> dict[str, Any]:
    return {"type": "Select", "label": label, "value": values[0], "values": values}


def _numbers(setting: Setting) -> dict[str, Any]:
    ads = {} if setting.tabled_ads else {"ads": setting.ads}
    noise = {"noise": setting.clicks.noise} if isinstance(setting.clicks, Inherit) else {}
    return {**ads, **noise, "seed": setting.seed}
