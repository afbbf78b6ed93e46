"""The `[[events]]` tables: scripted changes, of which the policy is not told."""

from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from ..episode import Episode, Touched
from ..network import Network
from ..support.errors import InputError
from ..support.spec import Spec, UserFunction, ad_numbers, of_kind
from ..support.streams import global_randomness
from .clicks import Redrawing
from .groups import Ads, Users, chosen_ads, chosen_users
from .scene import Scene


class Occasion(NamedTuple):
    """One time that an event happens: its place in the scenario, and when."""

    episode: Episode
    event: int
    epoch: int

    def rng(self) -> np.random.Generator:
        """The event's own stream, which its repeats carry on."""
        streams = self.episode.streams
        if self.event not in streams:
            streams[self.event] = np.random.default_rng([self.episode.rates_key, 1 + self.event])
        return streams[self.event]


class Event(Spec):
    epoch: int = Field(ge=1)
    every: int | None = Field(default=None, ge=1, le=10**12)
    until: int | None = None
    users: Users = "all"

    @model_validator(mode="after")
    def _check_until(self) -> Self:
        if self.until is not None and self.every is None:
            raise InputError("until ends the repeats of an event; add every, or remove until")
        if self.until is not None and self.until < self.epoch:
            raise InputError(f"until = {self.until} is before epoch = {self.epoch}; raise it")
        return self

    @property
    def name(self) -> str:
        return str(self.as_table()["kind"])

    def may_be_empty(self, key: str) -> bool:
        """Of "users" or "ads". A share of 0 is so on purpose, and one drawn afresh at times."""
        share = getattr(getattr(self, key, None), "share", 1)
        return share == 0 or (share < 1 and self.every is not None)

    def epochs(self, horizon: int) -> range:
        last = min(self.until or horizon, horizon) if self.every else self.epoch
        return range(self.epoch, last + 1, self.every or 1)

    def describe(self, horizon: int) -> dict[str, Any]:
        """What results keep of it. `until` is its last repeat."""
        repeats = {"every": self.every, "until": self.epochs(horizon)[-1]} if self.every else {}
        return {"epoch": self.epoch, "kind": self.name, **repeats}

    def targets(self, network: Network, names: tuple[str, ...], key: int, epoch: int) -> Touched:
        afresh, ads = epoch if self.every else None, getattr(self, "ads", None)
        users = chosen_users(self.users, network, key, afresh)
        return Touched(users, chosen_ads(ads, names, key, afresh))

    def apply(self, episode: Episode, index: int, epoch: int) -> Touched:
        # Events that repeat draw apart, or one's share would lie within another's.
        key = episode.keys.audience ^ (index if self.every else 0)
        touched = self.targets(episode.network, episode.ad_names, key, epoch)
        return self.change(Occasion(episode, index, epoch), *touched) or touched

    def change(self, occasion: Occasion, users: np.ndarray, ads: np.ndarray) -> Touched | None:
        """Returns what it touched, if that is more than it was given."""
        raise NotImplementedError


class Scale(Event):
    kind: Literal["scale"] = "scale"
    ads: Ads = None
    factor: float = Field(ge=0)

    def change(self, occasion: Occasion, users: np.ndarray, ads: np.ndarray) -> None:
        rates, cells = occasion.episode.rates, (users.nonzero()[0][:, None], ads)
        rates[cells] = np.minimum(rates[cells] * self.factor, 1.0)


class Redraw(Event):
    kind: Literal["redraw"] = "redraw"
    ads: Ads = None

    def change(self, occasion: Occasion, users: np.ndarray, ads: np.ndarray) -> Touched:
        episode = occasion.episode
        world = (episode.rates, episode.network, episode.ad_names)
        request = Redrawing(*world, users, ads, occasion.rng(), is_repeat=bool(self.every))
        return Touched(episode.clicks.redraw(request), ads)


class Pause(Event):
    kind: Literal["pause"] = "pause"

    def change(self, occasion: Occasion, users: np.ndarray, ads: np.ndarray) -> None:
        occasion.episode.active[users] = False


class Resume(Event):
    kind: Literal["resume"] = "resume"

    def change(self, occasion: Occasion, users: np.ndarray, ads: np.ndarray) -> Touched:
        active = occasion.episode.active
        returning = users & ~active
        active[returning] = True
        return Touched(returning, ads)


class EventFunction(Event, UserFunction):
    """`kind = "file.py:change"`, called as `change(scene, rng, **other_keys)`."""

    fixed_arguments = 2
    ads: Ads = None

    @property
    def name(self) -> str:
        return getattr(self._function, "__name__", type(self._function).__name__)

    def change(self, occasion: Occasion, users: np.ndarray, ads: np.ndarray) -> Touched:
        episode, rng = occasion.episode, occasion.rng()
        key = int(rng.integers(2**63))
        # Its repeats share one copy, so that it can remember within an episode.
        if occasion.event not in episode.functions:
            episode.functions[occasion.event] = self.fresh_copy(key)
        scene = Scene(episode, occasion.epoch, *self._as_listed(episode, users.nonzero()[0], ads))
        with global_randomness(key):
            returned = episode.functions[occasion.event](scene, rng)
        if returned is not None:
            raise InputError(f"the event {self.name} returned a value; assign it to scene.rates")
        return scene.commit(self.name)

    def _as_listed(
        self, episode: Episode, users: np.ndarray, ads: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns in the order of the event's own lists, as its function will assume."""
        if isinstance(self.users, list):
            users = episode.network.numbers(list(dict.fromkeys(self.users)))
        if isinstance(self.ads, list):
            ads = ad_numbers(dict.fromkeys(self.ads), episode.ad_names)
        return users, ads


AnyEvent = Annotated[Event, of_kind((Scale, Redraw, Pause, Resume), {}, custom=EventFunction)]
