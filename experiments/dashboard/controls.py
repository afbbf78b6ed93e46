"""The dashboard's controls, and the cell that their values describe."""

import functools
from dataclasses import replace
from typing import Any, NamedTuple

from ...environments import Setting
from ...environments.kinds.clicks import Inherit
from ...environments.support.errors import InputError, suggest
from ...environments.support.fingerprint import fingerprint
from ...policies import POLICIES
from ...policies.recipe import PolicyRecipe
from ..definition.cell import Cell, Point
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


class Control(NamedTuple):
    """A choice among `options` or, without any, a text field."""

    label: str
    default: str
    options: list[str] | None = None


class Controls:
    """A key that the scenario sweeps, or lacks, gets no control of its own."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.points = {place_name(point.values): point for point in scenario.points}
        own = [cell.policy.label for cell in scenario.cells]
        self.by_name = {"policy": _choice("Policy", list(dict.fromkeys([*own, *POLICIES])))}
        if len(self.points) > 1:
            self.by_name["point"] = _choice("Point of the sweep", list(self.points))
        settings = [point.setting for point in scenario.points]
        if all(setting.network is settings[0].network for setting in settings):
            self.by_name["network"] = _choice("Network", [OWN_NETWORK, *NETWORKS])
        numbers = list(map(_numbers, settings))
        for key, value in numbers[0].items():
            if all(others.get(key) == value for others in numbers):
                self.by_name[key] = Control(key.title(), str(value))

    def cell(self, **chosen: str) -> Cell:
        """The scenario's first cell, but for what is `chosen` among the controls that it has."""
        values = {name: chosen.get(name, own.default) for name, own in self.by_name.items()}
        name = values.pop("point", next(iter(self.points)))
        if name not in self.points:
            raise InputError(f"the sweep has no point {name!r}; {suggest(name, self.points)}")
        point, label = self.points[name], values.pop("policy")
        own = {c.policy.label: c.policy for c in self.scenario.cells if c.point is point}
        changes = {key: text for key, text in values.items() if text != self.by_name[key].default}
        return Cell(_changed(point, changes), own.get(label) or PolicyRecipe.of(label))

    def curve_name(self, cell: Cell) -> str:
        """The policy's label, with any of its parameters that the scenario sweeps."""
        label = cell.policy.label
        variants = [c.policy.parameters for c in self.scenario.cells if c.policy.label == label]
        swept = {
            key: value
            for key, value in cell.policy.parameters.items()
            if any(repr(other.get(key)) != repr(value) for other in variants)
        }
        return f"{label} ({place_name(swept)})" if swept else label


@functools.cache
def first_load(scenario: str) -> Scenario:
    """Every page starts from it, and brings its own copy up to date."""
    return Scenario.load(scenario)


def world_of(cell: Cell) -> str:
    """The same for cells whose policies can be compared, however their numbers were typed."""
    return fingerprint(cell.point.setting.identity(), cell.point.agents)


def _changed(point: Point, changes: dict[str, Any]) -> Point:
    if not changes:
        return point
    keys = {name: getattr(point.setting, name) for name in Setting.model_fields} | changes
    if "network" in changes:
        keys["network"] = NETWORKS[changes["network"]]
    if "noise" in changes:
        keys["clicks"] = {**dict(keys["clicks"]), "noise": keys.pop("noise")}
    setting = Setting.of(**keys)  # It reads and checks the text.
    setting.check_memory(setting.memory(0))
    setting.check_names()
    setting.check_valuation(1, bool(point.agents and point.agents.are_asked))
    return replace(point, setting=setting)


def _choice(label: str, options: list[str]) -> Control:
    return Control(label, options[0], options)


def _numbers(setting: Setting) -> dict[str, Any]:
    ads = {} if setting.tabled_ads else {"ads": setting.ads}
    noise = {"noise": setting.clicks.noise} if isinstance(setting.clicks, Inherit) else {}
    return {**ads, **noise, "seed": setting.seed}
