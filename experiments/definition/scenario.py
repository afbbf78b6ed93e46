"""A study's description, validated as a whole before anything runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from ...environments import InputError, Setting
from ...environments.engine.probes import probes_of
from ...environments.support.errors import repeated, suggest
from ...environments.support.inputs import Inputs
from ...environments.support.memory import available_bytes
from ...environments.support.spec import Name, Spec, as_key, errors_at, plain_errors
from ...policies.recipe import PolicyRecipe
from .bundled import locate, read_tables
from .cell import Cell, Point, Users
from .keys import find
from .overrides import overridden
from .published import published_rows
from .sweep import Sweep, check_size

T = TypeVar("T")

DEFAULT_POLICIES = ["ucb-uw", "ucb-cent-greedy-inf", "ucb-cent-ucb-inf", "epsilon-greedy-lp"]


class _Study(Spec):
    """The keys of a scenario that do not describe the world."""

    title: str = ""
    episodes: int = Field(default=100, ge=1, le=100_000_000)
    policies: list[Any] = Field(min_length=1)
    baseline: Name | None = None
    measures: Any = ()
    users: dict[str, Any] | None = None


_KEYS = [*Setting.model_fields, *_Study.model_fields, "sweep", "published"]


class Scenario:
    """A world or a sweep of worlds, the policies to compare there, and the number of episodes.

    The arguments are the keys of a scenario file. In Python, `network` may also be a networkx
    graph, `clicks` a DataFrame or array, and a policy a class or an object.

    Examples
    --------
    >>> scenario = Scenario(ads=5, policies=["ucb-uw"], sweep={"network.followers": [10, 20]})
    >>> [cell.name for cell in scenario.cells]
    ['ucb-uw at network.followers = 10', 'ucb-uw at network.followers = 20']
    """

    def __init__(self, folder: str | Path = ".", /, **tables: Any) -> None:
        self.name = "scenario"
        self.source: str | None = None
        self.overrides: dict[str, Any] = {}
        self.inputs = Inputs(Path(folder).absolute())
        self.tables = tables = _with_known_keys(tables)
        self.published = published_rows(tables)
        self.sweep = Sweep(tables.get("sweep", {}))
        self.points: list[Point] = []
        self.cells: list[Cell] = []
        self._memory = available_bytes()
        for values, varied in self.sweep.points(tables):
            with errors_at(", ".join(f"at {key} = {value}" for key, value in values.items())):
                self._add_point(values, _with_known_keys(varied))
        self._refuse_idle_policies()

    @classmethod
    def load(cls, scenario: str | Path, /, **overrides: Any) -> Scenario:
        """Read a TOML file or a bundled scenario.

        `overrides` replace keys, dotted ones too: `**{"clicks.noise": 0}`. Setting a swept key
        ends its sweep.
        """
        path = locate(scenario)
        text, tables = read_tables(path)
        if not text.strip():
            raise InputError(f"{path.name} is empty; `adcascade show ads-paper` prints an example")
        tables = _with_known_keys(tables)
        for key, value in overrides.items():
            tables = _with_known_keys(overridden(tables, key, value))
        loaded = cls(path.parent, **tables)
        loaded.name, loaded.source, loaded.overrides = str(scenario), text, overrides
        return loaded

    @property
    def title(self) -> str:
        return self.tables.get("title") or Path(self.name).stem

    @property
    def has_baseline(self) -> bool:
        return any(point.baseline is not None for point in self.points)

    def cell(self, policy: str | None = None, at: Mapping[str, Any] | None = None) -> Cell:
        """The first cell with this policy label and these values of swept keys."""
        cells = self.cells
        for key, value in (at or {}).items():
            if key not in self.sweep.labels:
                raise InputError(f"{key} is not swept; {suggest(key, self.sweep.labels)}")
            if value not in self.sweep.labels[key]:
                raise InputError(f"{key} is never {value!r}; choose from {self.sweep.labels[key]}")
            cells = [cell for cell in cells if cell.point.values[key] == value]
        for cell in cells:
            if policy in (None, cell.policy.label):
                return cell
        labels = dict.fromkeys(cell.policy.label for cell in cells)
        raise InputError(f"the scenario has no policy {policy!r}; {suggest(str(policy), labels)}")

    def _add_point(self, values: dict[str, Any], tables: dict[str, Any]) -> None:
        own = {key: tables[key] for key in _Study.model_fields if key in tables}
        world = {key: tables[key] for key in Setting.model_fields if key in tables}
        with plain_errors():
            study = _Study.model_validate(own)
        check_size(len(study.policies) * self.sweep.size)
        # Points share what they have in common, so that a graph is built, and its LP solved, once.
        world["network"] = self._shared("network", world.get("network", {}), self._network)
        setting = Setting.of(self.inputs, **world)
        recipes = [self._shared("policy", entry, self._recipe) for entry in study.policies]
        if (label := repeated(recipe.label for recipe in recipes)) is not None:
            raise InputError(f'policies: {label} is listed twice; give one a label = "..."')
        probes = self._shared("measures", study.measures, partial(probes_of, inputs=self.inputs))
        baseline = _baseline(study.baseline, [recipe.label for recipe in recipes])
        point = Point(values, setting, self._users(study.users), study.episodes, probes, baseline)
        setting.check_memory(max(Cell(point, recipe).memory for recipe in recipes), self._memory)
        setting.check_names()
        sample = setting.sample_world()
        self.points.append(point)
        self.cells += [Cell(point, recipe, recipe.objection(sample)) for recipe in recipes]

    def _shared(self, kind: str, table: Any, make: Callable[[Any], T]) -> T:
        return self.inputs.once((kind, _hashable(table)), lambda: (make(table), table))[0]

    def _network(self, table: Any) -> Any:
        return Setting.of(self.inputs, network=table).network

    def _recipe(self, entry: Any) -> PolicyRecipe:
        with errors_at("policies"):
            return PolicyRecipe.of(entry, self.inputs)

    def _users(self, table: dict[str, Any] | None) -> Users | None:
        if not table:
            return None
        from ...agents.model import check_user_class

        with errors_at("users"):
            if (key := find(table, "class")) is None:
                raise InputError('the agent class is missing; add class = "file.py:Name"')
            parameters = {name: value for name, value in table.items() if name != key}
            return Users(check_user_class(self.inputs.code(table[key]), parameters), parameters)

    def _refuse_idle_policies(self) -> None:
        applies = {cell.policy.label for cell in self.cells if not cell.objection}
        for cell in self.cells:
            if cell.policy.label not in applies:
                raise InputError(f"{cell.policy.label} cannot apply: {cell.objection}; remove it")

    def __repr__(self) -> str:
        return f"<Scenario {self.title!r}: {len(self.cells)} cells>"


def _with_known_keys(tables: Mapping[str, Any]) -> dict[str, Any]:
    known = {as_key(key): value for key, value in tables.items()}
    if len(known) < len(tables):
        raise InputError("a key is given twice, in different letter case; keep one")
    for key in known.keys() - _KEYS:
        raise InputError(f"unknown key {key!r}; {suggest(key, _KEYS)}")
    known.setdefault("policies", DEFAULT_POLICIES)
    for key in known.keys() & {"policies", "measures"}:
        known[key] = known[key] if isinstance(known[key], list | tuple) else [known[key]]
    return known


def _baseline(typed: str | None, labels: list[str]) -> str | None:
    if typed is None or typed in labels:
        return typed
    alike = [label for label in labels if as_key(label) == as_key(typed)]
    if len(alike) != 1:
        raise InputError(
            f"baseline = {typed!r} is not in policies; add it, or {suggest(typed, labels)}"
        )
    return alike[0]


def _hashable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return tuple((key, _hashable(entry)) for key, entry in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return repr(value) if isinstance(value, str | int | float) else id(value)
