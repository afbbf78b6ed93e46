"""The interface that every policy implements."""

from typing import Any, ClassVar

import numpy as np

from ..environments import History, World
from ..environments.support.origins import is_ours
from .toolkit.replay import replay


class Policy:
    """Chooses ads, and learns from what follows. Each episode gets a fresh object.

    A subclass needs only `choose`, and its parameters are the arguments of `__init__`. Users and
    ads are numbered from 0. Decorate it with `compiled` to run `begin_epoch`, `priority`, `choose`
    and `observe` as machine code; the other methods run in Python.

    To choose its audience under a budget, a policy defines `priority(user, epoch)`: what serving
    that user now is worth. It is asked of every available user, after `begin_epoch`.
    """

    pair_bytes: ClassVar[int] = 16
    """The memory it takes for each user and ad, so that a run too large is refused at once."""

    per_user: ClassVar[bool] = False
    """A promise that the order of users cannot matter. Within an epoch, nothing observed of one
    changes the choice for another, and no random number is drawn after `start`. The scheduler
    then takes short cuts. Subclasses do not inherit it."""

    pools_users: ClassVar[bool] = False
    """Whether `recall` learns from `history.strangers`, and so from a log that names nobody."""

    _built_in_recall: ClassVar[Any] = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A built-in `recall` stands for the built-in `observe`, and would bypass a later one.
        latest = next(own for own in map(vars, cls.__mro__) if {"observe", "recall"} & own.keys())
        has_built_in = cls.recall is not Policy.recall and is_ours(cls.recall)
        if has_built_in and "recall" not in latest and not is_ours(cls.observe):
            cls._built_in_recall, cls.recall = cls.recall, Policy.recall  # type: ignore[method-assign]

    def objection(self, world: World) -> str | None:
        """Why the policy cannot apply to this world, or None. Asked before a study starts."""
        return None

    def extra_bytes(self, world: World) -> int:
        """Any memory that it takes beside `pair_bytes`. Asked if it has no objection."""
        return 0

    def start(self, world: World, rng: np.random.Generator) -> None:
        """Set up for an episode. Draw only from `rng`, so that a seed repeats the results."""

    def recall(self, history: History) -> None:
        """Learn what happened before. Called at most once, right after `start`.

        This default observes each impression in turn. Override it to take the counts whole.
        """
        if self._built_in_recall and self.pools_users:  # No `observe` could be told of strangers.
            self._built_in_recall(History(history.pairs.where(np.arange(0)), history.strangers))
        if type(self).observe is not Policy.observe:
            replay(self, history.pairs)

    def begin_epoch(self, epoch: int) -> None:
        """Called before each epoch's first choice.

        Epochs count from 1, but a live policy that is loaded or grows starts at a later one.
        """

    def choose(self, user: int, epoch: int) -> int:
        """The ad to show `user`, from 0 to `world.ads - 1`."""
        raise NotImplementedError

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        """Learn from one outcome. A direct impression comes last, after all that followed from it.

        Parameters
        ----------
        user, ad : int
            Who saw, or would have seen, which ad.
        clicked : bool
            Whether they clicked it.
        how : int
            `DIRECT`, `CASCADE` (seen through someone they follow) or `SIDE` (not shown, but
            revealed by feedback among ads).
        reward : int
            The click plus the clicks of the cascade that it started.
        """

    def estimates(self) -> np.ndarray | None:
        """The click rates that it believes in now, users by ads, or None if it keeps none."""
        return None

    def measures(self) -> dict[str, float]:
        """Numbers of the policy's own to store with the episode, asked for when it ends."""
        return {}


def needs_horizon(world: World) -> str | None:
    """The objection of a policy that plans by the number of epochs."""
    return None if world.has_horizon else "it plans by the horizon, so give it epochs"
