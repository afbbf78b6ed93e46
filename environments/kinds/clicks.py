"""The `[clicks]` table: where the hidden click rates come from."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PlainValidator, ValidationInfo, model_validator

from ..features import Features, no_features, split_returned
from ..network import Network
from ..private_network import PrivateNetwork
from ..randomness import Keys
from ..support.errors import InputError
from ..support.inputs import Inputs
from ..support.readonly import read_only
from ..support.spec import Seed, Share, Spec, Text, UserFunction, errors_at, lower, of_kind
from .inheritance import heirs, inherit, weighted_lineage
from .tastes import Tastes, unit_vectors

Rng = np.random.Generator
DEFAULT_DIMENSIONS = 5


class Drawn(NamedTuple):
    """How an episode's clicks begin. `rule` serves its redraws."""

    key: int
    rule: "ClickKind"
    rates: np.ndarray
    features: Features


class ClickKind(Spec):
    adds_features: ClassVar[bool] = False
    seed: Seed | None = None

    @property
    def ad_names(self) -> tuple[str, ...] | None:
        """The ads, where the rates bring their own."""
        return None

    def matching(self, network: Network) -> dict[str, int]:
        """How well a table of rates fits the network: `rates_filled` and `rows_unmatched`."""
        return {}

    def key(self, episode_key: int) -> int:
        return episode_key if self.seed is None else Keys.of(self.seed, 0).rates

    def check(self, network: Network, ads: Sequence[str]) -> None:
        """Refuse now what would fail in an episode."""

    def for_episode(self, network: Network, key: int) -> "ClickKind":
        """The rule with any hidden traits of the users drawn, which redraws then keep."""
        return self

    def begin(self, network: Network, ads: Sequence[str], given: Features, key: int) -> Drawn:
        rule = self.for_episode(network, key)
        return Drawn(key, rule, rule.draw(network, ads, np.random.default_rng(key)), given)

    def check_redraw(self, network: Network, ads: Sequence[str], given: Features) -> None:
        """Refuse a redraw that would leave the features describing other rates."""

    def bytes_for(self, users: int, ads: int, ad_features: int) -> int:
        """The memory of any hidden traits and drawn features."""
        return 0

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        """A new table of rates, users by ads."""
        raise NotImplementedError

    def redraw(
        self, rates: np.ndarray, network: Network, ads: Sequence[str], users: np.ndarray, rng: Rng
    ) -> np.ndarray:
        """`rates`, with those of the users in the mask `users` drawn afresh."""
        return np.where(users[:, None], self.draw(network, ads, rng), rates)

    def renew(
        self,
        rates: np.ndarray,
        network: Network,
        names: Sequence[str],
        users: np.ndarray,
        ads: np.ndarray,
        rng: Rng,
    ) -> np.ndarray:
        """Redraw the columns `ads` of `rates` in place. Returns a mask of the users changed."""
        fresh = self.redraw(rates, network, names, users, rng)[:, ads]
        changed = (fresh != rates[:, ads]).any(axis=1)
        rates[:, ads] = fresh
        return changed

    def renew_quickly(
        self,
        rates: np.ndarray,
        network: Network,
        names: Sequence[str],
        users: np.ndarray,
        ads: np.ndarray,
        rng: Rng,
    ) -> np.ndarray:
        """The same from other draws, where a rule can make just those that it needs."""
        return self.renew(rates, network, names, users, ads, rng)


class _Ranged(ClickKind):
    low: Share = 0.1
    high: Share = 0.9

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.low > self.high:
            raise InputError(f"low = {self.low} is above high = {self.high}; set both")
        return self


class Independent(_Ranged):
    kind: Literal["independent"] = "independent"

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        return rng.uniform(self.low, self.high, (network.users, len(ads)))

    def renew_quickly(
        self,
        rates: np.ndarray,
        network: Network,
        names: Sequence[str],
        users: np.ndarray,
        ads: np.ndarray,
        rng: Rng,
    ) -> np.ndarray:
        rows = users.nonzero()[0]
        rates[rows[:, None], ads] = rng.uniform(self.low, self.high, (len(rows), len(ads)))
        return users


def _likeness(value: Any) -> float | tuple[float, ...] | str:
    if isinstance(value, str) and lower(value) == "weights":
        return "weights"
    ends = tuple(value) if isinstance(value, list | tuple) else (value, value)
    are_numbers = all(isinstance(end, Real) and not isinstance(end, bool) for end in ends)
    if not (len(ends) == 2 and are_numbers and 0 <= ends[0] <= ends[1] <= 1):
        raise InputError(
            f"{value!r:.60} is impossible; give a number from 0 to 1, "
            'a range such as [0, 1], or "weights"'
        )
    return float(ends[0]) if ends[0] == ends[1] else tuple(map(float, ends))


