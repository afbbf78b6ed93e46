"""The `[features]` table: what policies are told of each ad and each user."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, model_validator

from ..features import Features, no_features
from ..network import Network
from ..support.columns import Column
from ..support.errors import InputError
from ..support.spec import Spec
from .sources import AsTable, Source
lazy from ..files import read_feature_table


class _Source(Source):
    columns: list[Any] | None = None
    categories: list[Column] = Field(default_factory=list)

    def read(self, source: Any, **options: Any) -> Any:
        return read_feature_table(source, self.subject, **options)


class _AdSource(_Source):
    subject = "ad"


class _UserSource(_Source):
    subject = "user"


class FeatureTables(Spec):
    ads: Annotated[_AdSource | None, AsTable] = None
    users: Annotated[_UserSource | None, AsTable] = None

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
        names, count = self.ads.content.names, len(self.ads.content.values)
        return tuple(map(str, range(count)) if names is None else names.to_pylist())

    @property
    def widths(self) -> tuple[int, int]:
        """How many features an ad has, and how many a user."""
        ads, users = (len(part.content.columns) if part else 0 for part in (self.ads, self.users))
        return ads, users

    def check_ads(self, ads: Sequence[str]) -> None:
        """Refuse a table of other ads than the scenario's."""
        if self.ads and len(self.ads.content.for_names(ads)) < len(self.ads.content.values):
            known = set(ads)
            extra = next(name for name in self.ad_names or () if name not in known)
            raise InputError(f"ad {extra!r} is not in the rate table; add it, or remove its row")

    def bytes_for(self, users: int, ads: int) -> int:
        """The tables as they were read, and an episode's rows of them."""
        read = sum(part.content.values.nbytes for part in (self.ads, self.users) if part)
        return read + 8 * (ads * self.widths[0] + users * self.widths[1])

    def on(self, network: Network, ads: Sequence[str]) -> Features:
        return Features(
            self.ads.content.for_names(ads) if self.ads else no_features(len(ads)),
            self.users.content.for_names(network.ids) if self.users else no_features(network.users),
        )
