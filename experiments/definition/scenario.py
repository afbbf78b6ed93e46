"""A study's description, validated as a whole before anything runs."""

import copy
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ...environments import InputError, Setting
from ...environments.engine.probes import probes_of
from ...environments.kinds.cascade import Cascade, check_samples_are_used
from ...environments.kinds.schedule import Schedule
from ...environments.setting import check_ads_are_comparable
from ...environments.support.errors import repeated, suggest
from ...environments.support.inputs import Inputs
from ...environments.support.memory import available_bytes
from ...environments.support.paths import as_path
from ...environments.support.spec import Name, Spec, as_key, errors_at, plain_errors
from ...policies import Policy
from ...policies.recipe import PolicyRecipe
from .agents import Agents
from .bundled import locate, read_tables
from .cell import Cell, Point
from .keys import check_depth
from .overrides import overridden
from .published import match_published, published_rows
from .sweep import Sweep, check_size, label_for

MOST_POLICIES = 500  # Every pair of them is compared.
DEFAULT_POLICIES = ["ucb-uw", "ucb-cent-greedy-inf", "ucb-cent-ucb-inf", "epsilon-greedy-lp"]


def _as_class_table(model: Any) -> Any:
    return {"class": model} if isinstance(model, str | type) else model


class _Study(Spec):
    """The keys of a scenario that do not describe the world."""

    title: str = ""
    episodes: int = Field(default=100, ge=1, le=100_000_000)
    policies: list[Any] = Field(min_length=1, max_length=MOST_POLICIES)
    baseline: Name | None = None
    measures: Any = ()
    users: dict[str, Any] | None = None
    model: Annotated[dict[str, Any] | None, BeforeValidator(_as_class_table)] = None


KEYS = [*Setting.model_fields, *_Study.model_fields, "sweep", "published"]
_TABLE_OF = dict.fromkeys(["followers", "graph", "edges", "influencers"], "network")
_TABLE_OF |= dict.fromkeys(Cascade.model_fields, "cascade")
_TABLE_OF |= dict.fromkeys(Schedule.model_fields, "schedule")