class Inherit(_Ranged):
    kind: Literal["inherit"] = "inherit"
    noise: Share | None = None
    likeness: Annotated[Any, PlainValidator(_likeness)] = 1.0

    @model_validator(mode="after")
    def _default_noise(self) -> Self:
        if self.noise is None:
            vars(self)["noise"] = (self.high - self.low) / 8
        return self

    def check(self, network: Network, ads: Sequence[str]) -> None:
        if self.likeness == "weights":
            with errors_at("likeness"):
                network.once(weighted_lineage)

    def for_episode(self, network: Network, key: int) -> "Inherit":
        if not isinstance(self.likeness, tuple):
            return self
        least, most = self.likeness
        # Events use [key, n], which a trailing zero would not be told from.
        drawn = np.random.default_rng([key, 0, 1]).uniform(least, most, network.users)
        return self.model_copy(update={"likeness": drawn})

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        rates = np.empty((network.users, len(ads)))
        return self.redraw(rates, network, ads, np.ones(network.users, bool), rng)

    def redraw(
        self, rates: np.ndarray, network: Network, ads: Sequence[str], users: np.ndarray, rng: Rng
    ) -> np.ndarray:
        fresh, renewed = rng.random(rates.shape), heirs(network, users)
        fresh[~renewed] = rates[~renewed]
        self._inherit(fresh, network, renewed, np.arange(len(ads)), rng)
        return fresh

    def renew_quickly(
        self,
        rates: np.ndarray,
        network: Network,
        names: Sequence[str],
        users: np.ndarray,
        ads: np.ndarray,
        rng: Rng,
    ) -> np.ndarray:
        renewed = heirs(network, users)
        rows = renewed.nonzero()[0]
        rates[rows[:, None], ads] = rng.random((len(rows), len(ads)))
        self._inherit(rates, network, renewed, ads, rng)
        return renewed

    def _inherit(
        self, rates: np.ndarray, network: Network, users: np.ndarray, ads: np.ndarray, rng: Rng
    ) -> None:
        inherit(
            rates, network, users, ads, self.low, self.high, self.noise or 0.0, self.likeness, rng
        )


class Smooth(_Ranged):
    kind: Literal["smooth"] = "smooth"
    steps: int = Field(default=2, ge=0, le=1000)

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        from scipy.special import ndtr

        neighbours = network.neighbours
        group_sizes = 1 + np.diff(neighbours.indptr)[:, None]
        field = rng.standard_normal((network.users, len(ads)))
        for _ in range(self.steps):
            field += neighbours @ field
            field /= group_sizes
        if (spread := field.std()) > 1e-9:  # Else all are equal, and rounding would be magnified.
            field = (field - field.mean()) / spread
        return self.low + (self.high - self.low) * ndtr(field)


class Linear(_Ranged):
    adds_features = True
    kind: Literal["linear"] = "linear"
    dimensions: int | None = Field(default=None, ge=1, le=1000)
    noise: float = Field(default=0.5, ge=0, le=1e6)
    clusters: int = Field(default=0, ge=0, le=1_000_000)
    _tastes: Tastes

    def width(self, ad_features: int) -> int:
        """The dimensions, beside that many given features."""
        if ad_features and self.dimensions not in (None, ad_features):
            raise InputError(
                f"clicks.dimensions = {self.dimensions}, but the ads have {ad_features} features; "
                "leave dimensions out"
            )
        return ad_features or self.dimensions or DEFAULT_DIMENSIONS

    def bytes_for(self, users: int, ads: int, ad_features: int) -> int:
        return 32 * (users + ads + self.clusters) * self.width(ad_features)

    def begin(self, network: Network, ads: Sequence[str], given: Features, key: int) -> Drawn:
        rng, rule = np.random.default_rng(key), self.model_copy()
        if not given.ads.size:
            given = given._replace(ads=read_only(unit_vectors(len(ads), self.width(0), rng)))
        rule._tastes = Tastes(network.users, given.ads, self.noise, self.clusters, rng)
        return Drawn(key, rule, rule.draw(network, ads, rng), given)

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        return self.redraw(np.zeros(1), network, ads, np.ones(network.users, bool), rng)

    def redraw(
        self, rates: np.ndarray, network: Network, ads: Sequence[str], users: np.ndarray, rng: Rng
    ) -> np.ndarray:
        renewed = self._tastes.renew(network, users, rng)
        fresh = self.low + (self.high - self.low) * self._tastes.liking()
        return np.where(renewed[:, None], fresh, rates)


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
        from ..files import read_rate_table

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

    def check_redraw(self, network: Network, ads: Sequence[str], given: Features) -> None:
        one, other = (self.begin(network, ads, given, key).features for key in (0, 1))
        if not all(map(np.array_equal, one, other)):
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


_KINDS = (Inherit, Smooth, Independent, Linear, RateFile, GivenRates)
AnyClicks = Annotated[
    ClickKind,
    of_kind(_KINDS, {"table": "table", "path": "file", "": "inherit"}, "table", RateFunction),
]
