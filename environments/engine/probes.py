"""Measures of the user's own: functions of a `State`, called between spans of epochs."""

import copy
import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..support.errors import InputError, MeasureError, repeated
from ..support.inputs import Inputs
from ..support.spec import errors_at, pop_name_and_label
from ..support.usercode import check_arguments
from .measures import MEASURES
from .simulation import Simulation
from .state import State

MOST_NUMBERS = 1000
# The label under which a policy's own `measures()` are kept.
POLICY = "policy"
# And those of `Simulation.extra_measures()`, which no label of the user's can be.
WORLD = ""


def higher_is_better[F: Callable[..., Any]](function: F) -> F:
    """Mark a measure of which more is better. Without the mark, less is."""
    function.higher_is_better = True  # type: ignore[attr-defined]
    return function


@dataclass(frozen=True, eq=False)
class Probe:
    """One entry of a scenario's `measures`."""

    label: str
    function: Callable[..., Any]
    parameters: dict[str, Any]

    @classmethod
    def of(cls, entry: Any, inputs: Inputs) -> Probe:
        """Read `"file.py:function"`, a function, or a table with one as its `name`."""
        if isinstance(entry, Probe):
            return entry
        own, parameters = pop_name_and_label(entry)
        if "name" not in own:
            raise InputError('a measure needs a name, as in { name = "mine.py:worst_user" }')
        label = measure_label(entry)
        if label in (*MEASURES, POLICY):
            raise InputError(f"{label} is a column of every study; remove it, or give it a label")
        function = inputs.code(own["name"])
        check_arguments(function, 1, parameters)
        if not label.strip() or label == "<lambda>":
            raise InputError('this function has no name; give {"name": function, "label": "..."}')
        return cls(label, function, parameters)

    @property
    def higher_is_better(self) -> bool:
        # A `functools.partial` keeps its function in `func`.
        marked = (self.function, getattr(self.function, "func", None))
        return any(getattr(function, "higher_is_better", False) for function in marked)

    def read(self, simulation: Simulation) -> dict[str, float]:
        """Its numbers by name. Raises `MeasureError`."""
        parameters = copy.deepcopy(self.parameters)
        return take_numbers(self.label, lambda: self.function(State(simulation), **parameters))


def probes_of(entries: Any, inputs: Inputs) -> tuple[Probe, ...]:
    listed = entries if isinstance(entries, list | tuple) else [entries]
    with errors_at("measures"):
        probes = tuple(Probe.of(entry, inputs) for entry in listed)
        if (label := repeated(probe.label for probe in probes)) is not None:
            raise InputError(f'{label} is listed twice; give one a label = "..."')
    return probes


def measure_label(entry: Any) -> str:
    """What results call a measure: its `label`, or else its function's name."""
    own = pop_name_and_label(entry)[0]
    name = own.get("name", "")
    default = name.rpartition(":")[2] if isinstance(name, str) else getattr(name, "__name__", "")
    return str(own.get("label", default))


def free_name(label: str, name: str, taken: Container[str]) -> str:
    """The column for a measure's number: its name, with the measure's in front if that is taken."""
    while name in taken or f"{name}_ci95" in taken:
        name = f"{label}_{name}"
    return name


def take_numbers(label: str, measure: Callable[[], Any]) -> dict[str, float]:
    """Call a measure, and check what it gives. A single number goes under the name `label`."""
    try:
        returned = measure()
        is_named = isinstance(returned, Mapping) or hasattr(returned, "to_frame")  # or a Series
        numbers = returned if is_named else {label: returned}
        check_count(label, len(numbers))
        taken = {str(name): _number(label, name, value) for name, value in numbers.items()}
    except MeasureError:
        raise
    except (Exception, SystemExit) as error:
        raise MeasureError(f"{_called(label)} raised {type(error).__name__}: {error}") from error
    if len(taken) < len(numbers):
        raise MeasureError(f"{_called(label)} returned a name twice; make the names differ")
    return taken


def check_count(label: str, names: int) -> None:
    if names > MOST_NUMBERS:
        raise MeasureError(f"{_called(label)} gave over {MOST_NUMBERS:,} names; return fewer")


def _number(label: str, name: Any, value: Any) -> float:
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, Real) and not math.isinf(value):
        return float(value)
    what = f"an array of shape {value.shape}" if isinstance(value, np.ndarray) else repr(value)
    raise MeasureError(
        f"{_called(label)} returned {' '.join(what.split()):.60}"
        + ("" if name == label else f" for {name!r}")
        + "; return a finite number or NaN, or a dict of them"
    )


def _called(label: str) -> str:
    return "the policy's measures()" if label == POLICY else f"the measure {label}"
