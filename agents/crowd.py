"""Calls the hooks of agents by their numbers: in Python, or as machine code if they allow it."""

from typing import Any

import numpy as np

from ..environments.engine.audience import NOBODY
from ..environments.native import Foreign, Many, compiled, fill_row, float_or_nan
from .user import User


def crowd_of(users: Many[User], rates: np.ndarray, as_machine_code: bool) -> Any:
    """What an audience calls. Asking a user for their rates puts them in `rates`."""
    if not as_machine_code:
        crowd = Crowd(users, rates)
        return Foreign(
            ask=(crowd.ask, int),
            ask_ad_by_ad=(crowd.ask_ad_by_ad, None),
            rate=(crowd.rate, float),
            share=(crowd.share, float),
            tell=(crowd.tell, None),
            step=(crowd.step, None),
        )
    return Crowd(users, rates) if users.is_usable else _TwoCrowds(users, rates)


@compiled
class Crowd:
    def __init__(self, users: Many[Any], rates: np.ndarray) -> None:
        self.users, self.rates = users, rates

    def ask(self, user: int) -> bool:
        """Says whether the user gave one number for each ad."""
        return fill_row(self.rates, user, self.users[user].click_rates())

    def ask_ad_by_ad(self, user: int) -> None:
        agent, rates = self.users[user], self.rates[user]
        for ad in range(len(rates)):
            rates[ad] = float_or_nan(agent.click_rate(ad))

    def rate(self, user: int, ad: int) -> float:
        return float_or_nan(self.users[user].click_rate(ad))

    def share(self, user: int, ad: int) -> float:
        return float_or_nan(self.users[user].shares(ad))

    def tell(self, user: int, ad: int, clicked: bool, source: int) -> None:
        sender = None if source == NOBODY else self.users[source]
        self.users[user].on_impression(ad, clicked, sender)

    def step(self, user: int) -> None:
        self.users[user].step()


@compiled
class _TwoCrowds:
    """Machine code needs a branch for each class."""

    def __init__(self, users: Many[User], rates: np.ndarray) -> None:
        self.is_first = np.array([type(user) is type(users[0]) for user in users])
        self.first, self.second = (
            Crowd(Many(u if is_in else None for u, is_in in zip(users, mask, strict=True)), rates)
            for mask in (self.is_first, ~self.is_first)
        )

    def ask(self, user: int) -> bool:
        return self.first.ask(user) if self.is_first[user] else self.second.ask(user)

    def ask_ad_by_ad(self, user: int) -> None:
        if self.is_first[user]:
            self.first.ask_ad_by_ad(user)
        else:
            self.second.ask_ad_by_ad(user)

    def rate(self, user: int, ad: int) -> float:
        return self.first.rate(user, ad) if self.is_first[user] else self.second.rate(user, ad)

    def share(self, user: int, ad: int) -> float:
        return self.first.share(user, ad) if self.is_first[user] else self.second.share(user, ad)

    def tell(self, user: int, ad: int, clicked: bool, source: int) -> None:
        is_alike = source == NOBODY or self.is_first[source] == self.is_first[user]
        if self.is_first[user] and is_alike:
            self.first.tell(user, ad, clicked, source)
        elif is_alike:
            self.second.tell(user, ad, clicked, source)
        elif self.is_first[user]:
            self.first.users[user].on_impression(ad, clicked, self.second.users[source])
        else:
            self.second.users[user].on_impression(ad, clicked, self.first.users[source])

    def step(self, user: int) -> None:
        if self.is_first[user]:
            self.first.step(user)
        else:
            self.second.step(user)
