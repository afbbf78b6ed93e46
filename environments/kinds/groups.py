"""The users and the ads that an event concerns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator, TypeAdapter

from ..network import Network
from ..randomness import pick, subkey, uniform
from ..support.errors import InputError
from ..support.spec import Name, Share, Spec, ad_numbers, lower

_NAMES = TypeAdapter(list[Name])


class Portion(Spec):
    """`{ share = 0.2 }`."""

    share: Share = 1.0

    def drawn(self, members: np.ndarray, key: int) -> np.ndarray:
        # Rounding at random keeps the share exact on average, however small it is.
        count = min(int(self.share * len(members) + uniform(key, -1)), len(members))
        return pick(members.astype(np.int64), count, key)


class Group(Portion):
    """`{ followers_of = id }` or `{ share = 0.2 }`; with both, that share of those followers."""

    followers_of: Name | None = None

    def members(self, network: Network, key: int, epoch: int | None) -> np.ndarray:
        members = np.arange(network.users)
        if self.followers_of is not None:
            members = network.followers_of(network.numbers([self.followers_of])[0])
        if epoch is not None:
            return self.drawn(members, subkey(key, epoch))
        # One order serves the whole episode, so `resume` finds the share that `pause` took.
        order = np.random.default_rng(key).permutation(network.users)
        return order[np.isin(order, members)][: round(self.share * len(members))]


def chosen_users(users: Any, network: Network, key: int, epoch: int | None) -> np.ndarray:
    """A mask. With an `epoch`, a share is drawn afresh for it."""
    chosen = np.zeros(network.users, bool)
    if isinstance(users, Group):
        chosen[users.members(network, key, epoch)] = True
    elif isinstance(users, list):
        chosen[network.numbers(users)] = True
    else:
        chosen[network.influencers if users == "influencers" else slice(None)] = True
    return chosen


def chosen_ads(ads: Any, names: Sequence[str], key: int, epoch: int | None) -> np.ndarray:
    """Their numbers, each once."""
    every_ad = np.arange(len(names))
    if not isinstance(ads, Portion):
        return every_ad if ads is None else np.unique(ad_numbers(ads, names))
    if epoch is None:
        return pick(every_ad, round(ads.share * len(names)), subkey(key, -1))
    return ads.drawn(every_ad, subkey(key, -1 - epoch))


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


def _ads(value: Any) -> Any:
    if isinstance(value, Mapping):
        return Portion.model_validate(value)
    if value is None or (isinstance(value, str) and lower(value) == "all"):
        return None
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise InputError(f"{value!r} is impossible; give a list of names, or {{ share = 0.2 }}")
    return _NAMES.validate_python(list(value))


Users = Annotated[Any, PlainValidator(_users)]
Ads = Annotated[Any, PlainValidator(_ads)]
