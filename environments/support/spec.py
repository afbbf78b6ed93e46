"""The base of every table of a scenario: validated, immutable, and clear about mistakes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from .copies import fresh
from .errors import InputError, suggest
from .inputs import Inputs
from .streams import global_randomness
from .usercode import check_arguments, is_reference


def lower(value: Any) -> Any:
    """Names and keys mean the same in any letter case."""
    return value.strip().lower() if isinstance(value, str) else value


def as_key(typed: Any) -> str:
    return lower(str(typed)).replace("-", "_")


def pop_name_and_label(entry: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Part an entry of `policies` or `measures` into its `name` and `label`, and its parameters."""
    table = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    own = {as_key(key): table.pop(key) for key in list(table) if as_key(key) in ("name", "label")}
    return own, table


def _as_text(value: Any) -> str:
    if isinstance(value, float | bool | list | dict):
        raise InputError(f"{value!r} is not an id; put it in quotes")
    return str(value)


Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**128)]
Name = Annotated[str, BeforeValidator(_as_text)]
Text = Annotated[str, BeforeValidator(lambda path: str(path) if isinstance(path, Path) else path)]
AnyCase = BeforeValidator(lower)


def ad_numbers(chosen: Iterable[str], ads: Sequence[str]) -> np.ndarray:
    numbers = {name: ad for ad, name in enumerate(ads)}
    try:
        return np.array([numbers[name] for name in chosen], np.int64)
    except KeyError as missing:
        raise InputError(f"there is no ad {missing}; {suggest(missing.args[0], ads)}") from None


class Spec(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        checked = {}
        for typed, value in table.items():
            key = as_key(typed)
            if key not in fields:
                if cls.model_config["extra"] == "forbid":
                    raise InputError(f"unknown key {typed!r}; {suggest(str(typed), fields)}")
                key = typed
            elif isinstance(value, bool) and fields[key].annotation is not bool:
                raise InputError(f"{key} = {str(value).lower()} is impossible; it is not a switch")
            if key in checked:
                raise InputError(f"{key} is given twice; keep one")
            checked[key] = value
        return checked

    def as_table(self) -> dict[str, Any]:
        """Every key with its value, defaults included."""
        own = {name: getattr(self, name) for name in type(self).model_fields}
        return own | dict(sorted((self.model_extra or {}).items()))

    def identity(self) -> Any:
        """What decides the results: the values, with the content of files in place of paths."""
        return {
            key: value.identity() if isinstance(value, Spec) else value
            for key, value in self.as_table().items()
        }


class UserFunction(Spec):
    """A table whose `kind` is a function, which receives the keys that the product does not."""

    model_config = ConfigDict(extra="allow")
    fixed_arguments: ClassVar[int]
    kind: Any
    _function: Callable[..., Any]

    @model_validator(mode="after")
    def _load(self, info: ValidationInfo) -> Self:
        if not hasattr(self, "_function"):
            self._function = (info.context or Inputs()).code(self.kind)
            check_arguments(self._function, self.fixed_arguments, self.model_extra or {})
        return self

    def call(self, *args: Any) -> Any:
        """Call a fresh copy, which remembers no other call. The last argument is a generator."""
        key = args[-1].bit_generator.state["state"]["state"]
        with global_randomness(key):
            return self.fresh_copy(key)(*args)

    def fresh_copy(self, key: int) -> Callable[..., Any]:
        return fresh(partial(self._function, **self.model_extra or {}), key)

    def identity(self) -> Any:
        return super().identity() | {"kind": self._function}


def of_kind(
    classes: Iterable[type[Spec]],
    implied: Mapping[str, str],
    bare: str | None = None,
    custom: type[Spec] | None = None,
) -> BeforeValidator:
    """Validate a table as the class that its `kind` names.

    `implied` maps keys to the kind of a table that names none, with the default under "". An
    object in place of a table goes under the key `bare`. `custom` takes a kind that is a function.
    """
    kinds = {cls.model_fields["kind"].default: cls for cls in classes}

    def validate(table: Any, info: ValidationInfo) -> Spec:
        if isinstance(table, Spec):
            return table
        if isinstance(table, str) or callable(table):
            table = {"kind": table}
        elif not isinstance(table, Mapping):
            if bare is None or isinstance(table, int | float):
                raise InputError(f"{table!r} is not a table; give one with a kind")
            table = {bare: table}
        keys = {as_key(key): value for key, value in table.items()}
        default = next((implied[key] for key in [*keys, ""] if key in implied), None)
        kind = keys.get("kind", default)
        rest = {key: value for key, value in table.items() if as_key(key) != "kind"}
        if custom and (callable(kind) or is_reference(kind)):
            return custom.model_validate({"kind": kind, **rest}, context=info.context)
        name = as_key(kind).replace("_", "-")
        if name not in kinds and "path" in implied and Path(str(kind)).suffix:
            raise InputError(f'{kind!r} is no kind; give a file as {{ path = "{kind}" }}')
        if name not in kinds:
            problem = "no kind is given" if kind is None else f"unknown kind {kind!r}"
            raise InputError(f"{problem}; {suggest(str(kind or ''), kinds)}")
        return kinds[name].model_validate(rest, context=info.context)

    return BeforeValidator(validate)


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Start the message of any `InputError` with the place that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}".removeprefix(": ")) from error.__cause__


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn pydantic's report into one line that names the key and the fix."""
    try:
        yield
    except ValidationError as report:
        error = report.errors()[0]
        # Pydantic puts the members of a union in the path too.
        steps = [str(step) for step in error["loc"] if str(step).replace("_", "").isalnum()]
        key = ".".join(step for step in steps if step not in ("int", "float", "str"))
        if error["type"] == "value_error":
            message = f"{key}: {error['ctx']['error']}".removeprefix(": ")
        elif error["type"] == "missing":
            message = f"{key} is missing; add it"
        else:
            rule = error["msg"].replace("Input", "it", 1)
            message = f"{key} = {error['input']!r:.60} is impossible; {rule[0].lower()}{rule[1:]}"
        raise InputError(message) from None
