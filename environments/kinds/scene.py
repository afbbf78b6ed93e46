"""What an event of the user's own is shown, and may change."""

from functools import cached_property
from typing import Any

import numpy as np

from ..episode import Episode, Touched
from ..private_network import PrivateNetwork
from ..support.errors import InputError
from ..support.readonly import read_only


class Scene:
    """The part of the world that an event concerns, which is all of it unless the event says.

    Attributes
    ----------
    epoch : int
        The one about to run.
    users, ads : array of int
        Their numbers, in the order of any list that the event gives.
    rates, active : array
        Those users' rates for those ads, and which of the users are not paused. Both can be
        changed in place or assigned to.
    """

    epoch: int
    users: np.ndarray
    ads: np.ndarray
    rates: np.ndarray
    active: np.ndarray
    _episode: Episode

    def __init__(self, episode: Episode, epoch: int, users: np.ndarray, ads: np.ndarray) -> None:
        vars(self).update(_episode=episode, epoch=epoch, users=read_only(users), ads=read_only(ads))
        vars(self).update(rates=episode.rates[users[:, None], ads], active=episode.active[users])

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("rates", "active"):
            raise AttributeError(f"an event can set scene.rates or scene.active, not scene.{name}")
        getattr(self, name)[:] = value

    @cached_property
    def network(self) -> PrivateNetwork:
        return PrivateNetwork.of(self._episode.network)

    @property
    def ad_names(self) -> list[str]:
        return [self._episode.ad_names[ad] for ad in self.ads]

    def commit(self, event: str) -> Touched:
        episode, cells = self._episode, (self.users[:, None], self.ads)
        if not (valid := (self.rates >= 0) & (self.rates <= 1)).all():
            user, ad = np.argwhere(~valid)[0]
            raise InputError(
                f"in epoch {self.epoch}, the event {event} gave user "
                f"{episode.network.ids[self.users[user]]!r} a rate of {self.rates[user, ad]} for "
                f"ad {self.ad_names[ad]!r}; rates lie from 0 to 1"
            )
        differs, switched = (
            self.rates != episode.rates[cells],
            self.active != episode.active[self.users],
        )
        episode.rates[cells], episode.active[self.users] = self.rates, self.active
        users = np.zeros(len(episode.active), bool)
        users[self.users] = differs.any(axis=1) | switched
        every_ad = np.arange(len(episode.ad_names))
        return Touched(users, every_ad if switched.any() else self.ads[differs.any(axis=0)])
