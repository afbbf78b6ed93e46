"""The users as the scheduler sees them: their click rates, and what each ad is worth."""

from typing import Protocol

import numpy as np

from ..episode import Episode, Touched
from ..native import compiled
from .valuation import Valuation

NOBODY = -1


class Audience(Protocol):
    @property
    def valuation(self) -> Valuation: ...

    def begin_epoch(self, epoch: int) -> bool:
        """Let the users act before an epoch. Says whether any of them has left by now."""

    def needs_python(self) -> bool:
        """Whether users asked for something that must be done before another epoch."""

    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        """The user's rate for the ad, the ad's value, and the best ad's value."""

    def best_value(self, user: int) -> float: ...

    def values_of(self, user: int) -> np.ndarray:
        """The value of showing `user` each ad: the expected clicks, cascade included."""

    def rate(self, user: int, ad: int) -> float: ...

    def passes_on(self, user: int, ad: int, key: int) -> bool:
        """Whether the user's click, which was drawn with `key`, goes on to their followers."""

    def has_left(self, user: int) -> bool:
        """Whether the user is gone, which may happen after the epoch's lineup was made."""

    def rates_in_force(self) -> np.ndarray:
        """Everyone's rates now, users by ads."""

    def saw(self, user: int, ad: int, clicked: bool, source: int, depth: int) -> None:
        """`source` passed the ad on, `depth` edges from the start; or it is `NOBODY`, and 0."""

    def refresh(self, touched: list[Touched]) -> None:
        """Take note that events changed the rates or who is paused."""

    def value_anew(self, episode: Episode) -> None:
        """Value everything on the network that the episode has now."""


@compiled
class RateAudience:
    """Users who are nothing but a table of click rates."""

    def __init__(self, episode: Episode) -> None:
        self.rates = episode.rates
        self.value_anew(episode)

    def value_anew(self, episode: Episode) -> None:
        self.valuation = valuation = Valuation(
            episode.world, self.rates, episode.active, episode.keys.values
        )
        self.gain, self.row, self.best = valuation.gain, valuation.row, valuation.best
        valuation.revalue(np.arange(len(self.rates)), valuation.every_ad)

    def refresh(self, touched: list[Touched]) -> None:
        self.valuation.refresh(touched)

    def rates_in_force(self) -> np.ndarray:
        return self.rates

    def begin_epoch(self, epoch: int) -> bool:
        return False

    def needs_python(self) -> bool:
        return False

    def appraise(self, user: int, ad: int) -> tuple[float, float, float]:
        rate = self.rates[user, ad]
        return rate, rate * self.gain[self.row[user], ad], self.best[user]

    def best_value(self, user: int) -> float:
        return self.best[user]

    def values_of(self, user: int) -> np.ndarray:
        return self.valuation.values_of(user)

    def rate(self, user: int, ad: int) -> float:
        return self.rates[user, ad]

    def passes_on(self, user: int, ad: int, key: int) -> bool:
        return True

    def has_left(self, user: int) -> bool:
        return False

    def saw(self, user: int, ad: int, clicked: bool, source: int, depth: int) -> None:
        pass
