"""Mesa agents as the scheduler's audience."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..environments import InputError
from ..environments.engine.audience import NOBODY, RateAudience
from ..environments.episode import Touched
from ..environments.native import kernel
from .user import Host, User


class Impression(NamedTuple):
    """One ad seen. A cascaded view has a `source`, a `depth` from 1, and no regret of its own."""

    epoch: int
    user: str
    ad: str
    clicked: bool
    source: str | None
    regret: float
    depth: int


def overrides(user_class: type[User], *methods: str) -> bool:
    return any(getattr(user_class, name) is not getattr(User, name) for name in methods)


def sets_own_rates(user_class: type[User]) -> bool:
    return overrides(user_class, "click_rate", "click_rates")


def audience_for(model: Host, user_class: type[User]) -> RateAudience | None:
    """The audience that these agents need, or None where the rate table says it all."""
    if sets_own_rates(user_class):
        return AgentAudience(model, user_class)
    if model.log is not None or overrides(user_class, "on_impression"):
        return ListeningAudience(model)
    return None


class ListeningAudience(RateAudience):
    """Agents who keep the scenario's rates, and are told what they see."""

    def __init__(self, model: Host, rates: np.ndarray | None = None) -> None:
        super().__init__(model.episode, rates)
        self.model = model
        self.users = model.users
        self.regret_so_far = [0.0] * len(model.users)

    def saw(self, user: int, ad: int, clicked: bool, source: int, depth: int) -> None:
        agent, sender = self.users[user], None if source == NOBODY else self.users[source]
        if (log := self.model.log) is not None:
            before, self.regret_so_far[user] = self.regret_so_far[user], agent.regret
            name, regret = self.model.ads[ad], self.regret_so_far[user] - before
            sent_by = sender.id if sender else None
            log.append(
                Impression(self.model.epoch, agent.id, name, clicked, sent_by, regret, depth)
            )
        agent.on_impression(ad, clicked, sender)


class AgentAudience(ListeningAudience):
    """Agents who are asked for their rates each time that one is needed."""

    def __init__(self, model: Host, user_class: type[User]) -> None:
        super().__init__(model, np.zeros_like(model.episode.rates))  # As they were when last asked.
        hooks = ("click_rate", "click_rates")
        nearest = next(cls for cls in user_class.__mro__ if vars(cls).keys() & hooks)
        self.gives_all_at_once = "click_rates" in vars(nearest)
        self.shape = (len(model.ads),)
        self.has_followers = (model.network.follower_counts > 0).tolist()

    def refresh(self, touched: list[Touched]) -> None:
        pass

    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        if self.has_followers[user]:
            self.revalue(user)
            return super().appraise(user, ad)
        rates, best = self.rates_of(user)
        rate = rates.item(ad)
        return rate, rate, best

    def best_value(self, user: int) -> float:
        return self.appraise(user, 0)[2]

    def values_of(self, user: int) -> np.ndarray:
        self.revalue(user)
        return super().values_of(user)

    def revalue(self, user: int) -> None:
        self.ask([user, *self.valuation.downstream(user)])
        self.valuation.revalue(np.array([user]), self.valuation.every_ad)

    def rates_in_force(self) -> np.ndarray:
        self.ask(range(len(self.users)))
        return self.rates

    def ask(self, users: Iterable[int]) -> None:
        for user in users:
            self.rates[user] = self.rates_of(user)[0]

    def rate(self, user: int, ad: int) -> float:
        rate = self.users[user].click_rate(ad)
        if not 0 <= rate <= 1:
            raise self.impossible(user, f"a click rate of {rate} for ad {self.model.ads[ad]!r}")
        return rate

    def rates_of(self, user: int) -> tuple[np.ndarray, float]:
        """The user's rates, checked, and the greatest of them."""
        agent = self.users[user]
        if self.gives_all_at_once:
            rates = np.ascontiguousarray(agent.click_rates(), float)
        else:
            rates = np.array(list(map(agent.click_rate, range(*self.shape))), float)
        if rates.shape != self.shape:
            raise self.impossible(user, f"click rates of shape {rates.shape}")
        if (greatest := _greatest_rate(rates)) < 0:
            raise self.impossible(
                user, f"a click rate of {rates[~((rates >= 0) & (rates <= 1))][0]}"
            )
        return rates, greatest

    def impossible(self, user: int, what: str) -> InputError:
        agent = self.users[user]
        return InputError(
            f"{type(agent).__name__} {agent.id!r} gave {what}; give each ad one from 0 to 1"
        )


@kernel(forceinline=False)
def _greatest_rate(rates: np.ndarray) -> float:
    """-1 if any rate is impossible."""
    greatest = 0.0
    for rate in rates:
        if not 0 <= rate <= 1:
            return -1.0
        greatest = max(greatest, rate)
    return greatest
