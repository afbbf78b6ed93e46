"""Keys whose value is a table of the user's: a path, a DataFrame, or either with options."""

from collections.abc import Mapping
from os import PathLike
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, ValidationInfo, model_validator

from ..support.errors import InputError
from ..support.inputs import Inputs
from ..support.spec import Spec, Text, lower
lazy from ..files import read_log


class Source(Spec):
    """It is read when the scenario is, and once for a whole sweep."""

    subject: ClassVar[str]
    path: Text | None = None
    table: Any = None
    separator: str | None = None
    skip: int | None = None
    _content: Any

    def read(self, source: Any, **options: Any) -> Any:
        raise NotImplementedError

    @model_validator(mode="after")
    def _load(self, info: ValidationInfo) -> Self:
        if hasattr(self, "_content"):
            return self
        if (self.path is None) == (self.table is None):
            raise InputError('give either path = "file.csv" or, in Python, a table')
        inputs = info.context or Inputs()
        source = self.table if self.path is None else inputs.path(self.path)
        others = ("kind", "seed", "path", "table")
        options = {key: value for key, value in self.as_table().items() if key not in others}
        key = (self.subject, id(source) if self.path is None else source, repr(options))
        # Holding the source keeps its id its own.
        _, self._content = inputs.once(key, lambda: (source, self.read(source, **options)))
        return self

    @property
    def content(self) -> Any:
        return self._content

    def identity(self) -> Any:
        return self.content.digest


class LogSource(Source):
    subject = "log"
    columns: Any = None

    def read(self, source: Any, **options: Any) -> Any:
        return read_log(source, **options)


def _as_table(value: Any) -> Any:
    if value is None or isinstance(value, Mapping | Spec):
        return value
    return {"path": value} if isinstance(value, str | PathLike) else {"table": value}


def _as_history(value: Any) -> Any:
    """TOML has no None, and a sweep may compare with and without."""
    return None if isinstance(value, str) and lower(value) == "none" else _as_table(value)


AsTable = BeforeValidator(_as_table)
AnyHistory = Annotated[LogSource | None, BeforeValidator(_as_history)]