class Scenario:
    """A world or a sweep of worlds, the policies to compare there, and the number of episodes.

    All of it is checked at once. To read a file or a bundled scenario, use `Scenario.load`.

    Parameters
    ----------
    folder : str or Path
        What the scenario's paths are relative to.
    **tables
        The keys of a scenario file, with a dict for each table. In Python, `network` may also be
        a networkx graph, `clicks` a DataFrame or array, and a policy a class or an object.

    Attributes
    ----------
    cells : list
        One for each policy at each point of the sweep.

    Examples
    --------
    >>> scenario = Scenario(ads=5, policies=["ucb-uw"], sweep={"network.followers": [10, 20]})
    >>> [cell.name for cell in scenario.cells]
    ['ucb-uw at network.followers = 10', 'ucb-uw at network.followers = 20']
    """

    def __init__(self, folder: str | Path = ".", /, **tables: Any) -> None:
        if isinstance(folder, Mapping):
            raise InputError("give the keys as keywords, as in Scenario(**tables)")
        if not as_path(folder).is_dir():
            raise InputError(
                f"{str(folder)!r} is no folder; to read a scenario, call Scenario.load with it"
            )
        self.name = "scenario"
        self.source: str | None = None
        self.overrides: dict[str, Any] = {}
        check_depth(tables)
        self._tables = _copied(_with_known_keys(tables))
        self._path: Path | None = None
        self._expand(Inputs(as_path(folder).absolute()))

    def _expand(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self._sweep = Sweep(self._tables)
        self.points: list[Point] = []
        self.cells: list[Cell] = []
        self._parts: dict[Any, Any] = {}
        self._memory = available_bytes()
        for values, varied in self.sweep.points(self._tables):
            with errors_at(", ".join(f"at {key} = {value}" for key, value in values.items())):
                self._add_point(values, _with_known_keys(varied))
        check_samples_are_used([point.setting.cascade for point in self.points])
        check_ads_are_comparable([point.setting for point in self.points])
        if all(cell.objection for cell in self.cells):
            first = self.cells[0]
            raise InputError(
                f"{first.policy.label} cannot apply: {first.objection}; add a policy that can"
            )
        self.published = match_published(published_rows(self._tables), self.cells)

    @classmethod
    def load(cls, scenario: str | Path, /, **overrides: Any) -> Scenario:
        """Read a TOML file or a bundled scenario.

        Parameters
        ----------
        scenario : str or Path
            The file, or a name from `adcascade list`.
        **overrides
            Keys to replace, dotted ones too. Setting a swept key ends its sweep.

        Examples
        --------
        >>> len(Scenario.load("ads-paper", episodes=100, **{"network.followers": 20}).cells)
        4
        """
        path = locate(scenario)
        text, tables = read_tables(path)
        if not text.strip():
            raise InputError(f"{path.name} is empty; `adcascade show ads-paper` prints an example")
        check_depth([tables, overrides])
        tables = _with_known_keys(tables)
        for key, value in overrides.items():
            tables = _with_known_keys(overridden(tables, key, value))
        loaded = cls(path.parent, **tables)
        loaded.name, loaded.source, loaded.overrides = str(scenario), text, _copied(overrides)
        loaded._path = path
        return loaded

    def up_to_date(self) -> Scenario:
        """The scenario as it would be made now, after any change to its files or objects."""
        if self._path and self._is_edited(self._path):
            current = self.load(self._path, **self.overrides)
            current.name = self.name
            return current
        is_stale = bool(self.inputs.changed())
        if not is_stale and not _holds_code(self._tables):
            return self
        current = copy.copy(self)
        current._expand(Inputs(self.inputs.folder) if is_stale else self.inputs)
        return current

    def edited_files(self) -> tuple[str, ...]:
        """The names of those that have changed since the scenario read them."""
        own = [str(self._path)] if self._path and self._is_edited(self._path) else []
        return tuple(Path(path).name for path in (*own, *self.inputs.changed()))

    def _is_edited(self, path: Path) -> bool:
        try:
            return path.is_file() and read_tables(path)[0] != self.source
        except InputError:  # It could be read before.
            return True

    @property
    def sweep(self) -> Sweep:
        return self._sweep

    @property
    def title(self) -> str:
        return self._tables.get("title") or Path(self.name).stem

    def as_tables(self) -> dict[str, Any]:
        """A copy of the keys as they were given, to edit and pass to a new scenario."""
        return _copied(self._tables)

    @property
    def has_baseline(self) -> bool:
        return any(point.baseline is not None for point in self.points)

    def cell(self, policy: str | None = None, at: Mapping[str, Any] | None = None) -> Cell:
        """The first cell with this policy label and these values of swept keys."""
        cells = self.cells
        for key, value in (at or {}).items():
            if key not in self.sweep.labels:
                raise InputError(f"{key} is not swept; {suggest(key, self.sweep.labels)}")
            label = label_for(value, key, self.sweep.labels[key])
            cells = [cell for cell in cells if cell.point.values[key] == label]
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
        agents = Agents.of(study.users, study.model, self.inputs)
        point = Point(values, setting, agents, study.episodes, probes, baseline)
        cells = [Cell(point, recipe) for recipe in recipes]
        with self.inputs.watching() if any(cell.has_user_code for cell in cells) else nullcontext():
            setting.check_memory(max(cell.memory for cell in cells), self._memory)
            setting.check_names()
            setting.check_valuation(point.episodes, bool(agents and agents.are_asked))
            sample = setting.sample_world()
            cells = [cell.examined(sample) for cell in cells]
            setting.check_memory(max(cell.memory for cell in cells), self._memory)
        self.cells += cells
        self.points.append(point)

    def _shared[T](self, kind: str, table: Any, make: Callable[[Any], T]) -> T:
        if (key := (kind, _hashable(table))) not in self._parts:
            self._parts[key] = make(table), table  # Holding the table keeps its ids its own.
        return self._parts[key][0]

    def _network(self, table: Any) -> Any:
        return Setting.of(self.inputs, network=table).network

    def _recipe(self, entry: Any) -> PolicyRecipe:
        with errors_at("policies"):
            return PolicyRecipe.of(entry, self.inputs)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in KEYS and name != "published":
            raise AttributeError(f"{name} is read-only; pass it to Scenario or Scenario.load")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<Scenario {self.title!r}: {len(self.cells)} cells>"


def _with_known_keys(tables: Mapping[str, Any]) -> dict[str, Any]:
    known = {as_key(key): value for key, value in tables.items()}
    if len(known) < len(tables):
        raise InputError("a key is given twice, in different letter case; keep one")
    for key in known.keys() - KEYS:
        fix = f"did you mean {_TABLE_OF[key]}.{key}?" if key in _TABLE_OF else suggest(key, KEYS)
        raise InputError(f"unknown key {key!r}; {fix}")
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


def _holds_code(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return any(map(_holds_code, value.values() if isinstance(value, Mapping) else value))
    return callable(value) or isinstance(value, Policy)


def _copied(value: Any) -> Any:
    """Tables and lists are copied. Graphs, arrays and code are shared."""
    if isinstance(value, dict):
        table = copy.copy(value)
        for key, entry in value.items():
            table[key] = _copied(entry)
        return table
    return type(value)(map(_copied, value)) if type(value) in (list, tuple) else value


def _hashable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return tuple((key, _hashable(entry)) for key, entry in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return repr(value) if isinstance(value, str | int | float) else id(value)
