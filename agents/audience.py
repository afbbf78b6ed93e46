"""Mesa agents as the scheduler's audience."""

from typing import Any

import numpy as np

from ..environments import Episode, InputError
from ..environments.engine.live_valuation import LiveValuation
from ..environments.episode import Touched
from ..environments.native import Foreign, compiled, kernel
from ..environments.randomness import uniform
from .crowd import crowd_of
from .log import Recorder
from .roles import VALUE_HOOKS, gives_rates_ad_by_ad, overrides
from .user import Host

# Clicks are drawn at the place of a user's number, and shares this far beyond it.
_PLACE_OF_SHARES = 2**32
_BITS_OF_ONE = np.float64(1).view(np.uint64)


@compiled
class AgentAudience:
    """Always machine code, like the scheduler. Its `crowd` may call back to Python.

    Agents who set their own rates or shares are asked for them each time that one is needed.
    """

    def __init__(self, model: Host, is_compiled: bool) -> None:
        classes = list(map(type, model.users))
        distinct = set(classes)

        def by_user(test: Any, *args: str) -> np.ndarray:
            answers = {cls: test(cls, *args) for cls in distinct}
            return np.fromiter(map(answers.get, classes), bool, len(classes))

        self.is_asked = any(overrides(cls, *VALUE_HOOKS) for cls in distinct)
        self.is_choosy = by_user(overrides, "shares")
        self.listens = by_user(overrides, "on_impression")
        self.answers_ad_by_ad = by_user(gives_rates_ad_by_ad)
        self.records = model.log is not None
        # Where users are asked, these are the rates that they last gave.
        self.rates = np.zeros_like(model._episode.rates) if self.is_asked else model._episode.rates
        self.crowd = crowd_of(model.users, self.rates, is_compiled)
        self.population = model._population
        self.gone, self.departures = self.population.has_left, self.population.departures
        # Unless the model sets this, it steps the users itself.
        self.steps_users = np.zeros(1, bool)
        complaints = _Complaints(model)
        self.python: Any = Foreign(
            record=(Recorder(model).note, None),
            refuse_rates=(complaints.of_rates, None),
            refuse_rate=(complaints.of_rate, None),
            refuse_share=(complaints.of_share, None),
        )
        self.value_anew(model._episode)

    def value_anew(self, episode: Episode) -> None:
        self.valuation = LiveValuation(episode, self.rates, bool(self.is_choosy.any()))
        # By user: how many had left when they were last valued.
        self.valued_after = np.full(len(self.rates), self.departures[0])
        self.refresh([Touched(np.ones(len(self.rates), bool), self.valuation.every_ad)])

    def refresh(self, touched: list[Touched]) -> None:
        if not self.is_asked:
            self.valuation.refresh(touched)

    def begin_epoch(self, epoch: int) -> bool:
        self.population.epoch[0] = epoch
        if self.steps_users[0]:
            self.step()
        return self.departures[0] > 0

    def needs_python(self) -> bool:
        return self.population.follows_waiting[0] > 0

    def step(self) -> None:
        for user in range(len(self.gone)):
            if not self.gone[user]:
                self.crowd.step(user)

    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        best, valuation = self.best_value(user), self.valuation
        rate = self.rates[user, ad]
        return rate, rate * valuation.gain[valuation.row[user], ad], best

    def best_value(self, user: int) -> float:
        if not self.valuation.row[user]:
            return self.ask(user) if self.is_asked else self.valuation.best[user]
        if self.is_asked or self.valued_after[user] != self.departures[0]:
            self.ask_downstream(user)
            self.valuation.revalue_one(user)
            self.valued_after[user] = self.departures[0]
        return self.valuation.best[user]

    def values_of(self, user: int) -> np.ndarray:
        self.ask_downstream(user)
        self.valuation.revalue(np.array([user]), self.valuation.every_ad)
        self.valuation.hold_back(user)
        return self.valuation.values_of(user)

    def rates_in_force(self) -> np.ndarray:
        for user in np.flatnonzero(~self.gone & self.is_asked).tolist():
            self.ask(user)
        return self.rates

    def rate(self, user: int, ad: int) -> float:
        if not self.is_asked:
            return self.rates[user, ad]
        rate = self.crowd.rate(user, ad)
        if not 0 <= rate <= 1:
            self.python.refuse_rate(user, ad, rate)
        return rate

    def passes_on(self, user: int, ad: int, key: int) -> bool:
        if not self.is_choosy[user]:
            return True
        return uniform(key, _PLACE_OF_SHARES + user) < self.share(user, ad)

    def has_left(self, user: int) -> bool:
        return self.gone[user]

    def saw(self, user: int, ad: int, clicked: bool, source: int, depth: int) -> None:
        if self.records:
            self.python.record(user, ad, clicked, source, depth)
        if self.listens[user]:
            self.crowd.tell(user, ad, clicked, source)

    def ask_downstream(self, starter: int) -> None:
        """Ask for all that the value of an impression on `starter` depends on."""
        if not self.is_asked:
            return
        valuation = self.valuation
        for user in valuation.downstream(starter):
            self.ask(int(user))
            if valuation.row[user] and (user == starter or valuation.has_own_passing):
                if self.is_choosy[user]:
                    for ad in range(self.rates.shape[1]):
                        valuation.shares[valuation.row[user], ad] = self.share(int(user), ad)
                valuation.note_passing(user)

    def ask(self, user: int) -> float:
        """Put the user's rates in `rates`, checked. Returns the greatest."""
        if self.answers_ad_by_ad[user]:
            self.crowd.ask_ad_by_ad(user)
        elif not self.crowd.ask(user):
            self.python.refuse_rates(user)
        greatest = _greatest_rate(self.rates[user])
        if greatest < 0:
            for ad, rate in enumerate(self.rates[user]):
                if not 0 <= rate <= 1:
                    self.python.refuse_rate(user, ad, rate)
        return greatest

    def share(self, user: int, ad: int) -> float:
        share = self.crowd.share(user, ad)
        if not 0 <= share <= 1:
            self.python.refuse_share(user, ad, share)
        return share


class _Complaints:
    def __init__(self, model: Host) -> None:
        self.model = model

    def of_rates(self, user: int) -> None:
        self._raise(user, f"click rates that are not {len(self.model.ads)} numbers")

    def of_rate(self, user: int, ad: int, rate: float) -> None:
        self._raise(user, f"{_named(rate)} as the click rate of ad {self.model.ads[ad]!r}")

    def of_share(self, user: int, ad: int, share: float) -> None:
        self._raise(user, f"{_named(share)} as the chance of sharing ad {self.model.ads[ad]!r}")

    def _raise(self, user: int, what: str) -> None:
        agent = self.model.users[user]
        raise InputError(
            f"{type(agent).__name__} {agent.id!r} gave {what}; give each ad one from 0 to 1"
        )


def _named(number: float) -> str:
    return "something other than one number" if np.isnan(number) else str(number)


@kernel(forceinline=False)
def _greatest_rate(rates: np.ndarray) -> float:
    """-1 if any rate is impossible."""
    # Rates are ordered as their bits are, and a maximum of those is vectorised.
    greatest = np.uint64(0)
    for ad in range(len(rates)):
        greatest = max(greatest, np.float64(rates[ad] + 0.0).view(np.uint64))  # -0 becomes 0.
    return np.uint64(greatest).view(np.float64) if greatest <= _BITS_OF_ONE else -1.0
