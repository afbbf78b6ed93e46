"""The `[[events]]` tables: scripted changes, of which the policy is not told."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PlainValidator, TypeAdapter

from ..episode import Episode
from ..network import Network
from ..support.errors import InputError
from ..support.spec import Name, Share, Spec, ad_numbers, lower, of_kind


class Group(Spec):
    """`{ followers_of = id }` or `{ share = 0.2 }`; with both, that share of those followers."""

    followers_of: Name | None = None
    share: Share = 1.0

    def members(self, network: Network, key: int) -> np.ndarray:
        # One order serves the whole episode, so `resume` finds the share that `pause` took.
        order = np.random.default_rng(key).permutation(network.users)
        if self.followers_of is not None:
            followed = network.numbers([self.followers_of])[0]
            order = order[np.isin(order, network.followers_of(followed))]
        return order[: round(self.share * len(order))]


def _users(value: Any) -> Any:
    if isinstance(value, Mapping):
        return Group.model_validate(value)
    if isinstance(value, list | tuple):
        return _NAMES.validate_python(value)
    if lower(value) in ("all", "influencers"):
        return lower(value)
    raise InputError(
        f'{value!r} is impossible; give a list of ids, "influencers", '
        "{ followers_of = id } or { share = 0.2 }"
    )


_NAMES = TypeAdapter(list[Name])


class Event(Spec):
    epoch: int = Field(ge=1)
    users: Annotated[Any, PlainValidator(_users)] = "all"

    def apply(self, episode: Episode, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def chosen_users(self, network: Network, key: int) -> np.ndarray:
        """A mask of the users concerned."""
        chosen = np.full(network.users, self.users == "all")
        if self.users == "influencers":
            chosen[network.influencers] = True
        elif isinstance(self.users, Group):
            chosen[self.users.members(network, key)] = True
        elif isinstance(self.users, list):
            chosen[network.numbers(self.users)] = True
        return chosen


class RateEvent(Event):
    ads: list[Name] | None = None

    def chosen_ads(self, names: tuple[str, ...]) -> np.ndarray:
        return np.arange(len(names)) if self.ads is None else ad_numbers(self.ads, names)


class Scale(RateEvent):
    kind: Literal["scale"] = "scale"
    factor: float = Field(ge=0)

    def apply(self, episode: Episode, rng: np.random.Generator) -> None:
        users = self.chosen_users(episode.network, episode.keys.audience)
        cells = np.ix_(users, self.chosen_ads(episode.ad_names))
        episode.rates[cells] = np.minimum(episode.rates[cells] * self.factor, 1.0)


class Redraw(RateEvent):
    kind: Literal["redraw"] = "redraw"

    def apply(self, episode: Episode, rng: np.random.Generator) -> None:
        network, names = episode.network, episode.ad_names
        users = self.chosen_users(network, episode.keys.audience)
        fresh = episode.clicks.redraw(episode.rates, network, names, users, rng)
        ads = self.chosen_ads(names)
        episode.rates[:, ads] = fresh[:, ads]


class Pause(Event):
    kind: Literal["pause"] = "pause"

    def apply(self, episode: Episode, rng: np.random.Generator) -> None:
        episode.active[self.chosen_users(episode.network, episode.keys.audience)] = False


class Resume(Event):
    kind: Literal["resume"] = "resume"

    def apply(self, episode: Episode, rng: np.random.Generator) -> None:
        episode.active[self.chosen_users(episode.network, episode.keys.audience)] = True


AnyEvent = Annotated[Event, of_kind((Scale, Redraw, Pause, Resume), {})]
