"""Rates that the user brings: a table, or a function."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import ValidationInfo, model_validator

from ...features import Features, no_features, split_returned
from ...network import Network
from ...private_network import PrivateNetwork
from ...support.errors import InputError
from ...support.inputs import Inputs
from ...support.spec import Share, Text, UserFunction
from .base import ClickKind, Drawn, Rng
lazy from ...files import read_rate_table


class _UsersOwn(ClickKind):
    def check(self, network: Network, ads: Sequence[str]) -> None:
        self.draw(network, ads, np.random.default_rng(0))


class _Tabled(_UsersOwn):
    fill: Share | None = None
    columns: list[Any] | None = None
    _table: Any

    def load(self, inputs: Inputs, read: Callable[..., Any]) -> Any:
        raise NotImplementedError

    @model_validator(mode="after")
    def _load(self, info: ValidationInfo) -> Self:
        if not hasattr(self, "_table"):
            self._table = self.load(info.context or Inputs(), read_rate_table)
        return self

    @property
    def ad_names(self) -> tuple[str, ...]:
        return self._table.ads

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        return self._table.for_users(network.ids, self.fill)

    def matching(self, network: Network) -> dict[str, int]:
        return self._table.matching(network.ids)

    def identity(self) -> Any:
        return self._table.digest, self.fill


class RateFile(_Tabled):
    kind: Literal["file"] = "file"
    path: Text
    separator: str | None = None
    skip: int | None = None

    def load(self, inputs: Inputs, read: Callable[..., Any]) -> Any:
        path = inputs.path(self.path)
        options = {"columns": self.columns, "separator": self.separator, "skip": self.skip}
        return inputs.once(("rates", path, repr(options)), lambda: read(path, **options))


class GivenRates(_Tabled):
    kind: Literal["table"] = "table"
    table: Any

    def load(self, inputs: Inputs, read: Callable[..., Any]) -> Any:
        table = np.array(self.table) if isinstance(self.table, list) else self.table
        key = ("rates", id(self.table), repr(self.columns))
        return inputs.once(key, lambda: (self.table, read(table, columns=self.columns)))[1]


class RateFunction(_UsersOwn, UserFunction):
    """`kind = "file.py:rates"`, called as `rates(network, ads, rng, **other_keys)`.

    It returns the rates, or a dict of `rates` and any of `ad_features` and `user_features`.
    """

    fixed_arguments = 3
    adds_features = True

    def begin(self, network: Network, ads: Sequence[str], given: Features, key: int) -> Drawn:
        return Drawn(key, self, *self._ask(network, ads, given, np.random.default_rng(key)))

    def unforeseen_bytes(self, features: Features) -> int:
        return 2 * (features.ads.nbytes + features.users.nbytes)  # As returned, and copied.

    def check_redraw(self, network: Network, ads: Sequence[str], given: Features) -> None:
        one, other = (self.begin(network, ads, given, key).features for key in (0, 1))
        if not all(map(np.array_equal, one, other, strict=False)):
            raise InputError(
                "a redraw keeps the features, but the click function draws new ones at each call; "
                "draw them from a fixed seed, or use scale"
            )

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        none = Features(no_features(len(ads)), no_features(network.users))
        return self._ask(network, ads, none, rng)[0]

    def _ask(
        self, network: Network, ads: Sequence[str], given: Features, rng: Rng
    ) -> tuple[np.ndarray, Features]:
        returned = self.call(PrivateNetwork.of(network), len(ads), rng)
        returned, features = split_returned(returned, given)
        rates = np.array(returned, np.float64, order="C")
        if rates.shape != (shape := (network.users, len(ads))):
            raise InputError(f"the click function returned shape {rates.shape}; return {shape}")
        if not (valid := (rates >= 0) & (rates <= 1)).all():
            user, ad = np.argwhere(~valid)[0]
            raise InputError(
                f"the click function gave user {network.ids[user]!r} a rate of {rates[user, ad]} "
                f"for ad {ads[ad]!r}; rates lie from 0 to 1"
            )
        return rates, features
