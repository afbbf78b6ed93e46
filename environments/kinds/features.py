"""The `[features]` table: what policies are told of each ad and each user."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from ..features import Features, no_features
from ..network import Network
from ..support.columns import Column
from ..support.errors import InputError
from ..support.inputs import Inputs
from ..support.spec import Spec, Text


class _Source(Spec):
    subject: ClassVar[str]
    path: Text | None = None
    table: Any = None
    columns: list[Any] | None = None
    separator: str | None = None
    skip: int | None = None
    categories: list[Column] = Field(default_factory=list)
    _read: Any

    @model_validator(mode="after")
    def _load(self, info: ValidationInfo) -> Self:
        from ..files import read_feature_table

        if hasattr(self, "_read"):
            return self
        if (self.path is None) == (self.table is None):
            raise InputError('give either path = "file.csv" or, in Python, a table')
        inputs = info.context or Inputs()
        source = self.table if self.path is None else inputs.path(self.path)
        options = {k: v for k, v in self.as_table().items() if k not in ("path", "table")}
        key = (self.subject, id(source) if self.path is None else source, repr(options))
        # Holding the source keeps its id its own.
        _, self._read = inputs.once(
            key, lambda: (source, read_feature_table(source, self.subject, **options))
        )
        return self

    def identity(self) -> Any:
        return self._read.digest


class _AdSource(_Source):
    subject = "ad"


class _UserSource(_Source):
    subject = "user"


def _as_table(value: Any) -> Any:
    if value is None or isinstance(value, Mapping | Spec):
        return value
    return {"path": value} if isinstance(value, str | PathLike) else {"table": value}


class FeatureTables(Spec):
    ads: Annotated[_AdSource | None, BeforeValidator(_as_table)] = None
    users: Annotated[_UserSource | None, BeforeValidator(_as_table)] = None

    @model_validator(mode="before")
    @classmethod
    def _check_is_table(cls, table: Any) -> Any:
        if not isinstance(table, Mapping | Spec):
            raise InputError('say whose they are, as in { ads = "ads.csv", users = "users.csv" }')
        return table

    @property
    def ad_names(self) -> tuple[str, ...] | None:
        """The ads, where a table brings its own. An array's are numbered."""
        if self.ads is None:
            return None
        names, count = self.ads._read.names, len(self.ads._read.values)
        return tuple(map(str, range(count)) if names is None else names.to_pylist())

    @property
    def widths(self) -> tuple[int, int]:
        """How many features an ad has, and how many a user."""
        ads, users = (len(part._read.columns) if part else 0 for part in (self.ads, self.users))
        return ads, users

    def check_ads(self, ads: Sequence[str]) -> None:
        """Refuse a table of other ads than the scenario's."""
        if self.ads and len(self.ads._read.for_names(ads)) < len(self.ads._read.values):
            known = set(ads)
            extra = next(name for name in self.ad_names or () if name not in known)
            raise InputError(f"ad {extra!r} is not in the rate table; add it, or remove its row")

    def bytes_for(self, users: int, ads: int) -> int:
        """The tables as they were read, and an episode's rows of them."""
        read = sum(part._read.values.nbytes for part in (self.ads, self.users) if part)
        return read + 8 * (ads * self.widths[0] + users * self.widths[1])

    def on(self, network: Network, ads: Sequence[str]) -> Features:
        return Features(
            self.ads._read.for_names(ads) if self.ads else no_features(len(ads)),
            self.users._read.for_names(network.ids) if self.users else no_features(network.users),
        )
